"""What all tools share: the material, the mode, the modifiers, and the way to the world.

A tool edits through one of four methods. Each ends in `write`, which queues the work on the
editor's thread and returns at once.

| Method | Takes | Adds |
|---|---|---|
| `build` | A plan | The material and the modifiers. It can then be picked up, or repeated |
| `commit` | A shape | The material and the modifiers |
| `apply` | Finished edits | Nothing |
| `write` | Any function that changes the world | Nothing |
"""

import random
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Protocol

from engine.building.forms import Action, Form
from engine.building.placement import EditOptions, Symmetry
from engine.content.blocks import Block
from engine.content.palette import own_look
from engine.content.table import block_table
from engine.core.boxes import size_of
from engine.core.coords import Float3, Int3, Key
from engine.core.progress import Progress
from engine.core.voxel import Array
from engine.editing.clipboard import Clip
from engine.editing.models import Model
from engine.editing.modes import Dig, Edit
from engine.editing.shapes import Box, Shape
from engine.physics.simulation import Physics
from engine.state.change import Change, Label, Stroke
from engine.state.editor import Editor
from game.settings.player_state import SavedTools
from game.tools.aim import Plane
from game.tools.lookout import Lookout
from game.tools.plan import Built, PickedUp, Plan, label_of, problem_with
from game.tools.sizes import describe

MODES: tuple[Action, ...] = ("place", "paint", "smooth")  # what the place action can do
SNAPS = (1, 5, 25)  # voxels
_MOST_REMEMBERED = 10


class LoadedVoxels(Protocol):
    """The world as tools see it. None of this ever waits."""

    @property
    def showing_edit(self) -> bool:
        """Whether an edit is still on its way to the screen."""

    def chunk(self, key: Key) -> Array | None:
        """A chunk's voxels, or None while it is not loaded."""

    def load_along(self, start: Float3, travel: Float3) -> None:
        """Keep the voxels near this line loaded."""


