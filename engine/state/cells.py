"""What the cells of any level are: generated terrain, with the edited chunks laid over it."""

from collections.abc import Callable, Collection

import numpy as np

from engine.core.boxes import size_of
from engine.core.coords import Int3, Key, split_box
from engine.core.voxel import FEWEST_PLANES, Array, frozen
from engine.state.overlay import apply_summary
from engine.state.pristine import Pristine
from engine.storage.chunk import PRISTINE, Chunk
from engine.terrain.generator import INTERIOR

ChunkReader = Callable[[Collection[Key]], dict[Key, Chunk]]


class Cells:
    """Reads on the calling thread, generating and loading whatever it must."""

    def __init__(self, pristine: Pristine, read: ChunkReader) -> None:
        self._pristine, self._read = pristine, read

    def chunk(self, key: Key) -> Array:
        """A chunk's voxels or, above level 0, the looks that are drawn for it."""
        chunk = self._read([key])[key]
        if key[0] == 0:
            return self.voxels(key, chunk)
        looks = self._pristine.cells(key)[INTERIOR].copy()
        if not chunk.pristine:
            apply_summary(chunk.words(key)[:FEWEST_PLANES].copy(), looks)
        return looks

    def voxels(self, key: Key, chunk: Chunk) -> Array:
        """The read-only voxels of some version of a level-0 chunk."""
        return frozen(self._pristine.voxels(key)) if chunk is PRISTINE else chunk.words(key)

    def box(self, lo: Int3, hi: Int3, level: int = 0) -> Array:
        voxels = np.empty(size_of(lo, hi), "<u4")
        for key, inside, outside in split_box(lo, hi, level):
            voxels[outside] = self.chunk(key)[inside]
        return voxels

    def generated(self, lo: Int3, hi: Int3) -> Array:
        """A box of voxels as it was before any edit."""
        return Cells(self._pristine, lambda keys: dict.fromkeys(keys, PRISTINE)).box(lo, hi)

    def edited(self, lo: Int3, hi: Int3) -> Array:
        """A box of voxels with air for each chunk that has no edits, so nothing is generated."""
        voxels, parts = np.zeros(size_of(lo, hi), "<u4"), list(split_box(lo, hi))
        chunks = self._read([key for key, _, _ in parts])
        for key, inside, outside in parts:
            if not chunks[key].pristine:
                voxels[outside] = chunks[key].words(key)[inside]
        return voxels
