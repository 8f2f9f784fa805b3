"""The live world: its feed, its writes, and those who follow them."""

import gc
import threading
import weakref
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine import Box, Sphere, World, WorldError
from engine.core.coords import chunk_origin, chunks_in, octant_of, tile_of
from engine.editing import profiles
from engine.editing.modes import Dig, Edit, Fill, Paint, Place
from engine.editing.shapes import Coverage
from engine.state import coarse, draft, upkeep
from engine.state.cells import Cells
from engine.state.change import Cause, Change, ChangeKind, ChunkChange
from engine.state.editor import Editor
from engine.state.feed import Feed
from engine.storage import store
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.database import Database
from engine.storage.folder import describe
from engine.terrain.hills_v1.hills import Hills
from tests.support.window import wait_for

KEY, SAND, BRICK = (0, 0, 0, 0), 4, 22


def pour(state, key=KEY, height=1, look=SAND):
    voxels = state.cells.chunk(key).copy()
    voxels[:, :height] = look
    return state.write({key: voxels})


def levels(world, lo, hi):
    return [
        world.extract(np.array(lo) >> level, (np.array(hi) >> level) + 1, level).tobytes()
        for level in range(14)
    ]


def test_each_subscriber_keeps_its_own_place_and_passed_changes_are_freed():
    feed = Feed(0)
    quick, slow = feed.subscribe(), feed.subscribe()
    first = weakref.ref(change := Change(1, Cause.EDIT, {}))
    feed.publish(change)
    for revision in (2, 3):
        feed.publish(change := Change(revision, Cause.EDIT, {}))
    assert [each.revision for each in quick.take()] == [1, 2, 3] and not quick.behind
    assert [each.revision for each in slow.pending(until=2)] == [1, 2] and first()
    slow.skip_to(2)
    assert slow.pending() == [change] and first() is None and not feed.subscribe().behind


def test_a_physics_write_makes_no_step_and_is_undone_with_the_edit_before_it(world, home):
    before = levels(world, (0, 0, 0), (99, 40, 40))
    world.fill(Box((0, 20, 0), (5, 25, 5)), "brick")
    for n in range(3):
        pour(world._state, (0, n, 0, 0), 9)
        world.flush()
    after = levels(world, (0, 0, 0), (99, 40, 40))
    world.close()
    with World.open(home / "w") as again:
        assert again.extract((70, 8, 0), (71, 9, 1))["material"].item() == SAND
        assert again.undo() and not again.undo()
        assert levels(again, (0, 0, 0), (99, 40, 40)) == before
        assert again.redo() and levels(again, (0, 0, 0), (99, 40, 40)) == after
        assert again.undo() and pour(again._state) and not again.redo()


def test_a_physics_write_encodes_reduces_and_commits_nothing(world, monkeypatch):
    monkeypatch.setattr(upkeep, "BATCH_DELAY_S", 999)
    calls, write = Counter(), Database.write
    monkeypatch.setattr(Database, "write", lambda *given: (calls.update("w"), write(*given)))
    changes = [pour(world._state, look=SAND + (n + 1) % 2, height=32) for n in range(200)]
    assert not any(change.chunks[KEY].after.encoded_bytes for change in changes)
    assert (world._state.coarse_feed.revision, calls) == (0, {})
    assert (
        pour(world._state, height=1) is None
        and not changes[0].chunks[KEY].after.words(KEY).flags.writeable
    )
    assert world.extract((0, 3, 0), (1, 4, 1), level=3)["material"].item() == SAND
    world.flush()
    assert calls["w"] == 1


def test_a_chunk_that_physics_leaves_as_generated_is_not_saved(world, home):
    pour(world._state)
    world.flush()
    world._state.write({KEY: np.zeros((32, 32, 32), np.uint32)})
    world.flush()
    assert describe(home / "w")["edited_chunks"] == 0


