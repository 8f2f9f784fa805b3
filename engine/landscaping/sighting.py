"""Finds the ground that a ray meets, far beyond the voxels that are loaded. It may wait."""

import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from engine.collision.ray import cast_ray
from engine.core.coords import VOXELS_PER_M, Float3, Int3, Key, float3, in_world, int3
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import Array, frozen
from engine.landscaping.columns import BUILD, ROCK, kinds_by_material
from engine.state.cells import Cells

REACH_M = 250
_STAGES = ((1, 8), (3, 40), (5, REACH_M))  # a level, and the metres up to which it is used
_ROOF_M = 40
_UP, _DOWN = (0.0, 1.0, 0.0), (0.0, -1.0, 0.0)


class Sighting(NamedTuple):
    place: Int3  # the voxel just above the ground
    distance: float
    underground: bool


class Sight:
    """It keeps the cells that it reads, so it is for one version of the world, and one thread."""

    def __init__(self, cells: Cells) -> None:
        self._chunk = lru_cache(maxsize=96)(partial(_words, cells))

    def along(self, ray: Viewpoint) -> Sighting | None:
        start = 0.0
        for level, metres in _STAGES:
            end = metres * VOXELS_PER_M
            if (way := self._cast(level, ray.ahead(start), ray.direction, end - start)) is not None:
                x, y, z = ray.ahead(start + way + 0.01)
                cell = 1 << level
                drop = self._cast(0, (x, y + 2 * cell, z), _DOWN, 5 * cell) or 2 * cell
                place = int3((x, y + 2 * cell - drop + 0.5, z))
                roofed = self._is_roofed((x, y + 2 * cell + 50, z)) and self._is_roofed(ray.eye)
                return Sighting(place, start + way, underground=roofed)
            start = end
        return None

    def ring(self, centre: Int3, radius: float, count: int = 48) -> Array:
        """float64 [count + 1, 3]: a closed circle that lies on the ground."""
        level = min(max(int(radius).bit_length() - 5, 0), 5)
        reach = 1.5 * radius + 20
        points = []
        for turn in np.linspace(0, math.tau, count, endpoint=False).tolist():
            x, z = (
                centre[n] + 0.5 + radius * way(turn) for n, way in ((0, math.sin), (2, math.cos))
            )
            drop = self._cast(level, (x, centre[1] + reach, z), _DOWN, 2 * reach, land_only=True)
            points.append((x, centre[1] + reach - (reach if drop is None else drop) + 0.5, z))
        ring = np.array(points)
        ring[:, 1] = np.median([np.roll(ring[:, 1], by) for by in (-1, 0, 1)], axis=0)  # no spikes
        return np.vstack([ring, ring[:1]])

    def _is_roofed(self, point: Float3) -> bool:
        """Whether there is land over it."""
        return self._cast(3, point, _UP, _ROOF_M * VOXELS_PER_M, land_only=True) is not None

    def _cast(
        self, level: int, start: Float3, way: Float3, reach: float, land_only: bool = False
    ) -> float | None:
        """The distance to the first cell that stops a ray. Trees and bushes never do."""
        cell, stops = 1 << level, kinds_by_material() >= (ROCK if land_only else BUILD)
        if not in_world(start):
            return None
        origin = float3(n / cell for n in start)
        hit = cast_ray(lambda key: self._chunk((level, *key[1:])), origin, way, reach / cell, stops)
        return hit.distance * cell if hit else None


def _words(cells: Cells, key: Key) -> Array:
    return frozen(cells.chunk(key).astype(np.uint32, copy=False))
