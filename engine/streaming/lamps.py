"""Has the workers find the lamps in a camera's view, nearest first, and keeps a table of them."""

import itertools
import math

import numpy as np

from engine.core.coords import CHUNK, VOXELS_PER_M, Float3, Key, int3, shifted
from engine.core.voxel import Array
from engine.jobs.latest_job import LatestJob
from engine.jobs.messages import LampsJob, LampsResult
from engine.jobs.queue import JobQueue
from engine.lighting.lamps import (
    LAMP_ROW,
    MIDDLE_SEARCH_LEVEL,
    SECTOR,
    SECTOR_LEVEL,
    TOP_SEARCH_LEVEL,
)
from engine.state.change import Change
from engine.state.world_state import WorldState
from engine.storage.chunk import Chunk
from engine.streaming.presence import Presence

MOST_LAMPS = 1528
_MOST_SEARCHED = 32  # chunks in one job
_STRIDE = 4 * VOXELS_PER_M  # a camera that has moved this far may have new lamps in view
_SIMULATED_PAUSE_S = 0.5  # between searches of what physics keeps changing
_GENERATED_REACH = 40 * VOXELS_PER_M  # generated lamps are many, so they are found only this near


def changed_chunks(change: Change) -> Array:
    """int64 [n, 3]: the level-0 chunks of a change of the coarse levels."""
    keys = np.array(list(change.voxel_chunks), np.int64) if change.voxel_chunks else change.keys
    return keys[keys[:, 0] == 0, 1:]


class LampSearch:
    """A lamp keeps its row of `lamps` for as long as it stays the same."""

    def __init__(self, state: WorldState, queue: JobQueue) -> None:
        self.lamps = np.zeros(MOST_LAMPS, LAMP_ROW)  # a free row has no power
        self.replaced: set[int] = set()  # rows that have changed; the caller clears it
        self._chunks, self._changes = state.chunks, state.coarse_feed.subscribe()
        self._job = LatestJob(queue, "lamps", self._take)
        self._rows: dict[Key, list[int]] = {}  # by sector
        self._free = list(reversed(range(MOST_LAMPS)))
        self._tops: set[Key] = set()  # the chunks that a search has begun from
        self._to_search: set[Key] = set()
        self._simulated: set[Key] = set()  # sectors that wait for `_simulated_due`
        self._simulated_due = -math.inf
        self._eye: Float3 = (math.inf,) * 3  # when it last chose what to search
        self._far, self._more = 0.0, True

    @property
    def idle(self) -> bool:
        return not (self._more or self._simulated or self._job.running)

    def follow(self, camera: Presence, now: float) -> None:
        self._follow_changes(now)
        far = camera.far_m * VOXELS_PER_M
        self._more |= far != self._far or math.dist(camera.position, self._eye) > _STRIDE
        if self._more and not self._job.running:
            self._eye, self._far = camera.position, far
            self._begin_at_the_top()
            chunks = self._nearest_to_search()
            self._to_search.difference_update(chunks)
            self._more = bool(chunks)
            if chunks:
                job = LampsJob(unsaved=self._unsaved(chunks), chunks=chunks)
                self._job.send(job, max(self._distances(chunks).min() - _GENERATED_REACH, 0))

    def _follow_changes(self, now: float) -> None:
        for change in self._changes.take():
            if change.everywhere:
                self._to_search |= self._tops | self._rows.keys()
            places = np.unique(changed_chunks(change) >> SECTOR_LEVEL, axis=0).tolist()
            waiting = self._to_search if change.atomic else self._simulated
            waiting.update((SECTOR_LEVEL, x, y, z) for x, y, z in places)
            self._more |= change.atomic
        if self._simulated and now >= self._simulated_due:
            self._to_search |= self._simulated
            self._simulated, self._simulated_due, self._more = set(), now + _SIMULATED_PAUSE_S, True

    def _begin_at_the_top(self) -> None:
        for level, reach in (
            (TOP_SEARCH_LEVEL, self._far),
            (MIDDLE_SEARCH_LEVEL, _GENERATED_REACH),
        ):
            lo, hi = (
                int3((p + way * reach) // (CHUNK << level) for p in self._eye) for way in (-1, 1)
            )
            x, y, z = map(range, lo, shifted(hi, (1, 1, 1)))
            tops = set(itertools.product((level,), x, y, z))
            self._to_search |= tops - self._tops
            self._tops |= tops

    def _distances(self, chunks: list[Key]) -> Array:
        keys = np.array(chunks, np.int64).reshape(-1, 4)
        widths = CHUNK << keys[:, :1]
        outside = abs((keys[:, 1:] + 0.5) * widths - self._eye) - widths / 2
        return np.linalg.norm(np.maximum(outside, 0), axis=1)

    def _nearest_to_search(self) -> list[Key]:
        """With the table nearly full, only what is nearer than its farthest lamps."""
        chunks, far = list(self._to_search), self._far
        if len(self._free) < MOST_LAMPS // 32:
            far = min(far, self._distances(list(self._rows)).max() - SECTOR)
        distances = self._distances(chunks)
        nearest = distances.argsort()[:_MOST_SEARCHED].tolist()
        return [chunks[n] for n in nearest if distances[n] <= far or chunks[n] in self._rows]

    def _unsaved(self, chunks: list[Key]) -> dict[Key, Chunk]:
        """Of sectors alone, since one that changes is searched whatever the larger chunks say."""
        unsaved: dict[Key, Chunk] = {}
        for level, *place in chunks:
            if level == SECTOR_LEVEL:
                for each_level, count in ((level, 1), (0, 1 << level)):
                    lo = int3(n * count for n in place)
                    unsaved |= self._chunks.unsaved(each_level, lo, shifted(lo, (count,) * 3))
        return unsaved

    def _take(self, result: LampsResult) -> None:
        self._to_search.update(result.to_search)
        for sector, found in result.sectors.items():
            if self.lamps[self._rows.get(sector, [])].tobytes() == found.tobytes():
                continue
            self._forget(sector)
            while len(found) > len(self._free):
                held = list(self._rows)
                self._forget(farthest := held[self._distances(held).argmax()])
                self._to_search.add(farthest)
            if len(found):
                self._rows[sector] = rows = [self._free.pop() for _ in found]
                self.lamps[rows] = found
                self.replaced.update(rows)

    def _forget(self, sector: Key) -> None:
        rows = self._rows.pop(sector, [])
        self.lamps["power"][rows] = 0
        self._free += reversed(rows)
        self.replaced.update(rows)
