"""A form, a clip or a model at a place in the world, and the edits that build it there."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.building.forms import ORIGIN, Action, Form, Layer, box
from engine.content.palette import Colors, own_look
from engine.content.table import block_table
from engine.core.boxes import check_inside, check_size, grid, overlap, size_of
from engine.core.coords import Int3, int3, shifted, with_axis
from engine.core.errors import Refusal
from engine.core.progress import Progress, no_progress
from engine.core.rotations import MIRRORED
from engine.core.voxel import AIR, Array, look_of
from engine.editing.clipboard import MOST_CLIP_VOXELS, Clip, source_indices
from engine.editing.models import Model, PlacedVolume, Volume
from engine.editing.modes import (
    Blast,
    Dig,
    DigLand,
    DigTurf,
    Edit,
    Fill,
    Mode,
    Mow,
    Paint,
    Place,
    Smooth,
    is_solid,
)
from engine.editing.orientation import UPRIGHT, Orientation
from engine.editing.profiles import Mirrored, Primitive
from engine.editing.shapes import Box, Shape, mask_anywhere
from engine.state.world_state import MOST_EDIT_VOXELS

_MOST_MODEL_CELLS = 1 << 19
_TALLEST_PLANT = 40


@dataclass(frozen=True)
class Symmetry:
    axis: int
    plane_halves: int


@dataclass(frozen=True)
class Placement:
    form: Form | Clip | Model
    lo: Int3
    hi: Int3
    orientation: Orientation = UPRIGHT
    action: Action = "place"
    on_ground: bool = False

    @property
    def size(self) -> Int3:
        return size_of(self.lo, self.hi)

    @property
    def own_size(self) -> Int3:
        return self.orientation.size(self.size)

    def check(self) -> None:
        if not isinstance(self.form, Model):
            check_size(math.prod(self.size), MOST_EDIT_VOXELS, "this edit")
        check_inside(self.lo, self.hi, "this edit")
        if not isinstance(self.form, Clip):
            self.form.check(self.own_size)
        else:
            check_size(math.prod(self.size), MOST_CLIP_VOXELS, "this copy")

    def builds_into(self, space: Box) -> bool:
        if not isinstance(self.form, Form):
            clip = self.form.sketch if isinstance(self.form, Model) else self.form
            return bool(is_solid(self._clip_within(clip, space)).any())
        solids = (layer.shape for layer in self.layers() if layer.action == "place")
        return any(mask_anywhere(shape, space.lo, space.hi).any() for shape in solids)

    def moved(self, by: Int3) -> "Placement":
        return replace(self, lo=shifted(self.lo, by), hi=shifted(self.hi, by))

    def resized(self, size: Int3) -> "Placement":
        """About the middle of its base."""
        (x, y, z), old = self.lo, self.size
        lo = (
            x + (old[0] - 1) // 2 - (size[0] - 1) // 2,
            y,
            z + (old[2] - 1) // 2 - (size[2] - 1) // 2,
        )
        return replace(self, lo=lo, hi=shifted(lo, size))

    def turned(self, quarters: int = 1) -> "Placement":
        orientation = self.orientation.turned(quarters)
        return replace(self.resized(orientation.size(self.own_size)), orientation=orientation)

    def flipped(self, axis: int) -> "Placement":
        return replace(self, orientation=self.orientation.flipped(axis))

    def mirrored(self, mirror: Symmetry) -> "Placement":
        lo, hi = Mirrored(Box(self.lo, self.hi), mirror.axis, mirror.plane_halves).bounds()
        return replace(self.flipped(mirror.axis), lo=lo, hi=hi)

    def layers(self) -> list[Layer]:
        """In the world. Only a form has any."""
        if not isinstance(self.form, Form):
            return []
        return [
            layer._replace(
                shape=self._in_world(layer.shape),
                rotation=self.orientation.rotation(layer.rotation),
            )
            for layer in self.form.layers(self.own_size, self.action, self.on_ground)
        ]

    def model(self, material: str, rotation: int) -> Clip:
        """What it would add within its box, with few enough cells to be drawn as a ghost."""
        if isinstance(self.form, Model):
            return self.orientation.clip(self.form.sketch)
        most = max(self.size)
        while math.prod(counts := int3(min(n, most) for n in self.size)) > _MOST_MODEL_CELLS:
            most = most * 7 // 8
        if isinstance(self.form, Clip):
            return self.orientation.clip(self.form.resized(self.orientation.size(counts)))
        cells = zip(grid(ORIGIN, counts), self.lo, self.size, counts, strict=True)
        # The first and last cells are the first and last voxels, so that thin walls show.
        points = tuple(
            low + n * (size - 1) // max(count - 1, 1) + 0.5 for n, low, size, count in cells
        )
        looks = np.zeros(counts, np.uint32)
        colors: Colors = {}
        for layer in reversed(self.layers()):
            if layer.action == "place":
                name = layer.material or material
                look, color = _look(
                    name, layer.rotation if layer.material else rotation, len(colors)
                )
                np.copyto(looks, look, where=layer.shape.holds(points))
                colors.update(color)
        return Clip(looks, colors)

    def _clip_within(self, clip: Clip, space: Box) -> Array:
        """The voxels that it puts in a small box."""
        if (part := overlap(self.lo, self.hi, space.lo, space.hi)) is None:
            return np.zeros(0, np.uint32)
        voxels, (lo, hi) = self.orientation.array(clip.voxels), part
        box = size_of(self.lo, lo), size_of(self.lo, hi)
        return voxels[np.ix_(*source_indices(*box, int3(voxels.shape), self.size))]

    def _in_world(self, own: Primitive) -> Primitive:
        turned = self.orientation.primitive(own, self.own_size)
        return box(shifted(turned.lo, self.lo), shifted(turned.hi, self.lo), turned.profile)


def _look(material: str, rotation: int, number: int = 0) -> tuple[int, Colors]:
    look, colors = own_look(material, number)
    oriented = block_table().by_material[look & 0xFF].oriented
    return look_of(look, rotation) if oriented else look, colors


class _Caches(NamedTuple):
    """So that a clip is resized, and a model voxelised, once for all the copies of a repeat."""

    clip: Callable[[Clip, Orientation, Int3], Clip]
    volume: Callable[[Model, Int3], Volume]


@dataclass(frozen=True)
class EditOptions:
    """What the builder had chosen at the moment of a click."""

    material: str
    rotation: int = 0
    mask: int | None = None  # a look
    keep_clear: Shape | None = None
    symmetry: Symmetry | None = None

    def edits_of_shape(self, shape: Shape, action: Action) -> Iterator[Edit]:
        yield self._edit(shape, action)
        if mirror := self.symmetry:
            image = Mirrored(shape, mirror.axis, mirror.plane_halves)
            yield self._in_mirror(mirror)._edit(image, action)

    def edits_of(
        self, placements: Sequence[Placement], progress: Progress = no_progress
    ) -> list[Edit]:
        """It takes a while for a large clip or a model."""
        if len(placements) > 1:
            voxels = sum(math.prod(each.size) for each in placements)
            check_size(voxels, MOST_EDIT_VOXELS, "this edit")
        edits: list[Edit] = []
        caches = _Caches(
            cache(lambda clip, orientation, size: orientation.clip(clip.resized(size))),
            cache(lambda model, size: model.volume(size, progress)),
        )
        for placement in placements:
            placement.check()
            edits += self._edits_of_one(placement, caches)
            if mirror := self.symmetry:
                edits += self._in_mirror(mirror)._edits_of_one(placement.mirrored(mirror), caches)
        return edits

    def _edits_of_one(self, placement: Placement, caches: _Caches) -> Iterator[Edit]:
        form, orientation, size = placement.form, placement.orientation, placement.own_size
        if placement.on_ground and placement.action == "place" and size[1] < _TALLEST_PLANT:
            # Or the tops of plants would be left standing on it.
            lo, hi = placement.lo, placement.hi
            above = Box(with_axis(lo, 1, hi[1]), with_axis(hi, 1, lo[1] + _TALLEST_PLANT))
            yield Edit(above, Mow())
        if isinstance(form, Clip):
            yield caches.clip(form, orientation, size).pasted_at(placement.lo, self.keep_clear)
            return
        if isinstance(form, Model):
            if rooms := form.rooms(size):  # or a house on a slope would be full of hill
                yield Edit(PlacedVolume(rooms, placement.lo, orientation), DigLand())
            placed = PlacedVolume(caches.volume(form, size), placement.lo, orientation)
            yield placed.as_edit(self.keep_clear)
            return
        for shape, action, material, rotation in placement.layers():
            options = replace(self, material=material, rotation=rotation) if material else self
            if self.mask is None or action == placement.action or action == "dig turf":
                yield options._edit(shape, action)
        if placement.action == "place" and (doors := form.doors(size)):
            hung = tuple(orientation.door(door, size).moved(placement.lo) for door in doors)
            yield Edit(Box(placement.lo, placement.lo), Fill(AIR), doors=hung)

    def _in_mirror(self, mirror: Symmetry) -> "EditOptions":
        return replace(self, rotation=int(MIRRORED[mirror.axis, self.rotation]))

    def _edit(self, shape: Shape, action: Action) -> Edit:
        look, colors = _look(self.material, self.rotation)
        block = block_table().by_material[look & 0xFF]
        if action == "paint" and not (block.collides and block.shape == "cube"):
            raise Refusal(f"you cannot paint with {block.name}: that would change the shape")
        modes: dict[Action, Mode] = {
            "dig": Dig(),
            "dig turf": DigTurf(),
            "blast": Blast(),
            # Under a mask there is no air to fill, so placing replaces the masked material.
            "place": Place(look) if self.mask is None else Fill(look),
            "fill": Fill(look),
            "paint": Paint(look),
            "smooth": Smooth(),
        }
        return Edit(shape, modes[action], self.mask, self.keep_clear, colors)
