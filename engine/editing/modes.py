"""The one edit operation: a shape, and a mode that says what becomes of the voxels in it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from engine.content.blocks import NAMED_MATERIALS
from engine.content.palette import Colors, Palette
from engine.content.table import CUBE, FLAGS, PLANT, BlockTable, block_table
from engine.core.boxes import overlap, window
from engine.core.coords import Int3, shifted
from engine.core.voxel import AIR, Array, materials
from engine.editing.doors import Door
from engine.editing.shapes import Shape, mask_anywhere


class Reader(Protocol):
    """The world as it was before an edit."""

    def box(self, lo: Int3, hi: Int3) -> Array: ...

    def generated(self, lo: Int3, hi: Int3) -> Array: ...


class Mode(Protocol):
    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader, /) -> Array:
        """What the voxels of a box would become if the shape covered all of it."""


class Pointwise:
    """Marks a mode whose result for a voxel depends on that voxel's value alone."""


class Overwriting:
    """Marks a mode that replaces or removes solid voxels, and does not just repaint them."""


class Colored(ABC):
    """A mode that brings looks of its own."""

    @abstractmethod
    def recolored(self, looks: dict[int, int]) -> Any:
        """The same mode, with each of these looks replaced."""


@dataclass(frozen=True)
class _OneLook(Pointwise, Colored):
    look: int

    def recolored(self, looks: dict[int, int]) -> Self:
        return replace(self, look=looks[self.look])


class Fill(_OneLook, Overwriting):
    """Replace whatever is there. With air, this digs."""

    def __call__(self, voxels: Array, *_: object) -> Array:
        return np.array(self.look, np.uint32)


class Place(_OneLook):
    """Fill only where there is room: air, water and plants."""

    def __call__(self, voxels: Array, *_: object) -> Array:
        return np.where(is_solid(voxels), voxels, np.uint32(self.look))


@dataclass(frozen=True)
class Dig(Pointwise, Overwriting):
    """Remove everything but the sea, lakes and rivers, which might not flow back."""

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        water = block_table().water
        wet = materials(voxels) == water
        if wet.any() and (natural := materials(read.generated(lo, hi)) == water).any():
            return np.where(wet & natural, voxels, np.uint32(AIR))
        return np.array(AIR, np.uint32)


class Blast(Dig):
    """Dig, sparing all water. With physics on, it damages and throws what is around the shape."""

    def __call__(self, voxels: Array, *_: object) -> Array:
        return np.where(materials(voxels) == block_table().water, voxels, np.uint32(AIR))


@dataclass(frozen=True)
class Mow(Pointwise):
    """Remove plants."""

    def removes(self, table: BlockTable) -> Array:
        """bool [material]."""
        return table.roles == PLANT

    def __call__(self, voxels: Array, *_: object) -> Array:
        removed = self.removes(block_table()).take(materials(voxels))
        return np.where(removed, np.uint32(AIR), voxels)


class DigTurf(Mow):
    """Remove soil and plants, and nothing that was built."""

    def removes(self, table: BlockTable) -> Array:
        return table.soils | super().removes(table)


class DigLand(Mow):
    """Remove ground, trees and plants."""

    def removes(self, table: BlockTable) -> Array:
        return table.lands | super().removes(table)


class Paint(_OneLook):
    """Give solid cubes another look, and leave all else about them."""

    def __call__(self, voxels: Array, *_: object) -> Array:
        table = block_table()
        paintable = table.collides & (table.traits[FLAGS] & CUBE != 0)
        return np.where(paintable.take(materials(voxels)), voxels & 0xFFFF0000 | self.look, voxels)


@dataclass(frozen=True)
class Smooth:
    """Make each voxel solid or not, as most of those within `reach` of it are."""

    reach: int = 2

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        reach = (self.reach,) * 3
        around = read.box(shifted(lo, reach, -1), shifted(hi, reach))
        solid = is_solid(around)
        count, filler = solid.astype(np.int16), np.where(solid, around, np.uint32(AIR))
        for axis in range(3):
            # A new voxel copies the nearest solid one, found along each axis in turn.
            counts, fillers = (
                sliding_window_view(a, 2 * self.reach + 1, axis) for a in (count, filler)
            )
            count, filler = counts.sum(axis=-1, dtype=np.int16), fillers[..., self.reach]
            for distance in range(1, self.reach + 1):
                for side in (self.reach - distance, self.reach + distance):
                    filler = np.where(filler == AIR, fillers[..., side], filler)
        mostly, was = 2 * count > (2 * self.reach + 1) ** 3, is_solid(voxels)
        return np.where(mostly == was, voxels, np.where(mostly, filler, np.uint32(AIR)))


