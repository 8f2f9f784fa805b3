"""Every shader that the game can assemble from assets/shaders, and its GLSL.

`load_shader` takes only what is listed here, and the tests compile all of it.
"""

import itertools
import re
from functools import cache
from typing import NamedTuple

from engine.content.atlas import ASSETS
from engine.meshing.blocky.vertices import CUTOUT, OPAQUE, TRANSLUCENT
from engine.streaming.lod_tree import FADE_S
from game.settings.quality import VIEWS

Switches = tuple[str, ...]  # the names that are #defined

STAGES = ("vert", "frag")
FIRE_LIGHTS = 4
FIRE_PARTICLES = SMOKE, FLAMES, SPARKS = ("SMOKE",), ("FLAMES",), ("SPARKS",)
# How terrain is lit. `low` quality uses the last three, and all the others the first.
PIXEL_LIT: Switches = ()
VERTEX_LIT: Switches = ("VERTEX_LIT",)
VERTEX_LIT_NEAR: Switches = ("VERTEX_LIT", "CLEAR_AIR")
VERTEX_LIT_FAR: Switches = ("VERTEX_LIT", "FAR")
_LIGHTINGS = (PIXEL_LIT, VERTEX_LIT, VERTEX_LIT_NEAR, VERTEX_LIT_FAR)
_PASS_SWITCHES = {OPAQUE: (), CUTOUT: ("CUTOUT",), TRANSLUCENT: ("TRANSLUCENT",)}


class Variant(NamedTuple):
    name: str  # of its .vert and .frag files
    switches: Switches = ()
    view: str = "normal"

    def __str__(self) -> str:
        return " ".join((self.name, self.view, *self.switches))

    @property
    def used_at_low_quality(self) -> bool:
        if self.name in ("terrain", "water"):
            return "VERTEX_LIT" in self.switches
        return self.name != "shadow" and "DETAILED" not in self.switches


def terrain_variant(
    draw_pass: int, view: str, lighting: Switches, fading: bool, highlighted: bool
) -> Variant:
    if draw_pass == TRANSLUCENT and lighting == VERTEX_LIT_NEAR:
        lighting = VERTEX_LIT
    highlighted |= lighting == PIXEL_LIT  # only `low` saves enough by leaving the tint out
    switches = lighting + ("FADING",) * fading + ("HIGHLIGHTED",) * highlighted
    return Variant("terrain", switches + _PASS_SWITCHES[draw_pass], view)


def piece_variant(draw_pass: int, view: str, low_quality: bool) -> Variant:
    return Variant(
        "terrain", VERTEX_LIT * low_quality + ("PIECE",) + _PASS_SWITCHES[draw_pass], view
    )


def water_variant(view: str, low_quality: bool) -> Variant:
    return Variant("water", VERTEX_LIT * low_quality, view)


def fire_variant(particle: Switches, low_quality: bool) -> Variant:
    return Variant("fire", particle + ("DETAILED",) * (not low_quality))


@cache
def all_variants() -> frozenset[Variant]:
    either = (False, True)
    terrain = itertools.product(_PASS_SWITCHES, VIEWS, _LIGHTINGS, either, either)
    return frozenset(
        (
            *itertools.starmap(terrain_variant, terrain),
            *itertools.starmap(piece_variant, itertools.product(_PASS_SWITCHES, VIEWS, either)),
            *itertools.starmap(water_variant, itertools.product(VIEWS, either)),
            *(Variant("sky", switches, view) for switches in ((), ("NIGHT",)) for view in VIEWS),
            *(Variant("sun", (), view) for view in VIEWS),
            *itertools.starmap(fire_variant, itertools.product(FIRE_PARTICLES, either)),
            *map(Variant, ("flat", "ghost", "panel", "particles", "shadow")),
        )
    )


def glsl_of(variant: Variant, stage: str) -> str:
    defines = [
        *variant.switches,
        *(f"{view.upper()} {number}" for number, view in enumerate(VIEWS)),
        f"VIEW {variant.view.upper()}",
        f"FADE_S {FADE_S}",
        f"FIRE_LIGHTS {FIRE_LIGHTS}",
    ]
    head = "#version 150\n" + "".join(f"#define {define}\n" for define in defines)
    return head + read_glsl(f"{variant.name}.{stage}")


def read_glsl(file_name: str) -> str:
    """A file, with those that it includes."""
    text = (ASSETS / "shaders" / file_name).read_text(encoding="utf-8")
    return re.sub(r'#include "(.+)"', lambda match: read_glsl(match[1]), text)
