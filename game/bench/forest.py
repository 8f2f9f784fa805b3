"""Finds a place to stand in a forest, on any terrain, by looking at its voxels."""

import itertools

from engine import World
from engine.content.table import block_table
from engine.core.coords import VOXELS_PER_M, Int3

_PLACES_APART, _SAMPLES_APART = 40 * VOXELS_PER_M, 3 * VOXELS_PER_M
_SAMPLES = sorted(itertools.product(range(-2, 3), repeat=2), key=lambda s: s[0] ** 2 + s[1] ** 2)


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
    """A spot between the trees of the most wooded place on a 40 m grid, or None with no trees."""
    steps = range(-rings * _PLACES_APART, (rings + 1) * _PLACES_APART, _PLACES_APART)
    places = (
        _clearing(world, near[0] + east, near[2] + north) for east in steps for north in steps
    )
    return max(((wooded, spot) for wooded, spot in places if wooded and spot), default=(0, None))[1]
