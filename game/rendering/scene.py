"""The drawn world: terrain, sky and light, seen from a camera near a floating origin."""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
import ursina
from panda3d.core import Texture
from PIL import Image

from engine.content.palette import Palette
from engine.core.coords import Float3, Int3, float3, int3, shifted
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import Array
from engine.streaming.lamp_shadows import MOVING_LIGHTS, LampShadows
from engine.terrain.generator import Generator
from game.rendering.backdrop import Backdrop
from game.rendering.capture import capture
from game.rendering.exposure import Exposure
from game.rendering.fire_light import FIRE_LIGHTS
from game.rendering.fires import Fires
from game.rendering.geometry import set_shown
from game.rendering.lamps import Lamps, MovingLight
from game.rendering.lens import NO_HISTORY, ONE_OF_MANY, Lens
from game.rendering.particles import Particles
from game.rendering.passes import SEES_BLENDED, SEES_CASTERS, draw_blended
from game.rendering.pieces import Pieces
from game.rendering.pipeline import Pipeline
from game.rendering.shader_variants import Style
from game.rendering.shaders import Uniforms
from game.rendering.shadows import Shadows
from game.rendering.sky import Sky
from game.rendering.skylight import SkyBoxes
from game.rendering.software import limit_queued_passes, overlap_pixels_with_vertices
from game.rendering.terrain import Terrain
from game.rendering.textures import (
    atlas_texture,
    cloud_texture,
    fill_texture,
    new_texture,
    noise_texture,
    release_texture,
    strata_uniform,
)
from game.rendering.water import Water
from game.settings.quality import QUALITIES, Quality

_ORIGIN_STEP = 16_384  # voxels; every world-aligned pattern repeats within this
_HEADLAMP = 1.3
_SWITCHED_IN_SHADERS = ("wind", "voxel_edges", "cloud_shadows", "shadows")  # as in frame.glsl


class Ambience(NamedTuple):
    hour: float = 10.0
    headlamp: bool = False
    water_level: float | None = None  # of the water that the eye is in, or just over
    focus: tuple[float, float] | None = None  # its depth in voxels, and the blur beyond it


