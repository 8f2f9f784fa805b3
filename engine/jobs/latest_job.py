"""One-off jobs for the workers, such as the light around the camera or the mesh of a preview."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from engine.jobs.lifecycle import Resource, State
from engine.jobs.messages import Job
from engine.jobs.queue import JobQueue


class LatestJob:
    """Sends jobs that supersede each other. Only the result of the latest reaches `then`."""

    def __init__(self, queue: JobQueue, purpose: str, then: Callable[[Any], None]) -> None:
        self._queue, self._then = queue, then
        self._resource = Resource(purpose, revision=0)
        self._job, self._started = Job(purpose), 0  # and the revision of the last one to start

    @property
    def running(self) -> bool:
        return self._resource in self._queue.owners

    def send(self, job: Job, as_if_at: float = 0.0) -> None:
        """It takes its turn among the tiles that are this many voxels away, or else goes first."""
        self._resource.distance_sq = as_if_at**2
        self._resource.revision += 1
        self._job = replace(job, key=self._resource.key, revision=self._resource.revision)
        self._queue.request(self._resource, self)

    def job_for(self, resource: Resource) -> Job:
        self._started = resource.revision
        return self._job

    def take(self, resource: Resource, result: Any) -> None:
        resource.move(State.ACTIVE)
        if self._started == resource.revision:
            self._then(result)
        else:  # a later job was sent while this result waited
            self._queue.request(resource, self)

    def give_up(self, resource: Resource) -> None:
        """`then` is not called, and the next `send` tries afresh."""
        resource.failures = 0
