"""Counts a program's frames on software OpenGL with Mesa's own overlay.

A shared machine has slow spells. So the programs stay open, each on a display of its own, and
run by turns while the others are suspended.
"""

import shutil
import statistics
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from game.bench.options import Options
from game.bench.processes import Environment, virtual_display
from game.errors import GameError

_TURN_S = 1.5
_LEAST_LINES = 5  # of the log in a turn, three of which are thrown away
_LONGEST_TURN_S = 20
_IDLE_CPU_S, _PATIENCE_S = 0.025, 180


@dataclass
class Runner:
    process: psutil.Process
    log: Path  # Mesa adds a line to it for each frame: one over the seconds that it took
    rates: list[float] = field(default_factory=list)

    def run(self, seconds: float) -> list[str]:
        """Let it run this long, or longer if frames are slow. Returns the log's new lines."""
        before, give_up = len(self._lines()), time.perf_counter() + _LONGEST_TURN_S
        with suppress(psutil.NoSuchProcess):
            self.process.resume()
            time.sleep(seconds)
            while len(self._lines()) < before + _LEAST_LINES and time.perf_counter() < give_up:
                time.sleep(0.1)
            self.process.suspend()
        return self._lines()[before:]

    def run_until_loaded(self) -> None:
        """Until the game's workers have been idle for several frames, and for two seconds."""
        give_up = time.perf_counter() + _PATIENCE_S
        while time.perf_counter() < give_up:
            before = self._workers_cpu_s()
            self.run(2)
            if self._workers_cpu_s() - before < _IDLE_CPU_S:
                return
        raise GameError("the view did not finish loading")

    def take_turn(self, seconds: float) -> None:
        self.rates += map(float, self.run(seconds)[2:-1])  # whole frames only

    @property
    def fps(self) -> float | None:
        """None if it never drew."""
        return statistics.harmonic_mean(self.rates) if self.rates else None

    def _workers_cpu_s(self) -> float:
        total = 0.0
        for worker in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                total += sum(worker.cpu_times()[:2])
        return total

    def _lines(self) -> list[str]:
        return self.log.read_text().split() if self.log.exists() else []


@contextmanager
def counting(folder: Path) -> Iterator[Environment]:
    """The environment of a program whose frames are to be logged in a new folder."""
    folder.mkdir()
    with virtual_display() as environment:
        yield environment | {
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "GALLIUM_HUD": "fps",
            "GALLIUM_HUD_VISIBLE": "false",
            "GALLIUM_HUD_PERIOD": "0",
            "GALLIUM_HUD_DUMP_DIR": str(folder),
        }


def write_settings(folder: Path, options: Options, more: str = "") -> None:
    """Fixes the game's detail. It names only what it changes, so any checkout can read it."""
    video = "".join(f"{name} = {value}\n" for name, value in options.video.items())
    (folder / "settings.toml").write_text(f"[video]\nautomatic_detail = false\n{video}{more}")


@contextmanager
def suspended(pid: int, folder: Path, after_s: float) -> Iterator[Runner]:
    time.sleep(after_s)
    (process := psutil.Process(pid)).suspend()
    try:
        yield Runner(process, folder / "fps")
    finally:
        process.resume()


def race(
    programs: Mapping[str, AbstractContextManager[Runner]], rounds: int, options: Options
) -> dict[str, float | None]:
    """Each program's frame rate, or nothing without Linux and Xvfb."""
    if sys.platform != "linux" or not shutil.which("Xvfb"):
        return {}
    with ExitStack() as stack:
        runners = {name: stack.enter_context(program) for name, program in programs.items()}
        for runner in [*runners.values()] * options.count(rounds):
            runner.take_turn(_TURN_S * options.scale)
    return {name: runner.fps for name, runner in runners.items()}
