"""Keeps the wood of each tree clear of its neighbours', or they would hold it up when it is cut.

A tree's room ends halfway to each neighbour, and its limbs are bent back into that. The room is
convex, so a limb whose ends are in it is wholly in it. Leaves still mingle.
"""

import math

from engine.core.jit import helper, inline
from engine.core.voxel import Array
from engine.terrain.noise import hash_at, uniform

TREE_GRID_M = 7.6
TREE_SALT = 4
MOST_NEIGHBOURS = 24
_CLEARANCE_M = 0.45  # from a limb's axis to the halfway line
_UNBENT = 0.55  # the share of the room in which limbs are left as they are


@inline
def trunk_in(i: int, k: int, hashed: int) -> tuple[float, float]:
    """Where the tree of a square stands, if it has one."""
    east, north = uniform(hashed, 1, 0.2, 0.8), uniform(hashed, 2, 0.2, 0.8)
    return (i + east) * TREE_GRID_M, (k + north) * TREE_GRID_M


@helper
def find_walls(i: int, k: int, density: float, reach: float, perm: Array, walls: Array) -> int:
    """List the sides of the room of a square's tree, and count them.

    Any square whose roll is under `density` is taken to have a tree. A wall is the way to it over
    the distance, so its dot product with an offset from the trunk is 1 on the wall.
    """
    (x, z), count = trunk_in(i, k, hash_at(i, k, TREE_SALT, perm)), 0
    for a in range(i - 2, i + 3):
        for b in range(k - 2, k + 3):
            hashed = hash_at(a, b, TREE_SALT, perm)
            if (a != i or b != k) and uniform(hashed, 0, 0.0, 1.0) <= density:
                other_x, other_z = trunk_in(a, b, hashed)
                east, north = other_x - x, other_z - z
                apart = math.sqrt(east * east + north * north)
                room = apart / 2 - _CLEARANCE_M
                if _UNBENT * room < reach:
                    walls[count, 0], walls[count, 1] = east / (apart * room), north / (apart * room)
                    count += 1
    return count


@inline
def bent_back(east: float, north: float, walls: Array) -> tuple[float, float]:
    """An offset from the trunk, shortened so that it stops short of every wall."""
    share = 0.0
    for n in range(len(walls)):
        share = max(share, east * walls[n, 0] + north * walls[n, 1])
    if share <= _UNBENT:
        return east, north
    over = (share - _UNBENT) / (1 - _UNBENT)
    kept = (_UNBENT + (1 - _UNBENT) * over / math.sqrt(1 + over * over)) / share
    return east * kept, north * kept
