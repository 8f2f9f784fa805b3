"""The regions that an edit can cover. Coordinates are voxels."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, cast

import numpy as np

from engine.core.boxes import overlap, size_of, window
from engine.core.coords import Float3, Int3, Key, chunks_in, float3, int3, shifted
from engine.core.errors import Refusal
from engine.core.voxel import Array

ROUNDING = 1e-6  # a box this close to a curved surface is left to the mask


class Coverage(Enum):
    """How much of a box a shape holds."""

    NONE = auto()
    SOME = auto()  # or it is not known without the mask
    ALL = auto()


class Shape(ABC):
    @abstractmethod
    def bounds(self) -> tuple[Int3, Int3]:
        """A box that holds the shape: its lowest voxel, and one past its highest."""

    @abstractmethod
    def mask(self, lo: Int3, hi: Int3) -> Array:
        """Which voxels of a box within the bounds belong to the shape."""

    def coverage(self, lo: Int3, hi: Int3) -> Coverage:
        """Of a box within the bounds. It spares a large edit most of its masks."""
        return Coverage.SOME

    def extent(self) -> int:
        """The voxels that count against the limit of one edit."""
        return math.prod(size_of(*self.bounds()))

    def chunks(self) -> Iterable[Key]:
        """The chunks that may hold some of it."""
        return chunks_in(*self.bounds()) if self.extent() else ()


def whole_number(value: Any, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, not {value!r}")
    return int(value)


def real_number(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if isinstance(value, np.floating):
        value = float(value)  # or the comparison is made in its own precision
    if not -(2**53) < cast(float, value) < 2**53:
        raise Refusal(f"{name} must be a finite number of voxels, not {value}")
    return float(value)


def _three(values: Any, name: str) -> list[Any]:
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be three numbers (x, y, z), not {values!r}")
    if len(listed := list(values)) != 3:
        raise Refusal(f"{name} must be three numbers (x, y, z), not {len(listed)}")
    return listed


def whole_point(values: Any, name: str) -> Int3:
    if type(values) is tuple and tuple(map(type, values)) == (int, int, int):
        return values
    return int3(whole_number(value, f"each of {name}") for value in _three(values, name))


def real_point(values: Any, name: str) -> Float3:
    return float3(real_number(value, f"each of {name}") for value in _three(values, name))


def mask_anywhere(shape: Shape, lo: Int3, hi: Int3) -> Array:
    """`shape.mask`, for a box that may reach outside the shape's bounds."""
    mask = np.zeros(size_of(lo, hi), bool)
    if part := overlap(lo, hi, *shape.bounds()):
        mask[window(*part, lo)] = shape.mask(*part)
    return mask


@dataclass(frozen=True)
class Box(Shape):
    """The voxels from `lo` up to, but not including, `hi`."""

    lo: Int3
    hi: Int3

    def __post_init__(self) -> None:
        object.__setattr__(self, "lo", whole_point(self.lo, "lo"))
        object.__setattr__(self, "hi", whole_point(self.hi, "hi"))
        if min(size_of(self.lo, self.hi)) < 0:
            raise Refusal(f"a box's hi {self.hi} cannot be below its lo {self.lo}")

    def bounds(self) -> tuple[Int3, Int3]:
        return self.lo, self.hi

    def mask(self, lo: Int3, hi: Int3) -> Array:
        return np.ones(size_of(lo, hi), bool)

    def coverage(self, lo: Int3, hi: Int3) -> Coverage:
        return Coverage.ALL


@dataclass(frozen=True)
class Sphere(Shape):
    """The voxels whose coordinates are at most `radius` from `center`. Both may be fractional."""

    center: Float3
    radius: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "center", real_point(self.center, "center"))
        object.__setattr__(self, "radius", real_number(self.radius, "radius"))
        if self.radius < 0:
            raise Refusal(f"a sphere's radius cannot be negative: {self.radius}")

    def bounds(self) -> tuple[Int3, Int3]:
        lo = int3(math.ceil(middle - self.radius) for middle in self.center)
        return lo, int3(middle + self.radius + 1 for middle in self.center)

    def mask(self, lo: Int3, hi: Int3) -> Array:
        x, y, z = (np.arange(a, b) - c for a, b, c in zip(lo, hi, self.center, strict=True))
        return z * z <= (self.radius**2 - (x * x)[:, None] - y * y)[..., None]

    def coverage(self, lo: Int3, hi: Int3) -> Coverage:
        ends = [(a - c, b - 1 - c) for a, b, c in zip(lo, hi, self.center, strict=True)]
        if math.hypot(*[max(a, -b, 0) for a, b in ends]) > self.radius + ROUNDING:
            return Coverage.NONE
        farthest = math.hypot(*[max(-a, b) for a, b in ends])
        return Coverage.ALL if farthest < self.radius - ROUNDING else Coverage.SOME


@dataclass(frozen=True)
class Trail(Shape):
    """All that a small shape passes through as it moves, one axis step at a time, by `travel`."""

    shape: Shape
    travel: Int3

    def bounds(self) -> tuple[Int3, Int3]:
        lo, hi = self.shape.bounds()
        backwards, forwards = ([pick(n, 0) for n in self.travel] for pick in (min, max))
        return shifted(lo, backwards), shifted(hi, forwards)

    @cached_property
    def _footprint(self) -> Array:
        return self.shape.mask(*self.shape.bounds())

    @cached_property
    def _stops(self) -> Array:
        """The shape's lowest voxel at each step. Steps share faces, so a thin line has no gaps."""
        moves = [
            ((n + 0.5) / abs(d), axis) for axis, d in enumerate(self.travel) for n in range(abs(d))
        ]
        steps = np.diag(np.sign(self.travel))[[axis for _, axis in sorted(moves)]]
        return np.vstack([self.shape.bounds()[0], steps]).cumsum(axis=0)

    def mask(self, lo: Int3, hi: Int3) -> Array:
        mask, size = np.zeros(size_of(lo, hi), bool), np.array(self._footprint.shape)
        starts = self._stops - lo
        starts = starts[((starts < mask.shape) & (starts + size > 0)).all(axis=1)]
        firsts, lasts = np.maximum(starts, 0), np.minimum(starts + size, mask.shape)
        for a, b, start in zip(firsts.tolist(), lasts.tolist(), starts.tolist(), strict=True):
            mask[window(a, b, (0, 0, 0))] |= self._footprint[window(a, b, start)]
        return mask
