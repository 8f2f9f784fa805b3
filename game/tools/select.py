"""The select tool: marks out a box to copy, cut, save or export."""

from engine.core.coords import Int3
from engine.editing.profiles import Cuboid, Primitive, Profile
from engine.editing.shapes import Box
from game.tools.aim import Aim
from game.tools.context import ToolAction
from game.tools.drag import DragTool
from game.tools.tool import Preview


class SelectTool(DragTool):
    name = "Select"
    hint = "Left-drag selects what is on a surface, right-drag what is in it. {copy} copies."
    uses_material = False
    usual_depth = 60

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Cuboid()

    def press(self, action: ToolAction) -> None:
        super().press("place" if action == "dig" else "paint")

    def finish(self, primitive: Primitive, action: ToolAction) -> None:
        self.context.selection = Box(primitive.lo, primitive.hi)

    def preview(self) -> Preview:
        if self.aim and (self.action or self.typed or not self.context.selection):
            return Preview(alters=self.primitive(self.aim, self.action or "place"), outlined=True)
        box = self.context.selection
        return (
            Preview(alters=Primitive(box.lo, box.hi, Cuboid()), outlined=True) if box else Preview()
        )
