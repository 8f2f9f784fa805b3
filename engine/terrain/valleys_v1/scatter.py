"""Scatters the models: in each of four layers, at most one in each square of a grid."""

import math

import numpy as np

from engine.core.coords import CHUNK, VOXEL_M
from engine.core.jit import helper, kernel
from engine.core.voxel import Array
from engine.terrain.noise import hash_at, uniform
from engine.terrain.valleys_v1 import features as f
from engine.terrain.valleys_v1.cover import skin_at
from engine.terrain.valleys_v1.crowding import (
    TREE_GRID_M,
    TREE_SALT,
    bent_back,
    find_walls,
    trunk_in,
)
from engine.terrain.valleys_v1.habitats import bulk_at, litter_at, shrub_at, tree_at
from engine.terrain.valleys_v1.models import END_ROW, FIRST_ROW, NOTHING, REACH, TOP, VARIANTS
from engine.terrain.valleys_v1.relief import FOREST, HEIGHT, probe, slope_of

TREES, BULK, SHRUBS, LITTER = range(4)
# By layer. A reach is that of its widest model, and a density the greatest in any habitat.
_GRID_M = (TREE_GRID_M, 9.0, 2.1, 0.5)
REACH_M = (10.8, 3.8, 1.6, 0.45)
_DENSITY = (0.68, 0.6, 0.4, 0.3)
_STEEPEST = (1.0, 1.1, 1.1, 1.1)
_COARSEST = (7, 6, 4, 2)
LARGEST_SCALE = 1.2
TALLEST_TREE_M = 24.0

# A placement's columns. EAST and NORTH are where its model's x axis points, times its scale.
# CROWD is a generous estimate of the density of trees round a tree, and 0 for any other model.
MODEL, X, Y, Z, SCALE, EAST, NORTH, SQUARE_X, SQUARE_Z, CROWD = range(10)
PLACEMENT_SIZE = 10
MOST_PLACEMENTS, MOST_FEATURES = 1024, 6000  # twice what the densest column has
_CACHED = 48  # squares a side
HUG_M = 1.5  # how far a feature follows the ground up or down from the foot of its model

# `surface` marks the chunks of a column in which there is something to see. See `_mark`.
SURFACE_CHUNKS = 512


def new_placement_cache() -> Array:
    return np.full((4, _CACHED, _CACHED, PLACEMENT_SIZE), np.inf)


@helper
def _decide(
    layer: int, i: int, k: int, perm: Array, rivers: Array, here: Array, out: Array
) -> None:
    """Fill in the placement of one square."""
    hashed, grid = hash_at(i, k, TREE_SALT + layer, perm), _GRID_M[layer]
    out[SQUARE_X], out[SQUARE_Z], out[MODEL], roll = i, k, NOTHING, uniform(hashed, 0, 0.0, 1.0)
    if roll > _DENSITY[layer]:
        return
    if layer == TREES:
        x, z = trunk_in(i, k, hashed)
        probe(x, z, 0.0, perm, rivers, here)  # most squares have no tree, whatever their slope
        kind = tree_at(here, roll, hashed)
        if kind != NOTHING:
            probe(x, z, 1.0, perm, rivers, here)
    else:
        x, z = (i + uniform(hashed, 1, 0.1, 0.9)) * grid, (k + uniform(hashed, 2, 0.1, 0.9)) * grid
        probe(x, z, 0.3, perm, rivers, here)
        skin = skin_at(here, slope_of(here))[0]
        if layer == BULK:
            kind = bulk_at(here, skin, roll, hashed)
        elif layer == SHRUBS:
            kind = shrub_at(here, skin, roll, hashed)
        else:
            kind = litter_at(here, skin, roll, hashed)
    if kind != NOTHING and slope_of(here) < _STEEPEST[layer]:
        east, north = uniform(hashed, 5, -1.0, 1.0), uniform(hashed, 6, -1.0, 1.0)
        out[SCALE] = scale = uniform(hashed, 7, 0.72, LARGEST_SCALE)
        scale /= math.sqrt(east * east + north * north + 1e-12)
        out[MODEL] = kind * VARIANTS + int(uniform(hashed, 8, 0.0, float(VARIANTS)))
        out[X], out[Y], out[Z] = x, here[HEIGHT], z
        out[EAST], out[NORTH] = east * scale, north * scale
        out[CROWD] = min(0.2 + here[FOREST], _DENSITY[TREES]) if layer == TREES else 0.0


