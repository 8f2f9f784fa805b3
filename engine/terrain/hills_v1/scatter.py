"""Trees, boulders and pebbles: at most one of each in a square of its own grid."""

import math
from typing import NamedTuple

from engine.core.coords import Float3
from engine.core.jit import helper, kernel
from engine.core.voxel import Array
from engine.terrain import materials as m
from engine.terrain.hills_v1.features import (
    BOUGHS,
    CROWN,
    FEATURE_SIZE,
    LIMB,
    ROCK,
    extent,
    in_cave,
)
from engine.terrain.hills_v1.relief import (
    conifer_chance,
    footing,
    forest_at,
    height_at,
    tree_chance,
)
from engine.terrain.noise import hash_at, mix, octave, uniform

MOST_FEATURES = 8192  # far more than the trees of the widest column that has any
TREE_REACH_M = 6.5  # from its trunk
TALLEST_TREE_M = 19.0

_TREE_GRID_M, _BOULDER_GRID_M, _PEBBLE_GRID_M = 7.5, 13.0, 0.4
_BOULDER_REACH_M, _PEBBLE_REACH_M = 3.0, 0.12
_COMPASS = ((1.0, 0.0), (0.31, 0.95), (-0.81, 0.59), (-0.81, -0.59), (0.31, -0.95))


class Plot(NamedTuple):
    """The square of land being planted, and the list of features found to reach into it."""

    x: float
    z: float
    width: float
    cell: float
    features: Array
    filled: Array  # how many of them, in an array so that helpers can change it


@helper
def _add(
    plot: Plot, kind: float, material: float, a: Float3, a_radius: float, b: Float3, b_radius: float
) -> None:
    feature = plot.features[plot.filled[0]]
    values = (kind, material, a[0], a[1], a[2], a_radius, b[0], b[1], b[2], b_radius)
    for n in range(FEATURE_SIZE):
        feature[n] = values[n]
    west, east = extent(feature, 0)
    south, north = extent(feature, 2)
    reaches = plot.x < east and west < plot.x + plot.width
    if reaches and plot.z < north and south < plot.z + plot.width:
        plot.filled[0] = min(plot.filled[0] + 1, MOST_FEATURES - 1)


@helper
def _add_round(
    plot: Plot, kind: float, material: float, at: Float3, radius: float, up: float
) -> None:
    x, y, z = at
    _add(plot, kind, material, (x, y - up, z), radius, (x, y + up, z), radius)


