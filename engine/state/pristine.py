"""A world's terrain as it was generated, for any thread."""

import threading
from enum import Enum, auto
from functools import cache, lru_cache

import numpy as np

from engine.core.coords import CHUNK, Key
from engine.core.terrain_spec import TerrainSpec
from engine.core.voxel import AIR, Array, frozen
from engine.terrain import generator as planes
from engine.terrain.generator import BOUNDED_LEVELS, INTERIOR, PADDED_SHAPE, Generator
from engine.terrain.registry import make_generator


class Filling(Enum):
    """What a generator's bounds say that a chunk is full of."""

    AIR = auto()
    GROUND = auto()  # any mix of the generator's ground materials
    UNKNOWN = auto()


@cache
def _filled_with(material: int) -> Array:
    return frozen(np.full(PADDED_SHAPE, material, np.uint16))


class Pristine:
    def __init__(self, terrain: TerrainSpec) -> None:
        self._terrain, self._own = terrain, threading.local()
        self.ground_materials = self.generator.ground_materials
        # An edit needs the same few chunks, one at each level, as the edit before it.
        self.cells = lru_cache(maxsize=160)(self.generate)
        self._bounds = lru_cache(maxsize=64)(self._find_bounds)

    @property
    def generator(self) -> Generator:
        """The calling thread's own."""
        if not hasattr(self._own, "generator"):
            self._own.generator = make_generator(self._terrain)
        return self._own.generator

    def voxels(self, key: Key) -> Array:
        """A new array of a level-0 chunk's voxels."""
        return self.cells(key)[INTERIOR].astype(np.uint32)

    def filling(self, key: Key) -> Filling:
        """It generates nothing."""
        level, x, y, z = key
        if level >= BOUNDED_LEVELS:
            return Filling.UNKNOWN
        (region_x, i), (region_z, k) = divmod(x, CHUNK >> level), divmod(z, CHUNK >> level)
        column = self._bounds(region_x, region_z)[level][i, k]
        ground_top, air_bottom, features_bottom, features_top = column.tolist()
        bottom, top = y << level, (y + 1) << level
        if bottom >= air_bottom and (bottom >= features_top or top <= features_bottom):
            return Filling.AIR
        return Filling.GROUND if top <= ground_top else Filling.UNKNOWN

    def stand_in(self, filling: Filling) -> Array:
        """Padded cells that are air and ground in the same places as any chunk of that filling."""
        return _filled_with(AIR if filling is Filling.AIR else self.ground_materials[0])

    def generate(self, key: Key) -> Array:
        """A chunk's padded looks, read-only. `cells` is the same, with a cache."""
        return frozen(self.generator.cells(key))

    def _find_bounds(self, x: int, z: int) -> list[Array]:
        """A region's bounds for each level's columns, indexed [level][x, z, plane]."""
        bounds, levels = self.generator.bounds(x, z), []
        lower = np.isin(range(4), (planes.GROUND_TOP, planes.FEATURES_BOTTOM))
        for level in range(BOUNDED_LEVELS):
            columns = bounds.T.reshape(CHUNK >> level, 1 << level, CHUNK >> level, 1 << level, 4)
            widest = np.where(lower, columns.min(axis=(1, 3)), columns.max(axis=(1, 3)))
            levels.append(widest.swapaxes(0, 1))
        return levels
