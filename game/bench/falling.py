"""Physics: how soon a cut tree moves, and what ticks cost, in a real window."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from engine import Box, Sphere, World
from engine.core.coords import shifted
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Dig, Edit, Fill
from engine.physics.warm_up import load_moving_kernels, load_waking_kernels
from engine.terrain.materials import SAND
from game.bench import route
from game.bench.figures import Figure, ratio
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting
from game.bench.processes import apart, in_window

_BALLS_CUT = Box((0, 0, 0), (300, 38, 300))


def _world(folder: Path, terrain: str, physics: bool = True, balls: int = 0) -> Path:
    """Each ball is 40 cm of wood on a stalk, which `_BALLS_CUT` takes."""
    load_waking_kernels()
    load_moving_kernels()
    with World.create(folder, route.SEED, terrain) as world:
        for n in range(balls):
            x, y, z = n % 10 * 30 + 15, 48 + n % 7 * 8, n // 10 * 30 + 15
            world.fill(Box((x, 0, z), (x + 2, y, z + 2)), "planks")
            world.fill(Sphere((x + 0.5, y, z + 0.5), 10), "planks")
        world.physics = physics
    return folder


def hover(pilot: Pilot, eye: tuple[int, int, int], target: tuple[int, int, int]) -> None:
    view, player = Viewpoint.towards(eye, target), pilot.player
    player.character.flying, player.yaw, player.pitch = True, view.yaw, view.pitch
    player.character.put_eye_at(eye)
    pilot.settle()


def seconds_to_move(options: Options, aimed: bool, window: bool = False) -> float:
    """From the cut until a frame shows the tree out of place. `aimed` is for a second, before."""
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


def ticks_and_frames(options: Options, what: str, window: bool = False) -> tuple[float, float]:
    """The p99 of a tick's CPU time in ms, and the frame rate in motion over that at rest.

    The rate at rest is the mean of those before and after, since the scene itself changes.
    """
    balls, side = options.count(100) * (what == "pieces"), max(round(50 * options.scale), 8)
    folder = _world(options.scratch / f"{what} {window}", "flat", balls=balls)
    heap = Box((125, 0, 125), (125 + side, side, 125 + side))
    with piloting(folder, options, window, eye := (150, 110, -60)) as pilot:
        hover(pilot, eye, (150, 20, 150))
        live = pilot.physics

        def frame_rate(run: Callable[[], object]) -> float:
            pilot.cpu_ms, began = [], time.perf_counter()
            run()
            return len(pilot.cpu_ms) / (time.perf_counter() - began)

        before = frame_rate(lambda: pilot.run(2 * options.scale))
        ticks_s: list[float] = []
        live.runner.tick_times_s = ticks_s
        pilot.session.editor.edit([Edit(_BALLS_CUT, Dig()) if balls else Edit(heap, Fill(SAND))])
        moving = frame_rate(lambda: pilot.until(lambda: bool(ticks_s) and live.physics.at_rest))
        pilot.settle()
        after = frame_rate(lambda: pilot.run(2 * options.scale))
    return 1000 * float(np.percentile(ticks_s, 99)), 2 * moving / (before + after)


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


def _cpu_to_rest_s(options: Options, balls: int) -> float:
    with World.open(_world(options.scratch / f"{balls} balls", "flat", balls=balls)) as world:
        world.physics, began = True, time.process_time()
        world.fill(_BALLS_CUT, "air")
        world.simulate(60)
        return time.process_time() - began


def measure(options: Options) -> list[Figure]:
    figures = []
    for aimed, how in ((True, "aimed at first"), (False, "with no warning")):
        name = f"From the cut until a tree moves, {how}"
        drawn = in_window("falling.seconds_to_move", options, aimed, True)
        undrawn = apart("falling.seconds_to_move", options, aimed)
        figures.append(Figure(name, drawn, "s", at_most=0.3))
        figures.append(Figure(f"{name}, with drawing off", undrawn, "s", at_most=0.3))
    for what, name in (("pieces", "100 pieces"), ("sand", "a 1 m³ sand slump")):
        drawn = in_window("falling.ticks_and_frames", options, what, True) or (None, None)
        undrawn = apart("falling.ticks_and_frames", options, what)
        for (tick_ms, frames), how in ((drawn, ""), (undrawn, ", with drawing off")):
            figures += [
                Figure(f"A tick with {name}, p99{how}", tick_ms, "ms", at_most=8),
                Figure(
                    f"Frame rate with {name}, over that at rest{how}", frames, "x", at_least=0.75
                ),
            ]
    few = options.count(10)
    _, little, much = (_cpu_to_rest_s(options, balls) for balls in (few + 1, few, 10 * few))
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
