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
_NO_TUBES = np.zeros((0, FEATURE_SIZE))


class Caves:
    def __init__(self, seed: int, perm: Array) -> None:
        self._seed, self._perm = seed, perm
        self.in_square = lru_cache(maxsize=256)(self._dig)
        self._footprints = lru_cache(maxsize=256)(self._find_footprints)

    def near(self, x: float, z: float, width: float, margin: float) -> Array:
        """The tubes that come within a margin of a square of land."""
        west, east, south, north = x - margin, x + width + margin, z - margin, z + width + margin
        found = [
            tube
            for i in range(int(west // GRID_M), int(east // GRID_M) + 1)
            for k in range(int(south // GRID_M), int(north // GRID_M) + 1)
            for tube, x0, x1, z0, z1 in self._footprints(i, k)
            if x0 < east and x1 > west and z0 < north and z1 > south
        ]
        return np.array(found) if found else _NO_TUBES

    def _find_footprints(self, i: int, k: int) -> list[tuple[Array, float, float, float, float]]:
        """Each tube of a square's cave, with the least and greatest x and z that it can reach."""
        tubes = self.in_square(i, k)
        reach = np.maximum(tubes[:, A_RADIUS], tubes[:, B_RADIUS]) * (1 + ROUGHNESS)
        x, z = np.sort(tubes[:, [AX, BX]]).T, np.sort(tubes[:, [AZ, BZ]]).T
        sides = x[0] - reach, x[1] + reach, z[0] - reach, z[1] + reach
        return list(zip(tubes, *(side.tolist() for side in sides), strict=True))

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
