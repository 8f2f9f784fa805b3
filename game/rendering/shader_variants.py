"""Every shader that the game can assemble from assets/shaders, and its GLSL.

`load_shader` takes only what is listed here, and the tests compile all of it.
"""

import itertools
import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from engine.content.atlas import ASSETS
from engine.lighting import grid, shadows, sky
from engine.meshing.blocky.vertices import CUTOUT, OPAQUE, TRANSLUCENT
from engine.meshing.currents import SPEED_STEP
from engine.overview import surroundings
from engine.streaming.lamp_shadows import ATLAS_HEIGHT, ATLAS_WIDTH, MOVING_LIGHTS
from engine.streaming.lod_tree import FADE_S
from game.settings.quality import VIEWS

Switches = tuple[str, ...]  # the names that are #defined

STAGES = ("vert", "frag")
NEAR, FARTHEST = 3.0, 1_500_000.0  # the camera's planes, in voxels
SHADOW_SIZE, CLOUD_PERIOD, LAMP_LIST_WIDTH = 2048, 131_072, 512
BIRDS_IN_A_FLOCK = 9
FIRE_PARTICLES = SMOKE, FLAMES, SPARKS = ("SMOKE",), ("FLAMES",), ("SPARKS",)
# How terrain is lit. `low` quality uses the last three, and all the others the first.
PIXEL_LIT: Switches = ()
VERTEX_LIT: Switches = ("VERTEX_LIT",)
VERTEX_LIT_NEAR: Switches = ("VERTEX_LIT", "CLEAR_AIR")
VERTEX_LIT_FAR: Switches = ("VERTEX_LIT", "FAR")
_LIGHTINGS = (PIXEL_LIT, VERTEX_LIT, VERTEX_LIT_NEAR, VERTEX_LIT_FAR)
# What lights a tile at `low`, from the cheapest shader to the dearest.
LIT_BY = DAYLIGHT_ALONE, ALL_BUT_LAMPS, LAMPS_TOO = ("OUTDOORS",), (), ("LAMPLIT",)
_PASS_SWITCHES = {OPAQUE: (), CUTOUT: ("CUTOUT",), TRANSLUCENT: ("TRANSLUCENT",)}
_CONSTANTS = {
    **{view.upper(): number for number, view in enumerate(VIEWS)},
    "FADE_S": FADE_S,
    "CURRENT_STEP": SPEED_STEP,
    "NEAR": NEAR,
    "FARTHEST": FARTHEST,
    "SHADOW_SIZE": float(SHADOW_SIZE),
    "CLOUD_PERIOD": float(CLOUD_PERIOD),
    "SKY_BOXES": len(sky.LEVELS),
    "SKY_SIZE": f"vec3{sky.SIZE}",
    "MOVING_LIGHTS": MOVING_LIGHTS,
    "LAMP_CELL": float(grid.CELL),
    "LAMP_GRID": f"ivec3{grid.SHAPE}",
    "LAMP_LIST_WIDTH": LAMP_LIST_WIDTH,
    "LAMP_ATLAS_SIZE": f"vec2({ATLAS_WIDTH}, {ATLAS_HEIGHT})",
    "LAMP_NEAREST": shadows.NEAREST,
    "BIRDS_IN_A_FLOCK": BIRDS_IN_A_FLOCK,
    **{name: getattr(surroundings, name) for name in ("MOST_FLOCKS", "MOST_FIREFLIES")},
    **{
        n: float(getattr(surroundings, n)) for n in ("FLOCK_RADIUS", "FLOCK_REACH", "FIREFLY_REACH")
    },
}
# The passes over the whole picture, each with the effects that can be compiled into it.
SCREEN_PASSES = {
    "pass_occlusion": ("ambient_occlusion", "light_shafts"),
    "pass_light": ("ambient_occlusion", "light_shafts"),
    "pass_compose": ("reflections",),
    "pass_focus": (),
    "pass_antialias": (),
    "pass_copy": (),
    "pass_present": ("anti_aliasing", "bloom"),
}
BLOOM_STEPS = BRIGHTEST, SHRINKING, GROWING = ("BRIGHTEST",), (), ("GROWING",)
_ONLY_FOR = {
    "shadow": "shadows",
    "pass_antialias": "anti_aliasing",
    "pass_copy": "anti_aliasing",
    "pass_bloom": "bloom",
    "backdrop": "far_land",
    "birds": "wildlife",
    "fireflies": "wildlife",
}
_COSTLIEST_FIRST = ("reflections", "light_shafts", "ambient_occlusion", "bloom", "anti_aliasing")


class Style(NamedTuple):
    """What the choice of a surface's shader depends on, for the whole scene."""

    low_quality: bool = True
    view: str = "normal"
    reflections: bool = False
    rivers: bool = False


