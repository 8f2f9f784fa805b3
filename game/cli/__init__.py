"""The command line."""

from game.cli.commands import main

__all__ = ["main"]
