"""The select tool: marks out a box to copy, cut, save or export."""

from engine.editing.profiles import Block, Profile, Solid
from engine.editing.shapes import Box
from engine.voxels.coords import Int3
from game.tools.aim import Aim
from game.tools.drag import DragTool
from game.tools.tool import Preview
from game.tools.workbench import Action


class SelectTool(DragTool):
    name = "Select"
    hint = "Left-drag selects what is on a surface, right-drag what is in it. {copy} copies."
    uses_material = False
    usual_depth = 60

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Block()

    def press(self, action: Action) -> None:
        super().press("place" if action == "dig" else "paint")

    def finish(self, solid: Solid, action: Action) -> None:
        self.bench.selection = Box(solid.lo, solid.hi)

    def preview(self) -> Preview:
        if self.aim and (self.action or self.typed or not self.bench.selection):
            return Preview(alters=self.solid(self.aim, self.action or "place"), outlined=True)
        box = self.bench.selection
        return Preview(alters=Solid(box.lo, box.hi, Block()), outlined=True) if box else Preview()
