"""Far trunks are cubes, and smooth ground passes under them as if they were not there.

Holding the ground's corners still around each one would double the quads of a wood's floor.
"""

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import helper, kernel, signed
from engine.core.voxel import Array
from engine.meshing.blocky.quads import FIRST_CELL, SHAPE_PART, STEP, X, Y, Z
from engine.meshing.smooth.net import GROUND, TRUNK, Field, is_in


@helper
def hide_roots(masks: Array, field: Field) -> None:
    """Give the ground under a trunk the look of that beside it, so that their tops merge."""
    for x in range(CHUNK):
        for z in range(CHUNK):
            beside = field.looks[x, z - 1] if z else field.looks[max(x - 1, 0), z]
            cell = FIRST_CELL + x * X + (field.tops[x, z] - 1) * Y + z
            if beside and field.looks[x, z] and is_in(masks, TRUNK, cell):
                field.looks[x, z] = beside


@kernel
def sink_trunks(masks: Array, quads: Array) -> None:
    """Lengthen the sides of trunks by a cell into the ground, which may have sunk from them."""
    for quad in quads:
        cell, face = signed(quad.cell), signed(quad.face)
        if face >= SHAPE_PART or face >> 1 == 1 or cell // Y % PADDED < 2:
            continue
        width, step = (quad.width, Z) if face < 2 else (quad.height, X)
        grounded = is_in(masks, TRUNK, cell)
        for n in range(width if grounded else 0):
            below = cell - Y + n * step
            grounded &= is_in(masks, GROUND, below) or is_in(masks, GROUND, below + STEP[face])
        if grounded:
            quad.cell -= Y
            quad.height += face < 2
            quad.width += face > 2
