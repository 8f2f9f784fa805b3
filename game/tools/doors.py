"""Opening and shutting doors, and the empty hand."""

import math

from engine.building.forms import Action
from engine.core.coords import VOXELS_PER_M, int3, shifted
from engine.core.errors import Refusal
from engine.core.progress import Progress
from engine.editing.doors import Door
from engine.editing.swinging import swing
from engine.state.change import Change, Label, Stroke
from game.tools.aim import aim_at_world
from game.tools.tool import Keys, Tool

SWING = Label("Door", "opened or shut")
_SWINGS = Stroke()  # so that any number in a row are one undo step
_WORTH_A_WARNING = 4  # steps that could be redone
_ARMS_LENGTH = (int(1.3 * VOXELS_PER_M),) * 3


def swing_door(tool: Tool) -> None:
    """The one that is pointed at, or else the nearest within arm's length."""
    context, state, eye = tool.context, tool.context.state, int3(tool.ray.eye)
    (aim, _), character = aim_at_world(context.voxels.chunk, tool.ray), context.clearance()

    def distance(door: Door) -> float:
        return math.dist([(a + b) / 2 for a, b in zip(*door.shape.bounds(), strict=True)], eye)

    def write(progress: Progress) -> Change | None:
        near = state.doors.touching(shifted(eye, _ARMS_LENGTH, -1), shifted(eye, _ARMS_LENGTH))
        door = (aim and state.doors.at(aim.voxel)) or min(near, key=distance, default=None)
        if door is None:
            raise Refusal("there is no door there")
        undone = sum(redos > 0 for redos, _ in state.history.recent())
        if undone >= _WORTH_A_WARNING and context.door_warned_at != state.edited_at:
            context.door_warned_at = state.edited_at
            raise Refusal(
                f"a door is an edit too: try it again to give up the {undone} undone steps"
            )
        edits = swing(state.cells, door, character)
        return state.apply(*edits, stroke=_SWINGS, label=SWING, progress=progress)

    context.write(write, "place")


class HandTool(Tool):
    name = "Empty hand"
    hint = "It neither digs nor builds. Choose a material to get your tool back"
    uses_material = False

    @property
    def has_target(self) -> bool:
        return True

    def key_help(self) -> Keys:
        return {"use": "Open or shut a door", "tools": "Choose a tool"}

    def press(self, action: Action) -> None:
        if self.aim and self.context.state.doors.at(self.aim.voxel):
            swing_door(self)
