"""How far and how straight a low flight goes, in a real window and by the wall clock.

The keys are held and the character collides as usual. Nothing real is in its way, so any distance
lost is due to terrain that was not loaded in time, or to frames that took too long.
"""

import math
import time
from contextlib import nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine import World
from engine.core.coords import VOXELS_PER_M, to_metres
from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting
from game.bench.processes import busy_programs, in_window
from game.bench.route import Course

_HEIGHT_M = 2.5  # of the feet
_LEAST_HEIGHT_M = route.TALLEST_OBSTACLE_M + 0.5
_ACCELERATING_S = 1


class _Flight(NamedTuple):
    speed_m_s: float
    seconds: float  # that are measured
    courses: dict[str, Course]  # by terrain
    busy: bool  # whether two other programs compete for the processor
    least_percent: float
    most_degrees: float | None


_FLIGHTS = (
    _Flight(100, 5, {"flat": Course(0, 0, 30), "hills": route.LONG_MEADOWS}, False, 95, 1),
    _Flight(20, 10, {"flat": Course(5000, 0, 30), "hills": route.SHORT_MEADOWS}, True, 90, None),
)
_TERRAINS = {"flat": "over flat ground", "hills": "over hills"}


def _feet_height_m(pilot: Pilot, speed_m_s: float) -> float:
    """2.5 m above the hills, or more if that would not clear all that the next frame passes."""
    x, _, z = to_metres(pilot.player.character.feet)
    reach_m = 1 + speed_m_s * (time.perf_counter() - pilot.frame_began + 0.05)
    end_x, end_z = Course(x, z, pilot.player.yaw).at(reach_m)
    # A character that is held back along one axis slides along the other.
    highest_m = max(
        route.ground_m(x + share * (to_x - x), z + share * (to_z - z))
        for to_x, to_z in ((end_x, end_z), (end_x, z), (x, end_z))
        for share in np.linspace(0, 1, 2 + int(reach_m))
    )
    return max(route.ground_m(x, z) + _HEIGHT_M, highest_m + _LEAST_HEIGHT_M)


def _fly(pilot: Pilot, flight: _Flight, terrain: str, scale: float) -> tuple[float, float]:
    """The percentage of the distance that was flown, and the degrees off course."""
    course, character, hilly = flight.courses[terrain], pilot.player.character, terrain == "hills"

    def steer() -> None:
        pilot.player.yaw, pilot.player.pitch = course.heading, 0
        height_m = _feet_height_m(pilot, flight.speed_m_s) if hilly else _HEIGHT_M
        character.feet[1] = height_m * VOXELS_PER_M

    character.flying = True
    character.put_eye_at((course.x_m * VOXELS_PER_M, 0, course.z_m * VOXELS_PER_M))
    pilot.frame(steer)
    pilot.settle(steer)
    with busy_programs(2) if flight.busy else nullcontext():
        pilot.hold_flight_keys(flight.speed_m_s)
        pilot.run(_ACCELERATING_S * scale, steer)
        # A frame moves the character to where it should be at the time that the frame began.
        began, (x0, _, z0) = pilot.frame_began, to_metres(character.feet)
        pilot.run(flight.seconds * scale, steer)
        seconds, (x1, _, z1) = pilot.frame_began - began, to_metres(character.feet)
    pilot.game.keyboard.held.clear()
    bearing = math.degrees(math.atan2(x1 - x0, z1 - z0))
    percent = 100 * math.hypot(x1 - x0, z1 - z0) / (flight.speed_m_s * seconds)
    return percent, abs(math.remainder(bearing - course.heading, 360))


def fly_over(folder: Path, terrain: str, options: Options) -> list[tuple[float, float]]:
    with piloting(folder, options, window=True) as pilot:
        return [_fly(pilot, flight, terrain, options.scale) for flight in _FLIGHTS]


def measure(options: Options) -> list[Figure]:
    figures = []
    for terrain, over in _TERRAINS.items():
        folder = route.new_world(options.scratch / f"flight {over}", terrain)
        with World.open(folder) as world:
            for flight in _FLIGHTS if terrain == "hills" else ():
                # The half second is for the last frame, which ends after the time is up.
                seconds = (_ACCELERATING_S + flight.seconds + 0.5) * options.scale
                route.check_clear(world, flight.courses[terrain], flight.speed_m_s * seconds)
        results = in_window("low_flight.fly_over", folder, terrain, options)
        for n, flight in enumerate(_FLIGHTS):
            percent, degrees = results[n] if results else (None, None)
            how = f"at {flight.speed_m_s} m/s {over}" + ", cores busy" * flight.busy
            figures += [
                Figure(f"Distance flown {how}", percent, "%", at_least=flight.least_percent),
                Figure(f"Off course {how}", degrees, "degrees", at_most=flight.most_degrees),
            ]
    return figures
