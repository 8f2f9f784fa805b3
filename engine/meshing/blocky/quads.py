"""What the blocky kernels share: their arrays, the quad record, and which faces are hidden.

Kernels see a padded chunk as a flat array, and a `cell` is an index into it. A face lies in a
*layer* across its own axis; within the layer it has a *row* and a *column*, and a quad spans
`width` columns and `height` rows. Faces are numbered as in engine/core/rotations.py.

An array has the same name in every kernel:

| Name | dtype and shape | Holds |
|---|---|---|
| `cells` | uint16 [34³ + slack] | the look of each cell, at x × 34² + y × 34 + z |
| `sides` | uint16 [6 or 1, 34³ + slack] | the look of each face; just `cells` if none differs |
| `marks` | uint8 [34³] | what edits did to each cell: see engine/core/marks.py |
| `relief` | float64 [3, 34, 34] | by x and z: the ground's height in cells, and its two slopes |
| `traits` | uint16 [trait, 256] | `BlockTable.traits`, by material |
| `rows` | int64 [34², ROW_MASKS] | bit masks of each row of cells along z: see greedy.py |
| `quads` | QUAD [MOST_QUADS] | the output. A kernel appends at `count`, and returns the new count |
"""

from typing import NamedTuple

import numpy as np

from engine.content.table import FLAGS, HIDES, OCCLUDER, ORIENTED, OWN_KIND_ONLY, PARTIAL
from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, inline, signed
from engine.core.rotations import NORMALS, OWN_FACE, ROTATION_COUNT
from engine.core.voxel import Array

X, Y, Z = PADDED * PADDED, PADDED, 1  # strides
FIRST_CELL = X + Y + Z
STEP = NORMALS @ (X, Y, Z)  # [face]: added to a cell, gives the one in front of that face
AXES = np.array([(0, 1, 2), (1, 0, 2), (2, 0, 1)]).repeat(2, axis=0)  # [face]: layer, row, column
STRIDES = np.array([X, Y, Z])[AXES]  # [face]: to the next layer, row and column
MOST_QUADS = 6 * CHUNK**3

SHAPE_PART = 6  # in place of a face: `height` then numbers a part of a shape that is not a cube
SKIRT = 8  # added to a face

QUAD = np.dtype(
    [
        ("cell", "<u2"),  # the flat index of its lowest cell
        ("look", "<u2"),
        ("face", "u1"),
        ("width", "u1"),
        ("height", "u1"),
        ("shade", "u1"),  # ambient occlusion, two bits for each corner
    ]
)


class LoadedChunk(NamedTuple):
    """One chunk, as the skirt and vertex kernels need it. The table above has its arrays."""

    cells: Array
    sides: Array
    marks: Array
    rows: Array
    relief: Array
    edited: bool  # False if `marks` is all zero
    y0: int  # the height of its lowest unpadded cell, in cells above the world's zero
    cell_m: float  # the width of a cell
    octant: int  # its place in its tile
    cutouts: bool  # False draws cutout cubes, such as leaves, as opaque


class Scratch(NamedTuple):
    """Working space, because a kernel cannot allocate."""

    planes: Array  # int64 [face, layer, row]: a bit for each column. All zero between kernels
    per_cell: Array  # uint16, like `cells`
    numbers: Array  # int64 [64]


class FacePlane(NamedTuple):
    """The faces that point one way in one layer."""

    bits: Array  # int64 [row]: a bit for each column that has a face
    layer: int
    face: int


@inline
def put_quad(
    quads: Array, n: int, cell: int, look: int, face: int, width: int, height: int, shade: int
) -> int:
    quad = quads[at(n)]
    quad.cell, quad.look, quad.face = cell, look, face
    quad.width, quad.height, quad.shade = width, height, shade
    return n + 1


@inline
def cell_at(face: int, layer: int, row: int, column: int) -> int:
    strides = STRIDES[at(face)]
    return FIRST_CELL + layer * strides[0] + row * strides[1] + column * strides[2]


@inline
def side_of(sides: Array, face: int) -> int:
    """The row of `sides` that has this face's looks."""
    return at(min(face, len(sides) - 1))


@inline
def flags_of(look: int, traits: Array) -> int:
    return signed(traits[FLAGS, at(look & 0xFF)])


@inline
def rotation_of(look: int, traits: Array) -> int:
    return (look >> 8) % ROTATION_COUNT if flags_of(look, traits) & ORIENTED else 0


@helper
def is_hidden(look: int, face: int, neighbour: int, traits: Array) -> bool:
    """Whether the neighbour in front of a face hides it."""
    flags = flags_of(neighbour, traits)
    if not flags & PARTIAL:
        return (flags & OCCLUDER) != 0
    if flags & OWN_KIND_ONLY and (look & 0xFF) != (neighbour & 0xFF):
        return False
    facing = OWN_FACE[rotation_of(neighbour, traits), face ^ 1]
    return ((traits[HIDES, neighbour & 0xFF] >> facing) & 1) != 0


@inline
def _occludes(cells: Array, cell: int, traits: Array) -> int:
    return 1 if flags_of(cells[at(cell)], traits) & OCCLUDER else 0


@helper
def corner_shade(cells: Array, cell: int, face: int, traits: Array) -> int:
    """Ambient occlusion: how enclosed each corner of a face is, 0 to 3, in two bits each.

    Corner 0 is in the lowest bits. Add 1 for the face's higher column, and 2 for its higher row.
    """
    front, shade = cell + STEP[face], 0
    for corner in range(4):
        row = STRIDES[face, 1] if corner & 2 else -STRIDES[face, 1]
        column = STRIDES[face, 2] if corner & 1 else -STRIDES[face, 2]
        sides = _occludes(cells, front + row, traits) + _occludes(cells, front + column, traits)
        enclosed = 3 if sides == 2 else sides + _occludes(cells, front + row + column, traits)
        shade |= enclosed << (2 * corner)
    return shade
