"""The beam tool: a straight bar, down to a one-voxel line, between any two points."""

import math

from engine.core.coords import Float3, float3, int3
from engine.core.errors import Refusal
from engine.core.viewpoint import Viewpoint
from engine.editing.profiles import Primitive, Rod
from game.tools.aim import Aim, aim_at_plane, centred_span, span_from
from game.tools.brush import LARGEST
from game.tools.context import ToolAction, ToolContext
from game.tools.sizes import describe, stepped
from game.tools.tool import Preview, Tool


class BeamTool(Tool):
    name = "Beam"
    hint = "Drag from one point to another. {type_size} sets a length. Thickness: {smaller bigger}"
    size_prompt = "Length, or length × thickness, in cm; nothing for any length"

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.thickness = 5
        self.length: int | None = None
        self._start: Aim | None = None

    def point(self, ray: Viewpoint) -> None:
        last = self.aim
        super().point(ray)
        if self._start:
            self.aim = self.aim or aim_at_plane(self._start.face, ray) or last

    def press(self, action: ToolAction) -> None:
        if self.aim:
            self.action, self._start = action, self.aim

    def release(self) -> None:
        if self.aim and self.action:
            self.context.commit((self.primitive(self.aim, self.action), self.action))
        self.cancel()

    def cancel(self) -> None:
        self.action = self._start = None

    def scroll(self, by: int) -> None:
        self.thickness = stepped(self.thickness, by, LARGEST)

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 2 or max(voxels[1:], default=0) > LARGEST:
            raise Refusal(
                f"Type a length, and if you like a thickness of up to {describe(LARGEST)}"
            )
        self.length = voxels[0] if voxels else None
        self.thickness = voxels[1] if voxels[1:] else self.thickness

    def primitive(self, aim: Aim, action: ToolAction) -> Primitive:
        start, end = self._ends(aim, action)
        half = self.thickness / 2
        lo = int3(min(a, b) - half for a, b in zip(start, end, strict=True))
        hi = int3(math.ceil(max(a, b) + half) for a, b in zip(start, end, strict=True))
        local = [
            float3(p - low for p, low in zip(point, lo, strict=True)) for point in (start, end)
        ]
        return Primitive(lo, hi, Rod(local[0], local[1], self.thickness))

    def preview(self) -> Preview:
        if self.aim is None:
            return Preview()
        action = self.action or self.context.mode
        primitive = self.primitive(self.aim, action)
        return Preview(adds=primitive) if action == "place" else Preview(alters=primitive)

    def size_text(self) -> str:
        length = self.length
        if self._start and self.aim:
            length = round(math.dist(*self._ends(self.aim, "place"))) + self.thickness
        return describe(length, self.thickness) if length else f"{describe(self.thickness)} thick"

    def _ends(self, aim: Aim, action: ToolAction) -> tuple[Float3, Float3]:
        """The middles of its first and last cube. With a length but no drag, it stands upright."""
        first = self._start or aim
        start, end = self._middle(first, action), self._middle(aim, action)
        if self.length:
            way = [b - a for a, b in zip(start, end, strict=True)]
            if not any(way):
                way[first.face.axis] = first.face.outward * (1 if action == "place" else -1)
            scale = max(self.length - self.thickness, 0) / math.hypot(*way)
            end = float3(a + round(step * scale) for a, step in zip(start, way, strict=True))
        return start, end

    def _middle(self, aim: Aim, action: ToolAction) -> Float3:
        spans = [centred_span(voxel, self.thickness, self.context.snap) for voxel in aim.voxel]
        direction = aim.face.outward * (1 if action == "place" else -1)
        spans[aim.face.axis] = span_from(aim.face, direction, self.thickness)
        return float3(sum(span) / 2 for span in spans)
