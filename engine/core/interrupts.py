"""Keeps Ctrl+C from landing in the middle of a change to the world.

Python raises KeyboardInterrupt on the main thread, between any two instructions, and no other
thread ever gets it. So the main thread hands its work to another one, and only waits. It waits on
a bare lock, because an interrupt can leave a Condition, an Event or a Future locked for good.
"""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any, TypeVar

from engine.core.progress import Progress, no_progress

T = TypeVar("T")

_WAKE_S = 0.1  # on Windows, Ctrl+C does not end a wait for a lock


class _Cancelled(BaseException):
    """Unwinds work whose caller has been interrupted."""


class _Job:
    def __init__(self, work: Callable[[Progress], Any], progress: Progress) -> None:
        self.cancelled = False
        # The work, result and error are popped, so that the thread keeps nothing of them alive.
        self.results: list[Any] = []
        self.errors: list[BaseException] = []
        self._work, self._progress = [work], progress
        self._running = threading.Lock()
        self._running.acquire()

    def run(self) -> None:
        try:
            self.results.append(self._work.pop()(self._report))
        except BaseException as error:
            self.errors.append(error)
        self._running.release()

    def wait(self) -> None:
        while not self._running.acquire(timeout=_WAKE_S):
            pass

    def _report(self, share: float) -> None:
        if self.cancelled:
            raise _Cancelled
        self._progress(share)


class _Worker(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="shielded", daemon=True)
        self.jobs: SimpleQueue[_Job] = SimpleQueue()

    def run(self) -> None:
        while True:
            self.jobs.get().run()


_worker = _Worker()


def shielded(work: Callable[[Progress], T], progress: Progress = no_progress) -> T:
    """Call `work` where no interrupt can reach it, and return or raise what it does.

    An interrupt stops the work the next time that it reports progress, so it must report only where
    it is safe to stop. The interrupt is raised once the work has ended; a second one, at once.
    """
    if threading.current_thread() is not threading.main_thread() or not _start_worker():
        return work(progress)
    job = _Job(work, progress)
    try:
        _worker.jobs.put(job)
        job.wait()
    except BaseException:
        job.cancelled = True
        _worker.jobs.put(after := _Job(lambda _: None, no_progress))  # `job` may not be queued
        after.wait()
        job.results.clear()
        raise
    if job.errors:
        raise job.errors.pop()
    return job.results.pop()


def _start_worker() -> bool:
    """False if Python is exiting, and starts no more threads."""
    global _worker
    if not _worker.is_alive():  # at first, and in the child of a fork
        try:
            (_worker := _Worker()).start()
        except RuntimeError:
            return False
    return True
