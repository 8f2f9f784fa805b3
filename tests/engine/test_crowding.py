"""Trees of `valleys` keep clear of each other, so that each can be felled alone."""

import itertools

import numpy as np
import pytest

from engine import Box, World
from engine.terrain import materials as m
from engine.terrain.valleys_v1 import scatter
from engine.terrain.valleys_v1.features import MATERIAL
from tests.support.valleys import (
    VALLEYS,
    spots,
    voxel,
)

WOODS, UNMARKED = (m.LOG, m.BARK, m.BIRCH_BARK, m.PINE_BARK), np.zeros(scatter.SURFACE_CHUNKS, bool)


def trees_near(spot):
    square, near = (spot.x, spot.z, 16.0), VALLEYS.land.rivers_near(spot.x, spot.z)
    placed = VALLEYS._place(7, square, near, VALLEYS._sites_in(square, 0)[1])
    return placed[:, [scatter.X, scatter.Y, scatter.Z]].tolist()


@pytest.mark.parametrize("count", [1, pytest.param(12, marks=pytest.mark.slow)])
def test_no_limb_comes_near_that_of_another_tree(count):
    for spot in [*spots("forest", count), *spots("highland", count)]:
        square, near = (spot.x, spot.z, 20.0), VALLEYS.land.rivers_near(spot.x, spot.z)
        limbs = []
        for tree in VALLEYS._place(7, square, near, np.zeros((0, 4))).copy():
            rows = VALLEYS._features[
                : VALLEYS._add_models(0, square, tree[None], near, UNMARKED, 0)
            ]
            rows = rows[np.isin(rows[:, MATERIAL], WOODS) & (rows[:, 5] > tree[scatter.Y] + 2)]
            limbs.append(np.linspace(rows[:, :4], rows[:, 4:8], 6).reshape(-1, 4))
        assert sum(len(balls) > 0 for balls in limbs) > 2
        for a, b in itertools.combinations(limbs, 2):
            apart = np.linalg.norm(a[:, None, :3] - b[:, :3], axis=-1)
            assert (apart > a[:, None, 3] + b[:, 3] + 0.05).all()


@pytest.mark.parametrize("count", [1, pytest.param(6, marks=pytest.mark.slow)])
def test_a_tree_in_a_thick_wood_falls_when_it_is_cut(tmp_path, count):
    with World.create(tmp_path, seed=1, terrain="valleys") as world:
        world.physics = True
        for spot in spots("forest", count):
            x, y, z = voxel(*trees_near(spot)[0])
            over_the_cut = (x - 50, y + 110, z - 50), (x + 50, y + 111, z + 50)
            before = world.extract(*over_the_cut)["material"]
            world.fill(Box((x - 50, y + 60, z - 50), (x + 50, y + 100, z + 50)), "air")
            world.simulate(1)
            trunk = np.isin(before, WOODS)
            assert trunk.any() and (world.extract(*over_the_cut)["material"] != before)[trunk].any()
