"""The command line."""

import sys

from engine.jobs.worker import start_spare

__all__ = ["main"]


def main() -> None:
    if sys.argv[1:2] in ([], ["play"]):
        start_spare()  # before the imports below, which take half a second
    from game.cli import commands

    commands.main()