class Variant(NamedTuple):
    name: str  # of its .frag file, and of its .vert unless it covers the screen
    switches: Switches = ()
    view: str = "normal"

    def __str__(self) -> str:
        return " ".join((self.name, self.view, *self.switches))

    @property
    def used_at_low_quality(self) -> bool:
        if self.name in ("terrain", "water"):
            return "VERTEX_LIT" in self.switches
        return not (self.effect or self.name.startswith("pass_") or "DETAILED" in self.switches)

    @property
    def effect(self) -> str | None:
        """The one to turn off if a driver rejects this."""
        compiled_in = (name for name in _COSTLIEST_FIRST if name.upper() in self.switches)
        return _ONLY_FOR.get(self.name) or next(compiled_in, None)


def _switches(**on: object) -> Switches:
    return tuple(name for name, value in on.items() if value)


def _reflects(style: Style) -> bool:
    return style.reflections and not style.low_quality


def terrain_variant(
    draw_pass: int,
    style: Style,
    lighting: Switches,
    fading: bool,
    highlighted: bool,
    lit_by: Switches,
) -> Variant:
    """Only `low` saves enough by leaving out a tool's tint, or some of the lights."""
    translucent = draw_pass == TRANSLUCENT
    if lighting == PIXEL_LIT:
        lighting, highlighted = _switches(REFLECTIONS=translucent and _reflects(style)), True
    else:
        if translucent and lighting == VERTEX_LIT_NEAR:
            lighting = VERTEX_LIT
        if style.view == "normal":
            lighting += lit_by
    others = _switches(FADING=fading, HIGHLIGHTED=highlighted, RIVERS=translucent and style.rivers)
    return Variant("terrain", lighting + others + _PASS_SWITCHES[draw_pass], style.view)


def piece_variant(draw_pass: int, style: Style) -> Variant:
    lighting = _switches(VERTEX_LIT=style.low_quality, LAMPLIT_VERTICES=style.low_quality)
    return Variant("terrain", (*lighting, "PIECE", *_PASS_SWITCHES[draw_pass]), style.view)


def water_variant(style: Style) -> Variant:
    switches = _switches(VERTEX_LIT=style.low_quality, REFLECTIONS=_reflects(style))
    return Variant("water", switches, style.view)


def sky_variant(style: Style, night: bool) -> Variant:
    return Variant("sky", _switches(NIGHT=night, DETAILED=not style.low_quality), style.view)


def fire_variant(particle: Switches, low_quality: bool) -> Variant:
    return Variant("fire", particle + _switches(DETAILED=not low_quality))


def pass_variant(name: str, effects: Collection[str], view: str) -> Variant:
    switches = tuple(effect.upper() for effect in SCREEN_PASSES[name] if effect in effects)
    return Variant(name, switches, view if name in ("pass_light", "pass_present") else "normal")


@cache
def all_variants() -> frozenset[Variant]:
    either, product = (False, True), itertools.product
    styles = list(itertools.starmap(Style, product(either, VIEWS, either, either)))
    terrain = product(_PASS_SWITCHES, styles, _LIGHTINGS, either, either, LIT_BY)
    passes = (
        pass_variant(name, list(itertools.compress(effects, chosen)), view)
        for name, effects in SCREEN_PASSES.items()
        for view, chosen in product(VIEWS, product(either, repeat=len(effects)))
        if view == "normal" or not any(chosen)  # the other views have no effects
    )
    return frozenset(
        (
            *itertools.starmap(terrain_variant, terrain),
            *itertools.starmap(piece_variant, product(_PASS_SWITCHES, styles)),
            *map(water_variant, styles),
            *itertools.starmap(sky_variant, product(styles, either)),
            *(Variant("sun", (), view) for view in VIEWS),
            *itertools.starmap(fire_variant, product(FIRE_PARTICLES, either)),
            *passes,
            *(Variant("pass_bloom", step) for step in BLOOM_STEPS),
            *map(Variant, ("flat", "ghost", "marks", "panel", "particles", "shadow")),
            *map(Variant, ("lamp_points", "waterline", "backdrop", "birds", "fireflies")),
        )
    )


def glsl_of(variant: Variant, stage: str) -> str:
    constants = (f"{name} {value}" for name, value in _CONSTANTS.items())
    defines = [*variant.switches, *constants, f"VIEW {variant.view.upper()}"]
    head = "#version 150\n" + "".join(f"#define {define}\n" for define in defines)
    covers_screen = variant.name.startswith("pass_") or variant.name == "waterline"
    name = "screen" if covers_screen and stage == "vert" else variant.name
    return head + read_glsl(f"{name}.{stage}")


def read_glsl(file_name: str) -> str:
    """A file, with those that it includes."""
    text = (ASSETS / "shaders" / file_name).read_text(encoding="utf-8")
    return re.sub(r'#include "(.+)"', lambda match: read_glsl(match[1]), text)
