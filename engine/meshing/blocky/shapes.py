"""Blocks that are not cubes. A run of equal ones along a shape's axis becomes one long shape."""

import numpy as np

from engine.content import blocks
from engine.content.table import SHAPE
from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, kernel, lowest_bit, signed
from engine.core.rotations import ROTATION_COUNT, ROTATIONS, face_towards
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import ALL_32, SHAPES
from engine.meshing.blocky.quads import SHAPE_PART, STEP, X, Y, Z, is_hidden, put_quad, rotation_of

# Each shape's axis, and its parts: an outward normal and four corners (a triangle repeats one).
_MODELS = {
    "cross": (
        (0, 1, 0),
        [((1, 0, -1), "000 101 111 010"), ((1, 0, 1), "100 001 011 110")],
    ),
    "wedge": (
        (1, 0, 0),
        [
            ((0, 1, -1), "000 100 111 011"),
            ((0, -1, 0), "000 001 101 100"),
            ((0, 0, 1), "001 011 111 101"),
            ((1, 0, 0), "100 101 111 111"),
            ((-1, 0, 0), "000 011 001 001"),
        ],
    ),
}
CROSS = blocks.SHAPES.index("cross")

# PART_COUNT is by shape, RUN_AXIS by [shape, rotation], and the rest by [shape, rotation, part].
_TABLE = (len(blocks.SHAPES), ROTATION_COUNT, 5)
PART_COUNT = np.zeros(len(blocks.SHAPES), np.int64)
RUN_AXIS = np.zeros(_TABLE[:2], np.int64)
CORNERS = np.zeros((*_TABLE, 4, 3), np.int64)
PART_NORMAL = np.zeros((*_TABLE, 3), np.int64)
PART_FACE = np.zeros(_TABLE, np.int64)  # the face whose texture it has
ON_FACE = np.zeros(_TABLE, np.bool_)  # whether it lies in that face, where a neighbour can hide it


def _fill_tables() -> None:
    for name, (axis, parts) in _MODELS.items():
        shape = blocks.SHAPES.index(name)
        PART_COUNT[shape] = len(parts)
        RUN_AXIS[shape] = np.abs(ROTATIONS @ axis).argmax(axis=1)
        for part, (normal, corners) in enumerate(parts):
            points = np.array([[int(digit) for digit in corner] for corner in corners.split()])
            CORNERS[shape, :, part] = ((2 * points - 1) @ ROTATIONS.swapaxes(1, 2) + 1) // 2
            PART_NORMAL[shape, :, part] = normals = ROTATIONS @ normal
            PART_FACE[shape, :, part] = [face_towards(n * (1, 2, 1)) for n in normals]
            ON_FACE[shape, :, part] = np.abs(normal).sum() == 1


_fill_tables()
AXIS_STRIDE = np.array([X, Y, Z])


@helper
def _shows(cells: Array, cell: int, look: int, face: int, traits: Array) -> bool:
    """Whether a cell has this look, and its part on `face` is visible. −1 is never hidden."""
    if cells[at(cell)] != look:
        return False
    return face < 0 or not is_hidden(look, face, cells[at(cell + STEP[face])], traits)


@helper
def _add_parts(cells: Array, cell: int, traits: Array, quads: Array, count: int) -> int:
    """Append each part that starts at this cell, stretched along its run of equal cells."""
    look = signed(cells[at(cell)])
    shape, rotation = traits[SHAPE, look & 0xFF], rotation_of(look, traits)
    axis = RUN_AXIS[shape, rotation]
    stride = AXIS_STRIDE[axis]
    position = cell // stride % PADDED - 1
    for part in range(PART_COUNT[shape]):
        face = PART_FACE[shape, rotation, part] if ON_FACE[shape, rotation, part] else -1
        if not _shows(cells, cell, look, face, traits):
            continue
        length = 1
        if (face >> 1) == axis:  # an end cap, which the next shape in the run covers exactly
            if cells[at(cell + STEP[face])] == look:
                continue
        elif position > 0 and _shows(cells, cell - stride, look, face, traits):
            continue  # the quad of an earlier cell covers this one
        else:
            room = CHUNK - position
            while length < room and _shows(cells, cell + length * stride, look, face, traits):
                length += 1
        count = put_quad(quads, count, cell, look, SHAPE_PART, length, part, 0)
    return count


@kernel
def shape_quads(cells: Array, traits: Array, rows: Array, quads: Array, count: int) -> int:
    """Append the parts of every block that is not a cube. quads.py describes the arrays."""
    for x in range(1, CHUNK + 1):
        for y in range(1, CHUNK + 1):
            row = x * PADDED + y
            bits = (rows[at(row), SHAPES] >> 1) & ALL_32
            while bits:
                count = _add_parts(cells, row * PADDED + 1 + lowest_bit(bits), traits, quads, count)
                bits &= bits - 1
    return count
