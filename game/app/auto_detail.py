"""Lowers the detail while frames are too slow, and raises it again only when that is safe."""

import statistics

_SHARES = (1.0, 0.85, 0.72, 0.6, 0.5)  # of the chosen detail
_LEAST_DETAIL = 1.5
_JUDGED_S = 2.0  # frames are judged in batches this long
_HEADROOM = 1.15  # a step up costs about 1.4 times the quads, but only part of a frame is quads
_FIRST_RETRY_S = 6.0
_TOLERANCE = 0.97  # a "60 Hz" display may show 59.94 frames a second, and meets a target of 60
# Vsync hides any headroom, so a step up is tried without it too, after this many times the wait.
_BLIND_WAIT = 3


class AutoDetail:
    """To keep it from oscillating, the wait before a step up triples each time one fails."""

    def __init__(self, chosen: float) -> None:
        self._chosen, self._step = chosen, 0
        self._frames_s: list[float] = []
        self._elapsed = self._fast_for = 0.0
        self._retry_s = _FIRST_RETRY_S
        self._on_trial = False  # whether the last step was up

    @property
    def detail(self) -> float:
        return max(self._chosen * _SHARES[self._step], min(self._chosen, _LEAST_DETAIL))

    def observe(self, frame_s: float, target_fps: float) -> None:
        self._frames_s.append(frame_s)
        self._elapsed += frame_s
        if self._elapsed < _JUDGED_S:
            return
        fps = 1 / statistics.median(self._frames_s)  # so that one hitch changes nothing
        slow, credit = fps < target_fps * _TOLERANCE, self._elapsed
        if fps <= target_fps * _HEADROOM:
            credit /= _BLIND_WAIT
        self._fast_for = 0.0 if slow else self._fast_for + credit
        self._frames_s, self._elapsed = [], 0.0
        if slow and self._step < len(_SHARES) - 1:
            self._retry_s *= 3 if self._on_trial else 1
            self._step, self._on_trial = self._step + 1, False
        elif self._step and self._fast_for >= self._retry_s:
            self._step, self._on_trial, self._fast_for = self._step - 1, True, 0.0
