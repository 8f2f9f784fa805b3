"""The ways in which an upright box can be turned and mirrored onto itself."""

from dataclasses import dataclass, replace

import numpy as np

from engine.core.coords import Int3
from engine.core.rotations import (
    MIRRORED,
    ROTATION_COUNT,
    TURNED,
    flipped_box,
    turned_array,
    turned_box,
    turned_size,
)
from engine.core.voxel import Array
from engine.editing.clipboard import Clip
from engine.editing.doors import Door
from engine.editing.profiles import Points, Primitive, Profile, Spans
from engine.editing.shapes import Coverage


@dataclass(frozen=True)
class Orientation:
    """From the own axes of a form, a clip or a model to the world's: mirrored, and then turned.

    A method that is named after a thing returns that thing in the world's axes. `within` is always
    the size, in its own axes, of the box that is being oriented.
    """

    quarters: int = 0  # from north to east
    mirrored: bool = False  # along its own x
    upside_down: bool = False

    def turned(self, quarters: int = 1) -> "Orientation":
        return replace(self, quarters=(self.quarters + quarters) % 4)

    def flipped(self, axis: int) -> "Orientation":
        """Along an axis of the world."""
        if axis == 1:
            return replace(self, upside_down=not self.upside_down)
        return replace(self, quarters=(axis - self.quarters) % 4, mirrored=not self.mirrored)

    def axis(self, own: int) -> int:
        return 2 - own if self.quarters % 2 else own

    def size(self, size: Int3) -> Int3:
        """It also takes a size in the world back to its own axes."""
        return turned_size(size, self.quarters)

    def box(self, lo: Int3, hi: Int3, within: Int3) -> tuple[Int3, Int3]:
        for axis in self.flips:
            lo, hi = flipped_box(lo, hi, within, axis)
        return turned_box(lo, hi, within, self.quarters)

    def own_box(self, lo: Int3, hi: Int3, within: Int3) -> tuple[Int3, Int3]:
        """The inverse of `box`."""
        lo, hi = turned_box(lo, hi, self.size(within), -self.quarters)
        for axis in self.flips:
            lo, hi = flipped_box(lo, hi, within, axis)
        return lo, hi

    def array(self, array: Array) -> Array:
        """A view. The values are as they were, so blocks still need their `rotations`."""
        return turned_array(np.flip(array, tuple(self.flips)), self.quarters)

    def primitive(self, primitive: Primitive, within: Int3) -> Primitive:
        if self == UPRIGHT:
            return primitive
        return Primitive(*self.box(*primitive.bounds(), within), _Oriented(primitive.profile, self))

    def door(self, door: Door, within: Int3) -> Door:
        for axis in self.flips:
            door = door.flipped(within, axis)
        return door.turned(within, self.quarters)

    def clip(self, clip: Clip) -> Clip:
        for axis in self.flips:
            clip = clip.flipped(axis)
        return clip.turned(self.quarters)

    def rotation(self, rotation: int) -> int:
        """Of a block."""
        return int(self.rotations()[rotation])

    def rotations(self) -> Array:
        """What each of a block's 24 rotations becomes."""
        rotations = np.arange(ROTATION_COUNT)
        for table in (*MIRRORED[self.flips], *[TURNED] * self.quarters):
            rotations = table[rotations]
        return rotations

    @property
    def flips(self) -> list[int]:
        """Its own axes along which it is mirrored."""
        return [axis for axis, flip in enumerate((self.mirrored, self.upside_down)) if flip]


UPRIGHT = Orientation()


@dataclass(frozen=True)
class _Oriented:
    profile: Profile
    orientation: Orientation

    def holds(self, points: Points, size: Int3) -> Array:
        own = tuple(size[n] - points[n] if back else points[n] for n, back in self._sources())
        return self.profile.holds(own, self.orientation.size(size))

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        own = [
            (size[n] - spans[n][1], size[n] - spans[n][0]) if back else spans[n]
            for n, back in self._sources()
        ]
        return self.profile.coverage(own, self.orientation.size(size))

    def _sources(self) -> list[tuple[int, bool]]:
        """For each of the profile's axes: the world's, and whether that runs the other way."""
        turn = self.orientation
        return [
            (turn.axis(0), (turn.quarters in (1, 2)) != turn.mirrored),
            (1, turn.upside_down),
            (turn.axis(2), turn.quarters in (2, 3)),
        ]
