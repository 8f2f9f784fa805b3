"""What the meshers share: how a padded chunk is indexed, the quad record, and who hides whom.

Kernels see a padded chunk as a flat array. A face lies in a *layer* across its own axis; within
the layer it has a *row* and a *column*, and a quad spans `width` columns and `height` rows.
"""

import numpy as np

from engine.content.table import FLAGS, HIDES, OCCLUDER, ORIENTED, OWN_KIND_ONLY, PARTIAL
from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, inline, signed
from engine.core.rotations import NORMALS, OWN_FACE, ROTATION_COUNT
from engine.core.voxel import Array

X, Y, Z = PADDED * PADDED, PADDED, 1  # strides
FIRST_CELL = X + Y + Z
STEP = NORMALS @ (X, Y, Z)  # [face]: to the cell in front of it
AXES = np.array([(0, 1, 2), (1, 0, 2), (2, 0, 1)]).repeat(2, axis=0)  # [face]: layer, row, column
STRIDES = np.array([X, Y, Z])[AXES]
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


@inline
def put_quad(
    quads: Array, n: int, cell: int, look: int, face: int, width: int, height: int, shade: int
) -> int:
    quad = quads[at(n)]
    quad.cell, quad.look, quad.face = cell, look, face
    quad.width, quad.height, quad.shade = width, height, shade
    return n + 1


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
        return flags & OCCLUDER != 0
    if flags & OWN_KIND_ONLY and look & 0xFF != neighbour & 0xFF:
        return False
    facing = OWN_FACE[rotation_of(neighbour, traits), face ^ 1]
    return traits[HIDES, neighbour & 0xFF] >> facing & 1 != 0


@inline
def _occludes(cells: Array, cell: int, traits: Array) -> int:
    return 1 if flags_of(cells[at(cell)], traits) & OCCLUDER else 0


@helper
def corner_shade(cells: Array, cell: int, face: int, traits: Array) -> int:
    """How enclosed each corner of a face is, 0 to 3: at bits 2 × (2 × far row + far column)."""
    front, shade = cell + STEP[face], 0
    for corner in range(4):
        row = STRIDES[face, 1] if corner & 2 else -STRIDES[face, 1]
        column = STRIDES[face, 2] if corner & 1 else -STRIDES[face, 2]
        sides = _occludes(cells, front + row, traits) + _occludes(cells, front + column, traits)
        enclosed = 3 if sides == 2 else sides + _occludes(cells, front + row + column, traits)
        shade |= enclosed << 2 * corner
    return shade
