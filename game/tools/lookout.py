"""Looks things up for the tools on a thread of its own, since reading the world may wait."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Generic, TypeVar

from engine.core.errors import Refusal, WorldError

K = TypeVar("K")
T = TypeVar("T")


class Lookout:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "lookout")
        self._newest: Future[Any] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._newest and not self._newest.done())

    def submit(self, work: Callable[[], T]) -> Future[T]:
        self._newest = self._thread.submit(work)
        return self._newest

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)


class Query(Generic[K, T]):
    """A question that is asked every frame, and worked out again whenever its key changes."""

    def __init__(self, lookout: Lookout) -> None:
        self.answered: K | None = None  # the key that the latest answer is for
        self._answer: T | None = None
        self._lookout = lookout
        self._pending: tuple[K, Future[T]] | None = None

    def ask(self, key: K, work: Callable[[], T]) -> T | None:
        """The latest answer, which may be to an earlier key. None if the work was refused."""
        if self._pending and self._pending[1].done():
            (self.answered, future), self._pending = self._pending, None
            refused = isinstance(future.exception(), Refusal | WorldError)
            self._answer = None if refused else future.result()
        if key != self.answered and not self._pending:
            self._pending = key, self._lookout.submit(work)
        return self._answer
