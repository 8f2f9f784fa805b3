"""Tells when a button that is held down should act again."""

from collections.abc import Callable

_LONGEST_FRAME_S = 0.1  # or a click in a slow frame would count as holding the button


class HoldTimer:
    def __init__(self, every_s: float, clock: Callable[[], float]) -> None:
        self._every_s, self._clock = every_s, clock
        self.restart()

    def restart(self) -> None:
        self._waited_s, self._asked_at = 0.0, self._clock()

    def is_due(self) -> bool:
        """Ask once a frame."""
        now = self._clock()
        self._waited_s += min(now - self._asked_at, _LONGEST_FRAME_S)
        self._asked_at = now
        return self._waited_s >= self._every_s
