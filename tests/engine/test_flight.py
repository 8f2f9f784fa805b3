"""The game's own player, flying through a world that streams in late."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Box, World
from engine.collision.character import HALF_WIDTH, Character, Intent
from engine.core.coords import to_metres, to_voxels
from engine.core.voxel import uniform
from engine.state.pristine import Filling, Pristine
from engine.terrain.registry import GENERATORS, new_terrain
from game.bench import route
from game.session.player import FLIGHT_SPEEDS_M_S, Player, Steering
from game.settings.player_state import Pose
from tests.support.rig import Rig

FASTEST = 5000  # voxels a second


class Flight:
    def __init__(self, world, feet, yaw):
        self.rig = Rig(world, far_m=0, loads_voxels=False)
        self.player = Player(self.rig.streamer.clearance.chunk, len(FLIGHT_SPEEDS_M_S) - 1, int)
        self.player.put(Pose(list(feet), yaw, flying=True))
        self.rig.streamer.presences.append(self.player.presence)
        self.rig.settle()

    def fly(self, seconds, fps, frames_a_job=2, each_frame=int):
        """Returns the share of the stated speed, and the heading, that it made."""
        x, _, z = self.player.character.feet
        for _ in range(frames := round(seconds * fps)):
            each_frame()
            self.rig.streamer.take_collision_results()
            self.player.move(Steering(forward=1, run=True), 1 / fps)
            self.rig.slow_frame(frames_a_job)
        east, north = self.player.character.feet[0] - x, self.player.character.feet[2] - z
        return math.hypot(east, north) / (FASTEST * frames / fps), math.degrees(
            math.atan2(east, north)
        )


@pytest.mark.parametrize("fps", [2, 12, 60])
@pytest.mark.parametrize("height", [0, 125])
def test_flight_keeps_its_speed_and_heading_over_flat_ground(world, fps, height):
    flight = Flight(world, (0, height, 0), 33)
    flight.fly(1.5, fps, frames_a_job=1)
    generated = flight.rig.streamer.queue.counters["chunks generated"]
    speed, heading = flight.fly(3, fps, frames_a_job=1 + (fps > 2))
    assert speed > 0.99 and heading == pytest.approx(33, abs=0.01)
    assert flight.rig.streamer.queue.counters["chunks generated"] == generated, "it needed pages"


def test_a_flight_that_hugs_the_hills_keeps_its_speed_and_heading(tmp_path):
    def hug():
        x, _, z = to_metres(feet := flight.player.character.feet)
        ahead = route.Course(x, z, course.heading)
        feet[1] = 50 * (1.6 + max(route.ground_m(*ahead.at(metres)) for metres in range(6)))

    course = route.LONG_MEADOWS
    with World.create(tmp_path, seed=route.SEED) as world:
        start = course.x_m, route.ground_m(course.x_m, course.z_m) + 2.5, course.z_m
        flight = Flight(world, to_voxels(start), course.heading)
        flight.fly(1.2, 30, each_frame=hug)
        speed, heading = flight.fly(3, 30, each_frame=hug)
    assert speed > 0.98 and heading % 360 == pytest.approx(course.heading % 360, abs=0.01)


def test_a_sharp_turn_in_open_air_waits_for_no_job(world):
    flight = Flight(world, (0, 125, 0), 0)
    flight.fly(2, 30)
    flight.player.yaw = 120
    flight.fly(0.4, 30, frames_a_job=999)
    assert flight.fly(0.2, 30, frames_a_job=999)[0] > 0.9


@pytest.mark.parametrize("saved", [pytest.param(False, marks=pytest.mark.slow), True])
@pytest.mark.parametrize("frames_a_job", [pytest.param(1, marks=pytest.mark.slow), 40])
@pytest.mark.parametrize("built_in_flight", [False, True])
def test_flight_stops_at_a_wall_of_one_voxel_however_late_it_loads(
    world, saved, frames_a_job, built_in_flight
):
    def build():
        world._state.chunks.most_arrays = 0  # so that saving drops its chunks
        world.fill(Box((-99, 0, 9000), (99, 400, 9001)), "glass")
        if saved:
            world.flush()

    if not built_in_flight:
        build()
    flight = Flight(world, (0, 125, 0), 0)
    flight.fly(1.6, 10, frames_a_job=1)
    if built_in_flight:
        build()
    flight.fly(30, 10, frames_a_job)
    assert flight.player.character.feet[2] == pytest.approx(9000 - HALF_WIDTH)


def test_flight_waits_on_its_line_for_what_is_unknown_and_goes_on_at_full_speed():
    character, intent = Character((0, 100, 0)), Intent(0.6, 0.8, flight_speed=FASTEST)
    character.flying = True
    for _ in range(30):
        character.step(lambda key: uniform(0) if key[1] < 20 else None, intent, 0.1)
    x, _, z = character.feet
    assert 580 < x < 640 and z / x == pytest.approx(0.8 / 0.6)
    character.step(lambda key: uniform(0), intent, 0.1)
    assert math.dist(character.feet, (x, 100, z)) == pytest.approx(FASTEST / 10, rel=0.01)


@settings(max_examples=30)
@given(
    st.sampled_from(list(GENERATORS)),
    st.integers(0, 3),
    st.integers(0, 2),
    st.tuples(*[st.integers(-200_000, 200_000)] * 2) | st.just((84_000, -69_000)),
)
def test_what_the_bounds_vouch_for_is_what_is_generated(terrain, seed, level, place):
    pristine = Pristine(new_terrain(seed, terrain))
    for n in range(6):
        x, z = (place[0] >> level + 5) + 3 * n, (place[1] >> level + 5) + 2 * n
        top = pristine.generator.ceiling(level, x, z)
        fillings = {
            (level, x, y, z): pristine.filling((level, x, y, z)) for y in range(top - 50, top + 30)
        }
        assert Filling.AIR in fillings.values()
        for key, filling in fillings.items():
            looks = np.unique(pristine.cells(key)[1:-1, 1:-1, 1:-1]).tolist()
            assert filling is not Filling.AIR or looks == [0]
            assert filling is not Filling.GROUND or set(looks) <= set(pristine.ground_materials)
