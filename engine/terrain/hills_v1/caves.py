"""Caves: at most one in a square of a coarse grid, each a chain of tubes from a hillside mouth."""

import math
from functools import lru_cache
from random import Random

import numpy as np

from engine.core.voxel import AIR, Array
from engine.terrain.hills_v1.features import (
    A_RADIUS,
    AX,
    AZ,
    B_RADIUS,
    BX,
    BZ,
    CAVE,
    FEATURE_SIZE,
    ROUGHNESS,
)
from engine.terrain.hills_v1.relief import height_at

GRID_M = 200.0
_STEP_M = 6.0
_STEPS = 12
_STEEPEST = 0.42  # so that the floor can be walked both ways
_COVER_M = 3.0  # of rock above the roof, once the cave is under way
DEEPEST_M = _STEPS * _STEP_M * _STEEPEST + 8  # below its mouth
_MIDDLE = (0.42, 0.58)  # mouths lie here in their square, so that no cave leaves it
_HEADINGS = ((1.0, 0.0), (0.6, 0.8), (-0.6, 0.8), (-1.0, 0.0), (-0.6, -0.8), (0.6, -0.8))


class Caves:
    def __init__(self, seed: int, perm: Array) -> None:
        self._seed, self._perm = seed, perm
        self.in_square = lru_cache(maxsize=256)(self._dig)

    def near(self, x: float, z: float, width: float, margin: float) -> Array:
        """The tubes that come within a margin of a square of land."""
        spans = [(start - margin, start + width + margin) for start in (x, z)]
        columns, rows = (range(int(a // GRID_M), int(b // GRID_M) + 1) for a, b in spans)
        tubes = np.concatenate([self.in_square(i, k) for i in columns for k in rows])
        if len(tubes):
            reach = np.maximum(tubes[:, A_RADIUS], tubes[:, B_RADIUS]) * (1 + ROUGHNESS)
            close = np.ones(len(tubes), bool)
            for (low, high), a, b in zip(spans, (AX, AZ), (BX, BZ), strict=True):
                close &= np.minimum(tubes[:, a], tubes[:, b]) - reach < high
                close &= np.maximum(tubes[:, a], tubes[:, b]) + reach > low
            tubes = tubes[close]
        return tubes

    def _ground(self, x: float, z: float) -> float:
        return height_at(x, z, 4.0, self._perm)

    def _dig(self, i: int, k: int) -> Array:
        # `random()` is the one method of Random whose sequence Python promises to keep.
        chance = Random(f"cave {self._seed} {i} {k}").random
        x, z = ((n + _MIDDLE[0] + (_MIDDLE[1] - _MIDDLE[0]) * chance()) * GRID_M for n in (i, k))
        east, north = max(_HEADINGS, key=lambda h: self._ground(x + 12 * h[0], z + 12 * h[1]))
        mouth = self._ground(x, z)
        rise = self._ground(x + 12 * east, z + 12 * north) - mouth
        tubes = []
        if mouth > 5 and 1.2 < rise < 12:
            y, radius = mouth + 1.0, 2.0
            for step in range(_STEPS):
                start = (x, y, z, radius)
                x, z = x + east * _STEP_M, z + north * _STEP_M
                chamber = step in (_STEPS // 2, _STEPS - 1)
                radius = 3.4 + chance() if chamber else 1.9 + 0.6 * chance()
                roofed = self._ground(x, z) - radius - _COVER_M
                y = max(y - _STEEPEST * _STEP_M, min(y - 0.5 * chance(), roofed))
                if self._ground(x, z) < 4:
                    break  # the sea is near
                tubes.append((CAVE, AIR, *start, x, y, z, radius))
                turn = (chance() - 0.5) * min(step, 1.4)
                east, north = east - turn * north, north + turn * east
                length = math.sqrt(east * east + north * north)
                east, north = east / length, north / length
        return np.array(tubes, float).reshape(-1, FEATURE_SIZE)
