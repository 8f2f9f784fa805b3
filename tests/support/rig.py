"""A streaming manager with a fake clock and display, whose real jobs end when a test says."""

from contextlib import closing
from typing import ClassVar

import numpy as np

from engine import Box
from engine.core.coords import octant_of, tile_of
from engine.editing.modes import Edit
from engine.jobs.executor import JobExecutor, WorkerConfig
from engine.jobs.lifecycle import State
from engine.jobs.messages import Failure, TileJob
from engine.streaming.budgets import Budgets
from engine.streaming.manager import Streamer
from engine.streaming.presence import Presence


class Rig:
    """It is the manager's clock, runner and display."""

    executors: ClassVar = []  # those of the present test, which a fixture closes

    def __init__(self, world, budgets=None, mesher="greedy", **presence):
        self.state, self.now = getattr(world, "_state", world), 1.0
        self.config = WorkerConfig(self.state.folder, self.state.terrain, mesher)
        self.executor = JobExecutor(self.config)
        self.executors.append(self.executor)
        self.running, self.done, self.started, self.handles = [], [], [], []
        self._ages = {}
        self.streamer = Streamer(self.state, self, self, budgets or Budgets(), lambda: self.now)
        self.here = Presence((5, 80, 5), **{"far_m": 20, "core_m": 0.5, "detail": 1.5, **presence})
        self.streamer.presences.append(self.here)

    def close(self):
        """Let go of the world's database, which Windows will not delete while it is open."""
        self.executor.close()

    def submit(self, job, priority):
        assert job.key not in [
            other.key for other in self.running + [done for done, _ in self.done]
        ], "a duplicate"
        self.running.append(job)
        self.started.append((job, priority))

    def finished(self):
        done, self.done = self.done, []
        return done

    def upload(self, tile, mesh):
        self.handles.append(handle := {"key": tile, "mesh": mesh, "shown": 0})
        return handle

    def show(self, handle, octants, fade):
        handle["shown"] = octants

    def replace(self, old, new):
        new["shown"] = old["shown"]
        self.discard(old)

    def discard(self, handle):
        self.handles = [other for other in self.handles if other is not handle]

    def tidy(self):
        return iter(())

    def finish(self, job, fail=False):
        self.running = [other for other in self.running if other is not job]
        self.done.append((job, Failure("on purpose") if fail else self.executor.run(job)))

    def frame(self, seconds=0.05):
        self.now += seconds
        first = len(self.started)
        self.streamer.update()
        return self.started[first:]

    def settle(self):
        self.state.catch_up()
        for _ in range(3000):
            for job in self.running:
                self.finish(job)
            self.frame()
            if self.streamer.idle and not self.running:
                return self.frame(1)
        raise AssertionError("it never settles")

    def edit(self, lo, size, mode):
        self.state.apply(Edit(Box(lo, np.add(lo, size)), mode))
        self.state.catch_up()

    def simulate(self, voxel, look):
        """Change one voxel as physics does."""
        key = (0, *(n >> 5 for n in voxel))
        voxels = self.state.cells.chunk(key).copy()
        voxels[tuple(n % 32 for n in voxel)] = look
        self.state.write({key: voxels})

    def slow_frame(self, frames_a_job=2):
        """A frame in which the jobs that have run for long enough end."""
        for job in self.running:
            self._ages[id(job)] = self._ages.get(id(job), 0) + 1
            if self._ages[id(job)] >= frames_a_job:
                del self._ages[id(job)]
                self.finish(job)
        self.state.catch_up()
        self.frame(1 / 60)

    def drawing(self, x, y, z):
        """The tiles that have the job of drawing a voxel."""
        chunks = [(level, x >> level + 5, y >> level + 5, z >> level + 5) for level in range(14)]
        tiles = [
            (self.streamer.tiles.tiles.get(tile_of(chunk)), octant_of(chunk)) for chunk in chunks
        ]
        return [tile for tile, octant in tiles if tile and tile.shown >> octant & 1]

    def picture(self):
        return {
            (h["key"], n): h["mesh"]._octant(n)
            for h in self.handles
            for n in range(8)
            if h["shown"] >> n & 1
        }

    def assert_fresh(self):
        """What is shown is what a new worker would make of the world now."""
        self.state.flush()
        picture = self.picture()
        with closing(JobExecutor(self.config)) as fresh:
            for tile in self.streamer.tiles.tiles.values():
                assert tile.live or tile.state is not State.ACTIVE, (
                    "loaded, but never handed its space"
                )
                if tile.shown:
                    mesh = fresh.run(TileJob(tile.key, 0, {})).mesh
                    assert all(
                        picture.get((tile.key, n), b"") == mesh._octant(n)
                        for n in range(8)
                        if tile.shown >> n & 1
                    )
