"""The drawn world: terrain, sky and light, seen from a camera near a floating origin."""

import math
from typing import Any, NamedTuple

import numpy as np
import ursina
from panda3d.core import DepthTestAttrib, OmniBoundingVolume, Texture
from PIL import Image

from engine.content.palette import Palette
from engine.core.coords import VOXELS_PER_M, Float3, Int3, float3, int3, shifted
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import Array
from game.rendering.capture import capture
from game.rendering.daylight import COLOR_NAMES, daylight
from game.rendering.fires import Fires
from game.rendering.geometry import screen_grid
from game.rendering.light_box import LightBox
from game.rendering.particles import Particles
from game.rendering.passes import SKY_BIN
from game.rendering.pieces import Pieces
from game.rendering.shaders import Uniforms, load_shader
from game.rendering.shadows import Shadows
from game.rendering.software import limit_queued_passes, overlap_pixels_with_vertices
from game.rendering.terrain import Terrain
from game.rendering.textures import (
    atlas_texture,
    cloud_texture,
    fill_texture,
    new_texture,
    noise_texture,
    release_texture,
)
from game.rendering.water import Water
from game.settings.quality import Quality

_ORIGIN_STEP = 16_384  # voxels; every world-aligned pattern repeats within this
_NEAR = 0.06 * VOXELS_PER_M
_HAZE_HALVES_M = 4600  # contrast halves over this distance


class Ambience(NamedTuple):
    hour: float = 10.0
    headlamp: bool = False
    under_water: bool = False


