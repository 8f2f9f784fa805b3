"""The world and the paths that the figures are measured on."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine import World
from engine.core.coords import VOXEL_M, Float3, int3, to_voxels
from engine.core.voxel import Array
from engine.terrain.hills_v1.relief import height_at
from engine.terrain.noise import permutation
from game.errors import GameError

SEED = 1
SPAWN = (80500, -70000)  # x and z on `hills`, in voxels
HEADING = 75.0  # from the spawn through woods and over hills, along the coast
FLIGHT_M_S, FLIGHT_HEIGHT_M = 20, 2
TALLEST_OBSTACLE_M = 1.0  # on a course that counts as clear
_ACROSS_M = (-0.5, -0.25, 0, 0.25, 0.5)  # twice the character's width
_ALONG_M = 0.25


class Course(NamedTuple):
    """A straight line over the ground."""

    x_m: float
    z_m: float
    heading: float

    def at(self, ahead_m: float, right_m: float = 0) -> tuple[float, float]:
        east, north = math.sin(math.radians(self.heading)), math.cos(math.radians(self.heading))
        return (
            self.x_m + ahead_m * east + right_m * north,
            self.z_m + ahead_m * north - right_m * east,
        )


# On `hills`. The first two rise and fall by 26 m, and pass no tree or large boulder within 3 m.
LONG_MEADOWS = Course(2628, 944, 120)  # 660 m
SHORT_MEADOWS = Course(2788, -1427, 30)  # 260 m
WOODLAND_PATH = Course(1898, -1288, 240)  # 110 m between the trunks
CONIFER = (82677, 343, -68410)  # the foot of one that is 11 m tall, in voxels


def new_world(folder: Path, terrain: str = "hills") -> Path:
    """As a player's is made, with physics on. What a script builds in it still wakes nothing."""
    with World.create(folder, SEED, terrain) as world:
        world.physics = True
    return folder


@cache
def _perm() -> Array:
    return permutation(SEED)


def ground_m(x_m: float, z_m: float) -> float:
    """The height of the ground, or of the sea."""
    return max(height_at(float(x_m), float(z_m), 0.0, _perm()), 0.0)


def along(start_m: Float3, distance_m: float, height_m: float, heading: float = HEADING) -> Float3:
    """In voxels, the point this far from a start and this high above the ground."""
    x, z = Course(start_m[0], start_m[2], heading).at(distance_m)
    return to_voxels((x, ground_m(x, z) + height_m, z))


def check_clear(world: World, course: Course, length_m: float) -> None:
    """Raises a GameError if the voxels of `hills` show anything tall on a course."""
    for ahead_m in np.arange(0, length_m, _ALONG_M):
        limit_m = ground_m(*course.at(ahead_m)) + TALLEST_OBSTACLE_M
        for x_m, z_m in (course.at(ahead_m, right_m) for right_m in _ACROSS_M):
            x, _, z = int3(to_voxels((x_m, 0, z_m)))
            if world.surface(x, z) * VOXEL_M > limit_m:
                raise GameError(f"the flight's course is blocked at x = {x_m:.0f}, z = {z_m:.0f} m")
