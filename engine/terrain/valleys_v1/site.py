"""A square of land, with the cave and the landmark that it may have."""

from engine.terrain.valleys_v1.features import AX, BX, HUGS
from engine.terrain.valleys_v1.land import Land, Spot
from engine.terrain.valleys_v1.sketch import ORIGIN, Sketch, Vector

SITE_M = 256.0
_BORDER_M = 14.0  # nothing is nearer to the edge, so no tree of another square minds a clearing


class Site(Sketch):
    def __init__(self, land: Land, i: int, k: int) -> None:
        super().__init__(f"site {land.seed} {i} {k}")
        self.land, self.middle = land, Vector((i + 0.5) * SITE_M, 0, (k + 0.5) * SITE_M)
        self.clearings: list[tuple[float, float, float, float]] = []
        self.lights: list[tuple[Vector, float]] = []  # cubes round what glows: middle, half side
        self.entrance: Vector | None = None  # of the cave
        self.chambers: list[tuple[Vector, float]] = []  # each one's middle and radius
        self.landmark: tuple[str, Vector] | None = None  # its name and its foot
        self.front = ORIGIN  # the way from which it is best seen, if there is one

    def any_spot(self) -> Spot:
        x, z = (middle + self.between(-78, 78) for middle in (self.middle.x, self.middle.z))
        return self.land.at(x, z, 4.0)

    def holds(self, point: Vector, radius: float) -> bool:
        apart = max(abs(point.x - self.middle.x), abs(point.z - self.middle.z))
        return apart + radius < SITE_M / 2 - _BORDER_M

    def is_free(self, spot: Spot, radius: float) -> bool:
        """Whether no clearing is near."""
        return all(
            Vector(spot.x - x, 0, spot.z - z).length > radius + other
            for x, z, other, _ in self.clearings
        )

    def clear(self, middle: Vector, radius: float, treeless: float = 0.0) -> None:
        """Let nothing grow in a circle, and no tree in a wider one."""
        self.clearings.append((middle.x, middle.z, radius, max(radius, treeless)))

    def glows(self, middle: Vector, radius: float) -> None:
        self.lights.append((middle, radius))

    def ground(self, point: Vector) -> Vector:
        return Vector(point.x, self.land.at(point.x, point.z).height, point.z)

    def add(self, model: Sketch, foot: Vector) -> None:
        """Stand a model on the ground."""
        for row in model.features().tolist():
            for end in (AX, BX):
                point = foot + Vector(*row[end : end + 3])
                lift = self.ground(point).y - foot.y if row[HUGS] else 0
                row[end : end + 3] = point.x, point.y + lift, point.z
            self._rows.append(tuple(row))
