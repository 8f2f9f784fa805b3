"""The time of a frame at `high`, here and in another checkout, on software OpenGL."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from engine.core.coords import VOXELS_PER_M
from game.bench import route
from game.bench.checkout import THIS_CHECKOUT, Checkout
from game.bench.figures import Figure, compared
from game.bench.options import Options
from game.bench.overlay import Runner, counting, race, suspended, write_settings
from game.bench.processes import playing
from game.errors import GameError

# The usual budgets load a little in each frame, which takes minutes at one frame a second.
_FAST_LOADING = """
[streaming]
frame_ms = 1000
jobs_in_flight = 4096
starts_per_frame = 4096
uploads_per_frame = 4096
"""
_IDLE_CPU_S = 0.025
_PATIENCE_S = 180


def _workers_cpu_s(game: psutil.Process) -> float:
    total = 0.0
    for worker in game.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(worker.cpu_times()[:2])
    return total


def _fill_view(runner: Runner) -> None:
    """Run until the workers have been idle for several frames, and for two seconds."""
    give_up = time.perf_counter() + _PATIENCE_S
    while time.perf_counter() < give_up:
        before = _workers_cpu_s(runner.process)
        runner.run(2)
        if _workers_cpu_s(runner.process) - before < _IDLE_CPU_S:
            return
    raise GameError("the view at high did not finish loading")


@contextmanager
def _at_high(checkout: Checkout, folder: Path, options: Options) -> Iterator[Runner]:
    """The checkout's own `play` makes the world, since it may not read another's save format."""
    x, z = (voxels / VOXELS_PER_M for voxels in route.SPAWN)  # `--at` faces north
    flags = ["--quality", "high", "--at", f"{x},{route.ground_m(x, z) + 2},{z}"]
    with counting(folder) as environment:
        write_settings(folder, options, _FAST_LOADING)
        with (
            playing(folder / "world", environment, flags, options.window, checkout) as (pid, _),
            suspended(pid, folder, 0) as runner,
        ):
            if options.scale >= 1:  # even a small view takes ten slow frames
                _fill_view(runner)
            yield runner


def measure(options: Options) -> list[Figure]:
    programs = {"ours": _at_high(THIS_CHECKOUT, options.scratch / "our high", options)}
    if options.against:
        programs["theirs"] = _at_high(options.against, options.scratch / "their high", options)
    ms = {name: 1000 / fps for name, fps in race(programs, 3, options).items() if fps}
    ours = Figure("Frame time at high on software OpenGL", ms.get("ours"), "ms")
    return [ours, *(compared(ours, ms.get("theirs"), at_most=2) if options.against else [])]
