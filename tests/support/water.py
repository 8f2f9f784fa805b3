"""Measures water, still and moving, in voxels' worth."""

import numpy as np

from engine import Box
from engine.physics import rows

WATER = 10
SHORE = (78_732, -68_232)  # in the hills of seed 1, 1.4 m up; the sea is 33 m to the west


def amounts(world, lo, hi):
    voxels = world.extract(lo, hi)
    return np.where(voxels["material"] == WATER, 1 - voxels["state"] / 256, 0)


def depths(world, lo, hi):
    return amounts(world, lo, hi).sum(axis=1)


def in_motion(world):
    tables = (rows.unpack_table(name, world._state.motion) for name in (rows.SHEETS, rows.DROPS))
    return sum(int(table["volume"].sum()) for table in tables) / 256


def tank(world, lo, hi, material="glass"):
    """Walls and a floor of one voxel, around a box."""
    world.fill(Box(np.subtract(lo, 1), np.add(hi, (1, 0, 1))), material)
    world.fill(Box(lo, hi), "air")
