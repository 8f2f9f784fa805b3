"""What every generator offers."""

from abc import ABC, abstractmethod
from typing import ClassVar

from engine.core.coords import PADDED, Int3, Key
from engine.core.voxel import Array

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

    def warm_up(self) -> None:  # noqa: B027
        """Compile the last kernel that `cells` needs, while a worker compiles from the first."""

    def spawn(self) -> tuple[Int3, float]:
        """Where a new player's feet go, and the compass heading in degrees."""
        return (0, 0, 0), 0.0
