"""The shapes that tools make: a profile, stretched to fill a box."""

import math
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from engine.core.boxes import grid, overlap, size_of, window
from engine.core.coords import Float3, Int3, int3, shifted
from engine.core.voxel import AIR, Array, materials
from engine.editing.shapes import ROUNDING, Coverage, Shape

Points = tuple[Array, ...]  # the x, y and z of voxel centres, counted from the box's low corner
Spans = list[tuple[float, float]]  # the first and last of those centres along each axis
_WEDGES = 64


class Profile(Protocol):
    def holds(self, points: Points, size: Int3) -> Array:
        """A boolean array that broadcasts over the points."""

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        """As `Shape.coverage`."""


@dataclass(frozen=True)
class Cuboid:
    def holds(self, points: Points, size: Int3) -> Array:
        return np.array(True)

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        return Coverage.ALL


@dataclass(frozen=True)
class Round:
    """An ellipsoid; or, if it is straight along an axis, a cylinder."""

    axis: int | None = None

    def holds(self, points: Points, size: Int3) -> Array:
        squares = [(2 * points[n] / size[n] - 1) ** 2 for n in range(3) if n != self.axis]
        return squares[-1] <= 1 - sum(squares[:-1])

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        ends = [[2 * p / size[n] - 1 for p in spans[n]] for n in range(3) if n != self.axis]
        if math.hypot(*[max(a, -b, 0) for a, b in ends]) > 1 + ROUNDING:
            return Coverage.NONE
        farthest = math.hypot(*[max(-a, b) for a, b in ends])
        return Coverage.ALL if farthest < 1 - ROUNDING else Coverage.SOME


@dataclass(frozen=True)
class Ragged:
    """A ball with a broken outline: it is many wedges, each of which reaches its own distance."""

    seed: int

    def holds(self, points: Points, size: Int3) -> Array:
        random = np.random.default_rng(self.seed)
        ways, reaches = random.normal(size=(3, _WEDGES)), random.uniform(0.68, 1, _WEDGES)
        ways /= np.linalg.norm(ways, axis=0)
        offsets = np.broadcast_arrays(*(2 * p / n - 1 for p, n in zip(points, size, strict=True)))
        along = np.stack(offsets, axis=-1, dtype=np.float32) @ ways.astype(np.float32)
        flat_ended = along.max(axis=-1) <= reaches[along.argmax(axis=-1)]
        return flat_ended & Round().holds(points, size)

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        return Coverage.NONE if Round().coverage(spans, size) is Coverage.NONE else Coverage.SOME


@dataclass(frozen=True)
class Shell:
    thickness: int

    def holds(self, points: Points, size: Int3) -> Array:
        x, y, z = (np.minimum(p, n - p) < self.thickness for p, n in zip(points, size, strict=True))
        return x | y | z

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        sides = list(zip(spans, size, strict=True))
        if all(min(first, n - last) >= self.thickness for (first, last), n in sides):
            return Coverage.NONE
        in_a_wall = any(min(last, n - first) < self.thickness for (first, last), n in sides)
        return Coverage.ALL if in_a_wall else Coverage.SOME


@dataclass(frozen=True)
class Slope:
    """A ramp that rises along an axis in a direction, ±1; or, with direction 0, to a ridge."""

    axis: int
    direction: int

    def holds(self, points: Points, size: Int3) -> Array:
        run = size[self.axis]
        along = 2 * points[self.axis] - run  # whole numbers, so that both slopes round alike
        rise = (run + self.direction * along) / 2 if self.direction else run - np.abs(along)
        return (points[1] - 0.5) * run < rise * size[1]

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        first, last = spans[self.axis]
        along = np.array([first, last, min(max(size[self.axis] / 2, first), last)])  # and the ridge
        holds = self.holds((along, np.array(spans[1])[:, None], along), size)
        return Coverage.ALL if holds.all() else Coverage.SOME if holds.any() else Coverage.NONE


@dataclass(frozen=True)
class Rod:
    """A square bar between two points."""

    start: Float3
    end: Float3
    thickness: int

    def holds(self, points: Points, size: Int3) -> Array:
        """Whether a cube that slides from start to end ever covers each point."""
        enters, leaves = np.array(0.0), np.array(1.0)
        for point, start, end in zip(points, self.start, self.end, strict=True):
            travel, half = end - start or 1e-9, self.thickness / 2 - 1e-6
            a, b = (point - start - half) / travel, (point - start + half) / travel
            enters = np.maximum(enters, np.minimum(a, b))
            leaves = np.minimum(leaves, np.maximum(a, b))
        return enters <= leaves

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        widest = math.ceil(max(last - first for first, last in spans)) + 1
        middle = tuple(np.array((first + last) / 2) for first, last in spans)
        near = replace(self, thickness=self.thickness + widest).holds(middle, size)
        return Coverage.SOME if near else Coverage.NONE


