"""What all tools share: the material, the mode, the modifiers, and the way to the world."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from engine.building.forms import Action, Form
from engine.building.placement import EditOptions, Placement, Symmetry
from engine.content.blocks import Block
from engine.content.palette import own_look
from engine.content.table import block_table
from engine.core.boxes import size_of
from engine.core.coords import Float3, Key
from engine.core.errors import Refusal
from engine.core.progress import Progress
from engine.core.voxel import Array
from engine.editing.clipboard import Clip
from engine.editing.models import Model
from engine.editing.modes import Dig, Edit
from engine.editing.shapes import Box, Shape
from engine.physics.simulation import SWITCH, Physics
from engine.state.change import Change, Label, Stroke
from engine.state.editor import Editor
from engine.state.history import Step
from game.settings.player_state import SavedTools
from game.tools.aim import Plane
from game.tools.lookout import Lookout
from game.tools.sizes import describe
from game.tools.spot import Spot

MODES: tuple[Action, ...] = ("place", "paint", "smooth")  # what the place action can do
SNAPS = (1, 5, 25)  # voxels
_DONE = {"dig": "dug", "paint": "painted", "smooth": "smoothed"}
_MOST_REMEMBERED = 10


@dataclass(frozen=True)
class Plan:
    """Something to build."""

    name: str
    placement: Placement
    spot: Spot | None = None  # where it was set down
    moved_from: Box | None = None  # which building it digs out
    settled: Callable[[Placement, Spot], Placement] | None = None  # fits it to a new spot


class PickedUp(NamedTuple):
    """An edit that has taken a build out of the world. Building it again joins its undo step."""

    options: EditOptions  # as it was built
    label: Label
    stroke: Stroke
    without_it: Step  # what that edit put back


class Built(NamedTuple):
    plan: Plan
    options: EditOptions
    label: Label  # of its undo step
    picked_up: PickedUp | None = None


class LoadedVoxels(Protocol):
    """The world as tools see it. None of this ever waits."""

    @property
    def showing_edit(self) -> bool:
        """Whether an edit is still on its way to the screen."""

    def chunk(self, key: Key) -> Array | None:
        """A chunk's voxels, or None while it is not loaded."""

    def load_along(self, start: Float3, travel: Float3) -> None:
        """Keep the voxels near this line loaded."""


def problem_with(placement: Placement) -> str:
    try:
        placement.check()
    except Refusal as refusal:
        return str(refusal)
    return ""


def label_of(name: str, action: Action, size: str) -> Label:
    return Label(name, ", ".join(filter(None, (_DONE.get(action), size))))


