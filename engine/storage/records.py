"""What each kind of row holds, inside its checksum envelope. See docs/save-format.md."""

import zlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import astuple
from typing import Any

import msgpack
import numpy as np

from engine.core.coords import CHUNK, TOP_LEVEL, WORLD_HI, Key
from engine.core.envelope import seal, unseal
from engine.core.errors import DamagedRecord
from engine.core.terrain_spec import TerrainSpec
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.codec import damaged_chunk, inflate

CHUNK_HEADER_BYTES = 32  # this much of a chunk's record always includes its checksum
_CHUNK_VERSION = 1
_MOST_VALUE_BYTES = 1 << 18
_MOST_LISTED_CHUNKS = 1 << 16
_UNREADABLE = (DamagedRecord, ValueError, TypeError, msgpack.UnpackException)
_MOST_XZ, _MOST_Y = WORLD_HI[0] // CHUNK, WORLD_HI[1] // CHUNK


def pack_chunk(key: Key, chunk: Chunk) -> bytes:
    return seal((_CHUNK_VERSION, *key), chunk.encoded)


def unpack_chunk(key: Key, record: object) -> Chunk:
    try:
        return Chunk.saved(key, unseal((_CHUNK_VERSION, *key), record))
    except DamagedRecord as error:
        raise damaged_chunk(key, str(error)) from None


def pack_step(step: int, chunks: Mapping[Key, Chunk]) -> bytes:
    listed = [
        (*key[1:], None if chunk.pristine else chunk.encoded) for key, chunk in chunks.items()
    ]
    return seal((step,), msgpack.packb(listed))


def unpack_step(step: int, record: object) -> dict[Key, Chunk]:
    chunks: dict[Key, Chunk] = {}
    alike = {None: PRISTINE}  # equal chunks become one object
    try:
        for x, y, z, encoded in msgpack.unpackb(unseal((step,), record)):
            typed = type(x) is type(y) is type(z) is int and isinstance(encoded, bytes | None)
            if not typed or max(abs(x), abs(z)) > _MOST_XZ or abs(y) > _MOST_Y:
                raise ValueError
            chunks[0, x, y, z] = alike.get(encoded) or alike.setdefault(encoded, Chunk(encoded))
    except _UNREADABLE:
        raise DamagedRecord(f"step {step} of the undo history is damaged") from None
    return chunks


def pack_value(name: str, value: Any) -> bytes:
    return seal((name,), msgpack.packb(value))


def unpack_value(name: str, record: Any) -> Any:
    try:
        if len(record) > _MOST_VALUE_BYTES:
            raise ValueError
        return msgpack.unpackb(unseal((name,), record), max_array_len=1024, max_map_len=256)
    except _UNREADABLE:
        raise DamagedRecord(f"the saved {str(name)[:30]} is damaged") from None


def pack_terrain(terrain: TerrainSpec) -> bytes:
    return pack_value("origin", astuple(terrain))


def unpack_terrain(row: Any) -> tuple[TerrainSpec | None, TerrainSpec | None]:
    """What the `origin` row's columns say, and what its sealed copy says. None is unreadable."""

    def spec(values: Iterable[Any]) -> TerrainSpec | None:
        return TerrainSpec(*values) if list(map(type, values)) == [int, str, int] else None

    try:
        sealed = spec(unpack_value("origin", row[3]))
    except _UNREADABLE:
        sealed = None
    return spec(row[:3]), sealed


def pack_commit(revision: int, previous: int, keys: Collection[Key]) -> bytes:
    """Which chunks changed between two revisions. A very long list is left out."""
    listed = None
    if len(keys) <= _MOST_LISTED_CHUNKS:
        listed = zlib.compress(np.array(list(keys), "<i4").tobytes(), 1)
    return seal((revision,), msgpack.packb([previous, listed]))


def unpack_commit(revision: int, record: object) -> tuple[int, list[Key] | None]:
    try:
        previous, listed = msgpack.unpackb(unseal((revision,), record), max_array_len=2)
        if listed is None:
            return previous, None
        keys = np.frombuffer(inflate(listed, 16 * _MOST_LISTED_CHUNKS), "<i4").reshape(-1, 4)
        if ((keys[:, 0] < 0) | (keys[:, 0] > TOP_LEVEL)).any():
            raise ValueError
        return previous, list(map(tuple, keys.tolist()))
    except _UNREADABLE:
        raise DamagedRecord(f"the list of what revision {revision} changed is damaged") from None
