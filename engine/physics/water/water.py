"""Water in motion.

Water that is still is ordinary voxels. Moving it voxel by voxel would level a canal in minutes, so
water that is disturbed is *lifted* out of the grid into patches (patches.py), which trade it
through pipes (flow.py). It wakes the still water beside it once their levels differ. When a body of
water has come to rest (pools.py), it is written back.

Generated water is never lifted. Its patches are *held* at their level, and give and take freely.

Water that has no place yet is a *drop*: it was poured, hung in the air, or was pushed aside.

The saved rows describe where water is, and not the patches. So a stack whose voxels have changed is
rebuilt in the same way as after a restart: it is scanned, and its water is poured back in.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from engine.content.table import block_table
from engine.core.coords import CHUNK, VOXELS_PER_M, Float3, Key, chunk_origin
from engine.core.voxel import CHUNK_SHAPE, Array
from engine.physics import rows
from engine.physics.budgets import PhysicsBudgets
from engine.physics.rows import DROP, SQUARE, STIR
from engine.physics.surveys import Surveys, Trial, key_of
from engine.physics.vegetation import uproot_plants
from engine.physics.water import reports, transfer
from engine.physics.water.disturbance import PUSHED_WIDTH, displaced_by, stirred_by
from engine.physics.water.flow import move_water
from engine.physics.water.gaps import FULL, NO_SEA, TAKEN, rewrite
from engine.physics.water.network import Network, Stack, StackKey, around
from engine.physics.water.patches import ASLEEP, AWAKE, SETTLING
from engine.physics.water.pools import settle_calm_water
from engine.physics.water.springs import NO_PLACES, overflowing
from engine.state.change import Change, ChangeKind
from engine.storage.chunk import Chunk
from engine.storage.records import Motion

_TURNS_BETWEEN_CHECKS = 15  # for water that has come to rest
_RESERVE = 1.25  # of the budget of stacks, so that an edit still wakes water during a flood
_ONE_SPRINGS_SHARE = 0.5  # of that budget, so that a forgotten spring leaves room for the rest
_MOST_PUSHED_A_TURN = 16
_FEW_VOXELS = 512
_REPORT_S = 7e-8  # for each patch; a tick keeps this much time for writing its rows
_TICKS_BETWEEN_SCANS = 10  # of a stack that keeps changing

_Task = Callable[[], object]


def _by_stack(x: Array, z: Array) -> dict[StackKey, Array]:
    """The indices of some columns, by the stack that each is in."""
    if not len(x):
        return {}
    codes = (x // CHUNK).astype(np.int64) * 2**32 + (z // CHUNK).astype(np.int64)
    order = codes.argsort(kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)
    return {(int(x[each[0]] // CHUNK), int(z[each[0]] // CHUNK)): each for each in groups}


def _stacks_of(table: Array) -> set[StackKey]:
    """Of rows with an x and a z. It is quick if those of a stack lie together."""
    x, z = ((table[axis] // CHUNK).astype(np.int64) for axis in "xz")
    first = np.flatnonzero(np.diff(x, prepend=x[:1] + 1) | np.diff(z, prepend=0))
    return set(zip(x[first].tolist(), z[first].tolist(), strict=True))


class Water:
    def __init__(self, surveys: Surveys, budgets: PhysicsBudgets, motion: Mapping[str, bytes]):
        self._surveys, self._budgets, self._network = surveys, budgets, Network(surveys)
        self.sheets = sheets = rows.unpack_table(rows.SHEETS, motion)  # as they were last published
        self._rows: Motion = {name: motion.get(name) for name in (rows.SHEETS, rows.STREAMS)}
        places = _by_stack(sheets["x"], sheets["z"])
        self._unloaded = {place: sheets[chosen] for place, chosen in places.items()}
        self._stale: dict[StackKey, None] = {}  # stacks whose voxels have changed since their scan
        self._scanned_at: dict[StackKey, int] = {}  # for those that were stale lately: the tick
        self._written: dict[Key, Chunk] = {}  # by our last tick, which leaves no stack stale
        self._turns, self._ticks, self._settled = 0, 0, False
        self._overflowing = NO_PLACES  # the stacks whose springs are stopped
        self._caught_up = False  # whether the last tick left no task undone
        self.read_disturbances(motion)

    def read_disturbances(self, motion: Mapping[str, bytes]) -> None:
        """The rows that an edit can change."""
        self._stirs: dict[Key, Array] = {}  # a box in each chunk
        self._add_stirs(rows.unpack_table(rows.STIRS, motion))
        self._drops = rows.unpack_table(rows.DROPS, motion).copy()

    def stir(self, trial: Trial) -> None:
        """Wake the still water that a trial touches."""
        if trial.changes:
            self._add_stirs(stirred_by(trial))

    def displace(self, trial: Trial) -> None:
        """Find another place for the still water that a trial puts something solid in."""
        if trial.changes:
            self._drops = rows.joined(self._drops, displaced_by(trial))

    def follow(self, change: Change) -> None:
        for key, changed in change.chunks.items() if self._network.stacks else ():
            stack = self._network.stacks.get((key[1], key[3]))
            ours = self._written.get(key) is changed.after or changed.kind == ChangeKind.DATA
            if stack and stack.bottom <= key[2] < stack.top and not ours:
                self._stale[stack.place] = None

    def rows(self) -> Motion:
        return self._rows | {
            rows.STIRS: rows.pack_table(np.array(list(self._stirs.values()))),
            rows.DROPS: rows.pack_table(self._drops),
        }

    def is_near(self, focus: Float3 | None) -> bool:
        """Whether any is moving near the player. If so all of it does, since it may be joined."""
        if not (len(self.sheets) or len(self._drops) or len(self._stirs)):
            return False
        if focus is None:
            return True
        sheets, drops = self.sheets[::16], self._drops
        stirs = np.reshape(list(self._stirs.values()), (-1, 6))
        columns = (sheets["x"], sheets["z"]), (drops["x"], drops["z"]), (stirs[:, 0], stirs[:, 2])
        reach = self._budgets.reach_m * VOXELS_PER_M
        return any((np.hypot(x - focus[0], z - focus[2]) < reach).any() for x, z in columns)

    def wet_voxels(self, key: Key) -> Array | None:
        """bool [32, 32, 32]: where a chunk has moving water; or None if it has none."""
        if (key[1], key[3]) not in self._network.stacks:
            return None
        stack, wet = self._network.stacks[key[1], key[3]], np.zeros(CHUNK_SHAPE, bool)
        patches, corner = self._network.patches_of(stack), chunk_origin(key)
        found = transfer.mark_wet(stack.gaps, patches, self._drops, corner, wet)
        return wet if found else None

    def load(self, deadline: float) -> bool:
        """Scan the stacks of the water that was saved. False if time ran out."""
        while self._unloaded and time.perf_counter() < deadline:
            place, sheets = next(iter(self._unloaded.items()))
            top = float((sheets["floor"] + np.maximum(sheets["depth"], sheets["step"])).max())
            self._cover(place, int(sheets["floor"].min()), top + 1, sheets)
            del self._unloaded[place]
        return not self._unloaded

    def step(self, trial: Trial, flows: bool, deadline: float) -> bool:
        """Keep up with the world and, if it `flows`, move on by a turn. True if any settled."""
        network, self._settled = self._network, False
        network.trial, self._ticks = trial, self._ticks + 1
        deadline -= _REPORT_S * len(network.patches)
        lately = self._ticks - _TICKS_BETWEEN_SCANS
        self._scanned_at = {place: at for place, at in self._scanned_at.items() if at > lately}
        if flows:
            springs_run = len(network.stacks) < self._budgets.water_stacks
            network.tidy()
            scratch = np.empty(len(network.patches), np.int32)
            move_water(network.patches, network.pipes, springs_run, self._overflowing, scratch)
            self._turns += 1
            self._move_drops()
        elif self._caught_up and not self._stale and self._turns >= _TURNS_BETWEEN_CHECKS:
            network.tidy()
            settle_calm_water(network.patches, network.pipes)
            self._drop_idle_stacks(deadline)
            self._stop_overflowing_springs()
            self._turns = 0
            self._report(trial)  # first, so that what is about to settle is drawn until it shows
            return False
        done, self._caught_up = False, True
        for task in self._tasks():
            if done and time.perf_counter() > deadline:
                self._caught_up = False
                break
            task()
            done = True
        if flows or done:
            self._report(trial)
        return self._settled

    def set_down(self, trial: Trial) -> None:
        """Write all the moving water back where it is, and leave it stirred, so that it goes on."""
        self.load(math.inf)
        self._network.trial = trial
        for place in list(self._stale):
            self._refresh(place)
        sheets, stirs = reports.rows_of(self._network.patches, self._network.pipes[:0])[0], []
        for place, chosen in _by_stack(sheets["x"], sheets["z"]).items():
            self._wake(place)
            stack = self._network.stacks[place]
            patches, (x, z) = self._network.patches_of(stack), np.multiply(place, CHUNK)
            patches["state"][patches["volume"] > 0] = SETTLING
            self._settle(place)
            floors = sheets["floor"][chosen]
            stirs.append(((x, floors.min(), z), (x + CHUNK, floors.max() + SQUARE, z + CHUNK)))
        self._add_stirs(np.array(stirs, STIR))
        self._network = Network(self._surveys)
        self._report(trial)

    def _tasks(self) -> Iterator[_Task]:
        """Each kind by turns, so that none starves."""
        network = self._network
        needs = reports.needs_of(network.patches, len(network.stacks))
        scans = (
            partial(self._cover, place, lo, hi)
            for x, z, tasks, lo, hi in needs
            for place in (around((x, z)) if tasks & reports.TO_SCAN else ())
            if self._lacks(place, lo, hi) and (place in network.stacks or self._has_room(1))
        )
        stale, stirs = list(self._stale), [(key, (key[1], key[3])) for key in self._stirs]
        woken, settling = (
            [(x, z) for x, z, tasks, *_ in needs if tasks & task]
            for task in (reports.TO_WAKE, reports.TO_SETTLE)
        )
        ready, has_room = self._is_ready, partial(self._has_room, _RESERVE)
        kinds: list[Iterator[_Task]] = [
            (partial(self._refresh, place) for place in stale if ready(place)),
            chain.from_iterable(
                self._stirring(key) for key, place in stirs if ready(place) and has_room()
            ),
            scans,
            (partial(self._wake, place) for place in woken if ready(place)),
            (partial(self._settle, place) for place in settling if ready(place)),
        ]
        turns = zip_longest(*kinds[self._ticks % len(kinds) :], *kinds[: self._ticks % len(kinds)])
        return filter(None, chain.from_iterable(turns))

    def _is_ready(self, place: StackKey) -> bool:
        return not (place in self._stale and place in self._scanned_at)

    def _lacks(self, place: StackKey, lo: float, hi: float) -> bool:
        stack = self._network.stacks.get(place)
        return stack is None or not stack.covers(lo, hi)

    def _refresh(self, place: StackKey) -> Stack:
        if place in self._stale:
            self._cover(place, math.inf, -math.inf)
            self._scanned_at[place] = self._ticks
            self._wake(place)  # what was awake before, while the stack is sure to be fresh
        return self._network.stacks[place]

    def _has_room(self, share: float) -> bool:
        return len(self._network.stacks) < share * self._budgets.water_stacks

    def _cover(self, place: StackKey, lo: float, hi: float, sheets: Array | None = None) -> bool:
        """Make sure that a stack is scanned between two heights. False if it was already."""
        network, stack = self._network, self._network.stacks.get(place)
        if not self._lacks(place, lo, hi) and place not in self._stale:
            return False
        if stack:
            sheets = reports.rows_of(network.patches_of(stack), network.pipes[:0])[0]
        stack = network.scan(place, lo, hi)
        self._stale.pop(place, None)
        if sheets is not None and len(sheets):
            left = np.zeros(len(sheets), np.int64)
            transfer.pour_back(stack.gaps, network.patches_of(stack), sheets, left)
            if left.sum() < _FEW_VOXELS * FULL:  # or sliding sand would make thousands of drops
                left = left.sum() * (np.arange(len(left)) == left.argmax())
            lost = sheets[left > 0]
            middle = lost["x"] + SQUARE / 2, lost["floor"] + lost["depth"], lost["z"] + SQUARE / 2
            self._add_drops(middle, PUSHED_WIDTH, left[left > 0])
        return True

    def _add_drops(self, place: Iterable[Array], width: Array | float, volumes: Array) -> None:
        drops = np.zeros(len(volumes), DROP)
        drops["x"], drops["y"], drops["z"] = place
        drops["width"], drops["volume"] = width, volumes
        self._drops = rows.joined(self._drops, drops)

    def _add_stirs(self, stirs: Array) -> None:
        for box in stirs.view("<i8").reshape(-1, 2, 3):
            self._caught_up = False
            key = key_of(box[0].tolist())
            both = np.array([box, self._stirs.get(key, box)])
            self._stirs[key] = np.array([both[:, 0].min(axis=0), both[:, 1].max(axis=0)])

    def _stirring(self, key: Key) -> Iterator[_Task]:
        lo, hi = self._stirs[key][:, 1]
        for place in around((key[1], key[3])):
            if self._lacks(place, lo, hi):
                yield partial(self._cover, place, lo, hi)
        yield partial(self._stir, key)

    def _stir(self, key: Key) -> None:
        lo, hi = self._stirs.pop(key)
        stack = self._refresh((key[1], key[3]))
        transfer.stir(stack.gaps, self._network.patches_of(stack), lo, hi)
        self._wake(stack.place)

    def _move_drops(self) -> None:
        if not len(self._drops):
            return
        network, stacks = self._network, _by_stack(self._drops["x"], self._drops["z"])
        ready = {}
        for place, chosen in stacks.items():
            heights = self._drops["y"][chosen]
            if place in network.stacks or self._has_room(_RESERVE):
                ready[place] = chosen
                lo, hi = heights.min(), heights.max() + 1
                if self._lacks(place, lo, hi) and self._cover(place, lo, hi):
                    break  # one scan is enough for a tick
        drops, stuck = self._drops, np.full(len(self._drops), np.nan)
        for place, chosen in ready.items():
            stack = network.stacks[place]
            transfer.move_drops(stack.gaps, network.patches_of(stack), drops, chosen, stuck)
        may_rise = not (self._stirs and self._has_room(_RESERVE))  # those may yet find it room
        for n in np.flatnonzero(~np.isnan(stuck))[:_MOST_PUSHED_A_TURN].tolist():
            transfer.push_aside(network.patches, drops[n], stuck[n] if may_rise else drops[n]["y"])
        self._drops = drops[drops["volume"] > 0]

    def _wake(self, place: StackKey) -> None:
        """Lift the water of a stack's wanted patches. The sea is topped up instead."""
        network, stack = self._network, self._refresh(place)
        if not network.patches_of(stack)["wanted"].any():
            return
        transfer.want_joined(network.patches, network.pipes, stack.first, stack.end)
        patches, gaps = network.patches_of(stack), stack.gaps
        wanted, seas = patches["wanted"].copy(), patches["sea"][gaps["patch"]].astype(np.int64)
        fills = np.where(seas == NO_SEA, 0, (seas - gaps["floor"]) * FULL)
        differs = (fills != gaps["water"]) | patches["hanging"][gaps["patch"]]
        chosen = wanted[gaps["patch"]] & (gaps["roof"] > gaps["floor"]) & differs
        taken = self._rewrite(stack, np.where(chosen, fills, -1))
        patches["volume"] += taken["pooled"] * (patches["sea"] == NO_SEA)
        for name, value in {"state": AWAKE, "wanted": 0, "still": 0, "hanging": 0}.items():
            patches[name][wanted] = value
        if (falling := (taken["hanging"] > 0) & (taken["lowest_hanging"] >= patches["sea"])).any():
            volumes, columns = taken["hanging"][falling], patches[falling]
            middle = columns["x"] + 0.5, taken["lowest_hanging"][falling], columns["z"] + 0.5
            self._add_drops(
                middle, np.minimum(columns["area"] ** 0.5, np.cbrt(volumes / FULL)), volumes
            )

    def _settle(self, place: StackKey) -> None:
        stack = self._refresh(place)
        patches, fills = self._network.patches_of(stack), np.full(len(stack.gaps), -1)
        chosen = np.flatnonzero(patches["state"] == SETTLING)
        transfer.share_out(stack.gaps, patches, chosen, np.empty(65, np.int64), fills)
        self._rewrite(stack, fills)
        self._settled = True
        if len(over := patches[(patches["state"] == ASLEEP) & (patches["volume"] > 0)]):
            middle = over["x"] + 0.5, over["roof"], over["z"] + 0.5
            self._add_drops(middle, PUSHED_WIDTH, over["volume"])
            patches["volume"][patches["state"] == ASLEEP] = 0

    def _rewrite(self, stack: Stack, fills: Array) -> Array:
        """Give some gaps new water, as `rewrite` does. Returns what was TAKEN from each patch."""
        gaps, table, (x, z) = stack.gaps, block_table(), stack.place
        taken, trial = np.zeros(stack.end - stack.first, TAKEN), self._network.trial
        if not (chosen := fills >= 0).any():
            return taken
        floors = gaps["floor"][fills > 0]
        spans = np.stack([floors, floors + (fills[fills > 0] - 1) // FULL]) // CHUNK
        filled = {y for lo, hi in set(zip(*spans.tolist(), strict=True)) for y in range(lo, hi + 1)}
        stack.wet |= filled
        lowest, highest = gaps["floor"][chosen].min() // CHUNK, gaps["roof"][chosen].max() // CHUNK
        for key in [(0, x, y, z) for y in sorted(stack.wet) if lowest <= y <= highest]:
            voxels = trial.at(key).voxels.copy()
            rewrite(gaps, fills, key[2] * CHUNK, (table.roles, table.water), voxels, taken)
            trial.put(key, voxels)
        gaps["water"][chosen] = fills[chosen]
        uproot_plants(trial, [(0, x, y, z) for y in filled])
        return taken

    def _drop_idle_stacks(self, deadline: float) -> None:
        """Those with no moving water in or beside them. It goes by the last report."""
        network = self._network
        busy = _stacks_of(self.sheets) | _stacks_of(self._drops)
        idle = [place for place in network.stacks.keys() - busy if busy.isdisjoint(around(place))]
        for place in idle:
            if not (network.patches_of(network.stacks[place])["state"] == SETTLING).any():
                network.drop(place)
                if time.perf_counter() > deadline:
                    return

    def _stop_overflowing_springs(self) -> None:
        network, most = self._network, _ONE_SPRINGS_SHARE * self._budgets.water_stacks
        self._overflowing = NO_PLACES
        if len(network.stacks) > most:
            springs = _stacks_of(network.patches[network.patches["flow"] > 0])
            self._overflowing = overflowing(springs, network.stacks, most)

    def _report(self, trial: Trial) -> None:
        self._network.tidy()
        sheets, streams = reports.rows_of(self._network.patches, self._network.pipes)
        self._rows = {rows.SHEETS: rows.pack_table(sheets), rows.STREAMS: rows.pack_table(streams)}
        self._written = {key: changed.after for key, changed in trial.changes.items()}
        self._network.trial = Trial(self._surveys)
        self.sheets = np.frombuffer(self._rows[rows.SHEETS] or b"", rows.SHEET)
        if not (len(sheets) or len(self._drops) or len(self._stirs)):
            self._network, self._stale, self._turns = Network(self._surveys), {}, 0
