"""The land of one seed, for Python code that asks about single points."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.core.voxel import Array
from engine.terrain.noise import permutation
from engine.terrain.valleys_v1 import relief, rivers


class Spot(NamedTuple):
    """A point and the fields of relief.py."""

    x: float
    z: float
    height: float
    slope_x: float
    slope_z: float
    bend_x: float
    bend_z: float
    shore: float
    forest: float
    arid: float
    marsh: float
    cold: float
    gully: float
    patches: float
    bloom: float
    water: float
    flow_x: float
    flow_z: float

    @property
    def slope(self) -> float:
        return math.sqrt(self.slope_x * self.slope_x + self.slope_z * self.slope_z)

    @property
    def is_wet(self) -> bool:
        return self.water > relief.DRY


class Land:
    def __init__(self, seed: int) -> None:
        self.seed, self.perm = seed, permutation(seed)
        self._network = lru_cache(maxsize=12)(lambda block: rivers.network(block, self.perm))
        self._here = np.zeros(relief.FIELD_COUNT)

    def rivers_near(self, x: float, z: float) -> Array:
        """A network that holds for at least 3 km each way."""
        return self._network(rivers.block_of(x, z))

    def at(self, x: float, z: float, apart: float = 0.0) -> Spot:
        """The slopes are between points this far apart."""
        relief.probe(x, z, apart, self.perm, self.rivers_near(x, z), self._here)
        return Spot(x, z, *self._here.tolist())
