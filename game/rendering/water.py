"""Draws the water that is in motion. Still water is part of the terrain."""

from typing import Any

import numpy as np
from panda3d.core import Geom

from engine.content.table import TEXTURE, block_table
from engine.core.coords import Int3
from engine.core.voxel import Array
from engine.streaming.water import NO_WATER, WaterMesh
from game.rendering.geometry import triangle_geom, unculled_node, vec4_format
from game.rendering.passes import TRANSLUCENT_BIN
from game.rendering.shader_variants import Style, water_variant
from game.rendering.shaders import load_shader

_ORDER = -(1 << 29)  # its place in the order: after the sea, and before any pane


class Water:
    def __init__(self, parent: Any) -> None:
        self._node = unculled_node("water")
        self._root = parent.attach_new_node(self._node)
        self._root.set_two_sided(True)
        self._root.set_transparency(True)
        self._root.set_depth_write(False)
        self._root.set_bin(TRANSLUCENT_BIN, _ORDER)
        table = block_table()
        texels = table.textures[table.traits[TEXTURE, table.water]]
        self._root.set_shader_input("water_color", tuple((texels.mean(axis=(0, 1)) / 255).tolist()))
        self._indices: Array = np.zeros((0, 6), np.uint32)
        self.mesh = NO_WATER

    def set_style(self, style: Style) -> None:
        self._root.set_shader(load_shader(*water_variant(style)))

    def show(self, mesh: WaterMesh, origin: Int3) -> None:
        if mesh is not self.mesh:
            self.mesh = mesh
            self._node.remove_all_geoms()
            if len(mesh.quads):
                self._node.add_geom(self._geom(mesh.quads))
        if len(mesh.quads):
            self._root.set_pos(*(a - b for a, b in zip(mesh.origin, origin, strict=True)))

    def _geom(self, quads: Array) -> Any:
        if len(self._indices) < len(quads):
            starts = np.arange(0, 8 * len(quads), 4)[:, None]
            self._indices = np.add(starts, (0, 1, 2, 0, 2, 3)).astype(np.uint32)
        layout = vec4_format("place_foam", "velocity_body", "facing")
        return triangle_geom(layout, quads, self._indices[: len(quads)], Geom.UH_stream)
