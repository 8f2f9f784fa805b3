"""Gives a game's writer a thread of its own, so that no frame waits for an edit."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from engine.core.coords import TOP_LEVEL, Float3, Int3, chunks_in, int3
from engine.core.errors import Cancelled, Refusal, WorldError, describe_error
from engine.core.progress import Progress
from engine.editing.modes import Edit
from engine.state.cells import Cells
from engine.state.change import Change, Label, Stroke
from engine.state.world_state import WorldState

T = TypeVar("T")

_Pending = deque[tuple[Future[Any], Callable[[Any], None]]]


class Editor:
    """Edits run on the writer's thread, in order. Files are read and written on a second thread.

    Each piece of work has a `then`, which `poll` calls with its result.
    """

    def __init__(self, state: WorldState, on_refusal: Callable[[str], None]) -> None:
        self.progress = 0.0  # of the work being done
        self.state, self._on_refusal = state, on_refusal
        self._writer, self._aside = ThreadPoolExecutor(1, "editor"), ThreadPoolExecutor(1, "files")
        self._writing: _Pending = deque()
        self._working_aside: _Pending = deque()
        self._cancels = 0  # calls of `cancel`: a write stops once this has grown
        self._anticipated_at: Float3 = (math.inf,) * 3
        self._anticipating: Future[Any] | None = None

    @property
    def writing(self) -> bool:
        return bool(self._writing)

    @property
    def busy(self) -> bool:
        return bool(self._writing or self._working_aside)

    def edit(
        self, edits: Sequence[Edit], stroke: Stroke | None = None, label: Label | None = None
    ) -> None:
        self.change(
            lambda report: self.state.apply(*edits, stroke=stroke, label=label, progress=report)
        )

    def change(
        self,
        write: Callable[[Progress], Change | None],
        then: Callable[[Change | None], None] = lambda _: None,
    ) -> None:
        """Make a write that the player is waiting to see, and can cancel."""
        cancels = self._cancels

        def progress(share: float) -> None:
            if self._cancels != cancels:
                raise Cancelled("Cancelled")
            self.progress = share

        def work() -> Change | None:
            progress(0.0)
            if change := write(progress):
                self.state.hurry(change)
            return change

        self.run(work, then)

    def cancel(self) -> None:
        """Call off the writes that are not made yet."""
        self._cancels += 1

    def run(self, work: Callable[[], T], then: Callable[[T], None] = lambda _: None) -> None:
        """Do some work as the writer, after the edits so far and before any later one."""

        def locked() -> T:
            self.progress = 0.0
            with self.state.lock:
                return work()

        self._writing.append((self._writer.submit(locked), then))

    def prepare(self, work: Callable[[], object]) -> None:
        """Have later edits wait for some work, which does not itself count as being busy."""
        self._writer.submit(work)

    def run_aside(self, work: Callable[[], T], then: Callable[[T], None] = lambda _: None) -> None:
        """Do some work that edits need not wait for."""
        self._working_aside.append((self._aside.submit(work), then))

    def run_after_edits(self, work: Callable[[], T], then: Callable[[T], None]) -> None:
        """As `run_aside`, but not before the edits so far have been made."""
        made = [future for future, _ in self._writing]

        def later() -> T:
            wait(made)
            return work()

        self.run_aside(later, then)

    def read_aside(self, work: Callable[[Cells], T], then: Callable[[T], None]) -> None:
        """As `run_aside`, on a `snapshot`."""
        cells = self.snapshot()
        self.run_aside(lambda: work(cells.result()), then)

    def snapshot(self) -> Future[Cells]:
        """The world as the edits so far leave it, whatever edits follow. For one thread."""
        return self._writer.submit(lambda: Cells(self.state.pristine, self.state.snapshot().read))

    def anticipate(self, near: Int3) -> None:
        """Generate, while there is nothing else to do, what an edit near a voxel would need."""
        idle = not self._writing and (not self._anticipating or self._anticipating.done())
        if idle and math.dist(near, self._anticipated_at) > 8:
            self._anticipated_at = near
            self._anticipating = self._writer.submit(self._generate_near, near)

    def poll(self) -> None:
        """On the caller's thread, act on all the work that has finished. A bug is raised."""
        for pending in (self._writing, self._working_aside):
            while pending and pending[0][0].done():
                future, then = pending.popleft()
                if isinstance(error := future.exception(), Refusal | WorldError | OSError):
                    self._on_refusal(describe_error(error))
                else:
                    then(future.result())

    def finish(self, most_s: float | None = None) -> None:
        """Wait for all the work that was asked for."""
        wait([future for future, _ in (*self._writing, *self._working_aside)], most_s)

    def close(self) -> None:
        self._aside.shutdown()
        self._writer.shutdown()

    def set_progress(self, share: float) -> None:
        self.progress = share

    def _generate_near(self, near: Int3) -> None:
        for level in range(TOP_LEVEL + 1):
            lo = int3((n - 12) >> level for n in near)
            hi = int3(((n + 13) >> level) + 1 for n in near)
            for key in chunks_in(lo, hi, level):
                if self._writing:
                    return
                self.state.pristine.filling(key)
                self.state.pristine.cells(key)
