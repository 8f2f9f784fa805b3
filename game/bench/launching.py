"""Launch times, and what ten times the edits cost."""

import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine import Box, World
from engine.storage.folder import describe
from engine.terrain import Hills
from engine.voxels.coords import CHUNK, int3, shifted, to_metres
from game.bench import route
from game.bench.apart import apart
from game.bench.display import running, window_environment
from game.bench.figures import Figure
from game.errors import GameError

_ROOT = str(Path(__file__).parents[2])
_START = f"import sys; sys.path.insert(0, {_ROOT!r}); import game.cli; game.cli.main()"


@contextmanager
def playing(folder: Path, environment: dict[str, str], *options: str) -> Iterator[float]:
    """Runs the game as a player would. Yields the seconds until it said that it was ready."""
    command = [
        sys.executable,
        "-c",
        _START,
        "play",
        str(folder),
        "--seed",
        str(route.SEED),
        *options,
    ]
    began = time.perf_counter()
    with running(
        command, env={**environment, "SMIDGEN_HOME": str(folder.parent)}, stdout=subprocess.PIPE
    ) as game:
        if not (game.stdout and game.stdout.readline().startswith("ready in")):
            raise GameError("the game did not start")
        yield time.perf_counter() - began


def _launches_s(
    folders: list[Path], environment: dict[str, str] | None, tries: int = 3
) -> list[float | None]:
    """The median for each world. They take turns, so that a slow spell falls on all alike."""
    times: dict[Path, list[float]] = {folder: [] for folder in folders}
    for folder in folders * tries if environment else ():
        with playing(folder, environment or {}) as seconds:
            times[folder].append(seconds)
    return [statistics.median(each) if each else None for each in times.values()]


def launching(scratch: Path) -> list[Figure]:
    with window_environment() as environment:
        caches = {
            "NUMBA_CACHE_DIR": str(scratch / "kernels"),
            "MESA_SHADER_CACHE_DIR": str(scratch / "shaders"),
        }
        environment = environment and environment | caches
        (first,), (cached,) = (_launches_s([scratch / "launch"], environment, n) for n in (1, 3))
        return [
            Figure("Launch to control, first ever", first, "s", at_most=20),
            Figure("Launch to control, kernels cached", cached, "s", at_most=3),
        ]


def _build_blocks(folder: Path, numbers: range) -> None:
    """Cubes of 1,000 chunks, 6.4 m wide, standing on the ground in a spiral around the spawn."""
    spawn = to_metres(Hills(route.SEED).spawn()[0])
    with World.open(folder) as world:
        for n in numbers:
            corner = route.along(spawn, 60 * (n + 1) ** 0.5, 0.0, 137.5 * n)
            lo = int3(p // CHUNK * CHUNK for p in corner)
            world.fill(Box(lo, shifted(lo, (10 * CHUNK,) * 3)), "brick")


def many_edits(scratch: Path) -> list[Figure]:
    few, many = scratch / "few", scratch / "many"
    World.create(few, seed=route.SEED).close()
    _build_blocks(few, range(10))
    shutil.copytree(few, many)
    _build_blocks(many, range(10, 100))
    assert [describe(folder)["edited_chunks"] for folder in (few, many)] == [10_000, 100_000]
    with window_environment() as environment:
        short, long = _launches_s([few, many], environment)
    light, heavy = (apart("playing", "mean_frame_ms", folder) for folder in (few, many))
    return [
        Figure(
            "Launch with 100,000 edited chunks over 10,000",
            short and long and long / short,
            "x",
            at_most=1.2,
        ),
        Figure(
            "Frame cost with 100,000 edited chunks over 10,000", heavy / light, "x", at_most=1.2
        ),
    ]
