"""Fire: what a burning cottage costs the tick and the frame."""

from pathlib import Path

import numpy as np

from engine import Box, World
from engine.physics.fire.ignition import Ignite
from engine.physics.warm_up import load_all_kernels
from game.bench import route
from game.bench.figures import Figure
from game.bench.motion import Costs, during_and_undone, hover, tick_figures
from game.bench.options import Options
from game.bench.pilot import piloting
from game.bench.processes import apart, in_window

WIDTH, HEIGHT, DEPTH, WALL = 250, 120, 200, 4  # voxels: 5 × 2.4 × 4 m
LIT_AT = ((60, 12, 0), (190, 12, 0), (0, 12, 100), (WIDTH - 1, 12, 100))
_BURNING_S = 90


def build_cottage(world: World) -> None:
    """All of planks, roof and floor too, but for its footing, chimney and windows."""
    world.fill(Box((-4, 0, -4), (WIDTH + 4, 4, DEPTH + 4)), "cobble")
    world.fill(Box((0, 4, 0), (WIDTH, HEIGHT, DEPTH)), "planks")
    world.fill(Box((WALL, 6, WALL), (WIDTH - WALL, HEIGHT, DEPTH - WALL)), "air")
    world.fill(Box((103, 6, 0), (147, 105, WALL)), "air")
    for left in (30, 175):
        world.fill(Box((left, 50, 0), (left + 45, 95, WALL)), "air")
        world.fill(Box((left, 50, 2), (left + 45, 95, 3)), "glass")
    along, up, across = np.ogrid[-12 : WIDTH + 12, -10:80, -12 : DEPTH + 12]
    below = 0.7 * (DEPTH / 2 - abs(across + 0.5 - DEPTH / 2)) + 3 - up + 0 * along
    gables = (abs(abs(along + 0.5 - WIDTH / 2) - (WIDTH - WALL) / 2) < WALL / 2) & (up >= 0)
    world.stamp((-12, HEIGHT - 10, -12), gables & (below >= 5), "planks")
    world.stamp((-12, HEIGHT - 10, -12), (below >= 0) & (below < 5), "dark_planks")
    world.fill(Box((190, 4, 130), (220, HEIGHT + 90, 160)), "brick")


def _world(folder: Path) -> Path:
    load_all_kernels()
    with World.create(folder, route.SEED, "flat") as world:
        build_cottage(world)
        world.physics = True
    return folder


def ticks_and_frames(options: Options, window: bool = False) -> Costs:
    folder = _world(options.scratch / f"cottage {window}")
    with piloting(folder, options.at_fixed_detail(), window, eye := (-60, 90, -300)) as pilot:
        hover(pilot, eye, (WIDTH // 2, 90, DEPTH // 2))
        edits = [Ignite(voxel).as_edit() for voxel in LIT_AT]
        return during_and_undone(pilot, edits, _BURNING_S, options.scale)


def measure(options: Options) -> list[Figure]:
    drawn = in_window("burning.ticks_and_frames", options, True)
    return tick_figures("a cottage on fire", drawn, apart("burning.ticks_and_frames", options))
