"""Keeps a box of sky and lamp light around the camera up to date, and on the graphics card."""

import numpy as np
from panda3d.core import NodePath, Texture

from engine import light
from engine.storage.store import Store
from engine.streaming.errands import Errands
from engine.streaming.jobs import LightJob, LightResult
from engine.voxels.coords import Float3, Int3, int3
from engine.voxels.voxel import Array
from game.rendering.shaders import Uniforms
from game.rendering.textures import fill_texture, new_texture

_CELL = 1 << light.LEVEL
_DRIFT = 7  # cells that the camera may stray from the middle before a new box is made
_LEAST_PAUSE_S = 0.25


class LightBox:
    def __init__(self, root: NodePath) -> None:
        self.outdated = True
        self._texture = fill_texture(
            new_texture(True), np.zeros((1, 1, 1, 4), np.uint8), Texture.TT_3d_texture
        )
        root.set_shader_input("light_box", self._texture)
        self._uniforms = Uniforms(root, "light_corner", "light_scale")
        self._sky: Array = np.zeros(0)
        self._outdoors = 1.0
        self._corner: Int3 | None = None  # of the box that is shown
        self._asked: Int3 | None = None
        self._asked_at = self._now = 0.0
        self._jobs = 0

    def request(self, eye: Float3, store: Store, errands: Errands) -> None:
        """Ask the workers for a new box, if the camera has moved or the world has changed."""
        corner = int3(p / _CELL - size / 2 for p, size in zip(eye, light.SIZE, strict=True))
        if errands.is_running("light") or (
            self._asked and self._now < self._asked_at + _LEAST_PAUSE_S
        ):
            return
        if self.outdated or _strays(corner, self._asked) > _DRIFT:
            self._jobs += 1
            _, unsaved = store.unsaved(light.LEVEL, *light.chunk_box(corner))
            errands.send(LightJob("light", self._jobs, unsaved, corner), self._take)
            self._asked, self._asked_at, self.outdated = corner, self._now, False

    def update(self, eye: Float3, origin: Int3, now: float) -> None:
        elapsed, self._now = abs(now - self._now), now
        if self._corner is not None:
            corner = int3(p / _CELL - size / 2 for p, size in zip(eye, light.SIZE, strict=True))
            trust = min(max(3 - _strays(corner, self._corner) / _DRIFT, 0), 1)
            place = (cell * _CELL - start for cell, start in zip(self._corner, origin, strict=True))
            self._uniforms.set("light_corner", *place, trust)
            here = (
                min(max(int(p // _CELL) - start, 1), size - 2)
                for p, start, size in zip(eye, self._corner, light.SIZE, strict=True)
            )
            outdoors = min(max((self._sky.item(*here) - 200) / 40, 0), 1)
            self._outdoors += (outdoors - self._outdoors) * min(4 * elapsed, 1)
            self._uniforms.set(
                "light_scale", *(1 / (size * _CELL) for size in light.SIZE), self._outdoors
            )

    def _take(self, result: LightResult) -> None:
        self._corner = result.corner
        self._texture = fill_texture(self._texture, result.light, Texture.TT_3d_texture, bgra=True)
        self._sky = result.light[..., 2]


def _strays(corner: Int3, other: Int3 | None) -> float:
    return max(abs(a - b) for a, b in zip(corner, other, strict=True)) if other else np.inf
