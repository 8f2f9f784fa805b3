"""The beam tool: a straight bar, down to a one-voxel line, between any two points."""

import math
from dataclasses import replace

from engine.building.forms import Action, Beam
from engine.building.placement import Placement
from engine.core.coords import Int3, int3, shifted
from engine.core.errors import Refusal
from engine.core.viewpoint import Viewpoint
from game.tools.aim import aim_at_plane
from game.tools.brush import LARGEST
from game.tools.context import ToolContext
from game.tools.plan import Plan
from game.tools.preview import Preview, preview_of
from game.tools.sizes import describe, stepped
from game.tools.spot import Spot
from game.tools.tool import WHEEL, Keys, Tool


class BeamTool(Tool):
    name = "Beam"
    hint = "Drag from one point to another. With a typed length, {place} stands it upright"
    size_prompt = "Length, or length × thickness, in cm; nothing for any length"
    measures_faces = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.thickness = 5
        self.length: int | None = None
        self._start: Spot | None = None

    def key_help(self) -> Keys:
        return {
            "place": "Build",
            "dig": "Dig out",
            WHEEL: "Thickness",
            "type_size": "Type a length",
            "hold": "Hold, to adjust",
        }

    def point(self, ray: Viewpoint) -> None:
        last = self.aim
        super().point(ray)
        if self._start and not self.aim:
            self.aim = aim_at_plane(self._start.aim.face, ray) or last
            self.spot = Spot(self.aim, ray.yaw, grid=self.context.snap) if self.aim else None

    def press(self, action: Action) -> None:
        self.action, self._start = action, self.spot

    def release(self) -> None:
        if self.action and (plan := self.plan()):
            self.context.build(plan)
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

    def plan(self) -> Plan | None:
        if self.spot is None:
            return None
        action = self.action or self.context.mode
        start, end = self._ends(self.spot, action == "place")
        lo, last = (int3(map(pick, start, end)) for pick in (min, max))
        form = Beam(self.thickness, tuple(a <= b for a, b in zip(start, end, strict=True)))
        placement = Placement(form, lo, shifted(last, (self.thickness,) * 3), action=action)
        return Plan(self.name, placement, self._start or self.spot)

    def preview(self) -> Preview:
        plan = self.plan()
        return replace(preview_of(plan.placement, self.spot), outline=None) if plan else Preview()

    def size_text(self) -> str:
        length = self.length
        if self._start and self.spot:
            length = round(math.dist(*self._ends(self.spot, True))) + self.thickness
        return describe(length, self.thickness) if length else f"{describe(self.thickness)} thick"

    def _ends(self, spot: Spot, outward: bool) -> tuple[Int3, Int3]:
        """The low corners of its first and last cube."""
        first = self._start or spot
        start, end = (each.anchor((self.thickness,) * 3, outward) for each in (first, spot))
        if self.length:
            way, face = list(shifted(end, start, -1)), first.aim.face
            if not any(way):
                way[face.axis] = face.outward * (1 if outward else -1)
            scale = max(self.length - self.thickness, 0) / math.hypot(*way)
            end = shifted(start, int3(round(step * scale) for step in way))
        return start, end
