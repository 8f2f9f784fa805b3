"""Runs work on a world in a thread of its own, in order, so that no frame waits for an edit."""

import math
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from engine.core.coords import Float3, Int3, chunks_in, int3
from engine.core.errors import WorldError, describe_error
from engine.editing.modes import Edit
from engine.state.change import Change
from engine.state.history import Stroke
from engine.state.world_state import WorldState

T = TypeVar("T")
_ANTICIPATED_LEVELS = 7


class Editor:
    def __init__(
        self,
        state: WorldState,
        on_change: Callable[[Change], None],
        on_refusal: Callable[[str], None],
    ) -> None:
        self.progress = 0.0  # of the edit being made
        self.state, self._on_change, self._on_refusal = state, on_change, on_refusal
        self._thread = ThreadPoolExecutor(1, "editor")
        self._pending: deque[tuple[Future[Any], Callable[[Any], None]]] = deque()
        self._guessed_at: Float3 = (math.inf,) * 3
        self._guess: Future[Any] = self._thread.submit(int)

    @property
    def busy(self) -> bool:
        return bool(self._pending)

    def run(self, work: Callable[[], T], then: Callable[[T], None] = lambda _: None) -> None:
        """Do some work with the world locked. `poll` hands its result to `then`."""

        def locked() -> T:
            self.progress = 0.0
            with self.state.lock:
                return work()

        self._pending.append((self._thread.submit(locked), then))

    def edit(self, make: Callable[[], list[Edit]], stroke: Stroke | None = None) -> None:
        """Apply edits, which are made on the editor's thread too."""
        apply, progress = self.state.apply, self.set_progress
        self.run(lambda: apply(*make(), stroke=stroke, progress=progress), self._changed)

    def undo(self, then: Callable[[bool], None]) -> None:
        """`then` is told whether there was a step to take."""
        self._swap_step(self.state.undo, then)

    def redo(self, then: Callable[[bool], None]) -> None:
        self._swap_step(self.state.redo, then)

    def _swap_step(self, swap: Callable[..., Change | None], then: Callable[[bool], None]) -> None:

        def done(change: Change | None) -> None:
            self._changed(change)
            then(change is not None)

        self.run(lambda: swap(self.set_progress), done)

    def anticipate(self, near: Int3) -> None:
        """Generate, while there is nothing else to do, what an edit near a voxel would need."""
        if math.dist(near, self._guessed_at) > 8 and not self._pending and self._guess.done():
            self._guessed_at, self._guess = near, self._thread.submit(self._generate_near, near)

    def poll(self) -> None:
        """On the caller's thread, act on all the work that has finished."""
        while self._pending and self._pending[0][0].done():
            future, then = self._pending.popleft()
            if isinstance(error := future.exception(), ValueError | WorldError | OSError):
                self._on_refusal(describe_error(error))
            else:
                then(future.result())

    def finish(self, most_s: float | None = None) -> None:
        """Wait for all the work that was asked for."""
        wait([future for future, _ in self._pending], most_s)

    def close(self) -> None:
        self._thread.shutdown()

    def set_progress(self, share: float) -> None:
        self.progress = share

    def _generate_near(self, near: Int3) -> None:
        for level in range(_ANTICIPATED_LEVELS):
            lo, hi = int3(n - 12 >> level for n in near), int3((n + 13 >> level) + 1 for n in near)
            for key in chunks_in(lo, hi, level):
                if self._pending:
                    return
                with self.state.lock:
                    self.state.cells.pristine(key)

    def _changed(self, change: Change | None) -> None:
        if change is not None:
            self._on_change(change)
