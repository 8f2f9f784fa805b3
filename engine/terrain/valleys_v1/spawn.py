"""Chooses where a new player stands: on open, level ground, facing a landmark."""

import math
from collections.abc import Callable, Iterator

from engine.core.coords import Int3, int3, to_voxels
from engine.terrain.valleys_v1.land import Land, Spot
from engine.terrain.valleys_v1.site import Site
from engine.terrain.valleys_v1.sketch import Sketch, Vector, heading

_LANDMARKS = 20  # that are considered
_DISTANCE_M = {"giant tree": 92.0, "tower": 30.0, "arch": 42.0}  # to stand from each; else less
# These seldom have as good a view as a bridge or a ring of stones, and would never be chosen.
_HEAD_START = {"giant tree": 0.9, "tower": 0.8, "cabin": 0.55, "arch": 0.6}
_BEYOND_M = (90.0, 160.0, 300.0, 600.0, 1100.0, 1900.0)


def find_spawn(
    land: Land, site_at: Callable[[int, int], Site], is_clear: Callable[[float, float], bool]
) -> tuple[Int3, float]:
    """The best view of one of the landmarks nearest to the origin. Luck counts, for variety."""
    views, luck, landmarks = [], Sketch(f"spawn {land.seed}"), 0
    for i, k in _spiral():
        if landmark := (site := site_at(i, k)).landmark:
            name, foot = landmark
            bonus = luck.between(0, 1.2) + _HEAD_START.get(name, 0.0)
            for n in range(12):
                way = heading(n / 12)
                point = foot + way * _DISTANCE_M.get(name, 20.0)
                if _is_level(spot := land.at(point.x, point.z, 2.0)):
                    from_behind = max((way - site.front).length - 1, 0)
                    score = _view(land, spot, foot) + bonus - 2 * from_behind
                    views.append((score, spot, foot.x, foot.z))
            landmarks += 1
        if landmarks >= _LANDMARKS:
            for _, spot, x, z in sorted(views, reverse=True):
                if is_clear(spot.x, spot.z):
                    yaw = round(math.degrees(math.atan2(x - spot.x, z - spot.z))) % 360
                    return int3(to_voxels((spot.x, spot.height + 0.2, spot.z))), float(yaw)
            views.clear()
    raise AssertionError("the spiral has no end")


def _spiral() -> Iterator[tuple[int, int]]:
    """Every second square, so that the landmarks are in more than one region."""
    ring = 0
    while True:
        side = range(-ring, ring + 1)
        yield from (
            (2 * i, 2 * k) for i in side for k in (side if abs(i) == ring else (-ring, ring))
        )
        ring += 1


def _is_level(spot: Spot) -> bool:
    return spot.slope < 0.22 and spot.height > 0.3 and spot.shore > 4


def _view(land: Land, spot: Spot, landmark: Vector) -> float:
    """Scores a view: nothing in the way, then water, woods and mountains behind the landmark."""
    eye = Vector(spot.x, spot.height + 1.6, spot.z)
    sight, score = landmark.raised(0.6) - eye, -2.0 * spot.forest
    for share in (0.25, 0.5, 0.75):
        point = eye + sight * share
        under = land.at(point.x, point.z)
        score -= 3 * (under.height > point.y) + under.forest
    way, skyline, water, woods, peak = Vector(sight.x, 0, sight.z).unit, -1.0, 0.0, 0.0, 0.0
    for distance in _BEYOND_M:
        point = eye + way * distance
        there = land.at(point.x, point.z)
        angle = (max(there.height, there.water) - eye.y) / distance
        if angle > skyline - 0.01:
            water, woods = max(water, there.is_wet), max(woods, there.forest)
            peak = max(peak, min(there.height, 350) / 350)
        skyline = max(skyline, angle)
    uphill = max(sight.y / sight.length, 0)
    score += 6 * min(max(skyline, 0), 0.12) - 3 * max(skyline - 0.25, 0)  # neither bare nor shut in
    return score + 1.3 * water + 0.6 * woods + 1.8 * peak - 8 * uphill
