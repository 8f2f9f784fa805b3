"""A tile's finished mesh, and which of its quads to draw."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.meshing.quads import SKIRT
from engine.meshing.vertices import GROUPS
from engine.voxels.blocks import PASSES
from engine.voxels.voxel import Array

COUNTS_SHAPE = (8, len(PASSES), GROUPS)
QUAD_BYTES = 4 * 8
INDEX_BYTES = 6 * 2
ALL_FACES = 0b111111


@dataclass(frozen=True)
class Mesh:
    vertices: bytes
    counts: Array  # [octant, pass, group]: numbers of quads, in the order of `vertices`
    heights: tuple[int, int]  # of its lowest and highest vertex, for culling

    @property
    def quads(self) -> int:
        return len(self.vertices) // QUAD_BYTES

    @property
    def nbytes(self) -> int:
        """What it takes once uploaded."""
        return self.quads * (QUAD_BYTES + INDEX_BYTES)


@cache
def groups_to_draw(octants: int, steady: int) -> Array:
    """[octant, 1, group]: whether to draw it, when these octants show and some are not fading.

    A skirt between two steady octants of the same tile can never be seen.
    """
    draw = np.zeros((8, 1, GROUPS), bool)
    for octant in range(8):
        if octants >> octant & 1:
            draw[octant] = True
            for axis, bit in enumerate((4, 2, 1)):
                if steady >> octant & steady >> (octant ^ bit) & 1:
                    draw[octant, 0, SKIRT + 2 * axis + bool(octant & bit)] = False
    return draw
