"""One-off jobs for the workers, such as the light around the camera or the mesh of a preview."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from engine.streaming.jobs import Job
from engine.streaming.lifecycle import Record, State
from engine.streaming.queue import JobQueue


class Errand:
    """One purpose that jobs are sent for. Only the result of the latest reaches `then`."""

    def __init__(self, queue: JobQueue, purpose: str, then: Callable[[Any], None]) -> None:
        self._queue, self._then = queue, then
        self._record = Record(purpose, revision=0, needed_within_sq=math.inf)
        self._job = Job(purpose)

    @property
    def running(self) -> bool:
        return self._record in self._queue.owners

    def send(self, job: Job) -> None:
        self._record.revision += 1
        self._job = replace(job, key=self._record.key, revision=self._record.revision)
        self._queue.request(self._record, self)

    def job_for(self, record: Record) -> Job:
        return self._job

    def take(self, record: Record, result: Any) -> bool:
        record.move(State.ACTIVE)
        self._then(result)
        return True

    def give_up(self, record: Record) -> None:
        """Whoever sent it goes without."""
