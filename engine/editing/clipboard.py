"""Voxels lifted out of a world, with the colors they use, so that any world can take them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.palette import Colors, Palette
from engine.content.table import FLAGS, ORIENTED, block_table
from engine.core.boxes import check_box
from engine.core.coords import Int3, int3
from engine.core.errors import Refusal
from engine.core.rotations import MIRRORED, ROTATION_COUNT, TURNED, turned_array
from engine.core.voxel import AIR, LANDSCAPED, Array, materials
from engine.editing.doors import Door
from engine.editing.modes import Edit, PasteOver
from engine.editing.profiles import NotAir
from engine.editing.shapes import Shape

MOST_CLIP_VOXELS = 2**27
_LOOKS = np.arange(1 << 16, dtype=np.uint16)


def looks_in(voxels: Array) -> Array:
    present = np.zeros(1 << 16, bool)
    for plane in voxels:
        present[plane.astype(np.uint16)] = True
    return _LOOKS[present]


def reoriented(rotations: Array) -> Array:
    """For each look, the look it has once each rotation n has become `rotations[n]`."""
    oriented = block_table().traits[FLAGS, _LOOKS & 0xFF] & ORIENTED != 0
    states = rotations.astype(np.uint16)[(_LOOKS >> 8) % ROTATION_COUNT]
    turned = oriented & (_LOOKS >> 8 != LANDSCAPED)  # a planted tree stays one
    return np.where(turned, (_LOOKS & 0xFF) | (states << 8), _LOOKS)


def source_indices(lo: Int3, hi: Int3, old: Int3, new: Int3) -> list[Array]:
    """For a box of an array that was resized, the old x, y and z that each new one copies.

    That is the one that its middle falls in.
    """
    return [
        np.arange(2 * a + 1, 2 * b, 2) * was // (2 * now)
        for a, b, was, now in zip(lo, hi, old, new, strict=True)
    ]


def resized_box(lo: Int3, hi: Int3, old: Int3, new: Int3) -> tuple[Int3, Int3]:
    """The cells whose `source_indices` are in a box of the old array."""
    first, end = (
        int3(
            (2 * min(max(n, 0), was) * now + was - 1) // (2 * was)
            for n, was, now in zip(corner, old, new, strict=True)
        )
        for corner in (lo, hi)
    )
    return first, end


def _with_looks(voxels: Array, new_looks: Array) -> Array:
    result = np.empty(voxels.shape, "<u4")
    for out, plane in zip(result, voxels, strict=True):  # by planes, to bound the temporaries
        out[:] = plane & 0xFFFF0000 | new_looks[plane.astype(np.uint16)]
    return result


@dataclass(frozen=True, eq=False)
class Clip:
    voxels: Array
    colors: Colors
    doors: tuple[Door, ...] = ()  # their places count from its first voxel
    lifted_from: Int3 = (0, 0, 0)  # where that voxel was, in the array that it was made of

    @classmethod
    def of(cls, voxels: Array, palette: Palette, doors: Iterable[Door] = ()) -> "Clip":
        """A world's voxels, less the air around them."""
        filled = materials(voxels) != AIR
        if not filled.any():
            raise Refusal("there is nothing but air in the selection")
        spans = [np.flatnonzero(filled.any(axis=other)) for other in ((1, 2), (0, 2), (0, 1))]
        voxels = voxels[tuple(slice(span[0], span[-1] + 1) for span in spans)].copy()
        custom = (look for look in looks_in(voxels).tolist() if look & 0xFF >= NAMED_MATERIALS)
        colors, first = {look: palette.name(look) for look in custom}, int3(s[0] for s in spans)
        return cls(voxels, colors, tuple(door.moved(first, -1) for door in doors), first)

    @property
    def size(self) -> Int3:
        return int3(self.voxels.shape)

    def turned(self, quarters: int = 1) -> "Clip":
        """Turned about the vertical, from north to east."""
        if quarters % 4 == 0:
            return self
        rotations = np.arange(ROTATION_COUNT)
        for _ in range(quarters % 4):
            rotations = TURNED[rotations]
        voxels = _with_looks(turned_array(self.voxels, quarters), reoriented(rotations))
        doors = tuple(door.turned(self.size, quarters) for door in self.doors)
        return replace(self, voxels=voxels, doors=doors)

    def flipped(self, axis: int) -> "Clip":
        voxels = _with_looks(np.flip(self.voxels, axis), reoriented(MIRRORED[axis]))
        doors = tuple(door.flipped(self.size, axis) for door in self.doors)
        return replace(self, voxels=voxels, doors=doors)

    def resized(self, size: Int3) -> "Clip":
        if size == self.size:
            return self
        check_box((0, 0, 0), size, MOST_CLIP_VOXELS, "the resized copy")
        sources = source_indices((0, 0, 0), size, self.size, size)
        doors = tuple(filter(None, (door.resampled(sources) for door in self.doors)))
        return replace(self, voxels=self.voxels[np.ix_(*sources)], doors=doors)

    def pasted_at(self, lo: Int3, keep_clear: Shape | None = None) -> Edit:
        """Its air leaves the world as it is, and its plants and water leave what is solid."""
        shape, mode = NotAir(lo, self.voxels), PasteOver(self.voxels, lo)
        doors = tuple(door.moved(lo) for door in self.doors)
        return Edit(shape, mode, None, keep_clear, self.colors, doors)
