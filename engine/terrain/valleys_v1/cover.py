"""What covers the ground at a point, and what grows on it."""

from engine.core.jit import inline
from engine.core.voxel import AIR, Array
from engine.terrain import materials as m
from engine.terrain.noise import hash_at, ramp, uniform
from engine.terrain.valleys_v1.relief import (
    ARID,
    BLOOM,
    COLD,
    DRY,
    FOREST,
    GULLY,
    HEIGHT,
    MARSH,
    PATCHES,
    SHORE,
    TREE_LINE_M,
    WATER,
)

BARE_ROCK = m.STONE  # as a skin: the strata show
TALLEST_GRASS_M, TALLEST_REED_M = 0.45, 1.25
CONIFERS_FROM = 0.3  # of COLD
_ROCK_SLOPE = 1.05  # soil does not hold on anything steeper


@inline
def is_desert(here: Array) -> bool:
    """A canyon is green along its river."""
    return here[ARID] * ramp(here[SHORE], 2.0, 12.0) + 0.3 * here[PATCHES] > 0.5


@inline
def skin_at(here: Array, slope: float) -> tuple[int, int]:
    """The top of the ground, and the soil beneath it."""
    height, patch, cold = here[HEIGHT], here[PATCHES], here[COLD] + 0.12 * here[PATCHES]
    steepness = slope + 0.2 * patch + 0.3 * ramp(height, 180.0, 330.0)
    if cold > 1 and slope < 1.3 + 0.4 * patch and here[SHORE] > 0.4 and height > 0.5:
        return m.SNOW, m.SNOW
    if steepness > _ROCK_SLOPE:
        talus = steepness < _ROCK_SLOPE + 0.35 and here[GULLY] + 0.3 * patch < 0.05
        return (m.SCREE, m.SCREE) if talus and here[ARID] < 0.3 else (BARE_ROCK, BARE_ROCK)
    if here[MARSH] + 0.3 * patch > 0.5:
        return m.MUD if height < 0.05 or here[SHORE] < 0.2 else m.SEDGE, m.MUD
    if height < 0.9 + 0.6 * patch and here[SHORE] > 2.5 + 2 * patch + 3 * max(height, 0.0):
        sand = m.RED_SAND if here[ARID] > 0.5 else m.SAND
        return (sand, sand) if height > -6 + 4 * patch else (m.GRAVEL, m.GRAVEL)
    if here[WATER] > DRY or here[SHORE] < 0.3 + 0.7 * patch:
        return m.GRAVEL, m.GRAVEL
    if is_desert(here):
        return (m.RED_SAND, m.RED_SAND) if slope + 0.5 * patch < 0.6 else (BARE_ROCK, BARE_ROCK)
    if steepness > _ROCK_SLOPE - 0.15 and here[GULLY] < 0 and height > 120:
        return m.SCREE, m.SCREE
    return _turf(here, cold), m.DIRT


@inline
def _turf(here: Array, cold: float) -> int:
    forest = here[FOREST] * ramp(here[HEIGHT], TREE_LINE_M, TREE_LINE_M - 50)
    if forest + 0.45 * here[PATCHES] > 0.78 and here[SHORE] > 3 - 5 * here[PATCHES]:
        litter = m.NEEDLE_LITTER if cold > CONIFERS_FROM else m.LEAF_LITTER
        return litter if here[PATCHES] > 0.02 else m.MOSS
    if cold + 0.5 * here[PATCHES] > 0.55:
        return m.HEATHER
    return m.MEADOW if forest < 0.05 and here[PATCHES] + 0.5 * here[GULLY] > -0.1 else m.GRASS


@inline
def has_reeds(here: Array) -> bool:
    """They stand in still shallows, and on the edge of them."""
    if here[MARSH] > 0.5:
        return -0.25 < here[HEIGHT] < 0.14
    return -0.25 < here[SHORE] < 0.6 and here[PATCHES] > 0.2 and here[COLD] < CONIFERS_FROM


@inline
def plant_at(level: int, x: int, z: int, skin: int, here: Array, perm: Array) -> tuple[int, int]:
    """What grows on a dry cell, and how many cells tall.

    Plants come in clumps. A coarser level keeps some of those of the finer one, where they stood.
    """
    reeds, bloom = skin != BARE_ROCK and has_reeds(here), here[BLOOM]
    if reeds or skin == m.MEADOW:
        share = 0.3 + 0.25 * abs(bloom)
    elif skin == m.GRASS or skin == m.SEDGE or skin == m.HEATHER:
        share = 0.22
    elif skin == m.MOSS or skin == m.RED_SAND:
        share = 0.16 * bloom
    elif skin == m.SNOW:
        share = 0.12 * (bloom - 0.3)
    else:
        return AIR, 0
    clump = hash_at((x << level) >> 3, (z << level) >> 3, 1, perm)
    if uniform(clump, 0, 0.0, 1.0) > share:
        return AIR, 0
    x_off = ((x << level) & 7) - uniform(clump, 1, 2.0, 5.0)
    z_off = ((z << level) & 7) - uniform(clump, 2, 2.0, 5.0)
    spread, hashed = x_off * x_off + z_off * z_off, hash_at(x << level, z << level, 2, perm)
    if spread > 5 or uniform(hashed, 0, 0.0, 1.0) > (0.3 if reeds else 0.55):
        return AIR, 0
    plant, tall = m.TUFT, uniform(clump, 4, 5.0, 11.0) - 0.4 * spread
    if reeds:
        plant, tall = m.REED, uniform(clump, 4, 32.0, 47.0)
    elif skin == m.RED_SAND or skin == m.SEDGE or skin == m.SNOW:
        plant, tall = m.DRY_TUFT, 1.5 * tall
    elif skin == m.HEATHER:
        plant = m.LUPIN if clump & 1 else m.DRY_TUFT
    elif spread < 2.5 and uniform(clump, 3, 0.1, 0.8 if skin == m.MEADOW else 2.0) < abs(bloom):
        plant, tall = _flower(bloom, here[PATCHES], clump)
    return plant, int(tall * uniform(hashed, 1, 0.7, 1.3)) >> level


@inline
def _flower(bloom: float, patch: float, clump: int) -> tuple[int, float]:
    if clump & 3 == 0:
        return m.DAISY, 10.0
    if patch > 0.15:
        return (m.LUPIN, 17.0) if bloom > 0 else (m.BUTTERCUP, 11.0)
    return (m.POPPY, 13.0) if bloom > 0 else (m.CORNFLOWER, 12.0)
