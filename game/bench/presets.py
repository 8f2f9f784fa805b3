"""The time of a frame at each quality, at 1080p. It is meant for a graphics card."""

import time
from dataclasses import replace

import numpy as np

from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting
from game.settings.quality import QUALITIES
from game.settings.schema import preset


def _flight_ms(pilot: Pilot, seconds: float) -> list[float]:
    """Each frame's update and drawing, until the card has finished it."""
    frames_ms = []

    def draw() -> None:
        began = time.perf_counter()
        pilot.draw_and_wait()
        updating_s = pilot.frame_ended - pilot.frame_began
        frames_ms.append(1000 * (time.perf_counter() - began + updating_s))

    pilot.fly(seconds, 20, draw)
    return frames_ms


def measure(options: Options) -> list[Figure]:
    folder = route.new_world(options.scratch / "presets")
    figures = []
    with piloting(folder, replace(options, full_size=(1920, 1080))) as pilot:
        for name in QUALITIES:
            pilot.game.preferences.change("video", **preset(name) | options.video)
            for seconds in (1, 10):  # the first flight compiles the shaders
                pilot.hover_at_start()
                pilot.settle()
                ms = _flight_ms(pilot, seconds * options.scale)
            figures += [
                Figure(f"Frame time in flight at {name}, median", float(np.median(ms)), "ms"),
                Figure(f"Frame time in flight at {name}, p99", float(np.percentile(ms, 99)), "ms"),
            ]
    return figures
