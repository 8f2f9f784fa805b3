"""The sky, the sun and the air, at each hour."""

from typing import Any

from panda3d.core import DepthTestAttrib

from engine.core.coords import VOXELS_PER_M, Int3
from game.rendering.daylight import COLOR_NAMES, daylight
from game.rendering.geometry import screen_cover, set_shown
from game.rendering.passes import SKY_BIN
from game.rendering.shader_variants import CLOUD_PERIOD, Style, sky_variant
from game.rendering.shaders import Uniforms, load_shader

_HAZE_HALVES_M = 4600  # contrast halves over this distance
_CLOUD_SPEED = 5 * VOXELS_PER_M


class Sky:
    def __init__(self, root: Any, blended: Any, has_sea: bool) -> None:
        self.daylight, self.view_m, self.under_water = daylight(10), 1.0, False
        self._has_sea, self._style, self._lit_hour = has_sea, Style(), -1.0
        self._uniforms = Uniforms(
            root, *COLOR_NAMES, "sun", "air", "levels", "lowest_sky", "cloud_shift"
        )
        self._sky, self._sun = _behind_terrain(root, 32, 22, 0), _behind_terrain(root, 1, 1, 1)
        self._sun.set_transparency(True)
        self._waterline = screen_cover(blended)
        self._waterline.set_shader(load_shader("waterline"))
        self._waterline.set_transparency(True)
        self._waterline.set_depth_write(False)
        self._waterline.set_bin("transparent", 0)

    def set_style(self, style: Style) -> None:
        self._style, self._lit_hour = style, -1.0
        self._sun.set_shader(load_shader("sun", view=style.view))

    def set_hour(self, hour: float) -> None:
        if abs(hour - self._lit_hour) > 0.004:  # in steps, or shadows would shimmer
            self._lit_hour, self.daylight = hour, daylight(hour)
            toward_light, day, colors = self.daylight
            self._sky.set_shader(load_shader(*sky_variant(self._style, night=day < 0.5)))
            self._uniforms.set("sun", *toward_light, day)
            for name, color in colors.items():
                self._uniforms.set(name, *color)

    def set_air(self, height: float, water_level: float | None, origin: Int3, now: float) -> None:
        """The heights are the eye's, and that of any water that it is in or just over."""
        haze = 1 / (min(_HAZE_HALVES_M, 5 * self.view_m) * VOXELS_PER_M)
        self.under_water = under_water = water_level is not None and height < water_level
        self._uniforms.set("air", self.view_m * VOXELS_PER_M, haze, under_water, self._has_sea)
        self._uniforms.set("levels", -origin[1], (water_level or 0) - origin[1])
        shift = (origin[0] + _CLOUD_SPEED * now, origin[2])
        self._uniforms.set("cloud_shift", *(n / CLOUD_PERIOD % 1 for n in shift))
        shows = water_level is not None and self._style.view == "normal"
        set_shown(self._waterline, shows)
        # Above a sea, land or water covers every steep downward ray, so no sky is drawn there.
        grounded = self._has_sea and height > 0 and not under_water
        lowest = -0.15 - 1.5 * height / VOXELS_PER_M / self.view_m
        self._uniforms.set("lowest_sky", lowest if grounded else -2)


def _behind_terrain(root: Any, columns: int, rows: int, order: int) -> Any:
    """It is drawn after the terrain, to skip covered pixels."""
    cover = screen_cover(root, columns, rows)
    cover.set_bin(SKY_BIN, order)
    cover.set_depth_write(False)
    cover.set_attrib(DepthTestAttrib.make(DepthTestAttrib.M_less_equal))
    return cover
