"""Launch times, and what ten times the edits cost."""

import shutil
import statistics
from contextlib import closing
from pathlib import Path

from engine import Box, World
from engine.core.coords import CHUNK, int3, shifted, to_metres
from engine.storage.folder import describe
from engine.terrain.hills_v1.hills import Hills
from engine.terrain.registry import new_terrain
from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.processes import Environment, any_display, apart, playing
from game.session.warm_up import Kernels


def launches_s(worlds: list[Path], environment: Environment) -> list[float]:
    """The median for each world. They take turns, so that a slow spell falls on all alike."""
    times: dict[Path, list[float]] = {world: [] for world in worlds}
    for world in worlds * 3:
        with playing(world, environment) as (_, seconds):
            times[world].append(seconds)
    return [statistics.median(each) for each in times.values()]


def compile_everything(terrain: str) -> None:
    """As the first minute of play does."""
    with closing(Kernels(new_terrain(0, terrain), to_play=True)) as kernels:
        kernels.go_on()
        kernels.wait_for(*kernels.loads)


def launching(options: Options) -> list[Figure]:
    """A player who gives no seed gets `valleys`."""
    figures = []
    for terrain, suffix in (("hills", ""), ("valleys", ", on valleys")):
        scratch, first, cached = options.scratch / terrain, None, None
        with any_display() as environment:
            if environment:
                environment["NUMBA_CACHE_DIR"] = str(scratch / "kernels")
                environment["MESA_SHADER_CACHE_DIR"] = str(scratch / "shaders")
                with playing(scratch / "launch", environment, ("--terrain", terrain)) as (_, first):
                    pass
                apart("launching.compile_everything", terrain, environment=environment)
                (cached,) = launches_s([scratch / "launch"], environment)
        figures += [
            Figure(f"Launch to control, first ever{suffix}", first, "s", at_most=15),
            Figure(f"Launch to control, kernels cached{suffix}", cached, "s", at_most=2.5),
        ]
    return figures


def _build_blocks(folder: Path, numbers: range) -> None:
    """Cubes of 1,000 chunks, 6.4 m wide, standing on the ground in a spiral around the spawn."""
    spawn = to_metres(Hills(route.SEED).spawn()[0])
    with World.open(folder) as world:
        for n in numbers:
            corner = route.along(spawn, 60 * (n + 1) ** 0.5, 0.0, 137.5 * n)
            lo = int3(p // CHUNK * CHUNK for p in corner)
            world.fill(Box(lo, shifted(lo, (10 * CHUNK,) * 3)), "brick")


def many_edits(options: Options) -> list[Figure]:
    few, many = options.scratch / "few", options.scratch / "many"
    route.new_world(few)
    _build_blocks(few, range(10))
    shutil.copytree(few, many)
    _build_blocks(many, range(10, 100))
    assert [describe(folder)["edited_chunks"] for folder in (few, many)] == [10_000, 100_000]
    launch = None
    with any_display() as environment:
        if environment:
            short, long = launches_s([few, many], environment)
            launch = long / short
    light, heavy = (apart("playing.mean_frame_ms", world, options) for world in (few, many))
    return [
        Figure("Launch, 100,000 edited chunks over 10,000", launch, "x", at_most=1.2),
        Figure("Frame cost, 100,000 edited chunks over 10,000", heavy / light, "x", at_most=1.2),
    ]
