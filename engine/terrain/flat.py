"""A level plain."""

import numpy as np

from engine.core.coords import CHUNK, PADDED, Key
from engine.core.voxel import AIR, Array
from engine.terrain import materials
from engine.terrain.generator import PADDED_SHAPE, Generator, level_bounds


class Flat(Generator):
    """Grass on half a metre of soil on stone, with air from y = 0 up."""

    name, version = "flat", 1
    summary = "An endless lawn to build on"
    ground_materials = (materials.GRASS, materials.DIRT, materials.STONE)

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

    def bounds(self, x: int, z: int) -> Array:
        return level_bounds(0)
