"""Worker processes: one private pipe each, and one thread here that feeds it.

The threads do all the waiting, so a full pipe or a dead worker never stalls a frame. A shared
queue, as in ProcessPoolExecutor, can hang for good when a worker is killed while writing to it.
"""

import heapq
import itertools
import math
import threading
import time
from collections import deque
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any

from engine.core.parallel import core_count
from engine.jobs.executor import WorkerConfig
from engine.jobs.lifecycle import Tier
from engine.jobs.messages import BoundsJob, Failure, Job, TileJob
from engine.jobs.worker import start_worker

KEEPS_DYING = "a worker process keeps dying"
_BATCH, _BATCH_WHILE_EDITING = 7, 3  # an edit may have to wait for a batch of tiles
_EDITING_LASTS_S = 3.0
# Timed with perf_counter: on Windows before Python 3.13, monotonic ticks only every 15.6 ms.
_QUIET_S, _QUIET_EVERY_S = 0.022, 0.1


def default_worker_count() -> int:
    """Half the cores are left for the game. Past six workers, uploading is the bottleneck."""
    return max(1, min(6, core_count() // 2))


class WorkerPool:
    def __init__(self, config: WorkerConfig, count: int) -> None:
        self._config = config
        self._waiting: list[tuple[tuple[int, float], int, Job]] = []
        self._finished: deque[tuple[Job, Any]] = deque()
        self._order = itertools.count()
        self._changed = threading.Condition()
        self._closing, self._quiet_until = False, 0.0
        self.deaths = 0  # since the last job that ended well
        self.processes: list[BaseProcess | None] = [None] * count
        self._threads = [
            threading.Thread(target=self._feed, args=(n, self._spawn(n)), daemon=True)
            for n in range(count)
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Job, priority: tuple[int, float]) -> None:
        with self._changed:
            heapq.heappush(self._waiting, (priority, next(self._order), job))
            self._changed.notify()

    def expect_edit(self) -> None:
        """Start nothing else for a moment, so that a worker is free when the edit's jobs come."""
        now = time.perf_counter()
        if now > self._quiet_until + _QUIET_EVERY_S:
            self._quiet_until = now + _QUIET_S

    def finished(self) -> list[tuple[Job, Any]]:
        return [self._finished.popleft() for _ in range(len(self._finished))]

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
            for process in filter(None, self.processes):
                process.kill()  # they hold nothing that needs saving
        for thread in self._threads:
            thread.join()

    def _spawn(self, n: int) -> Any:
        self.processes[n], pipe = start_worker()
        with suppress(OSError):  # it has died already, which its first job will find out
            pipe.send(self._config)
        return pipe

    def _urgent_is_waiting(self) -> bool:
        return any(tier <= Tier.EDIT for (tier, _), _, _ in self._waiting[:1])

    def _next_batch(self) -> list[Job]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._closing)
            if (quiet_s := self._quiet_until - time.perf_counter()) > 0:
                self._changed.wait_for(self._urgent_is_waiting, quiet_s)
                self._changed.wait_for(lambda: self._waiting or self._closing)
            editing = time.perf_counter() < self._quiet_until + _EDITING_LASTS_S
            fair = math.ceil(len(self._waiting) / len(self.processes))
            share = min(_BATCH_WHILE_EDITING if editing else _BATCH, fair)
            batch: list[Job] = []
            while len(batch) < share and not self._closing:
                quiet = time.perf_counter() < self._quiet_until
                if batch and quiet and not self._urgent_is_waiting():
                    break  # an edit's jobs are about to come
                batch.append(heapq.heappop(self._waiting)[2])
                if not isinstance(batch[-1], TileJob | BoundsJob):
                    break  # other jobs take as long as a batch of tiles
            return batch

    def _feed(self, n: int, pipe: Any) -> None:
        started = False
        while batch := self._next_batch():
            try:
                if not started:
                    self._wait_for_start(n, pipe)
                    started = True
                pipe.send(batch)
                while batch:
                    result = pipe.recv()
                    self._finished.append((batch.pop(0), result))
                    self.deaths = 0
            except (EOFError, OSError):
                pipe, started = self._replace(n, pipe, batch), False
        self._bury(n, pipe)

    def _wait_for_start(self, n: int, pipe: Any) -> None:
        """Raises EOFError if the worker dies first. From then on its death breaks the pipe.

        On Windows this process holds the worker's end until the worker takes it. If it never
        does, the pipe stays open, and a `send` or a `recv` would wait for ever.
        """
        process = self.processes[n]
        assert process is not None
        if pipe not in wait([pipe, process.sentinel]):
            raise EOFError
        pipe.recv_bytes()

    def _bury(self, n: int, pipe: Any) -> None:
        pipe.close()
        if process := self.processes[n]:
            process.kill()
            process.join()

    def _replace(self, n: int, pipe: Any, unanswered: list[Job]) -> Any:
        """Start a new worker. Only the job that the old one was doing counts as failed."""
        self._bury(n, pipe)
        self.deaths += 1
        self._finished.append((unanswered[0], Failure(KEEPS_DYING)))
        for job in unanswered[1:]:
            self.submit(job, (Tier.EDIT, 0.0))
        with self._changed:
            if self._changed.wait_for(lambda: self._closing, min(0.05 * self.deaths**2, 2)):
                return pipe
        try:
            return self._spawn(n)
        except OSError:  # out of memory, say: the closed pipe fails the next job, and we try again
            return pipe
