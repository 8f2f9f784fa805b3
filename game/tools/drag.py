"""Tools that fill a box: dragged out over a surface, or typed and then set down with a click."""

from dataclasses import replace

from engine.content.table import block_table
from engine.core.coords import Int3, int3, shifted
from engine.core.errors import Refusal
from engine.core.viewpoint import Viewpoint
from engine.editing.profiles import Cuboid, Primitive, Profile, Round
from game.tools.aim import Aim, aim_at_plane, box_of, centred_span, facing_axes, span_from
from game.tools.context import ToolAction, ToolContext
from game.tools.sizes import describe, stepped
from game.tools.tool import Preview, Tool

UNEVENNESS = 50  # voxels by which open ground may rise or fall across a shape
_TYPED_HINT = "{{place}} or {{dig}} sets it down by its {}. Back to dragging: {{smaller bigger}}"


class DragTool(Tool):
    hint = "Drag over a surface, or press {type_size} and type a size. Depth: {smaller bigger}"
    size_prompt = "Width × height × depth in cm, or nothing to drag again"
    usual_depth = 10  # voxels
    depth_word = "deep"
    centred = False  # whether a typed size is set down by its middle

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.depth = self.usual_depth
        self.typed: Int3 | None = None  # to the player's right, up, and ahead
        self._start: Aim | None = None
        self._start_yaw = 0.0

    def profile(self, size: Int3, aim: Aim, yaw: float) -> Profile:
        raise NotImplementedError

    def finish(self, primitive: Primitive, action: ToolAction) -> None:
        if turf := self._turf(primitive, action):
            self.context.commit((turf, "dig turf"), (primitive, action))
        else:
            self.context.commit((primitive, action))

    def on_open_ground(self) -> bool:
        aim = self._start or self.aim
        if aim is None or aim.value is None or (aim.face.axis, aim.face.outward) != (1, 1):
            return False
        return bool(block_table().soils[aim.value & 0xFF])

    def _turf(self, pit: Primitive, action: ToolAction) -> Primitive | None:
        """A pit extended upwards, so that rising ground is not left over it as a roof."""
        if action != "dig" or pit.profile not in (Cuboid(), Round(1)) or not self.on_open_ground():
            return None
        return replace(pit, hi=shifted(pit.hi, (0, UNEVENNESS, 0)))

    def point(self, ray: Viewpoint) -> None:
        if self._start is None:
            super().point(ray)
        else:
            self.ray, self.aim = ray, aim_at_plane(self._start.face, ray) or self.aim

    def press(self, action: ToolAction) -> None:
        if self.aim and self.typed:
            self.finish(self.primitive(self.aim, action), action)
        elif self.aim:
            self.action, self._start, self._start_yaw = action, self.aim, self.ray.yaw

    def release(self) -> None:
        if self.aim and self.action:
            self.finish(self.primitive(self.aim, self.action), self.action)
        self.cancel()

    def cancel(self) -> None:
        self.action = self._start = None

    def scroll(self, by: int) -> None:
        if self.typed:
            self.type_size([])
            self.context.say("Back to dragging")
        else:
            self.depth = stepped(self.depth, by)

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) not in (0, 2, 3):
            raise Refusal("Type a width and a height, like 80 x 200, and a depth if you like")
        self.typed = int3([*voxels, self.depth][:3]) if voxels else None
        handle = "middle" if self.centred else "lower left corner"
        self.hint = _TYPED_HINT.format(handle) if voxels else type(self).hint

    def primitive(self, aim: Aim, action: ToolAction) -> Primitive:
        face, snap = aim.face, self.context.snap
        outward = action == "place" or (action == "dig" and self.context.plane is not None)
        yaw = self._start_yaw if self._start else self.ray.yaw
        if self.typed:
            spans = self._typed_spans(aim, yaw, self.typed)
            depth = spans[face.axis][1] - spans[face.axis][0]
        else:
            ends = zip((self._start or aim).voxel, aim.voxel, strict=True)
            spans = [(min(e) // snap * snap, (max(e) // snap + 1) * snap) for e in ends]
            depth = self.depth
        direction = face.outward if outward else -face.outward
        # Only uneven ground needs its height snapped: what is built on a wall stays against it.
        depth_snap = snap if face.axis == 1 and depth > snap else 1
        spans[face.axis] = span_from(face, direction, depth, depth_snap)
        lo, hi = box_of(spans)
        return Primitive(lo, hi, self.profile(int3(b - a for a, b in spans), aim, yaw))

    def _typed_spans(self, aim: Aim, yaw: float, size: Int3) -> list[tuple[int, int]]:
        """The x, y and z ranges of a typed size. Its middle or lower left corner is at the aim."""
        (right, ahead), snap, spans = _sides(aim, yaw), self.context.snap, []
        for (axis, sign), length in sorted(zip((right, (1, 1), ahead), size, strict=True)):
            nearest = snap // 2 if axis != 1 else 0  # downwards, so that a door has no sill
            corner = (aim.voxel[axis] + (sign < 0) + nearest) // snap * snap
            if self.centred:
                spans.append(centred_span(aim.voxel[axis], length, snap))
            else:
                spans.append((corner, corner + length) if sign > 0 else (corner - length, corner))
        return spans

    def preview(self) -> Preview:
        if self.aim is None:
            return Preview()
        action = self.action or self.context.mode
        primitive = self.primitive(self.aim, action)
        if action != "place":
            return Preview(alters=self._turf(primitive, action) or primitive, outlined=True)
        pit = self.primitive(self.aim, "dig")
        return Preview(
            primitive, None if self.action else self._turf(pit, "dig") or pit, outlined=True
        )

    def size_text(self) -> str:
        if self.typed:
            return describe(*self.typed)
        if self._start is None or self.aim is None:
            return f"{describe(self.depth)} {self.depth_word}"
        size = self.primitive(self.aim, self.action or "place").size
        (right, _), (ahead, _) = _sides(self.aim, self._start_yaw)
        return describe(size[right], size[1], size[ahead])


def _sides(aim: Aim, yaw: float) -> tuple[tuple[int, int], tuple[int, int]]:
    """The (axis, sign) of right and of ahead. On a wall they follow the wall, not the view."""
    face = aim.face
    squarely = (90 if face.axis == 0 else 0) + 180 * (face.outward > 0)
    return facing_axes(yaw if face.axis == 1 else squarely)
