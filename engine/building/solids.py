"""The profiles that the parts of buildings are made of."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.core.coords import Int3
from engine.core.voxel import Array
from engine.editing.profiles import Points, Primitive, Profile, Spans
from engine.editing.shapes import Coverage


class _Heap(ABC):
    """It is symmetric, and thins out upwards and away from its middle."""

    @abstractmethod
    def reaches(self, across: Array, y: Array, along: Array, size: Int3) -> Array:
        """Whether it holds points, given their distances from its middle along x and z."""

    def holds(self, points: Points, size: Int3) -> Array:
        x, y, z = points
        return self.reaches(abs(x - size[0] / 2), y, abs(z - size[2] / 2), size)

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        (left, right), (near, far) = (np.subtract(spans[n], size[n] / 2) for n in (0, 2))
        across = np.array([max(left, -right, 0), max(-left, right)])
        along = np.array([max(near, -far, 0), max(-near, far)])
        innermost, outermost = self.reaches(across, np.array(spans[1]), along, size)
        return Coverage.ALL if outermost else Coverage.SOME if innermost else Coverage.NONE


@dataclass(frozen=True)
class Cone(_Heap):
    def reaches(self, across: Array, y: Array, along: Array, size: Int3) -> Array:
        tip = (across < 1) & (along < 1)  # so that it reaches the top of its box
        return tip | (2 * np.hypot(across / size[0], along / size[2]) <= 1 - (y - 0.5) / size[1])


@dataclass(frozen=True)
class HalfBall(_Heap):
    def reaches(self, across: Array, y: Array, along: Array, size: Int3) -> Array:
        return (2 * across / size[0]) ** 2 + (2 * along / size[2]) ** 2 <= 1 - (y / size[1]) ** 2


@dataclass(frozen=True)
class Vault(_Heap):
    """Upright sides and a round top, running along z. A low one's top is flattened."""

    def reaches(self, across: Array, y: Array, along: Array, size: Int3) -> Array:
        rise = min(size[0] / 2, size[1])
        above_springing = (y - (size[1] - rise)).clip(0) / rise
        return (2 * across / size[0]) ** 2 + above_springing**2 <= 1


@dataclass(frozen=True)
class Pitched(_Heap):
    """The space under a roof whose ridge runs along x."""

    hipped: bool
    lowered_by: float = 0

    def reaches(self, across: Array, y: Array, along: Array, size: Int3) -> Array:
        from_eaves, run = size[2] / 2 - along, size[2] / 2
        if self.hipped:
            from_eaves, run = np.minimum(from_eaves, size[0] / 2 - across), min(run, size[0] / 2)
        return y + self.lowered_by <= 1 + (from_eaves + 0.5) * (size[1] - 1) / run


@dataclass(frozen=True)
class Bars:
    """Evenly spaced along an axis, with one at each end."""

    axis: int
    thickness: int
    most_apart: float  # from one's middle to the next one's

    def holds(self, points: Points, size: Int3) -> Array:
        room = max(size[self.axis] - self.thickness, 1)
        pitch, place = room / np.ceil(room / self.most_apart), points[self.axis]
        start = np.floor(np.round((place - self.thickness / 2) / pitch) * pitch + 0.5)
        return (place > start) & (place < start + self.thickness)

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        return Coverage.SOME


@dataclass(frozen=True)
class Cut:
    """What of a profile is outside another shape; or, if it `keeps` that, inside."""

    profile: Profile
    by: Primitive  # counted from the profile's low corner
    keeps: bool = False

    def holds(self, points: Points, size: Int3) -> Array:
        return self.profile.holds(points, size) & (self.by.holds(points) == self.keeps)

    def coverage(self, spans: Spans, size: Int3) -> Coverage:
        own, cut = self.profile.coverage(spans, size), self._coverage_of_cut(spans)
        if own is Coverage.NONE or cut is (Coverage.NONE if self.keeps else Coverage.ALL):
            return Coverage.NONE
        return Coverage.SOME if cut is Coverage.SOME else own

    def _coverage_of_cut(self, spans: Spans) -> Coverage:
        size = self.by.size
        own = [(a - low, b - low) for (a, b), low in zip(spans, self.by.lo, strict=True)]
        inside = [(max(a, 0.5), min(b, n - 0.5)) for (a, b), n in zip(own, size, strict=True)]
        if any(a > b for a, b in inside):
            return Coverage.NONE
        coverage = self.by.profile.coverage(inside, size)
        return Coverage.SOME if coverage is Coverage.ALL and inside != own else coverage
