"""The plain mesher: a quad for every visible face. Tests check the greedy mesher against it."""

from engine.content.table import CUBE, OCCLUDER, PARTIAL
from engine.core.coords import CHUNK
from engine.core.jit import at, kernel
from engine.core.voxel import Array
from engine.meshing.blocky.quads import (
    FIRST_CELL,
    STEP,
    X,
    Y,
    corner_shade,
    flags_of,
    is_hidden,
    put_quad,
    side_of,
)


@kernel
def culled_quads(cells: Array, sides: Array, traits: Array, occlusion: bool, quads: Array) -> int:
    """Write the visible faces of cubes, and return how many. quads.py describes the arrays."""
    count = 0
    for x in range(CHUNK):
        for y in range(CHUNK):
            row = FIRST_CELL + x * X + y * Y
            for cell in range(row, row + CHUNK):
                look = cells[at(cell)]
                if not flags_of(look, traits) & CUBE:
                    continue
                for face in range(6):
                    neighbour = cells[at(cell + STEP[face])]
                    flags = flags_of(neighbour, traits)
                    if flags & OCCLUDER or (
                        flags & PARTIAL and is_hidden(look, face, neighbour, traits)
                    ):
                        continue
                    shade = corner_shade(cells, cell, face, traits) if occlusion else 0
                    shown = sides[side_of(sides, face), at(cell)]
                    count = put_quad(quads, count, cell, shown, face, 1, 1, shade)
    return count
