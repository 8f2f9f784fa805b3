"""The connected parts of one chunk, and how they touch those of another.

Rigid voxels are connected through faces, edges and corners, as a roof of wedges needs. So are loose
ones. Between the two kinds there is only resting on top.

A chunk is described by its *runs*: unbroken rows of one kind along z. Each is an int64 that has a
bit for each of its voxels, and above those the label of its part.
"""

import itertools
import threading
from dataclasses import dataclass
from functools import cache

import numpy as np

from engine.content.table import LOOSE, RIGID, block_table
from engine.core.coords import CHUNK, Int3
from engine.core.jit import at, helper, inline, kernel, lowest_bit, signed, steps_32
from engine.core.sets import join, root_of
from engine.core.voxel import AIR, Array, dense, is_uniform, uniform

DIRECTIONS: tuple[Int3, ...] = tuple(itertools.product((-1, 0, 1), repeat=3))  # type: ignore[arg-type]
HERE, BELOW, ABOVE = (DIRECTIONS.index((0, y, 0)) for y in (0, -1, 1))
FACES = [n for n, way in enumerate(DIRECTIONS) if sum(map(abs, way)) == 1]
ROW = 0xFFFFFFFF
_ROWS, _MOST_RUNS = CHUNK**2, CHUNK**3
_KIND, _BORDERS, _FIRST_VOXEL, _VOLUME = range(4)  # columns of a chunk's table of parts


@inline
def next_stretch(steps: int) -> tuple[int, int, int]:
    """Of a row's equal voxels: the first stretch's start and end, and the steps that remain."""
    start, steps = lowest_bit(steps), steps & (steps - 1)
    return start, min(lowest_bit(steps), CHUNK), steps


@inline
def stretches(voxels: Array, row: int) -> int:
    """A bit for each voxel of a row that begins a stretch of equal ones. A row is 32x + y."""
    return steps_32(voxels, row * CHUNK, 1) | 1


@inline
def row_bits(voxels: Array, roles: Array, row: int, role: int) -> int:
    """A bit for each voxel of a row that has one of these roles."""
    steps, bits = stretches(voxels, row), 0
    while steps:
        start, end, steps = next_stretch(steps)
        if roles[at(voxels[at(row >> 5), at(row & 31), at(start)] & 0xFF)] & role:
            bits |= (1 << end) - (1 << start)
    return bits


@inline
def _widened(bits: int) -> int:
    return (bits | (bits << 1) | (bits >> 1)) & ROW


@helper
def _join(runs: Array, starts: Array, parents: Array, run: int, row: int) -> None:
    """Merge a run's part with those that it touches in a row. Runs hold their kind so far."""
    reach = _widened(runs[run] & ROW)
    for other in range(signed(starts[row]), signed(starts[row + 1])):
        if runs[other] & reach and runs[other] >> 32 == runs[run] >> 32:
            join(parents, run, other)


@inline
def _borders(x: int, y: int, bits: int) -> int:
    """A bit for each of DIRECTIONS in which a run touches the next chunk."""
    along_z = 2 | (bits & 1) | ((bits >> 31) << 2)
    along_y = along_z * (8 | (y == 0) | ((y == CHUNK - 1) << 6))
    return along_y * (512 | (x == 0) | ((x == CHUNK - 1) << 18))


@kernel
def _label(
    voxels: Array, roles: Array, starts: Array, runs: Array, parents: Array, table: Array
) -> int:
    """Returns the number of parts. The runs of row n are `runs[starts[n] : starts[n + 1]]`."""
    count = 0
    for row in range(_ROWS):
        starts[row], x, y = count, row >> 5, row & 31
        for kind in (RIGID, LOOSE):
            bits = row_bits(voxels, roles, row, kind)
            while bits:
                rest = bits & (bits + (bits & -bits))  # without its lowest run
                runs[count], parents[count], bits = (bits ^ rest) | (kind << 32), count, rest
                if y:
                    _join(runs, starts, parents, count, row - 1)
                for j in range(max(y - 1, 0), min(y + 2, CHUNK) if x else 0):
                    _join(runs, starts, parents, count, (x - 1) * CHUNK + j)
                count += 1
    starts[_ROWS], parts = count, 0
    for row in range(_ROWS):
        for run in range(signed(starts[row]), signed(starts[row + 1])):
            bits, root = runs[run] & ROW, root_of(parents, run)
            label = parts if root == run else runs[root] >> 32
            if root == run:
                table[label, _KIND], table[label, _BORDERS] = runs[run] >> 32, 0
                table[label, _FIRST_VOXEL] = row * CHUNK + lowest_bit(bits)
                table[label, _VOLUME] = 0
                parts += 1
            table[label, _BORDERS] |= _borders(row >> 5, row & 31, bits)
            table[label, _VOLUME] += lowest_bit(bits + (bits & -bits)) - lowest_bit(bits)
            runs[run] = bits | (label << 32)
    return parts


@inline
def _note(pairs: Array, count: int, pair: int) -> int:
    if count and pairs[count - 1] == pair:
        return count
    pairs[count] = pair
    return count + 1


