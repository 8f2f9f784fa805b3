"""The rivers: a network of straight reaches, which relief.py bends by warping the space.

Nodes stand on a jittered lattice of triangles, so reaches never cross. Each node drains to the
neighbour that it falls to most steeply, so water never runs uphill. A node with no lower neighbour
is a lake. A reach is level at both ends, where others join it, and between them it is level pools
with a rapid or a fall after each.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.core.jit import helper, inline, kernel
from engine.core.voxel import Array
from engine.terrain.noise import hash_at, lumps, mix, ramp, uniform
from engine.terrain.valleys_v1.continent import continent_at

SPACING_M = 420.0
_ROW_M = 0.866 * SPACING_M
_JITTER_M = 0.19 * SPACING_M
VALLEY_M = 260.0  # how far from a reach its valley goes. No reach outside 4 × 4 nodes is so near.
_NEIGHBOURS = np.array([(1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1)])
_UPSTREAM = 6  # how many reaches back a river's tributaries count towards its width
_BLOCK = 16  # nodes. A network is 3 × 3 blocks, and serves the columns in the middle one.
BANK_M = 1.6  # how wide the bank of a river is
MOST_SWELL_M = 1.4  # how far a bank wanders from where `valley_at` has it
_WIDEST_M = 7.0  # from the middle to the bank
_CALM = 0.55  # the current in a pool, in metres a second
_GORGE_M = 15.0
# Pools lie at multiples of a cell of level 2, so the three finest levels draw them at one height.
_HEIGHT_STEP_M = 0.08
_LEVEL_END_M = 36.0  # beyond any lake

# A node's columns describe its reach, from A down to B. WIDTH is from the middle to the bank.
I, K, AX, AZ, A_LEVEL, A_LAKE, A_WIDTH, BX, BZ, B_LEVEL, B_LAKE, B_WIDTH, POOLS, HASH = range(14)  # noqa: E741
_COLUMNS = 14


class Valley(NamedTuple):
    floor: float  # the height of the water, carried out smoothly from its banks
    shore: float  # the distance to the nearest water, which is negative in it
    rounded: float  # the same without creases, so that it is less on a ridge
    east: float  # with `north`: the way up the valley's side. It is shorter on a ridge.
    north: float


class Water(NamedTuple):
    shore: float
    level: float
    depth: float  # of the middle
    notch: float  # how much deeper a fall is, from bank to bank
    east: float  # with `north`: the current, in metres a second
    north: float


def block_of(x: float, z: float) -> tuple[int, int]:
    return int((x / SPACING_M - z / _ROW_M / 2) // _BLOCK), int(z / _ROW_M // _BLOCK)


@inline
def _snapped(height: float) -> float:
    return math.floor(height / _HEIGHT_STEP_M + 0.5) * _HEIGHT_STEP_M


@kernel
def _place_nodes(i0: int, k0: int, perm: Array, nodes: Array) -> None:
    for a in range(nodes.shape[0]):
        for b in range(nodes.shape[1]):
            node, i, k = nodes[a, b], i0 + a, k0 + b
            hashed = hash_at(i, k, 10, perm)
            x = (i + k / 2) * SPACING_M + _JITTER_M * uniform(hashed, 0, -0.7, 0.7)
            z = k * _ROW_M + _JITTER_M * uniform(hashed, 1, -0.7, 0.7)
            land = continent_at(x, z, perm)
            unevenness = (3.5 + 22 * land.mountains) * (1 - land.boggy)
            node[I], node[K], node[AX], node[AZ], node[HASH] = i, k, x, z, hashed
            node[A_LEVEL] = _snapped(land.floor + unevenness * uniform(hashed, 2, -1.0, 1.0))
            lake = uniform(hashed, 3, 22.0, 62.0) * (1 - 0.5 * land.mountains)
            node[A_LAKE] = lake if uniform(hashed, 4, 0.0, 1.0) > 0.8 + land.arid else 0.0
            node[POOLS] = uniform(hashed, 5, 30.0, 75.0)  # for now, the length of each


def network(block: tuple[int, int], perm: Array) -> Array:
    """float64 [i, k, column]: the nodes in and around a block."""
    margin = _UPSTREAM + 3  # nodes at the edge are wrong, since they lack neighbours
    size = 3 * _BLOCK + 2 * margin
    grid = np.zeros((size, size, _COLUMNS))
    _place_nodes((block[0] - 1) * _BLOCK - margin, (block[1] - 1) * _BLOCK - margin, perm, grid)
    nodes, own = grid.reshape(-1, _COLUMNS), np.arange(size * size)
    around = (own[:, None] + _NEIGHBOURS @ (size, 1)) % len(own)
    east, north, rise = (nodes[around, n] - nodes[:, n, None] for n in (AX, AZ, A_LEVEL))
    lengths = np.sqrt(east * east + north * north)
    steepest = (rise / lengths).argmin(axis=1)
    drains = rise[own, steepest] < 0
    below = np.where(drains, around[own, steepest], own)
    gathered: Array = np.zeros(len(own))
    for _ in range(_UPSTREAM):
        gathered = np.bincount(below, (gathered + 1) * drains, len(own))
    nodes[:, A_LAKE] = np.where(drains, nodes[:, A_LAKE], 40 + nodes[:, POOLS] / 2)
    # At a source the width is negative, so a stream begins part of the way down a dry valley.
    nodes[:, A_WIDTH] = np.where(
        gathered > 0, np.minimum(0.7 + np.sqrt(gathered), _WIDEST_M), -0.35
    )
    nodes[:, A_WIDTH] = np.maximum(nodes[:, A_WIDTH], nodes[:, A_LAKE] > 0)
    nodes[:, BX : B_WIDTH + 1] = nodes[below, AX : A_WIDTH + 1]
    nodes[:, B_WIDTH] = np.clip(nodes[:, B_WIDTH], nodes[:, A_WIDTH], nodes[:, A_WIDTH] + 1.5)
    drop = nodes[:, A_LEVEL] - nodes[:, B_LEVEL]
    pools = np.minimum(lengths[own, steepest] / nodes[:, POOLS], drop / 0.45)
    nodes[:, POOLS] = np.maximum(pools, drop / 9) // 1 + 1
    return grid[margin:-margin, margin:-margin].copy()


@inline
def _first_node(x: float, z: float, rivers: Array) -> tuple[int, int]:
    """The lowest indices of the 4 × 4 nodes around a point."""
    i = math.floor(x / SPACING_M - z / _ROW_M / 2) - int(rivers[0, 0, I]) - 1
    k = math.floor(z / _ROW_M) - int(rivers[0, 0, K]) - 1
    return min(max(i, 0), len(rivers) - 4), min(max(k, 0), len(rivers) - 4)


@inline
def _beside(x: float, z: float, reach: Array) -> tuple[float, float, float, float]:
    """From the nearest point of a reach: its share of the way, the offset, and the distance."""
    east, north, x, z = reach[BX] - reach[AX], reach[BZ] - reach[AZ], x - reach[AX], z - reach[AZ]
    share = min(max((x * east + z * north) / (east * east + north * north + 1e-9), 0.0), 1.0)
    x, z = x - share * east, z - share * north
    return share, x, z, math.sqrt(x * x + z * z)


@inline
def _is_beyond(x: float, z: float, margin: float, reach: Array) -> bool:
    """Whether a point is clear of the box round a reach and its lake. A quick way to skip it."""
    margin += max(reach[A_LAKE], _WIDEST_M)
    east = abs(2 * x - reach[AX] - reach[BX]) - abs(reach[BX] - reach[AX])
    north = abs(2 * z - reach[AZ] - reach[BZ]) - abs(reach[BZ] - reach[AZ])
    return max(east, north) > 2 * margin


@inline
def _length(reach: Array) -> float:
    return math.sqrt((reach[BX] - reach[AX]) ** 2 + (reach[BZ] - reach[AZ]) ** 2) + 1e-9


@inline
def _lake_shore(x: float, z: float, reach: Array) -> float:
    if reach[A_LAKE] == 0:
        return VALLEY_M
    shore = math.sqrt((x - reach[AX]) ** 2 + (z - reach[AZ]) ** 2) - reach[A_LAKE]
    if shore > 60:
        return shore
    headland = ramp(lumps(x / reach[A_LAKE], 4.0, z / reach[A_LAKE]), -0.3, 0.7)
    return shore + 0.55 * reach[A_LAKE] * headland * ramp(shore, 60.0, 0.0)


@inline
def _sloping_part(reach: Array) -> tuple[float, float]:
    """Where it begins and how long it is, in metres."""
    start = reach[A_LAKE] + _LEVEL_END_M
    return start, max(_length(reach) - start - reach[B_LAKE] - _LEVEL_END_M, 20.0)


@inline
def _dropped_by(pool: int, reach: Array) -> float:
    """The share of a reach's drop that comes before a pool. It is never less than an even one."""
    early = uniform(int(reach[HASH]), 10 + pool, 0.0, 0.75) if pool else 0.0
    return min((pool + early) / reach[POOLS], 1.0)


