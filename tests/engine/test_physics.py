"""The switch, undo, restarts and kills; and how pieces meet the character and the screen."""

import math

import numpy as np
import pytest

from engine import Box, World, WorldError
from engine.collision.character import Character, Intent
from engine.jobs.messages import PieceJob
from engine.meshing.blocky.indices import keep_outside, write_indices
from engine.physics.bodies import Pusher
from engine.physics.obstacles import Obstacles
from engine.physics.runner import Runner
from engine.physics.surveys import key_of
from engine.physics.water.edits import pour
from engine.state.repair import repair
from engine.storage.check import check
from tests.support import falling, flooding
from tests.support.in_motion import kill_a_script
from tests.support.rig import Rig
from tests.support.voxels import places
from tests.support.window import wait_for

AROUND = (-20, -2, -20), (60, 110, 60)


def cut_a_slab_loose(world, material="planks", width=40):
    world.fill(Box((0, 0, 0), (2, 100, 2)), "metal")
    world.fill(Box((0, 100, 0), (width, 106, width)), material)
    standing, world.physics = world.extract(*AROUND), True
    world.fill(Box((0, 0, 0), (2, 100, 2)), "air")
    return standing


def test_the_switch_is_saved_but_a_script_wakes_nothing_until_it_sets_it(world, home):
    assert world.physics is False
    world.physics = np.True_
    world.close()
    with World.open(home / "w") as again:
        again.fill(Box((0, 50, 0), (5, 55, 5)), "sand")
        assert again.physics is True and again.simulate(5) and again.surface(0, 0) == 55
        again.physics = True
        assert again.simulate(5) and again.surface(0, 0) == 55
        with pytest.raises(TypeError, match="True or False"):
            again.physics = "off"


@pytest.mark.parametrize("time", [-1, math.nan, math.inf, np.float16("inf"), "3", None, True])
def test_a_time_that_is_no_time_is_refused(world, time):
    with pytest.raises(ValueError, match="the time must be"):
        world.simulate(time)


def test_with_the_switch_off_what_is_falling_waits(world):
    cut_a_slab_loose(world)
    assert not world.simulate(0.2)
    world.physics = False
    assert not world.simulate(10**400)
    world.physics = True
    assert world.simulate(np.float32(9)) and world.surface(9, 9) == 6


def test_an_edit_that_changes_no_voxel_may_come_while_a_piece_waits_to_land(world):
    cut_a_slab_loose(world)
    physics = world._physics
    world.simulate(0.1)
    for _ in range(300):  # with no jobs between the ticks, so it rests but does not land
        physics.tick()
    assert physics.placed[0] and not physics.is_moving()
    pour(physics, (200, 0, 200), 2, 1.0)
    world.simulate(1)
    assert world.surface(9, 9) == 6


@pytest.mark.parametrize("seconds", [0, 0.3, 9])
@pytest.mark.parametrize("restart", [False, True])
def test_undo_is_exact_before_during_and_after_a_fall_and_redo_goes_on(
    world, home, seconds, restart
):
    standing = cut_a_slab_loose(world)
    world.simulate(seconds)
    if restart:
        world.close()
        world = World.open(home / "w")
    with world:
        assert world.undo() and (world.extract(*AROUND) == standing).all() and world.simulate(1)
        assert world.redo() and world.simulate(9) and len(places(world, "planks")) == 9600


def test_undoing_an_edit_made_in_mid_fall_puts_the_piece_back_in_the_air(world):
    standing = cut_a_slab_loose(world)
    world.simulate(0.3)
    in_the_air = dict(world._state.motion)
    world.fill(Box((50, 30, 50), (54, 34, 54)), "sand")
    assert world.simulate(9) and world.undo() and world._state.motion == in_the_air
    assert world.undo() and (world.extract(*AROUND) == standing).all() and world.simulate(0)


