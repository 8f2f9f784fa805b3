"""The manager, driven with a fake clock and display, and real jobs that end when the test says."""

import itertools
import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from engine import Box, World
from engine.core.errors import WorldError
from engine.editing.modes import Edit, Fill, Paint
from engine.jobs.executor import JobExecutor, WorkerConfig
from engine.jobs.lifecycle import MOVES, Resource, State, Tier
from engine.jobs.mesh_cache import FILE_NAME
from engine.jobs.messages import TileJob
from engine.state import upkeep
from engine.state.change import ChangeKind
from engine.storage.database import Database
from engine.streaming.budgets import Budgets
from engine.streaming.presence import Presence
from tests.support.rig import Rig


class Streaming(RuleBasedStateMachine):
    @initialize(jobs=st.sampled_from([2, 9, 64]), starts=st.sampled_from([3, 48]))
    def begin(self, jobs, starts):
        self.patch = pytest.MonkeyPatch()
        self.patch.setattr(upkeep, "BATCH_DELAY_S", 999)
        self.folder = Path(tempfile.mkdtemp())
        self.world = World.create(self.folder, terrain="flat")
        self.budgets = Budgets(64, 8, 16, 1, jobs, starts, 5, 2.0, 0.2, 0.2)
        self.rig, self.model = Rig(self.world, self.budgets), {}
        self.rig.settle()

    @rule(
        to=st.tuples(st.integers(-400, 400), st.integers(-20, 200), st.integers(-400, 400)),
        speed=st.sampled_from([0, 0, 1500]),
    )
    def move(self, to, speed):
        self.rig.here.position = to
        self.rig.here.set_speed(speed, 9)

    @rule(
        lo=st.tuples(*[st.integers(-70, 70)] * 3),
        size=st.integers(1, 30),
        look=st.sampled_from([0, 22, 29]),
    )
    def edit(self, lo, size, look):
        self.rig.state.apply(Edit(Box(lo, np.add(lo, size)), Fill(look)))

    @rule(voxel=st.tuples(*[st.integers(-70, 70)] * 3), look=st.sampled_from([0, 4]))
    def simulate(self, voxel, look):
        self.rig.simulate(voxel, look)

    @rule()
    def undo(self):
        self.rig.state.undo()

    @rule(saved=st.booleans())
    def announce(self, saved):
        """Until this, changes wait for their coarse levels, however many frames go by."""
        (self.rig.state.flush if saved else self.rig.state.catch_up)()

    @rule(x=st.integers(-60, 50), whole=st.booleans())
    def keep_changing(self, x, whole):
        """Every frame, with jobs that take two, until the picture has changed three times."""
        rig, pictures = self.rig, [self.rig.picture()]
        rig.here.position = (x, 40, 0)
        rig.here.set_speed(0, 9)
        for n in range(4000):
            look = (20, 21, 22, 23, 24)[n * n % 7 % 5]
            if whole:
                rig.edit((x, 0, 0), (3, 3, 3), Fill(look))
            else:
                rig.simulate((x, 0, 0), look)
            rig.slow_frame()
            if rig.drawing(x, 0, 0)[0].key[0] == 0:
                tile = rig.drawing(x, 0, 0)[0].key
                seen = {place: mesh for place, mesh in rig.picture().items() if place[0] == tile}
                pictures += [seen] * (seen != pictures[-1])
            if len(pictures) > 4:
                return
        raise AssertionError("the picture or its levels stopped changing")

    @rule(seed=st.integers(0, 999), frames=st.integers(1, 12), failing=st.booleans())
    def run(self, seed, frames, failing):
        rng, rig = random.Random(seed), self.rig
        for _ in range(frames):
            for job in rng.sample(
                rig.running, rng.randint(0, len(rig.running))
            ):  # late, and in any order
                resource = rig.streamer.queue._by_key.get(job.key)
                rig.finish(
                    job,
                    fail=failing and rng.random() < 0.2 and not (resource and resource.failures),
                )
            priorities = [priority for _, priority in rig.frame()]
            assert len(priorities) <= self.budgets.starts_per_frame
            urgent = [tier <= Tier.EDIT for tier, _ in priorities]
            loads = [tier for tier, _ in priorities if tier >= Tier.NEEDED]
            assert urgent == sorted(urgent, reverse=True) and loads == sorted(loads)
            self.holds()

    @invariant()
    def holds(self):
        rig, streamer = self.rig, self.rig.streamer
        assert streamer.queue.in_flight <= self.budgets.jobs_in_flight
        assert (
            streamer.tiles.uploads.nbytes
            == sum(handle["mesh"].nbytes for handle in rig.handles)
            <= 16 << 20
        )
        assert rig.state.chunks.array_count <= 64 and streamer.pages.nbytes <= 8 << 20
        for point in itertools.product((-65, -1, 31, 130), (-1, 40), (-33, 0, 100)):
            assert len(rig.drawing(*point)) == 1, "a gap or an overlap"
            key = (0, *(n >> 5 for n in point))
            assert (chunk := rig.state.chunks.peek(key)) is None or np.array_equal(
                chunk, rig.state.cells.chunk(key)
            )

    def teardown(self):
        if hasattr(self, "rig"):
            self.patch.undo()  # first, or a failure here would stall every later test
            self.rig.settle()
            self.rig.assert_fresh()
            self.rig.close()
            self.world.close()
            shutil.rmtree(self.folder)


