"""Lines and dots in the world that keep their width on the screen, and show faintly through it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from panda3d.core import Geom

from engine.core.coords import OCTANTS, Float3, Int3
from engine.core.voxel import Array
from game.rendering.geometry import triangle_geom, unculled_node, vec4_format
from game.rendering.scene import Scene
from game.rendering.shaders import load_shader

_CUBE_EDGES = np.array(
    [(a, b) for a in OCTANTS for b in OCTANTS if a < b and abs(np.subtract(a, b)).sum() == 1]
)
_CORNERS = np.array([(0, -1), (1, -1), (1, 1), (0, -1), (1, 1), (0, 1)])  # along, and across


class Mark(NamedTuple):
    segments: Array  # [n, 2, 3]. One of no length is a dot
    color: tuple[float, float, float, float]
    width: float  # in thousandths of the picture's height
    through: float = 0.35  # how much of it shows where it is hidden


def box_edges(lo: Int3, hi: Int3) -> Array:
    return np.where(_CUBE_EDGES, hi, lo)


def polyline(points: Array) -> Array:
    return np.stack([points[:-1], points[1:]], axis=1)


def dots(points: Sequence[Float3]) -> Array:
    return np.array(points, float).reshape(-1, 1, 3).repeat(2, axis=1)


class Marks:
    def __init__(self, scene: Scene) -> None:
        self._scene, self._node = scene, unculled_node("marks")
        self._root = root = scene.blended.attach_new_node("marks")
        root.set_shader(load_shader("marks"))
        root.set_transparency(True)
        root.set_two_sided(True)
        root.set_depth_write(False)
        for hidden in (True, False):
            each = root.attach_new_node("pass")
            each.attach_new_node(self._node)
            each.set_bin("fixed", 3 - hidden)
            each.set_depth_test(not hidden)
            each.set_shader_input("hidden", float(hidden))
        self._shown = b""

    def show(self, marks: Sequence[Mark]) -> None:
        """Later ones are drawn over earlier ones."""
        vertices = b"".join(self._vertices(mark).tobytes() for mark in marks)
        if vertices == self._shown:
            return
        self._shown = vertices
        self._node.remove_all_geoms()
        if vertices:
            layout = vec4_format("start", "end", "ink", "style")
            self._node.add_geom(triangle_geom(layout, vertices, usage=Geom.UH_stream))

    def _vertices(self, mark: Mark) -> Array:
        """float32 [segment, corner, column, 4]: see marks.vert."""
        vertices = np.zeros((len(mark.segments), len(_CORNERS), 4, 4), np.float32)
        vertices[..., :2, :3] = (mark.segments - self._scene.origin)[:, None]
        vertices[..., :2, 3] = _CORNERS
        vertices[..., 2, :], vertices[..., 3, :2] = mark.color, (mark.width / 1000, mark.through)
        return vertices
