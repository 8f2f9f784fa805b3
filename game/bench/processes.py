"""The processes that measurements run in, and the display for those that need a real window."""

import importlib
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from game.bench.route import SEED
from game.errors import GameError

Environment = dict[str, str]

_ROOT = str(Path(__file__).parents[2])
_START = f"import sys; sys.path.insert(0, {_ROOT!r}); import game.cli; game.cli.main()"


def _call(name: str, *arguments: Any) -> Any:
    module, function = name.split(".")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that what it started is stopped too
    try:
        return getattr(importlib.import_module(f"game.bench.{module}"), function)(*arguments)
    except SystemExit:
        os._exit(1)


def apart(name: str, *arguments: Any) -> Any:
    """Call "module.function" in a fresh process: Ursina starts once, and memory must begin clean.

    It goes by name so that this process need not import Ursina.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_call, name, *arguments).result()


@contextmanager
def running(command: list[str], **options: Any) -> Iterator["subprocess.Popen[str]"]:
    """A process that is asked to stop, and waited for, on the way out."""
    process = subprocess.Popen(command, text=True, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()


@contextmanager
def playing(world: Path, environment: Environment, *options: str) -> Iterator[tuple[int, float]]:
    """Runs the game as a player would. Yields its process id, and the seconds until `ready`."""
    command = [sys.executable, "-c", _START, "play", str(world), "--seed", str(SEED), *options]
    command += ["--size", "1280x720"]
    environment = environment | {"SMIDGEN_HOME": str(world.parent)}
    began = time.perf_counter()
    with running(command, env=environment, stdout=subprocess.PIPE) as game:
        if not (game.stdout and game.stdout.readline().startswith("ready in")):
            raise GameError("the game did not start")
        yield game.pid, time.perf_counter() - began


@contextmanager
def virtual_display() -> Iterator[Environment]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        yield {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}


@contextmanager
def any_display() -> Iterator[Environment | None]:
    """The screen, or else Xvfb, or else None."""
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield dict(os.environ)
    elif shutil.which("Xvfb"):
        with virtual_display() as environment:
            yield environment
    else:
        yield None