def test_a_stalled_disk_holds_up_neither_edits_nor_coarse_levels_nor_undo(world, monkeypatch):
    go_on, stalled, write = threading.Event(), threading.Event(), Database.write
    monkeypatch.setattr(store, "SAVE_DELAY_S", 0)
    monkeypatch.setattr(
        Database, "write", lambda *given: (stalled.set(), go_on.wait(), write(*given))
    )
    try:
        world.fill(Box((0, 0, 0), (64, 64, 64)), "stone")
        assert stalled.wait(60)
        world.fill(Box((0, 0, 0), (64, 64, 64)), "brick")
        assert world.extract((0, 0, 0), (1, 1, 1), level=6)["material"].item() == BRICK
        assert world.undo() and world.undo() and world.surface(0, 0) == 0
    finally:
        go_on.set()


def test_stalled_coarse_levels_hold_up_neither_edits_nor_collision_nor_undo(world, monkeypatch):
    go_on, stalled, catch_up = threading.Event(), threading.Event(), coarse.CoarseLevels.catch_up
    monkeypatch.setattr(
        coarse.CoarseLevels,
        "catch_up",
        lambda *a, **k: (stalled.set(), go_on.wait(), catch_up(*a, **k)),
    )
    try:
        world.fill(Box((0, 0, 0), (9, 9, 9)), "stone")
        assert stalled.wait(60)
        world.fill(Box((0, 0, 0), (9, 9, 9)), "brick")
        assert world._state.chunks.peek(KEY)[0, 0, 0] == BRICK
        assert world.undo() and world._state.chunks.peek(KEY)[0, 0, 0] == 3
    finally:
        go_on.set()


