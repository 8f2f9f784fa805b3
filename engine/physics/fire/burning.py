"""The fires that are burning: which cells are awake, and whose turn it is.

Each burning chunk has a turn twice a second, and the turns are spread over the ticks. With
more chunks than the budget, each waits longer, so the fire slows down and is otherwise the same.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from engine.content.table import LEAVES
from engine.core.coords import CHUNK, Float3, Int3, Key, chunk_origin, shifted
from engine.core.voxel import Array
from engine.physics import surveys
from engine.physics.budgets import PhysicsBudgets
from engine.physics.fire.awake import Awake
from engine.physics.fire.embers import burn_down, crumble, new_search
from engine.physics.fire.heat import spread_heat
from engine.physics.fire.rules import TURN_S, rules
from engine.physics.fire.turn import ASHEN, AWAKE, LOST, NEXT, UNDERMINED, Turn, new_turn
from engine.physics.parts import DIRECTIONS, FACES, HERE
from engine.physics.pool import Copies, around
from engine.physics.surveys import Surveys, Trial

_SLOTS_A_CHUNK = 12  # of the pool, for each chunk of the budget
# Spent embers are removed in one round of this many, as that costs a search for what they held.
_ROUNDS_TO_A_CLEARING = 2
_SEARCH_S = 0.0015  # kept back from a tick for that, for each chunk
# By the way to a neighbouring chunk: its layer that touches this one, and that layer's place in
# a padded chunk.
_TOUCHING = {-1: slice(CHUNK - 1, None), 0: slice(None), 1: slice(1)}
_PADDING = {-1: slice(1), 0: slice(1, -1), 1: slice(-1, None)}


class Aftermath(NamedTuple):
    """What a tick of fire leaves for the rest of physics to do."""

    lost: set[Key]  # chunks that have lost rigid voxels
    undermined: set[Key]  # chunks in which, or beside which, grains may now pour
    leaves: list[Int3]  # where a fire has gone out among leaves, which nothing may hold any more


class Fire:
    def __init__(self, surveys: Surveys, budgets: PhysicsBudgets) -> None:
        # Gives bool [32, 32, 32] for a chunk that has moving water in it.
        self.wet: Callable[[Key], Array | None] = lambda _: None
        self.awake = Awake({})
        self._surveys, self._budgets = surveys, budgets
        self._workspace: tuple[Copies, Turn] | None = None
        self._search = new_search()
        self._waiting: deque[Key] = deque()  # for their turns in this round
        self._turns_a_second = self._turns_due = 0.0
        self._turns_had = self._rounds = 0

    def load(self, motion: Mapping[str, bytes]) -> None:
        self.awake = Awake(motion)

    def within_reach(self, focus: Float3 | None) -> Iterator[Key]:
        return self._budgets.chunks_in_reach(self.awake.chunks, focus)

    def step(
        self, trial: Trial, seconds: float, focus: Float3 | None, deadline: float
    ) -> Aftermath:
        """Give their turns to the chunks that are due, for as long as there is time."""
        aftermath = Aftermath(set(), set(), [])
        if not self._waiting:
            self._begin_round(focus)
        share = self._turns_a_second * seconds
        self._turns_due = min(self._turns_due + share, share + 1)  # lost time is not made up
        while self._waiting and self._turns_due >= 1:
            if (key := self._waiting[0]) in self.awake.chunks:
                if not self._load_around(trial, key, deadline):
                    break
                self._take_turn(trial, key, aftermath)
            self._waiting.popleft()
            self._turns_due -= 1
            if time.perf_counter() + _SEARCH_S * len(aftermath.lost) > deadline:
                break
        if not self.awake.chunks:
            self._workspace = None
        return aftermath

    def _begin_round(self, focus: Float3 | None) -> None:
        """The chunks of a tile follow one another, so that it is meshed once for them all."""
        keys = sorted(self.within_reach(focus), key=lambda key: (*(n >> 1 for n in key), key))
        self._waiting.extend(keys)
        self._rounds += bool(keys)
        self._turns_a_second = min(len(keys), self._budgets.fire_chunks) / TURN_S

    def _load_around(self, trial: Trial, key: Key, deadline: float) -> bool:
        """False if the time ran out first. A chunk that was only out of date costs too little."""
        if self._workspace is None:
            copies = Copies(self._surveys, _SLOTS_A_CHUNK * self._budgets.fire_chunks + 27)
            self._workspace = copies, new_turn(copies.pool, rules())
        copies, needed = self._workspace[0], around(key)
        for near in needed:
            is_new = near not in copies.slots
            if copies.load(trial, near, needed) and is_new and time.perf_counter() > deadline:
                return False
        return True

    def _take_turn(self, trial: Trial, key: Key, aftermath: Aftermath) -> None:
        assert self._workspace
        (copies, turn), awake, keys = self._workspace, self.awake, around(key)
        turn = turn._replace(lit=awake.lit)
        turn.slots[:] = slots = [copies.slots[near] for near in keys]
        turn.corner[:], turn.samples[:] = chunk_origin(key), 0
        copies.cells[turn.slots], copies.pool.chunks[turn.slots] = 0, 0
        for near, slot in zip(keys, slots, strict=True):
            if near in awake.chunks:
                copies.cells[slot] = awake.chunks[near] * np.uint8(AWAKE)
        self._find_moving_water(keys, turn.wet)

        self._turns_had += 1
        clearing = (self._rounds + sum(key)) % _ROUNDS_TO_A_CLEARING == 0
        if gone := burn_down(turn, self._turns_had, clearing):
            self._search.marks[:] = 0
            crumble(turn, self._search, gone)
        spread_heat(turn, self._turns_had)

        woken = copies.cells[turn.slots] & NEXT != 0
        for n in np.flatnonzero(woken.any(axis=(1, 2, 3))).tolist():
            if n != HERE:
                awake.wake(keys[n], woken[n])
        awake.replace(key, woken[HERE], turn.samples[:, :5])
        for near, flags in zip(keys, copies.pool.chunks[turn.slots].tolist(), strict=True):
            if not flags:
                continue
            old = trial.at(near)
            copies.store(trial, near)
            if not flags & (LOST | ASHEN):
                trial.at(near).share_parts(old)
            if flags & LOST:
                aftermath.lost.add(near)
            if flags & UNDERMINED:
                aftermath.undermined.add(near)
        if key not in awake.chunks:
            aftermath.leaves.extend(_some_leaves(trial, key))

    def _find_moving_water(self, keys: list[Key], wet: Array) -> None:
        wet[:] = False
        for direction in (HERE, *FACES):
            if (water := self.wet(keys[direction])) is not None:
                x, y, z = DIRECTIONS[direction]
                wet[_PADDING[x], _PADDING[y], _PADDING[z]] = water[
                    _TOUCHING[x], _TOUCHING[y], _TOUCHING[z]
                ]


def _some_leaves(trial: Trial, key: Key) -> list[Int3]:
    """A place in each octant of a chunk that has any."""
    cells = np.argwhere(trial.at(key).cell_roles & LEAVES).tolist()
    by_octant = {tuple(2 * n // surveys.CELLS for n in cell): cell for cell in cells}
    return [shifted(chunk_origin(key), cell, surveys.CELL) for cell in by_octant.values()]
