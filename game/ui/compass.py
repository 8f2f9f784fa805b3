"""The strip at the top of the screen that shows the heading, and the way to each bookmark."""

import math
from collections.abc import Sequence
from typing import Any

from engine.core.coords import VOXELS_PER_M
from engine.core.viewpoint import Viewpoint
from engine.overview.map_view import distance_in_words
from game.rendering.geometry import set_shown
from game.settings.player_state import Pose
from game.ui import map_symbols, theme
from game.ui.canvas import Canvas, Rect
from game.ui.icons import symbol_icon
from game.ui.surface import Surface

BOTTOM = 58  # of the strip, and of the name under it
_WIDTH, _HEIGHT, _TOP = 320, 22, 8
_DEGREES = 180  # from one end to the other
_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_MOST_MARKS, _MARK = 8, 16  # the nearest bookmarks are shown; the width of each
_NAMED_WITHIN = 10  # degrees of straight ahead
_ARRIVED = 3 * VOXELS_PER_M  # a bookmark that is nearer than this has no bearing worth showing


class Compass:
    """The whole dial is drawn once. Turning slides it behind a clipping rectangle."""

    def __init__(self, surface: Surface) -> None:
        self.marks: list[tuple[float, float, str]] = []  # degrees to the right, voxels, and name
        self._surface = surface
        self._frame, self._dial, self._label = Canvas(surface), Canvas(surface), Canvas(surface)
        self._symbols: list[Any] = []
        self._drawn_for: object = None
        self._words = ""
        self._nearest: list[Pose] = []
        self._sorted_for: object = None

    def show(self, view: Viewpoint | None, bookmarks: Sequence[Pose]) -> None:
        """With no `view`, it is hidden."""
        for canvas in (self._frame, self._label):
            set_shown(canvas.root, view)
        if view is None:
            self._sorted_for = None  # bookmarks change only in a menu
            return
        if self._drawn_for != self._surface.pixels:
            self._draw()
        scale = self._surface.scale
        self._dial.root.set_x(-round(_along(view.yaw % 360) * scale))
        self._find_marks(view, bookmarks)
        for n, symbol in enumerate(self._symbols):
            set_shown(symbol, n < len(self.marks))
            if n < len(self.marks):
                x = self._frame.whole.middle[0] + _along(self.marks[n][0]) - _MARK / 2
                symbol.set_x(round(x * scale))
        self._name_what_is_ahead()

    def _find_marks(self, view: Viewpoint, bookmarks: Sequence[Pose]) -> None:
        def offset(pose: Pose) -> tuple[float, float]:
            return pose.feet[0] - view.eye[0], pose.feet[2] - view.eye[2]

        place = view.eye[0] // _ARRIVED, view.eye[2] // _ARRIVED, len(bookmarks)
        if place != self._sorted_for:
            self._sorted_for = place
            self._nearest = sorted(bookmarks, key=lambda pose: math.hypot(*offset(pose)))
        self.marks = []
        for pose in self._nearest[:_MOST_MARKS]:
            east, north = offset(pose)
            turn = (math.degrees(math.atan2(east, north)) - view.yaw + 180) % 360 - 180
            if (distance := math.hypot(east, north)) > _ARRIVED and abs(turn) < _DEGREES / 2 - 4:
                self.marks.append((turn, distance, pose.name))

    def _name_what_is_ahead(self) -> None:
        turn, distance, name = min(self.marks, key=lambda mark: abs(mark[0]), default=(180, 0, ""))
        words = f"{name}   {distance_in_words(distance / VOXELS_PER_M)}"
        words = words if abs(turn) < _NAMED_WITHIN else ""
        if words != self._words:
            self._words, label = words, self._label
            label.clear()
            if words:
                words = label.shortened(words, _WIDTH, theme.SMALL)
                label.pill(label.whole.middle[0], _TOP + _HEIGHT + 3, words, theme.SMALL)

    def _draw(self) -> None:
        frame, dial, self._words = self._frame, self._dial, ""
        self._drawn_for, middle = self._surface.pixels, frame.whole.middle[0]
        for canvas in (frame, dial, self._label):
            canvas.clear()
        strip = Rect(middle - _WIDTH / 2, _TOP, _WIDTH, _HEIGHT)
        frame.panel(strip, theme.GLASS, 8)
        frame.panel(Rect(middle - 1, strip.bottom - 4, 2, 7), theme.INK, 0)
        dial.root.set_x(0)
        for degrees in range(-_DEGREES // 2, 360 + _DEGREES // 2 + 1, 15):
            words = "·" if degrees % 45 else _POINTS[degrees // 45 % 8]
            color = theme.FAINT if degrees % 90 else theme.INK if degrees % 360 else theme.ALARM
            size = 10.5 if len(words) > 1 else theme.SMALL
            dial.text(middle + _along(degrees), strip.middle[1] - 1, words, size, color, "center")
        dial.root.flatten_strong()  # into a draw call for each font
        dial.root.reparent_to(frame.clipped(strip._replace(x=strip.x + 4, width=_WIDTH - 8)))
        place, icon = Rect(0, strip.bottom - 11, _MARK, _MARK), symbol_icon(map_symbols.bookmark)
        self._symbols = [frame.panel(place, theme.UNTINTED, 0, icon) for _ in range(_MOST_MARKS)]


def _along(degrees: float) -> float:
    return degrees * _WIDTH / _DEGREES
