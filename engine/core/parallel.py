"""Spreads a long list of work over a few threads. It pays where kernels release the GIL."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_HELPERS = min((os.cpu_count() or 2) - 1, 2)  # more would only queue for the GIL
_pool = ThreadPoolExecutor(max(_HELPERS, 1), "parallel")


def core_count() -> int:
    """Of those that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 2


def parallel_map(work: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """Like `map`, on this thread and any helpers that are free. The first error ends all of it."""
    results: list[Any] = [None] * len(items)
    waiting = deque(enumerate(items))

    def drain() -> None:
        try:
            while True:
                try:
                    n, item = waiting.popleft()
                except IndexError:
                    return
                results[n] = work(item)
        finally:
            waiting.clear()

    helpers = []
    with suppress(RuntimeError):  # Python is exiting, and starts no more threads
        for _ in range(min(_HELPERS, len(items) - 1)):
            helpers.append(_pool.submit(drain))
    try:
        drain()
    finally:
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    for error in filter(None, errors):
        raise error
    return results
