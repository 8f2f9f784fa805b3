"""Where a region of `hills` is sure to be ground or air, from one height in each chunk."""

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
from engine.terrain.hills_v1.features import CAVE, KIND, extent
from engine.terrain.hills_v1.relief import height_at

CHUNK_M = CHUNK * VOXEL_M
FINE_CELL_M = 0.1  # every feature but pebbles has its full size in cells this small
_BUMPS_M = 0.3  # how far ground can stray between two samples on the level
_SLOPE_SHARE = 0.3  # and on rough ground, this share of the range of the samples around
_GROWTH_M = 0.3  # plants and pebbles
_LEAF_CLUMP_M = 0.1  # by which foliage can reach beyond its feature


@kernel
def _sample_heights(x: int, z: int, perm: Array, heights: Array) -> None:
    """float64 [35, 35]: metres at the corners of a region's columns, and one ring beyond."""
    for i in range(CHUNK + 3):
        for k in range(CHUNK + 3):
            x_m, z_m = (x * CHUNK + i - 1) * CHUNK_M, (z * CHUNK + k - 1) * CHUNK_M
            heights[i, k] = height_at(x_m, z_m, 0.0, perm)


@kernel
def _add_features(x: int, z: int, features: Array, bounds: Array) -> None:
    """Caves lower the ground that is certain; all other features fill the air."""
    for n in range(len(features)):
        i0, i1 = _chunks_reached(features[n], 0)
        y0, y1 = _chunks_reached(features[n], 1)
        k0, k1 = _chunks_reached(features[n], 2)
        plane = GROUND_TOP if features[n, KIND] == CAVE else FEATURES_BOTTOM
        for i in range(max(i0 - x * CHUNK, 0), min(i1 - x * CHUNK, CHUNK)):
            for k in range(max(k0 - z * CHUNK, 0), min(k1 - z * CHUNK, CHUNK)):
                bounds[plane, i, k] = min(bounds[plane, i, k], y0)
                if plane == FEATURES_BOTTOM:
                    bounds[FEATURES_TOP, i, k] = max(bounds[FEATURES_TOP, i, k], y1)


@helper
def _chunks_reached(feature: Array, axis: int) -> tuple[int, int]:
    low, high = extent(feature, axis)
    first = math.floor((low - _LEAF_CLUMP_M) / CHUNK_M)
    return first, math.floor((high + _LEAF_CLUMP_M) / CHUNK_M) + 1


def region_bounds(x: int, z: int, perm: Array, features: Array) -> Array:
    heights = np.empty((CHUNK + 3, CHUNK + 3))
    _sample_heights(x, z, perm, heights)
    around_low, around_high = _extremes(heights, 4)
    low, high = _extremes(heights[1:-1, 1:-1], 2)
    margin = _BUMPS_M + _SLOPE_SHARE * (around_high - around_low)
    bounds = level_bounds(0)
    bounds[GROUND_TOP] = np.floor((low - margin) / CHUNK_M)
    bounds[AIR_BOTTOM] = np.ceil(np.maximum(high + margin + _GROWTH_M, 0) / CHUNK_M)  # 0 is the sea
    _add_features(x, z, features, bounds)
    return bounds


def _extremes(heights: Array, width: int) -> tuple[Array, Array]:
    """The lowest and highest of each square of samples."""
    squares = np.array(sliding_window_view(heights, (CHUNK, CHUNK))).reshape(width**2, CHUNK, CHUNK)
    return squares.min(axis=0), squares.max(axis=0)
