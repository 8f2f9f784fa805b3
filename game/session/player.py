"""The player: a character, where it looks, and the orbit camera that can stand in for its eyes."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from engine.collision.character import (
    CROUCHING,
    HALF_WIDTH,
    RUN_SPEED,
    STANDING,
    Character,
    Currents,
    Intent,
)
from engine.collision.ray import ChunkSource
from engine.collision.sweep import sweep
from engine.core.coords import VOXELS_PER_M, Float3, Key, chunks_in, float3, int3, shifted
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import AIR, Array, uniform
from engine.editing.shapes import Box
from engine.streaming.presence import Presence
from game.settings.player_state import Pose

FLIGHT_SPEEDS_M_S = (0.25, 0.5, 1, 2.5, 5, 10, 16, 25)
FLIGHT_BOOST = 4  # while the run key is held
_ORBIT_RANGE = (0.15 * VOXELS_PER_M, 10 * VOXELS_PER_M)
# Voxels are loaded along the way that the character will go in this time, and this many frames
# more.
_LOOK_AHEAD_S, _LOOK_AHEAD_FRAMES = 0.5, 4
_CORE_M = 1.4
_LEEWAY = 0.3 * VOXELS_PER_M  # round the character, for a turn or a step that its heading misses
_LEAST_REACH = 8 * VOXELS_PER_M
_UNPACK_AHEAD_S = 0.07
_EYE_RADIUS = 3
_STRIDE = 1.5 * VOXELS_PER_M
_AIR = uniform(AIR)


def open_air(_: Key) -> Array:
    """The world as a visitor collides with it: all air."""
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
    eye: Float3  # it slides along whatever is in its way


class Player:
    def __init__(
        self,
        world: ChunkSource,
        gear: int,
        on_step: Callable[[], None],
        currents: Currents = lambda _: None,
    ) -> None:
        self.character = Character((0, 0, 0))
        self._currents = currents
        self.yaw = self.pitch = 0.0
        self.gear = gear  # in FLIGHT_SPEEDS_M_S
        self.orbit: Orbit | None = None
        self.presence = Presence((0, 0, 0), core_m=_CORE_M)
        self._world, self._on_step, self._walked = world, on_step, 0.0

    @property
    def viewpoint(self) -> Viewpoint:
        if self.orbit is None:
            return Viewpoint(self.character.eye, self.yaw, self.pitch)
        return Viewpoint.towards(self.orbit.eye, self.orbit.pivot)

    @property
    def pose(self) -> Pose:
        yaw, pitch = self.orbit.facing_before if self.orbit else (self.yaw, self.pitch)
        character = self.character
        return Pose(list(character.feet), yaw, pitch, character.flying, character.height < STANDING)

    @property
    def is_stuck(self) -> bool:
        return self.character.is_stuck(self._world)

    @property
    def knows_surroundings(self) -> bool:
        return all(self._world(key) is not None for key in chunks_in(*self.character.voxels()))

    @property
    def is_in_mid_air(self) -> bool:
        drop = -0.5 * VOXELS_PER_M
        return sweep(self._world, *self.character.box(), 1, drop) == drop

    def make_room(self) -> bool:
        return self.character.make_room(self._world)

    def clearance(self) -> Box:
        """Where nothing may be built: the character, with a margin."""
        lo, hi = self.character.voxels()
        return Box(shifted(lo, (-2, 0, -2)), shifted(hi, (2, 2, 2)))

    def put(self, pose: Pose) -> None:
        self.character, self.orbit = Character(float3(pose.feet)), None
        self.character.flying, self.character.currents = pose.flying, self._currents
        self.character.height = CROUCHING if pose.crouching else STANDING
        self.yaw, self.pitch = pose.yaw, pose.pitch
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
        view = self.viewpoint
        self.orbit = Orbit(view.ahead(distance), distance, (self.yaw, self.pitch), view.eye)
        self.character.velocity = [0.0, 0.0, 0.0]

    def end_orbit(self) -> None:
        if self.orbit:
            (self.yaw, self.pitch), self.orbit = self.orbit.facing_before, None

    def flight_speed(self, steering: Steering) -> float:
        """In voxels a second."""
        return FLIGHT_SPEEDS_M_S[self.gear] * (FLIGHT_BOOST if steering.run else 1) * VOXELS_PER_M

    def move(self, steering: Steering, seconds: float) -> None:
        heading = math.radians(self.yaw) + math.atan2(steering.right, steering.forward)
        moving = bool(steering.forward or steering.right)
        east, north = moving * math.sin(heading), moving * math.cos(heading)
        if self.orbit:
            pace = 0.7 * self.orbit.distance * min(seconds, 0.25)
            way = zip(self.orbit.pivot, (east, steering.up - steering.down, north), strict=True)
            self.orbit.pivot = float3(p + pace * d for p, d in way)
            self._circle(self.orbit)
        else:
            keys = steering.up, steering.down, steering.run
            self._walk(Intent(east, north, *keys, self.flight_speed(steering)), seconds)
            self._load_ahead(_LOOK_AHEAD_S + _LOOK_AHEAD_FRAMES * min(seconds, 0.5))

    def _circle(self, orbit: Orbit) -> None:
        """Move the eye as near as it can get to its place on the orbit."""
        wanted = Viewpoint(orbit.pivot, self.yaw, self.pitch).ahead(-orbit.distance)
        eye = list(orbit.eye)
        for axis in (0, 2, 1):
            lo, hi = ([n + way * _EYE_RADIUS for n in eye] for way in (-1, 1))
            eye[axis] += sweep(self._world, lo, hi, axis, wanted[axis] - eye[axis])
        orbit.eye, presence = float3(eye), self.presence
        presence.position, presence.soon = orbit.eye, None
        presence.heading = float3(to - at for to, at in zip(wanted, eye, strict=True))
        presence.half_size = (_LEEWAY + _EYE_RADIUS,) * 3
        presence.reach = _LEAST_REACH + math.hypot(*presence.heading)

    def _walk(self, intent: Intent, seconds: float) -> None:
        character, before = self.character, self.character.feet[::2]
        character.step(self._world, intent, seconds)
        self._walked += math.dist(before, character.feet[::2]) if character.grounded else 0
        if self._walked > _STRIDE:
            self._walked = 0.0
            self._on_step()

    def _load_ahead(self, seconds: float = _LOOK_AHEAD_S) -> None:
        character, presence = self.character, self.presence
        (x, y, z), half_height = character.feet, character.height / 2
        presence.position = (x, y + half_height, z)
        presence.heading = float3(speed * seconds for speed in character.velocity)
        presence.half_size = float3(n + _LEEWAY for n in (HALF_WIDTH, half_height, HALF_WIDTH))
        # Flight can reach its top speed, in any direction, sooner than a job could come back.
        top_speed = FLIGHT_SPEEDS_M_S[self.gear] * FLIGHT_BOOST * VOXELS_PER_M * character.flying
        presence.reach = _LEAST_REACH + max(top_speed * seconds, math.hypot(*presence.heading))
        fast = character.flying and math.hypot(*character.velocity) > 2 * RUN_SPEED
        presence.core_m = 0 if fast else _CORE_M
        way = int3(speed * _UNPACK_AHEAD_S for speed in self.character.velocity)
        lo, hi = (shifted(corner, way) for corner in self.character.voxels())
        self.presence.soon = (lo, hi) if any(way) else None