class ToolContext:
    """`clearance` gives the box round the player, which is kept empty. `on_edit` is told of each
    edit as it is queued, with its width in voxels. A visitor has no `physics`.
    """

    def __init__(
        self,
        editor: Editor,
        voxels: LoadedVoxels,
        physics: Physics | None,
        saved_tools: SavedTools,
        clearance: Callable[[], Box],
        say: Callable[[str], None],
        on_edit: Callable[[Action, int], None],
    ) -> None:
        self.editor, self.state, self.voxels, self.say = editor, editor.state, voxels, say
        self.physics, self.clearance, self._on_edit = physics, clearance, on_edit
        self.palette, self.lookout, self.clock = editor.state.palette, Lookout(), time.perf_counter
        self.random = random.Random()  # gives each stroke and planting its seed
        self.hotbar, self.slot = list(saved_tools.hotbar), saved_tools.slot
        self.brush_size = saved_tools.brush_size  # voxels across
        self.rotation = 0  # of the material
        self.mode = MODES[0]
        self.snap, self.snaps_to_builds = SNAPS[0], True
        self.mask: int | None = None  # the only look that edits may change
        self.plane: Plane | None = None
        self.symmetry: Symmetry | None = None
        self.selection: Box | None = None
        self.selected_last = False  # whether the selection is newer than all that was built
        self.clipboard: Clip | None = None
        self.clipboard_name = ""  # if it is a stamp
        self.built: deque[Built] = deque(maxlen=_MOST_REMEMBERED)
        self.just_edited = False  # hides the preview, until the aim moves or a key is pressed
        self.door_warned_at = -1  # `edited_at` when a door last warned that it would end the redos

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
        return bool(self.physics and self.physics.switched_on)

    @property
    def caught_up(self) -> bool:
        """Whether every edit is on the screen, and no file is being read or written."""
        return self.edits_shown and not self.editor.busy

    @property
    def edits_shown(self) -> bool:
        return not self.editor.writing and not self.voxels.showing_edit

    def material_of(self, voxel: int) -> str:
        """Empty for a block from another Smidgen."""
        return self.palette.name(voxel & 0xFFFF) if block_table().known[voxel & 0xFF] else ""

    def take_material(self, name: str) -> None:
        """Switch to the hotbar slot that has it, or else put it in the slot in use."""
        if name in self.hotbar and name != self.material:
            self.slot = self.hotbar.index(name)
        self.hotbar[self.slot] = name

    def select(self, box: Box | None) -> None:
        self.selection, self.selected_last = box, box is not None

    def build(
        self,
        plan: Plan,
        picked_up: PickedUp | None = None,
        then: Callable[[bool], None] = lambda _: None,
    ) -> bool:
        """Returns False, and says why, if the plan is refused at once.

        Otherwise `then` is told later whether it was built, as it may still be cancelled.
        """
        placement = plan.placement
        if problem := self._problem_building(plan, picked_up):
            self.say(problem)
            return False
        options = self._options_for(plan, picked_up)
        label = label_of(plan.name, placement.action, describe(*placement.own_size))
        label, stroke = (picked_up.label, picked_up.stroke) if picked_up else (label, None)
        made = False

        def make(progress: Progress) -> Change | None:
            nonlocal made
            edits = [Edit(plan.moved_from, Dig())] if plan.moved_from else []
            edits += options.edits_of([placement], progress)
            change = self.state.apply(*edits, stroke=stroke, label=label, progress=progress)
            made = True
            return change

        def conclude() -> bool:
            if picked_up and not made:
                self._put_back(picked_up)
            return made

        self.write(make, placement.action, _width(placement.size))
        self.editor.run(conclude, then)  # queued apart, so that it runs even if `make` is refused
        self.built.append(Built(plan, options, label, picked_up))
        self.selected_last = False
        return True

    def apply_shape(
        self, shape: Shape, action: Action, label: Label | None = None, stroke: Stroke | None = None
    ) -> None:
        edits = self.options.edits_of_shape(shape, action)
        self.apply(edits, action, label, stroke, _width(size_of(*shape.bounds())))

    def apply(
        self,
        edits: Iterable[Edit],
        action: Action,
        label: Label | None = None,
        stroke: Stroke | None = None,
        width: int = 0,
    ) -> None:
        """A generator of edits runs on the writer's thread, where it may wait or refuse."""

        def make(progress: Progress) -> Change | None:
            return self.state.apply(*edits, stroke=stroke, label=label, progress=progress)

        self.write(make, action, width)

    def write(
        self,
        make: Callable[[Progress], Change | None],
        action: Action,
        width: int = 0,
        then: Callable[[Change | None], None] = lambda _: None,
    ) -> None:
        """`action` and `width` only choose the sound and the debris."""
        self.editor.change(make, then)
        self.just_edited = True
        self._on_edit(action, width)

    def put_back(self, picked_up: PickedUp) -> None:
        """Undo the picking up of a build, and leave no trace of that in the history."""
        self.editor.change(lambda _: self._put_back(picked_up))

    def _put_back(self, picked_up: PickedUp) -> Change | None:
        if self.state.history.label() is not picked_up.label:
            return None
        change = self.state.undo()
        self.state.history.forget_redo()
        return change

    def _problem_building(self, plan: Plan, picked_up: PickedUp | None) -> str:
        """Most things are built round the player. Some would be spoilt by that gap."""
        placement, form = plan.placement, plan.placement.form
        if isinstance(form, Form):
            must_be_whole = form.cuts
        else:
            must_be_whole = isinstance(form, Model) or bool(plan.moved_from or picked_up)
        if problem := problem_with(placement):
            return problem
        if must_be_whole and placement.builds_into(self.clearance()):
            return "You are standing in its way"
        return ""

    def _options_for(self, plan: Plan, picked_up: PickedUp | None) -> EditOptions:
        """What was picked up keeps its own mirror and mask, and a move is never mirrored."""
        options = self.options
        if picked_up:
            original = picked_up.options
            options = replace(options, symmetry=original.symmetry, mask=original.mask)
        return replace(options, symmetry=None) if plan.moved_from else options


def _width(size: Int3) -> int:
    """The middle one of three sides, so that neither a long stroke nor a thin slab misleads."""
    return sorted(size)[1]
