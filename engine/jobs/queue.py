"""Takes resources from Queued to Generated: in order, once each, within budget, and never stale."""

import heapq
import itertools
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any, Protocol

from engine.jobs.lifecycle import Resource, State
from engine.jobs.messages import Failure, Job

MOST_FAILURES = 3


class JobBudgets(Protocol):
    @property
    def jobs_in_flight(self) -> int: ...

    @property
    def starts_per_frame(self) -> int: ...

    @property
    def uploads_per_frame(self) -> int: ...


class Runner(Protocol):
    def submit(self, job: Job, priority: tuple[int, float]) -> None: ...

    def finished(self) -> list[tuple[Job, Any]]:
        """Each job that has ended since the last call, with its result or a Failure."""


class Owner(Protocol):
    """Those who keep resources."""

    def job_for(self, resource: Any) -> Job: ...

    def take(self, resource: Any, result: Any) -> bool:
        """Use a result. False if there is no room for it yet."""

    def give_up(self, resource: Any) -> None: ...


class JobQueue:
    def __init__(self, runner: Runner, budgets: JobBudgets) -> None:
        self._runner, self._budgets = runner, budgets
        self.counters: Counter[str] = Counter()  # of what the workers did
        self.problems: deque[str] = deque()  # for the player; each is given once
        self._reported: set[str] = set()
        self.owners: dict[Resource, Owner] = {}  # every resource between Queued and Generated
        self._by_key: dict[Any, Resource] = {}
        self._queued: set[Resource] = set()
        self._heap: list[
            tuple[tuple[int, float], int, Resource]
        ] = []  # may hold withdrawn resources
        self._tickets = itertools.count()
        self._running: set[Any] = set()  # keys, which may have outlived their resources
        self._results: dict[Resource, Any] = {}
        self._started = 0  # in this frame
        self.stale_results = 0

    @property
    def in_flight(self) -> int:
        return len(self._running) + len(self._results)

    def request(self, resource: Resource, owner: Owner) -> None:
        """Ask for a resource as the world now is. One that is running is judged when it returns."""
        if resource.state not in (State.QUEUED, State.GENERATING, State.MESHING):
            self.owners[resource], self._by_key[resource.key] = owner, resource
            self._results.pop(resource, None)
            self._enqueue(resource)
        elif resource.state is State.QUEUED:
            self._push(resource)  # it may have become urgent

    def reorder(self) -> None:
        """Call when the resources' distances have changed."""
        self._heap = [
            (resource.priority(), next(self._tickets), resource)
            for resource in self.owners
            if resource in self._queued
        ]
        heapq.heapify(self._heap)

    def withdraw(self, resource: Resource) -> None:
        """Forget a request. The caller moves the resource on."""
        if self.owners.pop(resource, None) is not None:
            del self._by_key[resource.key]
            self._queued.discard(resource)
            self._results.pop(resource, None)

    def collect(self) -> None:
        """Begin a frame."""
        self._started = 0
        for job, result in self._runner.finished():
            self._running.remove(job.key)
            resource = self._by_key.get(job.key)
            if resource is None or resource.state is State.QUEUED:
                self.stale_results += 1
            elif job.revision < resource.revision:
                self.stale_results += 1
                self._enqueue(resource)
            elif isinstance(result, Failure):
                self._fail(resource, result)
            else:
                resource.move(State.GENERATED)
                resource.failures, self._results[resource] = 0, result

    def start(self, edits_only: bool = False) -> None:
        blocked = []
        while self._heap and self._started < self._budgets.starts_per_frame:
            resource = self._heap[0][2]
            if resource in self._queued and not self._may_start(resource, edits_only):
                break
            heapq.heappop(self._heap)
            if resource in self._queued and resource.key in self._running:
                blocked.append(resource)  # an abandoned job for the same key has yet to return
            elif resource in self._queued:
                self._queued.remove(resource)
                self._running.add(resource.key)
                resource.move(State.MESHING if resource.loaded else State.GENERATING)
                self._runner.submit(self.owners[resource].job_for(resource), resource.priority())
                self._started += 1
        for resource in blocked:
            self._push(resource)

    def deliver(self) -> Iterator[bool]:
        """Hand results to their owners, pausing after each to say whether it was of an edit."""
        ready = sorted(self._results, key=Resource.priority)
        for resource in itertools.islice(ready, self._budgets.uploads_per_frame):
            result = self._results.get(resource)
            if result is not None and self.owners[resource].take(resource, result):
                self.withdraw(resource)
                self.counters.update(result.counters)
                for problem in result.problems:
                    self._report(problem)
            yield resource.urgent

    def _may_start(self, resource: Resource, edits_only: bool) -> bool:
        most = self._budgets.jobs_in_flight
        if resource.urgent:
            return self.in_flight < most
        return not edits_only and self.in_flight < most - max(1, most // 4)  # the rest is for edits

    def _report(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self.problems.append(problem)

    def _enqueue(self, resource: Resource) -> None:
        resource.move(State.QUEUED)
        self._queued.add(resource)
        self._push(resource)

    def _push(self, resource: Resource) -> None:
        heapq.heappush(self._heap, (resource.priority(), next(self._tickets), resource))

    def _fail(self, resource: Resource, failure: Failure) -> None:
        resource.failures += 1
        if resource.failures < MOST_FAILURES:
            self._enqueue(resource)
            return
        owner = self.owners[resource]
        self.withdraw(resource)
        resource.move(State.ACTIVE if resource.loaded else State.UNLOADED)
        owner.give_up(resource)
        self._report(f"Part of the world could not be loaded: {failure.reason}")
