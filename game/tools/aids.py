"""The eyedropper, the mask, the plane lock and the mirror: each is set by what a tool points at."""

from engine.voxels.rotations import ROTATION_COUNT
from game.tools.aim import aim_at_world, facing_axes
from game.tools.tool import Tool
from game.tools.toolbox import Toolbox
from game.tools.workbench import Symmetry


def pick(toolbox: Toolbox) -> None:
    bench = toolbox.bench
    if (look := _look_pointed_at(toolbox.tool)) is not None:
        toolbox.take_builder()
        name = bench.palette.name(look)
        if name in bench.hotbar:
            bench.slot = bench.hotbar.index(name)
        bench.hotbar[bench.slot] = name
        if bench.block.oriented:
            bench.rotation = (look >> 8) % ROTATION_COUNT


def toggle_mask(tool: Tool) -> None:
    tool.bench.mask = _look_pointed_at(tool) if tool.bench.mask is None else None


def toggle_plane(tool: Tool) -> None:
    bench = tool.bench
    if bench.plane:
        bench.plane = None
    elif tool.aim:
        bench.plane = tool.aim.face
    else:
        bench.say("Point at the surface to lock to")


def toggle_symmetry(tool: Tool) -> None:
    """Mirror left and right about the voxel pointed at, or the snapping line nearest to it."""
    bench, snap = tool.bench, tool.bench.snap
    if bench.symmetry:
        bench.symmetry = None
    elif tool.aim:
        (axis, _), _ = facing_axes(tool.ray.yaw)
        place = tool.aim.voxel[axis]
        halves = 2 * place + 1 if snap == 1 else 2 * snap * round(place / snap)
        bench.symmetry = Symmetry(axis, halves)
    else:
        bench.say("Point at where the mirror should stand")


def _look_pointed_at(tool: Tool) -> int | None:
    """In the world itself, whatever plane is locked."""
    aim, _ = aim_at_world(tool.bench.streamer.pages.chunk, tool.ray)
    if aim is None or aim.value is None:
        tool.bench.say("Nothing in reach")
        return None
    return aim.value & 0xFFFF
