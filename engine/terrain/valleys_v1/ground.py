"""The ground of a padded column of chunks: its layers, and the cells that they make."""

import math

import numpy as np

from engine.core.coords import PADDED, VOXEL_M, VOXELS_PER_M
from engine.core.jit import at, inline, kernel
from engine.core.voxel import AIR, Array
from engine.terrain import materials as m
from engine.terrain.generator import STRATA_LEVELS, Strata
from engine.terrain.noise import hash_at, lumps, ramp, uniform
from engine.terrain.valleys_v1.cover import BARE_ROCK, plant_at, skin_at
from engine.terrain.valleys_v1.features import BARE, in_clearing
from engine.terrain.valleys_v1.habitats import canopy_at
from engine.terrain.valleys_v1.relief import (
    ARID,
    DRY,
    FLOW_X,
    FLOW_Z,
    GULLY,
    HEIGHT,
    PATCHES,
    SHORE,
    SLOPE_X,
    SLOPE_Z,
    WATER,
    slope_of,
)

# Planes of `layers`: where each layer ends going up, in cells, and what it is made of.
ROCK_TOP, SOIL_TOP, SKIN_TOP, GROWTH_TOP, WATER_TOP, SOIL, SKIN, GROWTH = range(8)
BEDS, BEDS_SHIFT, UNDERCUT = range(8, 11)  # which rock; its shift in voxels; see `_undercut`
LAYER_COUNT = 11
NO_WATER = -(1 << 30)

PLANT_LEVELS = 3  # tufts and flowers grow on the levels below this
CANOPY_LEVEL = 8  # from here up, woods are a layer on the ground and not single trees
DEEPEST_UNDERCUT_M = 7.0
_UNDERCUT_LEVELS, _CRACKED_LEVELS = 6, 2
_MEAN_SHIFT = 512


def _beds(*bands: tuple[int, int]) -> list[int]:
    return [rock for rock, count in bands for _ in range(count)]


# [grey or red, height]: 64 beds of 32 cm
_BEDS = np.array(
    [
        _beds((m.STONE, 17), (m.SLATE, 2), (m.STONE, 21), (m.LIMESTONE, 3), (m.STONE, 15),
              (m.SLATE, 1), (m.STONE, 5)),
        _beds((m.RED_ROCK, 14), (m.OCHRE_ROCK, 3), (m.RED_ROCK, 9), (m.OCHRE_ROCK, 1),
              (m.RED_ROCK, 13), (m.OCHRE_ROCK, 13), (m.RED_ROCK, 3), (m.OCHRE_ROCK, 2),
              (m.RED_ROCK, 6)),
    ],
    np.uint16,
)  # fmt: skip
MEAN_STRATA = Strata(np.roll(_BEDS[0].repeat(16), -_MEAN_SHIFT), m.STONE)


def _softness(*thicknesses: int) -> Array:
    """By height in voxels, from 0 to 255. Each bed softens upwards, until the next overhangs it."""
    beds = [np.minimum(np.arange(n), 9 * np.arange(n)[::-1]) for n in thicknesses]
    return np.concatenate(beds) * 280 // max(thicknesses)


_SOFTNESS = _softness(260, 40, 70, 24, 110, 54, 36, 190, 30, 62, 100, 48)  # 1,024 in all


@inline
def _undercut(here: Array, slope: float) -> float:
    """How far below the surface a cliff's softest rock is worn away, in metres.

    Nothing comes loose: every piece of a column has a layer of the hardest rock, which is whole
    from there to a summit, where there is no slope.
    """
    depth = min((1.3 + 1.2 * here[ARID]) * slope, DEEPEST_UNDERCUT_M)
    return depth * ramp(slope, 1.3, 3.0) * ramp(here[SHORE], 3.0, 7.0)


@inline
def _growth(
    level: int, x: int, z: int, skin: int, here: Array, perm: Array, clearings: Array
) -> tuple[int, int]:
    """What stands on a dry cell, and its height in cells."""
    cell_m = VOXEL_M * (1 << level)
    if level < PLANT_LEVELS:
        plant, tall = plant_at(level, x, z, skin, here, perm)
        if tall and not in_clearing(x * cell_m, z * cell_m, 0.0, BARE, clearings):
            return plant, tall
    elif level >= CANOPY_LEVEL and skin != BARE_ROCK:
        hashed = hash_at(x, z, 3, perm)
        roll = uniform(hashed, 0, 0.0, 1.0 if level == CANOPY_LEVEL else 0.6)
        leaves, tall_m = canopy_at(here, roll, hashed)
        return leaves, int(tall_m * uniform(hashed, 1, 0.6, 1.1) / cell_m)
    return AIR, 0


