"""The kernels that look into one chunk for the ray cast and the box sweep."""

from engine.core.coords import CHUNK
from engine.core.jit import at, brief_kernel
from engine.core.voxel import Array

# Rows of a ray's state, which has a column for each axis.
VOXEL, STEP, NEXT_CROSSING, CROSSING_GAP = range(4)


@brief_kernel
def walk(
    chunk: Array, collides: Array, ray: Array, axis: int, distance: float, reach: float
) -> tuple[int, int, float]:
    """Follow a ray, which has come into a voxel of this chunk along `axis`, or starts there: −1.

    Returns the solid voxel that stopped it, or −1 if it has left the chunk or run out of reach;
    and the axis and distance of its last crossing. `chunk` is uint32 [32, 32, 32], `collides` is
    bool [256], by material, and `ray` is float64 [4, 3].
    """
    while distance < reach:
        x, y, z = int(ray[VOXEL, 0]) % CHUNK, int(ray[VOXEL, 1]) % CHUNK, int(ray[VOXEL, 2]) % CHUNK
        if axis >= 0 and collides[at(chunk[x, y, z] & 0xFF)]:
            return int(chunk[x, y, z]), axis, distance
        axis = 0 if ray[NEXT_CROSSING, 0] <= ray[NEXT_CROSSING, 1] else 1
        axis = axis if ray[NEXT_CROSSING, axis] <= ray[NEXT_CROSSING, 2] else 2
        distance = ray[NEXT_CROSSING, axis]
        ray[NEXT_CROSSING, axis] += ray[CROSSING_GAP, axis]
        ray[VOXEL, axis] += ray[STEP, axis]
        if int(ray[VOXEL, axis]) % CHUNK == (0 if ray[STEP, axis] > 0 else CHUNK - 1):
            break
    return -1, axis, distance


@brief_kernel
def solid_layers(
    chunk: Array, collides: Array, axis: int, x0: int, y0: int, z0: int, x1: int, y1: int, z1: int
) -> tuple[int, int]:
    """The first and last layer across an axis with a solid voxel in a box; last < first if none."""
    first, last = CHUNK, -1
    for x in range(x0, x1):
        for y in range(y0, y1):
            for z in range(z0, z1):
                if collides[at(chunk[at(x), at(y), at(z)] & 0xFF)]:
                    layer = x if axis == 0 else y if axis == 1 else z
                    first, last = min(first, layer), max(last, layer)
    return first, last
