"""Chunks to bytes and back. docs/save-format.md is the specification.

A *body* is a chunk's encoded words. It is how a chunk is held whenever it is not being worked on.
A *record* is a body as it is saved: with its coordinates, a version and a checksum.
"""

import math
import zlib

import msgpack
import numpy as np

from engine.core.coords import CHUNK, VOXEL_M, Key, chunk_origin
from engine.core.errors import DamagedRecord
from engine.core.voxel import CHUNK_SHAPE, Array, is_uniform, uniform

RECORD_VERSION = 1
RECORD_HEADER_BYTES = 32  # this much of a record always includes its checksum

_UNIFORM, _RUNS, _RAW = b"\x00", b"\x01", b"\x02"
_WORD, _RUN_LENGTH = np.dtype("<u4"), np.dtype("<u2")
_RUN_BYTES = _WORD.itemsize + _RUN_LENGTH.itemsize


def encode(words: Array) -> bytes:
    if is_uniform(words):
        return _UNIFORM + int(words.flat[0]).to_bytes(4, "little")
    flat = words.astype(_WORD, copy=False).ravel()
    ends = np.flatnonzero(flat[1:] != flat[:-1])
    if len(ends) == 0:
        return _UNIFORM + flat[:1].tobytes()
    if (len(ends) + 1) * _RUN_BYTES >= flat.nbytes:
        return _RAW + zlib.compress(flat.tobytes(), 1)
    ends = np.concatenate(((-1,), ends, (flat.size - 1,)))
    lengths = (ends[1:] - ends[:-1]).astype(_RUN_LENGTH)
    return _RUNS + zlib.compress(flat[ends[1:]].tobytes() + lengths.tobytes(), 1)


def decode(encoded: bytes, shape: tuple[int, ...] = CHUNK_SHAPE) -> Array:
    """A read-only array of words. It never allocates more than that, whatever the body claims."""
    kind, size = encoded[:1], math.prod(shape)
    if kind == _UNIFORM and len(encoded) == 5:
        return uniform(int.from_bytes(encoded[1:], "little"), shape)
    if kind not in (_RUNS, _RAW):
        raise DamagedRecord("its encoding is unknown")
    data = inflate(encoded[1:], size * _WORD.itemsize)
    if kind == _RAW:
        if len(data) != size * _WORD.itemsize:
            raise DamagedRecord("it has too few voxels")
        return np.frombuffer(data, _WORD).reshape(shape)
    runs, spare = divmod(len(data), _RUN_BYTES)
    lengths = np.frombuffer(data, _RUN_LENGTH, runs, runs * _WORD.itemsize)
    if spare or lengths.sum() != size:
        raise DamagedRecord("its runs do not add up to a chunk")
    words = np.repeat(np.frombuffer(data, _WORD, runs), lengths).reshape(shape)
    words.flags.writeable = False
    return words


def inflate(data: bytes, most_bytes: int) -> bytes:
    inflater = zlib.decompressobj()
    try:
        result = inflater.decompress(data, most_bytes + 1)
    except zlib.error as error:
        raise DamagedRecord(f"it cannot be decompressed ({error})") from None
    if not inflater.eof or len(result) > most_bytes:
        raise DamagedRecord("it decompresses to the wrong size")
    return result


def pack_record(key: Key, encoded: bytes) -> bytes:
    return msgpack.packb([RECORD_VERSION, *key, zlib.crc32(encoded), encoded])


def unpack_record(key: Key, record: object) -> bytes:
    """The body of a record that was stored under this key."""
    try:
        version, *stored_key, checksum, encoded = msgpack.unpackb(record)
        intact = zlib.crc32(encoded) == checksum
    except (ValueError, TypeError, msgpack.UnpackException):
        raise damaged_chunk(key, "it is not a chunk record") from None
    if version != RECORD_VERSION or tuple(stored_key) != key or not intact:
        raise damaged_chunk(key, "its header or checksum does not match")
    return encoded


def decode_chunk(key: Key, encoded: bytes) -> Array:
    """Level 0 holds voxels. A coarser level holds two words a cell: see engine.state.pyramid."""
    try:
        return decode(encoded, (2, CHUNK, CHUNK, CHUNK) if key[0] else CHUNK_SHAPE)
    except DamagedRecord as error:
        raise damaged_chunk(key, str(error)) from None


def damaged_chunk(key: Key, why: str) -> DamagedRecord:
    place = ",".join(f"{(cell << key[0]) * VOXEL_M:g}" for cell in chunk_origin(key))
    what = f"the level-{key[0]} view" if key[0] else "the chunk"
    return DamagedRecord(f"{what} at {place} m is damaged: {why}")
