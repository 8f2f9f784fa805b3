"""Drawing with features in plain Python.

Only + − × ÷ and square roots are used, one at a time, since those give the same bits everywhere.
`sum`, `**`, `math.hypot` and numpy's dot products do not.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

import numpy as np

from engine.core.coords import VOXEL_M
from engine.core.voxel import Array
from engine.terrain.valleys_v1.features import FEATURE_SIZE, THIN_TRUNK_LEVEL

T = TypeVar("T")
TOP_LEVEL = 8  # no feature is drawn above it
GOLDEN_TURN = 0.382  # things that are placed this far apart round a stem never line up
_NO_FLOOR = 1000.0


@dataclass(slots=True)
class Vector:
    x: float
    y: float
    z: float

    def __add__(self, other: "Vector") -> "Vector":
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other: "Vector") -> "Vector":
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def __mul__(self, factor: float) -> "Vector":
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def raised(self, by: float) -> "Vector":
        return Vector(self.x, self.y + by, self.z)

    @property
    def length(self) -> float:
        return math.sqrt(self.x * self.x + self.y * self.y + self.z * self.z)

    @property
    def unit(self) -> "Vector":
        return self * (1 / (self.length + 1e-9))

    @property
    def leftward(self) -> "Vector":
        return Vector(-self.z, 0, self.x).unit


ORIGIN, UP = Vector(0, 0, 0), Vector(0, 1, 0)


def heading(turns: float) -> Vector:
    """A level direction. Parabolas stand in for the sine and the cosine."""
    x, z = (2 * ((turns + lead) % 1) - 1 for lead in (0.25, 0))
    return Vector(x * (abs(x) - 1), 0, z * (abs(z) - 1)).unit


def _coarsest_for(width_m: float) -> int:
    """The last level whose cells are not much wider than a thing."""
    return min(max(int(1.7 * width_m / VOXEL_M), 1).bit_length() - 1, TOP_LEVEL)


class Sketch:
    """A list of features, and random numbers that depend only on its name."""

    def __init__(self, name: str) -> None:
        # `random()` is the one method of Random whose sequence Python promises to keep.
        self._random = Random(name).random
        self._rows: list[tuple[float, ...]] = []

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self._random()

    def chance(self, share: float) -> bool:
        return self._random() < share

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[int(self._random() * len(choices))]

    def any_heading(self) -> Vector:
        return heading(self._random())

    def jitter(self, most: float) -> Vector:
        return Vector(*(self.between(-most, most) for _ in range(3)))

    def tube(
        self,
        material: int,
        a: Vector,
        a_radius: float,
        b: Vector | None = None,
        b_radius: float | None = None,
        *,
        replaces: bool = True,
        squash: float = 1.0,
        rough: float = 0.0,
        floor: float = _NO_FLOOR,
        grain: int = 1,
        levels: tuple[int, int] | None = None,
        hugs: bool = False,
        faceted: bool = False,
    ) -> None:
        """See features.py. Without `b` it is a ball. `levels` are the finest and the coarsest."""
        b, b_radius = b or a, b_radius or a_radius
        if not levels:
            coarsest = _coarsest_for(a_radius + b_radius)
            stout = coarsest > THIN_TRUNK_LEVEL  # else it would fall apart at that level
            levels = 0, coarsest - 1 if stout else min(coarsest, THIN_TRUNK_LEVEL - 1)
        ends = a.x, a.y, a.z, a_radius, b.x, b.y, b.z, b_radius
        self._rows.append(
            (*ends, material, replaces, squash, rough, floor, grain, *levels, hugs, faceted)
        )

    def box(
        self,
        material: int,
        a: Vector,
        b: Vector,
        *,
        replaces: bool = True,
        coarsest: int | None = None,
    ) -> None:
        """Between opposite corners. Unless told, it shows as far as its second longest side."""
        x, y, z = (sorted(pair) for pair in ((a.x, b.x), (a.y, b.y), (a.z, b.z)))
        if coarsest is None:
            coarsest = _coarsest_for(sorted(high - low for low, high in (x, y, z))[1])
        ends = x[0], y[0], z[0], 0, x[1], y[1], z[1], 0
        self._rows.append(
            (*ends, material, replaces, 1, 0, _NO_FLOOR, 1, 0, coarsest, False, False)
        )

    def features(self) -> Array:
        return np.array(self._rows, float).reshape(-1, FEATURE_SIZE)