@kernel
def _links(a: tuple[Array, ...], b: tuple[Array, ...], toward: Int3, pairs: Array) -> int:
    """Note `a's label << 32 | b's label` wherever b's part holds a's. Returns how many it wrote."""
    (a_starts, a_runs, a_table), (b_starts, b_runs, b_table) = a, b
    dx, dy, dz = toward
    count, same_chunk = 0, dx == dy == dz == 0
    for x in range(31 * (dx > 0), 1 + 31 * (dx >= 0)):
        for y in range(31 * (dy > 0), 1 + 31 * (dy >= 0)):
            for run in a_runs[a_starts[x * CHUNK + y] : a_starts[x * CHUNK + y + 1]]:
                bits, kind = run & ROW, a_table[run >> 32, _KIND]
                reach = _widened(bits) if dz == 0 else bits >> 31 if dz > 0 else (bits & 1) << 31
                for n in range(9 if reach else 0):
                    i, j = x + n // 3 - 1 - dx * CHUNK, y + n % 3 - 1 - dy * CHUNK
                    under = bits if n == 3 and dz == 0 else 0
                    if not (0 <= i < CHUNK and 0 <= j < CHUNK) or (same_chunk and not under):
                        continue
                    for other in b_runs[b_starts[i * CHUNK + j] : b_starts[i * CHUNK + j + 1]]:
                        if other & (reach if b_table[other >> 32, _KIND] == kind else under):
                            count = _note(pairs, count, (run & ~ROW) | (other >> 32))
    return count


@kernel
def _compare(old: tuple[Array, ...], new: tuple[Array, ...], pairs: Array, lost: Array) -> int:
    """Note `new label << 32 | old label` for parts that share voxels, and flag what `lost` some."""
    (old_starts, old_runs, old_table), (new_starts, new_runs, new_table) = old, new
    count = 0
    for row in range(_ROWS):
        for was in old_runs[old_starts[row] : old_starts[row + 1]]:
            missing = was & ROW
            for run in new_runs[new_starts[row] : new_starts[row + 1]]:
                if run & missing and new_table[run >> 32, _KIND] == old_table[was >> 32, _KIND]:
                    missing &= ~run
                    count = _note(pairs, count, (run & ~ROW) | (was >> 32))
            lost[was >> 32] |= missing != 0
    return count


@kernel
def _rows_of(starts: Array, runs: Array, chosen: Array, rows: Array) -> None:
    for row in range(_ROWS):
        for run in runs[starts[row] : starts[row + 1]]:
            rows[row] |= (run & ROW) * chosen[run >> 32]


@kernel
def move_voxels(rows: Array, source: Array, target: Array) -> None:
    """Move voxels from one chunk to another. `rows` is int64 [1024], with a bit for each."""
    for row in range(CHUNK**2):
        bits, x, y = rows[row], at(row >> 5), at(row & 31)
        while bits:
            z = at(lowest_bit(bits))
            target[x, y, z], source[x, y, z], bits = source[x, y, z], AIR, bits & (bits - 1)


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.runs, self.parents = np.empty((2, _MOST_RUNS), np.int64)
        self.table = np.empty((_MOST_RUNS, 4), np.int64)
        self.pairs = np.empty(2 * _MOST_RUNS, np.int64)


_scratch = _Scratch()


def _grouped(count: int) -> dict[int, list[int]]:
    groups: dict[int, list[int]] = {}
    for pair in sorted(set(_scratch.pairs[:count].tolist())):
        groups.setdefault(pair >> 32, []).append(pair & ROW)
    return groups


@dataclass(frozen=True, eq=False)
class Parts:
    """A part is known by its label, which indexes the lists."""

    arrays: tuple[Array, Array, Array]  # for kernels: where each row's runs start, runs, the table
    kinds: list[int]  # RIGID or LOOSE
    borders: list[int]  # a bit for each of DIRECTIONS in which it touches the next chunk
    first_voxels: list[int]  # as flat indices
    volumes: list[int]

    def held_by(self, other: "Parts", direction: int) -> dict[int, list[int]]:
        """For each of these parts, those of the chunk in some direction that would hold it."""
        return _grouped(_links(self.arrays, other.arrays, DIRECTIONS[direction], _scratch.pairs))

    def compared_with(self, old: "Parts") -> tuple[dict[int, list[int]], list[int]]:
        """The old parts that each of these has voxels of; and the old parts that have lost any."""
        lost = np.zeros(len(old.kinds), bool)
        count = _compare(old.arrays, self.arrays, _scratch.pairs, lost)
        return _grouped(count), np.flatnonzero(lost).tolist()

    def label_at(self, x: int, y: int, z: int) -> int | None:
        starts, runs, _ = self.arrays
        row = runs[starts[x * CHUNK + y] : starts[x * CHUNK + y + 1]].tolist()
        return next((run >> 32 for run in row if (run >> z) & 1), None)

    def rows(self, labels: list[int]) -> Array:
        """int64 [1024]: a bit for each voxel of some parts."""
        chosen, rows = np.zeros(len(self.kinds), np.int64), np.zeros(_ROWS, np.int64)
        chosen[labels] = 1
        _rows_of(*self.arrays[:2], chosen, rows)
        return rows


def parts_of(voxels: Array) -> Parts:
    return _uniform_parts(voxels.item(0) & 0xFF) if is_uniform(voxels) else _find_parts(voxels)


@cache
def _uniform_parts(material: int) -> Parts:
    return _find_parts(dense(uniform(material)))


def _find_parts(voxels: Array) -> Parts:
    starts, runs, table = np.empty(_ROWS + 1, np.uint16), _scratch.runs, _scratch.table
    count = _label(voxels, block_table().roles, starts, runs, _scratch.parents, table)
    table = table[:count].copy()
    return Parts((starts, runs[: starts[-1]].copy(), table), *table.T.tolist())
