"""Water runs, finds its level and is kept exactly."""

import numpy as np
import pytest

from engine import Box, Sphere, World
from engine.collision.character import Character, Intent
from engine.physics import rows
from engine.physics.budgets import PhysicsBudgets
from engine.physics.simulation import Physics
from engine.physics.water import edits
from engine.physics.water.currents import moving_surface
from engine.physics.water.hollows import Leak
from engine.physics.water.surface import mesh_water
from engine.state.change import Stroke
from tests.support.voxels import materials, number, places
from tests.support.water import SHORE, WATER, amounts, depths, in_motion, tank

BASIN = (0, 1, 0), (100, 60, 100)


def break_a_dam(world):
    tank(world, *BASIN)
    world.fill(Box((0, 1, 0), (30, 41, 100)), "water")
    world.fill(dam := Box((30, 1, 0), (32, 60, 100)), "brick")
    world.physics = True
    world.fill(dam, "air")


def pond(world, depth=20):
    tank(world, *BASIN)
    world.fill(Box((0, 1, 0), (100, 1 + depth, 100)), "water")
    world.physics = True


def table(world, name):
    return rows.unpack_table(name, world._state.motion)


def test_a_dam_break_levels_out_exactly_and_undo_brings_the_dam_back(world):
    break_a_dam(world)
    assert not world.simulate(1) and in_motion(world) == 120_000
    assert world.simulate(12) and (depths(world, *BASIN) == 12).all()
    assert world.undo() and world.simulate(0)
    assert (depths(world, *BASIN)[:30] == 40).all() and amounts(world, *BASIN).sum() == 120_000


@pytest.mark.parametrize("bore", [1, 4, 10])
def test_both_arms_of_a_u_tube_end_at_the_height_that_the_volume_gives(world, bore):
    world.fill(Box((0, 0, 0), (80, 110, 16)), "glass")
    for x in (3, 63):
        world.fill(Box((x, 1, 3), (x + bore, 110, 3 + bore)), "air")
    world.fill(Box((3, 1, 3), (63 + bore, 1 + bore, 3 + bore)), "water")
    world.physics = True
    world.fill(Box((3, 1, 3), (3 + bore, 101, 3 + bore)), "water")
    assert world.simulate(20)
    after = depths(world, (0, 0, 0), (80, 120, 16))
    assert after[3, 3] == after[63, 3] == (100 + bore) / 2 and after.sum() == 160 * bore**2


@pytest.mark.parametrize("height", [1, 2, 4])
@pytest.mark.parametrize("corner", [2, 30])
def test_a_cup_with_thin_low_walls_holds_what_is_poured_in(world, corner, height):
    tank(world, lo := (corner, 1, corner), hi := (corner + 4, 1 + height, corner + 4))
    world.physics, stroke = True, Stroke()
    for _ in range(6 * height):
        edits.pour(world._physics, lo, 1, 2, stroke)
        world.simulate(0.1)
    assert world.simulate(5) and (depths(world, lo, hi) == 0.75 * height).all()
    assert world.undo() and world.simulate(0) and not amounts(world, lo, hi).any()


def test_water_in_mid_air_falls_and_spreads_to_a_puddle_that_ends(world):
    world.physics, everywhere = True, ((-99, 0, -99), (99, 99, 99))
    world.fill(Sphere((0, 80, 0), 7), "water")
    volume = amounts(world, *everywhere).sum()
    assert not world.simulate(0.2) and 50 < table(world, rows.DROPS)["y"].min() < 72
    assert world.simulate(30)
    after = amounts(world, *everywhere)
    assert after.sum() == after[:, 0].sum() == volume and 0.25 < after.max() < 0.75


@pytest.mark.parametrize("width", [5, 7, 9, 12])
def test_a_puddle_has_no_holes_and_no_square_corners(world, width):
    world.physics = True
    world.fill(Box((0, 0, 0), (width,) * 3), "water")
    assert world.simulate(60)
    wet = depths(world, (-96, 0, -96), (96, 2, 96)) > 0
    middles = wet[4::8, 4::8]
    beside = sum(np.roll(middles, way, axis).astype(int) for axis in (0, 1) for way in (-1, 1))
    assert middles[beside == 4].all()
    x = wet.any(axis=1).argmax()
    assert wet[x].sum() < wet[x + 3].sum()


