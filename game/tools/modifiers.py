"""The eyedropper, the mask, the plane lock and the mirror: each is set by what a tool points at."""

from engine.building.placement import Symmetry
from engine.content.table import block_table
from engine.core.rotations import ROTATION_COUNT
from game.tools.aim import aim_at_world, facing_axes
from game.tools.tool import Tool
from game.tools.toolbox import Toolbox


def pick(toolbox: Toolbox) -> None:
    context = toolbox.context
    look = _look_pointed_at(toolbox.tool)
    if look is not None and not block_table().known[look & 0xFF]:
        name = context.editor.state.foreign_blocks.get(look & 0xFF, "That")
        context.say(f"“{name}” is a block from another Smidgen. It is kept, but cannot be placed")
    elif look is not None:
        toolbox.take_builder()
        context.take_material(context.palette.name(look))
        if context.block.oriented:
            context.rotation = (look >> 8) % ROTATION_COUNT


def toggle_mask(tool: Tool) -> None:
    tool.context.mask = _look_pointed_at(tool) if tool.context.mask is None else None


def toggle_plane(tool: Tool) -> None:
    context = tool.context
    if context.plane:
        context.plane = None
    elif tool.aim:
        context.plane = tool.aim.face
    else:
        context.say("Point at the surface to lock to")


def toggle_symmetry(tool: Tool) -> None:
    """Mirror left and right about the voxel pointed at, or the snapping line nearest to it."""
    context, snap = tool.context, tool.context.snap
    if context.symmetry:
        context.symmetry = None
    elif tool.aim:
        (axis, _), _ = facing_axes(tool.ray.yaw)
        place = tool.aim.voxel[axis]
        halves = 2 * place + 1 if snap == 1 else 2 * snap * round(place / snap)
        context.symmetry = Symmetry(axis, halves)
    else:
        context.say("Point at where the mirror should stand")


def _look_pointed_at(tool: Tool) -> int | None:
    """In the world itself, whatever plane is locked."""
    aim, _ = aim_at_world(tool.context.voxels.chunk, tool.ray)
    if aim is None or aim.value is None:
        tool.context.say("Nothing in reach")
        return None
    return aim.value & 0xFFFF
