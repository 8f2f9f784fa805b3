"""Hands the lamps, and the lights that move, to assets/shaders/lamps.glsl."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import ColorBlendAttrib, LVecBase4f

from engine.content.blocks import NAMED_MATERIALS
from engine.content.palette import Palette
from engine.core.coords import Float3, Int3, float3
from engine.core.voxel import Array, materials
from engine.lighting import grid
from engine.streaming.lamp_shadows import MOVING_LIGHTS, LampShadows
from engine.streaming.lamps import MOST_LAMPS
from game.rendering.geometry import numbered_squares, set_shown
from game.rendering.shader_variants import LAMP_LIST_WIDTH
from game.rendering.shaders import Uniforms, load_shader, zero_vectors
from game.rendering.textures import fill_texture, new_texture, release_texture

_BRIGHTNESS, _HALVED_AT = 3.0, 55.0  # of a lamp whose power is 1; the distance in voxels
_BOUNCE, _MOST_BOUNCE = 0.085, 0.45
_AMBER = 1, 0.76, 0.78  # a lamp block's light is warmer than its texture, as a bright thing looks
_CARRIED_REACH = 350.0


class MovingLight(NamedTuple):
    place: Float3  # in the world
    reach: float
    light: Float3
    halved_at: float


class Lamps:
    def __init__(self, root: Any, blended: Any, palette: Palette) -> None:
        self._palette = palette
        names = ("lamp_grid", "lamp_list", "lamp_table", "lamp_atlas")
        self._textures = {name: new_texture(smooth=name == "lamp_atlas") for name in names}
        self._moving = zero_vectors(4 * MOVING_LIGHTS)
        root.set_shader_inputs(moving_lights=self._moving, **self._textures)
        self._uniforms = Uniforms(root, "lights_moving")
        self._points = points = numbered_squares(blended, MOST_LAMPS)
        points.set_shader(load_shader("lamp_points"))
        points.set_attrib(
            ColorBlendAttrib.make(ColorBlendAttrib.M_add, *[ColorBlendAttrib.O_one] * 2)
        )
        points.set_depth_write(False)
        points.set_bin("fixed", 0)
        self._lights = np.zeros((MOST_LAMPS, 3))
        self._shown: object = (0, (0, 0, 0), 0)
        self._atlas_version, self._any = 0, False
        self._fill("lamp_atlas", np.zeros((1, 1), np.uint16))
        self._fill_tables(np.zeros(0, np.int64), np.zeros((0, 3, 4)), np.zeros((0, 2, 3)))

    def show(self, lights: LampShadows, eye: Float3, origin: Int3) -> Array | None:
        """Returns the boxes that are lit, if they have changed."""
        if lights.atlas_version != self._atlas_version:
            self._atlas_version = lights.atlas_version
            self._fill("lamp_atlas", lights.atlas)
        wanted = lights.lamps_version, origin, self._palette.count
        if wanted == self._shown or not lights.lamps_version:
            return None
        self._shown, rows = wanted, np.flatnonzero(lights.size[:MOST_LAMPS])
        rows = rows[np.linalg.norm(lights.lamps["place"][rows] - eye, axis=1).argsort()]
        self._lights[rows] = self.light_of(lights.lamps[rows])
        table = np.zeros((len(rows), 3, 4))
        table[:, 0, :3], table[:, 0, 3] = lights.cast_from[rows] - origin, lights.reach[rows]
        table[:, 1, :3], table[:, 1, 3] = self._lights[rows], _HALVED_AT**2
        table[:, 2, :2], table[:, 2, 2] = lights.corner[rows], lights.size[rows]
        self._fill_tables(rows, table, lights.box[rows] - origin)
        return lights.box[rows]

    def light_of(self, lamps: Array) -> Array:
        """[n, 3], for LAMP_ROWs. A pure color is made up for the channels that it lacks."""
        tints = np.where(materials(lamps["looks"])[..., None] < NAMED_MATERIALS, _AMBER, 1)
        color = ((self._palette.rgb[lamps["looks"]] / 255) ** 2 * tints).mean(axis=1)
        return (
            color
            * lamps["power"][:, None]
            * _BRIGHTNESS
            / (0.4 + 0.6 * color.mean(axis=1))[:, None]
        )

    def carried(self, place: Float3, lamp: Any) -> MovingLight:
        return MovingLight(place, _CARRIED_REACH, float3(self.light_of(lamp[None])[0]), _HALVED_AT)

    def show_moving(
        self, lights: LampShadows, moving: Iterable[tuple[int, MovingLight]], origin: Int3
    ) -> None:
        """Each comes with its slot, whose shadow map it uses."""
        count = 0
        for count, (slot, (place, reach, light, halved_at)) in enumerate(moving, start=1):
            row, in_scene = MOST_LAMPS + slot, np.subtract(place, origin).tolist()
            shadow = *lights.corner[row].tolist(), lights.size.item(row), 0
            cast_from = *(lights.cast_from[row] - origin).tolist(), 0
            for n, texel in enumerate(
                ((*in_scene, reach), (*light, halved_at**2), shadow, cast_from)
            ):
                self._moving.set_element(4 * (count - 1) + n, LVecBase4f(*texel))
        self._uniforms.set("lights_moving", count)

    def bounce_at(self, lights: LampShadows, eye: Float3) -> Float3:
        """The light that the walls give back, from the lamps that shine on the eye."""
        if not self._any:
            return 0.0, 0.0, 0.0
        rows = lights.seen_from(eye)
        nearness = (
            1 - ((lights.lamps["place"][rows] - eye) ** 2).sum(axis=1) / lights.reach[rows] ** 2
        )
        bounce = _BOUNCE * nearness @ self._lights[rows]
        return float3(bounce / (1 + bounce.max() / _MOST_BOUNCE))

    def close(self) -> None:
        for texture in self._textures.values():
            release_texture(texture)

    def _fill_tables(self, rows: Array, table: Array, boxes: Array) -> None:
        cells, listed = grid.sort_into_grid(rows, table[:, 0, :3], table[:, 0, 3], boxes)
        listed = np.pad(listed, (0, LAMP_LIST_WIDTH - len(listed) % LAMP_LIST_WIDTH))
        whole = np.zeros((MOST_LAMPS, 3, 4), np.float32)
        whole[rows] = table
        self._fill("lamp_grid", cells.reshape(grid.SHAPE[0], -1))
        self._fill("lamp_list", listed.reshape(-1, LAMP_LIST_WIDTH))
        fill_texture(self._textures["lamp_table"], whole)
        self._any = len(rows) > 0
        set_shown(self._points, self._any)

    def _fill(self, name: str, values: Array) -> None:
        fill_texture(self._textures[name], values[..., None])
