"""The processes that measurements run in, and the display for those that need a real window."""

import importlib
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from game.bench.checkout import COMMAND_LINE, THIS_CHECKOUT, Checkout
from game.bench.route import SEED
from game.errors import GameError

Environment = dict[str, str]

# It ends by itself, in case the benchmark is killed.
_BUSY_LOOP = """
import time
end = time.monotonic() + 60
print(flush=True)
while time.monotonic() < end:
    pass
"""


def _call(name: str, *arguments: Any) -> Any:
    module, function = name.split(".")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that what it started is stopped too
    try:
        return getattr(importlib.import_module(f"game.bench.{module}"), function)(*arguments)
    except SystemExit:
        os._exit(1)


def apart(name: str, *arguments: Any, environment: Environment | None = None) -> Any:
    """Call "module.function" in a fresh process: Ursina starts once, and memory must begin clean.

    It goes by name so that this process need not import Ursina. It inherits `environment`, since
    some of that is read by its first imports.
    """
    usual = dict(os.environ)
    os.environ.update(environment or {})
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            return process.submit(_call, name, *arguments).result()
    finally:
        os.environ.clear()
        os.environ.update(usual)


def in_window(name: str, *arguments: Any) -> Any:
    """Like `apart`, with a display to open a window on. Returns None if there can be none."""
    with any_display() as environment:
        return apart(name, *arguments, environment=environment) if environment else None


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
def busy_programs(count: int) -> Iterator[None]:
    """Other processes, each of which keeps a core busy."""
    with ExitStack() as stack:
        for _ in range(count):
            command = [sys.executable, "-c", _BUSY_LOOP]
            program = stack.enter_context(running(command, stdout=subprocess.PIPE))
            assert program.stdout
            program.stdout.readline()  # it has started
        yield


@contextmanager
def playing(
    world: Path,
    environment: Environment,
    flags: Sequence[str] = (),
    size: tuple[int, int] = (1280, 720),
    checkout: Checkout = THIS_CHECKOUT,
) -> Iterator[tuple[int, float]]:
    """Runs the game as a player would. Yields its process id, and the seconds until `ready`."""
    command = checkout.command(COMMAND_LINE, "play", world, "--seed", SEED, *flags)
    command += ["--size", f"{size[0]}x{size[1]}"]
    environment = environment | {"SMIDGEN_HOME": str(world.parent)}
    began = time.perf_counter()
    with running(command, env=environment, stdout=subprocess.PIPE) as game:
        if not (game.stdout and game.stdout.readline().startswith("ready in")):
            raise GameError(f"the game in {checkout.root} did not start")
        yield game.pid, time.perf_counter() - began


@contextmanager
def virtual_display() -> Iterator[Environment]:
    # Left to itself, the server restarts when its last window closes, and refuses the next one.
    command = ["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1280x720x24"]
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
