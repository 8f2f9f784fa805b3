"""The wanted tiles as rows of arrays, which tell what is in view and what should split."""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from engine.streaming.judge import FINEST_WIDTH, WIDTH, judge
from engine.streaming.presence import Presence
from engine.voxels.coords import CHUNK, TILE, TOP_LEVEL, VOXELS_PER_M, Key
from engine.voxels.voxel import Array


def roots_near(presence: Presence, factor: float = 1.0) -> Iterable[Key]:
    """The top-level tiles within a presence's far range."""
    width, reach = TILE << TOP_LEVEL, presence.far_m * VOXELS_PER_M * factor
    x, _, z = (
        range(math.floor((p - reach) / width), math.floor((p + reach) / width) + 1)
        for p in presence.position
    )
    return itertools.product((TOP_LEVEL,), x, (-1, 0), z)


def distance_sq_to(tile: Key, viewers: list[Presence]) -> float:
    width, nearest = TILE << tile[0], math.inf
    for viewer in viewers:
        lows = (n * width - p for n, p in zip(tile[1:], viewer.position, strict=True))
        nearest = min(nearest, sum(max(low, -low - width, 0) ** 2 for low in lows))
    return nearest


class Selection:
    def __init__(self) -> None:
        self.masks: Array = np.zeros((0, 4), np.int64)
        self.distance_sq: Array = np.zeros(0)
        self._bounds: Array = np.zeros((0, 4))
        self._free: list[int] = []

    def add(self, tile: Key) -> int:
        """Returns the tile's row."""
        if not self._free:
            size = len(self.distance_sq)
            self.masks = np.pad(self.masks, ((0, 256), (0, 0)))
            self._bounds = np.pad(self._bounds, ((0, 256), (0, 0)))
            self.distance_sq = np.pad(self.distance_sq, (0, 256))
            self._free = list(range(size + 255, size - 1, -1))
        slot, (level, x, y, z) = self._free.pop(), tile
        width = TILE << level
        self._bounds[slot] = x * width, y * width, z * width, width / 2
        return slot

    def remove(self, slot: int) -> None:
        self._bounds[slot, WIDTH] = self.masks[slot] = 0
        self._free.append(slot)

    def judge(self, viewers: list[Presence], scale: float) -> list[int]:
        """Returns the rows whose SPLIT or IN_VIEW has changed."""
        rows = [(*v.position, v.far_m * VOXELS_PER_M, v.detail, CHUNK << v.finest) for v in viewers]
        changed = np.empty(len(self.masks), np.int64)
        seen_by = np.array(rows, float).reshape(-1, FINEST_WIDTH + 1)
        count = judge(self._bounds, seen_by, scale, self.masks, self.distance_sq, changed)
        return changed[:count].tolist()