def test_in_play_an_undo_pauses_physics_and_keeps_redo_until_it_resumes(world, home):
    cut_a_slab_loose(world)
    world.simulate(0.2)
    world.fill(Box((50, 0, 50), (54, 4, 54)), "brick")
    world.undo()
    runner = Runner(physics := world._physics)
    try:
        runner.wake()
        wait_for(lambda: physics.paused and physics.placed[0])
        assert world._state.can_redo and not physics.at_rest
        with world._state.lock:
            physics.resume()
        runner.wake()
        wait_for(lambda: physics.at_rest or runner.failure)
    finally:
        runner.close()
    assert (runner.failure, world.redo(), world.surface(9, 9)) == (None, False, 6)


def test_a_piece_that_waits_to_land_falls_on_if_its_floor_is_dug_away(world):
    cut_a_slab_loose(world)
    physics = world._physics
    with world._state.lock:
        physics.work(math.inf)
        while not physics._moving.bodies.held():
            physics.tick()
    world.fill(Box((-10, -30, -10), (50, 0, 50)), "air")
    assert physics.is_moving()
    assert world.simulate(9) and places(world, "planks", (-20, -40, -20))[:, 1].max() == -25


@pytest.mark.parametrize("steps", range(1, 24, 2))
def test_what_is_being_lifted_may_be_dug_away_at_any_moment(world, steps):
    cut_a_slab_loose(world)
    with world._state.lock:
        for _ in range(steps):
            assert world._physics.work(0)
    assert not world._physics.placed[0]
    world.fill(Box((0, 100, 0), (32, 106, 40)), "air")
    assert world.simulate(9)
    planks = places(world, "planks", (-20, 0, -20))
    assert len(planks) == 8 * 6 * 40 and planks[:, 1].max() == 5


def test_a_tree_that_was_aimed_at_is_lifted_without_generating_it_again(tmp_path, monkeypatch):
    x, y, z = 79338, 425, -71723
    with World.create(tmp_path, 1) as world:
        world.physics, generated = True, []
        physics, generate = world._physics, world._state.pristine.generate
        monkeypatch.setattr(
            world._state.pristine, "generate", lambda key: generated.append(key) or generate(key)
        )
        physics.threatened = key_of((x, y + 40, z))
        assert not physics.read_ahead(math.inf)
        ahead = set(generated)
        generated.clear()
        world.fill(Box((x - 15, y + 35, z - 15), (x + 15, y + 45, z + 15)), "air")
        physics.work(math.inf)
        (tree,), _ = physics.placed
        crown = {key for key in tree.model if key[2] > physics.threatened[2] + 1}
        assert len(crown) > 100 and crown <= ahead and crown.isdisjoint(generated)


@pytest.mark.parametrize("scene", [falling, flooding], ids=["falls", "floods and fires"])
def test_a_kill_in_mid_motion_loses_and_doubles_nothing(world, home, scene):
    world.close()
    assert kill_a_script(scene, home / "w", 0.05)


def test_what_is_in_motion_is_checked_copied_and_repaired(world, home):
    cut_a_slab_loose(world)
    world.simulate(0.3)
    world.save_copy(home / "copy")
    world.flush()
    with world._state.database.transaction("harm") as sql:
        sql.execute("UPDATE motion SET record = zeroblob(9) WHERE name = 'poses'")
    world.close()
    assert check(home / "w").problems == ["what was saved in motion (poses) is damaged"]
    with pytest.raises(WorldError, match="in motion"):
        World.open(home / "w")
    repair(home / "w")
    for name in ("w", "copy"):
        with World.open(home / name) as again:
            assert again.simulate(9) and len(places(again, "planks")) == 9600


def test_a_character_stands_on_a_piece_and_is_moved_aside_by_one(world):
    cut_a_slab_loose(world, "metal", width=60)
    world.simulate(0.02)
    obstacles, above, inside = (
        Obstacles(world._state.cells.chunk),
        Character((30, 112, 30)),
        Character((-6, 60, 30)),
    )
    obstacles.update(*world._physics.placed, *above.box())
    for _ in range(30):
        above.step(obstacles.chunk, Intent(), 1 / 60)
    assert above.grounded and above.feet[1] == 106
    obstacles.update(*world._physics.placed, *inside.box())
    assert inside.is_stuck(obstacles.chunk) and inside.make_room(obstacles.chunk)
    assert math.dist(inside.feet, (-6, 60, 30)) < 12 and inside.velocity == [0, 0, 0]