class Scene:
    """Positions are float32 on the graphics card, so they count from an origin near the camera."""

    def __init__(self, app: Any, palette: Palette, generator: Generator) -> None:
        self.root = ursina.scene.attach_new_node("world")
        self.root.hide(SEES_CASTERS | SEES_BLENDED)
        self.blended = self.root.attach_new_node("blended")
        draw_blended(self.blended)
        self.origin: Int3 = (0, 0, 0)
        self.ambience, self.view = Ambience(), "normal"
        self.terrain = Terrain(self.root)
        self.pieces = Pieces(self.terrain.root)  # there, they cast shadows
        self.particles = Particles(self.blended)
        self.fires = Fires(self.blended)
        self.water = Water(self.blended)
        self.sky_boxes = SkyBoxes(self.root)
        self.moving_lights: dict[int, MovingLight] = {}  # by slot
        self.lights: LampShadows | None = None  # the caller gives them, and keeps them current
        self._lamps = Lamps(self.root, self.blended, palette)
        self._sky = Sky(self.root, self.blended, generator.has_sea)
        self._has_rivers = generator.has_rivers
        self.backdrop = Backdrop(self.root)
        self._lens = Lens(app, self.root)
        self._exposure, self._now = Exposure(), -math.inf
        self._app, self._palette, self._colors_sent = app, palette, -1
        self.quality = QUALITIES["low"]
        self._still_size: tuple[int, int] | None = None
        self._shadows: Shadows | None = None
        self._pipeline: Pipeline | None = None
        self._built_for: object = None
        self._colors, self._highlight = new_texture(False), new_texture(False)
        self.ghost_palette = fill_texture(new_texture(False), np.zeros((256, 256, 3), np.uint8))
        self._textures = {
            "atlas": atlas_texture(generator.strata),
            "noise": noise_texture(),
            "clouds": cloud_texture(),
            "palette": self._colors,
            "ghost_palette": self.ghost_palette,  # here so that it is released with the rest
            "highlighted": self._highlight,
        }
        self.root.set_shader_inputs(**self._textures, strata=strata_uniform(generator.strata))
        self._uniforms = Uniforms(
            self.root,
            *("eye", "gaze", "lens", "eye_light", "effects"),
            *("highlight_corner", "highlight_scale", "highlight_color"),
        )
        self.set_highlight_shape(np.zeros((1, 1, 1), bool))
        overlap_pixels_with_vertices(app, self.root)

    def configure(
        self, quality: Quality, field_of_view: float, still_size: tuple[int, int] | None = None
    ) -> None:
        """With a `still_size`, which `low` cannot have, the scene is drawn for `capture` alone.

        Raises a RefusedTarget if the graphics driver cannot do it.
        """
        self.quality, self._still_size, self._sky.view_m = quality, still_size, quality.view_m
        self._lens.configure(field_of_view, still_size or tuple(self._app.win.size))
        if not quality.is_low:
            self._shadows = self._shadows or Shadows(self._app, self.root, self.terrain.root)
            self._shadows.set_reach(quality.shadow_reach_m)
            self._shadows.drawn = "shadows" in quality.effects
        elif self._shadows:
            self._shadows.close()
            self._shadows = None
        limit_queued_passes(self._app, not quality.is_low)
        self._uniforms.set("effects", *(name in quality.effects for name in _SWITCHED_IN_SHADERS))
        self.set_view(self.view)

    def set_view(self, view: str) -> None:
        self.view = view
        style = Style(self.quality.is_low, view, "reflections" in self._effects, self._has_rivers)
        for part in (self.terrain, self.pieces, self.water, self._sky):
            part.set_style(style)
        self.backdrop.configure(self.quality, view)
        self.fires.set_quality(style.low_quality)
        self._keep_pipeline()

    def set_visible(self, visible: bool) -> None:
        set_shown(self.root, visible)
        self._lens.forget()
        self._now = -math.inf
        if self._pipeline:
            self._pipeline.set_active(visible)
        if self._shadows:
            self._shadows.hold()

    def capture(self) -> Image.Image:
        still = self._pipeline and self._pipeline.still
        return capture(self._app, still.buffer if still else None)

    def to_scene(self, position: Float3) -> Float3:
        return float3(p - start for p, start in zip(position, self.origin, strict=True))

    def update(self, viewpoint: Viewpoint, now: float) -> None:
        """For the next frame of play."""
        origin, seconds, self._now = self.origin, now - self._now, now
        self._update(viewpoint, now, abs(seconds))
        eye = self.to_scene(viewpoint.eye)
        self._lens.follow(viewpoint, eye, jitters="anti_aliasing" in self._effects)
        self._update_shadows(eye, everything=self.origin != origin)
        self._set_lens()

    def prepare_sample(
        self, viewpoint: Viewpoint, now: float, sample: int = 0, samples: int = 1
    ) -> None:
        """For one sample of a still, which owes nothing to earlier frames."""
        eye = viewpoint.eye
        if sample == 0:
            self._update(viewpoint, now, math.inf)
        self._lens.aim(
            viewpoint, self.to_scene(eye), sample, ONE_OF_MANY if samples > 3 else NO_HISTORY
        )
        if sample == 0:
            self._update_shadows(self.to_scene(eye), everything=True)
        elif self._shadows:
            self._shadows.hold()
        self._set_lens()

    def set_highlight_shape(self, mask: Array) -> None:
        """Choose the shape that `place_highlight` tints."""
        fill_texture(self._highlight, mask[..., None] * np.uint8(255), Texture.TT_3d_texture)

    def place_highlight(self, lo: Int3, size: Int3, color: tuple[float, ...]) -> None:
        """Tint the surfaces of the voxels in the highlighted shape, stretched over a box."""
        self._uniforms.set("highlight_corner", *self.to_scene(lo))
        self._uniforms.set("highlight_scale", *(1 / n for n in size))
        self._uniforms.set("highlight_color", *color)
        self.terrain.highlight(lo, shifted(lo, size) if color[3] else lo)

    def close(self) -> None:
        for part in (self._shadows, self._pipeline, self.pieces, self.terrain):
            if part is not None:
                part.close()
        self.root.remove_node()
        self.sky_boxes.close()
        self._lamps.close()
        for texture in self._textures.values():
            release_texture(texture)

    @property
    def _effects(self) -> frozenset[str]:
        """The views that are for finding faults show each pixel as it was drawn."""
        if self.view != "normal":
            return frozenset()
        return self.quality.effects | {"focus"} if self.ambience.focus else self.quality.effects

    def _keep_pipeline(self) -> None:
        effects, size = self._effects, self._still_size
        wanted = (
            None if self.quality.is_low else (effects, self.view, size, tuple(self._app.win.size))
        )
        if wanted != self._built_for:
            if self._pipeline:
                self._pipeline.close()
            self._pipeline = self._built_for = None
            self._lens.forget()
            if wanted:
                self._pipeline = Pipeline(self._app, self.root, effects, self.view, size)
                self._pipeline.set_active(not self.root.is_hidden())
            self._built_for = wanted
        if self._pipeline:
            self._pipeline.update()

    def _update(self, viewpoint: Viewpoint, now: float, seconds: float) -> None:
        if max(map(abs, self.to_scene(viewpoint.eye))) > 0.75 * _ORIGIN_STEP:
            self.origin = int3(round(p / _ORIGIN_STEP) * _ORIGIN_STEP for p in viewpoint.eye)
            self.terrain.set_origin(self.origin)
        eye, ambience = self.to_scene(viewpoint.eye), self.ambience
        self._keep_pipeline()
        self._uniforms.set("eye", *eye, now)
        self._uniforms.set("gaze", *viewpoint.direction, _HEADLAMP * ambience.headlamp)
        self._lens.focus(*ambience.focus or (0, 0))
        self._sky.set_hour(ambience.hour)
        self._sky.set_air(viewpoint.eye[1], ambience.water_level, self.origin, now)
        self.terrain.set_eye(viewpoint.eye)
        self.particles.update(self.origin, now)
        self.fires.update(eye, self.origin, now)
        self._update_light(viewpoint.eye, seconds)
        at_eye, under_water = self.sky_boxes.at_eye, self._sky.under_water
        self.backdrop.update(viewpoint.eye, self.origin, at_eye, under_water)
        if self._colors_sent != self._palette.count:
            self._colors_sent = self._palette.count
            fill_texture(self._colors, self._palette.rgb.reshape(256, 256, 3))

    def _update_light(self, eye: Float3, seconds: float) -> None:
        lamps, exposure, bounce = self._lamps, self._exposure, (0.0, 0.0, 0.0)
        if self.lights:
            if (boxes := lamps.show(self.lights, eye, self.origin)) is not None:
                self.terrain.set_lamplit(boxes)
            carried = itertools.starmap(lamps.carried, self.pieces.lamps())
            slots = range(FIRE_LIGHTS, MOVING_LIGHTS)
            self.moving_lights = self.fires.lights | dict(zip(slots, carried, strict=False))
            lamps.show_moving(self.lights, self.moving_lights.items(), self.origin)
            bounce = lamps.bounce_at(self.lights, eye)
        self.sky_boxes.update(eye, self.origin, afresh=seconds == math.inf)
        outdoors = 3 * self._sky.daylight.colors["sky_light"][1]
        lit = 0.5 * self.ambience.headlamp + self.fires.intensity
        exposure.adapt(self.sky_boxes.at_eye, bounce, outdoors, lit, seconds)
        self._uniforms.set("eye_light", *exposure.bounce, self.sky_boxes.at_eye)
        other_lights = self.ambience.headlamp or bool(self.moving_lights)
        self.terrain.set_outdoors(
            self.sky_boxes.is_open and not self._sky.under_water, other_lights
        )

    def _update_shadows(self, eye: Float3, everything: bool) -> None:
        if self._shadows:
            casters_version = self.terrain.version + self.pieces.version
            self._shadows.update(eye, self._sky.daylight.toward_light, casters_version, everything)

    def _set_lens(self) -> None:
        gain, lens = self._exposure.gain if "adaptation" in self._effects else 1, self._lens
        self._uniforms.set("lens", gain, not self.quality.is_low, lens.noise, lens.pixel_angle)
