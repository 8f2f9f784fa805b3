"""Every tool. A new one is listed here, and the key cycles and the Tools screen follow."""

from enum import Enum

from game.tools import land, parts, plants, repeat, shapes, water
from game.tools.adjust import AdjustTool
from game.tools.beam import BeamTool
from game.tools.blast import BlastTool
from game.tools.brush import CubeBrush, CylinderBrush, SphereBrush
from game.tools.doors import HandTool
from game.tools.importer import ImportTool
from game.tools.paste import PasteTool
from game.tools.select import SelectTool
from game.tools.tape import TapeTool
from game.tools.text import SignTool, TextTool
from game.tools.tool import Tool
from game.tools.torch import TorchTool


class Group(Enum):
    """Each has its heading on the Tools screen, and the action that cycles through it."""

    BRUSH = "Brushes", "brush"
    SHAPE = "Shapes", "shape"
    PART = "Parts", "parts"
    LAND = "Land", "land"
    PLANT = "Plants", "plants"
    REPEAT = "Repeat", "repeat"
    ELEMENT = "Water, fire", "elements"
    OTHER = "Others", ""
    HIDDEN = "", ""  # only an action puts it in hand, and it is not in hand on the next visit

    def __init__(self, heading: str, action: str) -> None:
        self.heading, self.action = heading, action


# fmt: off
_GROUPS: dict[Group, tuple[type[Tool], ...]] = {
    Group.BRUSH: (SphereBrush, CubeBrush, CylinderBrush),
    Group.SHAPE: (shapes.BoxTool, shapes.RoomTool, BeamTool, shapes.CylinderTool, shapes.RampTool,
                  shapes.RoofTool, shapes.ConeTool),
    Group.PART: (parts.StairsTool, parts.SpiralStairsTool, parts.DoorTool, parts.ArchedDoorTool,
                 parts.WindowTool, parts.ArchTool, parts.RailingTool, parts.GableRoofTool,
                 parts.HipRoofTool, parts.DomeTool, TextTool, SignTool),
    Group.LAND: (land.RaiseTool, land.FlattenTool, land.SlopeTool, land.SmoothTool,
                 land.RoughenTool, land.PaintGroundTool, land.PathTool),
    Group.PLANT: (plants.TreeTool, plants.BushTool, plants.BoulderTool, plants.FlowerTool),
    Group.REPEAT: (repeat.LineRepeat, repeat.CircleRepeat, repeat.OffsetRepeat),
    Group.ELEMENT: (water.PourTool, water.FillTool, water.DrainTool, water.SpringTool, TorchTool),
    Group.OTHER: (SelectTool, TapeTool, BlastTool, HandTool),
    Group.HIDDEN: (PasteTool, AdjustTool, ImportTool),
}
# fmt: on
# Each tool's group. A new player holds the first tool.
TOOLS = {kind: group for group, kinds in _GROUPS.items() for kind in kinds}


def tools_in(group: Group) -> tuple[type[Tool], ...]:
    return tuple(kind for kind, its_group in TOOLS.items() if its_group is group)
