"""Takes resources from Queued to Generated: in order, once each, and within budget.

Urgent jobs, for collision and for a player's edit, go before all others and have slots kept for
them. The rest are *loads*, nearest first, and *refreshes* of tiles that keep changing, oldest
first. Those two take turns, so neither can starve the other.
"""

import heapq
import itertools
import math
from collections import Counter, deque
from collections.abc import Iterator
from typing import Any, Protocol

from engine.jobs.lifecycle import Resource, State, Tier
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
    """Whoever keeps a kind of resource."""

    def job_for(self, resource: Any) -> Job: ...

    def take(self, resource: Any, result: Any) -> None:
        """Use a result. The resource has left the queue, and may be requested again."""

    def give_up(self, resource: Any) -> None:
        """Its job has failed too often."""


class JobQueue:
    def __init__(self, runner: Runner, budgets: JobBudgets) -> None:
        self._runner, self._budgets = runner, budgets
        self.counters: Counter[str] = Counter()  # of what the workers did
        self.problems: deque[str] = deque()  # for the player; each is given once
        self._reported: set[str] = set()
        self.owners: dict[Resource, Owner] = {}  # every resource between Queued and Generated
        self._by_key: dict[Any, Resource] = {}
        self._queued: set[Resource] = set()
        self._heap: list[tuple[tuple[int, float], int, Resource]] = []  # may hold withdrawn ones
        self._tickets = itertools.count()
        self._refreshes: dict[Resource, None] = {}  # queued, the oldest first
        self._wave: list[Resource] = []  # the refreshes that were started last
        self._start_refreshes_first = self._deliver_refresh_next = True
        self._running: set[Any] = set()  # keys, which may have outlived their resources
        self._results: dict[Resource, Any] = {}
        self._started = self._delivered = 0  # in this frame
        # A result that was read from a later commit than this waits: a visitor may lack its colors.
        self.known_revision = math.inf

    @property
    def in_flight(self) -> int:
        return len(self._running) + len(self._results)

    def request(self, resource: Resource, owner: Owner) -> None:
        """Ask for a resource as the world now is. One that is under way is left to finish."""
        if resource not in self.owners:
            self.owners[resource], self._by_key[resource.key] = owner, resource
            self._enqueue(resource)
        elif resource.state is State.QUEUED:
            self._push(resource)  # its tier may have changed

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
            self._refreshes.pop(resource, None)
            self._results.pop(resource, None)

    def renew_budgets(self) -> None:
        """Call once a frame."""
        self._started = self._delivered = 0

    def collect(self) -> None:
        for job, result in self._runner.finished():
            self._running.remove(job.key)
            resource = self._by_key.get(job.key)
            if resource is None or resource.state is State.QUEUED:
                continue  # it was withdrawn meanwhile
            if job.revision < resource.revision:
                self._enqueue(resource)
            elif isinstance(result, Failure):
                self._fail(resource, result)
            else:
                resource.move(State.GENERATED)
                resource.failures, self._results[resource] = 0, result

    def start(self, urgent_only: bool = False) -> None:
        most = self._budgets.jobs_in_flight
        reserved = max(1, most // 4)  # slots that loads may not take
        self._start_from_heap(Tier.EDIT, most)
        if urgent_only:
            return
        if self._start_refreshes_first and self._start_wave(reserved):
            self._start_refreshes_first = False
        if self._start_from_heap(Tier.REST, most - reserved):
            self._start_refreshes_first = True
        self._start_wave(reserved)

    def deliver(self, lowest: Tier = Tier.REST) -> Iterator[None]:
        """Hand the results down to a tier to their owners, pausing after each."""
        ready = [
            resource
            for resource, result in self._results.items()
            if resource.tier <= lowest and result.saved_revision <= self.known_revision
        ]
        ready.sort(key=Resource.priority, reverse=True)
        refreshes = [resource for resource in ready if resource.tier is Tier.REFRESH]
        others = [resource for resource in ready if resource.tier is not Tier.REFRESH]
        while (refreshes or others) and self._delivered < self._budgets.uploads_per_frame:
            urgent = others and others[-1].tier <= Tier.EDIT
            refresh = not others or (bool(refreshes) and self._deliver_refresh_next and not urgent)
            resource = (refreshes if refresh else others).pop()
            if (result := self._results.get(resource)) is None:
                continue  # it was withdrawn during a pause
            if not urgent:
                self._deliver_refresh_next = not refresh
            owner, self._delivered = self.owners[resource], self._delivered + 1
            self.withdraw(resource)
            owner.take(resource, result)
            self.counters.update(result.counters)
            for problem in result.problems:
                self.report(problem)
            yield

    def report(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self.problems.append(problem)

    def report_failure(self, failure: Failure) -> None:
        self.report(f"Part of the world could not be loaded: {failure.reason}")

    def _has_room(self, most_in_flight: int) -> bool:
        return self._started < self._budgets.starts_per_frame and self.in_flight < most_in_flight

    def _start_from_heap(self, lowest: Tier, most_in_flight: int) -> bool:
        """Returns whether it started any."""
        blocked, before = [], self._started
        while self._heap and self._has_room(most_in_flight) and self._heap[0][0][0] <= lowest:
            resource = heapq.heappop(self._heap)[2]
            if resource in self._queued and resource.key in self._running:
                blocked.append(resource)  # an abandoned job for the same key has yet to return
            elif resource in self._queued:
                self._start(resource)
        for resource in blocked:
            self._push(resource)
        return self._started > before

    def _start_wave(self, size: int) -> bool:
        """Refreshes start together, once the last ones are in. Loads get the workers in between."""
        if any(r.state in (State.MESHING, State.GENERATED) for r in self._wave):
            return False
        self._wave = []
        for resource in list(itertools.islice(self._refreshes, size)):
            if self._has_room(self._budgets.jobs_in_flight) and resource.key not in self._running:
                self._wave.append(resource)
                self._start(resource)
        return bool(self._wave)

    def _start(self, resource: Resource) -> None:
        self._queued.discard(resource)
        self._refreshes.pop(resource, None)
        self._running.add(resource.key)
        resource.move(State.MESHING if resource.loaded else State.GENERATING)
        self._runner.submit(self.owners[resource].job_for(resource), resource.priority())
        self._started += 1

    def _enqueue(self, resource: Resource) -> None:
        resource.move(State.QUEUED)
        self._push(resource)

    def _push(self, resource: Resource) -> None:
        if resource.tier is Tier.REFRESH:
            self._queued.discard(resource)
            self._refreshes[resource] = None
        else:
            self._refreshes.pop(resource, None)
            self._queued.add(resource)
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
        self.report_failure(failure)