def test_water_is_marked_as_leaving_before_it_settles_so_it_is_always_drawn(world):
    tank(world, (0, 1, 0), (64, 20, 64))
    world.physics = True
    world.fill(Box((0, 1, 0), (32, 19, 64)), "water")
    world.simulate(1)
    changes = world._state.feed.subscribe()
    assert world.simulate(60)
    settling = [change for change in changes.take() if change.chunks]
    before = np.frombuffer(settling[0].motion_before[rows.SHEETS], rows.SHEET)
    assert len(before) == 64 and (before["flags"] & rows.LEAVING).all()


def test_a_breached_pond_drains_over_a_ledge_as_a_stream(world):
    tank(world, *BASIN)
    tank(world, lo := (10, 40, 10), hi := (40, 56, 40), "brick")
    world.fill(Box(lo, (40, 55, 40)), "water")
    world.physics = True
    world.fill(Box((40, 40, 18), (41, 56, 30)), "air")
    world.simulate(0.7)
    streams = table(world, rows.STREAMS)
    assert streams["width"].sum() == 12 and (streams["east"] > 20).all()
    assert (streams["x"] == 41).all() and (streams["fall"] > 30).all()
    assert world.simulate(60) and depths(world, lo, hi).max() < 1
    assert amounts(world, *BASIN).sum() == 13_500


def test_still_water_stays_until_an_edit_touches_it(world):
    world.fill(Sphere((10, 30, 10), 5), "water")
    tank(world, (20, 1, 20), (26, 9, 26))
    world.physics, before = True, materials(world, (0, 20, 0), (20, 40, 20))
    world.fill(Box((20, 1, 20), (26, 5, 26)), "water")
    assert world.simulate(5) and (materials(world, (0, 20, 0), (20, 40, 20)) == before).all()


@pytest.mark.parametrize("flowing", [False, True])
def test_what_is_built_in_water_pushes_it_aside_and_it_closes_in_again(world, flowing):
    break_a_dam(world)
    assert world.simulate(1 if flowing else 20) != flowing
    world.fill(block := Box((0, 1, 0), (50, 60, 50)), "stone")
    assert world.simulate(30) and (depths(world, *BASIN)[50:] == 16).all()
    world.fill(block, "air")
    assert world.simulate(30) and (depths(world, *BASIN) == 12).all()


def test_water_that_is_walled_up_wholly_comes_out_on_top(world):
    tank(world, *BASIN)
    tank(world, (40, 2, 40), (50, 12, 50), "stone")
    world.fill(Box((40, 2, 40), (50, 10, 50)), "water")
    world.physics = True
    world.fill(Box((40, 2, 40), (50, 12, 50)), "stone")
    assert world.simulate(30) and amounts(world, *BASIN).sum() == 800


def test_sand_that_falls_into_a_pond_raises_it(world):
    pond(world)
    world.fill(Box((40, 30, 40), (60, 40, 60)), "sand")
    assert world.simulate(40) and len(places(world, "sand")) == 4000
    assert amounts(world, *BASIN).sum() == 200_000 and depths(world, *BASIN)[0, 0] > 20.1


@pytest.mark.parametrize(("material", "floats"), [("planks", True), ("stone", False)])
def test_wood_floats_and_stone_sinks(world, material, floats):
    tank(world, *BASIN, "metal")
    world.fill(Box((0, 1, 0), (100, 31, 100)), "water")
    world.fill(post := Box((-1, 60, 50), (50, 61, 51)), "metal")
    world.fill(Box((35, 50, 35), (65, 60, 65)), material)
    world.physics = True
    world.fill(post, "air")
    assert world.simulate(40) and amounts(world, *BASIN).sum() == 300_000
    heights = places(world, material, *BASIN)[:, 1]
    assert len(heights) == pytest.approx(9000, rel=0.05)
    assert (heights < 31.5).mean() == pytest.approx(0.6, abs=0.12) if floats else heights.min() == 1


def test_a_flow_goes_on_after_a_restart(tmp_path):
    with World.create(tmp_path, terrain="flat") as world:
        break_a_dam(world)
        world.fill(Box((60, 100, 60), (70, 200, 70)), "water")
        assert not world.simulate(0.3) and len(table(world, rows.DROPS))
    with World.open(tmp_path) as world:
        assert in_motion(world) + amounts(world, *BASIN).sum() == 130_000
        assert world.simulate(20) and (depths(world, *BASIN) == 13).all()
        assert world.undo() and world.undo() and world.simulate(0)
        assert (depths(world, *BASIN)[:30] == 40).all()


