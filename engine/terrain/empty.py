"""Nothing but air."""

import numpy as np

from engine.core.coords import CHUNK, PADDED, WORLD_LO, Key
from engine.core.voxel import Array
from engine.terrain.generator import NOWHERE, PADDED_SHAPE, Generator, level_bounds


class Empty(Generator):
    name, version = "empty", 1
    summary = "Nothing at all: build in mid-air"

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

    def bounds(self, x: int, z: int) -> Array:
        return level_bounds(-NOWHERE)
