"""Finds the springs whose water has spread too far, so that they leave room for other water."""

from collections.abc import Collection

import numpy as np

from engine.core.voxel import Array
from engine.physics.water.network import StackKey, around

NO_PLACES = np.zeros((0, 2), np.int64)


def overflowing(springs: set[StackKey], stacks: Collection[StackKey], most: float) -> Array:
    """int64 [n, 2]: those of `springs` that are in a joined group of more than `most` stacks."""
    found: list[StackKey] = []
    unvisited, waiting = set(stacks), set(springs)
    while waiting and len(unvisited) > most:
        unvisited.discard(first := waiting.pop())
        group = [first]
        for place in group:
            group += (beside := unvisited.intersection(around(place)))
            unvisited -= beside
        waiting.difference_update(group)
        if len(group) > most:
            found += springs.intersection(group)
    return np.array(found, np.int64).reshape(-1, 2)