def test_water_that_runs_off_the_edge_of_an_empty_world_is_kept_at_its_bottom(tmp_path):
    with World.create(tmp_path, terrain="empty") as world:
        world.fill(Box((0, -1, 0), (8, 0, 8)), "stone")
        world.physics = True
        world.fill(Box((0, 0, 0), (8, 8, 8)), "water")
        assert world.simulate(30)
        kept = (amounts(world, (-60, y, -60), (60, y + 9, 60)).sum() for y in (0, -500_000))
        assert sum(kept) == 512


@pytest.fixture
def coast(tmp_path):
    """A world, and an x east of which the ground is well above the sea."""
    with World.create(tmp_path, 1) as world:
        yield world, SHORE[0] - 1500, SHORE[1]


@pytest.mark.slow
def test_a_canal_from_the_sea_fills_through_a_tunnel_and_the_sea_does_not_fall(coast):
    world, x, z = coast
    world.fill(Box((x - 700, -24, z - 8), (x - 200, 0, z + 28)), "water")
    world.fill(Box((x - 200, -30, z - 8), (x + 308, 60, z + 28)), "stone")
    world.fill(Box((x, -25, z), (x + 300, 60, z + 20)), "air")
    world.physics = True
    world.fill(Box((x - 200, -20, z), (x, -5, z + 20)), "air")
    assert world.simulate(90)
    assert (depths(world, (x, -25, z), (x + 300, 60, z + 20)) == 25).all()
    assert (depths(world, (x - 700, -20, z), (x - 600, 9, z + 20)) == 20).all()


def test_the_sea_closes_in_over_a_hole_and_makes_way_for_a_pier(coast):
    world, x, z = coast
    x, world.physics = x - 1500, True
    bed = -int(depths(world, (x, -200, z), (x + 1, 0, z + 1)).item())
    world.fill(Box((x - 20, bed - 40, z - 20), (x + 20, bed + 5, z + 20)), "stone")
    world.fill(Box((x - 9, bed - 30, z - 9), (x + 9, bed + 5, z + 9)), "air")
    assert bed < -10 and world.simulate(10)
    assert (depths(world, (x - 9, bed - 30, z - 9), (x + 9, 30, z + 9)) == 30 - bed).all()


def test_the_sea_let_into_a_cave_stops_at_the_budget(coast):
    world, x, z = coast
    x -= 1500
    bed = -int(depths(world, (x, -200, z), (x + 1, 0, z + 1)).item())
    world.fill(Box((x - 60, bed - 100, z - 60), (x + 1500, bed - 5, z + 60)), "stone")
    world.fill(Box((x - 40, bed - 90, z - 40), (x + 1480, bed - 70, z + 40)), "air")
    world.fill(Box((x - 30, bed - 5, z - 30), (x + 30, bed + 5, z + 30)), "stone")
    world._physics = Physics(world._state, PhysicsBudgets(water_stacks=60))
    world.physics = True
    world.fill(Box((x - 12, bed - 70, z - 12), (x + 12, bed + 5, z + 12)), "air")
    assert world.simulate(120)
    wet = depths(world, (x - 40, bed - 90, z), (x + 1480, bed - 70, z + 1)).ravel()
    assert (wet[:200] == 20).all() and not wet[900:].any()


def test_a_spring_fills_a_basin_and_a_grate_empties_it(world):
    tank(world, *BASIN)
    world.physics = True
    world.fill(spring := Box((10, 0, 10), (14, 1, 14)), "spring")
    assert not world.simulate(10)
    world.fill(spring, "stone")
    assert world.simulate(20)
    assert amounts(world, *BASIN).sum() * 0.008 == pytest.approx(16 * 10, rel=0.02)  # litres
    world.fill(Box((40, 0, 40), (60, 1, 60)), "grate")
    assert world.simulate(60) and depths(world, *BASIN).max() < 0.7


def test_a_dam_backs_a_flow_up(world):
    tank(world, (0, 1, 0), (200, 30, 10))
    world.fill(Box((180, 0, 0), (200, 1, 10)), "grate")
    world.physics = True
    world.fill(Box((0, 0, 0), (4, 1, 10)), "spring")
    levels = []
    for _ in range(2):
        assert not world.simulate(10)
        levels.append(moving_surface(table(world, rows.SHEETS), (60, 1.1, 5)).level)
        world.fill(Box((100, 1, 0), (104, 16, 10)), "brick")
    assert levels[0] < 14 and 16 < levels[1] < 28


