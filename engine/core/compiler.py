"""Compiles kernels in a process of low priority, so that frames do not stutter meanwhile."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.process import BaseProcess

import psutil


def start_compiling(load: Callable[[], None]) -> BaseProcess:
    """`load` is a module's function that calls the kernels, which puts them in the cache."""
    process = multiprocessing.get_context("spawn").Process(target=_run, args=(load,), daemon=True)
    process.start()
    return process


def _run(load: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the game ends it
    threading.Thread(target=_end_with_the_game, daemon=True).start()
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 15))
    load()


def _end_with_the_game() -> None:
    if game := multiprocessing.parent_process():
        game.join()
        os._exit(1)
