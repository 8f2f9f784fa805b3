"""The world and the path that every figure is measured on."""

import math
from functools import cache

from engine.core.coords import Float3, to_voxels
from engine.core.voxel import Array
from engine.terrain.hills_v1.noise import permutation
from engine.terrain.hills_v1.relief import height_at

SEED = 1
HEADING = 75.0  # from the spawn through woods and over hills, along the coast
FLIGHT_M_S, FLIGHT_HEIGHT_M = 20, 2


@cache
def _perm() -> Array:
    return permutation(SEED)


def ground_m(x_m: float, z_m: float) -> float:
    """The height of the ground, or of the sea."""
    return max(height_at(float(x_m), float(z_m), 0.0, _perm()), 0.0)


def along(start_m: Float3, distance_m: float, height_m: float, heading: float = HEADING) -> Float3:
    """In voxels, the point this far from a start and this high above the ground."""
    x = start_m[0] + distance_m * math.sin(math.radians(heading))
    z = start_m[2] + distance_m * math.cos(math.radians(heading))
    return to_voxels((x, ground_m(x, z) + height_m, z))
