"""The terrain brushes, as values. Each says what should become of the ground at an x and z.

Lengths are in voxels. An `x` is a column [n, 1] and a `z` is a row [m], of voxels' middles.
"""

import itertools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from engine.core.coords import CHUNK, VOXELS_PER_M, Int3, int3
from engine.core.errors import Refusal
from engine.core.voxel import Array
from engine.landscaping.fields import blurred, ease, interpolate, noise
from engine.landscaping.land import Land, Square

SMALLEST, LARGEST = 10, 32 * VOXELS_PER_M  # across
MOST_LIFT = 16 * VOXELS_PER_M
LONGEST_TRACK_M, MOST_TRACK_M2 = 500, 3200
FULL_STRENGTH = 0.55  # of a radius. Beyond it, a brush that levels or paints fades out
_TRACK_STEP = 25


@dataclass(frozen=True, kw_only=True, eq=False)
class Brush(ABC):
    width: int
    paint: int = 0  # a material for the top of the ground
    sows: tuple[int, ...] = ()  # plants
    seed: int = 0
    levels: ClassVar[bool] = False  # whether the rock that it makes gentle gets soil

    @property
    @abstractmethod
    def height(self) -> int:
        """About where it works."""

    @abstractmethod
    def squares(self) -> list[Square]:
        """The columns of chunks that it may change."""

    @abstractmethod
    def apply(self, x: Array, z: Array, heights: Array) -> tuple[Array, Array | float]:
        """Its strength, from 0 to 1, and the heights that it would leave at full strength."""

    def covers(self, x: Array, z: Array, strength: Array) -> Array:
        """Where it paints or sows. The edge is ragged."""
        coarse, fine = noise(x, z, self.width / 7, self.seed), noise(x, z, 3)
        return strength > 0.5 + 0.3 * coarse + 0.18 * fine

    def prepared(self, land: Land) -> "Brush":
        """Itself, with whatever it needs to know of the land as a whole."""
        return self

    def check(self) -> None:
        if not SMALLEST <= self.width <= LARGEST:
            raise Refusal("a terrain brush must be from 20 cm to 32 m wide")


@dataclass(frozen=True, kw_only=True, eq=False)
class Dab(Brush):
    """A round brush. By itself it only paints or sows."""

    centre: Int3

    @property
    def height(self) -> int:
        return self.centre[1]

    def squares(self) -> list[Square]:
        return _squares_near(np.array([self.centre[::2]]), self.width / 2)

    def apply(self, x: Array, z: Array, heights: Array) -> tuple[Array, Array | float]:
        return self._plateau(x, z), heights

    def _squared_distance(self, x: Array, z: Array) -> Array:
        """From its centre, where the rim is 1."""
        east, north = (
            ((axis - at - 0.5) * 2 / self.width).astype(np.float32)
            for axis, at in zip((x, z), self.centre[::2], strict=True)
        )
        return east * east + north * north

    def _plateau(self, x: Array, z: Array) -> Array:
        return ease((1 - np.sqrt(self._squared_distance(x, z))) / (1 - FULL_STRENGTH))


@dataclass(frozen=True, kw_only=True, eq=False)
class Raise(Dab):
    """A mound, or with a negative lift a hollow. It is a little uneven, as hills are."""

    lift: float

    def apply(self, x: Array, z: Array, heights: Array) -> tuple[Array, Array | float]:
        squared = self._squared_distance(x, z)
        lumps = 1 + 0.5 * np.sqrt(squared) * noise(x, z, self.width / 4)
        return (1 - squared).clip(0) ** 2, heights + self.lift * lumps

    def check(self) -> None:
        super().check()
        if abs(self.lift) > MOST_LIFT:
            raise Refusal(f"one dab can raise or lower by at most {MOST_LIFT // VOXELS_PER_M} m")


@dataclass(frozen=True, kw_only=True, eq=False)
class Flatten(Dab):
    level: int
    levels: ClassVar[bool] = True

    def apply(self, x: Array, z: Array, heights: Array) -> tuple[Array, Array | float]:
        return self._plateau(x, z), self.level


@dataclass(frozen=True, kw_only=True, eq=False)
class Roughen(Dab):
    def apply(self, x: Array, z: Array, heights: Array) -> tuple[Array, Array | float]:
        lengths = self.width / 6, self.width / 14
        bumps = sum(n / 9 * noise(x, z, n, self.seed) for n in lengths if n > 1.5)
        return self._plateau(x, z), heights + bumps * max(1, 60 / self.width)


@dataclass(frozen=True, kw_only=True, eq=False)
class Smooth(Dab):
    blur: tuple[Array, Square, int] | None = None  # heights, their first voxel, and a cell's width
    levels: ClassVar[bool] = True

    def prepared(self, land: Land) -> "Smooth":
        level, reach = min(max(self.width.bit_length() - 5, 0), 5), self.width * 0.7
        west, _, south = int3((n - reach) / CHUNK for n in self.centre)
        east, _, north = int3((n + reach) / CHUNK + 1 for n in self.centre)
        heights = land.mean_heights(level, (west, south), (east, north))
        for _ in range(3):
            heights = blurred(heights, max(round(self.width / 14) >> level, 1))
        return replace(self, blur=(heights, (west * CHUNK, south * CHUNK), 1 << level))

    def apply(self, x: Array, z: Array, heights: Array) -> tuple[Array, Array | float]:
        assert self.blur
        blur, (west, south), cell = self.blur
        target = interpolate(blur, (x - west) / cell - 0.5, (z - south) / cell - 0.5)
        return self._plateau(x, z), target