@dataclass(frozen=True)
class Hollow:
    """Remove each voxel that has nothing but solid ones within `wall` of it."""

    wall: int

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        reach = (self.wall,) * 3
        buried = is_solid(read.box(shifted(lo, reach, -1), shifted(hi, reach)))
        for axis in range(3):
            shifts = sliding_window_view(buried, voxels.shape[axis], axis)
            buried = np.moveaxis(np.logical_and.reduce(shifts, axis), -1, axis)
        return np.where(buried, np.uint32(AIR), voxels)


@dataclass(frozen=True, eq=False)
class Paste(Colored, Overwriting):
    """Copy from an array whose first voxel goes to `origin`."""

    voxels: Array
    origin: Int3
    looks: Array | None = None  # what each look becomes, if not itself

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        part = self.voxels[window(lo, hi, self.origin)]
        return (
            part if self.looks is None else part & 0xFFFF0000 | self.looks[part.astype(np.uint16)]
        )

    def recolored(self, looks: dict[int, int]) -> Self:
        if all(old == new for old, new in looks.items()):
            return self
        table = np.arange(1 << 16, dtype=np.uint16)
        table[list(looks)] = list(looks.values())
        return replace(self, looks=table if self.looks is None else table[self.looks])


class PasteOver(Paste):
    """The same, but what is not solid never replaces what is."""

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        part = super().__call__(voxels, lo, hi, read)
        return np.where(is_solid(voxels) & ~is_solid(part), voxels, part)


def is_solid(voxels: Array) -> Array:
    return block_table().collides.take(materials(voxels))


@dataclass(frozen=True)
class Edit:
    shape: Shape
    mode: Mode
    only: int | None = None  # change nothing but this look, however it is turned
    keep_clear: Shape | None = None  # a character that must not be built into
    colors: Colors = field(default_factory=dict)  # of the mode's looks, if they are not the world's
    doors: tuple[Door, ...] = ()  # that it hangs
    at_rest: bool = False  # it sets nothing in motion, not even its own sand and water

    @property
    def overwrites(self) -> bool:
        """Whether nothing solid in its shape is left, not even with another look."""
        return self.only is None and isinstance(self.mode, Overwriting)

    def in_palette(self, palette: Palette) -> "Edit":
        """The same edit in the looks of a palette, which gains the colors that it lacks."""
        if not (self.colors and isinstance(self.mode, Colored)):
            return self
        looks = {old: palette.look(name) for old, name in self.colors.items()}
        return replace(self, mode=self.mode.recolored(looks), colors={})

    def is_pointwise(self, lo: Int3, hi: Int3) -> bool:
        """Whether equal voxels of a box that is wholly in the shape come out equal."""
        return isinstance(self.mode, Pointwise) and not self._keeps_clear(lo, hi)

    def rewrite(
        self, voxels: Array, chosen: Array | bool, lo: Int3, hi: Int3, read: Reader
    ) -> None:
        """Change a box's voxels in place, given which of them are in the shape."""
        result = self.mode(voxels, lo, hi, read)
        if self.only is not None:
            bits = 0xFFFF if self.only & 0xFF >= NAMED_MATERIALS else 0xFF
            chosen = chosen & ((voxels ^ self.only) & bits == 0)
        if self.keep_clear and self._keeps_clear(lo, hi):
            chosen = chosen & ~(mask_anywhere(self.keep_clear, lo, hi) & is_solid(result))
        if chosen is True:
            voxels[...] = result
        else:
            np.copyto(voxels, result, where=chosen)

    def _keeps_clear(self, lo: Int3, hi: Int3) -> bool:
        return bool(self.keep_clear and overlap(lo, hi, *self.keep_clear.bounds()))
