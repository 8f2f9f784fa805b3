"""The tools, which of them is in hand, and where it points."""

import time
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from engine.core.coords import Float3, float3
from engine.core.viewpoint import Viewpoint
from game.tools.context import MODES, SNAPS, ToolAction, ToolContext
from game.tools.registry import TOOLS, Group, tools_in
from game.tools.tool import Tool

T = TypeVar("T")
_LONGEST_WAIT_S = 1.5  # any later, and a click would land where the player no longer expects it


@dataclass
class _Click:
    """A click that is put off until the voxels it points at have loaded, usually in two frames."""

    action: ToolAction
    made_at: float
    held: bool = True


def following(options: tuple[T, ...], current: object) -> T:
    """The option after `current`, wrapping round; or the first if `current` is not one of them."""
    index = options.index(current) + 1 if current in options else 0
    return options[index % len(options)]


class Toolbox:
    def __init__(self, context: ToolContext, last_used: str) -> None:
        self.context = context
        self.tools = {kind: kind(context) for kind in TOOLS}
        first = next(iter(TOOLS))
        restorable = {kind.name: kind for kind, group in TOOLS.items() if group is not Group.HIDDEN}
        self.tool = self.tools[restorable.get(last_used, first)]
        self._builder = self.tool if self.tool.uses_material else self.tools[first]
        self._waiting: _Click | None = None

    def take(self, kind: type[Tool]) -> None:
        self.cancel()
        ray, self.tool = self.tool.ray, self.tools[kind]
        self._builder = self.tool if self.tool.uses_material else self._builder
        self.tool.point(ray)

    def take_named(self, name: str) -> None:
        self.take(next(kind for kind in self.tools if kind.name == name))

    def take_builder(self) -> None:
        """Go back from pasting or selecting to the last tool that used a material."""
        if self.tool is not self._builder:
            self.take(type(self._builder))

    def point(self, ray: Viewpoint) -> None:
        tool = self.tool
        tool.point(ray)
        self.context.voxels.load_along(ray.eye, float3(tool.sight * way for way in ray.direction))
        if tool.aim:
            self.context.editor.anticipate(tool.aim.voxel)
        if (click := self._waiting) and time.perf_counter() > click.made_at + _LONGEST_WAIT_S:
            self._waiting = None
            self.context.say("That part of the world is still loading")
        elif click and tool.sure:
            self._waiting = None
            self.press(click.action)
            if not click.held:
                self.release()

    def look_away(self, eye: Float3) -> None:
        """Aim at nothing, for a frame in which the player cannot build."""
        self.cancel()
        self.context.voxels.load_along(eye, (0, 0, 0))
        self.tool.aim, self.tool.sure = None, True

    def press(self, action: ToolAction) -> None:
        if self.tool.action:
            self.cancel()  # pressing the other button cancels a drag
        elif not self.tool.sure:
            self._waiting = _Click(action, time.perf_counter())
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
        self.take(following(tools_in(Group.BRUSH), type(self.tool)))

    def next_shape(self) -> None:
        self.take(following(tools_in(Group.SHAPE), type(self.tool)))

    def next_element(self) -> None:
        self.take(following(tools_in(Group.ELEMENT), type(self.tool)))

    def next_mode(self) -> None:
        self.context.mode = following(MODES, self.context.mode)

    def next_snap(self) -> None:
        self.context.snap = following(SNAPS, self.context.snap)

    def undo(self) -> None:
        self.cancel()
        self.context.editor.change(
            self.context.editor.state.undo, partial(self._say_if_no_step, "undo")
        )

    def redo(self) -> None:
        self.cancel()
        self.context.editor.change(
            self.context.editor.state.redo, partial(self._say_if_no_step, "redo")
        )

    def _say_if_no_step(self, verb: str, moved: object) -> None:
        if not moved:
            self.context.say(f"Nothing to {verb}")
