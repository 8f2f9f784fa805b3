"""The tools, which of them is in hand, and where it points."""

import time
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from engine.core.coords import Float3, float3
from engine.core.viewpoint import Viewpoint
from game.tools.beam import BeamTool
from game.tools.box import BoxTool
from game.tools.brush import CubeBrush, CylinderBrush, SphereBrush
from game.tools.context import MODES, SNAPS, Action, ToolContext
from game.tools.cylinder import CylinderTool
from game.tools.paste import PasteTool
from game.tools.ramp import RampTool
from game.tools.roof import RoofTool
from game.tools.room import RoomTool
from game.tools.select import SelectTool
from game.tools.tool import Tool

T = TypeVar("T")
BRUSHES: tuple[type[Tool], ...] = (SphereBrush, CubeBrush, CylinderBrush)
SHAPES: tuple[type[Tool], ...] = (BoxTool, RoomTool, BeamTool, CylinderTool, RampTool, RoofTool)
TOOLS: tuple[type[Tool], ...] = (*BRUSHES, *SHAPES, SelectTool, PasteTool)
_LONGEST_WAIT_S = 1.5  # any later, and a click would land where the player no longer expects it


@dataclass
class _Click:
    """One that waits for the voxels it points at, which are seldom more than two frames away."""

    action: Action
    made_at: float
    held: bool = True


def following(options: tuple[T, ...], current: object) -> T:
    """The next in a ring, or the first if `current` is not in it."""
    index = options.index(current) + 1 if current in options else 0
    return options[index % len(options)]


class Toolbox:
    def __init__(self, context: ToolContext, last_used: str) -> None:
        self.context = context
        self.tools = {kind: kind(context) for kind in TOOLS}
        kept = (kind for kind in TOOLS if kind is not PasteTool)  # the clipboard is not saved
        self.tool = self.tools[next((kind for kind in kept if kind.name == last_used), TOOLS[0])]
        self._builder = self.tool if self.tool.uses_material else self.tools[TOOLS[0]]
        self._waiting: _Click | None = None

    def take(self, kind: type[Tool]) -> None:
        self.cancel()
        ray, self.tool = self.tool.ray, self.tools[kind]
        self._builder = self.tool if self.tool.uses_material else self._builder
        self.tool.point(ray)

    def take_builder(self) -> None:
        """Put a paste or a selection away, for the last tool that used a material."""
        if self.tool is not self._builder:
            self.take(type(self._builder))

    def point(self, ray: Viewpoint) -> None:
        tool = self.tool
        tool.point(ray)
        self.context.voxels.load_along(ray.eye, float3(tool.sight * way for way in ray.direction))
        if tool.aim:
            self.context.editor.anticipate(tool.aim.voxel)
        if (click := self._waiting) and time.monotonic() > click.made_at + _LONGEST_WAIT_S:
            self._waiting = None
            self.context.say("That part of the world is still loading")
        elif click and tool.sure:
            self._waiting = None
            self.press(click.action)
            if not click.held:
                self.release()

    def look_away(self, eye: Float3) -> None:
        self.cancel()
        self.context.voxels.load_along(eye, (0, 0, 0))
        self.tool.aim, self.tool.sure = None, True

    def press(self, action: Action) -> None:
        if self.tool.action:
            self.cancel()  # the other button calls a drag off
        elif not self.tool.sure:
            self._waiting = _Click(action, time.monotonic())
        elif self.tool.aim is None:
            self.context.say("Nothing in reach")
        else:
            self.tool.press(action)

    def release(self) -> None:
        if self._waiting:
            self._waiting.held = False
        self.tool.release()

    def cancel(self) -> None:
        self._waiting = None
        self.tool.cancel()

    def next_brush(self) -> None:
        self.take(following(BRUSHES, type(self.tool)))

    def next_shape(self) -> None:
        self.take(following(SHAPES, type(self.tool)))

    def next_mode(self) -> None:
        self.context.mode = following(MODES, self.context.mode)

    def next_snap(self) -> None:
        self.context.snap = following(SNAPS, self.context.snap)

    def undo(self) -> None:
        self.cancel()
        self.context.editor.undo(partial(self._say_if_no_step, "undo"))

    def redo(self) -> None:
        self.cancel()
        self.context.editor.redo(partial(self._say_if_no_step, "redo"))

    def _say_if_no_step(self, verb: str, moved: bool) -> None:
        if not moved:
            self.context.say(f"Nothing to {verb}")
