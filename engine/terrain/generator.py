"""What every generator offers."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from engine.core.coords import CHUNK, PADDED, Int3, Key
from engine.core.voxel import Array
from engine.terrain.materials import GRASS

PADDED_SHAPE = (PADDED, PADDED, PADDED)
INTERIOR = (slice(1, -1),) * 3

STRATA_LEVELS = 7  # part of what `hills` makes, so it can never change
REGION_LEVEL = 5  # a region is 32 × 32 columns of level-0 chunks: one column of this level
BOUNDED_LEVELS = 3  # bounds hold for the levels below this
# Planes of a region's bounds, each the y of a level-0 chunk. Below GROUND_TOP every voxel is one of
# the generator's `ground_materials`. From AIR_BOTTOM up all is air, except for trees and the like,
# which lie from FEATURES_BOTTOM up to FEATURES_TOP.
GROUND_TOP, AIR_BOTTOM, FEATURES_BOTTOM, FEATURES_TOP = range(4)
NOWHERE = 1 << 20  # beyond the world's top; negated, beyond its bottom


def level_bounds(y: int) -> Array:
    """The bounds of ground that ends exactly under the chunks at this height."""
    planes = np.array([y, y, NOWHERE, -NOWHERE], np.int32)
    return np.tile(planes[:, None, None], (1, CHUNK, CHUNK))


class Strata(NamedTuple):
    """Beds of rock. From STRATA_LEVELS up, cells are too coarse for them and are `plain_rock`."""

    rocks: Array  # the material at each height, from y = 0. They repeat after a power of two.
    plain_rock: int


class Sight(NamedTuple):
    place: Int3
    is_cave: bool  # or else a landmark


class Generator(ABC):
    """A pure function of the seed. Its output is part of every world that names it.

    An instance keeps scratch space, so it serves one thread at a time.
    """

    name: ClassVar[str]
    version: ClassVar[int]
    summary: ClassVar[str] = ""  # one line, for the New World screen
    has_sea: ClassVar[bool] = False
    has_rivers: ClassVar[bool] = False
    ground_materials: ClassVar[tuple[int, ...]] = ()  # all solid
    strata: ClassVar[Strata | None] = None  # for the renderer to paint on far rock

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

    @abstractmethod
    def bounds(self, x: int, z: int) -> Array:
        """int32 [4, x, z]: where a region is sure to be ground or air. Far cheaper than `cells`."""

    def water(self, level: int, x: int, z: int) -> Array | None:
        """[3, x, z] over a padded column, or None if any water there is a calm sea.

        The planes are the water's height in cells, which is −inf on land, and its current along x
        and z, in metres a second. A marsh pool has a tiny current, which spares it the surf.
        """
        return None

    def skins(self, level: int, x: int, z: int) -> Array:
        """[x, z] over a padded column: the material at the top of the ground."""
        return np.full((PADDED, PADDED), GRASS)

    def glowing_boxes(self, lo: Int3, hi: Int3) -> list[tuple[Int3, Int3]]:
        """Boxes of voxels that hold every generated lamp in a box, and maybe others."""
        return []

    def sights(self, x: int, z: int, width: int) -> list[Sight]:
        """What the map marks in a square of voxels, and maybe beyond it."""
        return []

    def load_feature_kernels(self) -> None:  # noqa: B027
        """Call those that draw trees, rocks and caves, and no others."""

    def spawn(self) -> tuple[Int3, float]:
        """Where a new player's feet go, and the compass heading in degrees."""
        return (0, 0, 0), 0.0