def test_a_batch_that_fails_is_told_and_loses_nothing(world, home, monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    with monkeypatch.context() as broken:
        broken.setattr(coarse, "half_of", out_of_memory)
        world.fill(Box((0, 0, 0), (9, 9, 9)), "brick")
        assert isinstance(wait_for(lambda: world._state.failure), WorldError)
    wait_for(lambda: describe(home / "w")["edited_chunks"])
    assert not world._state.failure and world.undo()


def test_a_dirty_chunk_is_kept_until_it_is_committed_and_arrays_stay_in_budget(world, monkeypatch):
    monkeypatch.setattr(store, "SAVE_DELAY_S", 999)
    chunks = world._state.chunks
    chunks.most_arrays = 4
    for n in range(20):
        pour(world._state, (0, n, 0, 0))
    assert chunks.array_count == 4 and chunks.is_compressed(KEY)
    assert len(chunks.unsaved(0, (0, 0, 0), (20, 1, 1))) == 20
    world.flush()
    assert not chunks.unsaved(0, (0, 0, 0), (20, 1, 1)) and chunks.peek(KEY) is None
    assert world.surface(0, 0) == 1


def test_a_snapshot_stands_still_through_edits_and_commits(world):
    world.fill(Box((0, 0, 0), (40, 9, 9)), "stone")
    world.flush()
    world.fill(Box((30, 0, 0), (70, 9, 9)), "brick")
    state, box = world._state, ((0, -9, 0), (128, 9, 9))
    cells, before = Cells(state.pristine, state.snapshot().read), state.read(*box)
    world.fill(Box(*box), "glass")
    world.flush()
    assert np.array_equal(cells.box(*box), before) and not np.array_equal(state.read(*box), before)


def test_an_export_or_a_backup_does_not_hold_up_edits(world):
    go_on, seen, editor = threading.Event(), [], Editor(world._state, pytest.fail)
    editor.edit([Edit(Box((0, 0, 0), (1, 1, 1)), Fill(SAND))])
    editor.read_aside(lambda cells: go_on.wait(60) and cells.chunk(KEY)[0, 0, 0], seen.append)
    editor.edit([Edit(Box((0, 0, 0), (1, 1, 1)), Fill(BRICK))])
    wait_for(lambda: editor.poll() or not editor.writing)
    assert editor.busy and world._state.chunks.peek(KEY)[0, 0, 0] == BRICK
    go_on.set()
    wait_for(lambda: editor.poll() or seen)
    editor.close()
    assert seen == [SAND]


@pytest.mark.parametrize("material", ["brick", "air"])
def test_the_inside_of_a_large_edit_is_neither_generated_nor_encoded(
    tmp_path, monkeypatch, material
):
    made, cells = Counter(), Hills.cells
    with World.create(tmp_path, seed=1) as world:
        lo = np.array((80_384, 2560 if material == "brick" else -2560, -70_144))
        monkeypatch.setattr(
            Hills, "cells", lambda self, key: (made.update([key[0]]), cells(self, key))[1]
        )
        change = world._state.apply(Edit(Box(lo, lo + 512), Fill(BRICK * (material == "brick"))))
        assert (
            len(change.chunks) == 4096 and len({id(c.after) for c in change.chunks.values()}) <= 3
        )
        assert world.undo() and world.redo()
        world.flush()
        assert not made[0] + made[1] + made[2]
        assert set(world.extract(lo >> 4, (lo >> 4) + 32, 4)["material"].flat) == {
            BRICK * (material == "brick")
        }


points = st.tuples(*[st.integers(-70, 40)] * 3)
sizes = st.tuples(*[st.integers(1, 130)] * 3)
profile = st.sampled_from(
    [
        profiles.Cuboid(),
        profiles.Round(),
        profiles.Round(1),
        profiles.Shell(5),
        profiles.Shell(40),
        profiles.Slope(0, 1),
        profiles.Slope(2, -1),
        profiles.Slope(2, 0),
        profiles.Rod((3, 3, 3), (90, 60, 100), 5),
    ]
)
primitives = st.builds(
    lambda lo, size, kind: profiles.Primitive(lo, tuple(np.add(lo, size).tolist()), kind),
    points,
    sizes,
    profile,
)
shapes = (
    primitives
    | st.builds(Sphere, points, st.floats(0, 65))
    | st.builds(profiles.Mirrored, primitives, st.integers(0, 2), st.integers(-9, 9))
)


@settings(max_examples=150)
@given(shapes)
def test_coverage_agrees_with_the_mask(shape):
    lo, hi = shape.bounds()
    for key in chunks_in(lo, hi):
        box = (
            np.maximum(chunk_origin(key), lo).tolist(),
            np.minimum(np.add(chunk_origin(key), 32), hi).tolist(),
        )
        mask, coverage = shape.mask(*box), shape.coverage(*box)
        assert {Coverage.ALL: mask.all(), Coverage.NONE: not mask.any(), Coverage.SOME: True}[
            coverage
        ]


modes = st.sampled_from([Fill(0), Fill(3), Fill(BRICK), Fill(10), Place(BRICK), Paint(20), Dig()])


@settings(max_examples=12)
@given(
    st.sampled_from(["flat", "hills"]), st.lists(st.tuples(shapes, modes), min_size=1, max_size=3)
)
def test_the_shortcuts_of_large_edits_change_no_result(tmp_path_factory, terrain, edits):
    def states(many_chunks):
        with (
            pytest.MonkeyPatch.context() as patch,
            World.create(tmp_path_factory.mktemp("w"), 10, terrain) as world,
        ):
            for module in (draft, coarse):
                patch.setattr(module, "MANY_CHUNKS", many_chunks)
            seen = []
            for step in [
                *(lambda e=e: world._state.apply(Edit(*e)) for e in edits),
                world.undo,
                world.redo,
            ]:
                changed = bool(step())
                world.flush()
                seen.append(
                    (
                        changed,
                        world._state.database._query("SELECT * FROM chunks ORDER BY 1, 2, 3, 4"),
                    )
                )
            return seen

    assert states(many_chunks=0) == states(many_chunks=10**6)


@given(
    st.tuples(*[st.integers(-3, 3)] * 3),
    st.tuples(*[st.sampled_from([(0, 32), (0, 5), (9, 32), (4, 8)])] * 3),
)
def test_a_change_redraws_exactly_the_chunks_that_see_it(position, spans):
    lo, hi = zip(*spans, strict=True)
    key, expected = (0, *position), Counter()
    changed = ChunkChange(PRISTINE, Chunk(b""), ChangeKind.SHAPE, lo, hi)
    origin = np.array(chunk_origin(key))
    for chunk in chunks_in(origin + lo - 1, origin + hi + 1):
        expected[tile_of(chunk)] |= 1 << octant_of(chunk)
    assert Change(1, Cause.EDIT, {key: changed}).tiles == expected


def test_a_large_dig_and_a_partial_refill_in_one_step_are_both_made(world):
    world.fill(Box((0, -320, 0), (160, -160, 160)), "brick")
    lo, hi = (0, -320, 0), (160, -160, 160)
    world._state.apply(Edit(Box(lo, hi), Fill(0)), Edit(Box(lo, (160, -310, 160)), Fill(BRICK)))
    assert (world.extract(lo, hi)["material"] == BRICK).sum() == 160 * 10 * 160


def test_a_snapshot_that_is_being_read_keeps_no_later_change_alive(world):
    snapshot, first = world._state.snapshot(), weakref.ref(pour(world._state))
    pour(world._state, height=2)
    world.flush()
    assert snapshot.read([KEY])[KEY].pristine and first() is None


def test_a_write_outside_the_world_is_refused(world):
    with pytest.raises(ValueError, match="outside the world"):
        world._state.write({(0, 0, 20_000, 0): np.ones((32, 32, 32), np.uint32)})


def test_when_the_coarse_levels_fail_editing_pauses_and_the_voxels_can_be_rescued(
    world, home, monkeypatch
):
    with monkeypatch.context() as broken:
        broken.setattr(coarse, "paste_half", lambda *_: 1 / 0)
        world.fill(Box((0, 0, 0), (448, 448, 448)), "#123456")
        with pytest.raises(WorldError, match="cannot prepare"):
            world.fill(Box((0, 500, 0), (1, 501, 1)), "brick")
        world.save_copy(home / "rescued")
    with World.open(home / "rescued") as rescued:
        assert rescued.colors(rescued.extract((9, 9, 9), (10, 10, 10))).tobytes().hex() == "123456"


def test_a_world_that_is_collected_on_its_own_thread_is_saved(home, monkeypatch):
    catch_up = coarse.CoarseLevels.catch_up
    gc.disable()
    try:
        world = World.create(home / "w", terrain="flat")
        monkeypatch.setattr(upkeep, "BATCH_DELAY_S", 999)
        monkeypatch.setattr(
            coarse.CoarseLevels, "catch_up", lambda *a, **k: (gc.collect(), catch_up(*a, **k))
        )
        world.fill(Box((0, 0, 0), (1, 1, 1)), "brick")
        world.cycle, state = world, world._state
        del world
        state.upkeep.wake(hurry=True)
        wait_for(lambda: state.closed)
    finally:
        gc.enable()
    assert describe(home / "w")["edited_chunks"] == 1


def test_an_edit_that_loses_the_race_with_close_is_refused(world):
    state = world._state
    world.close()
    with pytest.raises(WorldError, match="closed"):
        state.write({KEY: np.ones((32, 32, 32), np.uint32)})


def test_a_refusal_on_the_editors_thread_is_a_notice_and_a_bug_is_raised(world):
    notices = []
    with closing(Editor(world._state, notices.append)) as editor:
        editor.edit([Edit(Box((0, 0, 0), (2048, 2048, 2048)), Fill(3))])
        editor.run(lambda: np.ones(2) + np.ones(3))
        editor.finish()
        with pytest.raises(ValueError, match="broadcast"):
            editor.poll()
    assert len(notices) == 1 and "the limit is" in notices[0]
