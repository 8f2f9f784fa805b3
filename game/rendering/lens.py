"""The camera's lens: its field of view, its jitter, and its view as the shaders know it."""

import math
from typing import Any

import ursina

from engine.core.coords import Float3, float3
from engine.core.viewpoint import Viewpoint
from game.rendering.shader_variants import FARTHEST, NEAR
from game.rendering.shaders import Uniforms

# The shifts of successive samples are multiples of these, which spreads any number of them evenly.
_JITTER_STEPS, _NOISE_STEP = (0.7548777, 0.5698403), 0.618034
_LIVE_SAMPLES = 16
WITH_HISTORY, NO_HISTORY, ONE_OF_MANY = 1, 0, -1


class Lens:
    def __init__(self, app: Any, root: Any) -> None:
        self.pixel_angle = self.noise = 0.0
        self._lens, self._size, self._half = app.camLens, (1, 1), (1.0, 1.0)
        now, last = (
            ("view_right", "view_up", "focus"),
            ("last_eye", "last_gaze", "last_right", "last_up"),
        )
        self._uniforms = Uniforms(root, *now, *last)
        self._last: tuple[Float3, ...] | None = None  # the eye, and the view's three axes
        self._frame = 0

    def configure(self, field_of_view: float, size: tuple[int, int]) -> None:
        half_width, self._size = math.tan(math.radians(field_of_view / 2)), size
        self._half = half_width, half_width * size[1] / max(size[0], 1)
        self._lens.set_fov(field_of_view, 2 * math.degrees(math.atan(self._half[1])))
        self._lens.set_near_far(NEAR, FARTHEST)
        self.pixel_angle = 2 * half_width / max(size[0], 1)

    def focus(self, depth: float, blur: float) -> None:
        self._uniforms.set("focus", depth, blur)

    def forget(self) -> None:
        self._last = None

    def follow(self, viewpoint: Viewpoint, in_scene: Float3, jitters: bool) -> None:
        """For the next frame of play."""
        self._frame = (self._frame + 1) % _LIVE_SAMPLES * jitters
        self.aim(viewpoint, in_scene, self._frame, WITH_HISTORY if self._last else NO_HISTORY)

    def aim(self, viewpoint: Viewpoint, in_scene: Float3, sample: int, history: int) -> None:
        """Sample 0 is not shifted."""
        ursina.camera.set_pos_hpr(in_scene, (-viewpoint.yaw, viewpoint.pitch, 0))
        x, y = (
            2 * ((0.5 + sample * step) % 1 - 0.5) / max(pixels, 1)
            for step, pixels in zip(_JITTER_STEPS, self._size, strict=True)
        )
        width, height = self._lens.film_size
        self._lens.film_offset, self.noise = (
            (x * width / 2, y * height / 2),
            sample * _NOISE_STEP % 1,
        )
        turn = ursina.camera.get_quat()
        right, up = float3(turn.get_right() * self._half[0]), float3(turn.get_up() * self._half[1])
        self._uniforms.set("view_right", *right, x)
        self._uniforms.set("view_up", *up, y)
        now = viewpoint.eye, viewpoint.direction, right, up
        (eye, *axes), self._last = self._last or now, now
        self._uniforms.set("last_eye", *(a - b for a, b in zip(eye, now[0], strict=True)), history)
        for name, axis in zip(("last_gaze", "last_right", "last_up"), axes, strict=True):
            self._uniforms.set(name, *axis)
