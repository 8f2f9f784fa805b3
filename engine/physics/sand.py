"""Sand and gravel in motion: which of it is awake, and copies of the chunks that it is in."""

import time
from collections import Counter
from collections.abc import Container, Iterable

import numpy as np

from engine.content.table import LOOSE
from engine.core.coords import (
    Float3,
    Key,
    chunk_origin,
    shifted,
    split_box,
)
from engine.core.voxel import Array
from engine.physics import grains
from engine.physics.budgets import PhysicsBudgets
from engine.physics.grains import TURNS_AWAKE
from engine.physics.parts import DIRECTIONS, HERE
from engine.physics.pool import CELL, CELLS_SHAPE, Copies, around
from engine.physics.rows import AWAKE, pack_table
from engine.physics.surveys import Surveys, Trial, is_inside
from engine.state.change import Change, ChangeKind

Awake = dict[Key, Array]  # uint8 [8, 8, 8]: the turns that each cell of a chunk has left


def disturbed_by(trial: Trial, awake: Awake, only: Container[Key] | None = None) -> Awake:
    """What is awake once the grains in, beside and above a trial's changes are too.

    `only` limits that to the changes in some chunks.
    """
    awake = dict(awake)
    if not trial.may_touch(LOOSE):
        return awake
    for key, changed in trial.changes.items():
        if changed.kind == ChangeKind.DATA or (only is not None and key not in only):
            continue
        origin = chunk_origin(key)
        lo, hi = shifted(origin, shifted(changed.lo, (-2, 0, -2))), shifted(origin, changed.hi)
        for near, inside, _ in split_box(lo, shifted(hi, (2, 2, 2))):
            if is_inside(near) and (survey := trial.at(near)).roles & LOOSE:
                cells = np.zeros(CELLS_SHAPE, bool)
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
    cells = np.unpackbits(table["cells"], axis=1).reshape(-1, *CELLS_SHAPE) * TURNS_AWAKE
    return {
        (0, x, y, z): mask for (x, y, z), mask in zip(table["chunk"].tolist(), cells, strict=True)
    }


class Sand:
    def __init__(self, surveys: Surveys, budgets: PhysicsBudgets) -> None:
        self.awake: Awake = {}  # those that have waited longest for a turn come first
        self._surveys, self._budgets = surveys, budgets
        self._most_slots = 5 * budgets.sand_chunks + 2 * len(DIRECTIONS)
        self._copies: Copies | None = None
        self._turn: list[Key] = []
        self._turn_s = 0.0004  # a chunk's turn, averaged over many: Windows times threads coarsely
        self._turns_had: Counter[Key] = Counter()

    def within_reach(self, focus: Float3 | None) -> Iterable[Key]:
        return self._budgets.chunks_in_reach(self.awake, focus)

    def follow(self, change: Change) -> None:
        versions = self._copies.versions if self._copies else {}
        for key in versions.keys() & change.chunks.keys():
            if versions[key] is not change.chunks[key].after:
                del versions[key]

    def release(self) -> None:
        """Give the memory back."""
        self._copies = None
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
            needed.update(around(key))
            done_by = deadline - self._turn_s * (len(self._turn) + 1)
            self._copies = copies = self._copies or Copies(self._surveys, self._most_slots)
            for near in [near for near in around(key) if near not in copies.versions]:
                copies.load(self._surveys, near, needed)
                if time.perf_counter() > (done_by if self._turn else deadline):
                    return
            if self._turn and time.perf_counter() > done_by:
                return
            self._turn.append(key)

    def step(self, trial: Trial) -> list[Key]:
        """Move the grains. Returns the chunks in which any left from under something else."""
        if not self._turn or (copies := self._copies) is None:
            return []
        began = time.thread_time()
        pool, cells, keys, rules = copies.pool, copies.cells, list(copies.slots), grains.rules()
        cells[: len(keys)], pool.chunks[:] = 0, 0
        turn = sorted(self._turn, key=lambda key: key[2])
        neighbours = np.array([[copies.slots[near] for near in around(key)] for key in turn])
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
        by_slot, undermined = {slot: key for key, slot in copies.slots.items()}, []
        woken = cells[: len(keys)] & grains.NEXT != 0
        for slot in np.flatnonzero(woken.any(axis=(1, 2, 3))).tolist():
            _wake(self.awake, by_slot[slot], woken[slot])
        for slot in np.flatnonzero(pool.chunks).tolist():
            copies.store(trial, key := by_slot[slot])
            if pool.chunks[slot] & grains.UNDERMINED and key in trial.changes:
                undermined.append(key)
        self._turn_s += ((time.thread_time() - began) / len(turn) - self._turn_s) / 32
        return undermined
