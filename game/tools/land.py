"""The terrain brushes, the slope and the path."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from engine.building.forms import Action
from engine.content.blocks import NAMED_MATERIALS
from engine.core.coords import Int3, float3
from engine.core.errors import Refusal
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import Array
from engine.landscaping import brushes
from engine.landscaping.brushes import LARGEST, SMALLEST
from engine.landscaping.reshaping import reshape
from engine.landscaping.warm_up import load_landscaping_kernels
from engine.state.change import Stroke
from game.tools.context import ToolContext
from game.tools.far_aim import FarTool
from game.tools.hold_timer import HoldTimer
from game.tools.preview import Preview
from game.tools.sizes import describe_long, stepped
from game.tools.tool import WHEEL, Keys

WIDTHS = (10, 15, 25, 40, 50, 75, 100, 150, 200, 300, 400, 500, 600, 800, 1000, 1200, LARGEST)
_DAB_EVERY_S = 0.25
_LIFT_PER_WIDTH = 1 / 12


class LandTool(FarTool):
    uses_material = False
    size_prompt = "Width, from 20 cm to 32 m, like 8 m"
    usual_width = 400

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.width = self.usual_width

    def taken(self) -> None:
        self.context.editor.run_aside(load_landscaping_kernels)

    def scroll(self, by: int) -> None:
        self.width = max(stepped(self.width, by, LARGEST, WIDTHS), SMALLEST)

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 1:
            raise Refusal(f"{self.name} has one size: its width")
        width = voxels[0] if voxels else self.width
        brushes.Dab(centre=(0, 0, 0), width=width).check()
        self.width = width

    def size_text(self) -> str:
        return f"{describe_long(self.width)} wide"

    def preview(self) -> Preview:
        if self.sighting is None:
            return Preview()
        place = self.sighting.place
        return Preview(lines=self.ring(place, self.width / 2), dots=(float3(place),), stays=True)

    def _ground(self) -> Int3:
        """The place that is pointed at. Raises a Refusal in a cave."""
        assert self.sighting
        if self.sighting.underground:
            raise Refusal("the land tools work on the open ground, not in caves")
        return self.sighting.place

    def _ground_material(self) -> int:
        block = self.context.block
        if block.id >= NAMED_MATERIALS or not (block.collides and block.shape == "cube"):
            raise Refusal("the ground takes only a solid, named material, such as sand or cobble")
        return block.id

    def _reshape(self, brush: brushes.Brush, stroke: Stroke | None = None) -> None:
        brush.check()
        label, state = self.label(), self.context.state
        self.context.write(partial(reshape, state, brush, stroke, label), "place")


class LandBrush(LandTool):
    """It dabs for as long as a button is held."""

    builds_up = False  # whether another dab in the same place does more

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._stroke, self._seed = Stroke(), 0
        self._first = self._last = (0, 0, 0)  # where the stroke has dabbed
        self._timer = HoldTimer(_DAB_EVERY_S, context.clock)

    def brush(self, centre: Int3, action: Action) -> brushes.Brush:
        raise NotImplementedError

    def key_help(self) -> Keys:
        return {
            "place": self.name,
            WHEEL: "Width",
            "type_size": "Type a width",
            "land": "Next land tool",
        }

    def point(self, ray: Viewpoint) -> None:
        super().point(ray)
        if not self.context.edits_shown:
            return
        if self.action and self.sighting and not self.sighting.underground:
            moved = math.dist(self.sighting.place[::2], self._last[::2]) > self.width / 8
            due = self.builds_up and self._timer.is_due()
            if moved or due:
                self._dab(self.sighting.place, self.action)

    def press(self, action: Action) -> None:
        self._stroke, self._first = Stroke(), self._ground()
        self._seed = self.context.random.getrandbits(30)
        self._dab(self._first, action)
        self.action = action

    def _dab(self, centre: Int3, action: Action) -> None:
        self._last = centre
        self._timer.restart()
        self._reshape(self.brush(centre, action), self._stroke)


class RaiseTool(LandBrush):
    name = "Raise, lower"
    hint = "Hold {place} to raise the ground, or {dig} to lower it. For a whole hill, type its size"
    size_prompt = "Width, or width × height, like 24 x 6 m"
    builds_up = True

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.lift: int | None = None  # typed, for one dab a click

    def brush(self, centre: Int3, action: Action) -> brushes.Brush:
        lift = self.lift or max(self.width * _LIFT_PER_WIDTH, 2)
        return brushes.Raise(
            centre=centre, width=self.width, lift=-lift if action == "dig" else lift
        )

    def key_help(self) -> Keys:
        return {"dig": "Lower", **super().key_help(), "place": "Raise", "type_size": "Type a size"}

    def press(self, action: Action) -> None:
        super().press(action)
        if self.lift:
            self.cancel()

    def scroll(self, by: int) -> None:
        super().scroll(by)
        self.lift = None

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 2:
            raise Refusal("type a width, or a width and a height, like 24 x 6 m")
        if voxels[1:]:
            brushes.Raise(centre=(0, 0, 0), width=voxels[0], lift=voxels[1]).check()
        super().type_size(voxels[:1])
        self.lift = voxels[1] if voxels[1:] else None

    def size_text(self) -> str:
        return super().size_text() + (f", {describe_long(self.lift)} high" if self.lift else "")


class FlattenTool(LandBrush):
    name = "Flatten"
    hint = "Press at the height that you want, and sweep. The ground in the inner ring is levelled"

    def brush(self, centre: Int3, action: Action) -> brushes.Brush:
        return brushes.Flatten(centre=centre, width=self.width, level=self._first[1])

    def preview(self) -> Preview:
        preview = super().preview()
        if self.sighting is None:
            return preview
        (x, y, z), turn = self.sighting.place, np.linspace(0, math.tau, 49)
        radius, level = self.width / 2 * brushes.FULL_STRENGTH, self._first[1] if self.action else y
        inner = np.column_stack(
            [x + radius * np.sin(turn), 0 * turn + level, z + radius * np.cos(turn)]
        )
        return replace(preview, lines=(*preview.lines, inner))


class SmoothTool(LandBrush):
    name = "Smooth"
    hint = "Hold {place} over bumps, banks and edges to soften them"
    builds_up = True

    def brush(self, centre: Int3, action: Action) -> brushes.Brush:
        return brushes.Smooth(centre=centre, width=self.width)


class RoughenTool(LandBrush):
    name = "Roughen"
    hint = "Hold {place} over even ground to give it hummocks"
    builds_up = True

    def brush(self, centre: Int3, action: Action) -> brushes.Brush:
        return brushes.Roughen(centre=centre, width=self.width, seed=self._seed)


class PaintGroundTool(LandBrush):
    name = "Paint ground"
    hint = "Hold {place} to cover the ground, and nothing else, with the material in hand"
    uses_material = True
    usual_width = 150

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._material = 0

    def press(self, action: Action) -> None:
        self._material = self._ground_material()
        super().press(action)

    def brush(self, centre: Int3, action: Action) -> brushes.Brush:
        return brushes.Dab(centre=centre, width=self.width, paint=self._material)


class SlopeTool(LandTool):
    name = "Slope"
    hint = "{place} marks one end and then the other, for an even grade between them"
    usual_width = 200

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self.points: list[Int3] = []

    def key_help(self) -> Keys:
        return {
            "place": "Mark an end",
            WHEEL: "Width",
            "type_size": "Type a width",
            "land": "Next land tool",
        }

    def press(self, action: Action) -> None:
        place = self._ground()
        if self.points and self.points[-1][::2] != place[::2]:
            self._lay(
                brushes.Slope(points=np.array([*self.points, place], float), width=self.width)
            )
        else:
            self.points = [place]

    def escape(self) -> bool:
        marked, self.points = bool(self.points), []
        return marked

    def put_away(self) -> None:
        super().put_away()
        self.points = []

    def preview(self) -> Preview:
        preview, line = super().preview(), self._line()
        dots = (*preview.dots, *map(float3, self.points))
        return replace(preview, lines=(*preview.lines, *self._edges(line)), dots=dots, stays=True)

    def size_text(self) -> str:
        if len(line := self._line()) < 2:
            return super().size_text()
        length, rise = brushes.length_of(line), abs(line[-1, 1] - line[0, 1])
        return f"{super().size_text()}, {describe_long(round(length))} long, {rise / length:.0%}"

    def _line(self) -> Array:
        """Through the marked points to the aim."""
        aimed = [self.sighting.place] if self.sighting else []
        aimed = [p for p in aimed if not self.points or p[::2] != self.points[-1][::2]]
        return np.array(self.points + aimed, float).reshape(-1, 3)

    def _edges(self, line: Array) -> tuple[Array, ...]:
        if len(line) < 2:
            return ()
        across = np.cross(np.gradient(line, axis=0), (0, 1, 0))
        across *= self.width / 2 / (np.linalg.norm(across, axis=1, keepdims=True) + 1e-9)
        return line - across, line + across

    def _lay(self, brush: brushes.Slope) -> None:
        self._reshape(brush)
        self.points = []


class PathTool(SlopeTool):
    name = "Path"
    hint = "{dig} marks each bend, and {place} the end. It is laid in the material in hand"
    uses_material = True
    usual_width = 75

    def key_help(self) -> Keys:
        return {"dig": "Mark a point", **super().key_help(), "place": "End here, and lay it"}

    def press(self, action: Action) -> None:
        paint, place = self._ground_material(), self._ground()
        is_new = not self.points or self.points[-1][::2] != place[::2]
        points = [*self.points, place] if is_new else self.points
        if action == "dig" or len(points) < 2:
            self.points = points
        else:
            self._lay(brushes.Path(points=np.array(points, float), width=self.width, paint=paint))

    def _line(self) -> Array:
        line = super()._line()
        return brushes.curve_through(line) if len(line) > 2 else line
