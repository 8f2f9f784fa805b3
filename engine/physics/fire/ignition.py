"""The edit that sets fire to things."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.boxes import window
from engine.core.coords import Int3, shifted
from engine.core.voxel import Array, materials
from engine.editing.modes import Edit, Reader
from engine.editing.profiles import Primitive, Round
from engine.physics import rows
from engine.physics.fire.awake import Awake
from engine.physics.fire.rules import AIRY, EMBER, FUEL, HOTTEST, rules
from engine.physics.surveys import Trial
from engine.storage.records import Motion

_REACH = 4  # voxels
_SQUARED_DISTANCES = ((np.indices((2 * _REACH + 1,) * 3) - _REACH) ** 2).sum(axis=0)


@dataclass(frozen=True)
class Ignite:
    """Hold a flame at a voxel. The fuel and embers that it reaches become hot embers."""

    voxel: Int3

    @property
    def ball(self) -> Primitive:
        lo, hi = (shifted(self.voxel, (n, n, n)) for n in (-_REACH, _REACH + 1))
        return Primitive(lo, hi, Round())

    def as_edit(self) -> Edit:
        return Edit(self.ball, self)

    def reached(self, read: Callable[[Int3, Int3], Array]) -> Array:
        """Which voxels in the ball's box it lights. It does not get through the floor of a hearth.

        A flame that is inside something that cannot burn starts from the nearest room.
        """
        box = self.ball.bounds()
        kinds = rules().kinds[materials(read(*box))]
        room = self.ball.mask(*box) & (kinds & (AIRY | FUEL | EMBER) != 0)
        flame = room & (_SQUARED_DISTANCES[room].min(initial=99) == _SQUARED_DISTANCES)
        for _ in range(3 * _REACH):
            padded = np.pad(flame, 1)
            beside = [np.roll(padded, way, axis) for axis in range(3) for way in (-1, 1)]
            flame |= room & np.any(beside, axis=0)[1:-1, 1:-1, 1:-1]
        return flame & (kinds & (FUEL | EMBER) != 0)

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        kinds, heated = (column[materials(voxels)] for column in (rules().kinds, rules().heated))
        looks = np.where(kinds & FUEL, heated.astype(np.uint32), voxels & 0xFFFF)
        reached = self.reached(read.box)[window(lo, hi, self.ball.bounds()[0])]
        return np.where(reached, looks | (HOTTEST << 16), voxels)


def fire_after(edits: Sequence[Edit], trial: Trial, motion: Mapping[str, bytes]) -> Motion:
    """Fire's rows as some edits leave them."""
    lit = [edit.mode.voxel for edit in edits if isinstance(edit.mode, Ignite)]
    if not lit and rows.FIRE not in motion:
        return {}
    awake = Awake(motion)
    awake.drop_lost_flames(trial)
    if lit:
        awake.wake_new_embers(trial)
    for voxel in lit:
        awake.note_lit(voxel)
    return awake.as_rows()
