"""How even the frames are on foot, in a real window and by the wall clock."""

import math
import time
from contextlib import suppress

import numpy as np

from engine.core.coords import to_metres, to_voxels
from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting
from game.bench.processes import in_window
from game.bench.route import Course

_RUN_M, _WALK_M = 100, 45
_STEER_AHEAD_M = 3


def _frames_ms(
    pilot: Pilot, path: Course, metres: float, keys: set[str], turn: float, pitch: float
) -> list[float]:
    """Hold keys and steer along a path, looking `turn` degrees to the right of it.

    Returns the time from each frame to the next.
    """
    character, began = pilot.player.character, []

    def gone_m() -> float:
        return math.dist(path.at(0), to_metres(character.feet)[::2])

    def steer() -> None:
        (x, _, z), (to_x, to_z) = to_metres(character.feet), path.at(gone_m() + _STEER_AHEAD_M)
        pilot.player.yaw = (math.degrees(math.atan2(to_x - x, to_z - z)) + turn) % 360
        pilot.player.pitch = pitch
        began.append(time.perf_counter())

    pilot.settle(steer)
    began.clear()
    for key in keys:
        pilot.game.keyboard.press(key)
    pilot.until(lambda: gone_m() >= metres, steer)
    for key in keys:
        pilot.game.keyboard.release(key)
    return (1000 * np.diff([*began, pilot.frame_ended])).tolist()


def run_and_dig(options: Options) -> tuple[list[float], list[float]]:
    """The frame times of a run through woods, and of a walk back with the brush held.

    A list is empty if the character did not get there, or if nothing was dug.
    """
    path, folder, run_m = route.WOODLAND_PATH, options.scratch / "walking", _RUN_M * options.scale
    back = Course(*path.at(run_m), path.heading + 180)
    route.new_world(folder)
    eye = to_voxels((path.x_m, route.ground_m(path.x_m, path.z_m) + 1.8, path.z_m))
    running: list[float] = []
    digging: list[float] = []
    with piloting(folder, options, window=True, eye=eye) as pilot, suppress(TimeoutError):
        pilot.player.character.flying = False
        running = _frames_ms(pilot, path, run_m, {"w", "shift"}, 0, 0)
        pilot.session.context.brush_size, before = 25, pilot.session.edited_at
        # Walking diagonally keeps the trench from under the feet.
        walk = _frames_ms(pilot, back, _WALK_M * options.scale, {"w", "d", "mouse1"}, -45, -35)
        pilot.until(lambda: pilot.session.edited_at > before)
        digging = walk
    return running, digging


def measure(options: Options) -> list[Figure]:
    frames: tuple[list[float], ...] = in_window("walking.run_and_dig", options) or ([], [])
    figures = []
    for doing, ms in zip(("running through woods", "digging while walking"), frames, strict=True):
        median = float(np.median(ms)) if ms else None
        spread = float(np.percentile(ms, 99) / np.median(ms)) if ms else None
        figures += [
            Figure(f"Frame time {doing}, median", median, "ms"),
            Figure(f"Frame time {doing}, p99 over median", spread, "x", at_most=1.5),
        ]
    return figures
