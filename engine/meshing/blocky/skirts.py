"""Skirts: the walls that close the cracks where chunks of different levels meet.

A chunk does not know the level of its neighbours. So each border cell that is filled, whose outer
face is hidden, and that lies within a few cells of open space gets that face anyway. Beside the
same level it is buried; beside another level it covers the step between the two surfaces.
"""

import math

import numpy as np

from engine.content.table import FILLED, OCCLUDER
from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, kernel, lowest_bit
from engine.core.marks import OPENED
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import ALL_32, merge_plane
from engine.meshing.blocky.quads import (
    AXES,
    FIRST_CELL,
    SKIRT,
    STEP,
    STRIDES,
    Y,
    flags_of,
    is_hidden,
)

DEPTH = 4  # cells: enough for a neighbour three levels coarser


@helper
def _find_open(
    cells: Array, marks: Array, traits: Array, corner: int, face: int, openings: Array
) -> None:
    """A mask for each padded row of a border: the cells with open space on either side of it."""
    for row in range(PADDED):
        bits = 0
        for column in range(PADDED):
            cell = corner + row * STRIDES[face, 1] + column * STRIDES[face, 2]
            look, ahead = cells[at(cell)], cells[at(cell + STEP[face])]
            both = flags_of(look, traits) & flags_of(ahead, traits)
            bits |= (both & FILLED == 0 or marks[at(cell)] & OPENED != 0) << column
        for _ in range(DEPTH):
            bits |= bits << 1 | bits >> 1
        openings[row] = bits


@helper
def _just_underground(relief: Array, y0: int, face: int, layer: int, row: int) -> int:
    """The cells of a row that are close under the ground, which may be in the chunk above."""
    bits = 0
    for column in range(1 if AXES[face, 2] == 1 else CHUNK):
        if face < 2:
            x, y, z = layer, row, column
        elif face < 4:
            x, y, z = row, layer, column
        else:
            x, y, z = row, 0, layer
        slope = abs(relief[1, x + 1, z + 1]) + abs(relief[2, x + 1, z + 1])
        height = relief[0, x + 1, z + 1] - y0
        low, high = height - DEPTH - 2 * slope, height
        if face >= 4:  # this row runs upwards
            first = min(max(math.ceil(low), 0), CHUNK)
            return ((1 << min(max(math.ceil(high), 0), CHUNK)) - 1) >> first << first
        bits |= (low <= y < high) << column
    return bits


@helper
def _surface_look(cells: Array, cell: int, traits: Array) -> int:
    """The look of the ground above a cell. A skirt wears it, so it does not show as a dark line."""
    for _ in range(min(DEPTH + 1, PADDED - 1 - cell // Y % PADDED)):
        if not flags_of(cells[at(cell + Y)], traits) & OCCLUDER:
            break
        cell += Y
    return cells[at(cell)]


@kernel
def skirt_quads(
    cells: Array,
    marks: Array,
    relief: Array,
    y0: int,
    traits: Array,
    planes: Array,
    looks: Array,
    openings: Array,
    quads: Array,
    count: int,
) -> int:
    """`planes` must be clear, and is left so. `looks` and `openings` are scratch space."""
    for face in range(6):
        layer = 0 if face & 1 else CHUNK - 1
        first = FIRST_CELL + layer * STRIDES[face, 0]
        corner = first - STRIDES[face, 1] - STRIDES[face, 2]
        _find_open(cells, marks, traits, corner, face, openings)
        plane = planes[face, layer]
        for row in range(CHUNK):
            near = 0
            for other in range(max(0, row + 1 - DEPTH), min(PADDED, row + 2 + DEPTH)):
                near |= openings[other]
            near = near >> 1 & ALL_32 | _just_underground(relief, y0, face, layer, row)
            while near:
                cell = first + row * STRIDES[face, 1] + lowest_bit(near) * STRIDES[face, 2]
                look, ahead = cells[at(cell)], cells[at(cell + STEP[face])]
                if flags_of(look, traits) & FILLED and is_hidden(look, face, ahead, traits):
                    plane[row] |= near & -near
                    looks[at(cell)] = _surface_look(cells, cell, traits)
                near &= near - 1
        start, count = count, merge_plane(plane, layer, face, looks, looks, np.False_, quads, count)
        for n in range(start, count):
            quads[n].face += SKIRT
    return count
