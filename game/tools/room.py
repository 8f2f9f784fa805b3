"""The room tool: a floor, four walls and a ceiling around cleared space."""

from engine.editing.profiles import Block, Profile, Shell, Solid
from engine.voxels.coords import Int3
from game.tools.aim import Aim
from game.tools.drag import DragTool

WALL = 5  # voxels


class RoomTool(DragTool):
    name = "Room"
    usual_depth = 125

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Shell(WALL)

    def finish(self, solid: Solid, action: str) -> None:
        whole = Solid(solid.lo, solid.hi, Block())
        if action == "place":  # clear the hillside first, or it would come through the floor
            self.bench.commit((whole, "dig"), (solid, action))
        else:
            self.bench.commit((solid, action))
