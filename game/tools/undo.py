"""Undo and redo, which say what they did and where."""

import math

from engine.core.coords import VOXELS_PER_M, Float3
from engine.core.errors import Refusal
from engine.core.progress import Progress
from engine.core.viewpoint import Viewpoint
from engine.state.change import Change
from game.tools.context import ToolContext

_SIDES = ("ahead", "to your right", "behind you", "to your left")


def _whereabouts(place: Float3, view: Viewpoint) -> str:
    way = Viewpoint.towards(view.eye, place)
    side = _SIDES[round((way.yaw - view.yaw) / 90) % 4]
    if abs(way.pitch) > 60:
        side = "above you" if way.pitch > 0 else "below you"
    return f"{max(round(math.dist(place, view.eye) / VOXELS_PER_M), 1):,} m {side}"


def move_in_history(context: ToolContext, steps: int, view: Viewpoint) -> None:
    """Redo some steps, or undo them if the number is negative."""
    state, verb = context.state, "Redid" if steps > 0 else "Undid"
    names: list[str] = []

    def step(progress: Progress) -> Change | None:
        label = state.history.label(0 if steps > 0 else 1)
        change = state.redo(progress) if steps > 0 else state.undo(progress)
        if change:
            names.append(label.name)
        elif not names:
            raise Refusal(f"Nothing to {'redo' if steps > 0 else 'undo'}")
        return change

    def tell(change: Change | None) -> None:
        place = change.nearest_to(view.eye) if change else None
        what = names[-1] if abs(steps) == 1 else f"{len(names)} steps, as far as {names[-1]}"
        context.say(f"{verb}: {what}" + (f", {_whereabouts(place, view)}" if place else ""))

    for _ in range(abs(steps) - 1):
        context.editor.change(step)
    if steps:
        context.editor.change(step, tell)
