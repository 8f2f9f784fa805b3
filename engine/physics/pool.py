"""Copies of chunks in one flat array, where a kernel can work across their borders."""

from collections.abc import Container
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, Key
from engine.core.jit import at, inline
from engine.core.voxel import CHUNK_SHAPE, Array, uniform
from engine.physics.parts import DIRECTIONS
from engine.physics.surveys import Space, Surveys, Trial, beside, is_inside
from engine.storage.chunk import Chunk
from engine.terrain.materials import STONE

CELL = 4  # voxels wake and sleep in cells of this many a side
CELLS = CHUNK // CELL
CELLS_SHAPE = (CELLS,) * 3

_BEYOND_THE_WORLD = Chunk(uniform(STONE), pristine=True)


class Pool(NamedTuple):
    """Copies of chunks, by slot. Each array is flat."""

    voxels: Array  # uint32
    generated: Array  # uint8: the material that the generator put at each voxel
    cells: Array  # uint8 [slot × 512]: bits for the kernel's own use
    chunks: Array  # uint8 [slot]: the same


def new_pool(slots: int) -> Pool:
    arrays = ((CHUNK**3, np.uint32), (CHUNK**3, np.uint8), (CELLS**3, np.uint8), (1, np.uint8))
    return Pool(*(np.zeros(slots * length, kind) for length, kind in arrays))


@inline
def index_of(slots: Array, x: int, y: int, z: int) -> int:
    """Of a voxel, from the corner of the middle one of 27 chunks."""
    slot = slots[at(9 * (x >> 5) + 3 * (y >> 5) + (z >> 5) + 13)]
    return (slot << 15) | ((x & 31) << 10) | ((y & 31) << 5) | (z & 31)


@inline
def cell_of(index: int) -> int:
    return (
        ((index >> 15) << 9) | ((index >> 6) & 0o700) | ((index >> 4) & 0o70) | ((index >> 2) & 7)
    )


@lru_cache(maxsize=512)
def around(key: Key) -> list[Key]:
    """A chunk and its 26 neighbours, in the order that `index_of` wants their slots."""
    return [beside(key, direction) for direction in range(len(DIRECTIONS))]


class Copies:
    """A pool, and which chunk is in each of its slots."""

    def __init__(self, surveys: Surveys, most_slots: int) -> None:
        self.pool = new_pool(most_slots)
        self.slots: dict[Key, int] = {}  # the longest held first
        self.versions: dict[Key, Chunk] = {}  # what each slot holds, if that is known
        self.cells = self.pool.cells.reshape(-1, *CELLS_SHAPE)
        self._voxels = self.pool.voxels.reshape(-1, *CHUNK_SHAPE)
        self._generated = self.pool.generated.reshape(-1, *CHUNK_SHAPE)
        self._surveys = surveys

    def load(self, space: Space, key: Key, needed: Container[Key]) -> bool:
        """Bring a copy up to date, in place of none that is `needed`. False if it already was."""
        chunk = space.at(key).chunk if is_inside(key) else _BEYOND_THE_WORLD
        if self.versions.get(key) is chunk:
            return False
        words = chunk.words(key)
        if key not in self.slots:
            generated = words if chunk.pristine else self._surveys.generated(key).words(key)
            self.slots[key] = self._free_slot(needed)
            self._generated[self.slots[key]] = generated
        self._voxels[self.slots[key]], self.versions[key] = words, chunk
        return True

    def store(self, trial: Trial, key: Key) -> None:
        """Put a copy that a kernel has changed in a trial."""
        trial.put(key, self._voxels[self.slots[key]].copy())
        self.versions[key] = trial.at(key).chunk

    def _free_slot(self, needed: Container[Key]) -> int:
        if len(self.slots) < len(self._voxels):
            return len(self.slots)
        unused = next(key for key in self.slots if key not in needed)
        self.versions.pop(unused, None)
        return self.slots.pop(unused)
