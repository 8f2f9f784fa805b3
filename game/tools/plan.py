"""Something that a tool is about to build, and what is remembered of it once it is built."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from engine.building.forms import Action
from engine.building.placement import EditOptions, Placement
from engine.core.coords import int3
from engine.core.errors import Refusal
from engine.editing.orientation import Orientation
from engine.editing.shapes import Box
from engine.state.change import Label, Stroke
from engine.state.history import Step
from game.tools.aim import quarter_turns
from game.tools.spot import Spot

_PAST_TENSES = {"dig": "dug", "paint": "painted", "smooth": "smoothed"}


@dataclass(frozen=True)
class Plan:
    name: str
    placement: Placement
    spot: Spot | None = None  # where it was set down
    moved_from: Box | None = None  # for a move: the box that is emptied when it is built
    refit: Callable[[Placement, Spot], Placement] | None = None  # when it is carried to a new spot


class PickedUp(NamedTuple):
    """An edit that has taken a build out of the world. Building it again joins its undo step."""

    options: EditOptions  # as it was built
    label: Label
    stroke: Stroke
    without_it: Step  # the chunks as they were before the build


class Built(NamedTuple):
    """A recent build, which can be picked up or repeated."""

    plan: Plan
    options: EditOptions
    label: Label  # of its undo step
    picked_up: PickedUp | None = None


def problem_with(placement: Placement) -> str:
    """Why the engine would refuse it; empty if it would not."""
    try:
        placement.check()
    except Refusal as refusal:
        return str(refusal)
    return ""


def label_of(name: str, action: Action, size: str) -> Label:
    """An undo step's name, with a detail like "dug, 20 cm"."""
    return Label(name, ", ".join(filter(None, (_PAST_TENSES.get(action), size))))


def resized_as_typed(placement: Placement, yaw: float, voxels: list[int]) -> Placement:
    """Given a width and a height as the player sees it, and a depth unless that stays."""
    facing = Orientation(quarter_turns(yaw))
    depth = facing.size(placement.size)[2]
    return placement.resized(facing.size(int3([*voxels, depth][:3])))
