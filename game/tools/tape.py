"""The tape measure."""

import math

import numpy as np

from engine.building.forms import Action
from engine.core.coords import Float3, float3
from game.tools.context import ToolContext
from game.tools.far_aim import FarTool
from game.tools.handles import snapped
from game.tools.preview import Preview
from game.tools.sizes import describe_long
from game.tools.tool import Keys


class TapeTool(FarTool):
    name = "Tape measure"
    hint = "{dig} marks one end and then the other. It snaps to corners, edges and middles"
    uses_material = False
    measures_faces = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.ends: list[Float3] = []

    @property
    def has_target(self) -> bool:
        return self._point() is not None

    def aims_at_single_voxels(self) -> bool:
        return True

    def key_help(self) -> Keys:
        return {"dig": "Mark an end", "snap_to_builds": "Snapping on or off"}

    def press(self, action: Action) -> None:
        if point := self._point():
            self.ends = [*self.ends, point] if len(self.ends) == 1 else [point]

    def escape(self) -> bool:
        marked, self.ends = bool(self.ends), []
        return marked

    def preview(self) -> Preview:
        ends = self._ends()
        lines = (np.array(ends),) if len(ends) == 2 else ()
        return Preview(lines=lines, dots=tuple(ends), chosen_dot=self._point(), stays=True)

    def size_text(self) -> str:
        if len(ends := self._ends()) < 2:
            return ""
        (start, end), rise = ends, abs(ends[1][1] - ends[0][1])
        whole, level = math.dist(start, end), math.dist(start[::2], end[::2])
        parts = f": {describe_long(level, 2)} level, {describe_long(rise, 2)} up"
        return describe_long(whole, 2) + parts * bool(rise and level)

    def _ends(self) -> list[Float3]:
        point = self._point()
        return [*self.ends, point] if point and len(self.ends) == 1 else self.ends

    def _point(self) -> Float3 | None:
        """A corner of a voxel, or the middle of a face."""
        if (spot := self.spot) is None:
            return float3(self.sighting.place) if self.sighting else None
        point = [round(n) for n in self.ray.ahead(spot.aim.distance)]
        return float3(
            n + snapped([n], axis, [spot], spot.aim.distance) for axis, n in enumerate(point)
        )
