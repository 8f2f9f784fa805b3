"""What the cells of any level are now: generated terrain, with the saved edits laid over it."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from engine.core.boxes import size_of
from engine.core.coords import Int3, Key, split_box
from engine.core.marks import CHANGED
from engine.core.voxel import Array
from engine.state.pyramid import lay_over
from engine.storage.codec import decode_chunk
from engine.terrain.generator import INTERIOR, Generator


def apply_summary(summary: Array, looks: Array) -> Array:
    """Change contiguous `looks` in place, and return their marks."""
    marks = np.zeros(looks.shape, np.uint8)
    lay_over(summary.reshape(2, -1), looks.reshape(-1), marks.reshape(-1))
    return marks


def lay_edits(
    level: int, lo: Int3, hi: Int3, looks: Array, edited: Callable[[Key], Array | None]
) -> tuple[Array, Array] | None:
    """Bring a box of pristine looks up to date, given the decoded record of each edited chunk.

    Returns the cells' marks, and their summary or voxels. None means that no edit touches the box.
    """
    parts = [
        (words, inside, outside)
        for key, inside, outside in split_box(lo, hi, level)
        if (words := edited(key)) is not None
    ]
    if not parts:
        return None
    if level == 0:
        now = looks.copy()
        for voxels, inside, outside in parts:
            now[outside] = voxels[inside]
        changed = now != looks
        looks[:] = now
        return (changed * np.uint8(CHANGED), now) if changed.any() else None
    summary = np.zeros((2, *looks.shape), np.uint32)
    for words, inside, outside in parts:
        summary[:, *outside] = words[:, *inside]
    return (apply_summary(summary, looks), summary) if summary[0].any() else None


class Cells:
    """Reads a world on the calling thread, generating and loading whatever it must."""

    def __init__(self, generator: Generator, encoded_of: Callable[[Key], bytes | None]) -> None:
        self.encoded_of = encoded_of
        # An edit needs the same few pristine chunks, one at each level, as the edit before it.
        self.pristine: Callable[[Key], Array] = lru_cache(maxsize=96)(generator.cells)

    def edited(self, key: Key) -> Array | None:
        encoded = self.encoded_of(key)
        return None if encoded is None else decode_chunk(key, encoded)

    def voxels(self, key: Key, encoded: bytes | None) -> Array:
        """The level-0 chunk that has this body."""
        if encoded is None:
            return self.pristine(key)[INTERIOR].astype(np.uint32)
        return decode_chunk(key, encoded)

    def chunk(self, key: Key) -> Array:
        """A chunk's voxels or, above level 0, the looks that are drawn for it."""
        if key[0] == 0:
            return self.voxels(key, self.encoded_of(key))
        looks = self.pristine(key)[INTERIOR].copy()
        if (summary := self.edited(key)) is not None:
            apply_summary(summary.copy(), looks)
        return looks

    def box(self, lo: Int3, hi: Int3, level: int = 0) -> Array:
        voxels = np.empty(size_of(lo, hi), "<u4")
        for key, inside, outside in split_box(lo, hi, level):
            voxels[outside] = self.chunk(key)[inside]
        return voxels
