"""Parts of buildings. A click sets one down at its usual size, or fitted to what is there."""

import math
from dataclasses import replace

from engine.building.forms import ORIGIN, Action, Form
from engine.building.joinery import Arch, Doorway, Window
from engine.building.placement import Placement
from engine.building.railing import POST, Railing
from engine.building.roofs import Dome, Roof, overhang_beyond
from engine.building.stairs import SpiralStairs, Stairs
from engine.core.boxes import size_of
from engine.core.coords import Int3, int3, shifted, with_axis
from game.tools.context import ToolContext
from game.tools.drag import DragTool
from game.tools.plan import Plan
from game.tools.preview import Preview
from game.tools.spot import Spot
from game.tools.tool import WHEEL, Keys

_SCALE_STEP, _MOST_STEPS = 1.1, 16  # of the wheel
_RUN_PER_RISE = 1.25
_NARROW = 15  # a strip of no more than this gets one railing, not one on each side
_ALL_SIDES = (0, False), (0, True), (2, False), (2, True)  # an axis, and whether its high end
_SMALLEST_TO_FIT = 15
_LINTEL = 10  # between a window and the ceiling


class PartTool(DragTool):
    size_prompt = "Width × height × depth in cm, or nothing for the usual size"
    turns = True
    usual: Int3  # its width, height and depth in voxels
    digs = False  # whether the dig button and the modes work with it. If not, they place it

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._steps, self._typed_depth = 0, False
        self.depth = self.usual[2]

    @property
    def scale(self) -> float:
        return float(_SCALE_STEP**self._steps)

    def usual_size(self, spot: Spot) -> Int3:
        return int3(max(round(n * self.scale), 1) for n in self.usual)

    def click_size(self, spot: Spot) -> Int3:
        return self.typed or self.usual_size(spot)

    def drag_depth(self, spot: Spot, size: Int3) -> int:
        return self.usual_size(spot)[2 if spot.on_wall else 1]

    def key_help(self) -> Keys:
        keys = super().key_help() | {WHEEL: "Size", "dig": "Cut the opening alone"}
        return {key: words for key, words in keys.items() if key != "dig" or self.digs}

    def scroll(self, by: int) -> None:
        if self.typed:
            self.type_size([])
            self.context.say("Back to the usual size")
        else:
            self._steps = min(max(self._steps + by, -_MOST_STEPS), _MOST_STEPS)

    def type_size(self, voxels: list[int]) -> None:
        super().type_size(voxels)
        self.hint, self._typed_depth = type(self).hint, len(voxels) == 3
        if not voxels:
            self._steps = 0

    def plan(self, action: Action | None = None) -> Plan | None:
        return super().plan(action if self.digs else "place")

    def preview(self) -> Preview:
        preview = super().preview()
        return replace(preview, alters=None) if preview.adds else preview

    def size_text(self) -> str:
        return super().size_text() if self.spot or self.typed else ""


def _on_the_floor(placement: Placement, spot: Spot) -> Placement:
    """One that was aimed at a wall, no higher than its own top, comes down to stand."""
    floor = spot.face.floor if spot.face else None
    if floor is None or placement.lo[1] - floor > placement.size[1]:
        return placement
    return placement.moved((0, floor - placement.lo[1], 0))


class StairsTool(PartTool):
    name = "Stairs"
    hint = "{place} on a floor for stairs up to the next. They rise away from you"
    usual = (45, 125, 156)
    landing = 40  # left free at each end

    def form(self, spot: Spot, size: Int3) -> Form:
        return Stairs()

    def usual_size(self, spot: Spot) -> Int3:
        height = _height_to_climb(spot) or self.usual[1]
        height = max(round(height * self.scale), 1)
        return self.usual[0], height, math.ceil(height * _RUN_PER_RISE)

    def type_size(self, voxels: list[int]) -> None:
        run = [math.ceil(voxels[1] * _RUN_PER_RISE)] if len(voxels) == 2 else []
        super().type_size(voxels + run)

    def _clicked(self, spot: Spot, own_size: Int3, outward: bool) -> Placement:
        placement = _on_the_floor(super()._clicked(spot, own_size, outward), spot)
        return spot.clear_of_walls(
            placement, with_axis(ORIGIN, placement.orientation.axis(2), self.landing)
        )


