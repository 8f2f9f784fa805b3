"""What the benchmarks of physics share: ticks and frames, while something moves and at rest."""

import time
from collections.abc import Callable

import numpy as np

from engine.core.coords import Int3
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Edit
from game.bench.figures import Figure
from game.bench.pilot import Pilot

Costs = tuple[float, float]  # the p99 of a tick's CPU time in ms; the frame rate over that at rest


def hover(pilot: Pilot, eye: Int3, target: Int3) -> None:
    view, player = Viewpoint.towards(eye, target), pilot.player
    player.character.flying, player.yaw, player.pitch = True, view.yaw, view.pitch
    player.character.put_eye_at(eye)
    pilot.settle()


def costs_of(
    pilot: Pilot,
    edits: list[Edit],
    watch: Callable[[], object],
    end: Callable[[], object],
    rest_s: float,
) -> Costs:
    """Apply the edits, and time ticks and frames while `watch` runs.

    The rate at rest is the mean of those before the edits and after `end`.
    """

    def frame_rate(run: Callable[[], object]) -> float:
        pilot.cpu_ms, began = [], time.perf_counter()
        run()
        return len(pilot.cpu_ms) / (time.perf_counter() - began)

    before = frame_rate(lambda: pilot.run(rest_s))
    ticks_s: list[float] = []
    pilot.physics.runner.tick_times_s = ticks_s
    pilot.session.editor.edit(edits)
    moving = frame_rate(lambda: (pilot.until(lambda: bool(ticks_s)), watch()))
    end()
    pilot.until(lambda: pilot.physics.physics.at_rest)
    pilot.settle()
    after = frame_rate(lambda: pilot.run(rest_s))
    return 1000 * float(np.percentile(ticks_s, 99)), 2 * moving / (before + after)


def during_and_undone(pilot: Pilot, edits: list[Edit], seconds: float, scale: float) -> Costs:
    """Time ticks and frames for a fixed while, then undo the edits to bring all to rest."""
    undo = pilot.session.toolbox.undo
    return costs_of(pilot, edits, lambda: pilot.run(seconds * scale), undo, 4 * scale)


def tick_figures(name: str, drawn: Costs | None, undrawn: Costs) -> list[Figure]:
    figures = []
    for (tick_ms, frames), how in ((drawn or (None, None), ""), (undrawn, ", with drawing off")):
        figures += [
            Figure(f"A tick with {name}, p99{how}", tick_ms, "ms", at_most=8),
            Figure(f"Frame rate with {name}, over that at rest{how}", frames, "x", at_least=0.75),
        ]
    return figures
