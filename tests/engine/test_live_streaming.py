"""Streaming while the world keeps changing, and on budgets, worlds and files that are hard on it."""

import itertools
import threading
from contextlib import closing

import numpy as np
import pytest

from engine import Box, Sphere, World
from engine.editing.modes import Edit, Fill
from engine.jobs.messages import PageJob, TileJob
from engine.state import upkeep
from engine.state.visiting import CommitWatcher
from engine.state.world_state import WorldState
from engine.streaming.budgets import Budgets
from engine.streaming.skylight import Skylight
from tests.support.disk import zero_a_leaf
from tests.support.rig import Rig
from tests.support.window import wait_for

PLACES = [(0, 0, 0), (150, 0, 20), (-90, 0, -200), (700, 0, 0)]
LEAST = Budgets(64, 8, 16, 1, 2, 1, 1, 0.1, 0, 0)


def drawn_at(rig, voxel):
    (tile,) = rig.drawing(*voxel)
    return tile.key, {place: mesh for place, mesh in rig.picture().items() if place[0] == tile.key}


@pytest.mark.parametrize("by_physics", [False, True])
def test_the_picture_light_and_levels_keep_changing_under_60_edits_a_second(world, by_physics):
    rig, boxes, changes = Rig(world, far_m=40), [], dict.fromkeys(PLACES, 0)
    rig.here.finest = 2
    rig.settle()
    lighting, rig.here.finest = Skylight(rig.state, rig.streamer.queue, boxes.append), 0
    seen = {place: drawn_at(rig, place) for place in PLACES}
    for frame in range(180):
        x, y, z = PLACES[frame % 4]
        if by_physics:
            rig.state.write(
                {(0, x >> 5, 0, z >> 5): np.full((32, 32, 32), 20 + frame % 7, np.uint32)}
            )
        else:
            rig.edit((x, y, z), (24, 24, 24), Fill(20 + frame % 7))
        lighting.follow(rig.here, rig.now, rig.streamer.showing_edit)
        rig.slow_frame()
        for place in PLACES:
            changes[place] += seen[place] != (now := drawn_at(rig, place))
            seen[place] = now
    assert min(changes.values()) >= 20 and len(boxes) >= 3
    assert rig.drawing(5, -1, 5)[0].key[0] == 0, "the finer levels never came"
    rig.settle()
    rig.assert_fresh()


@pytest.mark.parametrize("budgets", [Budgets(), Budgets(jobs_in_flight=3, starts_per_frame=2)])
def test_each_edit_appears_whole_amid_physics_and_other_edits(world, budgets):
    """A bar through three tiles gets a new color each frame. It is never seen in two."""
    rig, colors = Rig(world, budgets), set()
    rig.edit((-70, 70, 0), (140, 2, 2), Fill(160))
    rig.settle()
    for frame in range(1, 120):
        rig.edit((-70, 70, 0), (140, 2, 2), Fill(160 | frame << 8))
        rig.simulate((frame % 60, 100, 9), 4)
        rig.slow_frame(frames_a_job=1 + frame % 3)
        vertices = np.frombuffer(b"".join(rig.picture().values()), np.uint8).reshape(-1, 8)
        (color,) = set(vertices[vertices[:, 5] == 160, 4])
        colors.add(color)
    assert len(colors) > 5


@pytest.mark.parametrize("delay", range(5))
@pytest.mark.parametrize("saved", [False, True])
def test_an_edit_in_another_octant_of_a_dirty_tile_is_drawn_however_late_it_is_announced(
    world, monkeypatch, delay, saved
):
    monkeypatch.setattr(upkeep, "BATCH_DELAY_S", 999)
    rig = Rig(world)
    rig.settle()
    rig.edit((3, 3, 3), (4, 4, 4), Fill(22))
    start = rig.streamer.queue.start

    def edit_and_start(*arguments, **named):
        rig.streamer.queue.start = start
        rig.state.apply(Edit(Box((40, 3, 3), (44, 7, 7)), Fill(20)))
        if saved:
            rig.state.flush()
        start(*arguments, **named)

    rig.streamer.queue.start = edit_and_start
    for _ in range(1 + delay):
        rig.frame()
        [rig.finish(job) for job in rig.running]
    rig.settle()
    assert rig.picture()[(0, 0, 0, 0), 4]
    rig.assert_fresh()


