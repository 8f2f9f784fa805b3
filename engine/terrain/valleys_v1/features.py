"""Features: the boxes and tubes that trees, stones, caves and buildings are made of.

A feature is a row of numbers, in metres. A box has its corners at A and B. A tube runs from A to B
with a radius at each and round ends, so one of no length is a ball.
"""

import math

import numpy as np

from engine.core.coords import PADDED, VOXEL_M
from engine.core.jit import at, helper, inline, kernel
from engine.core.voxel import AIR, Array
from engine.terrain import materials as m
from engine.terrain.noise import lumps, mix

AX, AY, AZ, A_RADIUS, BX, BY, BZ, B_RADIUS = range(8)  # a box's radii are 0
MATERIAL = 8
REPLACES = 9  # 1 if it takes the place of what is there, and 0 if it only fills air
SQUASH = 10  # a tube's height over its width
ROUGH = 11  # how far lumps move its surface
FLOOR = 12  # it is cut off this far below its axis
GRAIN = 13  # it is made of cubes of this many voxels, which have fewer faces than single ones
FINEST, COARSEST = 14, 15  # the levels that it is drawn at
HUGS = 16  # 1 if, in a model, its heights count from the ground under each end
FACETED = 17  # 1 if planes are cut from it, as from a rock or a crystal
FEATURE_SIZE = 18

BARE, TREELESS = 2, 3  # see `in_clearing`

_LUMP = 3.6  # its width over its height. Any less, and bits would come loose from a surface.
_FACET_DEPTH = 1.25  # a radius, over the distance from the axis to a facet
_FACETS = _FACET_DEPTH * np.array(
    [
        (0.98, 0.17, 0.0),
        (0.4, -0.24, 0.88),
        (-0.55, 0.12, 0.82),
        (0.12, 0.97, 0.2),
        (-0.62, 0.7, -0.34),
        (0.42, 0.66, -0.62),
    ]
)
THIN_TRUNK_LEVEL = 5  # from here up, models stand in the middle of a cell


@inline
def _least_radius(level: int, feature: Array) -> float:
    """A thinner tube would fall apart, unless it is upright and in the middle of a cell."""
    cube_m = VOXEL_M * max(1 << level, feature[GRAIN])
    cube_m *= _FACET_DEPTH if feature[FACETED] else 1.0
    return cube_m * (0.72 / min(feature[SQUASH], 1.0) if level < THIN_TRUNK_LEVEL else 0.5)


@helper
def extent(level: int, feature: Array, axis: int) -> tuple[float, float]:
    """The lowest and highest coordinate that a feature can reach."""
    a, b = feature[AX + axis], feature[BX + axis]
    if feature[A_RADIUS] == 0:
        return a, b
    least = _least_radius(level, feature) + feature[ROUGH]
    reach = max(feature[A_RADIUS], feature[B_RADIUS], least) + feature[ROUGH]
    if axis == 1:
        reach *= feature[SQUASH]
        return min(a, b) - min(reach, feature[FLOOR]), max(a, b) + reach
    return min(a, b) - reach, max(a, b) + reach


@helper
def in_clearing(x: float, z: float, margin: float, which: int, clearings: Array) -> bool:
    """`clearings` is float64 [n, 4]: the x and z of circles, then two radii: BARE, TREELESS."""
    for n in range(len(clearings)):
        squared = (x - clearings[n, 0]) ** 2 + (z - clearings[n, 1]) ** 2
        if squared < (clearings[n, which] + margin) ** 2:
            return True
    return False


@helper
def _span(level: int, feature: Array, axis: int, origin: int, step: int) -> tuple[int, int]:
    """The padded cells that a feature can reach, from a world-aligned multiple of the step."""
    (low, high), cell_m = extent(level, feature, axis), VOXEL_M * (1 << level)
    if feature[A_RADIUS] == 0:  # a box is never thinner than a cell
        first = math.floor(low / cell_m + 0.5)
        end = max(math.floor(high / cell_m + 0.5), first + 1)
    else:
        first = math.floor(low / (cell_m * step)) * step
        end = (math.floor(high / (cell_m * step)) + 1) * step
    return (max(first, origin) & -step) - origin, min(end - origin, PADDED)


@inline
def _put(cells: Array, i: int, j: int, k0: int, k1: int, step: int, feature: Array) -> None:
    """Fill a row of cubes along z."""
    material, replaces = int(feature[MATERIAL]), feature[REPLACES] > 0
    for x in range(max(i, 0), min(i + step, PADDED)):
        for y in range(max(j, 0), min(j + step, PADDED)):
            for z in range(max(k0, 0), min(k1, PADDED)):
                old = cells[at(x), at(y), at(z)]
                if old == AIR or (replaces and (material != AIR or old != m.WATER)):
                    cells[at(x), at(y), at(z)] = material


