"""The ramp tool: a slope that rises away from the player."""

from engine.core.coords import Int3
from engine.editing.profiles import Profile, Slope
from game.tools.aim import Aim, facing_axes
from game.tools.drag import DragTool


class RampTool(DragTool):
    name = "Ramp"
    usual_depth = 25
    depth_word = "high"

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Slope(*facing_axes(yaw)[1])