def test_physics_is_drawn_while_the_coarse_levels_lag(world, monkeypatch):
    monkeypatch.setattr(upkeep, "BATCH_DELAY_S", 999)
    rig = Rig(world)
    rig.settle()
    before = rig.picture()
    rig.simulate((5, -1, 5), 0)
    for _ in range(3):
        rig.frame()
        [rig.finish(job) for job in rig.running]
    assert rig.picture() != before and rig.state.coarse_feed.revision == 0


def test_a_dig_is_drawn_on_the_least_budgets(tmp_path):
    with World.create(tmp_path, seed=1) as world:
        x, z = 80_500, -70_000
        y = world.surface(x, z)
        rig = Rig(world, LEAST, mesher="culled", far_m=256, detail=1)
        rig.here.position = (x, y + 80, z)
        rig.settle()
        before = drawn_at(rig, (x, y - 5, z))
        rig.state.apply(Edit(Sphere((x, y, z), 25), Fill(0)))
        rig.settle()
        assert drawn_at(rig, (x, y - 5, z)) != before and not rig.streamer.showing_edit
        assert rig.streamer.has_core(rig.here) and not rig.streamer.queue.problems
        rig.assert_fresh()


@pytest.mark.parametrize("mesh_mb", [16, 96])
def test_beside_a_checkerboard_the_detail_drops_and_settles(world, mesh_mb):
    """A tile of it takes 35 MB: more than the whole of one budget, and a third of the other."""
    world.stamp((0, 0, 0), np.indices((128, 64, 128)).sum(axis=0) % 2 == 0, "brick")
    rig = Rig(world, Budgets(mesh_mb=mesh_mb))
    rig.here.position = (-20, 40, 20)
    rig.settle()
    uploads, started = rig.streamer.tiles.uploads, len(rig.started)
    for _ in range(30):
        rig.frame(5)
    assert len(rig.started) == started and 0 < uploads.nbytes <= mesh_mb << 20
    assert rig.drawing(100, 9, 100)[0].key[0] > 0 and rig.drawing(-20, -1, 20)[0].key[0] == 0
    assert world.undo()
    for _ in range(60):
        rig.settle()
        rig.frame(5)
    assert rig.streamer.tiles.scale.value == 1 and rig.drawing(20, -1, 20)[0].key[0] == 0


def test_an_edit_that_is_too_heavy_to_draw_falls_back_on_a_coarser_level(world):
    rig = Rig(world, Budgets(mesh_mb=16))
    rig.settle()
    before = rig.picture()
    world.stamp((0, 0, 0), np.indices((64, 64, 64)).sum(axis=0) % 2 == 0, "brick")
    rig.settle()
    assert rig.drawing(9, 9, 9)[0].key[0] == 1 and rig.picture() != before
    rig.assert_fresh()


def test_a_large_undo_reloads_the_pages_that_it_changed(world):
    rig = Rig(world)
    rig.edit((-160, -160, -160), (320, 320, 320), Fill(22))
    rig.settle()
    assert world.undo()
    rig.settle()
    assert rig.state.chunks.peek((0, 0, 2, 0)).max() == 0 and rig.streamer.has_core(rig.here)
    rig.assert_fresh()


def test_a_visitor_follows_an_editor_and_never_has_a_mesh_before_its_colors(
    world, home, monkeypatch
):
    with closing(WorldState(home / "w", read_only=True)) as visited:
        go_on, publish = threading.Event(), CommitWatcher._publish
        monkeypatch.setattr(
            CommitWatcher, "_publish", lambda *given: (go_on.wait(60), publish(*given))
        )
        visited.follow_commits()
        rig = Rig(visited, loads_voxels=False)
        rig.settle()
        world.fill(Box((-99, -1, -99), (99, 0, 99)), "#12ab34")
        world.flush()
        rig.here.position = (90, 30, 90)  # finer tiles are meshed from the new commit
        for _ in range(20):
            rig.slow_frame(1)
        assert visited.palette.count == 0 and not custom_quads(rig)
        go_on.set()
        wait_for(lambda: visited.coarse_feed.revision)
        rig.settle()
        assert custom_quads(rig) and visited.palette.rgb[160].tolist() == [0x12, 0xAB, 0x34]
        rig.assert_fresh()


