"""The select tool: marks out a box to copy, cut, save or export."""

from engine.core.coords import Int3, int3
from engine.editing.profiles import Cuboid, Primitive, Profile
from engine.editing.shapes import Box
from game.tools.aim import Aim, facing_axes
from game.tools.context import ToolAction, ToolContext
from game.tools.drag import DragTool
from game.tools.sizes import describe, stepped
from game.tools.tool import Preview


class SelectTool(DragTool):
    name = "Select"
    hint = "Drag with {dig} for what is on a surface, {place} for what is in it. {copy} copies."
    uses_material = False
    usual_depth = 60

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._depth_axis, self._deepens_towards = 1, 1  # from the surface that was dragged over

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Cuboid()

    def press(self, action: ToolAction) -> None:
        super().press("place" if action == "dig" else "paint")

    def finish(self, primitive: Primitive, action: ToolAction) -> None:
        self.context.selection = Box(primitive.lo, primitive.hi)
        if aim := self._start or self.aim:
            self._depth_axis = aim.face.axis
            self._deepens_towards = aim.face.outward * (1 if action == "place" else -1)

    def scroll(self, by: int) -> None:
        """Change the depth of whichever box is on show: the selection, or the one to come."""
        if (box := self._selection_on_show()) is None:
            super().scroll(by)
            return
        axis, lo, hi = self._depth_axis, list(box.lo), list(box.hi)
        self.depth = stepped(hi[axis] - lo[axis], by)
        if self._deepens_towards > 0:
            hi[axis] = lo[axis] + self.depth
        else:
            lo[axis] = hi[axis] - self.depth
        self.context.selection = Box(int3(lo), int3(hi))

    def size_text(self) -> str:
        if (box := self._selection_on_show()) is None:
            return super().size_text()
        (right, _), (ahead, _) = facing_axes(self.ray.yaw)
        return describe(*(box.hi[axis] - box.lo[axis] for axis in (right, 1, ahead)))

    def _selection_on_show(self) -> Box | None:
        return None if self.action or self.typed else self.context.selection

    def preview(self) -> Preview:
        if self.aim and (self.action or self.typed or not self.context.selection):
            return Preview(alters=self.primitive(self.aim, self.action or "place"), outlined=True)
        box = self.context.selection
        return (
            Preview(alters=Primitive(box.lo, box.hi, Cuboid()), outlined=True) if box else Preview()
        )
