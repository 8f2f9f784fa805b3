"""The rivers of `valleys`: downhill, held by their banks, and able to feed a channel."""

import itertools
import math

import numpy as np
import pytest

from engine import Box, World
from engine.core.coords import CHUNK
from engine.terrain import materials as m
from engine.terrain.valleys_v1 import rivers
from engine.terrain.valleys_v1.valleys import Valleys
from tests.support.valleys import (
    VALLEYS,
    column_at,
    spots,
    voxel,
)


def on_the_land(land, x, z):
    """The spot that the bending of the rivers takes to a point among the straight reaches."""
    spot = land.at(x, z)
    for _ in range(200):
        east, north = x - spot.x - spot.bend_x, z - spot.z - spot.bend_z
        if abs(east) + abs(north) < 0.01:
            return spot
        spot = land.at(spot.x + 0.7 * east, spot.z + 0.7 * north)
    raise AssertionError("the bending folds the land over")


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, -(2**63)))]
)
def test_a_river_runs_unbroken_and_never_uphill_to_a_lake_or_the_sea(seed):
    land, falls = Valleys(seed).land, 0
    nodes = land.rivers_near(0, 0).reshape(-1, rivers.HASH + 1)
    reaches = {(node[rivers.AX], node[rivers.AZ]): node for node in nodes}
    near = nodes[(abs(nodes[:, [rivers.AX, rivers.AZ]]) < 2500).all(axis=1)]
    wet = near[near[:, rivers.A_WIDTH] > 0]
    for reach in wet[np.argsort(-wet[:, rivers.A_LEVEL])[[0, 7]]]:
        level = math.inf
        while reach[rivers.A_LEVEL] > 0 and reach[rivers.AX] != reach[rivers.BX]:
            a, b = reach[[rivers.AX, rivers.AZ]], reach[[rivers.BX, rivers.BZ]]
            for x, z in np.linspace(a, b, 100).tolist():
                spot = on_the_land(land, x, z)
                assert spot.is_wet and spot.height < spot.water <= level + 1e-9
                falls, level = falls + (spot.water < level - 0.3), spot.water
            reach = reaches[tuple(b)]
        assert level == 0 or reach[rivers.A_LAKE] > 0
    assert falls > 10


@pytest.mark.parametrize("level", [0, 1, 3, 5, 7, 9])
def test_water_never_stands_as_a_wall(level):
    """Beside it is ground, or more water, or the air over the next step down of a fall."""
    for spot in [*spots("bank", 12), *spots("fall", 6), *spots("lake", 3)]:
        _, x, z = column = column_at(level, spot)
        if (water := VALLEYS.water(*column)) is None:
            assert level > 0 or spot.shore > 0
            continue
        surface, ground = (np.floor(plane[0] + 0.5) for plane in (water, VALLEYS.relief(*column)))
        top, speed = np.maximum(surface, ground), np.hypot(*water[1:])
        for shift, axis in itertools.product((1, -1), (0, 1)):
            step = (surface - np.roll(top, shift, axis))[1:-1, 1:-1]
            beside_water = np.isfinite(np.roll(surface, shift, axis))[1:-1, 1:-1]
            assert (step[~beside_water] <= 0).all()
            assert step.max() <= 14 and (level > 1 or (step[speed[1:-1, 1:-1] < 0.56] <= 1).all())
        y = int(spot.height * 50) >> level + 5
        is_water = VALLEYS.cells((level, x, y, z)) == m.WATER
        heights = np.arange(y * CHUNK - 1, (y + 1) * CHUNK + 1)[:, None]
        assert not (is_water & (heights >= surface[:, None])).any()


def test_a_channel_dug_from_a_river_fills_to_its_level_and_the_river_stays(tmp_path):
    spot = next(spot for spot in spots("bank", 40) if spot.shore < -0.3 and spot.slope < 0.05)
    x, y, z = voxel(spot.x, spot.water + 0.01, spot.z)
    with World.create(tmp_path, seed=1, terrain="valleys") as world:
        box = (x - 90, y - 6, z - 90), (x + 90, y + 6, z + 90)
        before = world.extract(*box)["material"]
        world.physics = True
        world.fill(Box((x - 70, y - 8, z - 6), (x + 70, y + 60, z + 6)), "air")
        world.fill(Box((x - 6, y - 8, z - 70), (x + 6, y + 60, z + 70)), "air")
        assert world.simulate(120)
        after = world.extract(*box)["material"]
    assert (before[25:155, 3, 90] != m.WATER).any() or (before[90, 3, 25:155] != m.WATER).any()
    assert (after[25:155, 3, 90] == m.WATER).all() and (after[90, 3, 25:155] == m.WATER).all()
    assert (after[before == m.WATER] != 0).mean() > 0.97 and not (after[:, 8:] == m.WATER).any()
