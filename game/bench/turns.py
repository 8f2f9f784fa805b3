"""Measures several things by turns, so that a slow spell of the machine falls on all alike."""

import statistics
from collections.abc import Callable, Sequence
from typing import TypeVar

Subject = TypeVar("Subject")


def medians_by_turns(
    measure: Callable[[Subject], dict[str, float]], subjects: Sequence[Subject], turns: int
) -> list[dict[str, float]]:
    """For each subject, the median of each value that `measure` returns."""
    rounds = [[measure(subject) for subject in subjects] for _ in range(turns)]
    return [
        {name: statistics.median(result[name] for result in results) for name in results[0]}
        for results in zip(*rounds, strict=True)
    ]
