"""Shows what a click would do: a ghost of what it adds, and a tint on what it alters."""

import numpy as np
from panda3d.core import ColorWriteAttrib, DepthTestAttrib, GeomNode, NodePath

from engine.content.palette import parse_color
from engine.core.coords import TILE, Int3
from engine.editing.clipboard import Clip
from engine.editing.profiles import Primitive
from engine.jobs.latest_job import LatestJob
from engine.jobs.messages import ModelJob, ModelResult
from engine.jobs.queue import JobQueue
from game.rendering.geometry import MeshData
from game.rendering.scene import Scene
from game.rendering.shaders import load_shader
from game.rendering.textures import fill_texture

_NO_TINT = (0.0, 0.0, 0.0, 0.0)

Color = tuple[float, float, float, float]


class Ghost:
    """A translucent model, drawn in any number of boxes."""

    def __init__(self, scene: Scene, queue: JobQueue, name: str) -> None:
        self._scene, self._meshing = scene, LatestJob(queue, name, self._take)
        self._root = scene.blended.attach_new_node(name)
        self._root.set_shader(load_shader("ghost"))
        self._root.set_shader_input("palette", scene.ghost_palette)
        self._root.set_transparency(True)
        self._passes = NodePath("passes")
        self._model = self._passes.attach_new_node("model")
        self._model.set_bin("fixed", 1)
        self._model.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_less_equal))
        # Drawn once for depth alone, so that only its nearest surface then shows.
        depth_only = self._passes.attach_new_node("depth")
        depth_only.set_bin("fixed", 0, 1)
        depth_only.set_attrib(ColorWriteAttrib.make(ColorWriteAttrib.C_off))
        self._model.instance_to(depth_only)
        self._asked: Clip | None = None  # the model that was last sent to be meshed
        self._shown: object = None
        self.model: Clip | None = None  # the one that has arrived

    def ask_for(self, model: Clip) -> None:
        """Until it is meshed the old one is drawn, stretched to fit."""
        if model is not self._asked:
            self._asked = model
            self._meshing.send(ModelJob(looks=model.voxels.astype(np.uint16)))

    def forget(self) -> None:
        self._asked = self.model = None

    def show(self, boxes: list[tuple[Int3, Int3]], opacity: float, x_ray: bool) -> None:
        self._root.set_shader_inputs(opacity=opacity, nearer=0.7 if x_ray else 1.0)
        if (shown := (boxes, self.model, self._scene.origin)) == self._shown:
            return
        self._shown = shown
        self._root.node().remove_all_children()
        if self.model is None:
            return
        for lo, hi in boxes:
            scale = tuple(np.subtract(hi, lo) / self.model.size)
            copy = self._root.attach_new_node("copy")
            copy.set_pos_hpr_scale(self._scene.to_scene(lo), (0, 0, 0), scale)
            self._passes.instance_to(copy)

    def _take(self, meshed: ModelResult) -> None:
        self.model = self._asked
        self._model.node().remove_all_children()
        for place, mesh in meshed.tiles.items():
            node, data = GeomNode("ghost"), MeshData(mesh)
            for draw_pass in mesh.passes:
                node.add_geom(data.geom(draw_pass))
            self._model.attach_new_node(node).set_pos(*place)
        if self.model and self.model.colors:  # the world's palette gains them only with an edit
            rgb = np.zeros((1 << 16, 3), np.uint8)
            for look, name in self.model.colors.items():
                rgb[look] = tuple(parse_color(name)[0])
            fill_texture(self._scene.ghost_palette, rgb.reshape(256, 256, 3))


class Tint:
    """Colors the world's surfaces that are inside a shape."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._sampled: object = None

    def show(self, primitive: Primitive | None, color: Color) -> None:
        if primitive is None:
            self._scene.place_highlight((0, 0, 0), (1, 1, 1), _NO_TINT)
            return
        if (primitive.size, primitive.profile) != self._sampled:
            self._sampled = primitive.size, primitive.profile
            self._scene.set_highlight_shape(primitive.sample(TILE))
        self._scene.place_highlight(primitive.lo, primitive.size, color)
