"""What burns, what does not, what a fire leaves, and how it is undone and saved."""

import shutil

import numpy as np
import pytest

from engine import Box, World, WorldError
from engine.physics import rows
from engine.physics.budgets import PhysicsBudgets
from engine.physics.fire.awake import flames_of
from engine.physics.simulation import Physics
from tests.support.voxels import grounded, materials, number, places
from tests.support.water import amounts, in_motion, tank

AROUND = (-48, -4, -48), (48, 100, 48)
WALL = Box((-12, 2, 0), (12, 26, 2))


@pytest.fixture
def yard(world):
    """Paved, so that the grass stays out of it."""
    world.fill(Box((-48, 0, -48), (48, 2, 48)), "cobble")
    return world


def light(world, point):
    world.physics = True
    assert world.ignite(point)


def found(world, block):
    return places(world, block, *AROUND)


def flames(world):
    return flames_of(world._state.motion.get(rows.FIRE)).places


def test_a_wall_burns_to_char_and_ash_and_then_all_is_cold(yard):
    yard.fill(WALL, "planks")
    light(yard, (0, 4, 0))
    assert not yard.simulate(2)
    voxels = yard.extract(*AROUND)
    assert voxels["temperature"][voxels["material"] == number("ember")].min() > 0
    assert voxels["temperature"][voxels["material"] == number("planks")].max() > 0
    assert {*map(tuple, flames(yard) - 0.5)} <= {*map(tuple, found(yard, "ember"))}
    assert len(flames(yard)) and yard.simulate(90)
    assert len(found(yard, "planks")) == len(found(yard, "ember")) == 0
    assert 0 < len(found(yard, "char")) < 500 and set(found(yard, "ash")[:, 1]) == {2}
    assert not yard.extract(*AROUND)["temperature"].any() and not len(flames(yard))


def test_it_spreads_fastest_upward_and_slowest_downward(yard):
    yard.fill(Box((-40, 2, 0), (40, 100, 2)), "planks")
    light(yard, (0, 30, 0))
    yard.simulate(4)
    x, y, _ = (found(yard, "ember") - (0, 30, 0)).T
    assert y.max() > 1.5 * abs(x).max() and abs(x).max() > -y.min() > 4


@pytest.mark.parametrize("block", ["stone", "brick", "metal", "glass", "#a06030"])
def test_one_voxel_of_what_cannot_burn_stops_it(yard, block):
    yard.fill(Box((-3, 2, -3), (3, 30, 3)), "planks")
    yard.fill(Box((-20, 12, -20), (20, 13, 20)), block)
    above = (-20, 12, -20), (20, 30, 20)
    before = yard.extract(*above)
    light(yard, (0, 4, -3))
    assert not yard.ignite((15, 12, 15))
    yard.simulate(10)
    assert (found(yard, "planks")[:, 1] > 12).all() and (yard.extract(*above) == before).all()


def test_a_campfire_in_a_hearth_leaves_the_plank_floor_alone(world):
    world.fill(Box((-40, 0, -40), (40, 2, 40)), "planks")
    world.fill(Box((-18, 2, -18), (18, 8, 18)), "stone")
    world.fill(Box((-16, 3, -16), (16, 8, 16)), "air")
    for n in (-8, 4):
        world.fill(Box((-12, 3, n), (12, 7, n + 4)), "log")
        world.fill(Box((n, 7, -12), (n + 4, 11, 12)), "log")
    light(world, (0, 5, -8))
    assert world.simulate(120)
    assert len(found(world, "log")) == 0 and len(found(world, "planks")) == 80 * 80 * 2


def test_what_it_burns_through_falls_and_is_kept(yard):
    yard.fill(Box((0, 2, 0), (2, 40, 2)), "planks")
    yard.fill(Box((-3, 40, -3), (5, 46, 5)), "metal")
    light(yard, (0, 20, 0))
    assert yard.simulate(90)
    metal = found(yard, "metal")
    assert len(metal) == pytest.approx(384, rel=0.05) and metal[:, 1].max() < 20


