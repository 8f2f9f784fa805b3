"""Physics: how soon a cut tree moves, and what ticks cost."""

import time
from functools import partial
from pathlib import Path

from engine import Box, Sphere, World
from engine.core.coords import shifted
from engine.editing.modes import Dig, Edit, Fill
from engine.physics.warm_up import load_all_kernels
from engine.terrain.materials import SAND
from game.bench import route
from game.bench.figures import Figure, ratio
from game.bench.motion import Costs, costs_of, hover, tick_figures
from game.bench.options import Options
from game.bench.pilot import piloting
from game.bench.processes import apart, in_window

_BALLS_CUT = Box((0, 0, 0), (300, 38, 300))


def _world(folder: Path, terrain: str, balls: int = 0) -> Path:
    """Each ball is 40 cm of wood on a stalk, which `_BALLS_CUT` takes."""
    load_all_kernels()
    with World.create(folder, route.SEED, terrain) as world:
        for n in range(balls):
            x, y, z = n % 10 * 30 + 15, 48 + n % 7 * 8, n // 10 * 30 + 15
            world.fill(Box((x, 0, z), (x + 2, y, z + 2)), "planks")
            world.fill(Sphere((x + 0.5, y, z + 0.5), 10), "planks")
        world.physics = True
    return folder


def seconds_to_move(options: Options, aimed: bool, window: bool = False) -> float:
    """From the cut until a frame shows the tree out of place.

    If `aimed`, the player first aims at the trunk for a second.
    """
    foot, folder = route.CONIFER, _world(options.scratch / f"tree {aimed} {window}", "hills")
    with piloting(folder, options, window, eye := shifted(foot, (0, 105, -160))) as pilot:
        hover(pilot, eye, shifted(foot, (30, 60, 0)))
        pilot.run(1)
        if aimed:
            hover(pilot, eye, shifted(foot, (0, 40, 0)))
            pilot.run(1)
        assert not pilot.player.is_stuck and bool(pilot.physics.physics.threatened) == aimed
        cut = Box(shifted(foot, (-20, 35, -20)), shifted(foot, (20, 45, 20)))
        pilot.session.editor.edit([Edit(cut, Dig())])
        return pilot.until(lambda: pilot.session.scene.pieces.any_moved)


def ticks_and_frames(options: Options, what: str, window: bool = False) -> Costs:
    balls, side = options.count(100) * (what == "pieces"), max(round(50 * options.scale), 8)
    folder = _world(options.scratch / f"{what} {window}", "flat", balls=balls)
    heap = Box((125, 0, 125), (125 + side, side, 125 + side))
    with piloting(folder, options.at_fixed_detail(), window, eye := (150, 110, -60)) as pilot:
        hover(pilot, eye, (150, 20, 150))
        edit = Edit(_BALLS_CUT, Dig()) if balls else Edit(heap, Fill(SAND))
        to_rest = partial(pilot.until, lambda: pilot.physics.physics.at_rest)
        return costs_of(pilot, [edit], to_rest, lambda: None, 2 * options.scale)


def cpu_at_rest(options: Options) -> float:
    """Of the game's process with the switch on, over that with it off, by turns."""
    used = {True: 0.0, False: 0.0}
    with piloting(_world(options.scratch / "rest", "hills"), options) as pilot:
        live = pilot.physics
        pilot.settle()
        pilot.run(3 * options.scale)
        for on in (True, False, False, True) * options.count(8):
            live.switch(on)
            began = time.process_time()
            pilot.run(0.4)
            used[on] += time.process_time() - began
    return used[True] / used[False]


def _cpu_to_rest_s(options: Options, balls: int) -> float | None:
    with World.open(_world(options.scratch / f"{balls} balls", "flat", balls=balls)) as world:
        world.physics, began = True, time.process_time()
        world.fill(_BALLS_CUT, "air")
        return time.process_time() - began if world.simulate(60) else None


def measure(options: Options) -> list[Figure]:
    figures = []
    for aimed, how in ((True, "aimed at first"), (False, "with no warning")):
        name = f"From the cut until a tree moves, {how}"
        drawn = in_window("falling.seconds_to_move", options, aimed, True)
        undrawn = apart("falling.seconds_to_move", options, aimed)
        figures.append(Figure(name, drawn, "s", at_most=0.3))
        figures.append(Figure(f"{name}, with drawing off", undrawn, "s", at_most=0.3))
    for what, name in (("pieces", "100 pieces"), ("sand", "a 1 m³ sand slump")):
        costs = in_window("falling.ticks_and_frames", options, what, True)
        figures += tick_figures(name, costs, apart("falling.ticks_and_frames", options, what))
    few = options.count(10)
    _cpu_to_rest_s(options, few + 1)  # a warm-up
    little, much = (_cpu_to_rest_s(options, balls) for balls in (few, 10 * few))
    return [
        *figures,
        Figure(
            "CPU with physics at rest, over physics off",
            apart("falling.cpu_at_rest", options),
            "x",
            at_most=1.02,
        ),
        Figure("Time for ten times the pieces", ratio(much, little), "x", at_most=12),
    ]