@helper
def _surface(along_m: float, reach: Array) -> tuple[float, float, float]:
    """The water's height, how fast it runs, and how steeply."""
    start, length = _sloping_part(reach)
    pool_m = length / reach[POOLS]
    pool = min(max(math.floor((along_m - start) / pool_m), 0), int(reach[POOLS]) - 1)
    above = _snapped(mix(reach[A_LEVEL], reach[B_LEVEL], _dropped_by(pool, reach)))
    below = _snapped(mix(reach[A_LEVEL], reach[B_LEVEL], _dropped_by(pool + 1, reach)))
    fall_m = min(max(5.0 - 2 * (above - below), 0.8 + 0.25 * (above - below)), 0.9 * pool_m)
    past = along_m - start - pool * pool_m
    rush = min(1.0 + 1.2 * (above - below), 3.4) * ramp(past, -0.3, 0.55 * fall_m)
    rush *= ramp(past, min(1.4 * fall_m + 6.0, pool_m), 0.75 * fall_m)
    steepness = (above - below) / fall_m * ramp(abs(past / fall_m - 0.5), 0.6, 0.2)
    return mix(above, below, ramp(past, 0.0, fall_m)), _CALM + rush, steepness


@helper
def valley_at(x: float, z: float, usual_floor: float, rivers: Array) -> Valley:
    """Blends the reaches around a point, each the more the nearer it is."""
    i0, k0 = _first_node(x, z, rivers)
    nearest, total, sharp_total, east, north = VALLEY_M, 1e-7, 0.0, 0.0, 0.0
    floor = usual_floor * total
    for n in range(16):
        reach = rivers[i0 + (n >> 2), k0 + (n & 3)]
        if _is_beyond(x, z, VALLEY_M, reach):
            continue
        share, away_x, away_z, distance = _beside(x, z, reach)
        shore = min(distance - mix(reach[A_WIDTH], reach[B_WIDTH], share), _lake_shore(x, z, reach))
        if shore >= VALLEY_M:
            continue
        (start, length), along_m = _sloping_part(reach), share * _length(reach)
        level = mix(reach[A_LEVEL], reach[B_LEVEL], min(max((along_m - start) / length, 0.0), 1.0))
        if shore < _GORGE_M:  # a fall has cut a gorge, whose walls curve round downstream
            aside = max(shore, 0.0)
            along_m -= aside * (0.11 * aside + 0.5 * lumps(0.3 * x, 0.0, 0.3 * z))
            level = mix(_surface(along_m, reach)[0], level, ramp(shore, 0.0, _GORGE_M))
        weight = (1 / max(shore, 0.01) - 1 / VALLEY_M) ** 2
        nearest, total, floor = min(nearest, shore), total + weight, floor + weight * level
        sharp_total += weight * weight
        pull = weight * weight / (distance + 0.01)
        east, north = east + pull * away_x, north + pull * away_z
    rounded = 1 / (math.sqrt(math.sqrt(sharp_total)) + 1 / VALLEY_M)
    sharp_total += 1e-13
    return Valley(floor / total, nearest, rounded, east / sharp_total, north / sharp_total)


