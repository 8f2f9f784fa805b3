"""The box of sky and lamp light around the camera, as the shaders see it."""

import numpy as np
from panda3d.core import NodePath, Texture

from engine.core.coords import Float3, Int3
from engine.jobs.messages import LightResult
from engine.lighting import volume
from engine.streaming.lighting import DRIFT
from game.rendering.shaders import Uniforms
from game.rendering.textures import fill_texture, new_texture, release_texture

_CELL = 1 << volume.LEVEL
_SKY_FROM_OUTDOORS = 2  # a channel of the light


class LightBox:
    def __init__(self, root: NodePath) -> None:
        self._texture = new_texture(smooth=True)
        fill_texture(self._texture, np.zeros((1, 1, 1, 4), np.uint8), Texture.TT_3d_texture)
        root.set_shader_input("light_box", self._texture)
        self._uniforms = Uniforms(root, "light_corner", "light_scale")
        self._box: LightResult | None = None
        self._outdoors, self._now = 1.0, 0.0
        self._seen_from: tuple[Float3, Int3] = (0, 0, 0), (0, 0, 0)  # the eye and the origin

    def show(self, box: LightResult) -> None:
        self._box = box
        fill_texture(self._texture, box.light, Texture.TT_3d_texture, bgra=True)
        self.update(*self._seen_from, self._now)

    def update(self, eye: Float3, origin: Int3, now: float) -> None:
        elapsed, self._now = abs(now - self._now), now
        self._seen_from = eye, origin
        if self._box is None:
            return
        corner = self._box.corner
        # The box's light fades out as the eye leaves its middle.
        trust = min(max(3 - volume.strays(eye, corner) / DRIFT, 0), 1)
        place = (cell * _CELL - start for cell, start in zip(corner, origin, strict=True))
        self._uniforms.set("light_corner", *place, trust)
        here = (
            min(max(int(p // _CELL) - start, 1), size - 2)
            for p, start, size in zip(eye, corner, volume.SIZE, strict=True)
        )
        outdoors = min(max((self._box.light.item(*here, _SKY_FROM_OUTDOORS) - 200) / 40, 0), 1)
        self._outdoors += (outdoors - self._outdoors) * min(4 * elapsed, 1)
        scale = (1 / (size * _CELL) for size in volume.SIZE)
        self._uniforms.set("light_scale", *scale, self._outdoors)

    def close(self) -> None:
        release_texture(self._texture)