@dataclass(frozen=True)
class Primitive(Shape):
    lo: Int3
    hi: Int3
    profile: Profile

    @property
    def size(self) -> Int3:
        return size_of(self.lo, self.hi)

    def bounds(self) -> tuple[Int3, Int3]:
        return self.lo, self.hi

    def mask(self, lo: Int3, hi: Int3) -> Array:
        points = tuple(axis - low + 0.5 for axis, low in zip(grid(lo, hi), self.lo, strict=True))
        return np.broadcast_to(self.profile.holds(points, self.size), size_of(lo, hi))

    def coverage(self, lo: Int3, hi: Int3) -> Coverage:
        spans = [(a - low + 0.5, b - low - 0.5) for a, b, low in zip(lo, hi, self.lo, strict=True)]
        return self.profile.coverage(spans, self.size)

    def holds(self, points: Points) -> Array:
        """For points anywhere, which are counted as `lo` is."""
        if min(size := self.size) <= 0:
            return np.array(False)
        own = tuple(axis - low for axis, low in zip(points, self.lo, strict=True))
        x, y, z = ((axis > 0) & (axis < n) for axis, n in zip(own, size, strict=True))
        return x & y & z & self.profile.holds(own, size)

    def sample(self, most: int) -> Array:
        """Its whole mask, thinned out along any axis that is longer than `most`."""
        counts = int3(min(n, most) for n in self.size)
        axes = zip(grid((0, 0, 0), counts), self.size, counts, strict=True)
        points = tuple((axis + 0.5) * n // count + 0.5 for axis, n, count in axes)
        return np.broadcast_to(self.profile.holds(points, self.size), counts)


@dataclass(frozen=True)
class Mirrored(Shape):
    """A shape's reflection in a plane. The plane may pass through voxels, so it counts halves."""

    shape: Shape
    axis: int
    plane_halves: int

    def _reflect(self, lo: Int3, hi: Int3) -> tuple[Int3, Int3]:
        low, high = list(lo), list(hi)
        low[self.axis] = self.plane_halves - hi[self.axis]
        high[self.axis] = self.plane_halves - lo[self.axis]
        return int3(low), int3(high)

    def bounds(self) -> tuple[Int3, Int3]:
        return self._reflect(*self.shape.bounds())

    def mask(self, lo: Int3, hi: Int3) -> Array:
        return np.flip(self.shape.mask(*self._reflect(lo, hi)), self.axis)

    def coverage(self, lo: Int3, hi: Int3) -> Coverage:
        return self.shape.coverage(*self._reflect(lo, hi))


@dataclass(frozen=True)
class Clipped(Shape):
    """The part of a shape that is inside a box."""

    shape: Shape
    lo: Int3
    hi: Int3

    def bounds(self) -> tuple[Int3, Int3]:
        return overlap(*self.shape.bounds(), self.lo, self.hi) or ((0, 0, 0), (0, 0, 0))

    def mask(self, lo: Int3, hi: Int3) -> Array:
        return self.shape.mask(lo, hi)

    def coverage(self, lo: Int3, hi: Int3) -> Coverage:
        return self.shape.coverage(lo, hi)


@dataclass(frozen=True, eq=False)
class Masked(Shape):
    """The true elements of an array whose first element is at `lo`."""

    lo: Int3
    chosen: Array

    def bounds(self) -> tuple[Int3, Int3]:
        return self.lo, int3(low + n for low, n in zip(self.lo, self.chosen.shape, strict=True))

    def mask(self, lo: Int3, hi: Int3) -> Array:
        return self.chosen[window(lo, hi, self.lo)]


@dataclass(frozen=True, eq=False)
class NotAir(Shape):
    """The voxels that are not air, of an array whose first voxel is at `lo`."""

    lo: Int3
    voxels: Array

    def bounds(self) -> tuple[Int3, Int3]:
        return self.lo, shifted(self.lo, self.voxels.shape)

    def mask(self, lo: Int3, hi: Int3) -> Array:
        return materials(self.voxels[window(lo, hi, self.lo)]) != AIR
