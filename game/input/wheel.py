"""Tells the notches of a mouse wheel from a swipe on a trackpad.

Panda3D reports each scroll event as a whole notch, with no distance. A trackpad sends 60 or more
of them a second, and goes on after the fingers lift. So only their rate tells the two apart.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
_BURST, _BURST_S = 4, 0.06  # this many events in this time are faster than a finger turns a wheel
_QUIET_S = 0.2  # a pause this long ends a swipe


class Pace(NamedTuple):
    """How many steps a swipe gives."""

    every_s: float  # a step as it starts, and one more each time it has lasted this long
    most: int


IN_PLAY, IN_MENUS = Pace(0.35, 4), Pace(0.08, 10)


class Wheel(Generic[T]):
    """Lets every notch through, and a few of a swipe's events.

    An event that closely follows another is held back until it is clear which of the two it is.
    """

    def __init__(self) -> None:
        self.pace = IN_PLAY
        self._frame_began = -math.inf
        self._way = ""
        self._times: deque[float] = deque(maxlen=_BURST)  # of the latest events that went this way
        self._held_back: deque[tuple[float, T]] = deque()
        self._swipe_steps = 0  # 0 unless a swipe is under way
        self._stepped_at = 0.0

    def steps(self, events: Sequence[tuple[str, T]], now: float) -> list[T]:
        """Call once a frame with its events, each with the way it went. Returns those to act on."""
        # Events carry no time of their own, so they count as spread over the frame.
        apart = min(now - self._frame_began, len(events) * _QUIET_S / 2) / max(len(events), 1)
        self._frame_began, steps = now, []
        for n, (way, event) in enumerate(events):
            steps += self._take(way, event, now - apart * (len(events) - 1 - n))
        return steps + self._release(now - _BURST_S)

    def _take(self, way: str, event: T, at: float) -> list[T]:
        times, steps = self._times, self._release(at - _BURST_S)
        if way != self._way or at - times[-1] > _QUIET_S:
            steps += self._release(math.inf)
            times.clear()
            self._way, self._swipe_steps = way, 0
        times.append(at)
        if self._swipe_steps:
            if self._swipe_steps < self.pace.most and at >= self._stepped_at + self.pace.every_s:
                self._swipe_steps, self._stepped_at = self._swipe_steps + 1, at
                steps.append(event)
        elif len(times) == _BURST and at - times[0] < _BURST_S:
            self._held_back.clear()
            self._swipe_steps, self._stepped_at = 1, times[0]
        elif len(times) > 1 and at - times[-2] < _BURST_S:
            self._held_back.append((at, event))
        else:
            steps.append(event)
        return steps

    def _release(self, until: float) -> list[T]:
        """The events from before a time, which no burst has followed."""
        released = []
        while self._held_back and self._held_back[0][0] <= until:
            released.append(self._held_back.popleft()[1])
        return released
