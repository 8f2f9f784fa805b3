"""Compiles kernels into the cache in other processes, side by side.

A process that compiles stutters, and keeps 200 MB afterwards. So the game and its workers wait for
these instead, and only ever load what they have made.
"""

import os
import threading
from collections.abc import Callable, Hashable, Sequence
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

import psutil
from numba.core.compiler import Flags

from engine.core.background import CONTEXT, become_background_process
from engine.core.jit import CACHE_FOLDERS
from engine.core.parallel import core_count

# The stages. Those after the first wait for `go_on`, and the last runs at a low priority.
FIRST, SOON, LATER = range(3)
_MOST_PROCESSES = 4
_POLL_S = 0.02


class Load(NamedTuple):
    """A module's function that calls some kernels, and so loads them or compiles them."""

    function: Callable[..., None]
    compile_s: float  # roughly, for sharing the work out
    stage: int
    arguments: tuple[Hashable, ...] = ()

    @property
    def name(self) -> str:
        return "-".join(map(str, (self.function.__name__, *self.arguments)))

    def __call__(self) -> None:
        self.function(*self.arguments)


class Compiler:
    """It starts at once on those loads that the cache lacks, in their order."""

    def __init__(self, loads: Sequence[Load]) -> None:
        self.loads = loads
        lanes: list[list[Load]] = [[] for _ in range(min(core_count(), _MOST_PROCESSES))]
        for load in (each for each in loads if not CACHE_FOLDERS.has_mark(each.name)):
            min(lanes, key=lambda lane: sum(each.compile_s for each in lane)).append(load)
        self._processes: dict[Load, BaseProcess] = {}  # of those not known to be done
        self._closed, self._lock = threading.Event(), threading.Lock()
        waiting, self._holding = CONTEXT.Pipe(duplex=False)
        for lane in filter(None, lanes):
            process = CONTEXT.Process(target=_run, args=(lane, waiting), daemon=True)
            process.start()
            self._processes |= dict.fromkeys(lane, process)
        self._started = set(self._processes.values())
        waiting.close()
        if core_count() > _MOST_PROCESSES:
            self.go_on()

    def go_on(self) -> None:
        """Call once the first stage has served, and the cores can be spared."""
        self._holding.close()

    def has(self, *loads: Load) -> bool:
        """One that has failed counts too: whoever calls its kernels then compiles them."""
        with self._lock:
            for load in self._processes.keys() & loads:
                if CACHE_FOLDERS.has_mark(load.name) or not self._processes[load].is_alive():
                    del self._processes[load]
            return self._processes.keys().isdisjoint(loads)

    def wait_for(self, *loads: Load) -> bool:
        """False if it is closed first."""
        while not (self._closed.is_set() or self.has(*loads)):
            self._closed.wait(_POLL_S)
        return not self._closed.is_set()

    def close(self) -> None:
        self._closed.set()
        self._holding.close()
        with self._lock:
            for process in self._started:
                process.terminate()
                process.join()


def _run(loads: Sequence[Load], waiting: Any) -> None:
    become_background_process()
    _speed_up_numba()
    for load in loads:
        if load.stage > FIRST:
            wait([waiting])
        if load.stage == LATER:
            _lower_priority()
        load()
        CACHE_FOLDERS.mark(load.name)
    os._exit(0)  # freeing the compiler's objects one by one would take a second


def _speed_up_numba() -> None:
    """Its look-ups compare sets of flags, and reading those takes a tenth of its time."""
    defaults = {name: option.default for name, option in Flags.options.items()}
    Flags.values = lambda flags: defaults | flags._values


def _lower_priority() -> None:
    process = psutil.Process()
    process.nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None) or max(process.nice(), 5))
