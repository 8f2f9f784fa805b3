"""The ground of a padded column of chunks: its heights, its layers, and the cells they make."""

import math

import numpy as np

from engine.core.coords import CHUNK, PADDED, VOXEL_M, VOXELS_PER_M
from engine.core.jit import at, helper, inline, kernel
from engine.core.voxel import AIR, Array
from engine.terrain import materials as m
from engine.terrain.generator import STRATA_LEVELS, Strata
from engine.terrain.hills_v1.features import in_cave
from engine.terrain.hills_v1.relief import (
    BEACH_M,
    ROCK_SLOPE,
    SNOW_LINE_M,
    conifer_chance,
    forest_at,
    height_at,
    patches_at,
    tree_chance,
)
from engine.terrain.noise import hash_at, mix, octave, ramp, uniform

# Planes of `fields`. The first three are a generator's `relief`.
HEIGHT, SLOPE_X, SLOPE_Z, FOREST, PATCHES, BLOOM = range(6)
FIELD_COUNT = 6
LATTICE_SIZE = CHUNK // 2 + 5
# A cached node has the fields too, but in place of its slopes, and after them, it says which it is.
_NODE_LEVEL, _NODE_X, _NODE_Z = SLOPE_X, SLOPE_Z, FIELD_COUNT
_CACHED_NODES = 128  # a side

# Planes of `layers`: where each layer ends going up, in cells, and what it is made of.
ROCK_TOP, SOIL_TOP, SKIN_TOP, GROWTH_TOP, SOIL, SKIN, GROWTH, STRATA_SHIFT = range(8)
LAYER_COUNT = 8

PLANT_LEVELS = 3  # tufts and flowers grow on the levels below this
CANOPY_LEVEL = 8  # from here up, woods are a layer on the ground and not single trees
TALLEST_PLANT = 24  # voxels

_BANDS = (
    (m.STONE, 11), (m.SLATE, 2), (m.STONE, 5), (m.LIMESTONE, 7), (m.STONE, 3), (m.LIMESTONE, 2),
    (m.STONE, 9), (m.SLATE, 5), (m.LIMESTONE, 3), (m.STONE, 8), (m.SLATE, 1), (m.LIMESTONE, 8),
)  # fmt: skip
_STRATA = np.array([rock for rock, count in _BANDS for _ in range(count)], np.uint16)  # 64 × 32 cm
_MEAN_SHIFT = 500
MEAN_STRATA = Strata(np.roll(_STRATA.repeat(16), -_MEAN_SHIFT), m.STONE)


def new_node_cache() -> Array:
    return np.full((_CACHED_NODES, _CACHED_NODES, _NODE_Z + 1), np.nan)


