"""The six handles by which the sides of a box are dragged in and out."""

import math
from collections.abc import Iterable

import numpy as np

from engine.core.coords import Float3, Int3, float3, with_axis
from engine.core.viewpoint import Viewpoint
from game.tools.spot import SNAP_ANGLE, Spot

Corners = tuple[Int3, Int3]
Handle = tuple[int, bool]  # an axis, and whether it is on the high side

HANDLES = [(axis, high) for axis in range(3) for high in (False, True)]
_PICK_ANGLE = 0.05  # radians
_END_ON = 0.985  # the cosine within which an axis points too nearly at the eye to drag along
_LONGEST = 5000  # voxels


def place_of(handle: Handle, box: Corners) -> Float3:
    axis, high = handle
    return float3(box[high][n] if n == axis else (box[0][n] + box[1][n]) / 2 for n in range(3))


def handle_at(ray: Viewpoint, box: Corners) -> Handle | None:
    """The handle that a ray points at, if any. Of two that are in line, the nearer."""
    near = []
    for handle in HANDLES:
        way = np.subtract(place_of(handle, box), ray.eye)
        distance = float(np.linalg.norm(way)) + 1e-9
        angle = math.acos(min(max(way @ ray.direction / distance, -1), 1))
        if angle < _PICK_ANGLE:
            near.append((angle // (_PICK_ANGLE / 3), distance, handle))  # similar angles tie
    return min(near)[2] if near else None


def along(ray: Viewpoint, point: Float3, axis: int) -> float:
    """The coordinate at which a line through a point, along an axis, comes nearest to a ray."""
    way, offset = np.array(ray.direction), np.subtract(point, ray.eye)
    cosine = min(max(way[axis], -_END_ON), _END_ON)
    return point[axis] + float(cosine * (offset @ way) - offset[axis]) / (1 - cosine**2)


def snapped(
    places: Iterable[float], axis: int, spots: Iterable[Spot | None], distance: float
) -> float:
    """The least shift that brings one of some places to a stop of a spot; or 0 if none is near."""
    pulls = [
        (spot.stops(axis), min(spot.pull(axis), distance * SNAP_ANGLE)) for spot in spots if spot
    ]
    shifts = [
        stop - place
        for place in places
        for stops, pull in pulls
        for stop in stops
        if abs(stop - place) <= pull
    ]
    return min(shifts, key=abs, default=0.0)


class HandleDrag:
    def __init__(self, handle: Handle, box: Corners, ray: Viewpoint) -> None:
        self.handle, self._box, self._from = handle, box, place_of(handle, box)
        self._grabbed_at = along(ray, self._from, handle[0])

    def box(self, ray: Viewpoint, grid: int, spots: Iterable[Spot | None]) -> Corners:
        (axis, high), (lo, hi) = self.handle, self._box
        moved = round((along(ray, self._from, axis) - self._grabbed_at) / grid) * grid
        side = self._from[axis] + moved
        if moved:
            side += snapped([side], axis, spots, math.dist(ray.eye, self._from))
        length = min(max(round(side - lo[axis] if high else hi[axis] - side), 1), _LONGEST)
        if high:
            return lo, with_axis(hi, axis, lo[axis] + length)
        return with_axis(lo, axis, hi[axis] - length), hi


class BoxDrag:
    """Slides a box in the plane of the side that was grabbed.

    By the top or the bottom it moves freely. By an upright side it keeps to one axis.
    """

    def __init__(self, box: Corners, axis: int, point: Float3) -> None:
        self._box, self._axis, self._from = box, axis, point

    @classmethod
    def at(cls, ray: Viewpoint, box: Corners) -> "BoxDrag | None":
        """None unless the ray meets the box from outside."""
        ends = np.subtract(box, ray.eye) / (np.array(ray.direction) + 1e-12)
        enters = ends.min(axis=0)
        if not 0 < enters.max() <= ends.max(axis=0).min():
            return None
        return cls(box, int(enters.argmax()), ray.ahead(float(enters.max())))

    def low_corner(self, ray: Viewpoint, grid: int, spots: Iterable[Spot | None]) -> Int3 | None:
        (lo, hi), axis, spots = self._box, self._axis, list(spots)
        distance = (self._from[axis] - ray.eye[axis]) / (ray.direction[axis] + 1e-12)
        if not 0 < distance < _LONGEST:
            return None
        by = np.subtract(ray.ahead(distance), self._from)
        for n in {0, 2} if axis == 1 else {int(abs(by).argmax())}:
            moved = round(by[n] / grid) * grid
            places = (lo[n] + moved, hi[n] + moved, (lo[n] + hi[n]) / 2 + moved)
            moved += math.floor(snapped(places, n, spots, distance)) if moved else 0
            lo = with_axis(lo, n, lo[n] + moved)
        return lo
