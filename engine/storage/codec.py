"""Chunks to bytes and back. docs/save-format.md is the specification."""

import math
import threading
import zlib

import numpy as np

from engine.core.coords import VOXEL_M, Key, chunk_origin
from engine.core.errors import DamagedRecord
from engine.core.voxel import (
    CHUNK_SHAPE,
    FEWEST_PLANES,
    SUMMARY_SHAPE,
    Array,
    frozen,
    is_uniform,
    uniform,
)
from engine.storage.runs import PLANE, expand_runs, find_runs

_UNIFORM, _RUNS, _RAW = b"\x00", b"\x01", b"\x02"
_WORD, _RUN_LENGTH = np.dtype("<u4"), np.dtype("<u2")
_RUN_BYTES = _WORD.itemsize + _RUN_LENGTH.itemsize
_SUMMARY_SHAPES: dict[int, tuple[int, ...]] = {  # by the number of words
    planes * PLANE: (planes, *CHUNK_SHAPE) for planes in range(FEWEST_PLANES, SUMMARY_SHAPE[0] + 1)
}
UNTOUCHED_SUMMARY = _UNIFORM + bytes(4)


class _Runs(threading.local):
    def __init__(self) -> None:
        most = math.prod(SUMMARY_SHAPE)
        self.values, self.lengths = np.empty(most, _WORD), np.empty(most, _RUN_LENGTH)


_runs = _Runs()


def encode(words: Array) -> bytes:
    """Of voxels, or of a summary. A summary's last planes are left out if they are all zero."""
    if is_uniform(words):
        return _UNIFORM + int(words.flat[0]).to_bytes(4, "little")
    values, lengths = to_runs(words)
    while words.size > FEWEST_PLANES * PLANE and lengths[-1] == PLANE and not values[-1]:
        words, values, lengths = words[:-1], values[:-1], lengths[:-1]
    if len(values) == words.size // PLANE <= FEWEST_PLANES and values[0] == values[-1]:
        return _UNIFORM + values[:1].tobytes()
    if len(values) * _RUN_BYTES >= words.size * _WORD.itemsize:
        return _RAW + zlib.compress(words.astype(_WORD).tobytes(), 1)
    return _RUNS + zlib.compress(values.tobytes() + lengths.tobytes(), 1)


def to_runs(words: Array) -> tuple[Array, Array]:
    """The value and the length of each run, in arrays that this thread's next call overwrites."""
    flat = frozen(words.astype(_WORD, copy=False).ravel())
    values, lengths = _runs.values, _runs.lengths
    count = find_runs(flat, values, lengths)
    return values[:count], lengths[:count]


def is_one_word(encoded: bytes) -> bool:
    return encoded[:1] == _UNIFORM and len(encoded) == 5


def decode(
    encoded: bytes, shape: tuple[int, ...] = CHUNK_SHAPE, into: Array | None = None
) -> Array:
    """A read-only array of words. It never allocates more than that, whatever the bytes claim.

    A summary has only the planes that were saved. Runs are expanded `into` a contiguous array of
    that shape if one is given, which is quicker, and the result is then a view of it.
    """
    kind = encoded[:1]
    shapes = _SUMMARY_SHAPES if shape == SUMMARY_SHAPE else {math.prod(shape): shape}
    if is_one_word(encoded):
        return uniform(int.from_bytes(encoded[1:], "little"), shapes[min(shapes)])
    if kind not in (_RUNS, _RAW):
        raise DamagedRecord("its encoding is unknown")
    data = inflate(encoded[1:], max(shapes) * _WORD.itemsize)
    if kind == _RAW:
        size, spare = divmod(len(data), _WORD.itemsize)
        if spare or size not in shapes:
            raise DamagedRecord("it has too few voxels")
        return np.frombuffer(data, _WORD).reshape(shapes[size])
    runs, spare = divmod(len(data), _RUN_BYTES)
    lengths = np.frombuffer(data, _RUN_LENGTH, runs, runs * _WORD.itemsize)
    if spare or (size := int(lengths.sum())) not in shapes:
        raise DamagedRecord("its runs do not add up to a chunk")
    values = np.frombuffer(data, _WORD, runs)
    if into is None:
        return frozen(np.repeat(values, lengths).reshape(shapes[size]))
    expand_runs(values, lengths, words := into.reshape(-1)[:size])
    return frozen(words.reshape(shapes[size]))


def inflate(data: bytes, most_bytes: int) -> bytes:
    inflater = zlib.decompressobj()
    try:
        result = inflater.decompress(data, most_bytes + 1)
    except zlib.error as error:
        raise DamagedRecord(f"it cannot be decompressed ({error})") from None
    if not inflater.eof or len(result) > most_bytes:
        raise DamagedRecord("it decompresses to the wrong size")
    return result


def damaged_chunk(key: Key, why: str) -> DamagedRecord:
    place = ",".join(f"{(cell << key[0]) * VOXEL_M:g}" for cell in chunk_origin(key))
    what = f"the level-{key[0]} view" if key[0] else "the chunk"
    return DamagedRecord(f"{what} at {place} m is damaged: {why}")
