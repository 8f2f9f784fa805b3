"""Which of the models belongs at a point.

Each function takes a `roll` from 0 to 1, and finds something only if that is under its density.
"""

from engine.core.jit import helper
from engine.core.voxel import AIR, Array
from engine.terrain import materials as m
from engine.terrain.noise import ramp, uniform
from engine.terrain.valleys_v1 import models as kinds
from engine.terrain.valleys_v1.cover import BARE_ROCK, CONIFERS_FROM, is_desert
from engine.terrain.valleys_v1.models import LEAVES_OF, NOTHING
from engine.terrain.valleys_v1.relief import (
    ARID,
    COLD,
    FOREST,
    HEIGHT,
    MARSH,
    PATCHES,
    SHORE,
    TREE_LINE_M,
    WATER,
)


@helper
def tree_at(here: Array, roll: float, hashed: int) -> int:
    pick, cold, forest = uniform(hashed, 3, 0.0, 1.0), here[COLD], here[FOREST]
    if here[SHORE] < 2.5 or here[HEIGHT] < (0.1 if here[MARSH] > 0.5 else 1.8):
        return NOTHING
    if is_desert(here):
        return NOTHING if roll > 0.035 else kinds.JUNIPER if pick < 0.8 else kinds.SNAG
    if here[MARSH] > 0.5:
        return NOTHING if roll > 0.06 else kinds.WILLOW if pick < 0.55 else kinds.SNAG
    if here[SHORE] < 8 and cold < CONIFERS_FROM and roll < 0.16:
        return kinds.WILLOW if pick < 0.5 else kinds.ASPEN if here[ARID] > 0.3 else kinds.BIRCH
    if roll > (0.012 + 0.66 * forest) * ramp(here[HEIGHT], TREE_LINE_M, TREE_LINE_M - 70):
        return NOTHING
    if cold > 0.95:
        return kinds.SNOWY_SPRUCE
    if cold + uniform(hashed, 4, -0.07, 0.07) > CONIFERS_FROM:
        if pick < 0.03:
            return kinds.SNAG
        return kinds.PINE if pick < 0.2 + here[PATCHES] else kinds.SPRUCE
    if forest < 0.15:
        return kinds.CHERRY if pick < 0.45 else kinds.OAK
    if forest < 0.75 or pick < 0.1:  # the edge of a wood
        return kinds.BIRCH if here[PATCHES] + pick < 0.6 else kinds.ASPEN
    if here[PATCHES] + 0.3 * pick > 0.62:
        return kinds.MAPLE
    return kinds.OAK if pick < 0.5 else kinds.BEECH


@helper
def canopy_at(here: Array, roll: float, hashed: int) -> tuple[int, float]:
    """The leaves and the height of the tree that would be there. A small one is left out."""
    kind = tree_at(here, roll, hashed)
    if kind == NOTHING or kind == kinds.JUNIPER or kind == kinds.SNAG:
        return AIR, 0.0
    return LEAVES_OF[kind], 9.0 if here[FOREST] < 0.15 else 17.0 if kind >= kinds.SPRUCE else 15.0


@helper
def bulk_at(here: Array, skin: int, roll: float, hashed: int) -> int:
    """Boulders and logs."""
    wooded = skin == m.MOSS or skin == m.LEAF_LITTER or skin == m.NEEDLE_LITTER
    if skin == m.SCREE or abs(here[SHORE]) < 4:
        density = 0.6
    else:
        density = (
            0.4 if wooded else 0.03 + 0.2 * max(here[PATCHES], 0.0) + 0.15 * min(here[COLD], 1.0)
        )
    if roll > density * (1 - here[MARSH]) or here[WATER] > here[HEIGHT] + 2:
        return NOTHING
    if wooded:
        return kinds.FALLEN_LOG if hashed & 3 else kinds.MOSSY_BOULDER
    return kinds.RED_BOULDER if here[ARID] > 0.4 else kinds.BOULDER


@helper
def shrub_at(here: Array, skin: int, roll: float, hashed: int) -> int:
    """Bushes, ferns and loose rocks."""
    if skin == m.SCREE or (skin == m.GRAVEL and here[WATER] < here[HEIGHT] + 1):
        return kinds.ROCKS if roll < 0.35 else NOTHING
    if skin == m.MOSS or skin == m.LEAF_LITTER or skin == m.NEEDLE_LITTER:
        if roll > (0.4 if skin == m.MOSS else 0.15):
            return NOTHING
        return kinds.FERN if hashed & 7 else kinds.BUSH
    if skin == m.RED_SAND or (skin == BARE_ROCK and here[ARID] > 0.4):
        if roll > 0.09 or here[HEIGHT] < 2:
            return NOTHING
        return kinds.RED_ROCKS if hashed & 1 else kinds.SALLOW
    if skin == m.SNOW:
        return kinds.ROCKS if roll < 0.06 * here[PATCHES] else NOTHING
    if skin == m.SEDGE:
        return kinds.SALLOW if roll < 0.04 else NOTHING
    if skin == m.GRASS or skin == m.HEATHER:
        return kinds.BUSH if roll < 0.004 + 0.4 * here[FOREST] * (1 - here[FOREST]) else NOTHING
    return NOTHING


@helper
def litter_at(here: Array, skin: int, roll: float, hashed: int) -> int:
    """Pebbles, mushrooms and sticks."""
    if skin == m.GRAVEL or skin == m.SCREE:
        return kinds.PEBBLES if roll < 0.3 else NOTHING
    if skin == m.MOSS or skin == m.LEAF_LITTER or skin == m.NEEDLE_LITTER:
        if roll < 0.025:
            return kinds.TOADSTOOLS if hashed & 1 else kinds.MUSHROOMS
        return kinds.STICK if roll < 0.07 else NOTHING
    if skin == m.RED_SAND:
        return kinds.RED_PEBBLES if roll < 0.02 + 0.15 * here[PATCHES] else NOTHING
    return kinds.PEBBLES if roll < 0.008 and skin != m.SNOW and skin != m.MUD else NOTHING
