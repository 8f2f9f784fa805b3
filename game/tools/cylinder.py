"""The cylinder tool: pillars, wells and round windows, square to the surface."""

from engine.core.coords import Int3
from engine.editing.profiles import Profile, Round
from game.tools.aim import Aim
from game.tools.drag import DragTool


class CylinderTool(DragTool):
    name = "Cylinder"
    usual_depth = 50
    depth_word = "long"
    centred = True

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Round(aim.face.axis)
