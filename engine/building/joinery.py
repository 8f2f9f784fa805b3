"""What is set into a wall: arches, windows and doors. Each cuts its own opening."""

from dataclasses import dataclass
from typing import ClassVar

from engine.building.forms import ORIGIN, Form, Layer, box, footing, inset
from engine.building.solids import Bars, Cut, Vault
from engine.core.coords import Int3, shifted
from engine.core.errors import Refusal
from engine.editing.doors import Door, check_door_size, fits_a_hinge
from engine.editing.profiles import Cuboid, Primitive, Profile
from engine.editing.shapes import mask_anywhere

_FRAME = 3
_WIDEST_PANE = 32
_LEAF, _LEAF_WITH_FITTINGS = 2, 4  # thick
_ON_END = 8  # the rotation that stands a plank upright
_IRON = "#34363b"
_SMALLEST_DOOR = (12, 12, _LEAF_WITH_FITTINGS)


def _opening(size: Int3, frame: int, profile: Profile) -> Primitive:
    """It goes down to the floor."""
    return box((frame, 0, 0), shifted(size, (frame, frame, 0), -1), profile)


def _surround(size: Int3, frame: int, profile: Profile, on_ground: bool) -> list[Layer]:
    piers = box(ORIGIN, (frame, *size[1:])), box((size[0] - frame, 0, 0), size)
    return [
        Layer(box(ORIGIN, size, profile), "dig"),
        Layer(box(ORIGIN, size, Cut(profile, _opening(size, frame, profile)))),
        *[footing(pier) for pier in piers if on_ground],
    ]


def _middle(part: Primitive, thickness: int) -> Primitive:
    """A slice of it across z."""
    near = part.lo[2] + (part.size[2] - thickness) // 2
    return box((*part.lo[:2], near), (*part.hi[:2], near + thickness), part.profile)


@dataclass(frozen=True)
class Arch(Form):
    cuts: ClassVar[bool] = True

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, Vault())

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        return _surround(size, max(min(size[:2]) // 8, 1), Vault(), on_ground)


@dataclass(frozen=True)
class Window(Form):
    cuts: ClassVar[bool] = True

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        whole, frame = box(ORIGIN, size), min(_FRAME, max(min(size[:2]) // 8, 1))
        opening = inset(size, (frame, frame, 0))
        # The outermost bars are hidden in the frame.
        sash = _middle(inset(size, (frame - 1, frame - 1, 0)), min(3, size[2]))
        return [
            Layer(whole, "dig"),
            Layer(box(ORIGIN, size, Cut(Cuboid(), opening))),
            *(Layer(box(*sash.bounds(), Bars(axis, 1, _WIDEST_PANE))) for axis in (0, 1)),
            Layer(_middle(opening, 1), material="glass"),
            Layer(box((-1, 0, -2), (size[0] + 1, min(frame, 2), 0))),  # the sill
        ]


@dataclass(frozen=True)
class Doorway(Form):
    """A frame, and a wooden door that is hinged on the left."""

    arched: bool
    cuts: ClassVar[bool] = True

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, Vault() if self.arched else Cuboid())

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        return _surround(size, _FRAME, self.outline(size).profile, on_ground) + self._leaf(size)

    def doors(self, size: Int3) -> tuple[Door, ...]:
        lo, hi = (swinging := self._swinging(size)).bounds()
        if not fits_a_hinge(swinging.size):
            return ()
        first, *others = (mask_anywhere(layer.shape, lo, hi) for layer in self._leaf(size))
        return (Door(sum(others, first), (-1, 0, 0), lo, lo),)

    def check(self, size: Int3) -> None:
        if any(n < least for n, least in zip(size, _SMALLEST_DOOR, strict=True)):
            raise Refusal("a door must be at least 24 × 24 × 8 cm")
        check_door_size(self._swinging(size).size)

    def _swinging(self, size: Int3) -> Primitive:
        return _middle(_opening(size, _FRAME, self.outline(size).profile), _LEAF_WITH_FITTINGS)

    def _leaf(self, size: Int3) -> list[Layer]:
        swinging = self._swinging(size)
        (left, _, near), (right, top, far), (width, _, _) = *swinging.bounds(), swinging.size
        upright = max(top - width // 2, top // 2) if self.arched else top * 7 // 8
        irons = [
            box((left, y, near), (left + width * 2 // 3, y + 2, far))
            for y in (top // 8, upright - 4)
        ]
        irons.append(box((right - 5, top * 9 // 20 - 2, near), (right - 3, top * 9 // 20 + 3, far)))
        leaf = Layer(_middle(swinging, _LEAF), "place", "dark_planks", _ON_END)
        return [leaf, *(Layer(iron, material=_IRON) for iron in irons)]
