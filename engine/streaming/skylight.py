"""Has the workers keep the boxes of sky light up to date around a camera."""

import math
from collections.abc import Callable

from engine.core.boxes import keys_in
from engine.core.coords import Key
from engine.jobs.latest_job import LatestJob
from engine.jobs.messages import SkyJob, SkyResult
from engine.jobs.queue import JobQueue
from engine.lighting import sky
from engine.state.world_state import WorldState
from engine.storage.chunk import Chunk
from engine.streaming.presence import Presence

DRIFT = 7  # cells that the camera may stray from the middle before a new box is made
_LEAST_PAUSE_S = 0.25
_EDIT_PAUSES_S = {5: 1.0, 7: 3.0, 9: 6.0, 11: 6.0}  # by level: few edits change a large box's light
# A box holds a worker for longer than a frame. So none is begun while the next of a run of clicks
# is likely: in this span after an edit.
_NEXT_CLICK_S = (0.07, 0.45)
_LONGEST_PAUSE_S = 1.0  # however the clicks go on
_SWAP_S = 0.12  # and this much longer for an edit that is being meshed


class Skylight:
    """It follows the feed of the coarse levels, which light is worked out from."""

    def __init__(
        self, state: WorldState, queue: JobQueue, show: Callable[[list[sky.SkyBox]], None]
    ) -> None:
        self._chunks, self._changes = state.chunks, state.coarse_feed.subscribe()
        self._job, self._show = LatestJob(queue, "sky light", self._take), show
        self._boxes: dict[int, sky.SkyBox] = {}  # by level
        self._corners = dict.fromkeys(sky.LEVELS, (0, 0, 0))  # of those that were last asked for
        self._outdated = set(sky.LEVELS)  # the world has changed in these since
        self._made_at = dict.fromkeys(sky.LEVELS, -math.inf)
        self._asked_at = self._edited_at = self._simulated_at = -math.inf

    @property
    def outdated(self) -> bool:
        return bool(self._outdated)

    def start_afresh(self) -> None:
        """Centre every box on the camera, so that the light does not depend on how it got there."""
        self._outdated, self._asked_at = set(sky.LEVELS), -math.inf
        self._made_at = dict.fromkeys(sky.LEVELS, -math.inf)

    def follow(self, camera: Presence, now: float, showing_edit: bool = False) -> None:
        self._follow_changes(now)
        if self._job.running or now < self._asked_at + _LEAST_PAUSE_S:
            return
        # A fast camera would outrun the smallest boxes, as it does the finest meshes.
        levels = [level for level in sky.LEVELS if level > 2 * camera.finest]
        strayed = {n for n in levels if sky.strays(camera.position, n, self._corners[n]) > DRIFT}
        simulated = self._simulated_at > self._asked_at > self._edited_at and not strayed
        clicking = _NEXT_CLICK_S[0] < now - self._edited_at < _NEXT_CLICK_S[1]
        overdue = now > self._asked_at + _LONGEST_PAUSE_S
        swapping = showing_edit and now <= self._asked_at + _LONGEST_PAUSE_S + _SWAP_S
        if swapping or ((simulated or clicking) and not overdue):  # sand changes in every tick
            return
        pause_over = {n for n in levels if now >= self._made_at[n] + _EDIT_PAUSES_S.get(n, 0)}
        if due := strayed | (self._outdated & pause_over):
            self._ask(levels := [n for n in reversed(levels) if n <= max(due)], camera)
            self._asked_at = now
            self._made_at.update(dict.fromkeys(levels, now))

    def _follow_changes(self, now: float) -> None:
        for change in self._changes.take():
            for level, corner in self._corners.items():
                if change.everywhere or keys_in(change.chunks, level, *sky.chunk_box(corner)):
                    self._outdated.add(level)
            if change.atomic:
                self._edited_at = now
            else:
                self._simulated_at = now

    def _ask(self, levels: list[int], camera: Presence) -> None:
        places = [(level, sky.corner_around(camera.position, level)) for level in levels]
        unsaved: dict[Key, Chunk] = {}
        for level, corner in places:
            unsaved |= self._chunks.unsaved(level, *sky.chunk_box(corner))
        outer = next((self._boxes[n] for n in sorted(self._boxes) if n > levels[0]), None)
        self._job.send(SkyJob(unsaved=unsaved, places=places, outer=outer))
        self._corners.update(places)
        self._outdated.difference_update(levels)

    def _take(self, result: SkyResult) -> None:
        self._boxes.update((box.level, box) for box in result.boxes)
        self._show(result.boxes)
