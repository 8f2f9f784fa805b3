"""The player: a body, where it looks, and the orbit camera that can stand in for its eyes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.editing.shapes import Box
from engine.physics.body import CROUCHING, STANDING, Body, Intent
from engine.physics.ray import ChunkSource, is_water
from engine.physics.sweep import sweep
from engine.streaming.presence import Presence
from engine.voxels.coords import VOXELS_PER_M, Float3, Key, float3, int3, shifted
from engine.voxels.voxel import AIR, Array, uniform
from game.memory import Place
from game.rendering.viewpoint import Viewpoint

FLIGHT_SPEEDS_M_S = (0.25, 0.5, 1, 2.5, 5, 10, 16, 25)
FLIGHT_BOOST = 4  # while the run key is held
_ORBIT_RANGE = (0.15 * VOXELS_PER_M, 10 * VOXELS_PER_M)
_LOOK_AHEAD_S = 0.6  # voxels are loaded along the way that the body will go in this time
_UNPACK_AHEAD_S = 0.07
_STRIDE = 1.5 * VOXELS_PER_M
_AIR = uniform(AIR)


def open_air(_: Key) -> Array:
    """The voxels of a visitor, who has none and so passes through everything."""
    return _AIR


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
    def __init__(self, world: ChunkSource, gear: int, on_step: Callable[[], None]) -> None:
        self.body = Body((0, 0, 0))
        self.yaw = self.pitch = 0.0
        self.gear = gear  # in FLIGHT_SPEEDS_M_S
        self.orbit: Orbit | None = None
        self.presence = Presence((0, 0, 0), core_m=1.4)
        self._world, self._on_step, self._walked = world, on_step, 0.0

    @property
    def viewpoint(self) -> Viewpoint:
        view = Viewpoint(self.body.eye, self.yaw, self.pitch)
        if self.orbit is None:
            return view
        back = zip(self.orbit.pivot, view.direction, strict=True)
        return replace(view, eye=float3(p - self.orbit.distance * d for p, d in back))

    @property
    def place(self) -> Place:
        yaw, pitch = self.orbit.facing_before if self.orbit else (self.yaw, self.pitch)
        body = self.body
        return Place(list(body.feet), yaw, pitch, body.flying, body.height < STANDING)

    @property
    def is_stuck(self) -> bool:
        return self.body.is_stuck(self._world)

    @property
    def is_in_mid_air(self) -> bool:
        drop = -0.5 * VOXELS_PER_M
        return sweep(self._world, *self.body.box(), 1, drop) == drop

    @property
    def sees_water(self) -> bool:
        return is_water(self._world, self.viewpoint.eye)

    def clearance(self) -> Box:
        """Where nothing may be built: the body, with a margin."""
        lo, hi = self.body.voxels()
        return Box(shifted(lo, (-2, 0, -2)), shifted(hi, (2, 2, 2)))

    def put(self, place: Place) -> None:
        self.body, self.orbit = Body(float3(place.feet)), None
        self.body.flying = place.flying
        self.body.height = CROUCHING if place.crouching else STANDING
        self.yaw, self.pitch = place.yaw, place.pitch
        self._load_ahead()

    def turn(self, right_degrees: float, up_degrees: float) -> None:
        self.yaw = (self.yaw + right_degrees) % 360
        self.pitch = min(max(self.pitch + up_degrees, -89.9), 89.9)

    def shift_gear(self, by: int) -> None:
        """Fly faster or slower; or, in orbit, move in or out."""
        if self.orbit:
            nearest, farthest = _ORBIT_RANGE
            self.orbit.distance = min(max(self.orbit.distance / 1.25**by, nearest), farthest)
        else:
            self.gear = min(max(self.gear + by, 0), len(FLIGHT_SPEEDS_M_S) - 1)

    def start_orbit(self, distance: float) -> None:
        """Circle the point that is this far ahead."""
        self.orbit = Orbit(self.viewpoint.ahead(distance), distance, (self.yaw, self.pitch))
        self.body.velocity = [0.0, 0.0, 0.0]

    def end_orbit(self) -> None:
        if self.orbit:
            (self.yaw, self.pitch), self.orbit = self.orbit.facing_before, None

    def move(self, steering: Steering, seconds: float) -> None:
        heading = math.radians(self.yaw) + math.atan2(steering.right, steering.forward)
        moving = bool(steering.forward or steering.right)
        east, north = moving * math.sin(heading), moving * math.cos(heading)
        if self.orbit:
            pace = 0.7 * self.orbit.distance * min(seconds, 0.25)
            way = zip(self.orbit.pivot, (east, steering.up - steering.down, north), strict=True)
            self.orbit.pivot = float3(p + pace * d for p, d in way)
        else:
            speed_m_s = FLIGHT_SPEEDS_M_S[self.gear] * (FLIGHT_BOOST if steering.run else 1)
            keys = steering.up, steering.down, steering.run
            self._walk(Intent(east, north, *keys, speed_m_s * VOXELS_PER_M), seconds)
        self._load_ahead()

    def _walk(self, intent: Intent, seconds: float) -> None:
        body, before = self.body, self.body.feet[::2]
        body.step(self._world, intent, seconds)
        self._walked += math.dist(before, body.feet[::2]) if body.grounded else 0
        if self._walked > _STRIDE:
            self._walked = 0.0
            self._on_step()

    def _load_ahead(self) -> None:
        x, y, z = self.body.feet
        self.presence.position = (x, y + self.body.height / 2, z)
        self.presence.heading = float3(speed * _LOOK_AHEAD_S for speed in self.body.velocity)
        way = int3(speed * _UNPACK_AHEAD_S for speed in self.body.velocity)
        lo, hi = (shifted(corner, way) for corner in self.body.voxels())
        self.presence.soon = (lo, hi) if any(way) else None
