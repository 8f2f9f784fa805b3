"""The import tool: sizes a model from a file, and sets it down."""

from dataclasses import replace
from pathlib import Path

from engine.building.forms import Action
from engine.building.placement import Placement
from engine.core.boxes import overlap
from engine.core.coords import VOXELS_PER_M, Int3, int3, shifted, with_axis
from engine.core.errors import Refusal
from engine.editing.models import Model
from engine.editing.orientation import UPRIGHT, Orientation
from engine.formats.importing import read_model
from engine.formats.registry import importer_for
from game.text import printable
from game.tools.aim import facing_axes, quarter_turns
from game.tools.context import ToolContext
from game.tools.far_aim import FarTool
from game.tools.plan import Plan
from game.tools.preview import Preview, preview_of
from game.tools.sizes import STEPS, describe, describe_long, stepped
from game.tools.tool import LIFT, WHEEL, Keys

_LENGTHS = (*STEPS, 600, 750, 1000, 1250, 1500, 2000, 3000, 4000)
_LIKELY_M = 0.3, 30  # a mesh's units are taken for metres if its length is then in this range
_USUAL_M = 2  # the length of any other mesh


def _in_metres(size: Int3) -> str:
    return " × ".join(f"{side / VOXELS_PER_M:g}" for side in size) + " m"


def load(path: Path, up: str | None = None) -> Model:
    """Read a model and make its ghost's sketch. Both are too slow for the main thread."""
    model = read_model(path, up=up)
    _ = model.sketch  # a cached property
    return model