@helper
def water_at(x: float, z: float, cell_m: float, rivers: Array) -> Water:
    """The nearest river or lake. One that shows in cells of this size is at least a cell wide.

    The point must be near one. Beyond the bank, only `shore` is filled in.
    """
    (i0, k0), shore, nearest = _first_node(x, z, rivers), VALLEY_M, 0
    swell = 0.75 * lumps(0.21 * x, 9.0, 0.21 * z) + 0.25 * lumps(0.8 * z, 2.0, 0.8 * x)
    for n in range(16):
        reach = rivers[i0 + (n >> 2), k0 + (n & 3)]
        if _is_beyond(x, z, 10.0 + 10 * cell_m, reach):
            continue
        share, _, _, distance = _beside(x, z, reach)
        width = mix(reach[A_WIDTH], reach[B_WIDTH], share)
        width += swell * min(0.8 * max(width, 0.0), MOST_SWELL_M)
        width = max(width, 0.6 * cell_m) if width > 0.2 * cell_m else width - 0.5 * cell_m
        own_shore = min(distance - width, _lake_shore(x, z, reach))
        if own_shore < shore:
            shore, nearest = own_shore, n
    if shore >= BANK_M:
        return Water(shore, 0.0, 0.0, 0.0, 0.0, 0.0)
    reach = rivers[i0 + (nearest >> 2), k0 + (nearest & 3)]
    (share, away_x, away_z, _), length = _beside(x, z, reach), _length(reach)
    east, north = (reach[BX] - reach[AX]) / length, (reach[BZ] - reach[AZ]) / length
    ragged = 0.9 * lumps(0.55 * (away_x * north - away_z * east), reach[I], reach[K])
    level, speed, steepness = _surface(share * length + ragged, reach)
    lake = max(reach[A_LAKE] - share * length, reach[B_LAKE] - (1 - share) * length)
    still = ramp(lake, -3.0, 9.0) if reach[A_LAKE if share < 0.5 else B_LAKE] else 0.0
    depth = mix(0.2 + 0.2 * mix(reach[A_WIDTH], reach[B_WIDTH], share), 4.5, still)
    depth = min(depth, max(level, 0.6)) if level > 0 else depth  # a bed under 0 is lit as the sea's
    depth += (speed - _CALM) * (0.12 + 0.6 * cell_m)  # the plunge pool
    notch = steepness * (0.06 + 2.2 * min(cell_m, 0.32))  # or rock would show through the water
    speed *= 1 - still
    return Water(shore, level, depth, notch, east * speed, north * speed)
