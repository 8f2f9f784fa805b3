"""The ways in which a ghost comes to be held: from a tool, a selection, or the last thing built."""

from functools import partial

from engine.core.errors import Refusal
from engine.core.progress import Progress
from engine.editing.clipboard import Clip
from engine.state.change import Change
from game.tools.context import Built, Plan
from game.tools.doors import SWING
from game.tools.select import SelectTool
from game.tools.selection import copy_in_place
from game.tools.toolbox import Toolbox


def hold(toolbox: Toolbox) -> None:
    tool, context = toolbox.tool, toolbox.context
    if toolbox.holding:
        return
    if not isinstance(tool, SelectTool) and (plan := tool.plan()):
        toolbox.hold(plan)
    elif isinstance(tool, SelectTool) and (box := context.selection):
        copy_in_place(context, lambda copy: toolbox.hold(Plan("Move", copy, moved_from=box)))
    else:
        context.say("Nothing to hold: point a shape or a stamp at a surface, or select something")


def pick_up(toolbox: Toolbox) -> None:
    """Undo the last thing built, and hold it. Letting it go redoes it."""
    context, state = toolbox.context, toolbox.context.state
    if toolbox.holding:
        return
    remembered, found = list(context.built), list[Built]()

    def undo(progress: Progress) -> Change | None:
        undos = 2 if state.history.label() is SWING else 1  # trying a door out is in nobody's way
        label = state.history.label(undos)
        found.extend(built for built in remembered if built.label is label)
        if not found:
            raise Refusal("only a shape, a part or a paste can be picked up, as the last step")
        return [state.undo(progress) for _ in range(undos)][-1]

    def redo(progress: Progress) -> Change | None:
        return state.redo(progress) if state.history.label(0) is found[0].label else None

    def undone(_: object) -> None:
        plan, options, _ = found[0]
        if not isinstance(plan.placement.form, Clip):
            context.take_material(options.material)
            context.rotation = options.rotation
        toolbox.hold(plan, partial(context.editor.change, redo))

    context.editor.change(undo, undone)