@kernel
def sample_fields(
    level: int, x: int, z: int, perm: Array, cache: Array, lattice: Array, fields: Array
) -> None:
    """Noise is costly, so it is sampled every few cells on a world-aligned lattice and blended.

    A column shares half of its nodes with its neighbours, so `cache` keeps the latest ones.
    `lattice` is scratch space, float64 [6, 21, 21], and `fields` is float64 [6, 34, 34].
    """
    cell_m = VOXEL_M * (1 << level)
    step = 4 if level < 7 else 2
    size, finest = CHUNK // step + 5, 1.5 * step * cell_m
    for i in range(size):
        for k in range(size):
            node_x, node_z = x * (CHUNK // step) + i - 2, z * (CHUNK // step) + k - 2
            x_m, z_m = node_x * step * cell_m, node_z * step * cell_m
            node = cache[
                (node_x + 37 * level) % _CACHED_NODES, (node_z + 53 * level) % _CACHED_NODES
            ]
            if node[_NODE_X] != node_x or node[_NODE_Z] != node_z or node[_NODE_LEVEL] != level:
                node[_NODE_X], node[_NODE_Z], node[_NODE_LEVEL] = node_x, node_z, level
                node[HEIGHT], node[FOREST] = height_at(x_m, z_m, finest, perm) / cell_m, np.nan
            lattice[HEIGHT, i, k] = node[HEIGHT]
            if 0 < i < size - 1 and 0 < k < size - 1:  # the outer ring only gives slopes
                if math.isnan(node[FOREST]):
                    node[FOREST] = forest_at(x_m, z_m, perm)
                    node[PATCHES] = patches_at(x_m, z_m, finest, perm)
                    node[BLOOM] = octave(x_m, z_m, 5.3, perm) if level < PLANT_LEVELS else 0.0
                for field in range(FOREST, FIELD_COUNT):
                    lattice[field, i, k] = node[field]
    heights = lattice[HEIGHT]
    for i in range(1, size - 1):
        for k in range(1, size - 1):
            lattice[SLOPE_X, i, k] = (heights[i + 1, k] - heights[i - 1, k]) / (2 * step)
            lattice[SLOPE_Z, i, k] = (heights[i, k + 1] - heights[i, k - 1]) / (2 * step)
    for field in range(FIELD_COUNT):
        _blend(lattice[field], step, fields[field])


@helper
def _blend(nodes: Array, step: int, cells: Array) -> None:
    shift, share = (2, 0.25) if step == 4 else (1, 0.5)
    for x in range(PADDED):
        i, east = at(((x - 1) >> shift) + 2), (((x - 1) & (step - 1)) + 0.5) * share
        z, far = 0, mix(nodes[i, 1], nodes[i + at(1), 1], east)
        for k in range(2, CHUNK // step + 4):
            near, far = far, mix(nodes[i, at(k)], nodes[i + at(1), at(k)], east)
            for n in range(step - 1 if k == 2 else 0, step):
                if z < PADDED:
                    cells[at(x), at(z)] = mix(near, far, (n + 0.5) * share)
                    z += 1


@inline
def _cover(height_m: float, slope: float, forest: float, patch: float) -> tuple[int, int, float]:
    """The skin, the soil beneath it, and how deep they go together in metres."""
    if height_m + 70 * patch > SNOW_LINE_M and slope < 1.25 + 0.4 * patch:
        return m.SNOW, m.SNOW, 0.5
    bare = slope + 0.2 * patch + 0.75 * ramp(height_m, SNOW_LINE_M - 110, SNOW_LINE_M)
    if bare > ROCK_SLOPE + 0.1:
        return m.STONE, m.STONE, 0.0
    if bare > ROCK_SLOPE or height_m < -3.5 + 3 * patch:
        return m.GRAVEL, m.GRAVEL, 0.3
    if height_m < BEACH_M + 0.7 * patch:
        return m.SAND, m.SAND, 1.2
    return m.MOSS if forest + 0.7 * patch > 0.95 else m.GRASS, m.DIRT, 1.0 + 0.4 * patch


@helper
def _plant(level: int, x: int, z: int, bloom: float, perm: Array) -> tuple[int, int]:
    """What grows on a cell of grass, and how many cells tall.

    A coarser level keeps some of the plants of the finer one, where they stood.
    """
    clump = hash_at((x << level) >> 3, (z << level) >> 3, 1, perm)
    if uniform(clump, 0, 0.0, 1.0) > 0.2 + 0.25 * abs(bloom):
        return AIR, 0
    x_off = ((x << level) & 7) - uniform(clump, 1, 2.0, 5.0)
    z_off = ((z << level) & 7) - uniform(clump, 2, 2.0, 5.0)
    spread = x_off * x_off + z_off * z_off
    hashed = hash_at(x << level, z << level, 2, perm)
    if spread > 5 or uniform(hashed, 0, 0.0, 1.0) > 0.55:
        return AIR, 0
    if uniform(clump, 3, 0.3, 1.0) < abs(bloom) and spread < 2.5:
        flower = m.POPPY if bloom > 0 else m.CORNFLOWER
        return m.DAISY if clump & 3 == 0 else flower, int(uniform(hashed, 1, 9.0, 15.0)) >> level
    return m.TUFT, int(
        uniform(clump, 4, 5.0, 11.0) * uniform(hashed, 1, 0.7, 1.3) - 0.4 * spread
    ) >> level


@helper
def _canopy(level: int, hashed: int, chance: float, height_m: float) -> tuple[int, int]:
    """The foliage that stands for trees on a cell wider than a tree, and its height in cells."""
    if uniform(hashed, 0, 0.0, 1.0) > chance * (0.8 if level == CANOPY_LEVEL else 1.3):
        return AIR, 0
    needles = uniform(hashed, 1, 0.0, 1.0) < conifer_chance(height_m)
    return m.NEEDLES if needles else m.LEAVES, 2 >> (level - CANOPY_LEVEL)


@kernel
def lay_ground(
    level: int, x0: int, z0: int, perm: Array, fields: Array, caves: Array, layers: Array
) -> None:
    """Choose the layers of each cell of the column whose first padded cell is (x0, z0)."""
    cell_m, cells_per_m = VOXEL_M * (1 << level), VOXELS_PER_M / (1 << level)
    for i in range(PADDED):
        for k in range(PADDED):
            x, z = x0 + i, z0 + k
            height = fields[HEIGHT, i, k]
            patch = fields[PATCHES, i, k]
            forest = fields[FOREST, i, k]
            slope = math.sqrt(fields[SLOPE_X, i, k] ** 2 + fields[SLOPE_Z, i, k] ** 2)
            height_m = height * cell_m
            skin, soil, depth_m = _cover(height_m, slope, forest, patch)
            top = math.floor(height + 0.5)
            if height < 0:
                top = min(top, -1)  # so the shore is in the same place at every level
            growth, tall = AIR, 0
            if skin == m.GRASS and level < PLANT_LEVELS:
                growth, tall = _plant(level, x, z, fields[BLOOM, i, k], perm)
                if tall and in_cave(x * cell_m, height_m, z * cell_m, 0.0, caves):
                    tall = 0
            elif soil == m.DIRT and level >= CANOPY_LEVEL:
                chance = tree_chance(forest, height_m, slope)
                growth, tall = _canopy(level, hash_at(x, z, 3, perm), chance, height_m)
                if growth != AIR and tall == 0:
                    skin = growth
            # The skin covers the riser of each step, or hillsides would be striped with soil.
            skin_depth = max(2, 3 >> level) if depth_m else 0
            layers[ROCK_TOP, i, k] = top - max(skin_depth, int(depth_m * cells_per_m))
            layers[SOIL_TOP, i, k] = top - skin_depth
            layers[SKIN_TOP, i, k] = top
            layers[GROWTH_TOP, i, k] = top + tall
            layers[SOIL, i, k], layers[SKIN, i, k], layers[GROWTH, i, k] = soil, skin, growth
            layers[STRATA_SHIFT, i, k] = int(_MEAN_SHIFT + 30 * patch + 60 * forest)


@inline
def _stack(cells: Array, i: int, k: int, start: int, end: int, material: int) -> int:
    end = min(end, PADDED)
    for j in range(start, end):
        cells[at(i), at(j), at(k)] = material
    return max(start, end)


@inline
def _rock(level: int, y: int, shift: int) -> int:
    if level >= STRATA_LEVELS:  # coarser cells would only alias the bands
        return m.STONE
    return _STRATA[at((((y << level) + shift + ((1 << level) >> 1)) >> 4) & 63)]


@inline
def _fill_shared_rock(level: int, y0: int, layers: Array, cells: Array, i: int) -> int:
    """Fill the rows along z that are rock throughout, most at one stroke. Returns how many."""
    top = least = 1 << 30
    most = -least
    for k in range(PADDED):
        top, shift = min(top, layers[ROCK_TOP, i, k]), layers[STRATA_SHIFT, i, k]
        least, most = min(least, shift), max(most, shift)
    count = max(0, min(top - y0, PADDED))
    for j in range(count):
        row, rock = cells[at(i), at(j)], _rock(level, y0 + j, least)
        if level >= STRATA_LEVELS or (most - least <= 16 and rock == _rock(level, y0 + j, most)):
            for k in range(PADDED):
                row[k] = rock
        else:
            for k in range(PADDED):
                row[k] = _rock(level, y0 + j, layers[STRATA_SHIFT, i, k])
    return count


@kernel
def fill_ground(level: int, y0: int, layers: Array, cells: Array) -> None:
    """Stack the layers into a padded chunk of air whose lowest cell is at y0."""
    for i in range(PADDED):
        shared = _fill_shared_rock(level, y0, layers, cells, i)
        for k in range(PADDED):
            filled = max(0, min(layers[ROCK_TOP, i, k] - y0, PADDED))
            for j in range(shared, filled):
                cells[at(i), at(j), at(k)] = _rock(level, y0 + j, layers[STRATA_SHIFT, i, k])
            filled = _stack(cells, i, k, filled, layers[SOIL_TOP, i, k] - y0, layers[SOIL, i, k])
            filled = _stack(cells, i, k, filled, layers[SKIN_TOP, i, k] - y0, layers[SKIN, i, k])
            _stack(cells, i, k, filled, layers[GROWTH_TOP, i, k] - y0, layers[GROWTH, i, k])
            _stack(cells, i, k, filled, -y0, m.WATER)
