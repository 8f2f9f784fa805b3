"""Has the workers keep the backdrop, and the player's surroundings, up to date."""

import math
from collections.abc import Callable

from engine.core.boxes import keys_in
from engine.core.coords import VOXELS_PER_M, Float3
from engine.jobs.latest_job import LatestJob
from engine.jobs.overview_jobs import (
    BackdropJob,
    BackdropResult,
    SurroundingsJob,
    SurroundingsResult,
    surroundings_box,
)
from engine.jobs.queue import JobQueue
from engine.overview.surroundings import Surroundings
from engine.state.world_state import WorldState

_BACKDROP_STEPS = 5  # in a view distance. Its middle is on a grid of these
_STRIDE = 2 * VOXELS_PER_M  # after moving this far, the player has new surroundings
_MOVING_PAUSE_S, _EDITING_PAUSE_S = 0.7, 3.0


class BackdropFollower:
    def __init__(self, queue: JobQueue, show: Callable[[BackdropResult], None]) -> None:
        self._job, self._asked = (
            LatestJob(queue, "backdrop", show),
            BackdropJob(middle=(0, 0), view=0),
        )

    def follow(self, eye: Float3, view_m: float) -> None:
        view = view_m * VOXELS_PER_M
        step = round(view / _BACKDROP_STEPS)
        middle = round(eye[0] / step) * step, round(eye[2] / step) * step
        if (middle, view) != (self._asked.middle, self._asked.view) and not self._job.running:
            self._asked = BackdropJob(middle=middle, view=view)
            self._job.send(self._asked)


class SurroundingsFollower:
    def __init__(self, state: WorldState, queue: JobQueue) -> None:
        self.latest = Surroundings()
        self._chunks, self._changes = state.chunks, state.coarse_feed.subscribe()
        self._job = LatestJob(queue, "surroundings", self._take)
        self._eye: Float3 | None = None  # that was last asked about
        self._asked_at, self._changed_at, self._outdated = -math.inf, -math.inf, False

    def follow(self, eye: Float3, now: float, wanted: bool = True) -> None:
        """Call in each frame, even if they are not `wanted`."""
        for change in self._changes.take():
            near = self._eye and keys_in(change.chunks, *surroundings_box(self._eye))
            if near or change.everywhere:
                self._outdated = True
                # A run of clicks is left to finish, so that none of them waits for a worker.
                self._changed_at = now if change.atomic else self._changed_at
        moved = self._eye is None or math.dist(eye, self._eye) > _STRIDE
        pause_over = now > max(self._asked_at, self._changed_at) + _EDITING_PAUSE_S
        due = (moved and now > self._asked_at + _MOVING_PAUSE_S) or (self._outdated and pause_over)
        if wanted and due and not self._job.running:
            self._eye, self._asked_at, self._outdated = eye, now, False
            unsaved = self._chunks.unsaved(*surroundings_box(eye))
            self._job.send(SurroundingsJob(unsaved=unsaved, eye=eye))

    def _take(self, result: SurroundingsResult) -> None:
        self.latest = result.surroundings
