"""The roof tool: two slopes that meet in a ridge along the longer side."""

from engine.core.coords import Int3
from engine.editing.profiles import Profile, Slope
from game.tools.aim import Aim
from game.tools.drag import DragTool


class RoofTool(DragTool):
    name = "Roof"
    usual_depth = 75
    depth_word = "high"

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Slope(0 if size[0] <= size[2] else 2, 0)
