"""The torch: it sets fire to what it points at."""

import numpy as np

from engine.building.forms import Action
from engine.core.boxes import size_of
from engine.core.coords import Int3, split_box
from engine.core.voxel import Array
from engine.physics.fire.ignition import Ignite
from game.tools.aim import Aim
from game.tools.preview import Preview
from game.tools.tool import Keys, Tool


def _flame_at(aim: Aim) -> Ignite:
    """In front of the face, so that it lights nothing behind a thin wall."""
    return Ignite(aim.in_front)


class TorchTool(Tool):
    name = "Torch"
    hint = "{dig} sets fire to wood, leaves and grass. It needs physics on."
    uses_material = False

    def aims_at_single_voxels(self) -> bool:
        return True

    def key_help(self) -> Keys:
        return {"dig": "Light it", "elements": "Water tools"}

    def press(self, action: Action) -> None:
        if not self.aim:
            return
        context, flame = self.context, _flame_at(self.aim)
        if not context.physics_on:
            context.say("Nothing burns with physics off. Its switch is in the menu")
        elif not flame.reached(self._loaded).any():
            context.say("Nothing there can burn")
        else:
            context.apply([flame.as_edit()], "ignite", self.label())

    def preview(self) -> Preview:
        return Preview(alters=_flame_at(self.aim).ball) if self.aim else Preview()

    def _loaded(self, lo: Int3, hi: Int3) -> Array:
        """A box of voxels, with air for any that are not loaded."""
        box = np.zeros(size_of(lo, hi), np.uint32)
        for key, inside, outside in split_box(lo, hi):
            if (chunk := self.context.voxels.chunk(key)) is not None:
                box[outside] = chunk[inside]
        return box
