"""Has the workers keep a box of sky and lamp light up to date around a camera."""

import math
from collections.abc import Callable

from engine.core.boxes import keys_in
from engine.core.coords import Int3
from engine.jobs.latest_job import LatestJob
from engine.jobs.messages import LightJob, LightResult
from engine.jobs.queue import JobQueue
from engine.lighting import volume
from engine.state.world_state import WorldState
from engine.streaming.presence import Presence

DRIFT = 7  # cells that the camera may stray from the middle before a new box is made
_LEAST_PAUSE_S = 0.25
# A box holds a worker for longer than a frame. So none is begun while the next of a run of clicks
# is likely: in this span after an edit.
_NEXT_CLICK_S = (0.07, 0.45)
_LONGEST_PAUSE_S = 1.0  # however the clicks go on
_SWAP_S = 0.12  # and this much longer for an edit that is being meshed
_LIT_LEVELS = 2  # a camera too fast for these levels would outrun its light as well


class Lighting:
    """It follows the feed of the coarse levels, which light is worked out from."""

    def __init__(
        self, state: WorldState, queue: JobQueue, show: Callable[[LightResult], None]
    ) -> None:
        self.outdated = True  # the world has changed since the last box was asked for
        self._chunks, self._changes = state.chunks, state.coarse_feed.subscribe()
        self._job = LatestJob(queue, "light", show)
        self._corner: Int3 = (0, 0, 0)
        self._asked_at = self._edited_at = self._simulated_at = -math.inf

    def follow(self, camera: Presence, now: float, showing_edit: bool = False) -> None:
        box = volume.chunk_box(self._corner)
        for change in self._changes.take():
            self.outdated |= change.everywhere or bool(keys_in(change.chunks, volume.LEVEL, *box))
            if change.atomic:
                self._edited_at = now
            else:
                self._simulated_at = now
        strayed = volume.strays(camera.position, self._corner) > DRIFT
        simulated = self._simulated_at > self._asked_at > self._edited_at and not strayed
        pause_s = _LONGEST_PAUSE_S if simulated else _LEAST_PAUSE_S  # sand changes in every tick
        resting = self._job.running or now < self._asked_at + pause_s
        clicking = _NEXT_CLICK_S[0] < now - self._edited_at < _NEXT_CLICK_S[1]
        overdue = now > self._asked_at + _LONGEST_PAUSE_S
        swapping = showing_edit and now <= self._asked_at + _LONGEST_PAUSE_S + _SWAP_S
        if resting or swapping or (clicking and not overdue) or camera.finest >= _LIT_LEVELS:
            return
        if self.outdated or strayed:
            corner = volume.corner_around(camera.position)
            unsaved = self._chunks.unsaved(volume.LEVEL, *volume.chunk_box(corner))
            self._job.send(LightJob(unsaved=unsaved, corner=corner))
            self._corner, self._asked_at, self.outdated = corner, now, False
