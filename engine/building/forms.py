"""A *form* is something that can be built to any size. The plainest are here too.

A form's own x runs to the builder's right, its y up, and its z ahead. Lengths are in voxels.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from engine.core.coords import Int3, float3, shifted, with_axis
from engine.editing.doors import Door
from engine.editing.profiles import Cuboid, Primitive, Profile, Rod, Round, Shell

Action = Literal["dig", "dig turf", "blast", "ignite", "place", "fill", "paint", "smooth"]

ORIGIN = (0, 0, 0)
UNEVENNESS = 50  # by which open ground may rise or fall across a form
WALL = 5


class Layer(NamedTuple):
    """One of the edits that make a form. It may reach outside the form's box."""

    shape: Primitive
    action: Action = "place"
    material: str = ""  # if not the one in hand
    rotation: int = 0  # of that material


def box(lo: Int3, hi: Int3, profile: Profile | None = None) -> Primitive:
    return Primitive(lo, hi, profile or Cuboid())


def inset(size: Int3, by: Int3, profile: Profile | None = None) -> Primitive:
    """A box that is smaller at both ends of each axis."""
    return box(by, shifted(size, by, -1), profile)


def footing(under: Primitive, material: str = "") -> Layer:
    """It carries the base of a box down to uneven ground."""
    lo, top = shifted(under.lo, (0, -UNEVENNESS, 0)), with_axis(under.hi, 1, under.lo[1])
    return Layer(box(lo, top, under.profile), material=material)


class Form(ABC):
    flip_axis: ClassVar[int] = 0  # its own axis along which flipping it is of most use
    cuts: ClassVar[bool] = False  # whether it makes its own way through walls and floors

    def outline(self, size: Int3) -> Primitive:
        """What digging or painting with it changes."""
        return box(ORIGIN, size)

    @abstractmethod
    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        """What placing it does, in order. It must not fail at any size, even a refused one."""

    def doors(self, size: Int3) -> tuple[Door, ...]:
        return ()

    def check(self, size: Int3) -> None:
        """Raises a Refusal if it cannot be built to a size."""
        return

    def layers(self, size: Int3, action: Action, on_ground: bool) -> list[Layer]:
        """`on_ground` is for one that stands on natural soil."""
        outline = self.outline(size)
        layers = self.parts(size, on_ground) if action == "place" else [Layer(outline, action)]
        if action == "dig" and on_ground and outline.profile in (Cuboid(), Round(1)):
            # Or rising ground would be left over the pit as a roof.
            turf = box(outline.lo, shifted(outline.hi, (0, UNEVENNESS, 0)), outline.profile)
            layers.insert(0, Layer(turf, "dig turf"))
        return [layer for layer in layers if min(layer.shape.size) > 0]


@dataclass(frozen=True)
class Solid(Form):
    profile: Profile
    flip_axis: ClassVar[int] = 1

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, self.profile)

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        return [Layer(self.outline(size))]


@dataclass(frozen=True)
class Room(Form):
    """A floor, four walls and a ceiling round cleared space."""

    def outline(self, size: Int3) -> Primitive:
        return box(ORIGIN, size, Shell(WALL))

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        whole = box(ORIGIN, size)
        return [Layer(whole, "dig"), Layer(self.outline(size)), *[footing(whole)] * on_ground]

    def layers(self, size: Int3, action: Action, on_ground: bool) -> list[Layer]:
        """Digging makes a cellar, and painting covers the walls alone."""
        if action == "dig":
            return Solid(Cuboid()).layers(size, action, on_ground)
        return super().layers(size, action, on_ground)


@dataclass(frozen=True)
class Beam(Form):
    """A square bar from one corner of its box to the opposite one."""

    thickness: int
    rising: tuple[bool, ...]  # along each axis, from its start

    def outline(self, size: Int3) -> Primitive:
        thickness = min(self.thickness, *size)
        ends = [
            (thickness / 2, n - thickness / 2)[:: 1 if rising else -1]
            for n, rising in zip(size, self.rising, strict=True)
        ]
        start, end = map(float3, zip(*ends, strict=True))
        return box(ORIGIN, size, Rod(start, end, thickness))

    def parts(self, size: Int3, on_ground: bool) -> list[Layer]:
        return [Layer(self.outline(size))]
