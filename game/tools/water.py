"""The water tools: pour, fill a hollow, drain one, and springs."""

import math
import time
from collections.abc import Callable
from functools import partial

from engine.building.forms import Action, Solid
from engine.building.placement import EditOptions, Placement
from engine.content.table import block_table
from engine.core.coords import VOXELS_PER_M, Float3, Int3, shifted
from engine.core.errors import Refusal
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Dig, Edit, Fill
from engine.editing.profiles import Cuboid, Primitive, Round
from engine.physics.simulation import Physics
from engine.physics.water import edits
from engine.physics.water.hollows import REACH_M, Leak
from engine.physics.water.surface import Spout
from engine.state.change import Label, Stroke
from game.tools.aim import Aim, box_of, centred_span, span_from
from game.tools.context import ToolContext
from game.tools.preview import Preview
from game.tools.sizes import describe, stepped
from game.tools.tool import WHEEL, Keys, Tool

_POUR_EVERY_S = 0.08
_POUR_SPEED = 10  # voxels a second, times the square root of the spout's width
_LEAK_SHOWN_S = 8.0
_COMPASS = (
    "north",
    "north-east",
    "east",
    "south-east",
    "south",
    "south-west",
    "west",
    "north-west",
)


def _way_to(place: Int3, eye: Float3) -> str:
    point = _COMPASS[round(math.atan2(place[0] - eye[0], place[2] - eye[2]) / math.tau * 8) % 8]
    return f"{math.dist(place, eye) / VOXELS_PER_M:.1f} m to the {point}"


class _DiscTool(Tool):
    """A tool that has one size, and works on the voxels in front of a face."""

    uses_material = False
    largest = 20

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.size = 2

    def aims_at_single_voxels(self) -> bool:
        return True

    def key_help(self) -> Keys:
        return {"place": self.name, WHEEL: "Size", "elements": "Next tool"}

    def scroll(self, by: int) -> None:
        self.size = stepped(self.size, by, self.largest)

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 1 or max(voxels, default=0) > self.largest:
            raise Refusal(f"This has one size, of at most {describe(self.largest)}")
        self.size = voxels[0] if voxels else self.size

    def size_text(self) -> str:
        return describe(self.size)

    def disc(self, aim: Aim, size: int, sunk: bool = False) -> Primitive:
        """Level, and one voxel thick. On a wall, it sticks out."""
        spans, face = [centred_span(n, size) for n in aim.voxel], aim.face
        spans[1] = aim.voxel[1], aim.voxel[1] + 1
        if face.axis != 1 or not sunk:
            spans[face.axis] = span_from(face, face.outward, 1 if face.axis == 1 else size)
        return Primitive(*box_of(spans), Round(1))


class PourTool(_DiscTool):
    name = "Pour"
    hint = "Hold {dig} or {place} to pour water. {elements} gives the next such tool."
    size_prompt = "Spout size in cm"

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._stroke, self._poured_at = Stroke(), 0.0
        self._height = 0  # of the spout, over what it last poured on

    def press(self, action: Action) -> None:
        if not self.context.physics_on:
            self.context.say("Water cannot be poured with physics off. Fill works without it")
            return
        super().press(action)
        self._stroke, self._poured_at = Stroke(), time.perf_counter()
        self._pour(_POUR_EVERY_S)

    def point(self, ray: Viewpoint) -> None:
        super().point(ray)
        if self.action and (seconds := time.perf_counter() - self._poured_at) > _POUR_EVERY_S:
            self._poured_at += seconds
            self._pour(min(seconds, 0.5))

    def preview(self) -> Preview:
        if self.aim is None:
            return Preview()
        onto, pouring = self.aim.in_front, self.action and self._height
        spout = Spout(onto, onto[1] + self._height, self.size) if pouring else None
        return Preview(alters=self.disc(self.aim, self.size, sunk=True), blue=True, spout=spout)

    def size_text(self) -> str:
        litres = round(self._flow * 1000 / VOXELS_PER_M**3, 1)
        return f"{describe(self.size)}, {litres:g} litres a second"

    @property
    def _flow(self) -> float:
        """In voxels a second."""
        return _POUR_SPEED * self.size**2.5

    def _pour(self, seconds: float) -> None:
        if self.aim and (physics := self.context.physics):
            onto, volume = self.aim.in_front, self._flow * seconds
            self.context.editor.run(
                partial(edits.pour, physics, onto, self.size, volume, self._stroke),
                lambda top: setattr(self, "_height", top - onto[1]),
            )


