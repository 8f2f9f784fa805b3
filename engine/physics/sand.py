"""Sand and gravel in motion: which of it is awake, and copies of the chunks that it is in."""

import math
import time
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from engine.content.table import LOOSE
from engine.core.coords import (
    CHUNK,
    VOXELS_PER_M,
    Float3,
    Key,
    chunk_origin,
    shifted,
    split_box,
)
from engine.core.voxel import CHUNK_SHAPE, Array, uniform
from engine.physics import grains
from engine.physics.budgets import PhysicsBudgets
from engine.physics.grains import CELL, CELLS, TURNS_AWAKE, Pool
from engine.physics.parts import DIRECTIONS, HERE
from engine.physics.rows import AWAKE, pack_table
from engine.physics.surveys import Surveys, Trial, beside, is_inside
from engine.state.change import Change, ChangeKind
from engine.state.coarse import MANY_CHUNKS
from engine.storage.chunk import Chunk
from engine.terrain.materials import STONE

Awake = dict[Key, Array]  # uint8 [8, 8, 8]: the turns that each cell of a chunk has left

_CELLS_SHAPE = (CELLS,) * 3


def disturbed_by(trial: Trial, awake: Awake) -> Awake:
    """What is awake once the grains in, beside and above a trial's changes are too."""
    awake = dict(awake)
    if not trial.may_touch(LOOSE):
        return awake
    for key, changed in trial.changes.items():
        if changed.kind == ChangeKind.DATA:
            continue
        origin = chunk_origin(key)
        lo, hi = shifted(origin, shifted(changed.lo, (-2, 0, -2))), shifted(origin, changed.hi)
        for near, inside, _ in split_box(lo, shifted(hi, (2, 2, 2))):
            if is_inside(near) and (survey := trial.at(near)).roles & LOOSE:
                cells = np.zeros(_CELLS_SHAPE, bool)
                cells[tuple(slice(s.start // CELL, -(-s.stop // CELL)) for s in inside)] = True
                cells &= (survey.cell_roles & LOOSE != 0).repeat(2, 0).repeat(2, 1).repeat(2, 2)
                if cells.any():
                    _wake(awake, near, cells)
    return awake


def _wake(awake: Awake, key: Key, cells: Array) -> None:
    awake[key] = np.maximum(cells * np.uint8(TURNS_AWAKE), awake.get(key, np.uint8(0)))


def pack_awake(awake: Awake) -> bytes | None:
    table = np.zeros(len(awake), AWAKE)
    if awake:
        table["chunk"] = np.array(list(awake))[:, 1:]
        table["cells"] = np.packbits(np.reshape(list(awake.values()), (len(awake), -1)), axis=1)
    return pack_table(table)


def unpack_awake(table: Array) -> Awake:
    cells = np.unpackbits(table["cells"], axis=1).reshape(-1, *_CELLS_SHAPE) * TURNS_AWAKE
    return {
        (0, x, y, z): mask for (x, y, z), mask in zip(table["chunk"].tolist(), cells, strict=True)
    }


class Sand:
    def __init__(self, surveys: Surveys, budgets: PhysicsBudgets) -> None:
        self.awake: Awake = {}  # those that have waited longest for a turn come first
        self._surveys, self._budgets = surveys, budgets
        self._most_slots = 5 * budgets.sand_chunks + 2 * len(DIRECTIONS)
        self._pool: Pool | None = None
        self._slots: dict[Key, int] = {}
        self._copied: dict[Key, Chunk] = {}  # the version that each slot holds, if it is current
        self._turn: list[Key] = []
        self._turn_s = 0.0004  # a chunk's turn, averaged over many: Windows times threads coarsely
        self._turns_had: Counter[Key] = Counter()

    def within_reach(self, focus: Float3 | None) -> Iterable[Key]:
        reach = self._budgets.reach_m * VOXELS_PER_M
        return (
            key for key in self.awake if not focus or math.dist(chunk_origin(key), focus) < reach
        )

    def follow(self, change: Change) -> None:
        for key in self._copied.keys() & change.chunks.keys():
            if self._copied[key] is not change.chunks[key].after:
                del self._copied[key]

    def release(self) -> None:
        """Give the memory back."""
        self._pool, self._slots, self._copied = None, {}, {}
        self._turns_had.clear()

    def choose(self, tick: int, focus: Float3 | None, deadline: float) -> None:
        """Choose as many for a turn as there is time for, and copy them and their neighbours.

        Columns of chunks take turns like the squares of a chessboard, which evens out the ticks.
        """
        self._turn = []
        needed: set[Key] = set()
        for key in self.within_reach(focus):
            if len(self._turn) == self._budgets.sand_chunks or len(needed) > self._most_slots - 27:
                return
            if not (key[1] + key[3] + tick) % 2:
                continue
            needed.update(_around(key))
            done_by = deadline - self._turn_s * (len(self._turn) + 1)
            for near in [near for near in _around(key) if near not in self._copied]:
                self._copy(near, needed)
                if time.perf_counter() > (done_by if self._turn else deadline):
                    return
            if self._turn and time.perf_counter() > done_by:
                return
            self._turn.append(key)

    def step(self, trial: Trial) -> list[Key]:
        """Move the grains. Returns the chunks in which any left from under something else."""
        if not self._turn or self._pool is None:
            return []
        began = time.thread_time()
        pool, keys, rules = self._pool, list(self._slots), grains.rules()
        cells, voxels = pool.cells.reshape(-1, *_CELLS_SHAPE), pool.voxels.reshape(-1, *CHUNK_SHAPE)
        cells[: len(keys)], pool.chunks[:] = 0, 0
        turn = sorted(self._turn, key=lambda key: key[2])
        neighbours = np.array([[self._slots[near] for near in _around(key)] for key in turn])
        left, own = np.array([self.awake.pop(key) for key in turn]), neighbours[:, HERE]
        cells[own] = (left > 0) * grains.AWAKE
        self._turns_had.update(turn)
        grains.move_grains(
            pool, rules, neighbours, np.array([self._turns_had[key] for key in turn])
        )
        grains.wake_around(pool, rules.roles, neighbours)
        left -= left > 0
        left *= cells[own] & grains.EXPOSED != 0
        self.awake.update({turn[n]: left[n] for n in np.flatnonzero(left.any(axis=(1, 2, 3)))})
        by_slot, undermined = {slot: key for key, slot in self._slots.items()}, []
        woken = cells[: len(keys)] & grains.NEXT != 0
        for slot in np.flatnonzero(woken.any(axis=(1, 2, 3))).tolist():
            _wake(self.awake, by_slot[slot], woken[slot])
        for slot in np.flatnonzero(pool.chunks).tolist():
            trial.put(key := by_slot[slot], voxels[slot].copy())
            self._copied[key] = trial.at(key).chunk
            if pool.chunks[slot] & grains.UNDERMINED and key in trial.changes:
                undermined.append(key)
        self._turn_s += ((time.thread_time() - began) / len(turn) - self._turn_s) / 32
        return undermined

    def _copy(self, key: Key, needed: set[Key]) -> None:
        size = CHUNK**3
        self._pool = self._pool or grains.new_pool(self._most_slots)
        if key not in self._slots:
            if len(self._slots) < self._most_slots:
                self._slots[key] = len(self._slots)
            else:
                self._copied.pop(unused := next(k for k in self._slots if k not in needed), None)
                self._slots[key] = self._slots.pop(unused)
        chunk = (
            self._surveys.at(key).chunk if is_inside(key) else Chunk(uniform(STONE), pristine=True)
        )
        generated = chunk if chunk.pristine else self._surveys.generated(key)
        place = slice(self._slots[key] * size, (self._slots[key] + 1) * size)
        self._pool.voxels[place].reshape(CHUNK_SHAPE)[...] = chunk.words(key)
        self._pool.generated[place].reshape(CHUNK_SHAPE)[...] = generated.words(key)
        self._copied[key] = chunk


@lru_cache(maxsize=512)
def _around(key: Key) -> list[Key]:
    return [beside(key, direction) for direction in range(len(DIRECTIONS))]
