"""The player: a body, where it looks, and the orbit camera that can stand in for its eyes."""

import math
from dataclasses import dataclass, replace

import numpy as np

from engine.editing.cells import Cells
from engine.editing.operations import is_solid
from engine.physics.body import STANDING, Body, Intent
from engine.physics.ray import ChunkSource
from engine.voxels.coords import VOXELS_PER_M, WORLD_HI, Float3, Int3, float3
from game.rendering.viewpoint import Viewpoint

FLIGHT_SPEEDS_M_S = (0.25, 0.5, 1, 2.5, 5, 10, 16, 25)
FLIGHT_BOOST = 4  # while the run key is held
_ORBIT_RANGE = (0.15 * VOXELS_PER_M, 10 * VOXELS_PER_M)


@dataclass(frozen=True)
class Steering:
    """The movement keys that are held."""

    forward: int = 0
    right: int = 0
    up: bool = False
    down: bool = False
    run: bool = False


@dataclass
class Orbit:
    pivot: Float3
    distance: float
    facing_before: tuple[float, float]


class Player:
    def __init__(self, feet: Float3, yaw: float = 0.0, pitch: float = 0.0) -> None:
        self.body = Body(feet)
        self.yaw, self.pitch = yaw, pitch
        self.gear = FLIGHT_SPEEDS_M_S.index(5)
        self.orbit: Orbit | None = None

    @property
    def viewpoint(self) -> Viewpoint:
        view = Viewpoint(self.body.eye, self.yaw, self.pitch)
        if self.orbit is None:
            return view
        back = zip(self.orbit.pivot, view.direction, strict=True)
        return replace(view, eye=float3(p - self.orbit.distance * d for p, d in back))

    def turn(self, right_degrees: float, up_degrees: float) -> None:
        self.yaw = (self.yaw + right_degrees) % 360
        self.pitch = min(max(self.pitch + up_degrees, -89.9), 89.9)

    def shift_gear(self, by: int) -> None:
        """Fly faster or slower; or, in orbit, move in or out."""
        if self.orbit:
            self.orbit.distance = min(
                max(self.orbit.distance / 1.25**by, _ORBIT_RANGE[0]), _ORBIT_RANGE[1]
            )
        else:
            self.gear = min(max(self.gear + by, 0), len(FLIGHT_SPEEDS_M_S) - 1)

    def start_orbit(self, distance: float) -> None:
        """Circle the point that is this far ahead."""
        self.orbit = Orbit(self.viewpoint.ahead(distance), distance, (self.yaw, self.pitch))
        self.body.velocity = [0.0, 0.0, 0.0]

    def end_orbit(self) -> None:
        if self.orbit:
            (self.yaw, self.pitch), self.orbit = self.orbit.facing_before, None

    def move(self, world: ChunkSource, steering: Steering, seconds: float) -> None:
        heading = math.radians(self.yaw) + math.atan2(steering.right, steering.forward)
        moving = bool(steering.forward or steering.right)
        east, north = moving * math.sin(heading), moving * math.cos(heading)
        if self.orbit:
            pace = 0.7 * self.orbit.distance * min(seconds, 0.25)
            way = zip(self.orbit.pivot, (east, steering.up - steering.down, north), strict=True)
            self.orbit.pivot = float3(p + pace * d for p, d in way)
            return
        speed = FLIGHT_SPEEDS_M_S[self.gear] * (FLIGHT_BOOST if steering.run else 1) * VOXELS_PER_M
        self.body.step(
            world, Intent(east, north, steering.up, steering.down, steering.run, speed), seconds
        )


def room_to_stand(cells: Cells, lo: Int3, hi: Int3) -> int:
    """The lowest height, from a body's own up, at which nothing is in it. This may wait."""
    feet, needed = lo[1], math.ceil(STANDING)
    while feet + needed < WORLD_HI[1]:
        column = cells.box((lo[0], feet, lo[2]), (hi[0], feet + needed, hi[2]))
        blocked = np.flatnonzero(is_solid(column).any(axis=(0, 2)))
        if not len(blocked):
            break
        feet += int(blocked[-1]) + 1
    return feet
