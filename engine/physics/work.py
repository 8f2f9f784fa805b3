"""Long work as a generator, so that it can be spread over many ticks."""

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
