"""The command line."""

import gc
import sys

from engine.jobs.worker import start_spare

__all__ = ["main"]


def main() -> None:
    if sys.argv[1:2] in ([], ["play"]):
        start_spare()  # before the imports below, which take half a second
    thresholds = gc.get_threshold()
    gc.set_threshold(100_000)  # importing makes many objects and little garbage
    from game.cli import commands

    gc.freeze()
    gc.set_threshold(*thresholds)
    commands.main()
