"""The torch: it sets fire to what it points at."""

from engine.editing.modes import Edit
from engine.physics.fire.ignition import Ignite, can_burn, lit_around
from game.tools.context import ToolAction
from game.tools.tool import Preview, Tool


class TorchTool(Tool):
    name = "Torch"
    hint = "{dig} sets fire to wood, leaves and grass. It needs physics on."
    uses_material = False

    def is_fine(self) -> bool:
        return True

    def press(self, action: ToolAction) -> None:
        context = self.context
        if not self.aim:
            return
        ball = lit_around(self.aim.voxel)
        if not context.physics_on:
            context.say("Nothing burns with physics off. Its switch is in the menu")
        elif not can_burn(ball, context.voxels.chunk):
            context.say("Nothing there can burn")
        else:
            context.apply([Edit(ball, Ignite())], "ignite")

    def preview(self) -> Preview:
        return Preview(alters=lit_around(self.aim.voxel)) if self.aim else Preview()