def test_a_visitor_who_has_missed_many_commits_redraws_everything(world, home):
    with closing(WorldState(home / "w", read_only=True)) as visited:
        rig = Rig(visited, loads_voxels=False)
        rig.settle()
        for n in range(103):
            world.fill(
                Box((0, 0, 0), (9, 9, 9)) if n == 0 else Box((900, n, 0), (901, n + 1, 1)),
                "#ff0000",
            )
            world.flush()
        visited.follow_commits()
        wait_for(lambda: visited.coarse_feed.revision)
        rig.settle()
        assert custom_quads(rig)
        rig.assert_fresh()


def custom_quads(rig):
    return (np.frombuffer(b"".join(rig.picture().values()), np.uint8)[5::8] >= 160).sum()


@pytest.mark.parametrize("tree", ["chunks", "sqlite_autoindex_chunks_1"])
def test_a_zeroed_page_of_the_file_is_named_with_its_repair_and_the_rest_loads(world, home, tree):
    rng = np.random.default_rng(0)
    world.stamp((-320, 0, -320), rng.random((640, 3, 640)) < 0.01, "brick")
    world.close()
    zero_a_leaf(home / "w", tree)
    with closing(WorldState(home / "w")) as state:
        rig = Rig(state, core_m=7)
        rig.settle()
        problems = list(rig.streamer.queue.problems)
        assert problems and all("damaged" in each and "--repair" in each for each in problems)
        pages = rig.streamer.pages.pages.values()
        assert rig.streamer.has_core(rig.here) and all(page.loaded for page in pages)
        built = [
            state.chunks.peek((0, x, 0, z)).any() for x in range(-10, 10) for z in range(-10, 10)
        ]
        assert 100 < sum(built) < 400
        assert state.apply(Edit(Box((9000, 0, 0), (9001, 1, 1)), Fill(22)))


def test_a_picture_of_a_world_that_is_being_edited_elsewhere_finishes(world, home):
    with closing(WorldState(home / "w", read_only=True)) as pictured:
        rig = Rig(pictured, loads_voxels=False)
        world.fill(Box((0, 0, 0), (9, 9, 9)), "#ff0000")
        world.flush()
        rig.settle()
        assert custom_quads(rig)


def test_an_edit_that_is_committed_before_an_older_job_runs_does_not_show_in_part(world):
    rig = Rig(world)
    rig.settle()
    rig.edit((3, 3, 3), (4, 4, 4), Fill(22))
    rig.frame()
    rig.edit((40, 3, 3), (50, 4, 4), Fill(160))  # through that tile, and the next
    rig.state.flush()
    for _ in range(8):
        rig.executor._recent.clear()  # as another worker would have
        [rig.finish(job) for job in rig.running]
        rig.frame()
        tiles = {tile for (tile, _), mesh in rig.picture().items() if 160 in mesh[5::8]}
        assert len(tiles) in (0, 2)
    assert tiles


def test_a_page_that_has_failed_is_tried_again(world):
    rig = Rig(world)
    for _ in range(6):
        [rig.finish(job, fail=isinstance(job, PageJob)) for job in rig.running]
        rig.frame()
    rig.settle()
    assert rig.streamer.queue.problems and rig.state.chunks.peek((0, 0, 2, 0)) is None
    rig.frame(5)
    rig.settle()
    assert rig.state.chunks.peek((0, 0, 2, 0)) is not None


@pytest.mark.parametrize(
    ("material", "has_faces"), [("brick", False), ("glass", False), ("wedge", True)]
)
def test_the_inside_of_a_large_edit_is_not_generated_to_be_meshed(world, material, has_faces):
    world.fill(Box((-32, 32, -32), (96, 160, 96)), material)
    world.flush()
    result = Rig(world).executor.run(TileJob((0, 0, 1, 0)))
    assert (result.mesh.quads > 0, "chunks generated" in result.counters) == (has_faces, has_faces)


def test_loading_goes_on_when_the_rest_of_every_frame_takes_its_whole_budget(world):
    rig, done, counts = Rig(world, Budgets(frame_ms=10)), itertools.count(), []

    def endless():
        while True:
            rig.now += 0.001
            yield next(done)

    rig.tidy = endless
    for _ in range(4):
        before = next(done)
        rig.streamer.update(spent_ms=12)
        counts.append(next(done) - before - 1)
    assert counts[0] == 0 and min(counts[1:]) >= 10
