"""The rows that hold all that is in motion. docs/save-format.md has their layout.

They are saved, undone and redone together with the voxels, so matter is always in exactly one
place: the world's chunks, or a piece's.
"""

from collections.abc import Iterable, Mapping

import msgpack
import numpy as np

from engine.core.coords import WORLD_HI, Int3, Key
from engine.core.voxel import Array
from engine.storage.chunk import Chunk
from engine.storage.records import checked_key, damaged_motion

Model = dict[Key, Chunk]  # a piece's voxels, in the chunks where it was lifted

POSES, CUT_OFF, BLASTS, SAND = "poses", "cut off", "blasts", "sand"
SHEETS, STREAMS, DROPS, STIRS = "water", "streams", "drops", "stirred"
FIRE, LIT = "fire", "lit"
_PIECE = "piece "

# A point p of a piece's model is at position + rotation · (p − pivot). Lengths are in voxels.
POSE = np.dtype(
    [
        ("id", "<i8"),
        ("pivot", "<f8", 3),  # its centre of mass
        ("position", "<f8", 3),
        ("rotation", "<f8", 4),  # a quaternion, its real part first
        ("velocity", "<f8", 3),
        ("spin", "<f8", 3),  # radians a second
        ("topple", "<f8", 3),  # the least spin that it keeps until it leans
        ("age", "<f8"),  # seconds
    ]
)
# One voxel of something that was cut off, from which a flood fill will find the rest and lift it.
SEED = np.dtype([("voxel", "<i8", 3), ("leaves", "<i8")])
BLAST = np.dtype([("center", "<f8", 3), ("radius", "<f8")])
AWAKE = np.dtype([("chunk", "<i8", 3), ("cells", "u1", 64)])  # a bit for each 4³ voxels
# A sample of flame is an ember's x, y and z in the chunk, how many it stands for, and its fuel.
BURNING = np.dtype([*AWAKE.descr, ("flames", "u1", (16, 5))])
PLACE = np.dtype([("voxel", "<i8", 3)])

SQUARE = 8  # moving water has one level in some of the columns of a square this wide
# Flags of a sheet: it is the sea's; it reaches its roof; it is about to become voxels.
HELD, FLOODED, LEAVING = 1, 2, 4
SHEET = np.dtype(
    [
        ("mask", "<u8"),  # bit 8x + z for each of its columns
        ("volume", "<u8"),  # in 256ths of a voxel
        ("x", "<i4"),  # the square's low corner
        ("z", "<i4"),
        ("floor", "<i4"),  # the lowest of its columns'
        ("depth", "<f4"),
        ("east", "<f4"),  # its velocity
        ("north", "<f4"),
        ("step", "u1"),  # how much higher the highest floor is
        ("flags", "u1"),
        ("foam", "<u2"),  # up to 255
    ]
)
# Water that runs over a ledge, from the middle of its lip. It is only to be seen and heard.
STREAM = np.dtype([(name, "<f8") for name in (*"xyz", "east", "north", "width", "depth", "fall")])
DROP = np.dtype([(name, "<f8") for name in (*"xyz", "speed", "width")] + [("volume", "<u8")])
STIR = np.dtype([("lo", "<i8", 3), ("hi", "<i8", 3)])  # still water in this box is to wake
_TYPES = {POSES: POSE, CUT_OFF: SEED, BLASTS: BLAST, SAND: AWAKE, FIRE: BURNING, LIT: PLACE}
_TYPES |= {SHEETS: SHEET, STREAMS: STREAM, DROPS: DROP, STIRS: STIR}


def new_seeds(voxels: Iterable[Int3], leaves: bool) -> Array:
    return np.array([(voxel, leaves) for voxel in voxels], SEED)


def piece_row(number: int) -> str:
    return f"{_PIECE}{number}"


def piece_number(name: str) -> int | None:
    """The inverse of `piece_row`, or None for a row of another kind."""
    digits = name.removeprefix(_PIECE)
    return int(digits) if digits != name and digits.isdecimal() and len(digits) < 18 else None


def pack_table(table: Array) -> bytes | None:
    return table.tobytes() or None


def extended(rows: Mapping[str, bytes], name: str, more: Array) -> dict[str, bytes | None]:
    """One row, with more entries at its end."""
    return {name: rows.get(name, b"") + more.tobytes() or None}


def joined(table: Array, more: Array) -> Array:
    return np.concatenate([table, more]) if len(more) else table


def unpack_table(name: str, rows: Mapping[str, bytes]) -> Array:
    """Read-only, and empty if there is no such row."""
    kind, payload = _TYPES[name], rows.get(name, b"")
    if len(payload) % kind.itemsize:
        raise damaged_motion(name)
    table = np.frombuffer(payload, kind)
    lengths = (table[field] for field in kind.names or () if kind[field].base.kind != "u")
    if not all((abs(values) < 2 * WORLD_HI[0]).all() for values in lengths):
        raise damaged_motion(name)
    return table


def pack_model(model: Model) -> bytes:
    return msgpack.packb([(*key[1:], chunk.encoded) for key, chunk in model.items()])


def unpack_model(payload: bytes) -> Model:
    try:
        listed = msgpack.unpackb(payload, max_map_len=0)
        if not listed or any(type(encoded) is not bytes for *_, encoded in listed):
            raise ValueError
        return {checked_key(x, y, z): Chunk(encoded) for x, y, z, encoded in listed}
    except (ValueError, TypeError, msgpack.UnpackException):
        raise damaged_motion("a piece") from None
