"""A chunk's *half*: its summary one level up, which is one octant of its parent's summary."""

import threading
from typing import NamedTuple

import numpy as np

from engine.content.table import block_table
from engine.core.coords import OCTANTS, Int3, Key, shifted
from engine.core.voxel import CHUNK_SHAPE, FEWEST_PLANES, SUMMARY_SHAPE, Array, frozen
from engine.state.compare import equals_pristine
from engine.state.pristine import Filling, Pristine
from engine.state.pyramid import HALF, HALF_SHAPE, PARTS_SHAPE, halve
from engine.storage.codec import to_runs

CORNERS = [shifted((0, 0, 0), octant, HALF) for octant in OCTANTS]  # of each half in a summary


class _Scratch(threading.local):
    """Each thread's own arrays. New ones would cost more in page faults than the work on them."""

    def __init__(self) -> None:
        self.voxels = np.empty(CHUNK_SHAPE, np.uint32)
        self.summary = np.empty(SUMMARY_SHAPE, np.uint32)
        self.half = np.empty(HALF_SHAPE, np.uint32)
        self.parts = np.empty(PARTS_SHAPE, np.int64)


scratch = _Scratch()


class Half(NamedTuple):
    """As runs. It is right only in the box that it was made for."""

    values: Array
    lengths: Array
    planes: int

    def words(self) -> Array:
        return frozen(self.values.repeat(self.lengths).reshape(self.planes, HALF, HALF, HALF))


# The half of a pristine chunk.
UNTOUCHED = Half(np.zeros(1, np.uint32), np.array([FEWEST_PLANES * HALF**3]), FEWEST_PLANES)


def halved_box(lo: Int3, hi: Int3) -> tuple[Int3, Int3]:
    """The cells, one level up, that a box touches."""
    (x0, y0, z0), (x1, y1, z1) = lo, hi
    return (x0 >> 1, y0 >> 1, z0 >> 1), ((x1 + 1) >> 1, (y1 + 1) >> 1, (z1 + 1) >> 1)


def half_of(words: Array, generated: Array, lo: Int3, hi: Int3) -> Half:
    """The half of a box of a read-only summary or voxels. UNTOUCHED if voxels are all pristine."""
    is_summary = words.ndim == 4
    if not is_summary and equals_pristine(words, generated, lo):
        return UNTOUCHED
    half = scratch.half
    half.fill(0)
    planes, traits = words if is_summary else words[None], block_table().traits
    used = halve(planes, generated, traits, *halved_box(lo, hi), scratch.parts, half)
    values, lengths = to_runs(half[:used])
    return Half(values.copy(), lengths.copy(), used)


def is_halved_alike(pristine: Pristine, key: Key, filling: Filling, word: int | None) -> bool:
    """Whether a chunk has the same half wherever the terrain has this filling.

    `word` is its one voxel, if it is known to be all alike.
    """
    if filling is not Filling.GROUND or key[0]:  # a summary asks only where the ground is
        return filling is not Filling.UNKNOWN
    # Voxels are compared with the ground's own, unless they are all of a material that it lacks.
    return word is not None and word & 0xFF not in pristine.ground_materials


def generated_for(
    pristine: Pristine, key: Key, word: int | None = None, keep: bool = True
) -> Array:
    """The padded cells to halve a chunk against: the real ones only if the bounds will not do."""
    filling = pristine.filling(key)
    if is_halved_alike(pristine, key, filling, word):
        return pristine.stand_in(filling)
    return pristine.cells(key) if keep else pristine.generate(key)
