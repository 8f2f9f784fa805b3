"""The gaps of a stack: the stretches of each column of voxels that water could be in.

A stack's gaps are an array of GAP. Entry 32x + z is the lowest gap of that column, and each links
to the one above it. Amounts of water are counted in units, of which a voxel holds FULL.
"""

import numpy as np

from engine.content.table import LIQUID, SOLID
from engine.core.coords import CHUNK
from engine.core.jit import at, inline, kernel, signed
from engine.core.voxel import AIR, Array

FULL = 256
COLUMNS = CHUNK**2
OPEN = 1 << 28  # the roof of a gap that reaches the top of what was scanned
NO_SEA = -OPEN
_SHORTEST_FALL = 4  # voxels. Water that hangs lower than this joins the pool under it at once

GAP = np.dtype(
    [
        ("floor", "i4"),
        ("roof", "i4"),  # no higher than `floor` in a column that is all solid
        ("above", "i4"),  # the index of the next gap up, or 0
        ("patch", "i4"),  # counted from the stack's first
        ("water", "i4"),  # in the voxels that stand in an unbroken pile on its floor
    ]
)
# What a scan finds out about each gap besides. Its patch keeps the sums.
FINDING = np.dtype(
    [
        ("sea", "i4"),  # the height of the generated water's surface, if its own is there
        ("flow", "i4"),  # what its floor gives in a second, or takes
        ("hanging", "?"),  # it has water with air underneath
    ],
    align=True,
)
# What `rewrite` took out of the grid in one patch.
TAKEN = np.dtype([("pooled", "i8"), ("hanging", "i8"), ("lowest_hanging", "i8")])


@inline
def water_in(voxel: int) -> int:
    """A water voxel's `state` is how far it is short of full."""
    return FULL - ((signed(voxel) >> 8) & 0xFF)


@inline
def first_gap(gaps: Array, column: int) -> int:
    """With `next_gap`, it walks up a column. −1 is the end."""
    return column if gaps[column].roof > gaps[column].floor else -1


@inline
def next_gap(gaps: Array, gap: int) -> int:
    return signed(gaps[gap].above) if gaps[gap].above else -1


@kernel
def scan_chunk(
    chunk: tuple[Array, Array, int],
    blocks: tuple[Array, Array],
    tops: Array,
    gaps: Array,
    findings: Array,
    count: int,
) -> int:
    """Add the next chunk up to a stack's gaps. Returns how many entries are then in use.

    `chunk` is its voxels, its padded generated looks, and its lowest y. `blocks` are the roles and
    the flows, by material. `tops` is int64 [1024, 2]: each column's last gap or −1, and the flow of
    its last solid voxel.
    """
    (voxels, generated, bottom), (roles, flows) = chunk, blocks
    for column in range(COLUMNS):
        x, z, n = at(column >> 5), at(column & 31), tops[column, 0]
        is_open = n >= 0 and gaps[n].roof == OPEN
        for j in range(CHUNK):
            voxel, y = voxels[x, at(j), z], bottom + j
            role = roles[at(voxel & 0xFF)]
            if role & SOLID:
                if is_open:
                    gaps[n].roof, is_open = y, False
                tops[column, 1] = flows[at(voxel & 0xFF)]
                continue
            if not is_open:
                if n >= 0:
                    gaps[n].above = count
                n, count, is_open = (count if n >= 0 else column), count + (n >= 0), True
                gap, found = gaps[n], findings[n]
                gap.floor, gap.roof, gap.above, gap.patch, gap.water = y, OPEN, 0, -1, 0
                found.sea, found.flow, found.hanging = NO_SEA, tops[column, 1], False
            if role & LIQUID:
                if gaps[n].water == (y - gaps[n].floor) * FULL:
                    gaps[n].water += water_in(voxel)
                else:
                    findings[n].hanging = True
                was = generated[(column >> 5) + 1, :, (column & 31) + 1]
                if roles[was[j + 1] & 0xFF] & LIQUID and not roles[was[j + 2] & 0xFF] & LIQUID:
                    findings[n].sea = y + 1
                elif findings[n].sea == y:  # water stands higher here than the generator's did
                    findings[n].sea = NO_SEA
        tops[column, 0] = n
    return count


@kernel
def rewrite(
    gaps: Array,
    fills: Array,
    bottom: int,
    blocks: tuple[Array, int],
    voxels: Array,
    taken: Array,
) -> None:
    """Replace the water of some gaps in one chunk, and add what was there to `taken`, by patch.

    `fills` has what each gap is to hold, or −1 to leave it alone. `blocks` are the roles and the
    material of water.
    """
    roles, water = blocks
    for column in range(COLUMNS):
        x, z, n = at(column >> 5), at(column & 31), first_gap(gaps, column)
        while n >= 0:
            gap = gaps[n]
            end = min(gap.roof, bottom + CHUNK) if fills[n] >= 0 else bottom
            for y in range(max(gap.floor, bottom), end):
                voxel, height, sums = voxels[x, at(y - bottom), z], y - gap.floor, taken[gap.patch]
                if roles[at(voxel & 0xFF)] & LIQUID:
                    voxels[x, at(y - bottom), z] = AIR
                    if height < gap.water // FULL + _SHORTEST_FALL:
                        sums.pooled += water_in(voxel)
                    else:
                        sums.lowest_hanging = min(sums.lowest_hanging, y) if sums.hanging else y
                        sums.hanging += water_in(voxel)
                if fills[n] > height * FULL:
                    short = max((height + 1) * FULL - fills[n], 0)
                    voxels[x, at(y - bottom), z] = water | (short << 8)
            n = next_gap(gaps, n)
