"""Domes, and roofs with gables or hips."""

import math
from dataclasses import dataclass
from typing import ClassVar

from engine.building.forms import ORIGIN, WALL, Form, Layer, box, inset
from engine.building.solids import Cut, HalfBall, Pitched
from engine.core.coords import Int3, shifted
from engine.editing.profiles import Cuboid, Primitive

OVERHANG = 15
_COVERING = 4  # square to the slope


@dataclass(frozen=True)
class Dome(Form):
    flip_axis: ClassVar[int] = 1

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, HalfBall())

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        wall = min(max(min(size) // 8, 2), WALL)
        inside = box((wall, 0, wall), shifted(size, (wall,) * 3, -1), HalfBall())
        return [Layer(box(ORIGIN, size, Cut(HalfBall(), inside)))]


@dataclass(frozen=True)
class Roof(Form):
    """It is hollow, and overhangs its own walls, which close the gables and the eaves."""

    hipped: bool
    walls: str = ""  # their material, if not the roof's

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, Pitched(self.hipped))

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        narrowest = min(size[0], size[2])
        slope = 2 * size[1] / (narrowest if self.hipped else size[2])
        attic = Pitched(self.hipped, _COVERING * math.hypot(1, slope))
        overhang = overhang_of(narrowest)
        outer = inset(size, (overhang, 0, overhang))
        walls = box(outer.lo, outer.hi, Cut(Cuboid(), inset(outer.size, (WALL, 0, WALL))))
        return [
            Layer(box(ORIGIN, size, Cut(Pitched(self.hipped), box(ORIGIN, size, attic)))),
            Layer(box(ORIGIN, size, Cut(attic, walls, keeps=True)), material=self.walls),
        ]


def overhang_of(width: int) -> int:
    """Of a roof that is this wide in all."""
    return min(OVERHANG, width // 8)


def overhang_beyond(width: int) -> int:
    """Of the roof that fits walls this wide."""
    return min(OVERHANG, width // 6)
