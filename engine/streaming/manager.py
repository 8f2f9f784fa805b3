"""The streaming manager: presences in, meshes and voxels out, a small slice of work each frame."""

import itertools
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator

from engine.core.coords import CHUNK, PAGE_CHUNKS, VOXELS_PER_M
from engine.jobs.lifecycle import State
from engine.jobs.queue import JobQueue, Runner
from engine.state.change import Change
from engine.storage.store import Store
from engine.streaming.budgets import Budgets
from engine.streaming.lod_tree import Tiles
from engine.streaming.pages import Pages
from engine.streaming.presence import Presence
from engine.streaming.tile import Tile
from engine.streaming.uploads import Display, Uploads

_DONE = object()
_SWAP_S = 0.001  # kept for swapping an edit's meshes in, which cannot be split over frames


class Streamer:
    """It does no I/O of its own: the runner, the display and the clock are given to it."""

    def __init__(
        self,
        store: Store,
        runner: Runner,
        display: Display,
        budgets: Budgets,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self.presences: list[Presence] = []
        self.queue = JobQueue(runner, budgets)
        self.tiles = Tiles(store, self.queue, Uploads(display, budgets.mesh_mb << 20), clock)
        self.pages = Pages(store, self.queue, budgets, clock)
        self._store, self._display, self._clock = store, display, clock
        self._frame_ms = budgets.frame_ms
        self._frames = itertools.count()
        self._skipped = False  # a late frame does no tasks, but never two frames in a row

    def notify(self, change: Change) -> None:
        self.pages.notify(change)
        self.tiles.notify(change)

    def update(self, spent_ms: float = 0.0, player_idle: bool = False) -> None:
        """Do one frame's share: its budget, less what the frame has already spent.

        With `player_idle`, the player neither moves nor builds, and detail may come sooner.
        """
        budget_ms = self._frame_ms * (2 if player_idle else 1)
        self._work_until(self._clock() + (budget_ms - spent_ms) / 1000)
        self.queue.start()

    def catch_up(self) -> None:
        """Do all that needs no waiting. For loading screens, which have no game to run."""
        self._work_until(math.inf)
        while not self.tiles.selected:
            self._work_until(math.inf)
        self.queue.start()

    @property
    def _editors(self) -> list[Presence]:
        return [presence for presence in self.presences if presence.editor]

    def _work_until(self, deadline: float) -> None:
        viewers = [presence for presence in self.presences if presence.far_m]
        self.queue.collect()
        self.pages.select(self._editors)
        self.tiles.select(viewers)
        if self.tiles.showing_edit:
            self.queue.start(edits_only=True)  # so that the workers need not wait for the tasks
        self._skipped = (
            self._clock() > deadline and not self._skipped and not self.tiles.showing_edit
        )
        if not self._skipped:
            self._do_tasks(deadline)
        if self.tiles.showing_edit:
            self.tiles.select(viewers)  # a result may call for finer tiles of the same edit
        self.tiles.show_edit()

    def _do_tasks(self, deadline: float) -> None:
        """Edits go first. Then the kinds take turns, a different one first in each frame."""
        results = self.queue.deliver()
        while self.tiles.showing_edit and next(results, False):
            if self._clock() > deadline:
                return
        deadline -= _SWAP_S * self.tiles.showing_edit
        loading = results, self.tiles.settle(), self.pages.unpack_ahead(self._editors)
        unloading = self.tiles.unload(), self.pages.settle(), self._display.tidy()
        tasks: deque[Iterator[object]] = deque(loading + unloading)
        tasks.rotate(next(self._frames))
        while tasks:
            task = tasks.popleft()
            if next(task, _DONE) is not _DONE:
                tasks.append(task)
                if self._clock() > deadline:
                    return

    def has_core(self, presence: Presence) -> bool:
        """Whether a presence's core range is loaded, and the rest of its view at least roughly."""
        core_sq = (presence.core_m * VOXELS_PER_M) ** 2
        return (
            self.tiles.selected
            and (not presence.editor or self.pages.has_core(presence))
            and not any(
                resource.distance_sq <= max(core_sq, resource.needed_within_sq)
                for resource in self.queue.owners
                if isinstance(resource, Tile)
            )
        )

    @property
    def idle(self) -> bool:
        """Whether everything that is wanted is loaded and shown."""
        return self.tiles.selected and not self.tiles.showing_edit and not self.queue.owners

    def chunks_by_state(self) -> Counter[State]:
        counts: Counter[State] = Counter()
        for resources, chunks in ((self.tiles.tiles, 8), (self.pages.pages, PAGE_CHUNKS**3)):
            states = Counter(resource.state for resource in resources.values())
            counts.update({state: count * chunks for state, count in states.items()})
        return counts

    def memory(self) -> dict[str, int]:
        """Bytes in each tier."""
        return {
            "voxel arrays": self.pages.loaded_chunks * CHUNK**3 * 4,
            "compressed": self.pages.nbytes,
            "unsaved": self._store.unsaved_bytes(),
            "meshes": self.tiles.uploads.nbytes,
        }
