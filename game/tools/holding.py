"""The ways in which a ghost comes to be held: from a tool, a selection, or the last thing built."""

from engine.building.forms import Form
from engine.core.errors import Refusal
from engine.core.progress import Progress
from engine.state.change import Change, Label, Stroke
from engine.state.history import Step
from game.tools.doors import SWING
from game.tools.plan import PickedUp, Plan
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
    """Take the last thing built out of the world, and hold it."""
    context, state = toolbox.context, toolbox.context.state
    if toolbox.holding or toolbox.picking_up:
        return
    remembered = list(context.built)
    taken: tuple[Plan, PickedUp] | None = None

    def take_out(progress: Progress) -> Change:
        nonlocal taken
        # A door that was built and then tried out can still be picked up.
        steps = 2 if state.history.label() is SWING else 1
        built = next((b for b in remembered if b.label is state.history.label(steps)), None)
        if built is None:
            raise Refusal("only a shape, a part or a paste can be picked up, as the last step")
        newest_first = [state.history.step_to_undo(back + 1) for back in range(steps)]
        if built.picked_up:  # so its own step began with an earlier copy of it in the world
            newest_first.append(built.picked_up.without_it)
        without_it = Step()
        for step in filter(None, newest_first):
            without_it.chunks.update(step.chunks)
            without_it.motion.update(step.motion)
        picked_up = PickedUp(
            built.options, Label(built.plan.name, "adjusted"), Stroke(), without_it
        )
        change = state.revert(without_it, picked_up.stroke, picked_up.label, progress)
        taken = built.plan, picked_up
        return change

    def hold_it(_: None) -> None:
        toolbox.picking_up = False
        if taken:
            plan, picked_up = taken
            if isinstance(plan.placement.form, Form):
                context.take_material(picked_up.options.material)
                context.rotation = picked_up.options.rotation
            toolbox.hold(plan, picked_up)

    toolbox.picking_up = True
    context.editor.change(take_out)
    context.editor.run(lambda: None, hold_it)  # even if that is refused