class _HollowTool(Tool):
    uses_material = False

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._leak: tuple[Int3, float] | None = None  # and when it was found

    def aims_at_single_voxels(self) -> bool:
        return True

    def key_help(self) -> Keys:
        return {"place": self.name, "elements": "Next tool"}

    def preview(self) -> Preview:
        if self._leak and time.perf_counter() < self._leak[1] + _LEAK_SHOWN_S:
            half = int(3 + math.dist(self._leak[0], self.ray.eye) / 40)
            lo, hi = (shifted(self._leak[0], (half,) * 3, way) for way in (-1, 1))
            return Preview(alters=Primitive(lo, hi, Cuboid()), outline=(lo, hi), stays=True)
        return self._preview(self.aim) if self.aim else Preview()

    def _preview(self, aim: Aim) -> Preview:
        return Preview()

    def _attempt(self, work: Callable[[Physics], bool], nothing: str, leaks: str) -> None:
        """Run `work` as the writer. Say `nothing` if it returns False, or `leaks` at a Leak."""

        def attempt() -> bool | Int3:
            try:
                return bool(self.context.physics and work(self.context.physics))
            except Leak as leak:
                return leak.place

        def tell(outcome: bool | Int3) -> None:
            self._leak = None
            if not isinstance(outcome, bool):
                self._leak = outcome, time.perf_counter()
                self.context.say(f"{leaks} at the marked box, {_way_to(outcome, self.ray.eye)}")
            elif not outcome:
                self.context.say(nothing)

        self.context.editor.run(attempt, tell)


class FillTool(_HollowTool):
    name = "Fill"
    hint = "{dig} or {place} on the side of a hollow fills it with water up to there."

    def press(self, action: Action) -> None:
        if self.aim:
            start, on_wall = self.aim.in_front, self.aim.face.axis != 1
            nothing = "It is full to that height already"
            leaks = "It would leak" if on_wall else "Point at a hollow's side. It leaks"
            self._attempt(partial(edits.fill, start=start, height=start[1] + 1), nothing, leaks)

    def _preview(self, aim: Aim) -> Preview:
        """The waterline."""
        (x, y, z), half = aim.in_front, 100
        line = Primitive((x - half, y, z - half), (x + half, y + 1, z + half), Round(1))
        return Preview(alters=line, blue=True)


class DrainTool(_HollowTool):
    name = "Drain"
    hint = "{dig} or {place} on the bed of some water takes all of that water away."

    def press(self, action: Action) -> None:
        if self.aim:
            leaks = f"It is joined to water over {REACH_M} m away,"
            self._attempt(
                partial(edits.drain, start=self.aim.in_front),
                "No water touches that. Point at its bed",
                leaks,
            )


class SpringTool(_DiscTool):
    name = "Spring"
    hint = "{place} sets a spring, and {dig} removes nearby ones. The grate block drains water"
    size_prompt = "Spring size in cm"

    def press(self, action: Action) -> None:
        spring, context = block_table()["spring"].id, self.context
        if self.aim and action == "dig":
            reach = (self.largest + 2,) * 3
            near = Primitive(
                shifted(self.aim.voxel, reach, -1), shifted(self.aim.voxel, reach), Round()
            )
            context.apply([Edit(near, Dig(), only=spring)], "dig", Label(self.name, "removed"))
        elif self.aim:
            disc = self.disc(self.aim, self.size)
            context.apply(
                [Edit(disc, Fill(spring), keep_clear=context.clearance())], "place", self.label()
            )
            if not context.physics_on:
                context.say("A spring runs only if physics is on when it is placed or touched")

    def preview(self) -> Preview:
        if self.aim is None:
            return Preview()
        disc = self.disc(self.aim, self.size)
        ghost = Placement(Solid(disc.profile), disc.lo, disc.hi)
        return Preview([ghost], options=EditOptions("spring"))

    def size_text(self) -> str:
        columns = self.disc(self.aim, self.size) if self.aim else None
        area = int(columns.mask(*columns.bounds()).sum()) if columns else 0
        litres = area * block_table()["spring"].flow
        return describe(self.size) + (f", {litres:g} litres a second" if litres else "")
