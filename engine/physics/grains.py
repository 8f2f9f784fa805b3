"""The rules for one grain of sand or gravel.

A grain falls if it can. Otherwise it slides to a lower place, if the way there is clear and steeper
than its material's angle. It looks several voxels out in many directions, which makes heaps round;
with only its neighbours to go by, they would be pyramids.

A grain that is where the generator put it moves only into a place that was generated solid. So a
pit in a beach fills in, and yet a dig does not set a whole slope of scree sliding.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.content.table import LEAVES, LIQUID, LOOSE, PLANT, RIGID, SOLID, block_table
from engine.core.coords import Int3
from engine.core.jit import at, helper, inline, kernel, signed
from engine.core.voxel import AIR, Array
from engine.physics.pool import CELL, CELLS, Pool, cell_of, index_of

# Bits of a cell: it has a turn; a grain has left it; it is woken afresh; that has been decided; a
# grain in it has an open side.
AWAKE, STIRRED, NEXT, CHECKED, EXPOSED = 1, 2, 4, 8, 16
CHANGED, UNDERMINED = 1, 2  # bits of a chunk

_FALL = 5  # voxels in a turn; 3 m/s
_WAYS, _NEAR_WAYS, _LONGEST_WAY = 32, 12, 24
_TRIES = 4  # ways in a turn
TURNS_AWAKE = _WAYS // _TRIES  # so a grain has tried every way before it sleeps


class Rules(NamedTuple):
    roles: Array
    ways: Array  # int8 [material, way, step, xyz]: the voxels that a slide passes, its last first
    lengths: Array  # int64 [material, way]


@inline
def _role(pool: Pool, roles: Array, slots: Array, x: int, y: int, z: int) -> int:
    return signed(roles[at(pool.voxels[at(index_of(slots, x, y, z))] & 0xFF)])


@inline
def _may_enter(pool: Pool, roles: Array, slots: Array, settled: bool, voxel: Int3) -> bool:
    index = at(index_of(slots, voxel[0], voxel[1], voxel[2]))
    if roles[at(pool.voxels[index] & 0xFF)] & SOLID:
        return False
    return not settled or roles[at(pool.generated[index])] & SOLID != 0


@inline
def _has_open_side(pool: Pool, roles: Array, slots: Array, x: int, y: int, z: int) -> bool:
    sides = _role(pool, roles, slots, x - 1, y, z), _role(pool, roles, slots, x + 1, y, z)
    ends = _role(pool, roles, slots, x, y, z - 1), _role(pool, roles, slots, x, y, z + 1)
    return not (sides[0] & SOLID and sides[1] & SOLID and ends[0] & SOLID and ends[1] & SOLID)


@inline
def _is_supported(pool: Pool, roles: Array, slots: Array, x: int, y: int, z: int) -> bool:
    """False for a grain that lies on others which are still falling."""
    for depth in range(1, _FALL + 2):
        role = _role(pool, roles, slots, x, y - depth, z)
        if role != LOOSE:
            return role & SOLID != 0
    return True


@inline
def _slide(pool: Pool, rules: Rules, slots: Array, grain: Int3, material: int, first: int) -> Int3:
    """Where a grain slides to, trying a few ways from the `first`."""
    (x, y, z), roles, ways, kind = grain, rules.roles, rules.ways, at(material)
    settled = pool.generated[at(index_of(slots, x, y, z))] == material
    for n in range(first, first + _TRIES):
        way = at((11 * n) % _WAYS)
        end = x + ways[kind, way, 0, 0], y + ways[kind, way, 0, 1], z + ways[kind, way, 0, 2]
        if _may_enter(pool, roles, slots, settled, end):
            for step in range(1, rules.lengths[kind, way]):
                i, j, k = (
                    ways[kind, way, step, 0],
                    ways[kind, way, step, 1],
                    ways[kind, way, step, 2],
                )
                if _role(pool, roles, slots, x + i, y + j, z + k) & SOLID:
                    break
            else:
                return end if _is_supported(pool, roles, slots, x, y, z) else grain
    return grain


@inline
def _move(pool: Pool, roles: Array, slots: Array, start: Int3, end: Int3) -> None:
    """A grain trades places with water. But what it pushes out of the sea is the sea's."""
    (x, y, z), source = start, index_of(slots, start[0], start[1], start[2])
    target, above = index_of(slots, end[0], end[1], end[2]), index_of(slots, x, y + 1, z)
    left = AIR
    if roles[at(pool.voxels[at(target)] & 0xFF)] & LIQUID:
        if not roles[at(pool.generated[at(target)])] & LIQUID:
            left = signed(pool.voxels[at(target)])
        for i, j, k in ((0, 1, 0), (1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1)):
            if _role(pool, roles, slots, x + i, y + j, z + k) & LIQUID:
                left = signed(pool.voxels[at(target)])
    pool.voxels[at(target)], pool.voxels[at(source)] = pool.voxels[at(source)], left
    pool.cells[at(cell_of(source))] |= STIRRED
    pool.cells[at(cell_of(target))] |= NEXT
    pool.cells[at(cell_of(above))] |= AWAKE  # so that a whole column falls at once
    pool.chunks[at(target >> 15)] |= CHANGED
    bore = roles[at(pool.voxels[at(above)] & 0xFF)] & (RIGID | LEAVES | PLANT) != 0
    pool.chunks[at(source >> 15)] |= CHANGED | (UNDERMINED * bore)


