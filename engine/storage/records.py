"""What each kind of row holds, inside its checksum envelope. See docs/save-format.md."""

import zlib
from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass, field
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

# Rows that say what physics has in motion, by name. None stands for no row.
Motion = dict[str, bytes | None]


def pack_chunk(key: Key, chunk: Chunk) -> bytes:
    return seal((_CHUNK_VERSION, *key), chunk.encoded)


def unpack_chunk(key: Key, record: object) -> Chunk:
    try:
        return Chunk.saved(key, unseal((_CHUNK_VERSION, *key), record))
    except DamagedRecord as error:
        raise damaged_chunk(key, str(error)) from None


@dataclass
class Step:
    """The chunks, and the rows of motion, as they are on the other side of an undo step."""

    chunks: dict[Key, Chunk] = field(default_factory=dict)
    motion: Motion = field(default_factory=dict)

    def copy(self) -> "Step":
        return Step(dict(self.chunks), dict(self.motion))


def pack_step(number: int, step: Step) -> bytes:
    listed = [
        (*key[1:], None if chunk.pristine else chunk.encoded) for key, chunk in step.chunks.items()
    ]
    return seal((number,), msgpack.packb([*listed, *step.motion.items()]))


def unpack_step(number: int, record: object) -> Step:
    step = Step()
    alike: dict[Any, Chunk] = {None: PRISTINE}  # equal chunks become one object
    try:
        for *place, encoded in msgpack.unpackb(unseal((number,), record)):
            if not isinstance(encoded, bytes | None):
                raise ValueError
            if len(place) == 1 and type(place[0]) is str:
                step.motion[place[0]] = encoded
            else:
                key = checked_key(*place)
                if encoded not in alike:
                    alike[encoded] = Chunk.saved(key, encoded)
                step.chunks[key] = alike[encoded]
    except _UNREADABLE:
        raise DamagedRecord(f"step {number} of the undo history is damaged") from None
    return step


def checked_cursor(value: Any) -> int:
    """A saved `history_cursor`, which must leave room for the step numbers around it."""
    if type(value) is not int or abs(value) > 2**62:
        raise DamagedRecord("the undo history is damaged")
    return value


def checked_key(x: Any, y: Any, z: Any) -> Key:
    """The key of a level-0 chunk, from saved numbers. Raises ValueError if there is none."""
    typed = type(x) is type(y) is type(z) is int
    if not typed or max(abs(x), abs(z)) > _MOST_XZ or abs(y) > _MOST_Y:
        raise ValueError
    return 0, x, y, z


def pack_motion(name: str, payload: bytes) -> bytes:
    return seal((name,), payload)


def unpack_motion(name: object, record: object) -> bytes:
    try:
        return unseal((str(name),), record)
    except DamagedRecord:
        raise damaged_motion(name) from None


def damaged_motion(name: object) -> DamagedRecord:
    return DamagedRecord(f"what was saved in motion ({str(name)[:30]}) is damaged")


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
