"""One-off jobs for the workers, such as the light around the camera or the mesh of a preview."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.streaming.jobs import Job
from engine.streaming.lifecycle import Record, State
from engine.streaming.queue import JobQueue


@dataclass(eq=False, slots=True)
class Errand(Record):
    job: Any = None
    then: Any = None


class Errands:
    """A job's key names its purpose. Only the latest job for a purpose is delivered."""

    def __init__(self, queue: JobQueue) -> None:
        self._queue = queue
        self._errands: dict[str, Errand] = {}

    def send(self, job: Job, then: Callable[[Any], None]) -> None:
        errand = self._errands.setdefault(job.key, Errand(job.key, 0, needed_within_sq=math.inf))
        errand.job, errand.then, errand.revision = job, then, job.revision
        self._queue.request(errand, self)

    def is_running(self, purpose: str) -> bool:
        return self._errands.get(purpose) in self._queue.owners

    def job_for(self, errand: Errand) -> Job:
        return errand.job

    def take(self, errand: Errand, result: Any) -> bool:
        errand.move(State.ACTIVE)
        errand.then(result)
        return True

    def give_up(self, errand: Errand) -> None:
        """Whoever sent it goes without."""