@kernel
def lay_ground(
    level: int,
    x0: int,
    z0: int,
    perm: Array,
    fields: Array,
    clearings: Array,
    layers: Array,
    planes: Array,
) -> None:
    """Choose the layers of each cell of the column whose first padded cell is (x0, z0).

    `planes` is float64 [6, 34, 34], and receives a generator's `relief` and then its `water`.
    """
    cell_m, cells_per_m = VOXEL_M * (1 << level), VOXELS_PER_M / (1 << level)
    for i in range(PADDED):
        for k in range(PADDED):
            x, z, here = x0 + i, z0 + k, fields[i + 1, k + 1]
            slope, height = slope_of(here), here[HEIGHT] * cells_per_m
            skin, soil = skin_at(here, slope)
            water_top, growth, tall, undercut = NO_WATER, AIR, 0, 0.0
            if here[WATER] > DRY:  # so that a shore is in the same place at every level
                water_top = math.floor(here[WATER] * cells_per_m + 0.5)
                height = min(height, water_top - 0.6)
            else:
                growth, tall = _growth(level, x, z, skin, here, perm, clearings)
                skin = growth if growth != AIR and not tall else skin
            top = math.floor(height + 0.5)
            if skin == BARE_ROCK and level < _UNDERCUT_LEVELS:
                undercut = _undercut(here, slope)
                if level < _CRACKED_LEVELS and here[SHORE] > 1 and top > 4 and undercut == 0:
                    top -= (4 >> level) * (
                        abs(lumps(0.9 * x * cell_m, 3.5, 0.9 * z * cell_m)) < 0.014
                    )
            # The skin covers the riser of each step, or hillsides would be striped with soil.
            skin_depth = max(2, 3 >> level) if skin != BARE_ROCK else 0
            soil_m = (0.9 + 0.4 * here[PATCHES]) * (1.0 if soil != m.GRAVEL else 0.3)
            layers[ROCK_TOP, i, k] = top - max(skin_depth, int(soil_m * cells_per_m)) * (
                skin_depth > 0
            )
            layers[SOIL_TOP, i, k], layers[SKIN_TOP, i, k] = top - skin_depth, top
            layers[GROWTH_TOP, i, k], layers[WATER_TOP, i, k] = top + tall, water_top
            layers[SOIL, i, k], layers[SKIN, i, k], layers[GROWTH, i, k] = soil, skin, growth
            layers[BEDS, i, k] = here[ARID] + 0.2 * here[PATCHES] > 0.3
            layers[BEDS_SHIFT, i, k] = int(_MEAN_SHIFT + 45 * here[GULLY] + 12 * here[PATCHES])
            layers[UNDERCUT, i, k] = int(undercut * cells_per_m * 16)
            planes[0, i, k], planes[1, i, k], planes[2, i, k] = height, here[SLOPE_X], here[SLOPE_Z]
            planes[3, i, k] = here[WATER] * cells_per_m if here[WATER] > DRY else -np.inf
            planes[4, i, k], planes[5, i, k] = here[FLOW_X], here[FLOW_Z]


@inline
def _stack(cells: Array, i: int, k: int, start: int, end: int, material: int) -> int:
    end = min(end, PADDED)
    for j in range(start, end):
        cells[at(i), at(j), at(k)] = material
    return max(start, end)


@kernel
def fill_ground(level: int, y0: int, layers: Array, cells: Array) -> None:
    """Stack the layers into a padded chunk of air whose lowest cell is at y0."""
    for i in range(PADDED):
        for k in range(PADDED):
            rock_top, water_top = layers[ROCK_TOP, i, k] - y0, layers[WATER_TOP, i, k] - y0
            filled, beds = max(0, min(rock_top, PADDED)), _BEDS[layers[BEDS, i, k]]
            shift, undercut = layers[BEDS_SHIFT, i, k] + ((1 << level) >> 1), layers[UNDERCUT, i, k]
            if level < STRATA_LEVELS:
                for j in range(filled):
                    cells[at(i), at(j), at(k)] = beds[at(((((y0 + j) << level) + shift) >> 4) & 63)]
            else:  # coarser cells would only alias the beds
                _stack(cells, i, k, 0, filled, beds[0])
            for j in range(max(rock_top - (undercut >> 4) - 1, 0), filled if undercut else 0):
                if (
                    j + (undercut * _SOFTNESS[(((y0 + j) << level) + shift) & 1023] >> 12)
                    >= rock_top
                ):
                    cells[i, j, k] = m.WATER if y0 + j < 0 else AIR
            filled = _stack(cells, i, k, filled, layers[SOIL_TOP, i, k] - y0, layers[SOIL, i, k])
            filled = _stack(cells, i, k, filled, layers[SKIN_TOP, i, k] - y0, layers[SKIN, i, k])
            _stack(cells, i, k, filled, layers[GROWTH_TOP, i, k] - y0, layers[GROWTH, i, k])
            _stack(cells, i, k, filled, water_top, m.WATER)
