"""What every generator offers, and the two that need no noise."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from engine.terrain import materials
from engine.voxels.coords import CHUNK, PADDED, WORLD_LO, Int3, Key
from engine.voxels.voxel import AIR, Array

PADDED_SHAPE = (PADDED, PADDED, PADDED)
INTERIOR = (slice(1, -1),) * 3


class Generator(ABC):
    """A pure function of the seed. Its output is part of every world that names it.

    An instance keeps scratch space, so it serves one thread at a time.
    """

    name: ClassVar[str]
    version: ClassVar[int]
    has_sea: ClassVar[bool] = False

    def __init__(self, seed: int) -> None:
        self.seed = seed

    @abstractmethod
    def cells(self, chunk: Key) -> Array:
        """A new uint16 array of the looks of a chunk and of one cell all round it."""

    @abstractmethod
    def has_surface(self, chunk: Key) -> bool:
        """False only if nothing in the chunk can be seen, at its own level or any finer one."""

    @abstractmethod
    def relief(self, level: int, x: int, z: int) -> Array:
        """[3, x, z] over a padded column: the ground's height in cells, and its two slopes."""

    @abstractmethod
    def ceiling(self, level: int, x: int, z: int) -> int:
        """The y of a chunk from which a column is all air, at its level and every finer one."""

    def spawn(self) -> tuple[Int3, float]:
        """Where a new player's feet go, and the compass heading in degrees."""
        return (0, 0, 0), 0.0


class Flat(Generator):
    """Grass on half a metre of soil on stone, with air from y = 0 up."""

    name, version = "flat", 1

    def cells(self, chunk: Key) -> Array:
        level, _, y, _ = chunk
        depth = (-np.arange(y * CHUNK - 1, (y + 1) * CHUNK + 1) - 1) << level
        layers = np.array([AIR, materials.GRASS, materials.DIRT, materials.STONE], np.uint16)
        column = layers[np.searchsorted([0, 2, 25], depth, side="right")]
        return np.broadcast_to(column[:, None], PADDED_SHAPE).copy()

    def has_surface(self, chunk: Key) -> bool:
        return chunk[2] == -1

    def relief(self, level: int, x: int, z: int) -> Array:
        return np.zeros((3, PADDED, PADDED))

    def ceiling(self, level: int, x: int, z: int) -> int:
        return 0


class Empty(Generator):
    name, version = "empty", 1

    def cells(self, chunk: Key) -> Array:
        return np.zeros(PADDED_SHAPE, np.uint16)

    def has_surface(self, chunk: Key) -> bool:
        return False

    def relief(self, level: int, x: int, z: int) -> Array:
        relief = np.zeros((3, PADDED, PADDED))
        relief[0] = 2 * WORLD_LO[1]
        return relief

    def ceiling(self, level: int, x: int, z: int) -> int:
        return (WORLD_LO[1] >> level) // CHUNK
