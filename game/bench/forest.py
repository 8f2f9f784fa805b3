"""Finds a place to stand in a forest, on any terrain, by looking at its voxels."""

import itertools
import math

from engine import World
from engine.content.table import block_table
from engine.core.coords import VOXELS_PER_M, Int3

_PLACES_APART, _SAMPLES_APART = 80 * VOXELS_PER_M, 3 * VOXELS_PER_M
_LEAST_COVER = 0.6


def _nearest_first(rings: int) -> list[tuple[int, ...]]:
    squares = itertools.product(range(-rings, rings + 1), repeat=2)
    return sorted(squares, key=lambda square: math.hypot(*square))


_SAMPLES = _nearest_first(2)


def _is_foliage(world: World, x: int, y: int, z: int) -> bool:
    material = world.extract((x, y, z), (x + 1, y + 1, z + 1))["material"].item()
    return block_table().by_material[material].name.endswith(("leaves", "needles"))


def _clearing(world: World, x: int, z: int) -> tuple[int, Int3 | None]:
    """How many columns near a place are topped by foliage, and the top of the nearest other one."""
    wooded, clear = 0, []
    for east, north in _SAMPLES:
        i, k = x + east * _SAMPLES_APART, z + north * _SAMPLES_APART
        j = world.surface(i, k)
        if _is_foliage(world, i, j - 1, k):
            wooded += 1
        else:
            clear.append((i, j, k))
    return wooded, clear[0] if clear else None


def find_forest(world: World, near: Int3, rings: int) -> Int3 | None:
    """A spot between the trees of the nearest place on a grid that is well covered by leaves."""
    for east, north in _nearest_first(rings):
        wooded, spot = _clearing(
            world, near[0] + east * _PLACES_APART, near[2] + north * _PLACES_APART
        )
        if spot and wooded >= _LEAST_COVER * len(_SAMPLES):
            return spot
    return None