@kernel
def place_models(
    level: int,
    square: tuple[float, float, float],
    perm: Array,
    rivers: Array,
    clearings: Array,
    extents: Array,
    cache: Array,
    here: Array,
    placements: Array,
) -> int:
    """List the models that a level shows in a square, as west, south and width. Counts them."""
    (west, south, width), count = square, 0
    for layer in (BULK, TREES, SHRUBS, LITTER):
        grid, most = _GRID_M[layer], REACH_M[layer]
        which = f.TREELESS if layer == TREES else f.BARE
        if level > _COARSEST[layer]:
            continue
        for i in range(
            math.floor((west - most) / grid), math.floor((west + width + most) / grid) + 1
        ):
            for k in range(
                math.floor((south - most) / grid), math.floor((south + width + most) / grid) + 1
            ):
                found = cache[layer, i % _CACHED, k % _CACHED]
                if found[SQUARE_X] != i or found[SQUARE_Z] != k:
                    _decide(layer, i, k, perm, rivers, here, found)
                if found[MODEL] == NOTHING or count == MOST_PLACEMENTS:
                    continue
                reach = extents[int(found[MODEL]), REACH] * found[SCALE]
                apart = max(abs(found[X] - west - width / 2), abs(found[Z] - south - width / 2))
                if apart < reach + width / 2 and not f.in_clearing(
                    found[X], found[Z], reach, which, clearings
                ):
                    for n in range(PLACEMENT_SIZE):
                        placements[count, n] = found[n]
                    count += 1
    return count


@helper
def _mark(level: int, low: float, high: float, surface: Array) -> None:
    """Mark the chunks between two heights. Chunk y is at `surface[y % SURFACE_CHUNKS]`."""
    cell_m = VOXEL_M * (1 << level)
    for y in range(
        math.floor(low / cell_m - 2) // CHUNK, math.floor(high / cell_m + 2) // CHUNK + 1
    ):
        surface[y % SURFACE_CHUNKS] = True


@helper
def _keep(level: int, square: tuple[float, float, float], feature: Array, surface: Array) -> bool:
    """Whether to draw a feature in a square. One that only finer levels draw is marked too."""
    west, south, width = square
    low, high = f.extent(level, feature, 0)
    if high < west or low > west + width:
        return False
    low, high = f.extent(level, feature, 2)
    if high < south or low > south + width or level < feature[f.FINEST]:
        return False
    low, high = f.extent(level, feature, 1)
    _mark(level, low, high, surface)
    return level <= feature[f.COARSEST]


@kernel
def add_features(
    level: int,
    square: tuple[float, float, float],
    rows: Array,
    surface: Array,
    features: Array,
    count: int,
) -> int:
    """Add those of some rows that are to be drawn in a square. Returns the new count."""
    for row in range(len(rows)):
        if _keep(level, square, rows[row], surface) and count < MOST_FEATURES:
            for n in range(f.FEATURE_SIZE):
                features[count, n] = rows[row, n]
            count += 1
    return count


@helper
def _put_in_place(
    row: Array, x: float, z: float, placement: Array, walls: Array, feature: Array
) -> None:
    scale, east, north = placement[SCALE], placement[EAST], placement[NORTH]
    for n in range(f.MATERIAL, f.FEATURE_SIZE):
        feature[n] = row[n]
    feature[f.ROUGH], feature[f.FLOOR] = row[f.ROUGH] * scale, row[f.FLOOR] * scale
    for end in (f.AX, f.BX):
        out_x, out_z = bent_back(
            east * row[end] - north * row[end + 2], north * row[end] + east * row[end + 2], walls
        )
        feature[end], feature[end + 2] = x + out_x, z + out_z
        feature[end + 1] = placement[Y] + scale * row[end + 1]
        feature[end + 3] = scale * row[end + 3]


@kernel
def add_models(
    level: int,
    square: tuple[float, float, float],
    placements: Array,
    models: tuple[Array, Array],
    perm: Array,
    rivers: Array,
    here: Array,
    walls: Array,
    surface: Array,
    features: Array,
    count: int,
) -> int:
    """The same as `add_features`, for the rows of placed models."""
    (extents, rows), cell_m = models, VOXEL_M * (1 << level)
    for n in range(len(placements)):
        placement = placements[n]
        model, x, z = extents[int(placement[MODEL])], placement[X], placement[Z]
        whole = level > 2  # a chunk is so large that marking each feature would gain nothing
        if whole:
            _mark(level, placement[Y], placement[Y] + model[TOP] * placement[SCALE], surface)
        wall_count = 0
        if placement[CROWD]:
            i, k = int(placement[SQUARE_X]), int(placement[SQUARE_Z])
            reach = model[REACH] * placement[SCALE]
            wall_count = find_walls(i, k, placement[CROWD], reach, perm, walls)
        if level >= f.THIN_TRUNK_LEVEL:
            x, z = (x // cell_m + 0.5) * cell_m, (z // cell_m + 0.5) * cell_m
        for number in range(int(model[FIRST_ROW]), int(model[END_ROW])):
            row, feature = rows[number], features[min(count, MOST_FEATURES - 1)]
            if level < row[f.FINEST] or (whole and level > row[f.COARSEST]):
                continue
            _put_in_place(row, x, z, placement, walls[:wall_count], feature)
            if row[f.HUGS] and _keep(level, square, feature, surface):
                for end in (f.AX, f.BX):
                    probe(feature[end], feature[end + 2], 0.0, perm, rivers, here)
                    feature[end + 1] += min(max(here[HEIGHT] - placement[Y], -HUG_M), HUG_M)
            count = min(count + _keep(level, square, feature, surface), MOST_FEATURES)
    return count
