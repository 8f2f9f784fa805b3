"""Draws whatever is alight, from nothing but the samples of flame in fire's row of motion."""

import math
from typing import Any

import numpy as np

from engine.content.table import block_table
from engine.core.coords import VOXELS_PER_M, Float3, Int3
from engine.physics.fire.awake import flames_of
from game.rendering.fire_light import FireLight
from game.rendering.fire_particles import PARTICLE_KINDS, FireParticles, Sources
from game.rendering.geometry import set_shown
from game.rendering.lamps import MovingLight
from game.rendering.shaders import Uniforms

_BATCH_S = 0.2
_LONGEST_GAP_S = 3.0  # between frames. After a longer one, fires appear as if they had been there
_FELT_IN_FULL_M = 2.0


class Fires:
    def __init__(self, root: Any) -> None:
        self.row: bytes | None = None  # the caller keeps it current
        self.intensity = 0.0  # how loud and how bright they are at the eye, from 0 to 1
        self.lights: dict[int, MovingLight] = {}
        self._root = root.attach_new_node("fires")
        self._root.hide()
        self._uniforms = Uniforms(self._root, "fire_clock")
        self._particles = [FireParticles(self._root, kind) for kind in PARTICLE_KINDS]
        self._light = FireLight()
        blocks = block_table().by_material
        self._heights = np.array([blocks[n].flame_m * VOXELS_PER_M for n in range(256)])
        self._origin: Int3 = (0, 0, 0)
        self._now = self._batch_at = -math.inf

    def __len__(self) -> int:
        """How many particles there are."""
        return sum(each.alive(self._now) for each in self._particles)

    def set_quality(self, low: bool) -> None:
        for particles in self._particles:
            particles.set_quality(low)

    def update(self, eye: Float3, origin: Int3, now: float) -> None:
        """`eye` is in the scene."""
        afresh = origin != self._origin or not 0 <= now - self._now < _LONGEST_GAP_S
        self._origin, self._now = origin, now
        if self.row is None and self._root.is_hidden():
            return
        if afresh or now >= self._batch_at:
            self._emit(self._sources(eye), afresh)
        self._uniforms.set("fire_clock", now)
        self.lights = self._light.flickering(now, origin)

    def _emit(self, sources: Sources | None, afresh: bool) -> None:
        # Slow frames are late for a batch, and then it is born in the past.
        start = self._now if afresh else max(self._batch_at, self._now - 2 * _BATCH_S)
        self._batch_at = self._now + _BATCH_S
        for particles in self._particles:
            if afresh:
                particles.clear()
            if sources:
                particles.emit(sources, start, self._batch_at, afresh)
        burning = bool(sources or len(self))
        self._light.follow(sources, at_once=afresh or not burning)
        self.intensity += (_intensity(sources) - self.intensity) * (0.3 if burning else 1)
        set_shown(self._root, burning)

    def _sources(self, eye: Float3) -> Sources | None:
        places, embers, fuels = flames_of(self.row)
        if not len(places):
            return None
        places, strengths = places - self._origin, np.sqrt(embers / 100)
        heights = self._heights[fuels] * np.minimum(0.25 + 0.65 * strengths, 1.2)
        return Sources(places, strengths, heights, np.linalg.norm(places - eye, axis=1) + 1)


def _intensity(sources: Sources | None) -> float:
    if not sources:
        return 0.0
    nearness = np.minimum(_FELT_IN_FULL_M * VOXELS_PER_M / sources.distances, 1)
    return math.tanh(0.03 * math.sqrt((sources.strengths * sources.heights) @ nearness**2))
