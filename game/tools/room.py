"""The room tool: a floor, four walls and a ceiling around cleared space."""

from engine.core.coords import Int3, shifted
from engine.editing.profiles import Cuboid, Primitive, Profile, Shell
from game.tools.aim import Aim
from game.tools.context import ToolAction
from game.tools.drag import UNEVENNESS, DragTool

WALL = 5  # voxels


class RoomTool(DragTool):
    name = "Room"
    usual_depth = 125
    depth_word = "high"

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        return Shell(WALL)

    def finish(self, primitive: Primitive, action: ToolAction) -> None:
        parts: list[tuple[Primitive, ToolAction]] = [(primitive, action)]
        if action == "place":  # clear the hillside first, or it would come through the floor
            parts.insert(0, (Primitive(primitive.lo, primitive.hi, Cuboid()), "dig"))
            if self.on_open_ground():
                below = shifted(primitive.lo, (0, -UNEVENNESS, 0))
                footing = Primitive(
                    below, (primitive.hi[0], primitive.lo[1], primitive.hi[2]), Cuboid()
                )
                parts.append((footing, action))
        self.context.commit(*parts)
