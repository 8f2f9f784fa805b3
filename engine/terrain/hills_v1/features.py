"""Features: the simple shapes that trees, stones and caves are made of, drawn into cells.

A feature is a row of numbers in metres: it runs from point A to point B, with a radius at each.
"""

import math

from engine.core.coords import PADDED, VOXEL_M
from engine.core.jit import at, helper, inline, kernel
from engine.core.voxel import AIR, Array
from engine.terrain import materials as m
from engine.terrain.noise import lumps, mix

KIND, MATERIAL, AX, AY, AZ, A_RADIUS, BX, BY, BZ, B_RADIUS = range(10)
FEATURE_SIZE = 10

CAVE = 0  # a rough tube with a level floor, carved from the ground
LIMB = 1  # a tapering tube
ROCK = 2  # a rough upright ellipsoid, from its foot A to its top B
CROWN = 3  # the same, of leaves: it only fills air
BOUGHS = 4  # a rough upright cone of leaves

ROUGHNESS = 0.3  # how far lumps move a surface, as a share of the radius
CAVE_FLOOR = 0.62  # how far below its axis a cave's floor is, as a share of the radius
_LEAF_CLUMP = 4  # voxels; finer foliage would cost many quads and look no better


@inline
def _along(x: float, y: float, z: float, feature: Array) -> tuple[float, float, float]:
    """At the nearest point of the axis: the squared distance, the radius, and the axis' height."""
    dx, dy, dz = feature[BX] - feature[AX], feature[BY] - feature[AY], feature[BZ] - feature[AZ]
    x, y, z = x - feature[AX], y - feature[AY], z - feature[AZ]
    t = min(max((x * dx + y * dy + z * dz) / (dx * dx + dy * dy + dz * dz), 0.0), 1.0)
    x, y, z = x - t * dx, y - t * dy, z - t * dz
    return x * x + y * y + z * z, mix(feature[A_RADIUS], feature[B_RADIUS], t), feature[AY] + t * dy


@helper
def in_cave(x: float, y: float, z: float, margin: float, caves: Array) -> bool:
    """Whether a cave may reach to within a margin of this point."""
    for n in range(len(caves)):
        squared, radius, _ = _along(x, y, z, caves[n])
        if squared < (radius * (1 + ROUGHNESS) + margin) ** 2:
            return True
    return False


@inline
def _within(squared: float, radius: float, x: float, y: float, z: float, lump_m: float) -> bool:
    """Whether a squared distance is inside a rough radius. Only the shell needs any noise."""
    if squared > (radius * (1 + ROUGHNESS)) ** 2:
        return False
    if squared < (radius * (1 - ROUGHNESS)) ** 2:
        return True
    rough = radius * (1 + ROUGHNESS * lumps(x / lump_m, y / lump_m, z / lump_m))
    return squared < rough * rough


@inline
def _material_at(x: float, y: float, z: float, feature: Array) -> int:
    """What a feature puts at a point, or −1."""
    kind, radius = feature[KIND], feature[A_RADIUS]
    if kind <= LIMB:
        squared, radius, axis_y = _along(x, y, z, feature)
        if kind == LIMB:
            inside = squared < radius * radius
        else:
            inside = y > axis_y - CAVE_FLOOR * radius and _within(squared, radius, x, y, z, 1.3)
    else:
        squared = (x - feature[AX]) ** 2 + (z - feature[AZ]) ** 2
        up = (y - feature[AY]) / (feature[BY] - feature[AY])
        if kind == BOUGHS:
            inside = 0 <= up < 1 and _within(squared, radius * (1 - up), x, y, z, 0.45)
        else:
            squared += ((2 * up - 1) * radius) ** 2
            inside = _within(squared, radius, x, y, z, radius * (0.7 if kind == ROCK else 0.42))
    return int(feature[MATERIAL]) if inside else -1


@helper
def extent(feature: Array, axis: int) -> tuple[float, float]:
    """The lowest and highest coordinate that a feature can reach."""
    a, b = feature[AX + axis], feature[BX + axis]
    reach = max(feature[A_RADIUS], feature[B_RADIUS])
    if axis == 1 and feature[KIND] > LIMB:
        reach = 0.0 if feature[KIND] == BOUGHS else (b - a) * ROUGHNESS / 2
    elif feature[KIND] != LIMB:
        reach *= 1 + ROUGHNESS
    return min(a, b) - reach, max(a, b) + reach


@helper
def _span(feature: Array, axis: int, origin: int, cell_m: float, step: int) -> tuple[int, int]:
    """The padded cells that a feature can reach, from a world-aligned multiple of the step."""
    low, high = extent(feature, axis)
    first = max(math.floor(low / cell_m), origin)
    return (first & -step) - origin, min(math.floor(high / cell_m) + 1 - origin, PADDED)


@inline
def _put(cells: Array, i: int, j: int, k: int, step: int, kind: float, material: int) -> None:
    for x in range(max(i, 0), min(i + step, PADDED)):
        for y in range(max(j, 0), min(j + step, PADDED)):
            for z in range(max(k, 0), min(k + step, PADDED)):
                old = cells[at(x), at(y), at(z)]
                if old != m.WATER if kind == CAVE else old == AIR or kind < CROWN:
                    cells[at(x), at(y), at(z)] = material


@kernel
def rasterize_features(
    level: int, x0: int, y0: int, z0: int, features: Array, cells: Array
) -> None:
    """Draw features, in order, into the padded chunk whose lowest cell is (x0, y0, z0)."""
    cell_m = VOXEL_M * (1 << level)
    for n in range(len(features)):
        feature = features[n]
        step = max(1, _LEAF_CLUMP >> level) if feature[KIND] >= CROWN else 1
        i0, i1 = _span(feature, 0, x0, cell_m, step)
        j0, j1 = _span(feature, 1, y0, cell_m, step)
        k0, k1 = _span(feature, 2, z0, cell_m, step)
        for j in range(j0, j1, step):
            y = (y0 + j + step / 2) * cell_m
            for i in range(i0, i1, step):
                x = (x0 + i + step / 2) * cell_m
                for k in range(k0, k1, step):
                    material = _material_at(x, y, (z0 + k + step / 2) * cell_m, feature)
                    if material >= 0:
                        _put(cells, i, j, k, step, feature[KIND], material)
