"""Birds and fireflies. Shaders move them, so they cost the frame almost nothing."""

from typing import Any

import numpy as np
from panda3d.core import ColorBlendAttrib

from engine.core.coords import Int3
from engine.core.voxel import Array
from engine.overview.surroundings import MOST_FIREFLIES, MOST_FLOCKS, Surroundings
from game.rendering.geometry import numbered_squares, set_shown
from game.rendering.shader_variants import BIRDS_IN_A_FLOCK
from game.rendering.shaders import Uniforms, load_shader, zero_vectors


class Wildlife:
    def __init__(self, blended: Any) -> None:
        root = blended.attach_new_node("wildlife")
        self._flocks, self._homes = zero_vectors(MOST_FLOCKS), zero_vectors(MOST_FIREFLIES)
        root.set_shader_inputs(flocks=self._flocks, fireflies=self._homes)
        self._uniforms = Uniforms(root, "wildlife")
        self.birds = numbered_squares(root, 2 * BIRDS_IN_A_FLOCK * MOST_FLOCKS)  # one for each wing
        self.birds.set_shader(load_shader("birds"))
        self.fireflies = numbered_squares(root, MOST_FIREFLIES)
        self.fireflies.set_shader(load_shader("fireflies"))
        one = ColorBlendAttrib.O_one
        self.fireflies.set_attrib(ColorBlendAttrib.make(ColorBlendAttrib.M_add, one, one))
        self.fireflies.set_depth_write(False)
        self.fireflies.set_bin("fixed", 3)
        self._placed: tuple[Surroundings | None, Int3] = None, (0, 0, 0)
        self.show(Surroundings(), (0, 0, 0), 0, 0)

    def show(self, around: Surroundings, origin: Int3, birds: float, fireflies: float) -> None:
        """The last two are the shares of each that are out."""
        if around is not self._placed[0] or origin != self._placed[1]:
            self._placed = around, origin
            _fill(self._flocks, around.flocks, origin)
            _fill(self._homes, around.fireflies, origin)
        flocks, homes = len(around.flocks), len(around.fireflies)
        self._uniforms.set("wildlife", birds, fireflies, flocks, homes)
        set_shown(self.birds, birds and flocks)
        set_shown(self.fireflies, fireflies and homes)


def _fill(vectors: Any, rows: Array, origin: Int3) -> None:
    np.asarray(memoryview(vectors))[: len(rows)] = rows - (*origin, 0)
