"""Which octants of the loaded tiles are in view, and which should give way to finer tiles.

Thousands of octants are judged each time a presence enters another chunk, so they are columns of
arrays here and not objects.
"""

import itertools
import math
from collections.abc import Iterable

import numpy as np

from engine.streaming.presence import Presence
from engine.voxels.coords import CHUNK, TILE, TOP_LEVEL, VOXELS_PER_M, Key
from engine.voxels.voxel import Array

UNLOAD_FACTOR = 1.2  # what is loaded stays until this much beyond where it would be loaded
_BUILT_FACTOR, _BUILT_DETAIL = 4, 12  # edited nodes keep two levels more, up to this K

OCCUPIED, EDITED, SPLIT, IN_VIEW = range(4)  # rows of octant masks
_BITS = (1 << np.arange(8, dtype=np.uint8))[:, None]


def roots_near(presence: Presence, factor: float = 1.0) -> Iterable[Key]:
    """The top-level tiles within a presence's far range."""
    width, reach = TILE << TOP_LEVEL, presence.far_m * VOXELS_PER_M * factor
    x, _, z = (
        range(math.floor((p - reach) / width), math.floor((p + reach) / width) + 1)
        for p in presence.position
    )
    return itertools.product((TOP_LEVEL,), x, (-1, 0), z)


class Selection:
    def __init__(self) -> None:
        self.masks: Array = np.zeros((4, 0), np.uint8)
        self.distance_sq: Array = np.zeros(0)
        self._bounds: Array = np.zeros((4, 0))  # the lowest corner, and an octant's width; 0: free
        self._free: list[int] = []

    def add(self, tile: Key) -> int:
        """Returns the tile's column."""
        if not self._free:
            size = len(self.distance_sq)
            self.masks = np.pad(self.masks, ((0, 0), (0, 256)))
            self._bounds = np.pad(self._bounds, ((0, 0), (0, 256)))
            self.distance_sq = np.pad(self.distance_sq, (0, 256))
            self._free = list(range(size + 255, size - 1, -1))
        slot, (level, x, y, z) = self._free.pop(), tile
        width = TILE << level
        self._bounds[:, slot] = x * width, y * width, z * width, width / 2
        return slot

    def remove(self, slot: int) -> None:
        self._bounds[3, slot] = self.masks[:, slot] = 0
        self._free.append(slot)

    def judge(self, viewers: list[Presence], scale: float) -> list[int]:
        """Update every tile's SPLIT and IN_VIEW. Returns the columns in which they changed."""
        corner, width = self._bounds[:3], self._bounds[3]
        occupied, edited, was_split, was_in_view = self.masks[:, None] & _BITS != 0
        split, in_view = np.zeros((2, 8, len(width)), bool)
        self.distance_sq[:] = np.inf
        for viewer in viewers:
            low = corner - np.array(viewer.position)[:, None]
            low = np.stack([low, low + width], axis=1)  # [axis, half, tile]
            x, y, z = np.square(np.maximum(np.maximum(low, -low - width), 0), dtype=np.float32)
            across = x[:, None, None] + z
            distance_sq = (across + y[:, None]).reshape(8, -1)
            across = np.broadcast_to(across, (2, 2, 2, len(width))).reshape(8, -1)
            np.minimum(self.distance_sq, distance_sq.min(axis=0), out=self.distance_sq)

            far_sq = (viewer.far_m * VOXELS_PER_M) ** 2
            seen = (across < far_sq) | was_in_view & (across < far_sq * 1.05**2)
            detail = viewer.detail
            built = max(detail, min(_BUILT_FACTOR * detail, _BUILT_DETAIL)) / detail
            reach_sq = np.where(width > CHUNK << viewer.finest, detail * scale * width, 0) ** 2
            bonus = 1 + edited * np.float32(built**2 - 1)
            bonus *= 1 + was_split * np.float32(UNLOAD_FACTOR**2 - 1)
            split |= seen & (distance_sq < bonus * reach_sq.astype(np.float32))
            in_view |= seen
        verdict = (np.stack([split & occupied, in_view & (width > 0)]) * _BITS).sum(1, np.uint8)
        changed = np.flatnonzero((verdict != self.masks[SPLIT:]).any(axis=0))
        self.masks[SPLIT:] = verdict
        return changed.tolist()
