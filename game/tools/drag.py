"""Tools that fill a box: dragged out over a surface, or of a known size and set down by a click."""

import math
from dataclasses import replace

from engine.building.forms import Action, Form
from engine.building.placement import Placement
from engine.core.boxes import size_of
from engine.core.coords import Int3, int3, shifted
from engine.core.viewpoint import Viewpoint
from engine.editing.orientation import Orientation
from game.tools.aim import aim_at_plane, box_of
from game.tools.context import ToolContext
from game.tools.plan import Plan
from game.tools.preview import Preview, preview_of
from game.tools.sizes import check_typed_box, describe, stepped
from game.tools.spot import SNAP_ANGLE, Spot
from game.tools.tool import TURN_AND_FLIP, WHEEL, Keys, Tool

_TYPED_HINT = "{place} builds it, and {dig} digs it out. {smaller bigger} drops the typed size"


class DragTool(Tool):
    hint = "Drag over a surface, or press {type_size} and type a size"
    size_prompt = "Width × height × depth in cm, or nothing to drag again"
    measures_faces = True
    usual_depth = 10  # voxels
    depth_word = "deep"
    turns = False  # whether the turn and flip keys are for the shape, not for its material
    lies_lengthwise = False  # whether its own x is along the longer side of its box

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.depth = self.usual_depth
        self.typed: Int3 | None = None  # to the player's right, up, and ahead
        self._quarters, self._flipped = 0, False
        self._start: Spot | None = None

    def form(self, spot: Spot, size: Int3) -> Form:
        """`size` is along the world's axes."""
        raise NotImplementedError

    def click_size(self, spot: Spot) -> Int3 | None:
        """The size of what a click sets down, if it sets down anything."""
        return self.typed

    def drag_depth(self, spot: Spot, size: Int3) -> int:
        """How far a dragged box reaches from the face, given the size of the rectangle on it."""
        return self.depth

    def finish(self, plan: Plan) -> None:
        self.context.build(plan)

    def key_help(self) -> Keys:
        keys = {
            "place": "Build",
            "dig": "Dig out",
            WHEEL: "Depth" if self.depth_word == "deep" else "Height",
            "type_size": "Type a size",
            TURN_AND_FLIP: "Turn, flip" if self.turns else "Turn the material",
            "hold": "Hold, to adjust",
        }
        if self.context.built:
            keys |= {"pick_up": "Pick up the last", "repeat": "Repeat it"}
        return keys

    def point(self, ray: Viewpoint) -> None:
        if self._start is None:
            super().point(ray)
        else:
            self.ray, self.aim = ray, aim_at_plane(self._start.aim.face, ray) or self.aim
            self.spot = replace(self._start, aim=self.aim) if self.aim else None

    def press(self, action: Action) -> None:
        self.action, self._start = action, self.spot
        if self.typed:
            self.release()

    def release(self) -> None:
        if self.action and (plan := self.plan()):
            self.finish(plan)
        self.cancel()

    def cancel(self) -> None:
        self.action = self._start = None

    def scroll(self, by: int) -> None:
        if self.typed:
            self.type_size([])
            self.context.say("Back to dragging")
        else:
            self.depth = stepped(self.depth, by)

    def turn(self) -> None:
        if self.turns:
            self._quarters = (self._quarters + 1) % 4
        else:
            super().turn()

    def flip(self) -> None:
        if self.turns:
            self._flipped = not self._flipped
        else:
            super().flip()

    def type_size(self, voxels: list[int]) -> None:
        check_typed_box(voxels)
        self.typed = int3([*voxels, self.depth][:3]) if voxels else None
        self.hint = _TYPED_HINT if voxels else type(self).hint

    def plan(self, action: Action | None = None) -> Plan | None:
        if (end := self.spot) is None:
            return None
        start, action = self._start or end, action or self.action or self.context.mode
        outward = action == "place" or (action == "dig" and self.context.plane is not None)
        moved = math.dist(start.aim.voxel, end.aim.voxel) > 2 + start.aim.distance * SNAP_ANGLE
        if not moved and (own_size := self.click_size(start)):
            placement = self._clicked(start, own_size, outward)
        else:
            placement = self._dragged(start, end, outward)
        return Plan(self.name, replace(placement, action=action, on_ground=start.on_ground), start)

    def preview(self) -> Preview:
        if (plan := self.plan()) is None:
            return Preview()
        preview = preview_of(plan.placement, self.spot)
        if preview.adds and not self.action and (pit := self.plan("dig")):
            return replace(preview, alters=preview_of(pit.placement, None).alters)
        return preview

    def size_text(self) -> str:
        plan = self.plan()
        if plan and plan.spot and (self._start or self.click_size(plan.spot)):
            facing = Orientation(plan.spot.quarters + self._quarters * (not self._start))
            size = describe(*facing.size(plan.placement.size))
        elif self.typed:
            size = describe(*self.typed)
        else:
            size = f"{describe(self.depth)} {self.depth_word}"
        turned = [f"turned {90 * self._quarters}°"] if self._quarters else []
        flipped = ["flipped"] if self._flipped else []
        return ", ".join([size, *turned, *flipped])

    def problem(self) -> str:
        sized = self._start or (self.spot and self.click_size(self.spot))
        return super().problem() if sized else ""

    def _clicked(self, spot: Spot, own_size: Int3, outward: bool) -> Placement:
        size = Orientation(spot.quarters + self._quarters).size(own_size)
        lo = spot.anchor(size, outward)
        sideways = self.lies_lengthwise and own_size[2] > own_size[0]
        return self._placed(spot, lo, shifted(lo, size), spot.quarters + sideways)

    def _dragged(self, start: Spot, end: Spot, outward: bool) -> Placement:
        grid, axis = start.grid, start.aim.face.axis
        ends = zip(start.corner(), end.corner(), strict=True)
        spans = [(min(e) // grid * grid, (max(e) // grid + 1) * grid) for e in ends]
        size = int3(b - a for a, b in spans)
        spans[axis] = start.depth_span(self.drag_depth(start, size), outward)
        quarters = int(size[0] <= size[2]) if self.lies_lengthwise else start.quarters
        return self._placed(start, *box_of(spans), quarters)

    def _placed(self, spot: Spot, lo: Int3, hi: Int3, quarters: int) -> Placement:
        form = self.form(spot, size_of(lo, hi))
        orientation = Orientation().turned(quarters + self._quarters)
        if self._flipped:
            orientation = orientation.flipped(orientation.axis(form.flip_axis))
        return Placement(form, lo, hi, orientation)
