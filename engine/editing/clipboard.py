"""Voxels lifted out of a world, with the colors they use, so that any world can take them."""

from dataclasses import dataclass, replace

import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.palette import Colors, Palette
from engine.content.table import FLAGS, ORIENTED, block_table
from engine.core.coords import Int3, int3
from engine.core.errors import Refusal
from engine.core.rotations import MIRRORED, ROTATION_COUNT, TURNED
from engine.core.voxel import AIR, Array, materials
from engine.editing.modes import Edit, Paste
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
    return np.where(oriented, (_LOOKS & 0xFF) | (states << 8), _LOOKS)


def _with_looks(voxels: Array, new_looks: Array) -> Array:
    result = np.empty(voxels.shape, "<u4")
    for out, plane in zip(result, voxels, strict=True):  # by planes, to bound the temporaries
        out[:] = plane & 0xFFFF0000 | new_looks[plane.astype(np.uint16)]
    return result


@dataclass(frozen=True, eq=False)
class Clip:
    voxels: Array
    colors: Colors

    @classmethod
    def of(cls, voxels: Array, palette: Palette) -> "Clip":
        """A world's voxels, less the air around them."""
        filled = materials(voxels) != AIR
        if not filled.any():
            raise Refusal("there is nothing but air in the selection")
        spans = [np.flatnonzero(filled.any(axis=other)) for other in ((1, 2), (0, 2), (0, 1))]
        voxels = voxels[tuple(slice(span[0], span[-1] + 1) for span in spans)].copy()
        custom = (look for look in looks_in(voxels).tolist() if look & 0xFF >= NAMED_MATERIALS)
        return cls(voxels, {look: palette.name(look) for look in custom})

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
        voxels = np.rot90(self.voxels, quarters, (2, 0))
        return replace(self, voxels=_with_looks(voxels, reoriented(rotations)))

    def flipped(self, axis: int) -> "Clip":
        voxels = np.flip(self.voxels, axis)
        return replace(self, voxels=_with_looks(voxels, reoriented(MIRRORED[axis])))

    def pasted_at(self, lo: Int3, keep_clear: Shape | None = None, flip: int | None = None) -> Edit:
        """Its air leaves the world as it is. `flip` is an axis to mirror it along."""
        voxels = self.voxels if flip is None else np.flip(self.voxels, flip)
        looks = None if flip is None else reoriented(MIRRORED[flip])
        return Edit(NotAir(lo, voxels), Paste(voxels, lo, looks), None, keep_clear, self.colors)
