"""Holds a ghost in place, to be nudged, resized and turned before it is built."""

from dataclasses import replace

from engine.building.forms import Action, Form
from engine.building.placement import Placement
from engine.core.coords import Int3, int3, shifted
from engine.core.viewpoint import Viewpoint
from engine.editing.orientation import Orientation
from engine.editing.profiles import Cuboid, Primitive
from engine.editing.shapes import Box
from game.tools.aim import facing_axes, quarter_turns
from game.tools.context import ToolContext
from game.tools.handles import HANDLES, BoxDrag, HandleDrag, handle_at, place_of
from game.tools.plan import PickedUp, Plan, resized_as_typed
from game.tools.preview import Preview, preview_of
from game.tools.sizes import check_typed_box, describe
from game.tools.spot import Spot
from game.tools.tool import LIFT, NUDGE, TURN_AND_FLIP, WHEEL, Keys, Tool


def _brought_to(plan: Plan, spot: Spot) -> Plan:
    """The plan, set down at another spot. From one wall to another, it turns to suit."""
    placement = plan.placement
    if plan.spot and plan.spot.on_wall and spot.on_wall:
        placement = placement.turned(spot.quarters - plan.spot.quarters)
    corner = spot.anchor(placement.size, placement.action == "place")
    placement = placement.moved(shifted(corner, placement.lo, -1))
    placement = replace(placement, on_ground=spot.on_ground)
    if plan.refit:
        placement = plan.refit(placement, spot)
    return replace(plan, spot=spot, placement=placement)


class AdjustTool(Tool):
    name = "Holding"
    hint = "Drag a dot to resize it, or its side to slide it. {place} builds it, Esc lets it go"
    size_prompt = "Width × height × depth in cm"
    measures_faces = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.held: Plan | None = None
        self._picked_up: PickedUp | None = None
        self._drag: HandleDrag | BoxDrag | None = None

    @property
    def has_target(self) -> bool:
        return True

    @property
    def done(self) -> bool:
        return self.held is None

    @property
    def is_from_the_world(self) -> bool:
        """Whether other edits must wait until it is built or let go."""
        return bool(self.held and (self._picked_up or self.held.moved_from))

    def hold(self, plan: Plan, picked_up: PickedUp | None = None) -> None:
        self.held, self._picked_up = plan, picked_up
        self.uses_material = isinstance(plan.placement.form, Form)

    def key_help(self) -> Keys:
        return {
            "place": "Build it",
            "dig": "Drag it, or a dot",
            NUDGE: f"Nudge by {describe(self.context.snap)}",
            LIFT: "Up, down",
            WHEEL: "Down, up",
            "type_size": "Type a size",
            TURN_AND_FLIP: "Turn, flip",
            "delete": "Dig it out instead" if self._digs else "Throw it away",
            "snap": "Size of a nudge",
        }

    def point(self, ray: Viewpoint) -> None:
        super().point(ray)
        self.aim_ready = True  # the ghost does not depend on the aim
        if not (self.held and self.action):
            return
        placement, spots = self.held.placement, (self.held.spot, self.spot)
        if isinstance(self._drag, HandleDrag):
            lo, hi = self._drag.box(ray, self.context.snap, spots)
            self._change(replace(placement, lo=lo, hi=hi))
        elif self._drag:
            corner = self._drag.low_corner(ray, self.context.snap, spots) or placement.lo
            self._change(placement.moved(shifted(corner, placement.lo, -1)))
        elif spot := self.spot:
            self.held = _brought_to(self.held, spot)

    def press(self, action: Action) -> None:
        if self.held is None:
            return
        box = self.held.placement.lo, self.held.placement.hi
        if action != "dig":
            self.confirm()
        elif handle := handle_at(self.ray, box):
            self.action, self._drag = action, HandleDrag(handle, box, self.ray)
        else:  # beside the ghost, which then comes to the aim
            self.action, self._drag = action, BoxDrag.at(self.ray, box)
            self.point(self.ray)

    def confirm(self, action: Action | None = None) -> None:
        """Build it, with its own action unless another is given. If refused, it stays in hand."""
        if self.held is None:
            return
        placement = replace(self.held.placement, action=action or self.held.placement.action)
        if not self.context.build(replace(self.held, placement=placement), self._picked_up):
            return
        if self.held.moved_from:
            self.context.select(Box(placement.lo, placement.hi))
        self.held = self._picked_up = None

    def delete(self) -> None:
        if self._digs:
            self.confirm("dig")
        else:
            self.held = self._picked_up = None

    def escape(self) -> bool:
        self.put_away()
        return True

    def put_away(self) -> None:
        if self._picked_up:
            self.context.put_back(self._picked_up)
        self.held = self._picked_up = None

    def scroll(self, by: int) -> None:
        self.nudge((0, by * self.context.snap, 0))

    def nudge(self, by: Int3) -> None:
        if self.held:
            self._change(self.held.placement.moved(by))

    def turn(self) -> None:
        if self.held:
            self._change(self.held.placement.turned())

    def flip(self) -> None:
        if self.held:
            placement = self.held.placement
            (axis, _), _ = facing_axes(self.ray.yaw)
            if isinstance(placement.form, Form):
                axis = placement.orientation.axis(placement.form.flip_axis)
            self._change(placement.flipped(axis))

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) == 1 and self.held and not self.uses_material:  # a height, in proportion
            size = self._facing.size(self.held.placement.size)
            voxels = [max(round(side * voxels[0] / size[1]), 1) for side in size]
        check_typed_box(voxels)
        if self.held and voxels:
            resized = resized_as_typed(self.held.placement, self.ray.yaw, voxels)
            resized.check()
            self._change(self._against_its_face(resized))

    def plan(self) -> Plan | None:
        return self.held

    def preview(self) -> Preview:
        if (held := self.held) is None:
            return Preview()
        preview, box = preview_of(held.placement, held.spot), (held.placement.lo, held.placement.hi)
        dragged = self._drag.handle if self.action and isinstance(self._drag, HandleDrag) else None
        handle = dragged if self.action else handle_at(self.ray, box)
        source = held.moved_from
        return replace(
            preview,
            alters=Primitive(source.lo, source.hi, Cuboid()) if source else preview.alters,
            dots=tuple(place_of(each, box) for each in HANDLES),
            chosen_dot=place_of(handle, box) if handle else None,
            stays=True,
        )

    def size_text(self) -> str:
        if self.held is None:
            return ""
        return f"{self.held.name}, {describe(*self._facing.size(self.held.placement.size))}"

    @property
    def _digs(self) -> bool:
        """Whether Delete digs the ghost's shape out of the world, or just throws it away."""
        return self.uses_material and not self._picked_up

    @property
    def _facing(self) -> Orientation:
        return Orientation(quarter_turns(self.ray.yaw))

    def _against_its_face(self, resized: Placement) -> Placement:
        """It keeps the side that touched a wall, a floor or a ceiling where that was."""
        assert self.held
        if self.held.spot is None:
            return resized
        old, face, by = self.held.placement, self.held.spot.aim.face, [0, 0, 0]
        if old.hi[face.axis] == face.level:
            by[face.axis] = face.level - resized.hi[face.axis]
        elif old.lo[face.axis] == face.level:
            by[face.axis] = face.level - resized.lo[face.axis]
        return resized.moved(int3(by))

    def _change(self, placement: Placement) -> None:
        assert self.held
        self.held = replace(self.held, placement=placement)
