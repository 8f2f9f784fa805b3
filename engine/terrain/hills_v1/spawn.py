"""Chooses where a new player stands: dry, level, open ground with something to look at."""

import math
from collections.abc import Callable

from engine.core.coords import Int3, int3, to_voxels
from engine.core.voxel import Array
from engine.terrain.hills_v1.relief import forest_at, height_at

_SPACING_M = 70.0
_SIGHTS_M = (6.0, 15.0, 40.0, 90.0, 160.0, 230.0, 500.0, 1000.0, 1700.0, 2600.0)
_CANDIDATES = 120


def find_spawn(perm: Array, is_clear: Callable[[float, float], bool]) -> tuple[Int3, float]:
    """The best of the nearest places that will do, and the heading of its best view."""
    views = []
    for ring in range(200):
        for i, k in _square_ring(ring):
            x, z = i * _SPACING_M, k * _SPACING_M
            if _is_level_meadow(x, z, perm) and is_clear(x, z):
                views += [(_view(x, z, turn, perm), x, z, turn) for turn in range(0, 360, 45)]
        if len(views) >= 8 * _CANDIDATES:
            break
    _, x, z, heading = max(views)
    return int3(to_voxels((x, height_at(x, z, 0.0, perm) + 0.12, z))), float(heading)


def _square_ring(ring: int) -> list[tuple[int, int]]:
    side = range(-ring, ring + 1)
    return [(i, k) for i in side for k in (side if abs(i) == ring else (-ring, ring))]


def _is_level_meadow(x: float, z: float, perm: Array) -> bool:
    height = height_at(x, z, 4.0, perm)
    return (
        5 < height < 90
        and forest_at(x, z, perm) < 0.1
        and all(
            abs(height_at(x + east, z + north, 4.0, perm) - height) < 0.5
            for east, north in ((3, 0), (-3, 0), (0, 3), (0, -3))
        )
    )


def _view(x: float, z: float, heading: int, perm: Array) -> float:
    """Scores a direction: an open foreground, then water, woods and mountains."""
    east, north = math.sin(math.radians(heading)), math.cos(math.radians(heading))
    eye = height_at(x, z, 4.0, perm) + 1.6
    skyline, water, woods, peak, blocked = -1.0, 0.0, 0.0, 0.0, 0.0
    for distance in _SIGHTS_M:
        there = (x + east * distance, z + north * distance)
        height, forest = height_at(*there, 4.0, perm), forest_at(*there, perm)
        angle = (max(height, 0) - eye) / distance
        if distance < 100:
            blocked += 12 * max(angle, 0) + (forest if distance < 50 else 0)
        if angle > skyline - 0.01:
            nearness = 1.0 if distance < 250 else 0.5
            water = max(water, nearness * (height < -0.5))
            woods = max(woods, nearness * forest * (height > 3))
            peak = max(peak, min(height, 350) / 350)
        skyline = max(skyline, angle)
    return 1.3 * water + woods + 1.5 * peak - blocked
