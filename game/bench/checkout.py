"""A copy of Smidgen, this one or another, whose code is run in a subprocess by this Python."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from game.errors import GameError

# Where its first argument has no such package, Python would silently import an installed one.
_PREAMBLE = """
import pathlib, sys
root = pathlib.Path(sys.argv.pop(1))
sys.path.insert(0, str(root))
import engine, game
for package in (engine, game):
    if pathlib.Path(package.__path__[0]) != root / package.__name__:
        sys.exit(f"{package.__name__} was imported from {package.__path__[0]}")
"""
COMMAND_LINE = "import game.cli; game.cli.main()"


@dataclass(frozen=True)
class Checkout:
    root: Path  # absolute

    def command(self, code: str, *arguments: object) -> list[str]:
        """The command that runs Python code with this copy's `engine` and `game`."""
        # -B leaves no bytecode in a folder that is not ours.
        python = [sys.executable] if self == THIS_CHECKOUT else [sys.executable, "-B"]
        return [*python, "-c", _PREAMBLE + code, str(self.root), *map(str, arguments)]

    def output(self, code: str, *arguments: object) -> str:
        """Run Python code to its end, and return what it printed."""
        done = subprocess.run(
            self.command(code, *arguments),
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            capture_output=True,
            encoding="utf-8",
        )
        if done.returncode:
            reason = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise GameError(f"the checkout in {self.root} failed: {reason}")
        return done.stdout


THIS_CHECKOUT = Checkout(Path(__file__).resolve().parents[2])


def find_checkout(folder: Path) -> Checkout:
    """Raises a GameError unless the folder holds a Smidgen that this Python can import."""
    checkout = Checkout(folder.expanduser().resolve())
    for name in ("main.py", "engine/__init__.py", "game/__init__.py"):
        if not (checkout.root / name).is_file():
            raise GameError(f"{folder} is not a checkout of Smidgen: it has no {name}")
    checkout.output("from engine import World; from game.cli import main")
    return checkout
