"""The shader and the place in the drawing order that each pass of a tile gets."""

from functools import cache
from typing import Any

from panda3d.core import (
    BitMask32,
    CullBinAttrib,
    CullBinManager,
    CullFaceAttrib,
    DepthWriteAttrib,
    RenderState,
    ShaderAttrib,
    TransparencyAttrib,
)

from engine.core.coords import TileKey
from engine.meshing.blocky.vertices import CUTOUT, OPAQUE, TRANSLUCENT
from engine.terrain.generator import STRATA_LEVELS
from game.rendering.shader_variants import (
    VERTEX_LIT,
    VERTEX_LIT_FAR,
    VERTEX_LIT_NEAR,
    Style,
    Switches,
    Variant,
    piece_variant,
    terrain_variant,
)
from game.rendering.shaders import load_shader

FAR_LEVEL = 4  # from here up, tiles are too far for the tools and for texels
_HAZY_LEVEL = 3

# A cull bin for each kind of shader, so that the shader seldom changes during a frame. They are
# drawn in this order, after Panda3D's "background" bin and before its "opaque" one.
FLUSH_BIN, SKY_BIN = "flush", "sky"
for _sort, _name in enumerate(("near", FLUSH_BIN, "cutouts", "far", SKY_BIN), start=12):
    _fixed = _name in (FLUSH_BIN, SKY_BIN)
    _order = CullBinManager.BT_fixed if _fixed else CullBinManager.BT_front_to_back
    CullBinManager.get_global_ptr().add_bin(_name, _order, _sort)
TRANSLUCENT_BIN = "translucent"  # after Panda3D's "opaque" one
CullBinManager.get_global_ptr().add_bin(TRANSLUCENT_BIN, CullBinManager.BT_fixed, 25)
LAST_BIN = "last"  # after all of Panda3D's, and so after the interface
CullBinManager.get_global_ptr().add_bin(LAST_BIN, CullBinManager.BT_fixed, 100)

# The masks of the cameras that see only a part of the scene. At `low`, one camera sees all.
SEES_CASTERS, SEES_OPAQUE, SEES_BLENDED = (BitMask32.bit(n) for n in (1, 2, 3))


def vertex_lighting(tile: TileKey) -> Switches:
    """The cheapest lighting that is good enough for a tile."""
    level, _, y, _ = tile
    if level >= FAR_LEVEL and (level < STRATA_LEVELS or y < 0):  # strata are painted with texels
        return VERTEX_LIT_FAR
    return VERTEX_LIT_NEAR if level < _HAZY_LEVEL and y >= 0 else VERTEX_LIT


@cache
def pass_state(draw_pass: int, *choices: Any) -> Any:
    """The arguments are those of `terrain_variant`."""
    return _state(draw_pass, terrain_variant(draw_pass, *choices))


@cache
def piece_state(draw_pass: int, style: Style) -> Any:
    return _state(draw_pass, piece_variant(draw_pass, style))


def draw_blended(node: Any) -> None:
    """Draw a node over the finished picture of all that is opaque, and into no shadow map."""
    node.hide(SEES_OPAQUE | SEES_CASTERS)
    node.show_through(SEES_BLENDED)


def _state(draw_pass: int, variant: Variant) -> Any:
    attributes = []
    if draw_pass != OPAQUE:
        attributes.append(CullFaceAttrib.make(CullFaceAttrib.M_cull_none))
    if draw_pass == TRANSLUCENT:
        attributes.append(TransparencyAttrib.make(TransparencyAttrib.M_alpha))
        attributes.append(DepthWriteAttrib.make(DepthWriteAttrib.M_off))
    elif draw_pass == CUTOUT:
        attributes.append(CullBinAttrib.make("cutouts", 0))
    else:
        attributes.append(CullBinAttrib.make("far" if "FAR" in variant.switches else "near", 0))
    return RenderState.make(ShaderAttrib.make(load_shader(*variant)), *attributes)
