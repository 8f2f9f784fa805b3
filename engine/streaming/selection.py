"""The wanted tiles as rows of arrays, which tell what is in view and what should split."""

import math
from collections.abc import Iterable

import numpy as np

from engine.core.coords import CHUNK, TILE, TOP_LEVEL, VOXELS_PER_M, TileKey, tiles_of_level
from engine.core.jit import brief_kernel
from engine.core.voxel import Array
from engine.streaming.presence import Presence

UNLOAD_FACTOR = 1.2  # what is loaded stays until this much beyond where it would be loaded
_VIEW_UNLOAD_FACTOR = 1.05
_BUILT_FACTOR, _BUILT_DETAIL = 4, 12  # edited nodes keep two levels more, up to this K

OCCUPIED, EDITED, SPLIT, IN_VIEW = range(4)  # columns of octant masks
WIDTH = 3  # columns of a tile's bounds: x, y and z, then the width of an octant; 0 if it is free
FAR, DETAIL, FINEST_WIDTH = 3, 4, 5  # columns of a viewer, after x, y and z


@brief_kernel
def select_lod(
    bounds: Array, viewers: Array, scale: float, masks: Array, distance_sq: Array, changed: Array
) -> int:
    """Update SPLIT, IN_VIEW and the distances. Lists and counts the tiles whose masks changed.

    `bounds` is float64 [tiles, 4], `viewers` is float64 [n, 6], and `masks` is int64 [tiles, 4].
    `distance_sq` and `changed` have one float64 and one int64 for each tile.
    """
    count = 0
    for tile in range(len(bounds)):
        width, split, in_view, nearest = bounds[tile, WIDTH], 0, 0, 1e30
        for n in range(len(viewers) if width else 0):
            viewer = viewers[n]
            built = max(viewer[DETAIL], min(_BUILT_FACTOR * viewer[DETAIL], _BUILT_DETAIL))
            for octant in range(8):
                bit, across, squared = 1 << octant, 0.0, 0.0
                for axis in range(3):
                    low = bounds[tile, axis] + width * ((octant >> (2 - axis)) & 1) - viewer[axis]
                    gap = max(low, -low - width, 0.0) ** 2
                    across, squared = across + gap * (axis != 1), squared + gap
                nearest = min(nearest, squared)
                far = viewer[FAR] * (_VIEW_UNLOAD_FACTOR if masks[tile, IN_VIEW] & bit else 1)
                if across < far * far:
                    in_view |= bit
                    reach = width * scale * (built if masks[tile, EDITED] & bit else viewer[DETAIL])
                    reach *= UNLOAD_FACTOR if masks[tile, SPLIT] & bit else 1
                    if squared < reach * reach and width > viewer[FINEST_WIDTH]:
                        split |= bit & masks[tile, OCCUPIED]
        distance_sq[tile] = nearest
        if split != masks[tile, SPLIT] or in_view != masks[tile, IN_VIEW]:
            masks[tile, SPLIT], masks[tile, IN_VIEW], changed[count] = split, in_view, tile
            count += 1
    return count


def roots_near(presence: Presence, factor: float = 1.0) -> Iterable[TileKey]:
    """The top-level tiles within a presence's far range."""
    width, reach = TILE << TOP_LEVEL, presence.far_m * VOXELS_PER_M * factor
    x, _, z = (
        range(math.floor((p - reach) / width), math.floor((p + reach) / width) + 1)
        for p in presence.position
    )
    return tiles_of_level(TOP_LEVEL, x, (-1, 0), z)


def distance_sq_to(tile: TileKey, viewers: list[Presence]) -> float:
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

    def add(self, tile: TileKey) -> int:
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

    def select_lod(self, viewers: list[Presence], scale: float) -> list[int]:
        """Returns the rows whose SPLIT or IN_VIEW has changed."""
        rows = [(*v.position, v.far_m * VOXELS_PER_M, v.detail, CHUNK << v.finest) for v in viewers]
        changed = np.empty(len(self.masks), np.int64)
        seen_by = np.array(rows, float).reshape(-1, FINEST_WIDTH + 1)
        count = select_lod(self._bounds, seen_by, scale, self.masks, self.distance_sq, changed)
        return changed[:count].tolist()
