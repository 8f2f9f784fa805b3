"""The window's size and place on the screen."""

import sys
from typing import Any

from panda3d.core import WindowProperties

from game.rendering.window import ursina

_USUAL_HEIGHT, _ASPECT = 720, 16 / 9
_USUAL_SHARE = 2 / 3  # of a large screen's height
_MOST_WIDTH, _MOST_HEIGHT = 0.95, 0.85  # shares that leave room for a title bar and a task bar


def size_for_screen(width: int, height: int) -> tuple[int, int]:
    """1280 × 720 on a 1920 × 1080 screen; more on a finer one, and less where that does not fit.

    Windows counts real pixels, so at 200% scaling a fixed size would look half as large.
    """
    wanted = max(_USUAL_HEIGHT, _USUAL_SHARE * height)
    fitting = min(wanted, _MOST_HEIGHT * height, _MOST_WIDTH * width / _ASPECT)
    return round(fitting * _ASPECT), round(fitting)


def fit_to_screen(app: Any) -> None:
    """Size the window for the main monitor, and centre it there."""
    left, top, width, height = 0, 0, app.pipe.get_display_width(), app.pipe.get_display_height()
    if monitor := ursina.window.main_monitor:  # on X11, Panda3D's display spans every monitor
        left, top, width, height = monitor.x, monitor.y, monitor.width, monitor.height
    if width > 0 and height > 0:
        size = size_for_screen(width, height)
        origin = left + (width - size[0]) // 2, top + (height - size[1]) // 2
        app.win.request_properties(WindowProperties(size=size, origin=origin))
        app.graphicsEngine.render_frame()  # which applies it


class FullScreen:
    """Switches a window to the whole screen, and back to the size and place that it had."""

    def __init__(self, app: Any) -> None:
        self._app = app
        self._windowed: Any = None  # the WindowProperties to go back to

    def set(self, wanted: bool) -> bool:
        """Returns whether that is a change."""
        if wanted == (self._windowed is not None) or not self._app.buttonThrowers:  # offscreen
            return False
        if wanted:
            self._enter()
        else:
            self._app.win.request_properties(self._windowed)
            self._windowed = None
        return True

    def _enter(self) -> None:
        app = self._app
        app.graphicsEngine.render_frame()  # a window that has just opened is yet to be centred
        now = app.win.get_properties()
        self._windowed = WindowProperties(fullscreen=False, size=tuple(now.size))
        # Given no origin, Panda3D puts the window in the corner. On X11 the one that it reports may
        # count from the window's frame, but -1 leaves the desktop to put the window back.
        if sys.platform == "linux":
            self._windowed.origin = (-1, -1)
        elif now.has_origin():
            self._windowed.origin = now.origin
        screen = app.pipe.get_display_width(), app.pipe.get_display_height()
        app.win.request_properties(WindowProperties(fullscreen=True, size=screen))
