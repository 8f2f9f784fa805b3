"""Shows what a click would do: a ghost of what it adds, a tint on what it alters, and outlines."""

from typing import Any

import numpy as np
from panda3d.core import ColorWriteAttrib, DepthTestAttrib, GeomNode, LineSegs

from engine.content.palette import Colors, parse_color
from engine.core.coords import OCTANTS, TILE, Int3, int3
from engine.core.voxel import Array
from engine.editing.profiles import Primitive
from engine.jobs.latest_job import LatestJob
from engine.jobs.messages import ModelJob, ModelResult
from engine.jobs.queue import JobQueue
from game.rendering.geometry import MeshData
from game.rendering.scene import Scene
from game.rendering.shaders import load_shader
from game.rendering.textures import fill_texture

_MOST_CLIP_CELLS = 3 * TILE  # along an axis; a larger paste is previewed more coarsely
_NO_TINT = (0.0, 0.0, 0.0, 0.0)

Color = tuple[float, float, float, float]


def _cube_edges() -> Any:
    lines = LineSegs()
    for a in OCTANTS:
        for b in OCTANTS:
            if a < b and sum(map(abs, np.subtract(a, b))) == 1:
                lines.move_to(*a)
                lines.draw_to(*b)
    return lines.create()


class Outline:
    """The edges of a box: bright where they can be seen, and faint where they are hidden."""

    def __init__(self, scene: Scene, color: Color) -> None:
        self._scene, self._node = scene, scene.blended.attach_new_node("outline")
        self._node.set_shader(load_shader("flat"))
        self._node.set_transparency(True)
        self._node.set_bin("fixed", 2)
        self._node.set_depth_write(False)
        for hidden in (False, True):
            edges = self._node.attach_new_node(_cube_edges())
            edges.set_color_scale(*color[:3], color[3] * (0.35 if hidden else 1))
            edges.set_depth_test(not hidden)
        self._node.hide()

    def show(self, box: tuple[Int3, Int3] | None) -> None:
        if box is None:
            self._node.hide()
            return
        lo, hi = box
        self._node.show()
        corner = tuple(n - 0.1 for n in self._scene.to_scene(lo))
        size = tuple(b - a + 0.2 for a, b in zip(lo, hi, strict=True))
        self._node.set_pos_hpr_scale(corner, (0, 0, 0), size)


class Ghost:
    def __init__(self, scene: Scene, queue: JobQueue) -> None:
        self._scene, self._meshing = scene, LatestJob(queue, "ghost", self._take)
        self._root = scene.blended.attach_new_node("ghost")
        self._root.set_shader(load_shader("ghost"))
        self._root.set_transparency(True)
        self._model = self._root.attach_new_node("model")
        self._model.set_bin("fixed", 1)
        self._model.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_less_equal))
        # Drawn once for depth alone, so that only its nearest surface then shows.
        depth_only = self._root.attach_new_node("depth")
        depth_only.set_bin("fixed", 0, 1)
        depth_only.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
        self._model.instance_to(depth_only)
        self._asked: object = None  # identifies the model that was last sent to be meshed
        self._highlighted: object = None
        self._kept: Array | None = None  # so that its id, in `_asked`, is not reused
        self._asked_cells: Int3 = (1, 1, 1)
        self._cells: Int3 | None = None  # the size of the model that has arrived
        self._colors: Colors | None = None
        self._palette = scene.ghost_palette
        self._root.set_shader_input("palette", self._palette)
        self.set_colors({})
        self._root.hide()

    def set_colors(self, colors: Colors) -> None:
        """Say what its custom looks mean. The world's palette gains them only with an edit."""
        if colors != self._colors:
            self._colors, rgb = colors, np.zeros((1 << 16, 3), np.uint8)
            for look, name in colors.items():
                rgb[look] = tuple(parse_color(name)[0])
            fill_texture(self._palette, rgb.reshape(256, 256, 3))

    def show(
        self, primitive: Primitive | None, look: int, voxels: Array | None, opacity: float
    ) -> None:
        """Draw a primitive's shape in a look; or, if `voxels` are given, those in its box."""
        if primitive is not None:
            wanted = (primitive.size, primitive.profile, look) if voxels is None else id(voxels)
            if wanted != self._asked:
                self._asked, self._kept = wanted, voxels
                looks = (
                    primitive.sample(TILE) * np.uint16(look) if voxels is None else _thinned(voxels)
                )
                self._asked_cells = int3(looks.shape)
                self._meshing.send(ModelJob(looks=looks))
        if primitive is None or self._cells is None:
            self._root.hide()
            return
        self._root.show()
        self._root.set_shader_input("opacity", opacity)
        scale = tuple(n / cells for n, cells in zip(primitive.size, self._cells, strict=True))
        self._root.set_pos_hpr_scale(self._scene.to_scene(primitive.lo), (0, 0, 0), scale)

    def tint(self, primitive: Primitive | None, color: Color) -> None:
        if primitive is None:
            self._scene.highlight((0, 0, 0), (1, 1, 1), _NO_TINT)
            return
        if (primitive.size, primitive.profile) != self._highlighted:
            self._highlighted = primitive.size, primitive.profile
            self._scene.set_highlight(primitive.sample(TILE))
        self._scene.highlight(primitive.lo, primitive.size, color)

    def _take(self, model: ModelResult) -> None:
        self._cells = self._asked_cells
        self._model.node().remove_all_children()
        for place, mesh in model.tiles.items():
            node, data = GeomNode("ghost"), MeshData(mesh)
            for draw_pass in mesh.passes:
                node.add_geom(data.geom(draw_pass))
            self._model.attach_new_node(node).set_pos(*place)


def _thinned(voxels: Array) -> Array:
    """The looks of every nth voxel, so that no side is over _MOST_CLIP_CELLS."""
    x, y, z = (-(-n // _MOST_CLIP_CELLS) for n in voxels.shape)
    return voxels[::x, ::y, ::z].astype(np.uint16)