def _height_to_climb(spot: Spot) -> int | None:
    """To the next floor, or to the top of the wall that is pointed at."""
    if (face := spot.face) is None:
        return None
    if face.storey or not spot.on_wall:
        return face.storey
    top = face.ends[1][1]
    return top - face.floor if top is not None and face.floor is not None else None


class SpiralStairsTool(StairsTool):
    name = "Spiral stairs"
    hint = "{place} on a floor for stairs up to the next. {turn} moves the first step round"
    usual, landing = (100, 125, 100), 0

    def form(self, spot: Spot, size: Int3) -> Form:
        return SpiralStairs()

    def usual_size(self, spot: Spot) -> Int3:
        return with_axis(self.usual, 1, super().usual_size(spot)[1])

    def type_size(self, voxels: list[int]) -> None:
        depth = voxels[:1] if len(voxels) == 2 else []  # the same as its width
        super().type_size(voxels + depth)


def _through_the_wall(placement: Placement, spot: Spot) -> Placement:
    if not spot.on_wall:
        return placement
    axis, outward = spot.aim.face.axis, spot.aim.face.outward
    start = spot.depth_span(placement.size[axis], False)[0] + outward
    return placement.moved(with_axis(ORIGIN, axis, start - placement.lo[axis]))


class _Opening(PartTool):
    """It goes right through a wall, and stands a voxel proud of each side."""

    hint = "{place} on a wall, or drag over it. It cuts its own opening"
    digs = True

    def usual_size(self, spot: Spot) -> Int3:
        return with_axis(super().usual_size(spot), 2, self._depth_at(spot))

    def click_size(self, spot: Spot) -> Int3:
        size = super().click_size(spot)
        return size if self._typed_depth else with_axis(size, 2, self._depth_at(spot))

    def turn(self) -> None:
        """In a wall it can only face in or out."""
        in_a_wall = self.spot and self.spot.on_wall
        self._quarters = (self._quarters // 2 * 2 + 2 if in_a_wall else self._quarters + 1) % 4

    def _depth_at(self, spot: Spot) -> int:
        thickness = spot.face.thickness if spot.face else None
        return thickness + 2 if thickness else self.usual[2]

    def _clicked(self, spot: Spot, own_size: Int3, outward: bool) -> Placement:
        return self._in_its_storey(super()._clicked(spot, own_size, outward), spot)

    def _in_its_storey(self, placement: Placement, spot: Spot) -> Placement:
        return _on_the_floor(placement, spot)

    def _refit(self, placement: Placement, spot: Spot) -> Placement:
        if spot.on_wall:
            axis = spot.aim.face.axis
            placement = placement.resized(with_axis(placement.size, axis, self._depth_at(spot)))
        return self._in_its_storey(_through_the_wall(placement, spot), spot)

    def plan(self, action: Action | None = None) -> Plan | None:
        plan = super().plan(action)
        return replace(plan, refit=self._refit) if plan else None

    def _placed(self, spot: Spot, lo: Int3, hi: Int3, quarters: int) -> Placement:
        return _through_the_wall(super()._placed(spot, lo, hi, quarters), spot)


class ArchTool(_Opening):
    name = "Arch"
    hint = "{place} on a wall to arch it through, or on the ground for an arch by itself"
    usual = (80, 120, 15)

    def form(self, spot: Spot, size: Int3) -> Form:
        return Arch()


class DoorTool(_Opening):
    name = "Door"
    hint = "{place} on a wall. {flip} moves the hinge to the other side, and {use} opens it"
    usual = (54, 110, 7)

    def form(self, spot: Spot, size: Int3) -> Form:
        return Doorway(arched=False)


class ArchedDoorTool(DoorTool):
    name = "Arched door"
    usual = (56, 112, 7)

    def form(self, spot: Spot, size: Int3) -> Form:
        return Doorway(arched=True)


class WindowTool(_Opening):
    name = "Window"
    usual = (50, 55, 7)

    def form(self, spot: Spot, size: Int3) -> Form:
        return Window()

    def _in_its_storey(self, placement: Placement, spot: Spot) -> Placement:
        if spot.face is None or spot.face.ceiling is None or not spot.snaps_to_builds:
            return placement
        drop = max(placement.hi[1] + _LINTEL - spot.face.ceiling, 0)
        fits = spot.face.floor is None or placement.lo[1] - drop >= spot.face.floor
        return placement.moved((0, -drop, 0)) if fits else placement


class _FittedOnTop(PartTool):
    """A click on the top of something built fits it to the whole of that."""

    def fit(self, spot: Spot, lo: Int3, hi: Int3) -> Placement | None:
        """The part, fitted to a top whose box has no height. None if it does not suit."""
        raise NotImplementedError

    def _clicked(self, spot: Spot, own_size: Int3, outward: bool) -> Placement:
        top = spot.face.box() if spot.face and spot.on_floor and not self.typed else None
        fitted = top and max(size_of(*top)) >= _SMALLEST_TO_FIT and self.fit(spot, *top)
        return fitted or super()._clicked(spot, own_size, outward)


class RailingTool(_FittedOnTop):
    name = "Railing"
    hint = "{place} on a balcony rails its open sides. Or drag a line, or a rectangle"
    usual = (100, 48, POST)
    lies_lengthwise = True

    def form(self, spot: Spot, size: Int3) -> Form:
        return Railing(_ALL_SIDES) if min(size[::2]) > _NARROW else Railing()

    def usual_size(self, spot: Spot) -> Int3:
        return with_axis(super().usual_size(spot), 2, POST)

    def fit(self, spot: Spot, lo: Int3, hi: Int3) -> Placement | None:
        assert spot.face
        hi = shifted(hi, (0, self.usual_size(spot)[1], 0))
        if min((size := size_of(lo, hi))[::2]) <= _NARROW:
            return self._placed(spot, lo, hi, int(size[0] < size[2]))
        sides = set(_ALL_SIDES) - spot.face.walled
        return Placement(Railing(tuple(sorted(sides))), lo, hi) if sides else None

    def _placed(self, spot: Spot, lo: Int3, hi: Int3, quarters: int) -> Placement:
        placement = super()._placed(spot, lo, hi, quarters)
        if placement.form != Railing():
            return placement
        return placement.resized(placement.orientation.size(with_axis(placement.own_size, 2, POST)))


class GableRoofTool(_FittedOnTop):
    name = "Gable roof"
    hint = "{place} on top of a building, or drag over it. {smaller bigger} sets the pitch"
    usual = (200, 63, 150)
    lies_lengthwise, hipped = True, False
    rise = 0.42  # of its width

    def form(self, spot: Spot, size: Int3) -> Form:
        value, built = spot.aim.value, spot.face and spot.face.built
        return Roof(self.hipped, self.context.material_of(value) if built and value else "")

    def usual_size(self, spot: Spot) -> Int3:
        return with_axis(self.usual, 1, self.drag_depth(spot, self.usual))

    def drag_depth(self, spot: Spot, size: Int3) -> int:
        return max(round(min(size[::2]) * self.rise * self.scale), 1)

    def margin(self, width: int) -> int:
        return overhang_beyond(width)

    def fit(self, spot: Spot, lo: Int3, hi: Int3) -> Placement | None:
        margin = self.margin(min(size_of(lo, hi)[::2]))
        lo, hi = shifted(lo, (margin, 0, margin), -1), shifted(hi, (margin, 0, margin))
        size = size_of(lo, hi)
        top = shifted(hi, (0, self.drag_depth(spot, size), 0))
        return self._placed(spot, lo, top, int(size[0] < size[2]))


class HipRoofTool(GableRoofTool):
    name = "Hip roof"
    hipped = True


class DomeTool(GableRoofTool):
    name = "Dome"
    hint = "{place} on top of a tower, or drag over a surface. {smaller bigger} sets the height"
    usual = (100, 50, 100)
    rise = 0.5

    def form(self, spot: Spot, size: Int3) -> Form:
        return Dome()

    def margin(self, width: int) -> int:
        return 0
