"""The symbols of the map and the compass, as pictures. The `map` command uses them too."""

from functools import cache

from PIL import Image, ImageDraw

from engine.overview.map_view import Point
from game.ui import theme

_SIZE, _FINER = 64, 4  # they are drawn this much larger, and shrunk for smooth edges
_OUTLINE = (16, 20, 24)


@cache
def player() -> Image.Image:
    """It points up."""
    return _polygon([(0, -0.85), (0.6, 0.7), (0, 0.35), (-0.6, 0.7)], theme.INK)


@cache
def bookmark() -> Image.Image:
    return _polygon([(0, -0.58), (0.46, 0), (0, 0.58), (-0.46, 0)], theme.ACCENT)


@cache
def departure() -> Image.Image:
    """Where the player last travelled from."""
    return _polygon([(-0.33, -0.33), (0.33, -0.33), (0.33, 0.33), (-0.33, 0.33)], theme.FAINT)


@cache
def north() -> Image.Image:
    return _polygon([(0, -0.85), (0.36, 0.75), (-0.36, 0.75)], theme.ALARM)


class Labels:
    """Keeps names from being written over each other. The first to claim a place gets it."""

    def __init__(self) -> None:
        self._claimed: list[tuple[Point, float]] = []

    def claim(self, middle: Point, width: float, height: float) -> bool:
        free = all(
            abs(x - middle[0]) > (width + other_width) / 2 + 4 or abs(y - middle[1]) > height
            for (x, y), other_width in self._claimed
        )
        if free:
            self._claimed.append((middle, width))
        return free


def _polygon(corners: list[Point], color: theme.Color) -> Image.Image:
    """The corners are from −1 to 1."""
    side = _SIZE * _FINER
    draw = ImageDraw.Draw(picture := Image.new("RGBA", (side, side), (*_OUTLINE, 0)))
    points = [((x + 1) * side / 2, (y + 1) * side / 2) for x, y in corners]
    draw.line([*points, *points[:2]], _OUTLINE, side // 8, "curve")
    draw.polygon(points, tuple(round(255 * channel) for channel in color))
    return picture.reduce(_FINER)
