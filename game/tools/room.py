"""The room tool: a floor, four walls and a ceiling around cleared space."""

from engine.editing.profiles import Block, Profile, Shell, Solid
from engine.voxels.coords import Int3, shifted
from game.tools.aim import Aim
from game.tools.drag import UNEVENNESS, DragTool
from game.tools.workbench import Action

WALL = 5  # voxels


class RoomTool(DragTool):
    name = "Room"
    usual_depth = 125
    depth_word = "high"

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Shell(WALL)

    def finish(self, solid: Solid, action: Action) -> None:
        parts: list[tuple[Solid, Action]] = [(solid, action)]
        if action == "place":  # clear the hillside first, or it would come through the floor
            parts.insert(0, (Solid(solid.lo, solid.hi, Block()), "dig"))
            if self.on_open_ground():
                below = shifted(solid.lo, (0, -UNEVENNESS, 0))
                footing = Solid(below, (solid.hi[0], solid.lo[1], solid.hi[2]), Block())
                parts.append((footing, action))
        self.bench.commit(*parts)