class Scene:
    """Positions are float32 on the graphics card, so they count from an origin near the camera."""

    def __init__(self, app: Any, palette: Palette, has_sea: bool) -> None:
        self.root = ursina.scene.attach_new_node("world")
        self.origin: Int3 = (0, 0, 0)
        self.ambience, self.view = Ambience(), "normal"
        self.terrain = Terrain(self.root)
        self.pieces = Pieces(self.terrain.root)  # there, they cast shadows
        self.particles = Particles(self.root)
        self.fires = Fires(self.root)
        self.water = Water(self.root)
        self.light = LightBox(self.root)
        self._app, self._palette, self._has_sea = app, palette, has_sea
        self._view_m, self._lit_hour, self._colors_sent = 1.0, -1.0, -1
        self._daylight = daylight(self.ambience.hour)
        self._shadows: Shadows | None = None
        self._colors, self._highlight = new_texture(False), new_texture(False)
        self.ghost_palette = new_texture(False)
        self._textures = {
            "atlas": atlas_texture(),
            "noise": noise_texture(),
            "clouds": cloud_texture(),
            "palette": self._colors,
            "ghost_palette": self.ghost_palette,  # here so that it is released with the rest
            "highlighted": self._highlight,
        }
        self.root.set_shader_inputs(**self._textures)
        self._uniforms = Uniforms(
            self.root,
            *COLOR_NAMES,
            *("eye", "gaze", "sun", "air"),
            *("sea_level", "lowest_sky", "highlight_corner", "highlight_scale", "highlight_color"),
        )
        self.set_highlight(np.zeros((1, 1, 1), bool))
        self._sky, self._sun = self._backdrop(32, 22, 0), self._backdrop(1, 1, 1)
        self._sun.set_transparency(True)
        overlap_pixels_with_vertices(app, self.root)

    def configure(self, quality: Quality, field_of_view: float) -> None:
        self._view_m = quality.view_m
        if quality.shadow_reach_m:
            self._shadows = self._shadows or Shadows(self._app, self.root, self.terrain.root)
            self._shadows.set_reach(quality.shadow_reach_m)
        elif self._shadows:
            self._shadows.close()
            self._shadows = None
        limit_queued_passes(self._app, self._shadows is not None)
        self.set_view(self.view)
        width, height = self._app.win.size
        half_width = math.tan(math.radians(field_of_view / 2))
        vertical = 2 * math.degrees(math.atan(half_width * height / max(width, 1)))
        self._app.camLens.set_fov(field_of_view, vertical)
        self._app.camLens.set_near_far(_NEAR, 30_000 * VOXELS_PER_M)

    def set_view(self, view: str) -> None:
        self.view, self._lit_hour = view, -1.0
        self.terrain.set_style(self.low_quality, view)
        self.pieces.set_style(self.low_quality, view)
        self.water.set_style(self.low_quality, view)
        self.fires.set_quality(self.low_quality)
        self._sun.set_shader(load_shader("sun", view=view))

    @property
    def low_quality(self) -> bool:
        return self._shadows is None

    def capture(self) -> Image.Image:
        return capture(self._app)

    def to_scene(self, position: Float3) -> Float3:
        return float3(p - start for p, start in zip(position, self.origin, strict=True))

    def update(self, viewpoint: Viewpoint, now: float, redraw_shadows: bool = False) -> None:
        if moved := max(map(abs, self.to_scene(viewpoint.eye))) > 0.75 * _ORIGIN_STEP:
            self.origin = int3(round(p / _ORIGIN_STEP) * _ORIGIN_STEP for p in viewpoint.eye)
            self.terrain.set_origin(self.origin)
        eye = self.to_scene(viewpoint.eye)
        ursina.camera.set_pos_hpr(eye, (-viewpoint.yaw, viewpoint.pitch, 0))
        self._uniforms.set("eye", *eye, now)
        self._uniforms.set("gaze", *viewpoint.direction, 1.3 * self.ambience.headlamp)
        self._set_haze(viewpoint.eye[1] / VOXELS_PER_M)
        self._set_daylight(self.ambience.hour)
        self.terrain.set_eye(viewpoint.eye)
        self.particles.update(self.origin, now)
        self.fires.update(eye, self.origin, now)
        self.light.update(viewpoint.eye, self.origin, now)
        if self._shadows:
            self._shadows.update(eye, self._daylight.toward_light, moved or redraw_shadows)
        if self._colors_sent != self._palette.count:
            self._colors_sent = self._palette.count
            fill_texture(self._colors, self._palette.rgb.reshape(256, 256, 3))

    def set_highlight(self, mask: Array) -> None:
        """Choose the shape that `highlight` tints."""
        fill_texture(self._highlight, mask[..., None] * np.uint8(255), Texture.TT_3d_texture)

    def highlight(self, lo: Int3, size: Int3, color: tuple[float, ...]) -> None:
        """Tint the surfaces of the voxels in the highlighted shape, stretched over a box."""
        self._uniforms.set("highlight_corner", *self.to_scene(lo))
        self._uniforms.set("highlight_scale", *(1 / n for n in size))
        self._uniforms.set("highlight_color", *color)
        self.terrain.highlight(lo, shifted(lo, size) if color[3] else lo)

    def close(self) -> None:
        if self._shadows:
            self._shadows.close()
        self.pieces.close()
        self.terrain.close()
        self.root.remove_node()
        self.light.close()
        for texture in self._textures.values():
            release_texture(texture)

    def _set_haze(self, height_m: float) -> None:
        haze = 1 / (min(_HAZE_HALVES_M, 5 * self._view_m) * VOXELS_PER_M)
        under_water = self.ambience.under_water
        self._uniforms.set("air", self._view_m * VOXELS_PER_M, haze, under_water, self._has_sea)
        self._uniforms.set("sea_level", -self.origin[1])
        # Above a sea, land or water covers every steep downward ray, so no sky is drawn there.
        grounded = self._has_sea and height_m > 0 and not under_water
        self._uniforms.set("lowest_sky", -0.15 - 1.5 * height_m / self._view_m if grounded else -2)

    def _set_daylight(self, hour: float) -> None:
        if abs(hour - self._lit_hour) > 0.004:  # in steps, or shadows would shimmer
            self._lit_hour, self._daylight = hour, daylight(hour)
            toward_light, day, colors = self._daylight
            switches = ("NIGHT",) if day < 0.5 else ()
            self._sky.set_shader(load_shader("sky", switches, self.view))
            self._uniforms.set("sun", *toward_light, day)
            for name, color in colors.items():
                self._uniforms.set(name, *color)

    def _backdrop(self, columns: int, rows: int, order: int) -> Any:
        """A grid over the whole screen, drawn after the terrain to skip covered pixels."""
        sky = self.root.attach_new_node(screen_grid(columns, rows))
        sky.node().set_bounds(OmniBoundingVolume())
        sky.node().set_final(True)
        sky.set_two_sided(True)
        sky.set_bin(SKY_BIN, order)
        sky.set_depth_write(False)
        sky.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_less_equal))
        return sky
