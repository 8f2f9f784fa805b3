"""The kernels that tell, with no voxels at hand, which chunks are all air or all ground.

`spans` is int32 [512, 512, 6]. For each column of chunks it has the generator's four bounds, and
then the y from which, and up to which, chunks have been edited. It wraps round, and so holds any
16 × 16 regions. `regions` is int64 [16, 16, 3]: the x and z of the region in each place, and
whether its bounds have been loaded.
"""

import math

from engine.core.coords import CHUNK, PAGE_LEVEL, VOXELS_PER_M, Float3
from engine.core.jit import brief_kernel, helper
from engine.core.voxel import Array
from engine.terrain.generator import AIR_BOTTOM, FEATURES_BOTTOM, FEATURES_TOP, GROUND_TOP

REGIONS = 16  # a side
EDITS_BOTTOM, EDITS_TOP = 4, 5
REGION_X, REGION_Z, LOADED = range(3)
NOT_LOADED, MIXED, ALL_AIR, ALL_GROUND = range(4)
_COLUMNS = REGIONS * CHUNK
_LOW = 5 * VOXELS_PER_M  # the height above the ground under which a flight is low
_DIP = 0.7 * VOXELS_PER_M  # and how much lower than now it may soon be


@helper
def _is_held(regions: Array, x: int, z: int) -> bool:
    region = regions[x // CHUNK % REGIONS, z // CHUNK % REGIONS]
    return region[REGION_X] == x // CHUNK and region[REGION_Z] == z // CHUNK


@brief_kernel
def classify(spans: Array, regions: Array, x: int, y: int, z: int) -> int:
    """What the chunk at (x, y, z) holds."""
    if not (
        _is_held(regions, x, z) and regions[x // CHUNK % REGIONS, z // CHUNK % REGIONS, LOADED]
    ):
        return NOT_LOADED
    column = spans[x % _COLUMNS, z % _COLUMNS]
    if column[EDITS_BOTTOM] <= y < column[EDITS_TOP]:
        return MIXED
    if y < column[GROUND_TOP]:
        return ALL_GROUND
    in_features = column[FEATURES_BOTTOM] <= y < column[FEATURES_TOP]
    return ALL_AIR if y >= column[AIR_BOTTOM] and not in_features else MIXED


@brief_kernel
def add_edits(spans: Array, regions: Array, keys: Array) -> None:
    """`keys` is int64 [n, 4]: chunks that have been edited."""
    for n in range(len(keys)):
        x, y, z = keys[n, 1], keys[n, 2], keys[n, 3]
        if _is_held(regions, x, z):
            column = spans[x % _COLUMNS, z % _COLUMNS]
            column[EDITS_BOTTOM] = min(column[EDITS_BOTTOM], y)
            column[EDITS_TOP] = max(column[EDITS_TOP], y + 1)


@helper
def _reached(middle: float, half: float) -> tuple[int, int]:
    return math.floor((middle - half) / CHUNK), math.floor((middle + half) / CHUNK) + 1


@helper
def _add_page(pages: Array, count: int, x: int, y: int, z: int) -> int:
    for n in range(count - 1, -1, -1):
        if pages[n, 0] == x and pages[n, 1] == y and pages[n, 2] == z:
            return count
    pages[count, 0], pages[count, 1], pages[count, 2] = x, y, z
    return min(count + 1, len(pages) - 1)


@helper
def _add_box(
    spans: Array, regions: Array, at: Float3, half: Float3, near: bool, pages: Array, count: int
) -> int:
    x0, x1 = _reached(at[0], half[0])
    y0, y1 = _reached(at[1], half[1])
    z0, z1 = _reached(at[2], half[2])
    for x in range(x0, x1):
        for z in range(z0, z1):
            for y in range(y0, y1):
                kind = classify(spans, regions, x, y, z)
                if kind == MIXED or (kind == NOT_LOADED and near):
                    count = _add_page(
                        pages, count, x >> PAGE_LEVEL, y >> PAGE_LEVEL, z >> PAGE_LEVEL
                    )
    return count


@helper
def _ground(spans: Array, regions: Array, x: float, z: float) -> float:
    """The height, in voxels, that the ground is sure to stay under; NaN if it is not known."""
    i, k = math.floor(x / CHUNK), math.floor(z / CHUNK)
    if classify(spans, regions, i, 0, k) == NOT_LOADED:
        return math.nan
    return float(spans[i % _COLUMNS, k % _COLUMNS, AIR_BOTTOM] * CHUNK)


@brief_kernel
def pages_along(
    spans: Array, regions: Array, start: Float3, travel: Float3, half: Float3, pages: Array
) -> int:
    """List, in int64 [n, 3], the pages whose voxels a moving box needs. Returns how many.

    Whoever flies low tends to follow the ground, so those of that way are listed as well. Where a
    region is still to come, only the first few metres are.
    """
    length = math.sqrt(travel[0] ** 2 + travel[1] ** 2 + travel[2] ** 2)
    steps, count, ground = (
        int(2 * length / CHUNK) + 1,
        0,
        _ground(spans, regions, start[0], start[2]),
    )
    for step in range(steps + 1):
        share = step / steps
        x, y, z = (
            start[0] + share * travel[0],
            start[1] + share * travel[1],
            start[2] + share * travel[2],
        )
        count = _add_box(spans, regions, (x, y, z), half, step < 8, pages, count)
        following = start[1] + _ground(spans, regions, x, z) - ground - _DIP
        if start[1] - ground < _LOW and not math.isnan(following):
            count = _add_box(spans, regions, (x, following, z), half, False, pages, count)
    return count
