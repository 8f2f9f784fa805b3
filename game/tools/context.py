"""What all tools share: the material, the mode, the modifiers, and the way to the world."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, Protocol

from engine.content.blocks import Block
from engine.content.palette import Colors, own_look
from engine.content.table import block_table
from engine.core.coords import Float3, Key
from engine.core.rotations import MIRRORED
from engine.core.voxel import Array, look_of
from engine.editing.clipboard import Clip, reoriented
from engine.editing.modes import Blast, Dig, DigTurf, Edit, Fill, Mode, Paint, Place, Smooth
from engine.editing.profiles import Mirrored
from engine.editing.shapes import Box, Shape
from engine.physics.simulation import SWITCH, Physics
from engine.state.change import Stroke
from engine.state.editor import Editor
from game.settings.player_state import SavedTools
from game.tools.aim import Plane

ToolAction = Literal["dig", "dig turf", "blast", "ignite", "place", "paint", "smooth"]

MODES: tuple[ToolAction, ...] = ("place", "paint", "smooth")  # what the place action can do
SNAPS = (1, 5, 25)  # voxels


@dataclass(frozen=True)
class Symmetry:
    axis: int
    plane_halves: int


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
    def __init__(
        self,
        editor: Editor,
        voxels: LoadedVoxels,
        saved_tools: SavedTools,
        clearance: Callable[[], Box],
        say: Callable[[str], None],
        on_edit: Callable[[ToolAction, Shape], None],
    ) -> None:
        self.editor, self.voxels, self.say = editor, voxels, say
        self.clearance, self._on_edit = clearance, on_edit
        self.palette = editor.state.palette
        self.hotbar, self.slot = list(saved_tools.hotbar), saved_tools.slot
        self.brush_size = saved_tools.brush_size  # voxels across
        self.rotation = 0
        self.mode = MODES[0]
        self.snap = SNAPS[0]
        self.mask: int | None = None  # a look
        self.plane: Plane | None = None
        self.symmetry: Symmetry | None = None
        self.selection: Box | None = None
        self.clipboard: Clip | None = None
        self.physics: Physics | None = None  # a visitor has none

    @property
    def material(self) -> str:
        return self.hotbar[self.slot]

    @property
    def block(self) -> Block:
        return block_table().by_material[own_look(self.material)[0] & 0xFF]

    @property
    def look(self) -> int:
        """A custom one is not the world's: `colors` says what it means."""
        look, _ = own_look(self.material)
        return look_of(look, self.rotation) if self.block.oriented else look

    @property
    def colors(self) -> Colors:
        return own_look(self.material)[1]

    @property
    def physics_on(self) -> bool:
        return self.editor.state.meta.get(SWITCH) is True

    @property
    def caught_up(self) -> bool:
        """Whether all that was asked for is done, files and all."""
        return self.edits_shown and not self.editor.busy

    @property
    def edits_shown(self) -> bool:
        return not self.editor.writing and not self.voxels.showing_edit

    def commit(self, *parts: tuple[Shape, ToolAction], stroke: Stroke | None = None) -> None:
        """Apply shapes, each with its action, in the material and through the modifiers."""
        block, (_, action) = self.block, parts[-1]
        if action == "paint" and not (block.collides and block.shape == "cube"):
            self.say(f"You cannot paint with {block.name}: that would change the shape")
            return
        edits = [edit for part in parts for edit in self._edits(*part)]
        self.apply(edits, action, stroke)

    def apply(self, edits: list[Edit], action: ToolAction, stroke: Stroke | None = None) -> None:
        """The one way from the tools to the world."""
        self.editor.edit(edits, stroke)
        self._on_edit(action, edits[-1].shape)

    def _edits(self, shape: Shape, action: ToolAction) -> Iterator[Edit]:
        look, clearance = self.look, self.clearance()
        yield Edit(shape, self._mode(action, look), self.mask, clearance, self.colors)
        if mirror := self.symmetry:
            look = int(reoriented(MIRRORED[mirror.axis])[look]) if self.block.oriented else look
            image = Mirrored(shape, mirror.axis, mirror.plane_halves)
            yield Edit(image, self._mode(action, look), self.mask, clearance, self.colors)

    def _mode(self, action: ToolAction, look: int) -> Mode:
        modes: dict[ToolAction, Mode] = {
            "dig": Dig(),
            "dig turf": DigTurf(),
            "blast": Blast(),
            # Under a mask there is no air to fill, so placing replaces the masked material.
            "place": Place(look) if self.mask is None else Fill(look),
            "paint": Paint(look),
            "smooth": Smooth(),
        }
        return modes[action]