@helper
def _add_trunk(plot: Plot, wood: float, foot: Float3, top: Float3, radius: float) -> None:
    x, y, z = foot
    if radius > 0.7 * plot.cell:
        _add(plot, float(LIMB), wood, (x, y - 0.7, z), 1.9 * radius, (x, y + 0.6, z), radius)
        _add(plot, float(LIMB), wood, (x, y + 0.6, z), radius, top, 0.4 * radius)
    elif plot.cell < 2:  # one cell wide, so that the crown does not float
        x, z = (x // plot.cell + 0.5) * plot.cell, (z // plot.cell + 0.5) * plot.cell
        thin = 0.45 * plot.cell
        wood = wood if plot.cell < 0.5 else float(m.LOG)  # white would glare
        _add(plot, float(LIMB), wood, (x, y - 1.0, z), thin, (x, mix(y, top[1], 0.7), z), thin)


@helper
def _add_broadleaf(plot: Plot, foot: Float3, hashed: int) -> None:
    x, y, z = foot
    slender = uniform(hashed, 4, 0.0, 1.0) < 0.25
    wood = float(m.BIRCH if slender else m.LOG)
    leaves = float(m.GOLDEN_LEAVES if slender and hashed & 3 == 0 else m.LEAVES)
    size = uniform(hashed, 5, 0.75, 1.25)
    tall, spread = (7.5 * size, 1.3 * size) if slender else (6.0 * size, 2.3 * size)
    top = (x + uniform(hashed, 6, -0.4, 0.4), y + tall, z + uniform(hashed, 7, -0.4, 0.4))
    girth = (0.13 if slender else 0.24) * size
    _add_trunk(plot, wood, foot, top, girth)
    _add_round(plot, float(CROWN), leaves, top, 0.7 * spread + 0.5, 1.7 * size)
    for n in range(5):
        start, out = (
            uniform(hashed, 10 + n, 0.3, 0.62),
            spread * uniform(hashed, 20 + n, 0.65, 1.05),
        )
        fork = (mix(x, top[0], start), y + tall * start, mix(z, top[2], start))
        east, north = _COMPASS[n][0] + uniform(hashed, 30 + n, -0.3, 0.3), _COMPASS[n][1]
        tip = (fork[0] + east * out, fork[1] + 1.7 * size, fork[2] + north * out)
        if plot.cell < 0.2:
            _add(plot, float(LIMB), wood, fork, max(0.5 * girth, 0.7 * plot.cell), tip, 0.05)
        radius = (0.45 * spread + 0.45) * uniform(hashed, 40 + n, 0.85, 1.15)
        _add_round(plot, float(CROWN), leaves, tip, radius, 0.72 * radius)


@helper
def _add_conifer(plot: Plot, foot: Float3, hashed: int) -> None:
    x, y, z = foot
    tall = uniform(hashed, 5, 9.0, 16.0)
    _add_trunk(plot, float(m.LOG), foot, (x, y + 0.8 * tall, z), 0.017 * tall)
    for tier in range(6):
        base, radius = y + tall * (0.19 + 0.115 * tier), tall * (0.2 - 0.026 * tier)
        peak = (x, base + tall * 0.27, z)
        _add(plot, float(BOUGHS), float(m.NEEDLES), (x, base, z), radius, peak, 0.0)


@helper
def _squares(start: float, width: float, reach: float, grid: float) -> tuple[int, int]:
    return math.floor((start - reach) / grid), math.floor((start + width + reach) / grid) + 1


@helper
def _spot(i: int, k: int, grid: float, hashed: int) -> tuple[float, float]:
    return (i + uniform(hashed, 1, 0.15, 0.85)) * grid, (k + uniform(hashed, 2, 0.15, 0.85)) * grid


@helper
def _plant_trees(plot: Plot, perm: Array, caves: Array) -> None:
    for i in range(*_squares(plot.x, plot.width, TREE_REACH_M, _TREE_GRID_M)):
        for k in range(*_squares(plot.z, plot.width, TREE_REACH_M, _TREE_GRID_M)):
            hashed = hash_at(i, k, 4, perm)
            x, z = _spot(i, k, _TREE_GRID_M, hashed)
            chance, forest = uniform(hashed, 0, 0.0, 1.0), forest_at(x, z, perm)
            if chance > tree_chance(forest, 50.0, 0.0):
                continue  # not even on the best of ground
            y, slope = footing(x, z, perm)
            if chance > tree_chance(forest, y, slope) or in_cave(x, y, z, 1.0, caves):
                continue
            if uniform(hashed, 3, 0.0, 1.0) < conifer_chance(y):
                _add_conifer(plot, (x, y, z), hashed)
            else:
                _add_broadleaf(plot, (x, y, z), hashed)


@helper
def _drop_boulders(plot: Plot, perm: Array, caves: Array) -> None:
    for i in range(*_squares(plot.x, plot.width, _BOULDER_REACH_M, _BOULDER_GRID_M)):
        for k in range(*_squares(plot.z, plot.width, _BOULDER_REACH_M, _BOULDER_GRID_M)):
            hashed = hash_at(i, k, 5, perm)
            radius = 0.25 + 1.4 * uniform(hashed, 3, 0.0, 1.0) ** 3
            if uniform(hashed, 0, 0.0, 1.0) > 0.4 or radius < 0.6 * plot.cell:
                continue
            x, z = _spot(i, k, _BOULDER_GRID_M, hashed)
            y, slope = footing(x, z, perm)
            if slope < 0.8 and not in_cave(x, y, z, 2.0, caves):
                rock = float(m.LIMESTONE if hashed & 3 == 0 else m.STONE)
                up = radius * uniform(hashed, 4, 0.6, 0.9)
                _add_round(plot, float(ROCK), rock, (x, y + 0.2 * up, z), radius, up)
                beside = (x + radius * uniform(hashed, 5, -1.0, 1.0), y, z + 0.8 * radius)
                _add_round(plot, float(ROCK), rock, beside, 0.55 * radius, 0.6 * up)


@helper
def _strew_pebbles(plot: Plot, perm: Array, caves: Array) -> None:
    for i in range(*_squares(plot.x, plot.width, _PEBBLE_REACH_M, _PEBBLE_GRID_M)):
        for k in range(*_squares(plot.z, plot.width, _PEBBLE_REACH_M, _PEBBLE_GRID_M)):
            hashed = hash_at(i, k, 6, perm)
            x, z = _spot(i, k, _PEBBLE_GRID_M, hashed)
            if uniform(hashed, 0, 0.0, 1.0) > 0.02 + 0.3 * max(0.0, octave(x, z, 3.7, perm) - 0.2):
                continue
            y, radius = height_at(x, z, 0.0, perm), uniform(hashed, 3, 0.035, 0.09)
            if not in_cave(x, y, z, 0.0, caves):
                rock = float((m.STONE, m.LIMESTONE, m.SLATE, m.STONE)[hashed & 3])
                _add_round(plot, float(ROCK), rock, (x, y + 0.012, z), radius, 0.7 * radius)


@kernel
def scatter(
    x: float,
    z: float,
    width: float,
    cell: float,
    perm: Array,
    caves: Array,
    features: Array,
    count: Array,
) -> None:
    """Add to `features[:count[0]]` all that reaches into a square, at the detail its cells show."""
    plot = Plot(x, z, width, cell, features, count)
    if cell < 0.1:
        _strew_pebbles(plot, perm, caves)
    _drop_boulders(plot, perm, caves)
    _plant_trees(plot, perm, caves)


@kernel
def vertical_extents(features: Array, extents: Array) -> None:
    for n in range(len(features)):
        extents[n, 0], extents[n, 1] = extent(features[n], 1)
