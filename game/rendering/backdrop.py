"""The far land at `low`: one small mesh, which is drawn behind all the terrain."""

import math
from typing import Any

import numpy as np
from panda3d.core import BoundingBox, GeomNode

from engine.content.table import TEXTURE, block_table
from engine.core.coords import VOXELS_PER_M, Float3, Int3
from engine.core.voxel import Array
from engine.jobs.overview_jobs import BackdropResult
from engine.overview.backdrop import REACH, RINGS, SPOKES, VERTEX
from game.rendering.geometry import triangle_geom, vec4_format
from game.rendering.passes import SKY_BIN
from game.rendering.shaders import Uniforms, load_shader
from game.settings.quality import Quality

_LONGEST_VIEW_M = 2000  # beyond this, the terrain shows the mountains itself
_SKY_LIGHTS = 0.03, 0.12  # at the eye: it is gone below the first, and whole above the second
_SECTORS = 8  # those that are behind the camera are not drawn


class Backdrop:
    def __init__(self, root: Any) -> None:
        self.wanted = False
        self._root = root.attach_new_node("backdrop")
        self._root.set_bin(SKY_BIN, -1)  # after the terrain, and before the sky that it hides
        self._root.hide()
        table = block_table()
        water = table.textures[table.traits[TEXTURE, table.water]].mean(axis=(0, 1)) / 255
        self._root.set_shader_input("backdrop_water", *water.tolist())
        self._uniforms = Uniforms(root, "backdrop")
        self._middle: tuple[int, int] | None = None
        self._view = 0.0

    @property
    def is_shown(self) -> bool:
        return not self._root.is_hidden()

    def configure(self, quality: Quality, view: str) -> None:
        self._view, able = quality.view_m * VOXELS_PER_M, quality.view_m <= _LONGEST_VIEW_M
        self.wanted = able and "far_land" in quality.effects and view == "normal"
        if self.wanted:
            self._root.set_shader(load_shader("backdrop"))

    def show(self, result: BackdropResult) -> None:
        self._middle = result.middle
        self._root.node().remove_all_children()
        spokes = SPOKES // _SECTORS
        for first in range(0, SPOKES, spokes):
            vertices = result.vertices[:, np.arange(first, first + spokes + 1) % SPOKES]
            if node := _sector(vertices):
                self._root.attach_new_node(node)

    def update(self, eye: Float3, origin: Int3, sky_light: float, under_water: bool) -> None:
        """`sky_light` is as in SkyBoxes.at_eye."""
        middle = self._middle if self.wanted else None
        near = middle is not None and math.dist(middle, (eye[0], eye[2])) < 2 * self._view
        clarity = float(np.interp(sky_light, _SKY_LIGHTS, (0, 1)))
        self._uniforms.set("backdrop", REACH * near, clarity)
        if middle and near and clarity and not under_water:
            self._root.set_pos(middle[0] - origin[0], -origin[1], middle[1] - origin[2])
            self._root.show()
        else:
            self._root.hide()


def _sector(vertices: Array) -> Any:
    """A node for VERTEX [ring, spoke], or None if it has no land."""
    numbers = np.arange(vertices.size, dtype=np.uint16).reshape(RINGS, -1)
    a, b, c, d = numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1]
    corners = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)  # the nearest first
    places = vertices["place"].reshape(-1, 4)
    corners = corners[places[corners, 3].all(axis=1)]
    if not len(corners):
        return None
    floats = np.ascontiguousarray(vertices).view(np.float32)
    geom = triangle_geom(vec4_format(*VERTEX.names or ()), floats, corners)
    node = GeomNode("backdrop")
    box = BoundingBox(tuple(places[:, :3].min(axis=0)), tuple(places[:, :3].max(axis=0)))
    geom.set_bounds(box)
    node.add_geom(geom)
    node.set_bounds(box)
    node.set_final(True)
    return node
