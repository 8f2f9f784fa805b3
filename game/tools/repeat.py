"""Repeats the selection, or the last thing built, as one undo step."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from engine.building.forms import Action
from engine.building.placement import EditOptions, Placement
from engine.building.repeating import (
    MOST_COPIES,
    check_count,
    foot_of,
    in_a_ring,
    in_a_row,
    on_the_ground,
)
from engine.collision.ray import material_at
from engine.content.table import block_table
from engine.core.coords import Float3, Int3, float3, int3, shifted, with_axis
from engine.core.errors import Refusal
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Edit
from engine.landscaping.land import Land
from engine.state.change import Label
from game.tools.aim import Plane, aim_at_plane, facing_axes, relative_to
from game.tools.context import ToolContext
from game.tools.far_aim import FarTool
from game.tools.lookout import Query
from game.tools.plan import Plan
from game.tools.preview import Preview
from game.tools.selection import copy_in_place
from game.tools.sizes import describe, describe_long, following, parse_count
from game.tools.tool import LIFT, NUDGE, WHEEL, Keys

_STRAIGHTENS_WITHIN = math.tan(math.radians(5))
_MOST_GROUNDED_GHOSTS = 100


class RepeatTool(FarTool):
    uses_material = False
    usual_count = 5
    follows_ground = True  # if what is repeated stands on it

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.count = self.usual_count  # including the original
        self.source: Plan | None = None
        self._options = EditOptions(context.material)
        self._grounded: Query[object, list[Placement]] = Query(context.lookout)
        self._land = Land(context.state)
        self._finished = False

    @property
    def done(self) -> bool:
        return self._finished

    @property
    def has_target(self) -> bool:
        return self.source is None or bool(self._all())

    def copies(self, first: Placement) -> list[Placement]:
        """With the original; or none, if the aim does not say where."""
        raise NotImplementedError

    def key_help(self) -> Keys:
        return {
            "place": "Build them",
            WHEEL: "How many",
            "type_size": "Type how many",
            "repeat": "Line, circle, offset",
        }

    def taken(self) -> None:
        context, self.source, self._finished = self.context, None, False
        self._options, self._land = context.options, Land(context.state)
        if context.selection and (context.selected_last or not context.built):
            copy_in_place(context, self._take_copy)
        elif context.built:
            last = context.built[-1]
            self.source, self._options = last.plan, last.options

    def escape(self) -> bool:
        self._finished = True
        return True

    def press(self, action: Action) -> None:
        if self.source is None:
            raise Refusal("there is nothing to repeat: build a shape, or select something")
        copies, state, grounds = self._all(), self.context.state, self._on_ground
        options = replace(self._options, keep_clear=self.context.clearance())

        def edits() -> Iterator[Edit]:
            placed = on_the_ground(copies, Land(state).height) if grounds else copies
            yield from options.edits_of(placed[1:])

        self.context.apply(edits(), "place", Label("Repeat", f"{self.count} × {self.source.name}"))
        self._finished = True

    def scroll(self, by: int) -> None:
        self.count = min(max(self.count + by, 2), MOST_COPIES)

    def type_text(self, text: str) -> None:
        if text:
            count, lengths = parse_count(text)
            check_count(count)
            self.type_size(lengths)
            self.count = count

    def type_size(self, voxels: list[int]) -> None:
        if voxels:
            raise Refusal("type just a number")

    def preview(self) -> Preview:
        if not (copies := self._all()):
            return Preview()
        if self._on_ground and len(copies) <= _MOST_GROUNDED_GHOSTS:
            work = partial(on_the_ground, copies, self._land.height)
            grounded = self._grounded.ask(copies, work)
            copies = grounded if grounded and grounded[0] == copies[0] else copies
        first, feet = copies[0], np.add([foot_of(each) for each in copies], (0.5, 0, 0.5))
        ghosts = copies[1:]
        if first.action != "place":
            ghosts = [replace(each, action="place") for each in ghosts]
        return Preview(
            ghosts, outline=(first.lo, first.hi), options=self._options, lines=(feet,), stays=True
        )

    def size_text(self) -> str:
        return f"{self.count} × {self.source.name}" if self.source else "nothing to repeat"

    @property
    def _on_ground(self) -> bool:
        return bool(self.follows_ground and self.source and self.source.placement.on_ground)

    def _all(self) -> list[Placement]:
        return self.copies(self.source.placement) if self.source else []

    def _take_copy(self, copy: Placement) -> None:
        chunk = self.context.voxels.chunk
        under = material_at(chunk, shifted(foot_of(copy), (0, -1, 0)))
        on_ground = under is not None and bool(block_table().soils[under])
        self.source = Plan("selection", replace(copy, on_ground=on_ground))

    def _target(self, first: Placement) -> Int3 | None:
        """Where the foot of a copy would be, if it were set down at the aim."""
        if (spot := self.spot) and (spot.on_floor or not self._on_ground):
            corner = spot.anchor(first.size, first.action == "place")
            foot = foot_of(first.moved(shifted(corner, first.lo, -1)))
            home = self.source.spot if self.source else None
            if home and home.aim.face == spot.aim.face:  # it stays as deep in its face as it was
                return with_axis(foot, spot.aim.face.axis, foot_of(first)[spot.aim.face.axis])
            return foot
        if self._on_ground and self.sighting:
            return self.sighting.place
        aim = aim_at_plane(Plane(1, first.lo[1], 1), self.ray)
        return with_axis(aim.voxel, 1, first.lo[1]) if aim else None


class LineRepeat(RepeatTool):
    name = "Repeat in a line"
    hint = "Point at where the last one goes, and {place} builds them all"
    size_prompt = "How many in all, like 20; or with their spacing, like 20 x 50 cm"
    measures_faces = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.spacing: int | None = None

    def copies(self, first: Placement) -> list[Placement]:
        step = self._step(first)
        return in_a_row(first, self.count, step) if step else []

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 1 or min(voxels, default=1) < 1:
            raise Refusal("type how many, and if you like one spacing, like 20 x 50 cm")
        self.spacing = voxels[0] if voxels else None

    def size_text(self) -> str:
        step = self._step(self.source.placement) if self.source else None
        apart = f", {describe_long(round(math.hypot(*step)))} apart" if step else ""
        return super().size_text() + apart

    def _step(self, first: Placement) -> Float3 | None:
        if (target := self._target(first)) is None:
            return None
        way = np.subtract(target, foot_of(first)) * (1, not self._on_ground, 1)
        if self.context.snaps_to_builds:
            way[abs(way) < _STRAIGHTENS_WITHIN * abs(way).max()] = 0
        if not way.any():
            return None
        steps = np.linalg.norm(way) / self.spacing if self.spacing else self.count - 1
        return float3((way / steps).tolist())


class CircleRepeat(RepeatTool):
    name = "Repeat in a circle"
    hint = "Point at the centre, and {place} builds them all"
    size_prompt = "How many in all"
    usual_count = 8
    measures_faces = True

    def copies(self, first: Placement) -> list[Placement]:
        centre = self._centre(first)
        return in_a_ring(first, self.count, centre) if centre else []

    def preview(self) -> Preview:
        preview = super().preview()
        centre = self._centre(self.source.placement) if self.source else None
        return replace(preview, dots=(float3(centre),)) if centre else preview

    def size_text(self) -> str:
        if not (self.source and (centre := self._centre(self.source.placement))):
            return super().size_text()
        radius = math.dist(centre[::2], foot_of(self.source.placement)[::2])
        return f"{super().size_text()}, {describe_long(round(2 * radius))} across"

    def _centre(self, first: Placement) -> Int3 | None:
        return shifted(self.spot.corner(), (0, 1, 0)) if self.spot else self._target(first)


class OffsetRepeat(RepeatTool):
    name = "Repeat by an offset"
    hint = "Nudge the second one into place, or type the offset. {place} builds them all"
    size_prompt = "How many, then right × up × ahead in cm, like 8 x 0 x 18 x 24"
    follows_ground = False

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._offset: Int3 | None = None

    def key_help(self) -> Keys:
        return super().key_help() | {
            NUDGE: "Offset",
            LIFT: "Up, down",
            "turn": "Side by side, stacked",
        }

    def taken(self) -> None:
        super().taken()
        self._offset = None

    def point(self, ray: Viewpoint) -> None:
        super().point(ray)
        self.aim_ready = True
        if self.source and self._offset is None:
            (axis, sign), _ = facing_axes(ray.yaw)
            self._offset = with_axis((0, 0, 0), axis, sign * self.source.placement.size[axis])

    def copies(self, first: Placement) -> list[Placement]:
        return in_a_row(first, self.count, float3(self._offset or (0, 0, 0)))

    def nudge(self, by: Int3) -> None:
        self._offset = shifted(self._offset or (0, 0, 0), by)

    def turn(self) -> None:
        """The next of the six ways in which they touch."""
        if self.source:
            size = self.source.placement.size
            ways = [with_axis((0, 0, 0), n, way * size[n]) for way in (1, -1) for n in range(3)]
            self._offset = following(tuple(ways), self._offset)

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 3 or (voxels and not any(voxels)):
            raise Refusal("type how many, then up to three lengths: right, up and ahead")
        if voxels:
            self._offset = relative_to(self.ray.yaw, int3([*voxels, 0, 0][:3]))

    def size_text(self) -> str:
        if not (self.source and self._offset):
            return super().size_text()
        (right, sign), (ahead, onward) = facing_axes(self.ray.yaw)
        offset = self._offset[right] * sign, self._offset[1], self._offset[ahead] * onward
        return f"{super().size_text()}, right × up × ahead {describe(*offset)}"
