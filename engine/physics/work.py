"""Long work as a generator, so that it can be spread over many ticks."""

import time
from collections.abc import Generator
from typing import TypeVar

T = TypeVar("T")
Work = Generator[None, None, T]  # it yields wherever it can be paused, and returns its result


def finish(work: Work[T]) -> T:
    """Do some work in one go."""
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


def work_until(work: Work[T], deadline: float) -> T | None:
    """Do at least one step of some work. Returns its result, or None if there is more to do."""
    try:
        next(work)
        while time.perf_counter() < deadline:
            next(work)
    except StopIteration as end:
        return end.value
    return None
