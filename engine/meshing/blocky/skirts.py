"""Skirts: the walls that close the cracks where chunks of different levels meet.

A chunk does not know the level of its neighbours. So each border cell that is filled, whose outer
face is hidden, and that lies within a few cells of open space gets that face anyway. Beside the
same level it is buried; beside another level it covers the step between the two surfaces.
"""

import math

import numpy as np

from engine.content.table import FILLED, OCCLUDER
from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, inline, kernel, lowest_bit
from engine.core.marks import OPENED
from engine.core.rotations import TOP
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import ALL_32, FILLERS, merge_plane
from engine.meshing.blocky.quads import (
    AXES,
    FIRST_CELL,
    SKIRT,
    STEP,
    STRIDES,
    FacePlane,
    LoadedChunk,
    Scratch,
    Y,
    Z,
    cell_at,
    flags_of,
    is_hidden,
    side_of,
)

DEPTH = 4  # cells: enough for a neighbour three levels coarser


@helper
def _find_open(chunk: LoadedChunk, corner: int, face: int, openings: Array) -> None:
    """Mark the cells of a border that are within DEPTH columns of open space on either side of it.

    `openings` is int64, and gets a mask for each of the 34 padded rows. `corner` is the first cell.
    """
    rows, marks, stride = chunk.rows, chunk.marks, STRIDES[face, 2]
    for row in range(PADDED):
        first = corner + row * STRIDES[face, 1]
        (here, z), (ahead, z_ahead) = divmod(first, PADDED), divmod(first + STEP[face], PADDED)
        if stride == Z:  # the border's row is one of `rows`
            filled = rows[at(here), FILLERS] & rows[at(ahead), FILLERS]
        else:  # it crosses them
            filled = 0
            for column in range(PADDED):
                mask = rows[at(here + column), FILLERS]
                filled |= ((mask >> z) & (mask >> z_ahead) & 1) << column
        bits = ~filled & ((1 << PADDED) - 1)
        if chunk.edited:
            for column in range(PADDED):
                bits |= ((marks[at(first + column * stride)] & OPENED) != 0) << column
        for _ in range(DEPTH):
            bits |= (bits << 1) | (bits >> 1)
        openings[row] = bits


@helper
def _just_underground(relief: Array, y0: int, face: int, layer: int, row: int) -> int:
    """A mask of the cells of a row that are just under the ground, even if that is a chunk up."""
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
            return (((1 << min(max(math.ceil(high), 0), CHUNK)) - 1) >> first) << first
        bits |= (low <= y < high) << column
    return bits


@helper
def surface_look(cells: Array, sides: Array, cell: int, traits: Array) -> int:
    """The look of the surface that a skirt continues, or it would show as a line of soil or core.

    That is an open face with a look of its own, if the cell has one, or else the ground above it.
    """
    if len(sides) > 1:
        for face in range(6):
            look, ahead = sides[face, at(cell)], cells[at(cell + STEP[face])]
            if look != cells[at(cell)] and not flags_of(ahead, traits) & OCCLUDER:
                return look
    for _ in range(min(DEPTH + 1, PADDED - 1 - cell // Y % PADDED)):
        if not flags_of(cells[at(cell + Y)], traits) & OCCLUDER:
            break
        cell += Y
    return sides[side_of(sides, TOP), at(cell)]


@helper
def near_surface(chunk: LoadedChunk, face: int, scratch: Scratch) -> FacePlane:
    """The cells of a border that are near enough to open space to have a skirt."""
    layer, openings = 0 if face & 1 else CHUNK - 1, scratch.numbers
    corner = FIRST_CELL + layer * STRIDES[face, 0] - STRIDES[face, 1] - STRIDES[face, 2]
    _find_open(chunk, corner, face, openings)
    plane = scratch.planes[face, layer]
    for row in range(CHUNK):
        near = 0
        for other in range(max(0, row + 1 - DEPTH), min(PADDED, row + 2 + DEPTH)):
            near |= openings[other]
        underground = _just_underground(chunk.relief, chunk.y0, face, layer, row)
        plane[row] = ((near >> 1) & ALL_32) | underground
    return FacePlane(plane, layer, face)


@inline
def has_skirt(cells: Array, cell: int, face: int, traits: Array) -> bool:
    look, ahead = cells[at(cell)], cells[at(cell + STEP[face])]
    return (flags_of(look, traits) & FILLED) != 0 and is_hidden(look, face, ahead, traits)


@helper
def merge_skirt(faces: FacePlane, looks: Array, quads: Array, count: int) -> int:
    end = merge_plane(faces, looks, looks, np.False_, quads, count)
    for n in range(count, end):
        quads[n].face += SKIRT
    return end


@kernel
def skirt_quads(
    chunk: LoadedChunk, traits: Array, scratch: Scratch, quads: Array, count: int
) -> int:
    """Append the skirts of all six borders. quads.py describes the arrays."""
    cells, looks = chunk.cells, scratch.per_cell
    for face in range(6):
        plane, layer, _ = faces = near_surface(chunk, face, scratch)
        for row in range(CHUNK):
            if face < 4:  # the row is one of `rows`, which rules out its air at once
                plane[row] &= chunk.rows[at(cell_at(face, layer, row, 0) // PADDED), FILLERS] >> 1
            near = plane[row]
            while near:
                cell = cell_at(face, layer, row, lowest_bit(near))
                if has_skirt(cells, cell, face, traits):
                    looks[at(cell)] = surface_look(cells, chunk.sides, cell, traits)
                else:
                    plane[row] ^= near & -near
                near &= near - 1
        count = merge_skirt(faces, looks, quads, count)
    return count
