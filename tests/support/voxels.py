"""Plain ways to look at voxels, for checking physics against."""

import itertools

import numpy as np

from engine.content.table import block_table


def number(block):
    return block_table()[block].id


def materials(world, lo, hi):
    return world.extract(lo, hi)["material"]


def places(world, block, lo=(-200, -20, -200), hi=(200, 220, 200)):
    return np.argwhere(materials(world, lo, hi) == number(block)) + lo


def reached(solid, start, corners=True):
    """The solid voxels that are connected to any of `start`, through corners too or only faces."""
    steps = [
        step
        for step in itertools.product((-1, 0, 1), repeat=3)
        if corners or sum(map(abs, step)) == 1
    ]
    left = np.pad(solid, 1)
    offsets, flat = np.array(steps) @ left.strides, left.reshape(-1)
    front = np.flatnonzero(np.pad(solid & start, 1))
    while len(front):
        flat[front] = False
        near = (front[:, None] + offsets).ravel()
        front = np.unique(near[flat[near]])
    return solid & ~left[1:-1, 1:-1, 1:-1]


def grounded(solid, corners=True):
    """Those that are connected to the lowest layer."""
    floor = np.zeros_like(solid)
    floor[:, 0] = True
    return reached(solid, floor, corners)
