"""What can be done to the voxels in a selection, where they are."""

from collections.abc import Callable
from dataclasses import replace

from engine.building.forms import WALL
from engine.building.placement import Placement
from engine.core.boxes import check_box, size_of
from engine.core.coords import shifted
from engine.core.progress import Progress
from engine.editing.clipboard import MOST_CLIP_VOXELS, Clip
from engine.editing.modes import Dig, Edit, Hollow
from engine.editing.shapes import Box
from engine.editing.swinging import hang
from engine.state.cells import Cells
from engine.state.change import Change, Label
from game.tools.aim import aim_at_world
from game.tools.context import ToolContext
from game.tools.sizes import describe
from game.tools.tool import Tool


def selected(context: ToolContext) -> Box:
    assert context.selection, "the commands ask for one first"
    return context.selection


def lift(context: ToolContext, box: Box, cells: Cells) -> Clip:
    """A copy of what is in a box. It may wait."""
    check_box(box.lo, box.hi, MOST_CLIP_VOXELS, "the selection")
    doors = (door.moved(box.lo, -1) for door in context.state.doors.inside(box.lo, box.hi))
    return Clip.of(cells.box(box.lo, box.hi), context.palette, doors)


def copy_in_place(context: ToolContext, then: Callable[[Placement], None]) -> None:
    """Copy the selection on the editor's thread, and give `then` the copy, placed over it."""
    box = selected(context)

    def lifted(clip: Clip) -> None:
        lo = shifted(box.lo, clip.lifted_from)
        then(Placement(clip, lo, shifted(lo, clip.size)))

    context.editor.run(lambda: lift(context, box, context.state.cells), lifted)


def _label(name: str, box: Box) -> Label:
    return Label(name, describe(*size_of(box.lo, box.hi)))


def fill(tool: Tool) -> None:
    """All of it becomes the material in hand."""
    context, box = tool.context, selected(tool.context)
    context.apply(context.options.edits_of_shape(box, "fill"), "place", _label("Fill", box))


def delete(tool: Tool) -> None:
    context, box = tool.context, selected(tool.context)
    context.apply([Edit(box, Dig(), context.mask)], "dig", _label("Delete", box))


def hollow(tool: Tool) -> None:
    """Walls of 10 cm are left, or thinner ones in a small selection."""
    context, box = tool.context, selected(tool.context)
    wall = min(max(min(size_of(box.lo, box.hi)) // 8, 1), WALL)
    context.apply([Edit(box, Hollow(wall), context.mask)], "dig", _label("Hollow", box))
    context.say(f"Hollowed, leaving walls of {describe(wall)}")


def replace_material(tool: Tool) -> None:
    """The material that is pointed at becomes the one in hand."""
    context, box = tool.context, selected(tool.context)
    aim, _ = aim_at_world(context.voxels.chunk, tool.ray)
    if aim is None or aim.value is None:
        context.say("Point at the material to replace")
        return
    options = replace(context.options, mask=aim.value & 0xFFFF)
    names = f"{context.material_of(aim.value)} with {context.material}".replace("_", " ")
    context.apply(options.edits_of_shape(box, "fill"), "place", Label("Replace", names))
    context.say(f"Replaced {names}")


def hinge(tool: Tool) -> None:
    """Make it a door, hinged at the upright edge that is nearer to the aim."""
    context, box, towards = tool.context, selected(tool.context), tool.ray.ahead(tool.ray_length)

    def make(progress: Progress) -> Change | None:
        edit = hang(context.state.cells, box, towards)
        return context.state.apply(edit, label=_label("Hinge", box), progress=progress)

    context.editor.change(make, lambda _: context.say("Hinged at the side nearer to your aim"))


CHANGES = {
    "fill": fill,
    "hollow": hollow,
    "replace": replace_material,
    "delete": delete,
    "hinge": hinge,
}
