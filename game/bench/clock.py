"""The clock that times the work of a frame."""

import time
from collections.abc import Callable

_FINE_TICK_S = 0.0005


def work_clock() -> Callable[[], float]:
    """This thread's CPU time, or elapsed time if the system counts CPU time too coarsely.

    Windows counts it in ticks of 15.6 ms, so a frame would take either none or a whole tick.
    Elapsed time includes any wait for another thread, so it can only overstate the work.
    """
    tick_s = min(_next_tick_s(time.thread_time) for _ in range(3))
    return time.thread_time if tick_s < _FINE_TICK_S else time.perf_counter


def _next_tick_s(clock: Callable[[], float]) -> float:
    """Measured, since `time.get_clock_info` gives the unit, which on Windows is 100 ns."""
    before = clock()
    while (now := clock()) == before:
        pass
    return now - before
