"""The edit that sets fire to things."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.collision.ray import ChunkSource
from engine.core.coords import Int3, int3, split_box
from engine.core.voxel import Array, materials
from engine.editing.modes import Edit, Pointwise
from engine.editing.profiles import Primitive, Round
from engine.physics import rows
from engine.physics.fire.awake import Awake
from engine.physics.fire.rules import EMBER, FUEL, HOTTEST, rules
from engine.physics.surveys import Trial
from engine.storage.records import Motion

_REACH = 4  # voxels


@dataclass(frozen=True)
class Ignite(Pointwise):
    """Turn fuel into hot embers, and make cold embers hot."""

    def __call__(self, voxels: Array, *_: object) -> Array:
        kinds, heated = (column[materials(voxels)] for column in (rules().kinds, rules().heated))
        looks = np.where(kinds & FUEL, heated.astype(np.uint32), voxels & 0xFFFF)
        return np.where(kinds & (FUEL | EMBER), looks | (HOTTEST << 16), voxels)


def lit_around(voxel: Int3) -> Primitive:
    """The ball that a flame at a voxel sets fire to."""
    return Primitive(int3(n - _REACH for n in voxel), int3(n + _REACH + 1 for n in voxel), Round())


def can_burn(shape: Primitive, chunks: ChunkSource) -> bool:
    """Whether there is anything to light in a shape, as far as its chunks are loaded."""
    mask = shape.mask(*shape.bounds())
    for key, inside, outside in split_box(*shape.bounds()):
        if (voxels := chunks(key)) is None:
            continue
        if (rules().kinds[materials(voxels[inside][mask[outside]])] & (FUEL | EMBER)).any():
            return True
    return False


def fire_after(edits: Sequence[Edit], trial: Trial, motion: Mapping[str, bytes]) -> Motion:
    """Fire's rows as some edits leave them."""
    torches = [edit.shape for edit in edits if isinstance(edit.mode, Ignite)]
    if not torches and rows.FIRE not in motion:
        return {}
    awake = Awake(motion)
    awake.drop_lost_flames(trial)
    if torches:
        awake.wake_new_embers(trial)
    for shape in torches:
        awake.note_lit(int3((a + b) // 2 for a, b in zip(*shape.bounds(), strict=True)))
    return awake.as_rows()
