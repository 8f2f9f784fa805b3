"""A person: walking, stepping up, jumping, crouching, swimming and flying, in voxels."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from engine.collision.ray import ChunkSource, is_water
from engine.collision.sweep import blocked_layers, covered_voxels, sweep
from engine.core.coords import CHUNK, VOXELS_PER_M, Float3, Int3, Key, float3
from engine.core.voxel import AIR, Array, uniform

M = VOXELS_PER_M
HALF_WIDTH = 0.24 * M
STANDING, CROUCHING = 1.76 * M, 1.0 * M
EYE_BELOW_TOP = 0.14 * M
STEP_HEIGHT, DUCK_HEIGHT = 0.36 * M, 0.24 * M
SIDESTEP = 0.2 * M  # an obstacle that overlaps it by less is walked round
STEEPEST_WALK = 1.35  # height gained for each unit of distance
GRAVITY, JUMP_SPEED, FASTEST_FALL = 20 * M, 5.8 * M, 55 * M
WALK_SPEED, RUN_SPEED, CROUCH_SPEED, SWIM_SPEED = 2.4 * M, 5.2 * M, 1.0 * M, 2.0 * M
# A longer hitch slows the character down instead of throwing it.
LONGEST_FRAME_S, LONGEST_FLYING_FRAME_S = 0.25, 1.0
# In water up to this share of its height, it takes this share of the current's speed.
_WADING = ((0.6, 1.0), (0.35, 0.6), (0.15, 0.25))
# The moves that `make_room` tries, the shortest first.
_WAYS_OUT = sorted(
    [(0.0, up, 0.0) for up in (1, 2, 4, 7, 12, 18, 28, 45)]
    + [
        (far * math.sin(n * math.tau / 8), up, far * math.cos(n * math.tau / 8))
        for far, up in ((2, 0), (5, 0), (10, 2), (18, 4), (28, 8), (42, 14), (60, 20))
        for n in range(8)
    ],
    key=lambda way: math.hypot(*way),
)


Currents = Callable[[Float3], Float3 | None]  # the velocity of the moving water at a point, if any


@dataclass(frozen=True)
class Intent:
    """What the player is asking for."""

    east: float = 0.0  # with `north`, at most 1 long
    north: float = 0.0
    up: bool = False
    down: bool = False
    run: bool = False
    flight_speed: float = 6 * M


class Character:
    def __init__(self, feet: Float3) -> None:
        self.feet = list(feet)
        self.velocity = [0.0, 0.0, 0.0]
        self.height = STANDING
        self.flying = self.grounded = self.swimming = False
        self.currents: Currents = lambda _: None
        self._eye_lag = 0.0  # how far the eye still is from where it belongs, after a step
        self._climb = STEP_HEIGHT  # what it may still step up; walking refills it

    @property
    def eye(self) -> Float3:
        x, y, z = self.feet
        return x, y + self.height - EYE_BELOW_TOP + self._eye_lag, z

    def put_eye_at(self, eye: Float3) -> None:
        self.feet = [eye[0], eye[1] - self.height + EYE_BELOW_TOP, eye[2]]
        self.velocity, self._eye_lag, self.grounded = [0.0, 0.0, 0.0], 0.0, False

    def box(self) -> tuple[Float3, Float3]:
        (x, y, z), half = self.feet, HALF_WIDTH
        return (x - half, y, z - half), (x + half, y + self.height, z + half)

    def voxels(self) -> tuple[Int3, Int3]:
        return covered_voxels(*self.box())

    def is_stuck(self, world: ChunkSource) -> bool:
        """Whether something is known to be in it."""

        def known(key: Key) -> Array:
            return uniform(AIR) if (chunk := world(key)) is None else chunk

        return bool(blocked_layers(known, *self.voxels(), 1))

    def make_room(self, world: ChunkSource) -> bool:
        """Move up or aside to the nearest room, keeping its speed. False if there is none."""
        start = self.feet
        for east, up, north in _WAYS_OUT:
            self.feet = [
                start[0] + east,
                math.floor(start[1]) + up if up else start[1],
                start[2] + north,
            ]
            if not blocked_layers(world, *self.voxels(), 1):
                self._eye_lag -= min(up, STEP_HEIGHT)
                return True
        self.feet = start
        return False

    def step(self, world: ChunkSource, intent: Intent, seconds: float) -> None:
        seconds = min(seconds, LONGEST_FLYING_FRAME_S if self.flying else LONGEST_FRAME_S)
        self.swimming = not self.flying and self._in_water(world, 0.7)
        self._crouch(world, intent.down and not self.flying and not self.swimming)
        rise = self._accelerate(world, intent, seconds)
        east, _, north = (speed * seconds for speed in self.velocity)
        if self.flying:
            self._fly(world, east, rise, north)
        else:  # short strides follow a slope closely at any frame rate
            strides = max(1, math.ceil(math.hypot(east, north) / 8))
            for _ in range(strides):
                self._stride(world, east / strides, north / strides)
            self._rise(world, rise)
        self._eye_lag *= math.exp(-11 * seconds)

    def _fly(self, world: ChunkSource, east: float, up: float, north: float) -> None:
        """Only what is solid turns a flight. Where the way is unknown, it waits on its line."""
        strides, unknown = max(1, math.ceil(math.hypot(east, up, north) / CHUNK)), []

        def watched(key: Key) -> Array | None:
            if (chunk := world(key)) is None:
                unknown.append(key)
            return chunk

        for _ in range(strides):
            before = self.feet.copy(), self.velocity.copy(), self._eye_lag, self.grounded
            self._stride(watched, east / strides, north / strides)
            self._rise(watched, up / strides)
            if unknown:
                self.feet, self.velocity, self._eye_lag, self.grounded = before
                return

    def _in_water(self, world: ChunkSource, share_of_height: float) -> bool:
        x, y, z = self.feet
        point = x, y + share_of_height * self.height, z
        return is_water(world, point) or self.currents(point) is not None

    def _drift(self) -> Float3:
        """The deeper it stands in a current, the more of that current's speed it takes."""
        x, y, z = self.feet
        for share_of_height, share in _WADING:
            if current := self.currents((x, y + share_of_height * self.height, z)):
                return float3(share * speed for speed in current)
        return 0, 0, 0

    def _crouch(self, world: ChunkSource, crouch: bool) -> None:
        growth = (CROUCHING if crouch else STANDING) - self.height
        if growth > 0:
            growth = max(0.0, sweep(world, *self.box(), 1, growth))
        self.height += growth
        self._eye_lag -= growth

    def _accelerate(self, world: ChunkSource, intent: Intent, seconds: float) -> float:
        """Update the velocity, and return how far it would rise."""
        if self.flying:
            speed, grip = intent.flight_speed, 7.0
        elif self.swimming:
            speed, grip = SWIM_SPEED * (1.5 if intent.run else 1), 4.0
        else:
            speed = RUN_SPEED if intent.run else WALK_SPEED
            speed, grip = CROUCH_SPEED if self.height < STANDING - 1 else speed, 14.0
            grip = grip if self.grounded else 3.5
        wish = [way * speed for way in (intent.east, intent.up - intent.down, intent.north)]
        if not self.flying:
            wish = [own + water for own, water in zip(wish, self._drift(), strict=True)]
        before, blend = self.velocity[1], 1 - math.exp(-grip * seconds)
        for axis in (0, 1, 2) if self.flying or self.swimming else (0, 2):
            self.velocity[axis] += (wish[axis] - self.velocity[axis]) * blend
            if abs(self.velocity[axis]) < 0.5 and wish[axis] == 0:
                self.velocity[axis] = 0.0
        if self.flying:
            return self.velocity[1] * seconds
        if self.swimming:
            afloat = self._in_water(world, 0.78) and not intent.down
            self.velocity[1] += afloat * 0.6 * M * blend  # it drifts up until its head is out
            return self.velocity[1] * seconds
        if intent.up and self.grounded:
            before, self.grounded = JUMP_SPEED, False
        self.velocity[1] = max(before - GRAVITY * seconds, -FASTEST_FALL)
        return (before + self.velocity[1]) / 2 * seconds

    def _move(self, world: ChunkSource, axis: int, distance: float) -> float:
        moved = sweep(world, *self.box(), axis, distance) if distance else 0.0
        self.feet[axis] += moved
        return moved

    def _stride(self, world: ChunkSource, east: float, north: float) -> None:
        if not east and not north:
            return
        height = self.feet[1]
        self._climb = min(STEP_HEIGHT, self._climb + STEEPEST_WALK * math.hypot(east, north))
        for axis, distance in ((0, east), (2, north)):
            rest = distance - self._move(world, axis, distance)
            if abs(rest) > 1e-6 and not (
                self._step_up(world, axis, rest)
                or self._duck(world, axis, rest)
                or self._sidestep(world, axis, rest, (north, east)[axis // 2])
            ):
                self.velocity[axis] *= 0.0 if self.flying else 0.8
        if self.grounded and not self.flying:  # keep to the ground on the way down a slope
            drop = sweep(world, *self.box(), 1, -STEP_HEIGHT - 1)
            if drop >= -STEP_HEIGHT:
                self.feet[1] += drop
        self._eye_lag += height - self.feet[1]

    def _step_up(self, world: ChunkSource, axis: int, distance: float) -> bool:
        drifting = self.flying and math.hypot(*self.velocity) < RUN_SPEED * 1.2
        if not (drifting if self.flying else self.grounded or self.swimming):
            return False
        start = self.feet.copy()
        lift = self._move(world, 1, math.floor(self._climb) * (4 if self.swimming else 1))
        if abs(self._move(world, axis, distance)) < 1e-6:
            self.feet = start
            return False
        self._move(world, 1, -lift)
        self._climb = max(0.0, self._climb - (self.feet[1] - start[1]))
        return True

    def _duck(self, world: ChunkSource, axis: int, distance: float) -> bool:
        """In flight, slip under what catches the top of the head, where the eye cannot see it."""
        if not self.flying:
            return False
        start = self.feet.copy()
        drop = self._move(world, 1, -DUCK_HEIGHT)
        if abs(self._move(world, axis, distance)) < 1e-6:
            self.feet = start
            return False
        self._move(world, 1, -drop)
        return True

    def _sidestep(self, world: ChunkSource, axis: int, distance: float, across: float) -> bool:
        """On foot, slide round what catches a shoulder, such as a bush or a door frame.

        `across` is how far the stride goes along the other axis.
        """
        if self.flying or abs(across) > abs(distance) / 2:
            return False
        start, side, ahead = self.feet.copy(), 2 - axis, math.copysign(SIDESTEP, distance)
        for way in (1, -1) if across >= 0 else (-1, 1):
            room = self._move(world, side, way * SIDESTEP)
            is_clear = abs(sweep(world, *self.box(), axis, ahead) - ahead) < 1e-6
            self.feet = start.copy()
            if is_clear:
                self._move(world, side, way * min(abs(room), abs(distance)))
                return True
        return False

    def _rise(self, world: ChunkSource, distance: float) -> None:
        if self.grounded and distance < 0:
            distance = min(distance, -0.01)  # far enough to feel the floor at any frame rate
        stopped = abs(self._move(world, 1, distance) - distance) > 1e-6
        self.grounded = stopped and distance < 0
        if stopped:
            self.velocity[1] = 0.0
