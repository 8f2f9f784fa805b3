"""The tools, which of them is in hand, and where it points."""

import math
import time
from dataclasses import dataclass

from engine.building.forms import Action
from engine.core.coords import Float3, Int3, float3, int3
from engine.core.errors import Refusal
from engine.core.viewpoint import Viewpoint
from game.tools import undo
from game.tools.adjust import AdjustTool
from game.tools.aim import relative_to
from game.tools.context import MODES, SNAPS, ToolContext
from game.tools.drag import DragTool
from game.tools.paste import PasteTool
from game.tools.plan import PickedUp, Plan
from game.tools.registry import TOOLS, Group, tools_in
from game.tools.sizes import following
from game.tools.tool import Tool

_LONGEST_WAIT_S = 1.5  # any later, and a click would land where the player no longer expects it
_STILL = 0.03  # radians: the aim has not left an edit while it is this near
_BUILDERS = Group.BRUSH, Group.SHAPE, Group.PART
_TEMPORARY = Group.REPEAT, Group.HIDDEN  # the tool before one of these comes back after it


@dataclass
class _Click:
    """A click that is put off until what it points at has been read, usually in two frames."""

    action: Action
    made_at: float
    held: bool = True


class Toolbox:
    def __init__(self, context: ToolContext, last_used: str) -> None:
        self.context = context
        self.tools = {kind: kind(context) for kind in TOOLS}
        first = next(iter(TOOLS))
        restorable = {kind.name: kind for kind, group in TOOLS.items() if group not in _TEMPORARY}
        kind = restorable.get(last_used, first)
        self.tool = self.tools[kind]
        self.tool.taken()
        self._builder = kind if TOOLS[kind] in _BUILDERS else first
        self._previous = kind  # the tool to go back to from one that is done
        self.picking_up = False  # until the build is out of the world, and held
        self._waiting: _Click | None = None
        self._edited_from = self.tool.ray

    @property
    def holding(self) -> AdjustTool | None:
        return self.tool if isinstance(self.tool, AdjustTool) else None

    def take(self, kind: type[Tool]) -> None:
        self.cancel()
        self.tool.put_away()
        ray, self.tool = self.tool.ray, self.tools[kind]
        if TOOLS[kind] in _BUILDERS:
            self._builder = kind
        if TOOLS[kind] not in _TEMPORARY or kind is PasteTool:  # a held paste goes back to pasting
            self._previous = kind
        self.context.just_edited = False
        self.tool.taken()
        self.tool.point(ray)

    def take_named(self, name: str) -> None:
        self.take(next(kind for kind in self.tools if kind.name == name))

    def take_next(self, group: Group) -> None:
        self.take(following(tools_in(group), type(self.tool)))

    def take_builder(self) -> None:
        """Go back to the last tool that built with a material, unless this one uses it."""
        if not (self.tool.uses_material or self.holding):
            self.take(self._builder)

    def hold(self, plan: Plan, picked_up: PickedUp | None = None) -> None:
        self.take(AdjustTool)
        assert self.holding
        self.holding.hold(plan, picked_up)

    def point(self, ray: Viewpoint) -> None:
        """Call in each frame in which the player can build."""
        context = self.context
        if self.tool.done:
            just_edited = context.just_edited  # which `take` would clear
            self.take(self._previous)
            context.just_edited = just_edited
        tool = self.tool
        tool.point(ray)
        self._notice_aim_leaving_edit(ray)
        context.voxels.load_along(ray.eye, float3(tool.ray_length * way for way in ray.direction))
        if tool.aim:
            context.editor.anticipate(tool.aim.voxel)
        self._retry_waiting_click()

    def look_away(self, eye: Float3) -> None:
        """Aim at nothing, for a frame in which the player cannot build."""
        self.cancel()
        self.context.voxels.load_along(eye, (0, 0, 0))
        self.tool.look_away()

    def press(self, action: Action) -> None:
        if self.tool.action:
            self.cancel()  # pressing the other button cancels a drag
        elif not self.tool.aim_ready:
            self._waiting = _Click(action, time.perf_counter())
        elif not self.tool.has_target:
            self.context.say(self.tool.no_target)
        else:
            try:
                self.tool.press(action)
            except Refusal as refusal:
                self.context.say(str(refusal))

    def release(self) -> None:
        if self._waiting:
            self._waiting.held = False
        self.tool.release()

    def cancel(self) -> None:
        self._waiting = None
        self.tool.cancel()

    def escape(self) -> bool:
        """Cancel a drag, or else whatever the tool has begun. Returns whether there was any."""
        if self.tool.action:
            self.cancel()
        elif isinstance(self.tool, PasteTool):
            self.take_builder()
        else:
            return self.tool.escape()
        return True

    def nudge(self, way: Int3) -> None:
        """To the player's right, up and ahead, by a step of the snapping grid."""
        by = relative_to(self.tool.ray.yaw, way)
        self.tool.nudge(int3(n * self.context.snap for n in by))

    def next_mode(self) -> None:
        self.context.mode = following(MODES, self.context.mode)

    def next_snap(self) -> None:
        self.context.snap = following(SNAPS, self.context.snap)

    def may_edit(self) -> bool:
        """False, with a notice, while something that was picked up or is being moved is held."""
        waits = self.picking_up or bool(self.holding and self.holding.is_from_the_world)
        if waits:
            self.context.say("First build what you are holding, or let it go with Esc")
        return not waits

    def undo(self) -> None:
        """With a ghost in hand, or being dragged out, that is let go instead."""
        if self.holding or (isinstance(self.tool, DragTool) and self.tool.action):
            self.escape()
        else:
            self.move_in_history(-1)

    def redo(self) -> None:
        self.move_in_history(1)

    def move_in_history(self, steps: int) -> None:
        """Redo some steps, or undo them if the number is negative."""
        if not self.may_edit():
            return
        self.cancel()
        self.context.just_edited = True
        undo.move_in_history(self.context, steps, self.tool.ray)

    def _notice_aim_leaving_edit(self, ray: Viewpoint) -> None:
        """The preview is hidden after an edit, and comes back when the aim moves on."""
        length = self.tool.ray_length
        if self.tool.action or not self.context.just_edited:
            self._edited_from = ray
        elif math.dist(ray.ahead(length), self._edited_from.ahead(length)) > _STILL * length:
            self.context.just_edited = False

    def _retry_waiting_click(self) -> None:
        if (click := self._waiting) is None:
            return
        if time.perf_counter() > click.made_at + _LONGEST_WAIT_S:
            self._waiting = None
            self.context.say("That part of the world is still loading")
        elif self.tool.aim_ready:
            self._waiting = None
            self.press(click.action)
            if not click.held:
                self.release()
