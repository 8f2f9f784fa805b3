"""The one edit operation: a shape, and a mode that says what becomes of the voxels in it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.editing.shapes import Shape, mask_anywhere, window
from engine.voxels.coords import Int3
from engine.voxels.table import block_table
from engine.voxels.voxel import AIR, Array, materials

Reader = Callable[[Int3, Int3], Array]  # the voxels of any box, as they were before the edit


class Mode(Protocol):
    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader, /) -> Array:
        """What the voxels of a box would become if the shape covered all of it."""


@dataclass(frozen=True)
class Fill:
    """Replace whatever is there. With air, this digs."""

    look: int

    def __call__(self, voxels: Array, *_: object) -> Array:
        return np.array(self.look, np.uint32)


@dataclass(frozen=True)
class Place:
    """Fill only where there is room: air, water and plants."""

    look: int

    def __call__(self, voxels: Array, *_: object) -> Array:
        return np.where(is_solid(voxels), voxels, np.uint32(self.look))


@dataclass(frozen=True)
class Dig:
    """Remove everything but water, which would not flow back."""

    def __call__(self, voxels: Array, *_: object) -> Array:
        return np.where(materials(voxels) == block_table()["water"].id, voxels, np.uint32(AIR))


@dataclass(frozen=True, eq=False)
class Paste:
    """Copy from an array whose first voxel goes to `origin`."""

    voxels: Array
    origin: Int3

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        return self.voxels[window(lo, hi, self.origin)]


def is_solid(voxels: Array) -> Array:
    return block_table().collides.take(materials(voxels))


@dataclass(frozen=True)
class Edit:
    shape: Shape
    mode: Mode
    only: int | None = None  # change nothing but voxels of this material
    keep_clear: Shape | None = None  # a body that must not be built into

    def chosen(self, lo: Int3, hi: Int3) -> Array:
        """Which voxels of a box within the shape's bounds the edit may change."""
        return self.shape.mask(lo, hi)

    def rewrite(self, voxels: Array, chosen: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        """The box's voxels after the edit."""
        result = self.mode(voxels, lo, hi, read)
        if self.only is not None:
            chosen = chosen & (materials(voxels) == self.only)
        if self.keep_clear and (body := mask_anywhere(self.keep_clear, lo, hi)).any():
            chosen = chosen & ~(body & is_solid(result))
        return np.where(chosen, result, voxels)