def test_a_spring_on_open_ground_stops_at_the_budget(world):
    world._physics = Physics(world._state, PhysicsBudgets(water_stacks=30))
    world.physics = True
    world.fill(Box((0, 0, 0), (5, 1, 5)), "spring")
    assert world.simulate(120) and 30 < abs(places(world, "water")).max() < 200


def test_a_forgotten_spring_does_not_stop_a_fountain_elsewhere(world):
    world._physics = Physics(world._state, PhysicsBudgets(water_stacks=80))
    tank(world, (2000, 1, 0), (2040, 30, 10))
    world.fill(Box((2030, 0, 0), (2040, 1, 10)), "grate")
    world.physics = True
    world.fill(Box((2000, 1, 4), (2002, 15, 6)), "spring")
    world.fill(Box((-10, 0, -10), (10, 1, 10)), "spring")
    assert not world.simulate(100)
    assert table(world, rows.SHEETS)["x"].min() >= 2000 and len(table(world, rows.STREAMS))
    assert 60 < np.ptp(places(world, "water")[:, 0]) < 500


def test_a_current_carries_a_swimmer(world):
    break_a_dam(world)
    world.simulate(0.4)
    sheets, character = table(world, rows.SHEETS), Character((45, 1, 50))
    character.currents = lambda point: (s := moving_surface(sheets, point)) and s.velocity
    for _ in range(12):
        character.step(world._state.cells.chunk, Intent(), 1 / 60)
    assert character.feet[0] > 46 and character.feet[2] == pytest.approx(50, abs=0.5)


def test_the_mesh_covers_moving_water_once_and_has_no_cracks(world):
    break_a_dam(world)
    world.simulate(3)
    quads = mesh_water(
        *(table(world, n) for n in (rows.SHEETS, rows.STREAMS, rows.DROPS)), (0,) * 3
    )
    tops = quads[quads[:, 0, 2, 1] == 1][:, :, 0, :3]
    assert np.ptp(tops[..., ::2], axis=1).prod(axis=1).sum() == 100 * 100
    corners = tops.reshape(-1, 3)
    assert len(np.unique(corners, axis=0)) == len(np.unique(corners[:, ::2], axis=0))
    assert corners[:, 1].mean() == pytest.approx(13, abs=0.5)


@pytest.mark.parametrize("physics", [False, True])
def test_a_hollow_is_filled_to_a_height_and_drained(world, physics):
    world.fill(Sphere((0, 0, 0), 30), "air")
    world.fill(Box((0, -20, -3), (70, -15, 3)), "air")
    world.fill(Box((60, -20, -3), (70, 0, 3)), "air")
    world.physics, box = physics, ((-40, -40, -40), (80, 5, 40))
    room = materials(world, box[0], (80, -4, 40)) == 0
    assert edits.fill(world._physics, (0, -5, 0), -4) and world.simulate(0)
    assert ((materials(world, *box) == WATER)[:, :36] == room).all()
    assert amounts(world, *box).sum() == room.sum()
    assert not edits.fill(world._physics, (0, -5, 0), -4)
    assert edits.drain(world._physics, (65, -19, 0)) and not amounts(world, *box).any()
    assert not edits.drain(world._physics, (65, -19, 0))


def test_moving_water_can_be_drained_and_that_undone(world):
    break_a_dam(world)
    world.simulate(2)
    assert edits.drain(world._physics, (5, 1, 5))
    assert world.simulate(5) and not amounts(world, *BASIN).any()
    assert world.undo() and world.simulate(20) and (depths(world, *BASIN) == 12).all()


@pytest.mark.parametrize(
    "hole",
    [
        Box((100, 20, 60), (101, 22, 62)),
        Box((20, 25, -1), (30, 60, 0)),
        Box((-1, 1, 70), (0, 9, 73)),
    ],
)
def test_a_hollow_that_leaks_is_refused_and_the_leak_shown(world, hole):
    world.fill(Box((-1, 0, -1), (101, 60, 101)), "brick")
    world.fill(Box(*BASIN), "air")
    world.fill(hole, "air")
    world.physics = False
    with pytest.raises(Leak) as leak:
        edits.fill(world._physics, (50, 29, 50), 30)
    place = np.array(leak.value.place)
    assert abs(place - place.clip(hole.lo, hole.hi)).max() <= 2
    assert not amounts(world, *BASIN).any()