def test_embers_that_fall_go_on_burning_where_they_land(yard):
    yard.fill(post := Box((0, 2, 0), (2, 70, 2)), "metal")
    yard.fill(Box((-5, 70, -5), (7, 74, 7)), "planks")
    light(yard, (0, 73, 0))
    yard.fill(post, "air")
    assert not yard.simulate(3) and 0 < flames(yard)[:, 1].max() < 20
    assert yard.simulate(90) and len(found(yard, "planks")) == len(found(yard, "ember")) == 0


def test_sand_pours_out_of_a_box_that_burns(yard):
    yard.fill(Box((-6, 2, -6), (6, 30, 6)), "planks")
    yard.fill(Box((-5, 2, -5), (5, 30, 5)), "sand")
    light(yard, (0, 6, -6))
    assert yard.simulate(120)
    sand = found(yard, "sand")
    assert len(sand) == 2800 and sand[:, 1].max() < 22


def test_a_bush_burns_and_leaves_nothing_in_the_air(yard):
    yard.fill(Box((0, 2, 0), (2, 40, 2)), "planks")
    yard.fill(Box((-12, 28, -12), (12, 52, 12)), "leaves")
    light(yard, (0, 24, 0))
    yard.simulate(2)
    assert len(found(yard, "burning_leaves")) and yard.simulate(90)
    assert not materials(yard, (-48, 28, -48), (48, 100, 48)).any()


def test_a_fire_on_a_meadow_dies_out_within_its_reach(world):
    light(world, (0, 0, 0))
    assert world.simulate(90)
    x, y, z = places(world, "char", (-200, -4, -200), (200, 4, 200)).T
    assert 75 < np.hypot(x, z).max() < 130 and y.max() == -1 and world.surface(0, 0) == 0


def test_still_water_puts_it_out(yard):
    tank(yard, (-12, 2, -1), (12, 26, 2), "metal")
    yard.fill(WALL, "planks")
    light(yard, (0, 10, 0))
    yard.simulate(2)
    embers = len(found(yard, "ember"))
    yard.fill(Box((-12, 2, -1), (12, 26, 0)), "water")
    assert yard.simulate(20) and len(found(yard, "ember")) == 0
    assert len(found(yard, "char")) == embers and len(found(yard, "planks")) == 1152 - embers


def test_so_does_moving_water_in_the_next_chunk(yard):
    tank(yard, (-20, 2, -20), (20, 30, 0), "metal")
    yard.fill(Box((-12, 2, 0), (12, 6, 2)), "planks")
    light(yard, (0, 4, 2))
    yard.simulate(2)
    yard.fill(Box((-4, 2, -18), (4, 12, -14)), "spring")
    embers = len(found(yard, "ember"))
    assert not yard.simulate(4) and len(found(yard, "water")) == len(found(yard, "ember")) == 0
    assert len(found(yard, "char")) >= embers > 0


def test_heat_melts_snow_to_as_much_water_as_it_weighs(yard):
    yard.fill(Box((0, 2, 0), (4, 20, 4)), "planks")
    yard.fill(Box((6, 2, -4), (10, 24, 8)), "snow")
    light(yard, (2, 4, 2))
    yard.simulate(4)
    melted = 4 * 22 * 12 - len(found(yard, "snow"))
    assert amounts(yard, *AROUND).sum() + in_motion(yard) == melted * 102 / 256 > 0


def test_a_temperature_that_a_script_set_starts_no_fire(yard):
    yard.fill(WALL, "planks")
    voxels = yard.extract(WALL.lo, WALL.hi)
    voxels["temperature"], voxels["material"][:4] = 255, number("ember")
    yard.infuse(WALL.lo, voxels)
    yard.fill(Box((-28, 2, 20), (-26, 6, 22)), "planks")  # in the same chunk as those embers
    yard.physics = True
    yard.fill(Box((-12, 26, 0), (12, 27, 2)), "brick")
    assert yard.simulate(0) and yard.ignite((-28, 3, 20))
    assert yard.simulate(60) and (yard.extract(WALL.lo, WALL.hi) == voxels).all()


