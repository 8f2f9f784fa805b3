"""One seed of `valleys`, and ways to find each kind of place in it."""

import itertools
import math
from functools import cache
from random import Random

import numpy as np

from engine.core.coords import CHUNK, int3, split_box
from engine.terrain.generator import (
    INTERIOR,
)
from engine.terrain.valleys_v1.valleys import Valleys

VALLEYS = Valleys(1)


HABITATS = {
    "meadow": lambda spot: spot.forest == spot.arid == spot.marsh == 0 < 0.2 - spot.cold,
    "forest": lambda spot: spot.forest == 1 and spot.cold < 0.2,
    "highland": lambda spot: spot.forest == 1 and 0.4 < spot.cold < 0.55,
    "canyon": lambda spot: spot.arid == 1,
    "marsh": lambda spot: spot.marsh > 0.9,
    "snowfield": lambda spot: spot.cold > 1.2,
}


PLACES = {
    **{
        name: lambda spot, fits=fits: fits(spot) and spot.slope < 0.5 and not spot.is_wet
        for name, fits in HABITATS.items()
    },
    "canyon wall": lambda spot: spot.arid == 1 and spot.slope > 4,
    "crag": lambda spot: spot.arid == 0 and spot.slope > 3 and spot.height > 60,
    "sea cliff": lambda spot: spot.slope > 2 and 0 < spot.height < 3 and spot.shore > 30,
    "bank": lambda spot: abs(spot.shore) < 0.5 and spot.height > 1,
    "fall": lambda spot: math.hypot(spot.flow_x, spot.flow_z) > 2.5,
    "lake": lambda spot: -3 < spot.shore < 0 and spot.water > 1 and spot.flow_x == 0,
    "open water": lambda spot: spot.shore < -25 and spot.water > 1,
}


@cache
def spots(place, count, generator=VALLEYS):
    """Some places of a kind, within 4 km of the origin."""
    between = Random(place).uniform
    everywhere = (
        generator.land.at(between(-4000, 4000), between(-4000, 4000), 0.5) for _ in range(2_000_000)
    )
    found = list(itertools.islice(filter(PLACES[place], everywhere), count))
    assert len(found) == count
    return found


@cache
def sites():
    return [VALLEYS.site(i, k, True) for i in range(-6, 6) for k in range(-6, 6)]


def column_at(level, spot):
    return level, int(spot.x * 50) >> level + 5, int(spot.z * 50) >> level + 5


def voxel(x, y, z):
    return int3((x * 50, y * 50, z * 50))


def generated(lo, hi, level=0):
    cells = np.zeros(np.subtract(hi, lo), np.uint8)
    for key, inside, outside in split_box(lo, hi, level):
        cells[outside] = VALLEYS.cells(key)[INTERIOR][inside]
    return cells


def each_column(levels, count=1):
    points = [spot for place in PLACES for spot in spots(place, count)]
    points += [site.chambers[0][0] for site in sites() if site.chambers][:count]
    points += {site.landmark[0]: site.landmark[1] for site in sites() if site.landmark}.values()
    return [column_at(level, point) for level in levels for point in points]


def chunks_of(level, x, z):
    """From well under the ground to over all that is on it."""
    low = int(VALLEYS.relief(level, x, z)[0].min() - (600 >> level)) // CHUNK - 1
    return [(level, x, y, z) for y in range(low, VALLEYS.ceiling(level, x, z) + 2)]
