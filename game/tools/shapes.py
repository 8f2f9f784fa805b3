"""The plain shapes that are dragged out."""

from engine.building.forms import Form, Room, Solid
from engine.building.solids import Cone
from engine.core.coords import Int3
from engine.editing.profiles import Cuboid, Round, Slope
from game.tools.drag import DragTool
from game.tools.spot import Spot


class BoxTool(DragTool):
    """Walls, floors, doorways and tunnels."""

    name = "Box"

    def form(self, spot: Spot, size: Int3) -> Form:
        return Solid(Cuboid())


class RoomTool(DragTool):
    name = "Room"
    usual_depth, depth_word = 125, "high"

    def form(self, spot: Spot, size: Int3) -> Form:
        return Room()


class CylinderTool(DragTool):
    """It stands square to the surface."""

    name = "Cylinder"
    usual_depth, depth_word = 50, "long"

    def form(self, spot: Spot, size: Int3) -> Form:
        return Solid(Round(2 if spot.on_wall else 1))


class RampTool(DragTool):
    """It rises away from the player."""

    name = "Ramp"
    usual_depth, depth_word = 25, "high"
    turns = True

    def form(self, spot: Spot, size: Int3) -> Form:
        return Solid(Slope(2, 1))


class RoofTool(DragTool):
    """A solid one: two slopes that meet in a ridge."""

    name = "Roof"
    usual_depth, depth_word = 75, "high"
    turns = lies_lengthwise = True

    def form(self, spot: Spot, size: Int3) -> Form:
        return Solid(Slope(2, 0))


class ConeTool(DragTool):
    name = "Cone"
    usual_depth, depth_word = 50, "high"
    turns = True

    def form(self, spot: Spot, size: Int3) -> Form:
        return Solid(Cone())