@inline
def _take_turn(
    pool: Pool, rules: Rules, slots: Array, start: Int3, material: int, turn: int
) -> None:
    (x, y, z), roles, end = start, rules.roles, start
    if not _role(pool, roles, slots, x, y - 1, z) & SOLID:
        settled = pool.generated[at(index_of(slots, x, y, z))] == material
        while y - end[1] < _FALL and _may_enter(pool, roles, slots, settled, (x, end[1] - 1, z)):
            end, settled = (x, end[1] - 1, z), False
    if y - end[1] < _FALL and _has_open_side(pool, roles, slots, x, end[1], z):
        pool.cells[at(cell_of(index_of(slots, x, y, z)))] |= EXPOSED
        hashed = (((x << 10) | (y << 5) | z) * 0x2545F4914F6CDD1D) >> 40
        end = _slide(pool, rules, slots, end, material, (hashed & 31) + _TRIES * turn)
    if end != start:
        _move(pool, roles, slots, start, end)


@kernel
def move_grains(pool: Pool, rules: Rules, neighbours: Array, turns: Array) -> None:
    """Give each grain in an awake cell a turn.

    For each chunk, `neighbours` has the 27 slots around it, and `turns` counts its turns so far.
    Lower grains go first. The sweep is reversed from turn to turn, so that no side is favoured.
    """
    for chunk in range(len(neighbours)):
        slots, turn = neighbours[chunk], turns[chunk]
        flip_x, flip_z = -(turn & 1), -((turn >> 1) & 1)
        for n in range(CELLS**3):
            i, j, k = (((n >> 3) ^ flip_x) & 7) * CELL, (n >> 6) * CELL, ((n ^ flip_z) & 7) * CELL
            if pool.cells[at(cell_of(index_of(slots, i, j, k)))] & AWAKE:
                for m in range(CELL**3):
                    x, y, z = i + (((m >> 2) ^ flip_x) & 3), j + (m >> 4), k + ((m ^ flip_z) & 3)
                    material = signed(pool.voxels[at(index_of(slots, x, y, z))] & 0xFF)
                    if rules.roles[at(material)] & LOOSE:
                        _take_turn(pool, rules, slots, (x, y, z), material, turn)


@helper
def _has_grains(pool: Pool, roles: Array, first: int) -> bool:
    """Of the cell that starts at an index."""
    for n in range(CELL**3):
        index = first + ((n >> 4) << 10) + (((n >> 2) & 3) << 5) + (n & 3)
        if roles[at(pool.voxels[at(index)] & 0xFF)] & LOOSE:
            return True
    return False


@kernel
def wake_around(pool: Pool, roles: Array, neighbours: Array) -> None:
    """Mark as NEXT the cells whose grains may be able to move, now that others have left."""
    for slots in neighbours:
        for n in range(CELLS**3):
            if pool.cells[at((slots[13] << 9) | n)] & STIRRED:
                for m in range(18):
                    x, y = (n >> 6) + m // 6 - 1, ((n >> 3) & 7) + m // 3 % 2
                    first = index_of(slots, x * CELL, y * CELL, ((n & 7) + m % 3 - 1) * CELL)
                    if not pool.cells[at(cell_of(first))] & (CHECKED | NEXT):
                        pool.cells[at(cell_of(first))] |= CHECKED | NEXT * _has_grains(
                            pool, roles, first
                        )


def _way(x: int, z: int, drop: int) -> list[Int3]:
    """The voxels along a straight slope, each sharing a face with the one before."""
    moves = [((n + 0.5) / abs(d), axis) for axis, d in ((0, x), (2, z)) for n in range(abs(d))]
    moves += [(min((n + 2.2) / drop, 1.0) + 0.01, 1) for n in range(drop)]
    signs = np.diag([np.sign(x), -1, np.sign(z)])
    return list(map(tuple, signs[[axis for _, axis in sorted(moves)]].cumsum(axis=0).tolist()))


def _ways(degrees: float) -> list[list[Int3]]:
    """The 12 nearest places, which keep a slope smooth; and far ones, which give it its angle."""
    slope = math.tan(math.radians(degrees))
    places = [(x, z, math.hypot(x, z)) for x in range(-7, 8) for z in range(-7, 8) if x or z]
    ways = [_way(x, z, math.ceil(far * slope)) for x, z, far in places if far <= 2]
    for n in range(_WAYS - _NEAR_WAYS):

        def misfit(
            place: tuple[int, int, float], bearing: float = n * math.tau / (_WAYS - _NEAR_WAYS)
        ) -> float:
            x, z, far = place
            aside = math.remainder(math.atan2(z, x) - bearing, math.tau)
            return abs(round(far * slope) / far - slope) + abs(aside) / 5

        x, z, far = min((place for place in places if 4 <= place[2] <= 7), key=misfit)
        ways.append(_way(x, z, round(far * slope)))
    return ways


@cache
def rules() -> Rules:
    table = block_table()
    ways = np.zeros((256, _WAYS, _LONGEST_WAY, 3), np.int8)
    lengths = np.zeros(ways.shape[:2], np.int64)
    for block in (block for block in table.named.values() if block.loose):
        for n, way in enumerate(_ways(block.loose)):
            ways[block.id, n, : len(way)], lengths[block.id, n] = way[::-1], len(way)
    return Rules(table.roles, ways, lengths)
