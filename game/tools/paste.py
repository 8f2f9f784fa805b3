"""The paste tool: sets the clipboard, or a stamp, down on a surface."""

from dataclasses import replace

from engine.building.forms import Action
from engine.building.placement import Placement
from engine.core.coords import shifted, with_axis
from engine.editing.clipboard import Clip
from engine.editing.orientation import UPRIGHT, Orientation
from game.tools.aim import facing_axes, quarter_turns
from game.tools.context import ToolContext
from game.tools.plan import Plan
from game.tools.preview import Preview, preview_of
from game.tools.sizes import describe
from game.tools.spot import Spot
from game.tools.tool import TURN_AND_FLIP, WHEEL, Keys, Tool


def _refit(placement: Placement, spot: Spot) -> Placement:
    return spot.clear_of_walls(placement)


class PasteTool(Tool):
    name = "Paste"
    hint = "{place} sets it down, and Esc puts it away"
    uses_material = False
    measures_faces = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.lift = 0  # voxels
        self._orientation = UPRIGHT
        self._clip: Clip | None = None  # the one that the lift and the orientation were chosen for

    def key_help(self) -> Keys:
        return {
            "place": "Set it down",
            WHEEL: "Sink, lift",
            TURN_AND_FLIP: "Turn, flip",
            "hold": "Hold, to adjust",
            "pick_up": "Pick up the last",
            "repeat": "Repeat the last",
        }

    def taken(self) -> None:
        if self.context.clipboard is not self._clip:
            self._clip, self._orientation, self.lift = self.context.clipboard, UPRIGHT, 0
        self.name = self.context.clipboard_name or PasteTool.name

    def plan(self) -> Plan | None:
        if self.spot is None or self._clip is None:
            return None
        orientation = self._orientation.turned(self._facing)
        size, face = orientation.size(self._clip.size), self.spot.aim.face
        lift = with_axis((0, 0, 0), face.axis, self.lift * face.outward)
        lo = shifted(self.spot.anchor(size), lift)
        placement = Placement(
            self._clip, lo, shifted(lo, size), orientation, on_ground=self.spot.on_ground
        )
        plan = Plan(self.name, placement, self.spot)
        if self.context.clipboard_name:  # furniture stops at walls
            return replace(plan, placement=_refit(placement, self.spot), refit=_refit)
        return plan

    def press(self, action: Action) -> None:
        if plan := self.plan():
            self.context.build(plan)

    def scroll(self, by: int) -> None:
        self.lift += by * self.context.snap

    def turn(self) -> None:
        self._orientation = self._orientation.turned()

    def flip(self) -> None:
        (axis, _), _ = facing_axes(self.ray.yaw - 90 * self._facing)
        self._orientation = self._orientation.flipped(axis)

    def preview(self) -> Preview:
        plan = self.plan()
        return preview_of(plan.placement, plan.spot) if plan else Preview()

    def size_text(self) -> str:
        if self._clip is None:
            return "nothing copied"
        facing = Orientation(
            self._orientation.quarters + self._facing + quarter_turns(self.ray.yaw)
        )
        size = describe(*facing.size(self._clip.size))
        lift = f"{'up' if self.lift > 0 else 'down'} {describe(abs(self.lift))}"
        return f"{size}, {lift}" if self.lift else size

    @property
    def _facing(self) -> int:
        """A stamp turns to face the player, as it did whoever saved it. A copy does not."""
        if not self.context.clipboard_name:
            return 0
        return self.spot.quarters if self.spot else quarter_turns(self.ray.yaw)
