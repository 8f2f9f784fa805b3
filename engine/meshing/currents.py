"""Tells the shaders how generated water flows, through the vertices that a mesher has made of it.

Byte 6 of such a vertex is its current: a heading in 32nds of a turn, and above that a speed from 1,
which is still, to 7. It stays 0 for the sea and for all other water. If bit 0 of byte 5 is set, the
surface slopes, and byte 7 is how far to lift the vertex: in 16ths of a cell, plus 128.
"""

import math

from engine.content.blocks import FINISHES
from engine.core.coords import CHUNK, PADDED
from engine.core.jit import helper, inline, kernel, signed
from engine.core.voxel import Array

SPEED_STEP = 0.6  # metres a second
_WATER = FINISHES.index("water")
_MOST_LIFT = 7.9  # cells


@inline
def _current(east: float, north: float) -> tuple[int, int]:
    """Its heading and its speed."""
    speed = 1 + min(int(math.sqrt(east * east + north * north) / SPEED_STEP + 0.7), 6)
    return int(math.atan2(east, north) * 16 / math.pi + 32.5) & 31, speed


@kernel
def split_by_current(water: Array, y0: int, material: int, sloping: bool, looks: Array) -> None:
    """Give water's cells states that differ with its speed, so that no quad spans two speeds.

    With `sloping`, no quad spans two cells of a slope either. The states are too small to show.
    """
    for i in range(PADDED):
        for k in range(PADDED):
            surface = water[0, i, k]
            if surface < 0:
                continue
            state = _current(water[1, i, k], water[2, i, k])[1]
            if sloping and (state > 2 or _surface_around(water, i, k, 1)[1] > 0):
                state |= ((i + k) & 1) << 3
            top = math.floor(surface + 0.5) - y0 + 1
            for j in range(max(top - 8, 0), min(top, PADDED)):
                if looks[i, j, k] == material:
                    looks[i, j, k] |= state << 8


@helper
def _surface_around(water: Array, x: int, z: int, reach: int) -> tuple[float, float, float, float]:
    """Of the wet columns near a corner: the mean height, the range of heights, and the current."""
    count, total, east, north, low, high = 0, 0.0, 0.0, 0.0, math.inf, -math.inf
    for i in range(max(x + 1 - reach, 0), min(x + 1 + reach, PADDED)):
        for k in range(max(z + 1 - reach, 0), min(z + 1 + reach, PADDED)):
            surface = water[0, i, k]
            if surface >= 0:
                count, total = count + 1, total + surface
                low, high = min(low, surface), max(high, surface)
                east, north = east + water[1, i, k], north + water[2, i, k]
    return total / count, high - low, east / count, north / count  # NaN if there are none


@kernel
def mark_currents(
    water: Array, first_cell: tuple[int, int, int], sloping: bool, vertices: Array
) -> None:
    """`vertices` is uint8 [vertex, byte]. `first_cell` is the chunk's, and `water` its column's."""
    x0, y0, z0 = first_cell
    for n in range(len(vertices)):
        vertex = vertices[n]
        if vertex[5] >> 3 != _WATER:
            continue
        x, z = signed(vertex[0] & 0x7F) - (x0 & CHUNK), signed(vertex[2] & 0x7F) - (z0 & CHUNK)
        surface, spread, east, north = _surface_around(water, x, z, 1)
        if math.isnan(surface):  # it reaches into the bank
            surface, spread, east, north = _surface_around(water, x, z, 2)
        lift = surface - (signed(vertex[1] & 0x7F) - (y0 & CHUNK) + y0)
        if not abs(lift) < spread + 1.01:
            continue
        if vertex[7] <= 15:  # a state from `split_by_current`, which must not lower the surface
            vertex[7] = 0
        if surface > 0 or east != 0 or north != 0:
            heading, speed = _current(east, north)
            vertex[5], vertex[6] = (_WATER << 3) | sloping, heading | (speed << 5)
            if sloping:
                vertex[7] = int(min(max(lift, -_MOST_LIFT), _MOST_LIFT) * 16 + 128.5)
