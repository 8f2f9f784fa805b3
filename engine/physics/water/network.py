"""The patches and pipes of all the stacks that have been scanned.

A *stack* is a column of chunks. Only the heights that water is near are scanned, but always down
to a floor under every gap, and up to the top of any water.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.content.table import LIQUID, SOLID, block_table
from engine.core.coords import CHUNK, VOXEL_M, Key
from engine.core.voxel import Array, dense, frozen, materials, uniform
from engine.physics.surveys import Surveys, Trial, is_inside
from engine.physics.water import patches as kernels
from engine.physics.water.gaps import COLUMNS, FINDING, FULL, GAP, OPEN, scan_chunk
from engine.physics.water.patches import PATCH, PIPE
from engine.terrain.generator import PADDED_SHAPE
from engine.terrain.materials import STONE

StackKey = tuple[int, int]  # of a stack: its chunks' x and z

SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
_UNITS_PER_LITRE = FULL / (1000 * VOXEL_M**3)
_NO_SEA = frozen(np.zeros(PADDED_SHAPE, np.uint16))


@dataclass(eq=False)
class Stack:
    place: StackKey
    bottom: int  # the chunks that it covers are from this y, up to `top`
    top: int
    gaps: Array
    first: int  # its patches are from this index, up to `end`
    end: int
    wet: set[int]  # the y of each chunk that may have water voxels

    def covers(self, lo: float, hi: float) -> bool:
        return self.bottom * CHUNK <= lo and hi <= self.top * CHUNK


def around(place: StackKey) -> list[StackKey]:
    """A place, and the four beside it."""
    return [place, *((place[0] + east, place[1] + north) for east, north in SIDES)]


def _with_room(array: Array, used: int, more: int) -> Array:
    if used + more <= len(array):
        return array
    larger = np.zeros(2 * used + more, array.dtype)
    larger[:used].view(np.uint8)[:] = array[:used].view(np.uint8)  # far quicker than by fields
    return larger


class Network:
    """The patches of a stack lie together. Those of a dropped one stay, empty, until `tidy`."""

    def __init__(self, surveys: Surveys) -> None:
        self.stacks: dict[StackKey, Stack] = {}
        self.trial = Trial(surveys)  # the world as it is scanned
        self._surveys = surveys
        self._patches, self._pipes = np.zeros(0, PATCH), np.zeros(0, PIPE)
        self._patch_count = self._pipe_count = self._dropped = 0
        self._tidy = True
        table = block_table()
        self._blocks = table.roles, (table.flows * _UNITS_PER_LITRE).astype(np.int64)

    @property
    def patches(self) -> Array:
        return self._patches[: self._patch_count]

    @property
    def pipes(self) -> Array:
        return self._pipes[: self._pipe_count]

    def patches_of(self, stack: Stack) -> Array:
        return self._patches[stack.first : stack.end]

    def scan(self, place: StackKey, lo: float, hi: float) -> Stack:
        """Make a stack anew, with no moving water, for these heights and any that it covered."""
        if old := self.stacks.get(place):
            lo, hi = min(lo, old.bottom * CHUNK), max(hi, old.top * CHUNK)
            self.drop(place)
        keys = self._chunks_to_scan(place, int(lo // CHUNK), math.ceil(hi / CHUNK))
        gaps, findings, wet = self._find_gaps(keys)
        first, corner = self._patch_count, (place[0] * CHUNK, place[1] * CHUNK)
        self._patches = _with_room(self._patches, first, len(gaps))
        scratch, room = np.empty((2, 64), np.int64), self._patches[first:]
        self._patch_count += kernels.form_patches(gaps, findings, corner, scratch, room)
        stack = Stack(place, keys[0][2], keys[-1][2] + 1, gaps, first, self._patch_count, wet)
        self.stacks[place] = stack
        for east, north in SIDES[:2]:
            before = self.stacks.get((place[0] - east, place[1] - north))
            after = self.stacks.get((place[0] + east, place[1] + north))
            for here, there in ((stack, stack), (before, stack), (stack, after)):
                if here and there and here.end > here.first and there.end > there.first:
                    self._join(here, there, (east, north))
        self._note_what_is_known(place)
        return stack

    def drop(self, place: StackKey) -> None:
        patches = self.patches_of(self.stacks.pop(place))
        patches.view(np.uint8)[:] = 0
        self._dropped += len(patches)
        self._note_what_is_known(place)

    def tidy(self) -> None:
        """Call before following the pipes, if stacks may have come or gone."""
        if self._tidy:
            return
        self._pipe_count, self._tidy = kernels.relink(self.patches, self.pipes), True
        if 2 * self._dropped > self._patch_count:
            kept, pipes = self.patches["area"] > 0, self.pipes
            before = np.concatenate([[0], kept.cumsum()])  # how many are kept before each
            pipes["a"], pipes["b"] = before[pipes["a"]], before[pipes["b"]]
            for stack in self.stacks.values():
                stack.first, stack.end = before.item(stack.first), before.item(stack.end)
            self._patches = self.patches.compress(kept)
            self._patch_count, self._dropped = len(self._patches), 0

    def _voxels(self, key: Key) -> Array:
        return self.trial.at(key).voxels if is_inside(key) else dense(uniform(STONE))

    def _chunks_to_scan(self, place: StackKey, bottom: int, top: int) -> list[Key]:
        """From the lowest up. A long stretch of air is left out, but for its ends."""
        (x, z), roles = place, block_table().roles
        while (roles[materials(self._voxels((0, x, top - 1, z))[:, -1])] & LIQUID).any():
            top += 1
        heights = [top - 1]
        while True:
            voxels = self._voxels(key := (0, x, y := heights[-1], z))
            if y <= bottom and (roles[materials(voxels[:, 0])] & SOLID).all():
                return [(0, x, y, z) for y in reversed(heights)]
            heights.append(y - 1)
            if is_inside(key) and not self.trial.at(key).roles:
                on_trial = (j + 1 for _, i, j, k in self.trial.changes if (i, k) == place and j < y)
                heights[-1] = min(max([self._surveys.air_reaches_down_to(key), *on_trial]), y - 1)

    def _find_gaps(self, keys: list[Key]) -> tuple[Array, Array, set[int]]:
        gaps, findings, count = np.zeros(COLUMNS, GAP), np.zeros(COLUMNS, FINDING), COLUMNS
        tops, wet = np.full((COLUMNS, 2), (-1, 0)), set()
        for key in keys:
            gaps, findings = (_with_room(a, count, COLUMNS * CHUNK // 2) for a in (gaps, findings))
            generated = _NO_SEA
            if is_inside(key) and self.trial.at(key).roles & LIQUID:
                wet.add(key[2])
                generated = self._surveys.generated_looks(key)
            chunk = self._voxels(key), generated, key[2] * CHUNK
            count = scan_chunk(chunk, self._blocks, tops, gaps, findings, count)
        return gaps[:count].view(np.int32).copy().view(GAP), findings, wet

    def _join(self, here: Stack, there: Stack, way: tuple[int, int]) -> None:
        most = len(here.gaps) + len(there.gaps)
        self._pipes = _with_room(self._pipes, self._pipe_count, most)
        ends = (here.gaps, here.first), (there.gaps, there.first)
        self._pipe_count = kernels.add_pipes(
            *ends, way, self.patches, self._pipes, self._pipe_count
        )

    def _note_what_is_known(self, changed: StackKey) -> None:
        self._tidy = False
        for stack in filter(None, map(self.stacks.get, around(changed))):
            near, patches = (
                [self.stacks.get(p) for p in around(stack.place)],
                self.patches_of(stack),
            )
            patches["known_lo"] = max(each.bottom * CHUNK if each else OPEN for each in near)
            patches["known_hi"] = min(each.top * CHUNK if each else -OPEN for each in near)
