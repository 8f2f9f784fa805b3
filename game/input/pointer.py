"""Mouse look. Ursina's `mouse.locked` jumps when it locks and drops exact diagonals."""

import math
import sys
from typing import Any

from panda3d.core import WindowProperties

Point = tuple[float, float]

_CAPTURED = WindowProperties.M_relative if sys.platform == "darwin" else WindowProperties.M_confined
_PROOF = 3  # this many warps that did nothing show that the platform ignores them
_EDGE_PX, _EDGE_TURN_PX_S = 4, 700


class Pointer:
    """Reads how far the pointer moved, and warps it back to the middle before it nears an edge.

    Wayland may ignore a warp while reporting success. Then movement is read from where the pointer
    really is, and holding it at an edge keeps turning.
    """

    def __init__(self, window: Any) -> None:
        self.captured = False
        self._window = window if hasattr(window, "get_pointer") else None  # not if offscreen
        self._last: Point | None = None
        self._warped_from: Point | None = None
        self._failed_warps = 0  # negative once warps have been seen to work
        self._size = (0, 0)

    @property
    def position(self) -> Point:
        pointer = self._window and self._window.get_pointer(0)
        return (pointer.x, pointer.y) if pointer else (0, 0)

    @property
    def window_has_focus(self) -> bool:
        return bool(self._window and self._window.get_properties().foreground)

    def capture(self, captured: bool) -> None:
        if self._window and captured != self.captured:
            self.captured, self._last = captured, None
            mode = _CAPTURED if captured else WindowProperties.M_absolute
            wanted = WindowProperties(cursor_hidden=captured, mouse_mode=mode)
            self._window.request_properties(wanted)

    def movement(self, seconds: float) -> Point:
        """Pixels right and down since the last call."""
        if not self._window or not self.captured:
            return 0, 0
        now, size = self.position, tuple(self._window.size)
        middle = (size[0] // 2, size[1] // 2)
        first = self._last is None or size != self._size
        before = now if self._last is None or first else self._moved_from(now, self._last)
        self._last, self._size = now, (size[0], size[1])
        x, y = now[0] - before[0], now[1] - before[1]
        if self._window.get_properties().mouse_mode == WindowProperties.M_relative:
            return x, y
        if first or math.dist(now, middle) > min(size) / 4:
            if self._window.move_pointer(0, *middle):
                self._last, self._warped_from = middle, now
            else:
                self._failed_warps = _PROOF
        if self._failed_warps >= _PROOF:
            x += ((now[0] >= size[0] - _EDGE_PX) - (now[0] < _EDGE_PX)) * _EDGE_TURN_PX_S * seconds
        return x, y

    def _moved_from(self, now: Point, last: Point) -> Point:
        """Where the pointer was a frame ago, allowing for a warp that may have been ignored."""
        origin = self._warped_from
        if origin is None or now == last:
            return last
        self._warped_from = None
        stayed, jump = math.dist(now, origin), math.dist(origin, last)
        if jump < 32:
            return last  # too short to tell
        if self._failed_warps >= _PROOF:
            failed = stayed < math.dist(now, last)
        else:
            failed = self._failed_warps >= 0 and 0 < stayed < jump / 4
        self._failed_warps = self._failed_warps + 1 if failed else -1
        return origin if failed else last
