"""A schematic as a model. Its voxels are looked up as they are needed, and never stored."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from engine.core.coords import CHUNK, Int3, int3, shifted
from engine.core.jit import at, kernel
from engine.core.progress import Progress, no_progress
from engine.core.rotations import turned_array, turned_vector
from engine.core.voxel import Array
from engine.editing.clipboard import resized_box, source_indices
from engine.editing.doors import Door, fits_a_hinge
from engine.editing.models import Model, Volume, too_large
from engine.formats.minecraft.blocks import QUARTERS, Blocks, State
from engine.formats.minecraft.reader import read_blocks
from engine.formats.minecraft.shapes import SIDE, cuboids_of
from engine.formats.minecraft.table import STAND_IN, entry_for
from engine.formats.minecraft.templates import Templates
from engine.formats.reading import quoted

FULL_SCALE = 50  # a block is a metre
MOST_VOXELS = 2**32
_MOST_DOORS, _MOST_LISTED = 512, 30


def parse_schematic(data: bytes, scale: int = FULL_SCALE) -> "Schematic":
    return Schematic(read_blocks(data), scale)


class Schematic(Model):
    blocks: Int3

    def __init__(self, blocks: Blocks, scale: int) -> None:
        self.cells, self.states = blocks
        self.blocks = int3(self.cells.shape)
        self.size = int3(side * scale for side in self.blocks)
        self._known_filled: dict[int, tuple[Array, int]] = {}
        self._filled(1)
        unknown = sorted(
            {each.name for each in self.states[1:] if entry_for(*each).material == STAND_IN}
        )
        if unknown:
            more = f" and {len(unknown) - _MOST_LISTED:,} more" * (len(unknown) > _MOST_LISTED)
            names = ", ".join(map(quoted, unknown[:_MOST_LISTED]))
            self.warnings = [f"plain gray stands in for unknown blocks: {names}{more}"]

    def check(self, size: Int3) -> None:
        if not self._fits(size):
            raise too_large(size, "its blocks are past the limit of 2^32 voxels")

    def advice(self) -> str:
        scales = range(math.ceil(math.cbrt(MOST_VOXELS)), 0, -1)
        best = next(n for n in scales if self._fits(int3(n * side for side in self.blocks)))
        return f"--scale {best} is the most that fits"

    def volume(self, size: Int3, progress: Progress) -> Volume:
        group = self._group(size)
        return _BlockVolume(self, size, np.argwhere(self._filled(group)[0]) * group, group)

    def rooms(self, size: Int3) -> Volume | None:
        filled = self.cells != 0
        floored = np.logical_or.accumulate(filled, axis=1)
        roofed = np.logical_or.accumulate(filled[:, ::-1], axis=1)[:, ::-1]
        between = np.zeros_like(self.cells)
        between[:, 1:] = floored[:, :-1] & roofed[:, 1:]
        rooms = Schematic(Blocks(between, [self.states[0], State("stone", {})]), 1)
        return rooms.volume(size, no_progress) if rooms._fits(size) else None

    def _fits(self, size: Int3) -> bool:
        """A group counts in full if it has any block, since its chunk costs the same."""
        blocks = self._filled(group := self._group(size))[1] * group**3
        return min(blocks, self.cells.size) * math.prod(size) <= MOST_VOXELS * self.cells.size

    def _group(self, size: Int3) -> int:
        """How many blocks a side are taken together, so as to be about as wide as a chunk."""
        blocks_to_a_chunk = CHUNK * max(self.blocks) // max(size)
        return 1 << (blocks_to_a_chunk // 2).bit_length()  # the power of two at or below that

    def _filled(self, group: int) -> tuple[Array, int]:
        """Which groups hold any block, and how many do."""
        if group not in self._known_filled:
            filled = self.cells != 0 if group == 1 else self._filled(group // 2)[0]
            for axis in range(3) if group > 1 else ():
                filled = np.logical_or.reduceat(filled, range(0, filled.shape[axis], 2), axis)
            self._known_filled[group] = filled, int(np.count_nonzero(filled))
        return self._known_filled[group]


@kernel
def _look_up(cells: Array, templates: Array, xs: Array, ys: Array, zs: Array, out: Array) -> None:
    """`xs`, `ys` and `zs` are [voxel, 2]: its block, and its place in that block's template."""
    for i in range(len(xs)):
        for j in range(len(ys)):
            row, x, y = cells[xs[i, 0], ys[j, 0]], at(xs[i, 1]), at(ys[j, 1])
            for k in range(len(zs)):
                out[i, j, k] = templates[row[at(zs[k, 0])], x, y, at(zs[k, 1])]


class _BlockVolume(Volume):
    def __init__(self, schematic: Schematic, size: Int3, corners: Array, group: int) -> None:
        self._schematic, self.size, self._corners, self._group = schematic, size, corners, group
        narrowest = min(side // count for side, count in zip(size, schematic.blocks, strict=True))
        self._side = min(max(narrowest, 1), SIDE)
        self._fine = int3(count * self._side for count in schematic.blocks)
        templates = Templates(schematic.states, self._side)
        self._templates, self.colors = templates.cells, templates.colors
        self.looks = np.array(templates.looks, np.uint16)
        self.doors = list(self._hung_doors()) if self._side == SIDE else []

    def numbers(self, lo: Int3, hi: Int3) -> Array:
        axes = [
            np.stack(np.divmod(each, self._side), 1)
            for each in source_indices(lo, hi, self._fine, self.size)
        ]
        out = np.empty([len(axis) for axis in axes], np.uint16)
        _look_up(self._schematic.cells, self._templates, *axes, out)
        return out

    def boxes(self) -> Iterable[tuple[Int3, Int3]]:
        blocks, group = self._schematic.blocks, (self._group,) * 3
        for corner in self._corners.tolist():
            yield resized_box(corner, shifted(corner, group), blocks, self.size)

    def _hung_doors(self) -> Iterator[Door]:
        cells, states = self._schematic.cells, self._schematic.states
        is_door = np.array([entry_for(*state).shape == "door" for state in states])
        is_lower = np.array([state.properties.get("half") == "lower" for state in states])
        pairs = (is_door & is_lower)[cells[:, :-1]] & (is_door & ~is_lower)[cells[:, 1:]]
        for place in np.argwhere(pairs)[:_MOST_DOORS].tolist():
            if door := self._door(int3(place), states[cells[*place]]):
                yield door

    def _door(self, place: Int3, state: State) -> Door | None:
        properties = state.properties
        now, shut = (self._leaf(place, {**properties, **how}) for how in ({}, {"open": "false"}))
        if not fits_a_hinge(size := int3(np.subtract(now[1], now[0]))):
            return None
        side = 1 if properties.get("hinge") == "right" else -1
        hinge = turned_vector((side, 0, 0), QUARTERS.get(properties.get("facing", ""), 0))
        turn = side if now != shut else 0
        return Door(turned_array(np.ones(size, bool), -turn), hinge, shut[0], now[0], turn)

    def _leaf(self, place: Int3, properties: dict[str, str]) -> tuple[Int3, Int3]:
        leaf = cuboids_of("door", properties)[0]
        lo, hi = shifted(leaf.lo, place, SIDE), shifted(shifted(leaf.hi, (0, SIDE, 0)), place, SIDE)
        return resized_box(lo, hi, self._fine, self.size)
