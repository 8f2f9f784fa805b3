"""Mouse look. Ursina's `mouse.locked` jumps when it locks and drops exact diagonals."""

import math
import sys
from typing import Any

from panda3d.core import WindowProperties

Point = tuple[float, float]

_CAPTURED = WindowProperties.M_relative if sys.platform == "darwin" else WindowProperties.M_confined
_MOST_FAILED_WARPS = 3  # after this many, the platform is taken to ignore warps
_EDGE_PX, _EDGE_TURN_PX_S = 4, 700
_WINDOW_MOVES_S = 0.4
_ESCAPE_FRAMES = 3  # any desktop may take a frame or two to bring the pointer in


class Pointer:
    """Reads how far the pointer moved, and warps it back to the middle before it nears an edge.

    Wayland may ignore a warp while reporting success. Then movement is read from where the pointer
    really is, and holding it at an edge keeps turning. It may also let the pointer out of the
    window until the window has been clicked. Then the view keeps turning the way the pointer left.
    """

    def __init__(self, window: Any) -> None:
        self.captured = False
        self._window: Any = window if hasattr(window, "get_pointer") else None  # not if offscreen
        self._last: Point | None = None
        self._warped_from: Point | None = None
        self._failed_warps = 0  # negative once warps have been seen to work
        self._size: tuple[int, ...] = (0, 0)
        self._heading = 0  # of the last movement: -1 left, 1 right, 0 mostly up or down
        self._frames_outside = 0
        self._ignore_for_s = 0.0

    @property
    def escaped(self) -> bool:
        """Whether the desktop has let the captured pointer leave the window."""
        return self._frames_outside >= _ESCAPE_FRAMES

    @property
    def position(self) -> Point:
        pointer = self._window and self._window.get_pointer(0)
        return (pointer.x, pointer.y) if pointer else (0, 0)

    @property
    def window_has_focus(self) -> bool:
        """Always true offscreen."""
        return not self._window or self._window.get_properties().foreground

    def capture(self, captured: bool) -> None:
        if self._window and captured != self.captured:
            self.captured, self._last = captured, None
            self._heading = self._frames_outside = 0
            mode = _CAPTURED if captured else WindowProperties.M_absolute
            wanted = WindowProperties(cursor_hidden=captured, mouse_mode=mode)
            self._window.request_properties(wanted)

    def expect_window_to_move(self) -> None:
        """A window that moves under a still pointer would look like a movement of the pointer."""
        self._ignore_for_s = _WINDOW_MOVES_S

    def movement(self, seconds: float) -> Point:
        """Pixels right and down since the last call."""
        if self._ignore_for_s > 0:
            self._ignore_for_s -= min(seconds, _WINDOW_MOVES_S / 5)  # so at least five frames
            self._last = None
            return 0, 0
        if not self._window or not self.captured:
            return 0, 0
        if not self._window.get_pointer(0).in_window:
            self._last = None  # it will come back in at some other place
            self._frames_outside += 1
            if self._frames_outside == 1 and not self._is_relative():
                self._warp_to_middle(self.position)  # macOS hides and holds it only once inside
            return self.escaped * self._heading * _EDGE_TURN_PX_S * seconds, 0
        self._frames_outside = 0
        x, y = self._movement_inside(seconds)
        if x or y:
            self._heading = (x > abs(y) / 2) - (x < -abs(y) / 2)
        return x, y

    def _is_relative(self) -> bool:
        return self._window.get_properties().mouse_mode == WindowProperties.M_relative

    def _warp_to_middle(self, now: Point) -> bool:
        middle = (self._window.size[0] // 2, self._window.size[1] // 2)
        if moved := self._window.move_pointer(0, *middle):
            self._last, self._warped_from = middle, now
            self._size = tuple(self._window.size)
        return moved

    def _movement_inside(self, seconds: float) -> Point:
        now, size = self.position, tuple(self._window.size)
        last = self._last if size == self._size else None
        self._last, self._size = now, size
        if self._is_relative():
            return self._relative_movement(now, last or now)
        before = now if last is None else self._moved_from(now, last)
        x, y = now[0] - before[0], now[1] - before[1]
        off_centre = math.dist(now, (size[0] // 2, size[1] // 2)) > min(size) / 4
        if (last is None or off_centre) and not self._warp_to_middle(now):
            self._failed_warps = _MOST_FAILED_WARPS
        if self._failed_warps >= _MOST_FAILED_WARPS:
            x += ((now[0] >= size[0] - _EDGE_PX) - (now[0] < _EDGE_PX)) * _EDGE_TURN_PX_S * seconds
        return x, y

    def _relative_movement(self, now: Point, last: Point) -> Point:
        """macOS adds the distance of a warp to the next movement, so that one is dropped."""
        if self._warped_from is not None and now != last:
            self._warped_from = None
            return 0, 0
        return now[0] - last[0], now[1] - last[1]

    def _moved_from(self, now: Point, last: Point) -> Point:
        """Where the pointer was a frame ago, allowing for a warp that may have been ignored."""
        origin = self._warped_from
        if origin is None or now == last:
            return last
        self._warped_from = None
        stayed, jump = math.dist(now, origin), math.dist(origin, last)
        if jump < 32:
            return last  # too short to tell
        if self._failed_warps >= _MOST_FAILED_WARPS:
            failed = stayed < math.dist(now, last)
        else:
            failed = self._failed_warps >= 0 and 0 < stayed < jump / 4
        self._failed_warps = self._failed_warps + 1 if failed else -1
        return origin if failed else last
