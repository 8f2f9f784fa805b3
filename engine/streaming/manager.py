"""The streaming manager: presences in, meshes and voxels out, a small slice of work each frame."""

import itertools
import math
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator

from engine.core.coords import CHUNK, PAGE_CHUNKS, VOXELS_PER_M
from engine.jobs.lifecycle import State, Tier
from engine.jobs.queue import JobQueue, Runner
from engine.state.world_state import WorldState
from engine.streaming.budgets import Budgets
from engine.streaming.clearance import Clearance
from engine.streaming.lod_tree import LodTree, Tile
from engine.streaming.pages import Pages
from engine.streaming.pieces import MovingPieces
from engine.streaming.presence import Presence
from engine.streaming.uploads import Display, Uploads

_DONE = object()
_USUAL_FRAME_S, _MOST_FRAMES = 1 / 60, 8  # a longer frame gets the budget of so many usual ones
_SLOW_FRAME_S = 1 / 50
_START_S = 0.0004  # kept for starting jobs, which comes last
_LEAST_EDIT_S = 0.0015  # an edit's meshes get this long in even a late frame: the player is waiting
_SWAP_S = 0.001  # kept for swapping an edit's meshes in, which cannot be split over frames


class Streamer:
    """It does no I/O of its own: the runner, the display and the clock are given to it."""

    def __init__(
        self,
        state: WorldState,
        runner: Runner,
        display: Display,
        budgets: Budgets,
        clock: Callable[[], float] = time.perf_counter,
    ) -> None:
        self.presences: list[Presence] = []
        self.queue, self._snapshot = JobQueue(runner, budgets), state.moving_snapshot()
        uploads = Uploads(display, budgets.mesh_mb << 20)
        self.tiles = LodTree(self._snapshot, self.queue, uploads, clock)
        self.clearance = Clearance(state, self.queue)
        self.pages = Pages(state, self.queue, self.clearance, budgets, clock)
        self.pieces = MovingPieces(state, self.queue)
        self.shown_revision = self._snapshot.revision  # of what is drawn
        self._state, self._display, self._clock = state, display, clock
        self._frame_ms = budgets.frame_ms
        self._last_spent_ms = self._last_frame_s = 0.0
        self._frames = itertools.count()
        self._skipped = False  # a late frame does no tasks, but never two frames in a row

    @property
    def showing_edit(self) -> bool:
        """Whether a player's edit is still on its way to the display."""
        return self._state.edited_at > self.shown_revision

    @property
    def idle(self) -> bool:
        """Whether everything that is wanted is loaded and shown, as it now is."""
        working = (
            self.tiles.swapping
            or self.tiles.starving
            or self.queue.owners
            or not self.tiles.settled
        )
        revision = self._state.feed.revision
        return not (working or self._snapshot.behind or self._state.coarse_feed.revision < revision)

    def update(
        self, spent_ms: float = 0.0, player_idle: bool = False, frame_s: float = 0.0
    ) -> None:
        """Do one frame's share: its budget, less what the frame has already spent.

        With `player_idle`, the player neither moves nor builds, and detail may come sooner.
        `frame_s` is how long frames take: a slow machine spends the same share of its time loading.
        """
        # The lesser of two frames' times is what is usual, and not a hitch.
        usual_ms, usual_s = min(spent_ms, self._last_spent_ms), min(frame_s, self._last_frame_s)
        self._last_spent_ms, self._last_frame_s = spent_ms, frame_s
        frames = min(max(int(usual_s / _USUAL_FRAME_S), 1), _MOST_FRAMES)
        budget_ms = self._frame_ms * frames * (2 if player_idle else 1)
        # Where the rest of every frame uses the budget up, counting that would starve loading.
        if usual_ms > budget_ms * (0.6 if usual_s > _SLOW_FRAME_S else 1):
            spent_ms -= usual_ms
        self._work_until(self._clock() + (budget_ms - spent_ms) / 1000 - _START_S)
        self.queue.start()
        self.queue.renew_budgets()

    def take_collision_results(self) -> None:
        """However late the frame is: they cost little, and a character cannot move without them.

        `update` does this too, but a character that moves first would get them a frame late.
        """
        self.queue.collect()
        self.queue.known_revision = self._state.known_revision
        self.pages.follow_changes()
        self.clearance.follow_changes()
        for _ in self.queue.deliver(Tier.COLLISION):
            pass

    def catch_up(self) -> None:
        """Do all that needs no waiting. For loading screens, which have no game to run."""
        self._work_until(math.inf)
        while not self.tiles.settled:
            self.queue.renew_budgets()
            self._work_until(math.inf)
        self.queue.start()
        self.queue.renew_budgets()

    def has_core(self, presence: Presence) -> bool:
        """Whether a presence's core range is loaded, and the rest of its view at least roughly."""
        core_sq = (presence.core_m * VOXELS_PER_M) ** 2
        return (
            self.tiles.settled
            and (not presence.loads_voxels or self.pages.has_core(presence))
            and not any(
                resource.distance_sq <= max(core_sq, resource.needed_within_sq)
                for resource in self.queue.owners
                if isinstance(resource, Tile) and not resource.loaded
            )
        )

    def chunks_by_state(self) -> Counter[State]:
        counts: Counter[State] = Counter()
        for resources, chunks in ((self.tiles.tiles, 8), (self.pages.pages, PAGE_CHUNKS**3)):
            states = Counter(resource.state for resource in resources.values())
            counts.update({state: count * chunks for state, count in states.items()})
        return counts

    def memory(self) -> dict[str, int]:
        """Bytes in each tier."""
        return {
            "voxel arrays": self._state.chunks.array_count * CHUNK**3 * 4,
            "compressed": self.pages.nbytes,
            "unsaved": self._state.store.unsaved_bytes,
            "meshes": self.tiles.uploads.nbytes,
        }

    @property
    def _viewers(self) -> list[Presence]:
        return [presence for presence in self.presences if presence.far_m]

    def _work_until(self, deadline: float) -> None:
        self.take_collision_results()
        while self._state.coarse.problems:
            self.queue.report(self._state.coarse.problems.popleft())
        editors = [presence for presence in self.presences if presence.loads_voxels]
        self.clearance.select(next((editor for editor in editors if editor.half_size), None))
        self.pages.select(editors)
        self.tiles.follow_changes()
        self.pieces.follow_changes()
        self.tiles.select(self._viewers)
        self.queue.start(urgent_only=True)  # so that the workers need not wait for the tasks
        self._skipped = self._clock() > deadline and not self._skipped and not self.tiles.swapping
        if not self._skipped:
            self._do_tasks(deadline)
        if self.tiles.swapping:
            self.tiles.select(self._viewers)  # a result may call for finer tiles of the same edit
        if self.pieces.are_ready(revision := self._snapshot.latest_revision):
            self.tiles.finish_swap()
        if not self.tiles.swapping:
            self.shown_revision = revision
        self.pieces.show(self.shown_revision)

    def _take_results(self) -> Iterator[None]:
        """Then ask at once for the finer tiles that they call for, which may be the nearest."""
        yield from self.queue.deliver()
        if not self.tiles.settled:
            self.tiles.select(self._viewers)
            yield from self.tiles.settle()

    def _do_tasks(self, deadline: float) -> None:
        """Edits go first. Then the kinds take turns, a different one first in each frame."""
        edit_deadline = max(deadline, self._clock() + _LEAST_EDIT_S)
        for _ in self.queue.deliver(Tier.EDIT):
            if self._clock() > edit_deadline:
                return
        deadline -= _SWAP_S * self.tiles.swapping
        loading = self._take_results(), self.tiles.settle(), self.pages.unpack_ahead()
        unloading = self.tiles.unload(), self.pages.settle(), self._display.tidy()
        tasks: deque[Iterator[object]] = deque(loading + unloading)
        tasks.rotate(next(self._frames))
        while tasks:
            task = tasks.popleft()
            if next(task, _DONE) is not _DONE:
                tasks.append(task)
                if self._clock() > deadline:
                    return
