"""What the map screen shows inside its frame: the land, and the symbols over it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PIL import Image

from engine.core.voxel import Array
from engine.overview.map_painting import BUILD_MARK, CAVE_MARK, DIG_MARK, LANDMARK_MARK
from engine.overview.map_view import MapKey, MapView, Point
from game.rendering.textures import fill_texture, new_texture, release_texture
from game.settings.player_state import Pose
from game.ui import map_symbols, theme
from game.ui.canvas import Canvas, Rect
from game.ui.icons import symbol_icon
from game.ui.surface import Surface

SYMBOL = 24  # its width
_MOST_NAMES, _LONGEST_NAME, _LONGEST_BAR = 40, 150, 130
_LEGEND = {"Built": BUILD_MARK, "Dug": DIG_MARK, "Landmark": LANDMARK_MARK, "Cave": CAVE_MARK}


class LandLayer:
    """A card for each tile. A view's pixels are the window's, counted from the map's corner."""

    def __init__(self, surface: Surface) -> None:
        self.canvas = Canvas(surface)
        self._cards: dict[MapKey, tuple[Array, Any]] = {}  # with the pixels that each shows

    def show(self, tiles: dict[MapKey, Array], view: MapView, area: Rect) -> None:
        for key in [key for key, (old, _) in self._cards.items() if tiles.get(key) is not old]:
            self._remove(key)
        x, y = (round(n * self.canvas.surface.scale) for n in area[:2])
        for key, pixels in tiles.items():
            if key not in self._cards:
                texture = fill_texture(new_texture(smooth=key[0] > 0), np.flipud(pixels))
                self._cards[key] = pixels, self.canvas.panel(area, theme.UNTINTED, 0, texture)
                self._cards[key][1].reparent_to(self.canvas.root, sort=-key[0])  # finer on top
            left, top, right, bottom = view.square_of(key)
            place, size = (x + left, -y - top, 0), (right - left, bottom - top, 1)
            self._cards[key][1].set_pos_hpr_scale(place, (0, 0, 0), size)

    def close(self) -> None:
        for key in list(self._cards):
            self._remove(key)
        self.canvas.root.remove_node()

    def _remove(self, key: MapKey) -> None:
        _, card = self._cards.pop(key)
        release_texture(card.get_texture())
        card.remove_node()


def draw_symbols(
    canvas: Canvas,
    view: MapView,
    area: Rect,
    player: Pose,
    bookmarks: Sequence[Pose],
    departure: Pose | None,
) -> None:
    scale, labels = canvas.surface.scale, map_symbols.Labels()

    def place_of(pose: Pose) -> Point:
        across, down = view.pixel_of(pose.feet[0], pose.feet[2])
        return area.x + across / scale, area.y + down / scale

    if departure and area.holds(*place_of(departure)):
        _put(canvas, map_symbols.departure, place_of(departure))
    shown = [(place, pose.name) for pose in bookmarks if area.holds(*(place := place_of(pose)))]
    for place, _ in shown:
        _put(canvas, map_symbols.bookmark, place)
    for place, name in shown[:_MOST_NAMES]:
        name = canvas.shortened(name, _LONGEST_NAME, theme.SMALL)
        if name and labels.claim(place, canvas.width_of(name, theme.SMALL) + 20, 25):
            canvas.pill(place[0], place[1] + 10, name, theme.SMALL)
    if area.holds(*place_of(player)):
        _put(canvas, map_symbols.player, place_of(player), player.yaw)
    _draw_north_and_scale(canvas, view, area)
    _draw_legend(canvas, area)


def _draw_legend(canvas: Canvas, area: Rect) -> None:
    widths = [canvas.width_of(words, theme.SMALL) + 28 for words in _LEGEND]
    strip = Rect(area.x + 8, area.y + 8, sum(widths) + 8, 24)
    canvas.panel(strip, theme.GLASS, 8)
    x, y = strip.x + 10, strip.middle[1]
    for (words, (red, green, blue)), width in zip(_LEGEND.items(), widths, strict=True):
        canvas.panel(Rect(x - 1, y - 6, 12, 12), theme.FAINT, 6)
        canvas.panel(Rect(x, y - 5, 10, 10), (red / 255, green / 255, blue / 255, 1), 5)
        canvas.text(x + 16, y - 1, words, theme.SMALL)
        x += width


def _draw_north_and_scale(canvas: Canvas, view: MapView, area: Rect) -> None:
    corner, scale = Rect(area.right - 38, area.y + 8, 30, 48), canvas.surface.scale
    canvas.panel(corner, theme.GLASS, 8)
    canvas.text(corner.middle[0], corner.y + 11, "N", theme.SMALL, align="center")
    _put(canvas, map_symbols.north, (corner.middle[0], corner.y + 32))
    pixels, words = view.scale_bar(_LONGEST_BAR * scale)
    corner = Rect(area.x + 8, area.bottom - 42, pixels / scale + 20, 34)
    canvas.panel(corner, theme.GLASS, 8)
    canvas.text(corner.middle[0], corner.y + 12, words, theme.SMALL, align="center")
    canvas.panel(Rect(corner.x + 10, corner.bottom - 10, pixels / scale, 3), theme.INK, 0)


def _put(canvas: Canvas, symbol: Callable[[], Image.Image], place: Point, yaw: float = 0) -> None:
    card = canvas.panel(
        Rect(-SYMBOL / 2, -SYMBOL / 2, SYMBOL, SYMBOL), theme.UNTINTED, 0, symbol_icon(symbol)
    )
    card.reparent_to(pivot := canvas.root.attach_new_node("symbol"))
    x, y = (round(n * canvas.surface.scale) for n in place)
    pivot.set_pos(x, -y, 0)
    pivot.set_r(yaw)