TestStreaming = Streaming.TestCase
TestStreaming.settings = settings(max_examples=12, stateful_step_count=25)


def test_every_state_can_be_reached_and_other_moves_are_refused():
    assert len(State) == 8 and set(MOVES) == set().union(*MOVES.values()) == set(State)
    with pytest.raises(RuntimeError):
        Resource("a", 0).move(State.ACTIVE)


def test_loading_goes_from_the_inside_out_and_the_core_comes_first(world):
    rig = Rig(world, Budgets(jobs_in_flight=2), far_m=60, detail=2)
    while not rig.streamer.has_core(rig.here) or not rig.started:
        [rig.finish(job) for job in rig.running]
        rig.frame()
    assert not rig.streamer.idle and rig.drawing(5, -1, 5)[0].key[0] == 0
    rig.settle()
    for level in range(4):
        distances = [
            priority[1]
            for job, priority in rig.started
            if isinstance(job, TileJob) and job.key[0] == level
        ]
        assert len(distances) > 8 and distances == sorted(distances)


def test_all_the_tiles_of_an_edit_change_in_one_frame(world):
    rig = Rig(world)
    rig.settle()
    before = rig.picture()
    rig.edit((-9, -70, -9), (18, 80, 18), Fill(0))
    pictures = []
    while rig.frame() or rig.running or rig.streamer.showing_edit:
        pictures.append(rig.picture())
        [rig.finish(job) for job in rig.running[:1]]
    assert len(pictures) > 8 and all(picture in (before, pictures[-1]) for picture in pictures)
    assert rig.picture() != before
    rig.assert_fresh()


