"""The select tool: it marks out a box, which can then be resized and nudged."""

from dataclasses import replace

from engine.building.forms import Action, Form, Solid
from engine.building.placement import Placement
from engine.core.coords import Int3, int3, shifted
from engine.core.viewpoint import Viewpoint
from engine.editing.profiles import Cuboid, Primitive
from engine.editing.shapes import Box
from game.tools.aim import facing_axes
from game.tools.context import ToolContext
from game.tools.drag import DragTool
from game.tools.handles import HANDLES, Handle, HandleDrag, handle_at, place_of
from game.tools.plan import Plan, resized_as_typed
from game.tools.preview import Preview
from game.tools.sizes import describe, stepped
from game.tools.spot import Spot
from game.tools.tool import LIFT, NUDGE, WHEEL, Keys


class SelectTool(DragTool):
    name = "Select"
    hint = "Drag with {dig} for what is on a surface, {place} for what is in it"
    usual_depth = 60
    uses_material = False

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._depth_axis, self._deepens_towards = 1, 1  # from the surface that was dragged over
        self._drag: HandleDrag | None = None
        self._made_at: Spot | None = None

    @property
    def has_target(self) -> bool:
        return bool(self.aim or self._handle)

    def form(self, spot: Spot, size: Int3) -> Form:
        return Solid(Cuboid())

    def key_help(self) -> Keys:
        if self.context.selection is None:
            return {
                "dig": "What is on it",
                "place": "What is in it",
                WHEEL: "Depth",
                "type_size": "Type a size",
            }
        return {
            "dig": "Drag a dot to resize",
            NUDGE: "Nudge the frame",
            LIFT: "Up, down",
            "hold": "Move what is in it",
            "copy cut": "Copy, cut",
            "repeat": "Repeat",
            "fill": "Fill",
            "hollow": "Hollow",
            "replace": "Replace a material",
            "delete": "Empty it",
            "hinge": "Hinge as a door",
        }

    def point(self, ray: Viewpoint) -> None:
        super().point(ray)
        self.uses_material = self.context.selection is not None  # to fill or replace with
        self.aim_ready |= self._handle is not None
        if self._drag:
            self.context.select(
                Box(*self._drag.box(ray, self.context.snap, (self._made_at, self.spot)))
            )

    def press(self, action: Action) -> None:
        if (handle := self._handle) and (box := self.context.selection):
            self.action, self._drag = action, HandleDrag(handle, box.bounds(), self.ray)
        else:
            # A box that "places" stands on the surface, and one that "paints" is sunk into it.
            super().press("place" if action == "dig" else "paint")

    def release(self) -> None:
        if self._drag:
            self.cancel()
        super().release()

    def cancel(self) -> None:
        super().cancel()
        self._drag = None

    def escape(self) -> bool:
        selected = self.context.selection is not None
        self.context.select(None)
        return selected

    def finish(self, plan: Plan) -> None:
        assert plan.spot
        self.context.select(Box(plan.placement.lo, plan.placement.hi))
        face, self._made_at = plan.spot.aim.face, plan.spot
        self._depth_axis = face.axis
        self._deepens_towards = face.outward * (1 if plan.placement.action == "place" else -1)
        self.type_size([])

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
        self.context.select(Box(int3(lo), int3(hi)))

    def type_size(self, voxels: list[int]) -> None:
        """It resizes the selection, about the middle of its base, if there is one."""
        box = self._selection_on_show()
        super().type_size(voxels)
        if box and self.typed:
            old = Placement(Solid(Cuboid()), box.lo, box.hi)
            new = resized_as_typed(old, self.ray.yaw, voxels)
            self.context.select(Box(new.lo, new.hi))
            super().type_size([])

    def nudge(self, by: Int3) -> None:
        if box := self.context.selection:
            self.context.select(Box(shifted(box.lo, by), shifted(box.hi, by)))
        else:
            super().nudge(by)

    def size_text(self) -> str:
        if (box := self._selection_on_show()) is None:
            return super().size_text()
        (right, _), (ahead, _) = facing_axes(self.ray.yaw)
        return describe(*(box.hi[axis] - box.lo[axis] for axis in (right, 1, ahead)))

    def preview(self) -> Preview:
        if box := self._selection_on_show():
            bounds, handle = box.bounds(), self._drag.handle if self._drag else self._handle
            preview = Preview(
                dots=tuple(place_of(each, bounds) for each in HANDLES),
                chosen_dot=place_of(handle, bounds) if handle else None,
            )
        elif self.spot and (plan := self.plan(self.action or "place")):
            bounds = plan.placement.lo, plan.placement.hi
            preview = Preview(outline=bounds, lines=self.spot.guides(*bounds))
        else:
            return Preview()
        return replace(preview, alters=Primitive(*bounds, Cuboid()), blue=True)

    @property
    def _handle(self) -> Handle | None:
        box = self._selection_on_show()
        return handle_at(self.ray, box.bounds()) if box else None

    def _selection_on_show(self) -> Box | None:
        return None if self._start or self.typed else self.context.selection
