"""A railing, or on open ground a fence."""

from dataclasses import dataclass

from engine.building.forms import ORIGIN, Form, Layer, box, footing
from engine.building.solids import Bars
from engine.core.coords import Int3, with_axis
from engine.editing.profiles import Primitive

POST = 4
_POSTS_APART, _BALUSTERS_APART = 80, 7

Side = tuple[int, bool]  # the axis that it lies across, and whether it is at the high end of that


@dataclass(frozen=True)
class Railing(Form):
    """It runs along some sides of its box."""

    sides: tuple[Side, ...] = ((2, False),)

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        layers = []
        for axis, high in self.sides:
            start = max(size[axis] - POST, 0) * high
            end = with_axis(size, axis, min(start + POST, size[axis]))
            layers += _run(box(with_axis(ORIGIN, axis, start), end), 2 - axis, on_ground)
        return layers


def _run(space: Primitive, along: int, on_ground: bool) -> list[Layer]:
    (lo, hi), across = space.bounds(), 2 - along
    thin_lo = with_axis(lo, across, lo[across] + (space.size[across] > 2))
    thin_hi = with_axis(hi, across, hi[across] - (space.size[across] > 2))
    posts, foot = box(lo, hi, Bars(along, POST, _POSTS_APART)), min(4, hi[1] // 8)
    bars = Bars(along, 2, _BALUSTERS_APART)
    return [
        Layer(posts),
        Layer(box(with_axis(lo, 1, max(hi[1] - 2, 0)), hi)),
        Layer(box(with_axis(thin_lo, 1, foot), with_axis(thin_hi, 1, foot + 2))),
        Layer(box(with_axis(thin_lo, 1, foot), thin_hi, bars)),
        *[footing(posts)] * on_ground,
    ]
