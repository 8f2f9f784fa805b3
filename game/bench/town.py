"""A town of 1,000 detailed cottages, over one of 100."""

import math
import shutil
import statistics
import time
from pathlib import Path

import numpy as np

from engine import World
from engine.core.coords import int3, to_metres
from engine.terrain.hills_v1.hills import Hills
from game.bench import route
from game.bench.figures import Figure, ratio
from game.bench.launching import launches_s
from game.bench.models import write_schematic
from game.bench.options import Options
from game.bench.processes import any_display, apart, in_window

_BLOCK, _SPACING_M = 25, 8  # a cottage is 6 × 5 × 4.5 m, and has about 200 m² to itself
_FLIGHT_S = 4  # long enough to reach the edge of the smaller town
_TURNS = 3
_BLOCKS = (
    *("air", "cobblestone", "bricks", "white_terracotta", "oak_log[axis=y]", "birch_planks"),
    *("glass_pane[east=true,west=true]", "bookshelf", "lantern", "red_bed[part=head]"),
    *(f"spruce_stairs[facing={side}]" for side in ("south", "north")),
)


def _cottage() -> np.ndarray:
    """[y, z, x], of _BLOCKS: brick, timber, windows, a stepped roof, furniture and a lamp."""
    cells = np.zeros((10, 9, 12), np.int8)
    cells[0], cells[1], cells[2:6] = 1, 2, 3
    cells[1:6, ::8, ::11] = 4
    cells[3:5, ::8, 2:10:2] = 6
    cells[1:6, 1:-1, 1:-1], cells[0, 1:-1, 1:-1], cells[1:5, 0, 5:7] = 0, 5, 0
    cells[1:3, 7, 2:5], cells[1, 4, 6], cells[1, 2, 9] = 7, 8, 9
    for step in range(4):
        cells[6 + step, step + 1 : 8 - step, ::11] = 5
        cells[6 + step, step], cells[6 + step, 8 - step] = 10, 11
    cells[9, 4] = 5
    return cells


def _build(folder: Path, cottage: Path, numbers: range) -> None:
    """In a spiral around the spawn, each on the ground wherever that is, off the chunk grid."""
    spawn = to_metres(Hills(route.SEED).spawn()[0])
    with World.open(folder) as world:
        for n in numbers:
            corner = route.along(spawn, _SPACING_M * math.sqrt(n + 3), -0.4, 137.5 * n)
            world.import_model(cottage, int3(corner), scale=_BLOCK)


def flight_ms(folder: Path, options: Options, window: bool) -> float:
    """The mean frame: by the wall clock in a window, and otherwise the main thread's CPU."""
    from game.bench.pilot import piloting

    with piloting(folder, options.at_fixed_detail(), window) as pilot:
        pilot.settle()
        began = time.perf_counter()
        cpu_ms = pilot.fly(_FLIGHT_S * options.scale, route.FLIGHT_M_S)
        elapsed_ms = 1000 * (time.perf_counter() - began)
        pilot.hover_at_start()  # so that the next turn starts there too
        return elapsed_ms / len(cpu_ms) if window else statistics.mean(cpu_ms)


def measure(options: Options) -> list[Figure]:
    few, many = options.scratch / "village", options.scratch / "town"
    cottage = write_schematic(options.scratch / "cottage.schem", _cottage(), _BLOCKS)
    route.new_world(few)
    _build(few, cottage, range(options.count(100)))
    shutil.copytree(few, many)
    _build(many, cottage, range(options.count(100), options.count(1000)))
    with any_display() as environment:
        short, long = launches_s([few, many], environment) if environment else (None, None)
    ratios = {"Launch": ratio(long, short)}
    for name, call, window in (
        ("Frame cost", apart, False),
        ("Frame time, drawn", in_window, True),
    ):
        turns = [
            [call("town.flight_ms", town, options, window) for town in (few, many)]
            for _ in range(options.count(_TURNS))
        ]
        each = [ratio(heavy, light) for light, heavy in turns]
        ratios[name] = statistics.median(filter(None, each)) if all(each) else None
    return [
        Figure(f"{name}, 1,000 cottages over 100", value, "x", at_most=1.3)
        for name, value in ratios.items()
    ]