@pytest.mark.parametrize("seconds", [0, 3, 90])
def test_one_undo_gives_it_back_exactly_even_after_a_restart(yard, home, seconds):
    yard.fill(WALL, "planks")
    before = yard.extract(*AROUND)
    light(yard, (0, 4, 0))
    at_rest, burnt = yard.simulate(seconds), yard.extract(*AROUND)
    yard.close()
    with World.open(home / "w") as world:
        assert world.undo() and (world.extract(*AROUND) == before).all() and world.simulate(0)
        assert world.redo() and (world.extract(*AROUND) == burnt).all()
        assert world.simulate(0) == at_rest == (seconds == 90)


def test_it_goes_on_from_the_files_that_a_kill_would_leave(world, home):
    light(world, (0, 0, 0))
    world.simulate(2)
    world.flush()
    shutil.copytree(home / "w", home / "killed", ignore=shutil.ignore_patterns("*.lock", "*-shm"))
    with World.open(home / "killed") as copy:
        assert (flames(copy) == flames(world)).all() and not copy.simulate(4)
        assert abs(found(copy, "ember")).max() > abs(found(world, "ember")).max() + 6
        assert copy.ignite((300, 0, 0)) and flames(copy)[:, 0].max() < 100
        assert not copy.simulate(1) and flames(copy)[:, 0].max() > 290


def test_past_its_budget_it_slows_down(yard):
    yard.fill(Box((-40, 2, -1), (40, 60, 1)), "planks")
    burning = []
    for budget in (48, 1):
        yard._physics = Physics(yard._state, PhysicsBudgets(fire_chunks=budget))
        light(yard, (0, 30, 0))
        yard.simulate(4)
        burning.append(len(found(yard, "ember")))
        yard.undo()
    assert burning[0] > 3 * burning[1] > 0


def test_it_waits_with_physics_off_and_loses_the_flames_that_are_dug_away(yard):
    yard.fill(WALL, "planks")
    light(yard, (0, 10, 0))
    yard.simulate(2)
    yard.physics, before = False, yard.extract(*AROUND)
    assert not yard.simulate(5) and (yard.extract(*AROUND) == before).all() and len(flames(yard))
    yard.fill(WALL, "air")
    assert not len(flames(yard))


def test_ignite_refuses_with_physics_off_and_bad_points(world):
    with pytest.raises(ValueError, match="physics off"):
        world.ignite((0, 0, 0))
    world.physics = True
    for point in ((0, 0), (0.5, 0, 0), "abc", None, (0, float("nan"), 0), (10**9, 0, 0)):
        with pytest.raises((ValueError, TypeError), match="point"):
            world.ignite(point)
    assert not world.ignite((0, 50, 0)) and not world.undo()


def test_a_damaged_row_is_reported(world):
    light(world, (0, 0, 0))
    world._state.motion[rows.FIRE] = world._state.motion[rows.FIRE][:-1]
    with pytest.raises(WorldError, match="fire"):
        world.simulate(1)


@pytest.mark.parametrize("seed", range(3))
def test_any_fire_ends_with_nothing_hanging_and_no_metal_lost_and_can_be_undone(yard, seed):
    random = np.random.default_rng(seed)
    for block in ("planks", "metal", "planks", "dark_planks", "birch") * 4:
        corner, size = random.integers((-10, -6, -10), (6, 22, 6)), random.integers(2, 5, 3)
        size[random.integers(3)] = random.integers(10, 18)
        yard.fill(
            Box(np.maximum(corner, (-99, 2, -99)), np.maximum(corner + size, (-99, 3, -99))), block
        )
    above = (-48, 1, -48), (48, 60, 48)
    voxels = yard.extract(*above)
    voxels["material"] *= grounded(voxels["material"] != 0)
    yard.infuse(above[0], voxels)
    metal = len(found(yard, "metal"))
    light(yard, random.choice(found(yard, "planks")))
    assert yard.simulate(240)
    after = yard.extract(*above)
    assert not after["temperature"].any() and number("ember") not in after["material"]
    assert (grounded(after["material"] != 0) == (after["material"] != 0)).all()
    assert len(found(yard, "metal")) == pytest.approx(metal, rel=0.05)
    assert yard.undo() and (yard.extract(*above) == voxels).all()
