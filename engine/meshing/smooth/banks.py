"""Carries the top of water one cell into smooth ground, which then cuts it off along a curve.

Water is otherwise left to the blocky mesher, which also makes the quads for these cells.
"""

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, inline, kernel, lowest_bit, signed
from engine.core.rotations import TOP
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import ALL_32
from engine.meshing.blocky.quads import FIRST_CELL, LoadedChunk, X, Y, Z, side_of
from engine.meshing.smooth.net import GROUND, LIQUID, MOVED, SOLID, Net, pattern_at

_AROUND = (X, -X, Z, -Z, X + Z, X - Z, Z - X, -X - Z)


@inline
def _water_tops(masks: Array, row: int) -> int:
    return masks[at(row), LIQUID] & ~(masks[at(row + 1), LIQUID] | masks[at(row + 1), SOLID])


@inline
def _gives_way(net: Net, cell: int, is_covered: bool) -> bool:
    """Whether ground has drawn back from the water, and has no part level with the water's top."""
    moved = level = 0
    for step in (0, X, Z, X + Z):
        corner = at(cell - FIRST_CELL + Y + step)
        has_moved = (net.kinds[corner] & MOVED) != 0
        row, z = divmod(signed(corner), PADDED)
        moved += has_moved and pattern_at(net.masks, LIQUID, row, z) != 0
        level += not has_moved or net.corners[corner].dy == 0
    return moved > 0 and (is_covered or level < 3)


@kernel
def flood_banks(chunk: LoadedChunk, net: Net, planes: Array) -> None:
    """Give each such cell a top in `planes`, and the look of the water beside it."""
    masks, looks = net.masks, chunk.sides[side_of(chunk.sides, TOP)]
    for x in range(CHUNK):
        for y in range(CHUNK):
            row = (x + 1) * PADDED + y + 1
            near = _water_tops(masks, row - PADDED) | _water_tops(masks, row)
            near |= _water_tops(masks, row + PADDED)
            banks = (near | (near << 1) | (near >> 1)) & masks[at(row), GROUND] & (ALL_32 << 1)
            banks &= ~masks[at(row + 1), LIQUID]
            while banks:
                cell, bit = row * PADDED + lowest_bit(banks), banks & -banks
                banks ^= bit
                if _gives_way(net, cell, (masks[at(row + 1), SOLID] & bit) != 0):
                    for step in _AROUND:
                        other, z = divmod(cell + step, PADDED)
                        if (_water_tops(masks, other) >> z) & 1:
                            looks[at(cell)] = looks[at(cell + step)]
                            break
                    planes[TOP, y, x] |= bit >> 1
