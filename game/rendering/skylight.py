"""The boxes of sky light around the camera, as the shaders see them."""

import math

import numpy as np
from panda3d.core import LVecBase4f, NodePath, Texture

from engine.core.coords import Float3, Int3
from engine.lighting.sky import LEVELS, LOWER, SIZE, UPPER, SkyBox
from game.rendering.shaders import Uniforms, zero_vectors
from game.rendering.textures import fill_texture, new_texture, release_texture

_MARGIN = 6  # cells. A box serves only while the eye is this far inside it
_OPEN = 0.75, 0.65  # the light that it takes to come into the open, and to stay there
_LEAP = 100  # voxels; after a longer step, the light at the eye is not carried over


class SkyBoxes:
    def __init__(self, root: NodePath) -> None:
        self.at_eye = 1.0  # the square root of the share of the sky's light
        self.is_open = True  # whether that is nearly all
        self._texture = new_texture(smooth=True)
        cells = np.zeros((len(LEVELS) * SIZE[0], *SIZE[1:], 4), np.uint8)
        fill_texture(self._texture, cells, Texture.TT_3d_texture, bgra=True)
        self._middles = zero_vectors(len(LEVELS))
        root.set_shader_inputs(sky_cells=self._texture, sky_boxes=self._middles)
        self._uniforms = Uniforms(root, "first_sky_box")
        self._corners: dict[int, Int3] = {}  # by level
        self._eye: Float3 = (math.inf,) * 3
        self._origin: Int3 = (0, 0, 0)

    def show(self, boxes: list[SkyBox]) -> None:
        cells = np.frombuffer(self._texture.modify_ram_image(), np.uint8).reshape(-1, *SIZE, 4)
        for box in boxes:
            cells[LEVELS.index(box.level)], self._corners[box.level] = box.light, box.corner
        self._place_boxes()

    def update(self, eye: Float3, origin: Int3, afresh: bool) -> None:
        carried = 0.0 if afresh or math.dist(eye, self._eye) > _LEAP else self.at_eye
        self._eye = eye
        if origin != self._origin:
            self._origin = origin
            self._place_boxes()
        first, cell = len(LEVELS), None
        while first and (inner := self._cell_of_eye(LEVELS[first - 1])):
            first, cell = first - 1, inner
        self._uniforms.set("first_sky_box", first)
        self.at_eye = 1.0
        if cell:
            cells = np.frombuffer(self._texture.get_ram_image(), np.uint8).reshape(-1, *SIZE, 4)
            lower, upper = (cells.item(first, *cell, bound) / 255 for bound in (LOWER, UPPER))
            self.at_eye = min(max(carried, lower), upper)
        self.is_open = self.at_eye > _OPEN[self.is_open and not afresh]

    def close(self) -> None:
        release_texture(self._texture)

    def _cell_of_eye(self, level: int) -> list[int] | None:
        if level not in self._corners:
            return None
        cell = [(int(p) >> level) - n for p, n in zip(self._eye, self._corners[level], strict=True)]
        inside = all(_MARGIN <= n < size - _MARGIN for n, size in zip(cell, SIZE, strict=True))
        return cell if inside else None

    def _place_boxes(self) -> None:
        for level, corner in self._corners.items():
            middle = (np.add(corner, np.divide(SIZE, 2)) * (1 << level) - self._origin).tolist()
            self._middles.set_element(LEVELS.index(level), LVecBase4f(*middle, 1 << level))
