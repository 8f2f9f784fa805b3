"""Every tool. A new one is listed here, and the key cycles and the Tools screen follow."""

from enum import Enum, auto

from game.tools.beam import BeamTool
from game.tools.blast import BlastTool
from game.tools.box import BoxTool
from game.tools.brush import CubeBrush, CylinderBrush, SphereBrush
from game.tools.cylinder import CylinderTool
from game.tools.paste import PasteTool
from game.tools.ramp import RampTool
from game.tools.roof import RoofTool
from game.tools.room import RoomTool
from game.tools.select import SelectTool
from game.tools.tool import Tool
from game.tools.torch import TorchTool
from game.tools.water import DrainTool, FillTool, PourTool, SpringTool


class Group(Enum):
    BRUSH = auto()  # the brush key cycles through these
    SHAPE = auto()  # and the shape key through these
    ELEMENT = auto()  # and the elements key through these
    OTHER = auto()  # on the Tools screen, but in no cycle
    HIDDEN = auto()  # only an action puts it in hand, and it is not in hand on the next visit


# A new player holds the first.
TOOLS: dict[type[Tool], Group] = {
    SphereBrush: Group.BRUSH,
    CubeBrush: Group.BRUSH,
    CylinderBrush: Group.BRUSH,
    BoxTool: Group.SHAPE,
    RoomTool: Group.SHAPE,
    BeamTool: Group.SHAPE,
    CylinderTool: Group.SHAPE,
    RampTool: Group.SHAPE,
    RoofTool: Group.SHAPE,
    SelectTool: Group.OTHER,
    BlastTool: Group.OTHER,
    PourTool: Group.ELEMENT,
    FillTool: Group.ELEMENT,
    DrainTool: Group.ELEMENT,
    SpringTool: Group.ELEMENT,
    TorchTool: Group.ELEMENT,
    PasteTool: Group.HIDDEN,  # it needs the clipboard, which is not saved
}


def tools_in(group: Group) -> tuple[type[Tool], ...]:
    return tuple(kind for kind, its_group in TOOLS.items() if its_group is group)
