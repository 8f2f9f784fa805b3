"""The blast tool: it digs a crater, and with physics on it breaks and throws what is around."""

import math
import time

from engine.building.forms import Action
from engine.core.errors import Refusal
from engine.editing.profiles import Primitive, Profile, Ragged, Round
from game.tools.aim import Aim, box_of, centred_span
from game.tools.context import ToolContext
from game.tools.preview import Preview
from game.tools.sizes import describe, stepped
from game.tools.tool import WHEEL, Keys, Tool

_SMALLEST, _LARGEST = 10, 100  # voxels across the crater
_UNTINTED_S = 3.0  # after a blast, so that the aim does not hide what it did


class BlastTool(Tool):
    name = "Blast"
    hint = "{dig} sets it off. With physics on, it breaks and throws what is around the crater."
    uses_material = False
    size_prompt = "Crater size in cm"

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.size, self._set_off_at = 50, -math.inf

    def ball(self, aim: Aim, profile: Profile) -> Primitive:
        return Primitive(*box_of([centred_span(n, self.size, 1) for n in aim.voxel]), profile)

    def key_help(self) -> Keys:
        return {"dig": "Set it off", WHEEL: "Size", "type_size": "Type a size"}

    def press(self, action: Action) -> None:
        if self.aim:
            self._set_off_at = time.perf_counter()
            crater = self.ball(self.aim, Ragged(abs(hash(self.aim.voxel))))
            self.context.apply_shape(crater, "blast", self.label())

    def scroll(self, by: int) -> None:
        self.size = max(stepped(self.size, by, _LARGEST), _SMALLEST)

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 1 or not all(_SMALLEST <= size <= _LARGEST for size in voxels):
            raise Refusal(
                f"A blast has one size, from {describe(_SMALLEST)} to {describe(_LARGEST)}"
            )
        self.size = voxels[0] if voxels else self.size

    def preview(self) -> Preview:
        if self.aim is None or time.perf_counter() < self._set_off_at + _UNTINTED_S:
            return Preview()
        return Preview(alters=self.ball(self.aim, Round()))

    def size_text(self) -> str:
        return describe(self.size)
