"""Sand and gravel pour, heap up and are kept exactly."""

import numpy as np
import pytest

from engine import Box, Sphere, World
from engine.content.table import block_table
from tests.support.voxels import grounded, materials, number, places


@pytest.mark.parametrize("block", ["sand", "gravel"])
def test_a_column_slumps_into_a_round_heap_at_its_own_angle(world, block):
    world.physics = True
    world.fill(Box((-15, 0, -15), (15, 70, 15)), block)
    assert world.simulate(30)
    heights = (materials(world, (-70, 0, -70), (70, 70, 70)) == number(block)).sum(axis=1)
    x, z = np.indices(heights.shape) - 69.5
    far, bearing = np.hypot(x, z), np.degrees(np.arctan2(z, x)) % 90
    flank = (heights > 2) & (far > 8)
    angle = np.degrees(np.arctan(-np.polyfit(far[flank], heights[flank], 1)[0]))
    radii = [far[flank & (abs(bearing - b) < 5) & (heights < 6)].mean() for b in (5, 22, 45)]
    assert heights.sum() == 63_000 and angle == pytest.approx(block_table()[block].loose, abs=3)
    assert max(radii) < 1.1 * min(radii)


def test_sand_stays_in_a_thin_cup_until_a_hole_lets_it_run_out(world):
    world.fill(Box((-12, 50, -12), (12, 70, 12)), "glass")
    world.fill(Box((-11, 51, -11), (11, 70, 11)), "air")
    world.physics = True
    world.fill(Box((-11, 60, -11), (11, 70, 11)), "sand")
    assert world.simulate(10) and places(world, "sand")[:, 1].min() == 51
    world.fill(Box((-2, 50, -2), (2, 51, 2)), "air")
    assert world.simulate(30)
    heights = places(world, "sand")[:, 1]
    assert len(heights) == 4840 and 0.3 < (heights < 30).mean() < 0.9


@pytest.mark.parametrize("seed", range(4))
def test_every_grain_is_kept_and_comes_to_lie_on_something(world, seed):
    random, lo, hi = np.random.default_rng(seed), (-90, -1, -90), (90, 90, 90)
    for material in ("metal",) * 8 + ("sand", "gravel") * 3:
        world.physics = material != "metal"
        world.fill(
            Sphere(random.uniform((-30, 12, -30), (30, 70, 30)), random.uniform(3, 11)), material
        )
    before = materials(world, lo, hi)
    assert world.simulate(60)
    after = materials(world, lo, hi)
    assert (np.bincount(after.ravel()) == np.bincount(before.ravel())).all()
    assert (after[:, :-1][np.isin(after[:, 1:], (4, 5))] != 0).all()
    assert ((after == 28) == (before == 28)).all()


def test_sand_that_no_edit_touches_stays_and_a_tunnel_in_dirt_holds(world):
    world.fill(Box((20, 0, 0), (24, 30, 4)), "sand")
    world.physics = True
    world.fill(Box((0, 0, 0), (4, 4, 4)), "brick")
    world.fill(Box((-100, -22, -30), (100, -4, 30)), "air")
    assert world.simulate(0) and (world.surface(21, 1), world.surface(-50, 0)) == (30, 0)


def test_what_stands_on_sand_comes_down_when_that_runs_away(world):
    world.fill(Box((0, 0, 0), (12, 60, 12)), "sand")
    world.fill(Box((2, 60, 2), (10, 66, 10)), "planks")
    world.physics = True
    world.fill(Box((0, 0, 0), (1, 1, 1)), "air")
    assert world.simulate(30) and places(world, "planks")[:, 1].max() < 35
    solid = materials(world, (-90, -1, -90), (90, 70, 90)) != 0
    assert (grounded(solid) == solid).all() and len(places(world, "sand")) == 8639


def test_an_undercut_beach_caves_in_and_the_rest_of_it_stays(tmp_path):
    x, z = 78732, -68232
    with World.create(tmp_path, 1) as world:
        y = world.surface(x, z)
        lo, hi = (x - 100, y - 60, z - 100), (x + 100, y + 30, z + 100)
        world.physics = True
        world.fill(Box((x - 12, y - 30, z - 12), (x + 12, y - 15, z + 12)), "air")
        before = materials(world, lo, hi)
        assert world.simulate(30) and y - 20 < world.surface(x, z) < y - 6
        after = materials(world, lo, hi)
        assert (after == 4).sum() == (before == 4).sum() and abs(
            np.argwhere(after != before)[:, ::2] - 100
        ).max() < 45
