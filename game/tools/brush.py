"""Brushes: a sphere, cube or cylinder that sweeps along wherever the player points."""

import math
from typing import NamedTuple

from engine.building.forms import Action, Solid
from engine.building.placement import Placement
from engine.collision.ray import ChunkSource
from engine.core.boxes import size_of
from engine.core.coords import WORLD_HI, WORLD_LO, Key, chunks_in, int3
from engine.core.errors import Refusal
from engine.core.viewpoint import Viewpoint
from engine.core.voxel import Array
from engine.editing.profiles import Clipped, Cuboid, Primitive, Profile, Round
from engine.editing.shapes import Shape, Trail
from engine.state.change import Stroke
from game.tools.aim import Aim, box_of, centred_span, span_from
from game.tools.context import ToolContext
from game.tools.hold_timer import HoldTimer
from game.tools.plan import Plan
from game.tools.preview import Preview
from game.tools.sizes import describe, stepped
from game.tools.tool import WHEEL, Keys, Tool

LARGEST = 50  # voxels across
_BITE_EVERY_S = 0.4  # how often a dig that is held still goes deeper
_LEAP = 8  # an aim that moves this many times faster than the view has left one surface for another


class _Dab(NamedTuple):
    primitive: Primitive
    ray: Viewpoint
    distance: float  # along the ray


class Brush(Tool):
    """A stroke is aimed at the world as it was when the stroke began.

    So a moving brush neither bores away from the player nor builds towards their face. Walking on
    takes a fresh look, and so does holding still while digging.
    """

    hint = "Hold {dig} or {place} to draw. {tools} has shapes, parts, land tools and stamps"
    size_prompt = "Brush size in cm"
    sinks_halfway = False

    def __init__(self, context: ToolContext) -> None:
        super().__init__(context)
        self._stroke = Stroke()
        self._as_it_was: dict[Key, Array] = {}
        self._began_at, self._timer = self.ray.eye, HoldTimer(_BITE_EVERY_S, context.clock)
        self._last: _Dab | None = None

    def profile(self, aim: Aim) -> Profile:
        raise NotImplementedError

    def key_help(self) -> Keys:
        return {
            "dig": "Dig",
            "place": self.context.mode.title(),
            WHEEL: "Size",
            "mode": "Place, paint, smooth",
            "brush": "Next brush",
        }

    def primitive(self, aim: Aim, action: Action) -> Primitive:
        size, face, snap = self.context.brush_size, aim.face, self.context.snap
        # On a locked plane, digging clears what stands on it and placing fills up to it.
        outward = action == ("dig" if self.context.plane else "place")
        spans = [centred_span(voxel, size, snap) for voxel in aim.voxel]
        direction = face.outward if outward else -face.outward
        low, high = span_from(face, direction, size)
        sunk = direction * (size // 2) * (self.sinks_halfway or action == "smooth")
        spans[face.axis] = low - sunk, high - sunk
        return Primitive(*box_of(spans), self.profile(aim))

    def point(self, ray: Viewpoint) -> None:
        walked = math.dist(ray.eye[::2], self._began_at[::2])
        bites = self.action == "dig" and self._timer.is_due()
        if (bites or walked > max(self.context.brush_size / 2, 10)) and self.context.edits_shown:
            self._as_it_was, self._began_at = {}, ray.eye
        super().point(ray)
        if self.action and self.context.edits_shown:
            self._dab()

    def press(self, action: Action) -> None:
        super().press(action)
        self._stroke, self._last, self._began_at = Stroke(), None, self.ray.eye
        self._dab()

    def release(self) -> None:
        if self.action:
            self._dab()
        self.cancel()

    def cancel(self) -> None:
        super().cancel()
        self._as_it_was = {}

    def scroll(self, by: int) -> None:
        self.context.brush_size = stepped(self.context.brush_size, by, LARGEST)

    def type_size(self, voxels: list[int]) -> None:
        if len(voxels) > 1 or max(voxels, default=0) > LARGEST:
            raise Refusal(f"A brush has one size, of at most {describe(LARGEST)}")
        self.context.brush_size = voxels[0] if voxels else self.context.brush_size

    def plan(self) -> Plan | None:
        if self.aim is None:
            return None
        action = self.action or self.context.mode
        dab = self.primitive(self.aim, action)
        return Plan(
            self.name, Placement(Solid(dab.profile), dab.lo, dab.hi, action=action), self.spot
        )

    def preview(self) -> Preview:
        if self.aim is None:
            return Preview()
        action = self.action or self.context.mode
        plan = self.plan()
        adds = [plan.placement] if plan and action == "place" else []
        if self.action == "place":
            return Preview(adds)
        return Preview(adds, alters=self.primitive(self.aim, "dig" if adds else action))

    def size_text(self) -> str:
        return describe(self.context.brush_size)

    def aims_at_single_voxels(self) -> bool:
        return self.context.brush_size <= 3

    def _world(self) -> ChunkSource:
        def chunk(key: Key) -> Array | None:
            kept = self._as_it_was.get(key)
            return self.context.voxels.chunk(key) if kept is None else kept

        return chunk

    def _dab(self) -> None:
        if self.aim is None or self.action is None:
            if self.aim_ready:  # the stroke has left the surface, and is not just ahead of loading
                self._last = None
            return
        primitive = self.primitive(self.aim, self.action)
        if self._last and self._last.primitive == primitive:
            return
        shape = self._clipped(self._joined(primitive), self.action)
        self._last = _Dab(primitive, self.ray, self.aim.distance)
        for key in chunks_in(*shape.bounds()):
            if key not in self._as_it_was and (chunk := self.context.voxels.chunk(key)) is not None:
                self._as_it_was[key] = chunk  # chunks are never changed in place
        self._timer.restart()
        self.context.apply_shape(shape, self.action, self.label(self.action), self._stroke)

    def _joined(self, primitive: Primitive) -> Shape:
        """The dab, drawn back to the one before it if both are on the same surface."""
        if self._last is None:
            return primitive
        last, ray, distance = self._last
        travel = size_of(primitive.lo, last.lo)
        view_moved = math.dist(ray.ahead(distance), self.ray.ahead(distance))
        leapt = math.hypot(*travel) > _LEAP * view_moved + 2 * self.context.brush_size
        return primitive if leapt else Trail(primitive, travel)

    def _clipped(self, shape: Shape, action: Action) -> Shape:
        lo, hi = list(WORLD_LO), list(WORLD_HI)
        if (plane := self.context.plane) and action in ("dig", "place"):
            keeps_above = (action == "dig") == (plane.outward > 0)
            (lo if keeps_above else hi)[plane.axis] = plane.level
        return Clipped(shape, int3(lo), int3(hi))


class SphereBrush(Brush):
    name = "Sphere brush"
    sinks_halfway = True

    def profile(self, aim: Aim) -> Profile:
        return Round()


class CubeBrush(Brush):
    name = "Cube brush"

    def profile(self, aim: Aim) -> Profile:
        return Cuboid()


class CylinderBrush(Brush):
    name = "Cylinder brush"

    def profile(self, aim: Aim) -> Profile:
        return Round(aim.face.axis)
