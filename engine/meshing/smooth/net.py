"""What the smooth kernels share. blocky/quads.py describes the arrays that both meshers have.

The smooth surface is a *net*: it has the same quads as the cubes of the ground would have, with
their corners moved. Moving corners cannot open a closed surface, as long as all the quads at a
corner agree on where it goes. So a corner on a chunk's border depends only on what both chunks
know, which is the eight cells around it and the other corners on that border.

A `corner` is the flat index of the lowest of its eight cells, so the one at (x, y, z) in the chunk
is x × 34² + y × 34 + z.
"""

from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, inline
from engine.core.scratch import sparse_zeros
from engine.core.voxel import Array
from engine.meshing.blocky.quads import MOST_QUADS, QUAD

CORNERS = CHUNK + 1  # along each axis

# The masks in `masks[x × 34 + y]`, with a bit for each cell along z.
GROUND = 0  # drawn by the net
SOLID = 1  # hides the ground's faces
CRISP = 2  # drawn as it is by the blocky mesher, so the corners that it touches must not move
FOLIAGE = 3  # leaves that are drawn as round crowns
LIQUID = 4
EDITED = 5
BELOW_HEIGHT, ABOVE_HEIGHT = 6, 7  # some of it is below the generator's height; some is above
OFF_RELIEF = 8  # ground where that height says air, or the reverse: a cave, a boulder or a dig
TRUNK = 9  # of a far tree: see trunks.py. Below the generator's height it is GROUND too
MASKS = 10

# The bits of `kinds`, which say how each corner has moved. One that is deep in the ground has none.
STILL = 1
SNAPPED = 2  # up or down, to the generator's height
STEEP = 4  # sideways, onto a cliff of the generator's heights
FREE = 8  # in any other way
LEAFY = 16  # it belongs to a crown
MOVED = SNAPPED | STEEP | FREE

# A vertex of the SMOOTH layout: see vertices.py.
VERTEX = np.dtype(
    [
        *((name, "u1") for name in ("x", "y", "z", "flags")),
        *((name, "<u2") for name in ("paint", "normal")),
        *((name, "<i2") for name in ("dx", "dy", "dz", "extras")),
    ]
)


class Net(NamedTuple):
    """One chunk's cells and corners."""

    masks: Array  # int64 [34², MASKS]
    kinds: Array  # uint8 [34³], by corner
    corners: Array  # VERTEX [34³]. Valid where `kinds` is not 0, and then without its face or paint
    out: Array  # VERTEX [quads, 4]. A kernel appends at `count`, and returns the new count
    merged: Array  # QUAD [32²]: scratch space for one plane


class Field(NamedTuple):
    """The part of the ground that follows the generator's heights, by x and z."""

    heights: Array  # int64 [33, 33]: of corners, in SHIFT_STEPS above the world's zero
    uneven: (
        Array  # bool [33, 33]: some corner here is off that height, so no large quad may touch it
    )
    looks: Array  # uint16 [32, 32]: of each column's top if its four corners are SNAPPED; else 0
    tops: Array  # int64 [32, 32]: the y of those corners
    sizes: Array  # int64 [32, 32]: the shorter side of the quad that covers that top, or 0
    slides: Array  # int64 [33, 33, 2]: how far corners have moved along x and z, in SHIFT_STEPS


def new_net() -> Net:
    return Net(
        masks=np.zeros((PADDED**2, MASKS), np.int64),
        kinds=np.zeros(PADDED**3, np.uint8),
        corners=np.zeros(PADDED**3, VERTEX),
        out=sparse_zeros(4 * MOST_QUADS, VERTEX).reshape(-1, 4),
        merged=np.zeros(CHUNK**2, QUAD),
    )


def new_field() -> Field:
    return Field(
        heights=np.zeros((CORNERS, CORNERS), np.int64),
        uneven=np.zeros((CORNERS, CORNERS), np.bool_),
        looks=np.zeros((CHUNK, CHUNK), np.uint16),
        tops=np.zeros((CHUNK, CHUNK), np.int64),
        sizes=np.zeros((CHUNK, CHUNK), np.int64),
        slides=np.zeros((CORNERS, CORNERS, 2), np.int64),
    )


@inline
def is_in(masks: Array, mask: int, cell: int) -> bool:
    row = at(cell) // at(PADDED)
    return ((masks[row, at(mask)] >> (cell - np.int64(row) * PADDED)) & 1) != 0


@inline
def touching(masks: Array, mask: int, row: int) -> int:
    """A bit for each corner of a row that has one of its eight cells in a mask."""
    near, far, mask = at(row), at(row + PADDED), at(mask)
    bits = masks[near, mask] | masks[near + at(1), mask]
    bits |= masks[far, mask] | masks[far + at(1), mask]
    return (bits | (bits >> 1)) & ((1 << CORNERS) - 1)


@inline
def pattern_at(masks: Array, mask: int, row: int, z: int) -> int:
    """Which of a corner's eight cells are in a mask. The cell (x, y, z) is bit 4x + 2y + z."""
    pattern = 0
    for n in range(4):
        pattern |= ((masks[at(row + (n >> 1) * PADDED + (n & 1)), at(mask)] >> z) & 3) << (2 * n)
    return pattern


@inline
def mean_at(columns: Array, x: int, z: int) -> float:
    """The mean of one plane of `relief` over the four columns around a corner."""
    i, k, east, north = at(x), at(z), at(x + 1), at(z + 1)
    return 0.25 * (columns[i, k] + columns[i, north] + columns[east, k] + columns[east, north])


# By pattern: which of the eight cells it has, and how many. CELL_PLACES are from the corner.
PATTERN_CELLS = (np.arange(256)[:, None] >> np.arange(8)) & 1
PATTERN_COUNT = PATTERN_CELLS.sum(axis=1)
CELL_PLACES = np.array(list(np.ndindex(2, 2, 2))) - 0.5