class ToolContext:
    """`on_edit` is told of each edit as it is asked for, with its width in voxels."""

    def __init__(
        self,
        editor: Editor,
        voxels: LoadedVoxels,
        saved_tools: SavedTools,
        clearance: Callable[[], Box],
        say: Callable[[str], None],
        on_edit: Callable[[Action, int], None],
    ) -> None:
        self.editor, self.state, self.voxels, self.say = editor, editor.state, voxels, say
        self.clearance, self._on_edit = clearance, on_edit
        self.palette, self.lookout, self.clock = editor.state.palette, Lookout(), time.perf_counter
        self.hotbar, self.slot = list(saved_tools.hotbar), saved_tools.slot
        self.brush_size = saved_tools.brush_size  # voxels across
        self.rotation = 0  # of the material
        self.mode = MODES[0]
        self.snap, self.snaps_to_builds = SNAPS[0], True
        self.mask: int | None = None  # a look
        self.plane: Plane | None = None
        self.symmetry: Symmetry | None = None
        self.selection: Box | None = None
        self.selected_last = False  # whether the selection is newer than all that was built
        self.clipboard: Clip | None = None
        self.clipboard_name = ""  # if it is a stamp
        self.built: deque[Built] = deque(maxlen=_MOST_REMEMBERED)
        self.just_edited = False  # until the aim moves, or a key is pressed
        self.door_warned_at = -1  # the edit after which opening a door was last put off
        self.physics: Physics | None = None  # a visitor has none

    @property
    def material(self) -> str:
        return self.hotbar[self.slot]

    @property
    def block(self) -> Block:
        return block_table().by_material[own_look(self.material)[0] & 0xFF]

    @property
    def options(self) -> EditOptions:
        return EditOptions(self.material, self.rotation, self.mask, self.clearance(), self.symmetry)

    @property
    def physics_on(self) -> bool:
        return self.state.meta.get(SWITCH) is True

    @property
    def caught_up(self) -> bool:
        """Whether all that was asked for is done, files and all."""
        return self.edits_shown and not self.editor.busy

    @property
    def edits_shown(self) -> bool:
        return not self.editor.writing and not self.voxels.showing_edit

    def material_of(self, voxel: int) -> str:
        """Empty for a block from another Smidgen."""
        return self.palette.name(voxel & 0xFFFF) if block_table().known[voxel & 0xFF] else ""

    def take_material(self, name: str) -> None:
        """From its slot if it has one, or else into the slot in use."""
        if name in self.hotbar and name != self.material:
            self.slot = self.hotbar.index(name)
        self.hotbar[self.slot] = name

    def select(self, box: Box | None) -> None:
        self.selection, self.selected_last = box, box is not None

    def commit(
        self, shape: Shape, action: Action, label: Label | None = None, stroke: Stroke | None = None
    ) -> None:
        """Apply a shape in the material, and through the modifiers."""
        edits = self.options.edits_of_shape(shape, action)
        self.apply(edits, action, label, stroke, _width(shape))

    def build(
        self,
        plan: Plan,
        picked_up: PickedUp | None = None,
        then: Callable[[bool], None] = lambda _: None,
    ) -> bool:
        """The same, for something that can be picked up again, or repeated. False if refused.

        Otherwise `then` is told later whether it was built, as it may still be cancelled.
        """
        placement, options, source = plan.placement, self.options, plan.moved_from
        if picked_up:
            options = replace(
                options, symmetry=picked_up.options.symmetry, mask=picked_up.options.mask
            )
        if source:
            options = replace(options, symmetry=None)
        # These would be spoilt by a gap in the shape of the player.
        form = placement.form
        whole = form.cuts if isinstance(form, Form) else bool(source or picked_up)
        whole |= isinstance(form, Model)
        in_the_way = whole and placement.builds_into(self.clearance())
        if problem := problem_with(placement) or "You are standing in its way" * in_the_way:
            self.say(problem)
            return False
        label = label_of(plan.name, placement.action, describe(*placement.own_size))
        label, stroke = (picked_up.label, picked_up.stroke) if picked_up else (label, None)

        def change(told: Progress) -> Change | None:
            edits = [Edit(source, Dig())] if source else []
            edits += options.edits_of([placement], told)
            made.append(self.state.apply(*edits, stroke=stroke, label=label, progress=told))
            return made[0]

        def conclude() -> bool:
            if picked_up and not made:
                self._put_back(picked_up)
            return bool(made)

        made: list[Change | None] = []
        self.write(change, placement.action, width=sorted(placement.size)[1])
        self.editor.run(conclude, then)
        self.built.append(Built(plan, options, label, picked_up))
        self.selected_last = False
        return True

    def put_back(self, picked_up: PickedUp) -> None:
        """Leave no trace of the picking up."""
        self.editor.change(lambda _: self._put_back(picked_up))

    def _put_back(self, picked_up: PickedUp) -> Change | None:
        if self.state.history.label() is not picked_up.label:
            return None
        change = self.state.undo()
        self.state.history.forget_redo()
        return change

    def apply(
        self,
        edits: Iterable[Edit],
        action: Action,
        label: Label | None = None,
        stroke: Stroke | None = None,
        width: int = 0,
    ) -> None:
        """A generator of edits runs on the writer's thread, where it may wait or refuse."""
        self.write(
            lambda told: self.state.apply(*edits, stroke=stroke, label=label, progress=told),
            action,
            width,
        )

    def write(
        self,
        change: Callable[[Progress], Change | None],
        action: Action,
        width: int = 0,
        then: Callable[[Change | None], None] = lambda _: None,
    ) -> None:
        """The one way from the tools to the world."""
        self.editor.change(change, then)
        self.just_edited = True
        self._on_edit(action, width)


def _width(shape: Shape) -> int:
    return sorted(size_of(*shape.bounds()))[1]