@pytest.mark.parametrize("rim", [1, 2, 3, 5])
@pytest.mark.parametrize("drop", [0, 20])
def test_drain_leaves_the_water_behind_a_dry_rim(world, rim, drop):
    upper, lower = ((1, 21, 1), (20, 41, 19)), ((21, 21 - drop, 1), (41, 41, 19))
    world.physics = False
    world.fill(Box((0, 0, 0), (42, 21 + rim, 20)), "brick")
    for (x, y, z), (east, _, north) in (upper, lower):
        world.fill(Box((x, y, z), (east, 41, north)), "air")
        world.fill(Box((x, y, z), (east, y + rim, north)), "water")
    assert edits.drain(world._physics, (30, 21 - drop, 5))
    assert not amounts(world, *lower).any() and (depths(world, *upper) == rim).all()


def test_a_hollow_that_is_filled_over_a_grate_empties(world):
    tank(world, *(box := ((0, 1, 0), (20, 30, 20))))
    world.fill(Box((8, 0, 8), (12, 1, 12)), "grate")
    world.physics = True
    assert edits.fill(world._physics, (0, 19, 5), 20) and amounts(world, *box).sum() == 7600
    assert world.simulate(60) and depths(world, *box).max() < 1


def test_a_shaft_that_is_too_deep_to_fill_is_marked_at_its_top(world):
    world.physics = False
    world.fill(Box((5001, -1100, 5001), (5004, 0, 5004)), "air")
    with pytest.raises(Leak) as leak:
        edits.fill(world._physics, (5002, -5, 5002), -4)
    assert leak.value.place == (5002, -5, 5002)


def test_water_above_the_sea_is_kept_by_a_tank_and_runs_off_without_one(coast):
    world, x, z = coast
    x, world.physics = x - 1500, False
    tank(world, *(box := ((x, -10, z), (x + 20, 20, z + 20))))
    world.physics = True
    edits.fill(world._physics, (x, 15, z), 16)
    world.fill(Box((x, 15, z), (x + 1, 16, z + 1)), "brick")
    assert world.simulate(20) and amounts(world, *box).sum() == 20 * 20 * 26
    assert np.ptp(depths(world, *box)[1:]) < 0.25  # less than that wakes no still water
    world.fill(Box((x - 1, -10, z), (x, 20, z + 20)), "air")
    assert world.simulate(30) and (depths(world, *box) == 10).all()


def test_the_sea_cannot_be_drained(coast):
    world, x, z = coast
    world.physics = False
    with pytest.raises(Leak):
        edits.drain(world._physics, (x - 1500, -3, z))


@pytest.mark.parametrize("seed", range(12))
def test_in_any_basin_and_after_any_edits_water_is_kept_and_comes_to_rest(world, seed):
    random, lo, hi = np.random.default_rng(seed), (-40, 1, -40), (40, 190, 40)
    tank(world, lo, hi, "metal")

    def any_shape():
        middle, size = random.integers((-28, 4, -28), (28, 50, 28)), random.integers(1, 12, 3)
        box = Box(np.maximum(middle - size, lo), middle + size)
        return box if random.random() < 0.5 else Sphere(np.add(middle, (0, 9, 0)), size[0])

    def change(shape, material):
        """Only where there is no water, unless it is built in."""
        start, end = shape.bounds()
        there = materials(world, start, end)
        chosen = shape.mask(start, end) & {"air": there != WATER, "water": there == 0}.get(
            material, True
        )
        world.stamp(start, chosen, material)
        return chosen.sum() * (material == "water")

    world.stamp(
        lo, np.arange(9)[:, None] < random.integers(0, 9, (80, 1, 80)) * (seed % 2), "metal"
    )
    for _ in range(25):
        change(any_shape(), random.choice(["metal", "metal", "air"]))
    world.physics, volume = True, 0
    for _ in range(16):
        volume += change(any_shape(), random.choice(["water", "water", "metal", "air"]))
        world.simulate(random.uniform(0, 1.2))
        assert in_motion(world) + amounts(world, lo, hi).sum() == volume
    assert world.simulate(120) and amounts(world, lo, hi).sum() == volume
    voxels = materials(world, (-40, 0, -40), hi)
    assert (voxels[:, :-1][voxels[:, 1:] == WATER] != number("air")).all()