@inline
def _faceted_length(x: float, y: float, z: float) -> float:
    length = math.sqrt(x * x + y * y + z * z)
    for n in range(len(_FACETS)):
        length = max(length, abs(x * _FACETS[n, 0] + y * _FACETS[n, 1] + z * _FACETS[n, 2]))
    return length


@helper
def _draw_tube(level: int, x0: int, y0: int, z0: int, feature: Array, cells: Array) -> None:
    """Each row of cells is crossed in strides as long as the distance to the tube's surface."""
    cell_m, step = VOXEL_M * (1 << level), max(1, int(feature[GRAIN]) >> level)
    j0, j1 = _span(level, feature, 1, y0, step)
    i0, i1 = _span(level, feature, 0, x0, step)
    k0, k1 = _span(level, feature, 2, z0, step)
    stretch, rough = 1 / feature[SQUASH], feature[ROUGH]
    least = _least_radius(level, feature) + rough
    a_radius, b_radius = max(feature[A_RADIUS], least), max(feature[B_RADIUS], least)
    dx, dy, dz = (
        feature[BX] - feature[AX],
        (feature[BY] - feature[AY]) * stretch,
        feature[BZ] - feature[AZ],
    )
    over_squared, over_squared_xy = (
        1 / (dx * dx + dy * dy + dz * dz + 1e-12),
        1 / (dx * dx + dy * dy + 1e-12),
    )
    strides_per_m = 0.999 / (cell_m * step * (1 + abs((b_radius - a_radius) * dz) * over_squared))
    faceted, turn = feature[FACETED] > 0, 2 * (feature[A_RADIUS] * 977 % 1) - 1
    cos, sin = turn, math.sqrt(1 - turn * turn)
    strides_per_m /= _FACET_DEPTH if faceted else 1.0
    widest, lumps_per_m = max(a_radius, b_radius) + rough, 1 / (_LUMP * rough + 1e-9)
    for i in range(i0, i1, step):
        x = (x0 + i + step / 2) * cell_m - feature[AX]
        for j in range(j0, j1, step):
            y = ((y0 + j + step / 2) * cell_m - feature[AY]) * stretch
            t = min(max((x * dx + y * dy) * over_squared_xy, 0.0), 1.0)
            k = k0 if (x - t * dx) ** 2 + (y - t * dy) ** 2 < widest * widest else k1
            while k < k1:
                z = (z0 + k + step / 2) * cell_m - feature[AZ]
                t = min(max((x * dx + y * dy + z * dz) * over_squared, 0.0), 1.0)
                u, v, w = x - t * dx, y - t * dy, z - t * dz
                if faceted:
                    outside = _faceted_length(cos * u - sin * w, v, sin * u + cos * w)
                else:
                    outside = math.sqrt(u * u + v * v + w * w)
                outside -= mix(a_radius, b_radius, t)
                end = k + step * (1 + int(max(abs(outside) - rough, 0.0) * strides_per_m))
                if abs(outside) < rough:
                    outside += rough * lumps(
                        (x + feature[AX]) * lumps_per_m,
                        y * lumps_per_m,
                        (z + feature[AZ]) * lumps_per_m,
                    )
                under = (t * dy - y) * feature[SQUASH] - feature[FLOOR]
                if (
                    outside < 0 and dz != 0 and abs(under) < abs(dy)
                ):  # a sloping floor may end the stride
                    end = k + step
                if outside < 0 and under <= 0:
                    _put(cells, i, j, k, min(end, k1), step, feature)
                k = end


@kernel
def rasterize_features(
    level: int, x0: int, y0: int, z0: int, features: Array, cells: Array
) -> None:
    """Draw features, in order, into the padded chunk whose lowest cell is (x0, y0, z0)."""
    for n in range(len(features)):
        feature = features[n]
        j0, j1 = _span(level, feature, 1, y0, max(1, int(feature[GRAIN]) >> level))
        if j1 <= max(j0, 0):
            continue
        if feature[A_RADIUS] > 0:
            _draw_tube(level, x0, y0, z0, feature, cells)
            continue
        k0, k1 = _span(level, feature, 2, z0, 1)
        for i in range(*_span(level, feature, 0, x0, 1)):
            for j in range(j0, j1):
                _put(cells, i, j, k0, k1, 1, feature)