@pytest.mark.parametrize(("material", "pushed"), [("planks", True), ("metal", False)])
def test_walking_into_a_piece_pushes_it_if_it_is_light(world, material, pushed):
    cut_a_slab_loose(world, material, width=16)
    world.simulate(0.7)
    for z in range(-14, 30, 2):
        world._physics.pusher = Pusher((-4, 0, z - 12), (20, 88, z + 12), (0, 0, 120))
        world.simulate(1 / 60)
    world._physics.pusher = None
    assert world.simulate(9) and (places(world, material)[:, 2].mean() > 35) == pushed


def test_every_frame_shows_a_falling_thing_once_either_as_terrain_or_as_a_piece(world):
    cut_a_slab_loose(world)
    world._physics.shown_revision = 0
    (rig := Rig(world)).settle()
    seen = []
    while not (world.simulate(1 / 30) and rig.streamer.idle and not rig.running):
        rig.slow_frame()
        world._physics.shown_revision = rig.streamer.pieces.shown_revision
        levels = {key[0] for (key, _), mesh in rig.picture().items() if mesh}
        up = any(mesh and key[2] == 1 for (key, _), mesh in rig.picture().items() if key[0] == 0)
        down = any(mesh and key[2] == 0 for (key, _), mesh in rig.picture().items() if key[0] == 0)
        seen.append(now := (up, len(rig.streamer.pieces.shown), down))
        assert 0 in levels and sum(now) == 1, seen
    assert list(dict.fromkeys(seen)) == [(True, 0, False), (False, 1, False), (False, 0, True)]
    assert sum(isinstance(job, PieceJob) for job, _ in rig.started) == 1
    rig.assert_fresh()
    rig.close()


def test_a_large_piece_is_shown_at_once_and_the_terrain_leaves_out_just_its_quads(world):
    world.fill(Box((64, 0, 64), (72, 104, 72)), "metal")
    world.fill(Box((0, 104, 0), (250, 110, 250)), "planks")
    world.physics = True
    world.fill(Box((64, 40, 64), (72, 104, 72)), "air")
    (rig := Rig(world)).settle()
    standing, pieces = list(rig.handles), rig.streamer.pieces

    def heights_drawn():
        found = set()
        for key, mesh, octants in map(dict.values, standing):
            indices, vertices = (
                np.empty(6 * mesh.quads, np.uint32),
                np.frombuffer(mesh.vertices, np.uint8),
            )
            quads = write_indices(mesh.counts, 0, octants, 0, 0, indices)
            for vacated in filter(lambda each: each.reaches(key), pieces.vacated):
                quads = keep_outside(vertices, vacated.from_tile(key), quads, indices)
            y = mesh.layout.coordinates(mesh.vertices, 1)[indices[: 6 * quads]] & 0x7F
            found.update(((y.astype(int) + 64 * key[2]) << key[0]).tolist())
        return found

    before = heights_drawn()
    world._physics.work(math.inf)
    rig.frame()
    for job in rig.running:
        if isinstance(job, PieceJob):
            rig.finish(job)
    rig.frame()
    assert len(pieces.shown) == 1 and pieces.shown_revision > rig.streamer.shown_revision
    assert {40, 110} <= before and heights_drawn() == {y for y in before if y <= 40}
    rig.settle()
    assert len(pieces.shown) == 1 and not pieces.vacated
    rig.close()


def test_a_crate_beside_the_player_stays_loose_long_enough_to_be_pushed(world):
    world.fill(Box((0, 0, 0), (2, 8, 2)), "metal")
    world.fill(Box((-8, 8, -8), (8, 24, 8)), "planks")
    world.physics = True
    world._physics.pusher = Pusher((-12, 0, -70), (12, 88, -46), (0, 0, 0))
    world.fill(Box((0, 0, 0), (2, 8, 2)), "air")
    assert not world.simulate(3) and world.simulate(3)
