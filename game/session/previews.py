"""Draws the tool's preview, the selection, and the planes of the modifiers."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from engine.building.forms import Form, Room, Solid
from engine.building.placement import EditOptions, Placement
from engine.core.coords import Int3, int3
from engine.editing.clipboard import Clip
from engine.editing.orientation import Orientation
from engine.editing.profiles import Mirrored
from engine.editing.shapes import Box
from engine.jobs.queue import JobQueue
from engine.physics.water.surface import Spout
from game.rendering.ghost import Ghost, Tint
from game.rendering.marks import Mark, Marks, box_edges, dots, polyline
from game.rendering.scene import Scene
from game.tools.aim import Aim
from game.tools.lookout import Lookout, Query
from game.tools.preview import Preview
from game.tools.select import SelectTool
from game.tools.toolbox import Toolbox

_DIG, _ALTER, _BLUE = (1.0, 0.45, 0.25, 0.22), (1.0, 1.0, 1.0, 0.22), (0.3, 0.7, 1.0, 0.28)
_WHITE, _GOLD, _SKY = (1.0, 1.0, 1.0, 0.9), (1.0, 0.8, 0.25, 1.0), (0.4, 0.8, 1.0, 1.0)
_VIOLET = (0.9, 0.5, 1.0, 0.9)
_THIN, _THICK, _DOT, _CHOSEN_DOT = 4, 6, 20, 30
_MOST_GHOSTS = 120


def _square(axis: int, level: float, aim: Aim) -> tuple[Int3, Int3]:
    """A square on a plane, around the aim and small enough to be seen whole."""
    half = 4 + aim.distance // 5
    lo, hi = [p - half for p in aim.voxel], [p + half + 1 for p in aim.voxel]
    lo[axis], hi[axis] = math.floor(level), math.ceil(level)
    return int3(lo), int3(hi)


class _Ghosts:
    """Draws placements that differ only in where they are, as copies of one ghost."""

    def __init__(self, ghost: Ghost, lookout: Lookout) -> None:
        self.ghost, self._model = ghost, Query[tuple[object, ...], Clip](lookout)
        self._kind: object = None

    def show(
        self, placements: Sequence[Placement], options: EditOptions, opacity: float, x_ray: bool
    ) -> None:
        if placements:
            first, paint = placements[0], (options.material, options.rotation)
            kind = type(first.form) if isinstance(first.form, Form) else first.form
            key = kind, first.form, first.size, first.orientation, paint
            model = self._model.ask(key, partial(first.model, *paint))
            if kind != self._kind:  # the old model may stand in for a new size, not a new kind
                self._kind = kind
                self.ghost.forget()
            if model and (answered := self._model.answered) and answered[0] == kind:
                self.ghost.ask_for(model)
        self.ghost.show([(each.lo, each.hi) for each in placements], opacity, x_ray)


class Previews:
    def __init__(self, scene: Scene, queue: JobQueue, lookout: Lookout) -> None:
        self.spout: Spout | None = None  # for the caller to have drawn with the water
        self.ghosts = [_Ghosts(Ghost(scene, queue, f"ghost {n}"), lookout) for n in range(4)]
        self._tint, self._marks = Tint(scene), Marks(scene)

    def show(self, toolbox: Toolbox, visible: bool) -> None:
        tool, context = toolbox.tool, toolbox.context
        preview = tool.preview() if visible else Preview()
        self.spout = preview.spout
        if context.just_edited and not (tool.action or preview.stays):
            preview = Preview()  # the player wants to see what they have done
        self._show_ghosts(preview, toolbox)
        # Until a button is held in place mode, the tint shows what the dig button would remove.
        digs = tool.action == "dig" if tool.action else context.mode == "place"
        self._tint.show(preview.alters, _BLUE if preview.blue else _DIG if digs else _ALTER)
        self._marks.show(
            [*self._modifier_marks(preview, toolbox), *_marks_of(preview)] if visible else []
        )

    def _show_ghosts(self, preview: Preview, toolbox: Toolbox) -> None:
        adds, alike = preview.adds, defaultdict[Orientation, list[Placement]](list)
        shown = adds if len(adds) <= _MOST_GHOSTS else (*adds[: _MOST_GHOSTS - 1], adds[-1])
        for placement in shown:
            alike[placement.orientation].append(placement)
        groups, options = list(alike.values()), preview.options or toolbox.context.options
        # A plain shape is fainter, since it hides much and has no detail to show.
        plain = adds and isinstance(adds[0].form, Solid | Room)
        opacity = (0.45 if toolbox.tool.action or preview.stays else 0.33) if plain else 0.7
        x_ray = bool(adds) and isinstance(adds[0].form, Form) and adds[0].form.cuts
        for n, ghosts in enumerate(self.ghosts):
            ghosts.show(groups[n] if n < len(groups) else (), options, opacity, x_ray)

    def _modifier_marks(self, preview: Preview, toolbox: Toolbox) -> Iterator[Mark]:
        tool, context = toolbox.tool, toolbox.context
        aim, plane, mirror = tool.aim, context.plane, context.symmetry
        if context.selection and isinstance(tool, SelectTool):
            yield Mark(box_edges(*context.selection.bounds()), _SKY, _THIN)
        if aim and plane:
            yield Mark(box_edges(*_square(plane.axis, plane.level, aim)), _GOLD, _THIN)
        if aim and mirror:
            yield Mark(
                box_edges(*_square(mirror.axis, mirror.plane_halves / 2, aim)), _VIOLET, _THIN
            )
        shown = preview.adds[0] if preview.adds else preview.alters
        if shown and mirror and not isinstance(tool, SelectTool):
            image = Mirrored(Box(shown.lo, shown.hi), mirror.axis, mirror.plane_halves)
            yield Mark(box_edges(*image.bounds()), _VIOLET, _THIN)


def _marks_of(preview: Preview) -> Iterator[Mark]:
    if preview.outline:
        yield Mark(box_edges(*preview.outline), _WHITE, _THIN)
    for line in preview.lines:
        yield Mark(polyline(line), _GOLD, _THICK, 0.5)
    if preview.dots:
        yield Mark(dots(preview.dots), _WHITE, _DOT, 0.7)
    if preview.chosen_dot:
        yield Mark(dots([preview.chosen_dot]), _GOLD, _CHOSEN_DOT, 1)
