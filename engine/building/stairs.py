"""Stairs, straight and spiral. Both clear the headroom over themselves."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from engine.building.forms import ORIGIN, Form, Layer, box, footing, inset
from engine.core.coords import Int3, shifted
from engine.core.errors import Refusal
from engine.core.voxel import Array
from engine.editing.profiles import Points, Primitive, Round, Spans
from engine.editing.shapes import Coverage

_HIGHEST_RISER = 9
_STEEPEST = 1.2  # rise over run
_NARROWEST, _NARROWEST_SPIRAL = 30, 80
_HEADROOM = 128  # over a tread, for a character whose front is on a higher one
_HEADROOM_AT_THE_TOP = 100
_STEPS_A_TURN, _LANDING_STEPS, _TREAD, _NEWEL = 16, 3, 3, 8


def _steps(height: int) -> int:
    return math.ceil(height / _HIGHEST_RISER)


@dataclass(frozen=True)
class _Flight:
    """Steps that rise along z to a height, and all that is under them; or `lifted` over them."""

    height: int
    lifted: int = 0

    def holds(self, points: Points, size: Int3) -> Array:
        steps = _steps(self.height)
        return points[1] - self.lifted < np.ceil(points[2] * steps / size[2]) * self.height // steps

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        y, z = np.array(spans[1]), np.array(spans[2][::-1])
        lowest, highest = self.holds((y, y, z), size)
        return Coverage.ALL if highest else Coverage.SOME if lowest else Coverage.NONE


@dataclass(frozen=True)
class Stairs(Form):
    flip_axis: ClassVar[int] = 2
    cuts: ClassVar[bool] = True

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, _Flight(size[1]))

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        top = shifted(size, (0, _HEADROOM_AT_THE_TOP, 0))
        cleared = Layer(box(ORIGIN, top, _Flight(size[1], _HEADROOM)), "dig")
        return [cleared, Layer(self.outline(size)), *[footing(box(ORIGIN, size))] * on_ground]

    def check(self, size: Int3) -> None:
        if size[0] < _NARROWEST:
            raise Refusal(f"stairs must be at least {2 * _NARROWEST} cm wide to be walked up")
        if size[2] < (least := math.ceil(size[1] / _STEEPEST)):
            raise Refusal(f"too steep: stairs this high must be at least {2 * least} cm long")


@dataclass(frozen=True)
class _Treads:
    """They start at the near side, and wind anticlockwise as seen from above, to a landing."""

    def holds(self, points: Points, size: Int3) -> Array:
        (x, y, z), steps = points, _steps(size[1])
        angle = np.arctan2(2 * x / size[0] - 1, 1 - 2 * z / size[2])
        sector = np.floor(angle / math.tau * _STEPS_A_TURN)
        step = np.ceil(y * steps / size[1])  # the one whose top is next above; the first is 1
        step += y > step * size[1] // steps
        on_tread = (y > step * size[1] // steps - _TREAD) | (step == 1)
        wide = np.where(step == steps, _LANDING_STEPS, 1)
        return (
            on_tread & ((sector + 1 - step) % _STEPS_A_TURN < wide) & Round(1).holds(points, size)
        )

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        return Coverage.NONE if Round(1).coverage(spans, size) is Coverage.NONE else Coverage.SOME


@dataclass(frozen=True)
class SpiralStairs(Form):
    cuts: ClassVar[bool] = True

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, Round(1))

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        # The well is square, because the rim of a round one would catch a character's head.
        well = box(ORIGIN, shifted(size, (0, _HEADROOM_AT_THE_TOP, 0)))
        newel = inset(size, ((size[0] - _NEWEL) // 2, 0, (size[2] - _NEWEL) // 2), Round(1))
        return [
            Layer(well, "dig"),
            Layer(newel),
            Layer(box(ORIGIN, size, _Treads())),
            *[footing(self.outline(size))] * on_ground,
        ]

    def check(self, size: Int3) -> None:
        if min(size[0], size[2]) < _NARROWEST_SPIRAL:
            raise Refusal(f"spiral stairs must be at least {2 * _NARROWEST_SPIRAL} cm across")
