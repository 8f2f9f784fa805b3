"""Where a region of `valleys` is sure to be ground or air, from one sample in each chunk."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.core.coords import CHUNK, VOXEL_M
from engine.core.jit import helper, kernel
from engine.core.voxel import Array
from engine.terrain.generator import (
    AIR_BOTTOM,
    FEATURES_BOTTOM,
    FEATURES_TOP,
    GROUND_TOP,
    level_bounds,
)
from engine.terrain.valleys_v1 import scatter
from engine.terrain.valleys_v1.cover import TALLEST_GRASS_M, TALLEST_REED_M
from engine.terrain.valleys_v1.features import REPLACES, extent
from engine.terrain.valleys_v1.ground import DEEPEST_UNDERCUT_M
from engine.terrain.valleys_v1.models import REACH, TOP
from engine.terrain.valleys_v1.relief import FIELD_COUNT, HEIGHT, MARSH, SHORE, WATER, probe

CHUNK_M = CHUNK * VOXEL_M
SHRUBS_LEVEL = 3  # it has all models but litter, which is lower than grass
_BUMPS_M = 0.25  # how far ground can stray between two samples on the level
_SLOPE_SHARE = 0.35  # and on rough ground, this share of the range of the samples around
_STREAM_M = 0.5  # how deep a stream can be that passes between them
_WIDENED_M = 0.2  # by which thin features grow at the bounded levels


@kernel
def _sample(x: int, z: int, perm: Array, rivers: Array, here: Array, samples: Array) -> None:
    """float64 [3, 35, 35], at the corners of a region's columns and one ring beyond.

    The planes are the height, the lowest that ground can be, and the highest that anything can.
    """
    for i in range(CHUNK + 3):
        for k in range(CHUNK + 3):
            probe(
                (x * CHUNK + i - 1) * CHUNK_M,
                (z * CHUNK + k - 1) * CHUNK_M,
                0.0,
                perm,
                rivers,
                here,
            )
            by_water = here[SHORE] < 2.5
            growth = TALLEST_REED_M if by_water or here[MARSH] > 0.45 else TALLEST_GRASS_M
            samples[0, i, k], samples[1, i, k] = here[HEIGHT], here[HEIGHT] - _STREAM_M * by_water
            samples[2, i, k] = max(here[HEIGHT] + growth, here[WATER], 0.0)


@helper
def _chunks(low: float, high: float, first: int) -> tuple[int, int]:
    return math.floor((low - _WIDENED_M) / CHUNK_M) - first, math.floor(
        (high + _WIDENED_M) / CHUNK_M
    ) + 1 - first


@helper
def _fill_box(x: int, z: int, box: tuple[float, ...], digs: bool, bounds: Array) -> None:
    (i0, i1), (y0, y1) = _chunks(box[0], box[1], x * CHUNK), _chunks(box[2], box[3], 0)
    k0, k1 = _chunks(box[4], box[5], z * CHUNK)
    for i in range(max(i0, 0), min(i1, CHUNK)):
        for k in range(max(k0, 0), min(k1, CHUNK)):
            bounds[FEATURES_BOTTOM, i, k] = min(bounds[FEATURES_BOTTOM, i, k], y0)
            bounds[FEATURES_TOP, i, k] = max(bounds[FEATURES_TOP, i, k], y1)
            if digs:
                bounds[GROUND_TOP, i, k] = min(bounds[GROUND_TOP, i, k], y0)


@kernel
def _add_things(
    x: int, z: int, rows: Array, placements: Array, extents: Array, bounds: Array
) -> None:
    """The features of a site may replace ground. What models put there counts as ground too."""
    for n in range(len(rows)):
        box = (*extent(2, rows[n], 0), *extent(2, rows[n], 1), *extent(2, rows[n], 2))
        _fill_box(x, z, box, rows[n, REPLACES] > 0, bounds)
    for n in range(len(placements)):
        placed = placements[n]
        model, scale = extents[int(placed[scatter.MODEL])], placed[scatter.SCALE]
        east, up, north, reach = (
            placed[scatter.X],
            placed[scatter.Y],
            placed[scatter.Z],
            model[REACH] * scale,
        )
        low, high = (
            up - scatter.HUG_M - min(reach, 2.0),
            up + model[TOP] * scale + min(reach, scatter.HUG_M),
        )
        _fill_box(
            x,
            z,
            (east - reach, east + reach, low, high, north - reach, north + reach),
            False,
            bounds,
        )


def region_bounds(
    x: int, z: int, perm: Array, rivers: Array, rows: Array, placements: Array, extents: Array
) -> Array:
    samples = np.empty((3, CHUNK + 3, CHUNK + 3))
    _sample(x, z, perm, rivers, np.zeros(FIELD_COUNT), samples)
    spread = np.ptp(_squares(samples[0], 4), axis=0)
    margin = _BUMPS_M + _SLOPE_SHARE * spread
    undercut = np.minimum(4 * spread, DEEPEST_UNDERCUT_M) * (spread > 1.0)
    bounds = level_bounds(0)
    bounds[GROUND_TOP] = np.floor(
        (_squares(samples[1, 1:-1, 1:-1], 2).min(axis=0) - margin - undercut) / CHUNK_M
    )
    bounds[AIR_BOTTOM] = np.ceil(
        (_squares(samples[2, 1:-1, 1:-1], 2).max(axis=0) + margin) / CHUNK_M
    )
    _add_things(x, z, rows, placements, extents, bounds)
    return bounds


def _squares(values: Array, width: int) -> Array:
    """[width², 32, 32]: the square of samples around each column."""
    return np.array(sliding_window_view(values, (CHUNK, CHUNK))).reshape(width**2, CHUNK, CHUNK)
