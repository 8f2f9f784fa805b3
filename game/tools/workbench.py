"""What all tools share: the material, the mode, the aids, and the way to the world."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from engine.editing.clipboard import Clip, reoriented
from engine.editing.editor import Editor
from engine.editing.history import Stroke
from engine.editing.operations import Dig, DigTurf, Edit, Fill, Mode, Paint, Place, Smooth
from engine.editing.profiles import Mirrored
from engine.editing.shapes import Box, Shape
from engine.streaming.manager import Streamer
from engine.voxels.rotations import MIRRORED
from engine.voxels.table import block_table
from engine.voxels.voxel import look_of
from game.tools.aim import Plane

DEFAULT_HOTBAR = ("stone", "brick", "planks", "plaster", "shingle", "glass", "log", "lamp", "grass")
MODES = ("place", "paint", "smooth")  # of the right button; the left one digs
SNAPS = (1, 5, 25)  # voxels


@dataclass(frozen=True)
class Symmetry:
    axis: int
    plane_halves: int


class Workbench:
    def __init__(self, editor: Editor, streamer: Streamer, say: Callable[[str], None]) -> None:
        self.editor, self.streamer, self.say = editor, streamer, say
        self.palette = editor.document.palette
        self.hotbar, self.slot = list(DEFAULT_HOTBAR), 0
        self.rotation = 0
        self.mode = MODES[0]
        self.brush_size = 12  # voxels across
        self.snap = SNAPS[0]
        self.mask: int | None = None  # a look
        self.plane: Plane | None = None
        self.symmetry: Symmetry | None = None
        self.body: Box | None = None  # the player's, with a margin
        self.selection: Box | None = None
        self.clipboard: Clip | None = None
        self.on_edit: Callable[[str], None] = lambda action: None

    @property
    def material(self) -> str:
        return self.hotbar[self.slot]

    @property
    def look(self) -> int:
        look = self.palette.look(self.material)
        return (
            look_of(look, self.rotation)
            if block_table().by_material[look & 0xFF].oriented
            else look
        )

    @property
    def caught_up(self) -> bool:
        """Whether every edit so far is on screen."""
        return not self.editor.busy and not self.streamer.tiles.showing_edit

    def commit(self, *parts: tuple[Shape, str], stroke: Stroke | None = None) -> None:
        """Apply shapes, each with its action: "dig", "dig turf" or one of MODES."""
        block = block_table().by_material[self.look & 0xFF]
        if parts[-1][1] == "paint" and not (block.collides and block.shape == "cube"):
            self.say(f"You cannot paint with {block.name}: that would change the shape")
            return
        edits = []
        for shape, action in parts:
            edits.append(Edit(shape, self._mode(action, self.look), self.mask, self.body))
            if self.symmetry:
                axis, halves = self.symmetry.axis, self.symmetry.plane_halves
                look = int(reoriented(MIRRORED[axis])[self.look]) if block.oriented else self.look
                edits.append(
                    replace(
                        edits[-1],
                        shape=Mirrored(shape, axis, halves),
                        mode=self._mode(action, look),
                    )
                )
        self.editor.edit(lambda: edits, stroke)
        self.on_edit(parts[-1][1])

    def _mode(self, action: str, look: int) -> Mode:
        # Under a mask there is no air to fill, so placing replaces the masked material.
        place = Place(look) if self.mask is None else Fill(look)
        modes: dict[str, Mode] = {
            "dig": Dig(),
            "dig turf": DigTurf(),
            "place": place,
            "paint": Paint(look),
            "smooth": Smooth(),
        }
        return modes[action]