class ImportTool(FarTool):
    name = "Import"
    hint = "{smaller bigger} sizes it, {place} sets it down, and Esc puts it away"
    uses_material = False
    measures_faces = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.folder: Path | None = None  # where the player last looked for a file
        self._model: Model | None = None
        self._path = Path()
        self._up = ""  # the file's upward axis, "y" or "z"; empty unless it is a mesh
        self._orientation, self._lift = UPRIGHT, 0
        self._size: Int3 = (1, 1, 1)
        self._building = False

    @property
    def done(self) -> bool:
        return self._model is None

    @property
    def has_target(self) -> bool:
        return self.plan() is not None

    def give(self, path: Path, model: Model, up: str | None = None) -> None:
        """Put a model in hand. It starts at its own size, if that is a likely one."""
        importer = importer_for(path)
        self._model, self._path, self._up = model, path, up or (importer and importer.up) or ""
        self._orientation = Orientation(0 if model.blocks else quarter_turns(self.ray.yaw))
        self._size, self._lift = model.size, 0
        self.size_prompt = (
            "The width of one block, like 50 cm or 1 m"
            if model.blocks
            else "Its height, like 80 cm or 3 m"
        )
        if not (model.blocks or _LIKELY_M[0] <= max(model.size) / VOXELS_PER_M <= _LIKELY_M[1]):
            self._size = model.size_for(max(model.size), _USUAL_M * VOXELS_PER_M)
        while self._measure > 1 and not self._fits(self._size):
            self.scroll(-1)
        if model.blocks and self._size != model.size:
            self.context.say(
                f"It is too large at full size, so a block is {describe(self._measure)}"
            )

    def put_away(self) -> None:
        super().put_away()
        self._model = None

    def escape(self) -> bool:
        self._model = None
        return True

    def key_help(self) -> Keys:
        return {
            "place": "Set it down",
            WHEEL: "Size",
            "type_size": "Type a size",
            LIFT: "Lift, sink",
            "turn": "Turn",
            "flip": "Stand it up, lay it down" if self._up else "Flip",
            "hold": "Hold, to adjust",
        }

    def plan(self) -> Plan | None:
        size = self._orientation.size(self._size)
        if self._building:
            return None
        if self._model and self.spot:
            lo = self.spot.anchor(size)
        elif self._model and self.sighting:
            lo = shifted(self.sighting.place, (-size[0] // 2, 0, -size[2] // 2))
        else:
            return None
        lo = shifted(lo, (0, self._lift * (self._measure if self._model.blocks else 1), 0))
        placement = Placement(self._model, lo, shifted(lo, size), self._orientation)
        return Plan(self._model_name, self._clear_of_the_player(placement), self.spot)

    def press(self, action: Action) -> None:
        def concluded(built: bool) -> None:
            self._building = False
            if built and plan and self._model is plan.placement.form:
                self._model = None

        if action != "dig" and (plan := self.plan()):
            self._building = self.context.build(plan, then=concluded)

    def scroll(self, by: int) -> None:
        size = self._size_at(stepped(self._measure, by, _LENGTHS[-1], _LENGTHS))
        if by < 0 or self._fits(size):
            self._size = size
        else:
            self.context.say("The next size up is past the limit")

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) != 1:
            raise Refusal("Type one length, like 80 cm or 3 m")
        if model := self._model:
            size = (
                self._size_at(voxels[0])
                if model.blocks
                else model.size_for(model.size[1], voxels[0])
            )
            model.check(size)
            self._size = size

    def nudge(self, by: Int3) -> None:
        """A build of blocks goes by whole ones, so that its floor can be level with the ground."""
        self._lift += max(min(by[1], 1), -1) if self._model and self._model.blocks else by[1]

    def turn(self) -> None:
        self._orientation = self._orientation.turned()

    def flip(self) -> None:
        path, model, up = self._path, self._model, "z" if self._up == "y" else "y"

        def loaded(other: Model) -> None:
            if self._model is model:
                length = self._measure
                self.give(path, other, up)
                self._size = self._size_at(length)

        if self._up:
            self.context.editor.run_aside(lambda: load(path, up), loaded)
        else:
            (axis, _), _ = facing_axes(self.ray.yaw)
            self._orientation = self._orientation.flipped(axis)

    def preview(self) -> Preview:
        plan = self.plan()
        return replace(preview_of(plan.placement, plan.spot), stays=True) if plan else Preview()

    def size_text(self) -> str:
        if self._model is None:
            return ""
        facing = self._orientation.turned(quarter_turns(self.ray.yaw))
        words = [self._model_name[:24], _in_metres(facing.size(self._size))]
        lift = abs(self._lift) * (self._measure if self._model.blocks else 1)
        words += [f"blocks of {describe(self._measure)}"] if self._model.blocks else []
        words += [f"{'up' if self._lift > 0 else 'down'} {describe_long(lift, 2)}"] if lift else []
        return ", ".join(words)

    @property
    def _model_name(self) -> str:
        return printable(self._path.stem)

    @property
    def _measure(self) -> int:
        """What the wheel changes: the width of a block, or else the longest side."""
        blocks = self._model and self._model.blocks
        return self._size[0] // blocks[0] if blocks else max(self._size)

    def _size_at(self, measure: int) -> Int3:
        if (model := self._model) is None:
            return self._size
        if model.blocks:
            return int3(measure * count for count in model.blocks)
        return model.size_for(max(model.size), measure)

    def _fits(self, size: Int3) -> bool:
        try:
            if self._model:
                self._model.check(size)
        except Refusal:
            return False
        return True

    def _clear_of_the_player(self, placement: Placement) -> Placement:
        """A house that is aimed at nearby would hold the player, so it stands further off."""
        player, (_, (axis, sign)) = self.context.clearance(), facing_axes(self.ray.yaw)
        room = max(max(placement.size) * 3 // 4 - VOXELS_PER_M, 0)  # to see it whole
        lo, hi = shifted(player.lo, (room, 0, room), -1), shifted(player.hi, (room, 0, room))
        if not overlap(placement.lo, placement.hi, lo, hi):
            return placement
        by = hi[axis] - placement.lo[axis] if sign > 0 else lo[axis] - placement.hi[axis]
        return placement.moved(with_axis((0, 0, 0), axis, by))
