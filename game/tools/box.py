"""The box tool: walls, floors, doorways and tunnels."""

from engine.core.coords import Int3
from engine.editing.profiles import Cuboid, Profile
from game.tools.aim import Aim
from game.tools.drag import DragTool


class BoxTool(DragTool):
    name = "Box"

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Cuboid()