def test_editing_every_frame_with_late_results_ends_in_a_fresh_mesh(world):
    rig, rng, late, outdated = Rig(world), random.Random(3), [], 0
    rig.settle()
    for n in range(60):
        rig.edit((rng.randint(-40, 30), -5, rng.randint(-40, 30)), (9, 9, 9), Fill(22 * (n % 2)))
        rig.frame()
        [rig.finish(job) for job in rig.running]
        late, rig.done = rng.sample(late + rig.done, len(late + rig.done)), []
        rig.done, late = late[: (len(late) + 2) // 3], late[(len(late) + 2) // 3 :]
        outdated += sum(job.revision < 2 * n for job, _ in rig.done if isinstance(job, TileJob))
    rig.done += late
    rig.settle()
    rig.assert_fresh()
    assert outdated > 20


def test_every_level_shows_the_current_state_loaded_or_not(world):
    rig = Rig(world, far_m=256)
    for position, action in (
        ((5, 80, 5), 22),
        ((10_000, 80, 5), 0),
        ((10_000, 80, 5), None),
        ((5, 80, 5), None),
    ):
        rig.here.position = position
        rig.settle()
        before = rig.picture()
        if action is None:
            rig.state.undo()
        else:
            rig.edit((0, 0, 0), (100, 100, 100), Fill(action))
        rig.settle()
        assert rig.picture() != before
        rig.assert_fresh()


def test_laps_level_off_and_pacing_over_a_border_reloads_nothing(world):
    rig, sizes = Rig(world, Budgets(compress_after_s=0.5, drop_after_s=0.5), far_m=8), []
    for _ in range(50):
        for position in ((0, 80, 0), (90, 80, 0), (0, 80, 90)):
            rig.here.position = position
            rig.settle()
        sizes.append((len(rig.handles), len(rig.streamer.pages.pages), rig.streamer.memory()))
    assert sizes[-1] == sizes[2]
    for n in range(24):
        started = len(rig.started) if n == 4 else started if n > 4 else 0  # noqa: F821
        rig.here.position = (125 + 6 * (n % 2), 80, 0)
        rig.settle()
    assert len(rig.started) == started


def test_speed_gives_up_the_finest_levels_and_stopping_brings_them_back(world):
    rig, levels = Rig(world), []
    for metres_a_second in (5, 20, 100, 0):
        rig.here.set_speed(50 * metres_a_second, 9)
        rig.settle()
        levels.append(rig.drawing(5, -1, 5)[0].key[0])
    assert levels == [0, 2, 4, 0]


def test_faded_tiles_are_freed_even_if_loading_never_pauses(world):
    rig = Rig(world)
    rig.settle()
    rig.here.finest = 3
    rig.frame(0)
    rig.streamer.tiles.settle = lambda: itertools.repeat(None)
    rig.streamer._clock = itertools.count(step=0.0001).__next__  # so that each frame's budget ends
    for _ in range(100):
        rig.frame()
    assert min(handle["key"][0] for handle in rig.handles) == 3


def test_an_idle_players_frame_loads_for_twice_as_long_and_a_slow_one_for_its_share(world):
    def tasks_done(player_idle, frame_s=0.0):
        rig, done = Rig(world, Budgets(frame_ms=10)), itertools.count()

        def endless():
            while True:
                rig.now += 0.001
                yield next(done)

        rig.streamer.update(frame_s=frame_s)
        rig.tidy = endless
        rig.streamer.update(spent_ms=3.5, player_idle=player_idle, frame_s=frame_s)
        return next(done)

    assert (tasks_done(player_idle=False), tasks_done(player_idle=True)) == (7, 17)
    assert (tasks_done(False, frame_s=1 / 40), tasks_done(False, frame_s=1 / 14)) == (7, 37)


def test_tiles_that_were_fading_out_come_back(world):
    rig = Rig(world)
    rig.settle()
    picture, started = rig.picture(), len(rig.started)
    for finest in (3, 0):
        rig.here.finest = finest
        for _ in range(6):
            rig.frame(0.001)
    assert rig.picture() == picture and len(rig.started) == started


def test_several_presences_each_get_their_detail(world):
    rig = Rig(world)
    rig.streamer.presences.append(
        other := Presence((-5_000_000, 80, 0), far_m=10, loads_voxels=False)
    )
    rig.settle()
    assert [rig.drawing(x, -1, 0)[0].key[0] for x in (5, -5_000_000)] == [0, 0] and not rig.drawing(
        90_000_00, -1, 0
    )
    assert (
        rig.streamer.has_core(other) and rig.state.chunks.peek((0, -5_000_000 >> 5, 2, 0)) is None
    )


def test_a_small_mesh_budget_drops_detail_without_thrashing(tmp_path):
    with World.create(tmp_path, seed=1) as world:
        rig = Rig(world, Budgets(mesh_mb=16), far_m=1000, detail=3)
        rig.here.position = (80_500, 490, -70_000)
        rig.settle()
        started = len(rig.started)
        for _ in range(10):
            rig.frame(5)
        assert (
            rig.streamer.tiles.scale.value < 1
            and 8 << 20 < rig.streamer.tiles.uploads.nbytes <= 16 << 20
        )
        assert len(rig.started) == started


def commits_failing():
    """Edits stay unsaved meanwhile, on any system."""
    return mock.patch.object(Database, "write", side_effect=WorldError("the disk is full"))


def test_an_idle_page_is_compressed_then_saved_then_dropped(world):
    rig = Rig(world, Budgets(compress_after_s=10, drop_after_s=20))
    rig.here.position = (5, 5, 5)
    rig.settle()
    pages, page = rig.streamer.pages, rig.streamer.pages.pages[0, -1, 0]
    key, chunks, changes = (0, 0, -1, 0), rig.state.chunks, rig.state.feed.subscribe()
    with commits_failing():
        rig.edit((0, -1, 0), (5, 1, 5), Paint(22))
        rig.edit((9, -1, 0), (5, 1, 5), Fill(0))
        kinds = [change.chunks[key].kind for change in changes.take()]
        assert kinds == [ChangeKind.MATERIAL, ChangeKind.SHAPE]
        assert chunks.peek(key)[0, 31, 0] == 22
        rig.frame(99)
        assert page.locked and not chunks.is_compressed(key)
        rig.here.position, states = (9000, 80, 0), []
        for seconds in (0, 9, 2, 18, 2, 99):
            rig.frame(seconds)
            states.append((page.state.name, not chunks.is_compressed(key)))
        assert (
            states
            == [("ACTIVE", True)] * 2 + [("PENDING_UNLOAD", False)] * 2 + [("SAVING", False)] * 2
        )
    world.flush()
    rig.frame()
    assert page.state is State.UNLOADED and (0, -1, 0) not in pages.pages
    assert chunks.peek(key) is None


def test_a_chunk_that_is_still_being_saved_is_there_on_return(world):
    rig = Rig(world, Budgets(compress_after_s=0, drop_after_s=0))
    rig.here.position = (9000, 5, 5)
    rig.settle()
    with commits_failing():
        rig.edit((0, -1, 0), (5, 1, 5), Fill(22))
        rig.here.position = (5, 5, 5)
        rig.settle()
        assert rig.state.chunks.peek((0, 0, -1, 0))[0, 31, 0] == 22
    rig.assert_fresh()


def test_a_visitor_reads_no_voxels_the_second_time_and_the_cache_is_disposable(world, home):
    def visit(most_mb=256):
        rig = Rig(world, loads_voxels=False)
        rig.executor = JobExecutor(
            WorkerConfig(rig.config.folder, rig.config.terrain, "greedy", most_mb, True)
        )
        rig.settle()
        rig.executor.close()
        counters = rig.streamer.queue.counters
        return rig.picture(), counters["chunks generated"] + counters["chunks read"]

    world.fill(Box((0, 0, 0), (9, 9, 9)), "brick")
    world.flush()
    (picture, first), cache = visit(), home / "w" / FILE_NAME
    assert first > 0 and visit() == (picture, 0)
    for harm in (
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"\x20\x00", b"\x21\x00"),
        lambda data: b"junk" * 999,
    ):
        cache.write_bytes(harm(cache.read_bytes()))
        assert visit()[0] == picture
    world.stamp((0, 9, 0), np.indices((64, 40, 64)).sum(axis=0) % 5 == 0, "stone")
    world.flush()
    assert visit(most_mb=1)[0] != picture and cache.stat().st_size <= 1 << 20


@pytest.mark.parametrize(
    ("budget", "words"),
    [
        ({"loaded_chunks": 8}, "a character and its aim"),
        ({"jobs_in_flight": 1}, "for edits"),
        ({"frame_ms": -1}, "frame_ms"),
    ],
)
def test_a_senseless_budget_is_refused_with_the_reason(budget, words):
    with pytest.raises(ValueError, match=words):
        Budgets(**budget)


def test_a_job_that_always_fails_is_reported_once_and_leaves_no_gap(world):
    rig, bad = Rig(world), (0, 0, -1, 0)
    finish = rig.finish
    rig.finish = lambda job: finish(job, fail=job.key == bad)
    rig.settle()
    assert (
        Counter(job.key for job, _ in rig.started)[bad] == 3
        and len(rig.streamer.queue.problems) == 1
    )
    assert [tile.key[0] for tile in rig.drawing(5, -1, 5)] == [1]


def test_a_tile_that_is_wholly_beyond_the_view_still_takes_over_from_its_parent():
    machine = Streaming()
    machine.begin(jobs=2, starts=3)
    machine.move(to=(-151, 0, 0), speed=0)
    machine.run(seed=0, frames=1, failing=False)
    machine.keep_changing(x=0, whole=False)
    machine.teardown()