@dataclass(frozen=True, kw_only=True, eq=False)
class Slope(Brush):
    """An even grade through some points, level from side to side, with shoulders."""

    points: Array  # float64 [n, 3]
    levels: ClassVar[bool] = True

    @property
    def height(self) -> int:
        return int(self.points[:, 1].mean())

    @property
    def _shoulder(self) -> float:
        return min(max(self.width * 0.6, VOXELS_PER_M), 5 * VOXELS_PER_M)

    def check(self) -> None:
        super().check()
        metres = length_of(self.points) / VOXELS_PER_M
        if metres > LONGEST_TRACK_M or metres * self.width / VOXELS_PER_M > MOST_TRACK_M2:
            raise Refusal(
                f"a slope or a path can be at most {LONGEST_TRACK_M} m long,"
                f" and cover at most {MOST_TRACK_M2:,} m²"
            )

    def squares(self) -> list[Square]:
        reach = self.width / 2 + self._shoulder + _TRACK_STEP
        return _squares_near(_evenly(self.points)[:, ::2], reach)

    def apply(self, x: Array, z: Array, heights: Array) -> tuple[Array, Array | float]:
        away, target = self._nearest(x, z)
        return ease(1 - (away - self.width / 2) / self._shoulder), target

    def covers(self, x: Array, z: Array, strength: Array) -> Array:
        ragged = min(self.width / 20, 3) * (noise(x, z, 14) + 0.6 * noise(x, z, 3))
        return self._nearest(x, z)[0] < self.width / 2 + ragged

    def _nearest(self, x: Array, z: Array) -> tuple[Array, Array]:
        """The distance to the line, and the line's height there."""
        away, target = np.full((2, x.size, z.size), 1e9)
        middle, reach = (x.mean(), z.mean()), self.width / 2 + self._shoulder + x.size
        for start, end in itertools.pairwise(self.points):
            east, up, north = end - start
            run = east * east + north * north + 1e-9
            if math.dist(start[::2], middle) < reach + math.sqrt(run):
                dx, dz = x - start[0], z - start[2]
                along = ((dx * east + dz * north) / run).clip(0, 1)
                squared = (dx - along * east) ** 2 + (dz - along * north) ** 2
                target = np.where(squared < away, start[1] + along * up, target)
                away = np.minimum(away, squared)
        return np.sqrt(away), target


@dataclass(frozen=True, kw_only=True, eq=False)
class Path(Slope):
    """A curve through some points, which follows the land but evens it out."""

    def prepared(self, land: Land) -> "Path":
        points = curve_through(self.points)
        for point in points:
            if (height := land.height(math.floor(point[0]), math.floor(point[2]))) is not None:
                point[1] = height
        if reach := min(len(points) - 2, 5):
            for _ in range(2):
                points[:, 1] = blurred(np.tile(points[:, 1, None], 2 * reach + 2), reach)[:, 0]
        return replace(self, points=points)


def length_of(points: Array) -> float:
    """Of a line, on the map."""
    return float(np.linalg.norm(np.diff(points[:, ::2], axis=0), axis=1).sum())


def curve_through(points: Array) -> Array:
    """Evenly spaced points on a spline. Its ends are those of the line."""
    runs = np.linalg.norm(np.diff(points[:, ::2], axis=0), axis=1)[:, None] + 1e-9
    ways = np.diff(points, axis=0) / runs
    headings = (np.concatenate([ways[:1], ways]) + np.concatenate([ways, ways[-1:]])) / 2
    t = np.linspace(0, 1, 16, endpoint=False)[:, None, None]
    curve = points[:-1] + (points[1:] - points[:-1]) * ease(t)
    curve += runs * t * (1 - t) * ((1 - t) * headings[:-1] - t * headings[1:])
    return _evenly(np.concatenate([curve.swapaxes(0, 1).reshape(-1, 3), points[-1:]]))


def _evenly(points: Array) -> Array:
    along = np.append(0, np.linalg.norm(np.diff(points[:, ::2], axis=0), axis=1).cumsum())
    stops = np.linspace(0, along[-1], int(along[-1] / _TRACK_STEP) + 2)
    return np.column_stack([np.interp(stops, along, axis) for axis in points.T])


def _squares_near(places: Array, reach: float) -> list[Square]:
    """The columns of chunks that come within reach of any of some places, [n, 2]."""
    found: set[Square] = set()
    for x, z in places.tolist():
        xs, zs = (
            np.arange((n - reach) // CHUNK, (n + reach) // CHUNK + 1, dtype=int) for n in (x, z)
        )
        east, north = (
            (abs((axis + 0.5) * CHUNK - n) - CHUNK / 2).clip(0) for axis, n in ((xs, x), (zs, z))
        )
        i, k = (np.hypot(east[:, None], north) <= reach).nonzero()
        found.update(zip(xs[i].tolist(), zs[k].tolist(), strict=True))
    return sorted(found)
