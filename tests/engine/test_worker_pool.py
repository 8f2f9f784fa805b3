"""Real worker processes, and the ways in which they die."""

import multiprocessing
import os
import subprocess
import sys
import threading
from contextlib import ExitStack, closing
from multiprocessing.connection import Connection
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from engine import World
from engine.core.background import CONTEXT
from engine.jobs import pool as pool_module
from engine.jobs.executor import WorkerConfig
from engine.jobs.lifecycle import Tier
from engine.jobs.messages import Failure, ModelJob, TileJob, TileResult
from engine.jobs.pool import KEEPS_DYING, WorkerPool
from engine.jobs.worker import start_spare
from engine.streaming.budgets import Budgets
from engine.streaming.manager import Streamer
from tests.support.rig import Rig
from tests.support.window import ROOT, all_gone, wait_for

SMALL_JOB = TileJob((0, 0, -1, 0))
LARGE_JOB = ModelJob(looks=np.zeros((128, 128, 128), np.uint16))  # more than a pipe holds


def config_of(world):
    return WorkerConfig(world._state.folder, world._state.terrain)


def close_or_give_up(pool):
    closer = threading.Thread(target=pool.close, daemon=True)
    closer.start()
    wait_for(lambda: not closer.is_alive(), "the pool to close")


@pytest.fixture
def starting_pool(world, tmp_path):
    """Its first worker stays at its start, before it has taken its end of the pipe.

    Until a worker takes that end, Windows keeps a copy in the parent. Elsewhere we keep one.
    """
    (tmp_path / "sitecustomize.py").write_text("import time; time.sleep(300)")
    make_pipe = CONTEXT.Pipe

    def make_pipe_and_copy():
        ours, theirs = make_pipe()
        cleanup.enter_context(Connection(os.dup(theirs.fileno())))
        return ours, theirs

    with ExitStack() as cleanup:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PYTHONPATH", str(tmp_path))
            if sys.platform != "win32":
                patch.setattr(CONTEXT, "Pipe", make_pipe_and_copy)
            pool = WorkerPool(config_of(world), 1)
        yield pool
    close_or_give_up(pool)


def hand_over(pool, job):
    pool.submit(job, (Tier.EDIT, 0))
    wait_for(lambda: not pool._waiting)


@pytest.mark.parametrize("job", [SMALL_JOB, LARGE_JOB], ids=["small job", "large job"])
def test_a_pool_closes_while_its_worker_is_still_starting(starting_pool, job):
    worker = psutil.Process(starting_pool.processes[0].pid)
    hand_over(starting_pool, job)
    close_or_give_up(starting_pool)
    all_gone([worker])


@pytest.mark.parametrize("job", [SMALL_JOB, LARGE_JOB], ids=["small job", "large job"])
def test_a_worker_that_dies_at_its_start_is_replaced(starting_pool, job):
    hand_over(starting_pool, job)
    starting_pool.processes[0].kill()
    assert wait_for(starting_pool.finished)[0][1] == Failure(KEEPS_DYING)
    hand_over(starting_pool, SMALL_JOB)
    assert isinstance(wait_for(starting_pool.finished)[0][1], TileResult)


def test_a_worker_that_dies_with_a_large_job_half_read_fails_that_job(world):
    with closing(WorkerPool(config_of(world), 1)) as pool:
        hand_over(pool, SMALL_JOB)
        wait_for(pool.finished)
        (worker := psutil.Process(pool.processes[0].pid)).suspend()
        hand_over(pool, LARGE_JOB)
        worker.kill()
        assert wait_for(pool.finished)[0][1] == Failure(KEEPS_DYING)


def test_a_worker_that_was_started_ahead_serves_the_next_pool_alone(world):
    before = set(multiprocessing.active_children())
    start_spare()
    (spare,) = set(multiprocessing.active_children()) - before
    with closing(WorkerPool(config_of(world), 2)) as pool:
        assert pool.processes[0] is spare and pool.processes[1] is not spare
    start_spare()
    with closing(WorkerPool(config_of(world), 1)) as pool:
        hand_over(pool, SMALL_JOB)
        assert isinstance(wait_for(pool.finished)[0][1], TileResult)
    assert not spare.is_alive()


def test_starting_a_worker_ahead_imports_nothing_heavy():
    code = "import sys, game.cli; print({'numpy', 'numba', 'click'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_the_pause_for_an_edit_ends_on_time_though_the_system_clock_ticks_slowly(monkeypatch):
    """On Windows before Python 3.13, `time.monotonic` ticks every 15.6 ms."""
    now, tick = 100.0, 1 / 64
    clocks = SimpleNamespace(perf_counter=lambda: now, monotonic=lambda: now // tick * tick)
    monkeypatch.setattr(pool_module, "time", clocks)
    monkeypatch.setattr(WorkerPool, "_spawn", lambda *_: None)
    monkeypatch.setattr(WorkerPool, "_feed", lambda *_: None)
    pool = WorkerPool(None, 1)
    for _ in range(2):
        pool.submit(SMALL_JOB, (Tier.REST, 0))
    pool.expect_edit()
    now += pool_module._QUIET_S + 0.001
    monkeypatch.setattr(pool._changed, "wait", lambda left_s: pytest.fail(f"{left_s} s too long"))
    assert len(pool._next_batch()) == 2


def test_real_workers_are_replaced_when_killed_and_survive_a_job_that_raises(tmp_path):
    with World.create(tmp_path, seed=1) as world:
        rig = Rig(world, far_m=200)
        pool = WorkerPool(rig.config, 2)
        streamer = Streamer(rig.state, pool, rig, Budgets())
        streamer.presences.append(rig.here)
        killed = []
        for made in (5, 60):
            wait_for(lambda: (streamer.update(), streamer.queue.counters["meshes made"] > made)[1])  # noqa: B023
            killed.append(psutil.Process(pool.processes[len(killed)].pid))
            killed[-1].kill()
        wait_for(lambda: (streamer.update(), streamer.idle)[1])
        assert not streamer.queue.problems and all(
            tile.loaded for tile in streamer.tiles.tiles.values()
        )
        pool.submit(TileJob((0, "x", 0, 0), 0, {}), (0, 0))
        assert isinstance(wait_for(pool.finished)[0][1], Failure)
        workers = [psutil.Process(process.pid) for process in pool.processes]
        pool.close()
        all_gone(workers + killed)


def test_a_worker_that_cannot_be_started_again_fails_its_jobs_until_it_can(world, monkeypatch):
    def out_of_memory(_):
        raise OSError(12, "Cannot allocate memory")

    def result():
        pool.submit(TileJob((0, 0, -1, 0)), (0, 0))
        return wait_for(pool.finished)[0][1]

    with closing(WorkerPool(config_of(world), 1)) as pool:
        monkeypatch.setattr(pool, "_spawn", out_of_memory)
        pool.processes[0].kill()
        assert isinstance(result(), Failure) and isinstance(result(), Failure)
        monkeypatch.undo()
        wait_for(lambda: not isinstance(result(), Failure))
