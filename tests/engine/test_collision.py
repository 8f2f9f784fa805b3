import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Box
from engine.collision.character import HALF_WIDTH, STANDING, Character, Intent
from engine.collision.ray import cast_ray
from engine.core.coords import WORLD_HI

NORTH = Intent(north=1, run=True)


def source(world):
    cache = {}
    return lambda key: (
        cache[key] if key in cache else cache.setdefault(key, world._state.cells.chunk(key))
    )


def run(world, character, intent, seconds, fps=60):
    chunks, eyes = source(world), []
    for _ in range(round(seconds * fps)):
        character.step(chunks, intent, 1 / fps)
        eyes.append(character.eye[1])
    return eyes


@given(st.integers(0, 2**32), st.sampled_from([0, 5_000_000, -49_999_000]))
def test_a_ray_stops_at_the_nearest_solid_voxel(seed, far):
    random = np.random.default_rng(seed)
    chunk = (random.random((32, 32, 32)) < 0.02) * np.uint32(3)
    origin = random.uniform(-40, 40, 3)
    direction = random.normal(size=3) * random.integers(0, 2, 3) + (0, 0, 1e-3)
    direction /= np.linalg.norm(direction)
    shift = np.array((far // 32 * 32, 0, far // 32 * 32))
    hit = cast_ray(lambda key: chunk, tuple(origin + shift), tuple(direction), 90)
    along = np.floor(origin + np.arange(0, 90, 0.0005)[:, None] * direction).astype(int)
    solid = along[(chunk[tuple((along % 32).T)] != 0) & (along != along[0]).any(axis=1)]
    assert (hit and hit.voxel) == (tuple(solid[0] + shift) if len(solid) else None)
    assert hit is None or np.dot(hit.normal, direction) < 0


def test_a_ray_says_when_it_meets_what_is_not_loaded():
    assert cast_ray(lambda key: None, (0, 0, 0), (0, 0, 1), 9).value is None


@pytest.mark.parametrize("flying", [False, True])
def test_no_tunnelling_through_a_thin_wall_at_five_frames_a_second(world, flying):
    world.fill(Box((-99, 0, 701), (99, 200, 702)), "glass")
    character = Character((0, 0, 0))
    character.flying = flying
    run(world, character, Intent(north=1, run=True, flight_speed=5000), 5, fps=5)
    assert character.feet[2] == pytest.approx(701 - HALF_WIDTH)


@pytest.mark.parametrize("fps", [8, 60])
@pytest.mark.parametrize("side", [-1, 1])
@pytest.mark.parametrize(("overlap", "passes"), [(1, True), (9, True), (12, False)])
def test_a_walker_slides_round_what_catches_a_shoulder(world, fps, side, overlap, passes):
    near, far = sorted((side * (12 - overlap), side * 200))
    world.fill(Box((near, 0, 100), (far, 40, 140)), "leaves")
    run(world, character := Character((0, 0, 0)), Intent(north=1), 3, fps)
    assert (character.feet[2] > 200) == passes
    assert 0 <= -side * character.feet[0] <= (overlap + 8 if passes else 0)


def test_no_falling_through_a_thin_floor(world):
    world.fill(Box((-40, 500, -40), (40, 501, 40)), "planks")
    run(world, character := Character((0, 9000, 0)), Intent(), 6, fps=5)
    assert character.feet[1] == pytest.approx(501) and character.grounded


def test_a_body_cannot_enter_what_is_not_loaded():
    character = Character((0, 100, 0))
    for _ in range(20):
        character.step(lambda key: None, NORTH, 0.2)
    assert character.feet == pytest.approx([0, 100, 0])


@pytest.mark.parametrize("fps", [10, 60, 240])
def test_stairs_are_climbed_without_shake_but_a_high_ledge_is_not(world, fps):
    for step in range(6):
        world.fill(Box((-50, 0, 40 + 14 * step), (50, 9 * (step + 1), 300)), "stone")
    world.fill(Box((-50, 0, 250), (50, 54 + 25, 300)), "stone")
    rises = np.diff(run(world, character := Character((0, 0, 0)), Intent(north=1), 4, fps))
    assert character.feet == pytest.approx([0, 54, 250 - HALF_WIDTH])
    assert rises.min() > -1e-6 and rises.max() * fps < 160  # the eye never jumps a step at once


def test_jumping_and_crouching(world):
    world.fill(Box((-50, 60, 60), (50, 70, 400)), "stone")
    character = Character((0, 0, 0))
    run(world, character, Intent(), 0.1)
    assert 38 < max(run(world, character, Intent(up=True), 0.5)) - 81 < 46
    run(world, character, NORTH, 1)
    assert character.feet[2] == pytest.approx(60 - HALF_WIDTH)
    run(world, character, Intent(north=1, down=True), 1.5)
    run(world, character, Intent(), 0.5)
    assert (
        character.feet[2] > 90
        and character.height == pytest.approx(60)
        and character.height < STANDING
    )


def test_a_swimmer_floats_dives_and_climbs_out(world):
    world.fill(Box((-40, -200, -40), (40, 0, 150)), "water")
    run(world, character := Character((0, -150, 0)), Intent(), 8)
    assert 0 < character.eye[1] < 30
    assert run(world, character, Intent(down=True), 1)[-1] < -30
    run(world, character, Intent(north=1, up=True), 5)
    assert character.feet[2] > 170 and character.feet[1] >= 0


def test_the_edge_of_the_world_stops_a_body(world):
    character = Character((0, 50, WORLD_HI[2] - 300))
    character.flying = True
    run(world, character, Intent(north=1, flight_speed=5000), 1)
    assert character.feet[2] == WORLD_HI[2] - HALF_WIDTH


@pytest.mark.parametrize(("overlap", "passes"), [(6, True), (30, False)])
def test_flight_slips_under_what_only_catches_the_top_of_the_head(world, overlap, passes):
    underside = 100 + int(STANDING) - overlap
    world.fill(Box((-99, underside, 200), (99, 300, 260)), "leaves")
    character = Character((0, 100, 0))
    character.flying = True
    run(world, character, Intent(north=1, flight_speed=1000), 1)
    assert (character.feet[2] > 500) == passes
    assert character.feet[1] == pytest.approx(100 - overlap * passes)
