"""Takes records from Queued to Generated: in order, once each, within budget, and never stale."""

import heapq
import itertools
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any, Protocol

from engine.streaming.budgets import Budgets
from engine.streaming.jobs import Failure, Job
from engine.streaming.lifecycle import Record, State

MOST_FAILURES = 3


class Runner(Protocol):
    def submit(self, job: Job, priority: tuple[int, float]) -> None: ...

    def finished(self) -> list[tuple[Job, Any]]:
        """Each job that has ended since the last call, with its result or a Failure."""


class Owner(Protocol):
    """Those who keep records."""

    def job_for(self, record: Any) -> Job: ...

    def take(self, record: Any, result: Any) -> bool:
        """Use a result. False if there is no room for it yet."""

    def give_up(self, record: Any) -> None: ...


class JobQueue:
    def __init__(self, runner: Runner, budgets: Budgets) -> None:
        self._runner, self._budgets = runner, budgets
        self.counters: Counter[str] = Counter()  # of what the workers did
        self.problems: deque[str] = deque()  # for the player; each is given once
        self._reported: set[str] = set()
        self.owners: dict[Record, Owner] = {}  # every record between Queued and Generated
        self._by_key: dict[Any, Record] = {}
        self._queued: set[Record] = set()
        self._heap: list[tuple[tuple[int, float], int, Record]] = []  # may hold withdrawn records
        self._tickets = itertools.count()
        self._running: set[Any] = set()  # keys, which may have outlived their records
        self._results: dict[Record, Any] = {}
        self._started = 0  # in this frame
        self.stale_results = 0

    @property
    def in_flight(self) -> int:
        return len(self._running) + len(self._results)

    def request(self, record: Record, owner: Owner) -> None:
        """Ask for a record as the world now is. One that is running is judged when it returns."""
        if record.state not in (State.QUEUED, State.GENERATING, State.MESHING):
            self.owners[record], self._by_key[record.key] = owner, record
            self._results.pop(record, None)
            self._enqueue(record)
        elif record.state is State.QUEUED:
            self._push(record)  # it may have become urgent

    def reorder(self) -> None:
        """Call when the records' distances have changed."""
        self._heap = [
            (record.priority(), next(self._tickets), record)
            for record in self.owners
            if record in self._queued
        ]
        heapq.heapify(self._heap)

    def withdraw(self, record: Record) -> None:
        """Forget a request. The caller moves the record on."""
        if self.owners.pop(record, None) is not None:
            del self._by_key[record.key]
            self._queued.discard(record)
            self._results.pop(record, None)

    def collect(self) -> None:
        """Begin a frame."""
        self._started = 0
        for job, result in self._runner.finished():
            self._running.remove(job.key)
            record = self._by_key.get(job.key)
            if record is None or record.state is State.QUEUED:
                self.stale_results += 1
            elif job.revision < record.revision:
                self.stale_results += 1
                self._enqueue(record)
            elif isinstance(result, Failure):
                self._fail(record, result)
            else:
                record.move(State.GENERATED)
                record.failures, self._results[record] = 0, result

    def start(self, edits_only: bool = False) -> None:
        blocked = []
        while self._heap and self._started < self._budgets.starts_per_frame:
            record = self._heap[0][2]
            if record in self._queued and not self._may_start(record, edits_only):
                break
            heapq.heappop(self._heap)
            if record in self._queued and record.key in self._running:
                blocked.append(record)  # an abandoned job for the same key has yet to return
            elif record in self._queued:
                self._queued.remove(record)
                self._running.add(record.key)
                record.move(State.MESHING if record.loaded else State.GENERATING)
                self._runner.submit(self.owners[record].job_for(record), record.priority())
                self._started += 1
        for record in blocked:
            self._push(record)

    def deliver(self) -> Iterator[bool]:
        """Hand results to their owners, pausing after each to say whether it was of an edit."""
        ready = sorted(self._results, key=Record.priority)
        for record in itertools.islice(ready, self._budgets.uploads_per_frame):
            result = self._results.get(record)
            if result is not None and self.owners[record].take(record, result):
                self.withdraw(record)
                self.counters.update(result.counters)
                for problem in result.problems:
                    self._report(problem)
            yield record.urgent

    def _may_start(self, record: Record, edits_only: bool) -> bool:
        most = self._budgets.jobs_in_flight
        if record.urgent:
            return self.in_flight < most
        return not edits_only and self.in_flight < most - max(1, most // 4)  # the rest is for edits

    def _report(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self.problems.append(problem)

    def _enqueue(self, record: Record) -> None:
        record.move(State.QUEUED)
        self._queued.add(record)
        self._push(record)

    def _push(self, record: Record) -> None:
        heapq.heappush(self._heap, (record.priority(), next(self._tickets), record))

    def _fail(self, record: Record, failure: Failure) -> None:
        record.failures += 1
        if record.failures < MOST_FAILURES:
            self._enqueue(record)
            return
        owner = self.owners[record]
        self.withdraw(record)
        record.move(State.ACTIVE if record.loaded else State.UNLOADED)
        owner.give_up(record)
        self._report(f"Part of the world could not be loaded: {failure.reason}")
