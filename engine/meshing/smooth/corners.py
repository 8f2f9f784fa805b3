"""Moves the corners of the ground's cubes onto a smooth surface.

| Where a corner is | It goes |
|---|---|
| Touching something crisp, or holding water back | Nowhere |
| On ground that follows the generator's heights | Up or down to them, so that steps vanish |
| The same, on a cliff | Sideways, so that the cliff keeps its strata |
| Anywhere else | To the middle of the faces that meet at it, and then towards its neighbours |

No corner leaves a side of its chunk, so that skirts can close the gaps to other levels.
"""

import math
from typing import Any

import numpy as np

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, inline, kernel, lowest_bit, signed
from engine.core.voxel import Array
from engine.meshing.blocky import normals
from engine.meshing.blocky.quads import STEP, LoadedChunk
from engine.meshing.blocky.vertices import BURIED, ON_GROUND, SHELTERED, depth_class
from engine.meshing.layouts import SHIFT_STEPS, SMOOTH
from engine.meshing.smooth.heights import find_heights
from engine.meshing.smooth.net import (
    CELL_PLACES,
    CORNERS,
    CRISP,
    EDITED,
    FREE,
    GROUND,
    LIQUID,
    OFF_RELIEF,
    PATTERN_CELLS,
    PATTERN_COUNT,
    SNAPPED,
    STEEP,
    STILL,
    Field,
    Net,
    mean_at,
    pattern_at,
    touching,
)
from engine.meshing.smooth.vertices import put_corner, relief_normal

_STEEPEST = 3.0  # the sum of the two slopes from which ground is a cliff
_FARTHEST = (SMOOTH.reach - 1) * SHIFT_STEPS  # that a corner is snapped
_LOOSEST = SHIFT_STEPS * 7 // 16  # that a free corner moves along an axis, so that none cross
_ROUNDS = 3
_LOWER_CELLS = 0x33  # of a pattern
_UP = 128 | (128 << 8)  # a normal


def _middles() -> Array:
    """By pattern: the mean of the middles of the faces at a corner, in SHIFT_STEPS."""
    pairs = np.array([(a, a | bit) for bit in (1, 2, 4) for a in range(8) if not a & bit])
    is_face = PATTERN_CELLS[:, pairs[:, 0]] != PATTERN_CELLS[:, pairs[:, 1]]
    middles = (
        is_face @ CELL_PLACES[pairs].mean(axis=1) / np.maximum(is_face.sum(axis=1), 1)[:, None]
    )
    # A lone cell, or the hole that one leaves, would shrink to a third of its width.
    return np.round(np.clip(middles, -0.25, 0.25) * SHIFT_STEPS).astype(np.int64)


def _links() -> Array:
    """By pattern: a bit for each of the six directions in which an edge of the surface runs."""
    sides = [CELL_PLACES[:, face >> 1] * (1 - 2 * (face & 1)) > 0 for face in range(6)]
    return (PATTERN_CELLS @ np.transpose(sides) % 4 != 0) @ (1 << np.arange(6))


_MIDDLES, _LINKS = _middles(), _links()


@inline
def _is_inner(position: int) -> bool:
    return 0 < position < CHUNK


@inline
def _onto_heights(
    columns: Array, height: int, place: tuple[int, int, int], by_water: bool
) -> tuple[int, int, int, int]:
    """A corner's kind and shift, if the generator's heights can place it. Else its kind is FREE.

    `place` has its y above the world's zero, and `height` is from `Field.heights`.
    """
    x, y, z = place
    i, k, east, north = at(x), at(z), at(x + 1), at(z + 1)
    rising, falling = columns[east, north] - columns[i, k], columns[east, k] - columns[i, north]
    slope_x, slope_z = 0.5 * (rising + falling), 0.5 * (rising - falling)
    steepness, mean = abs(slope_x) + abs(slope_z), mean_at(columns, x, z)
    if steepness > _STEEPEST:
        # Whole steps from one corner to the next above it keep them exactly in line.
        scale, whole = SHIFT_STEPS / (slope_x * slope_x + slope_z * slope_z), math.floor(mean)
        dx = (y - whole) * round(slope_x * scale) - round((mean - whole) * slope_x * scale)
        dz = (y - whole) * round(slope_z * scale) - round((mean - whole) * slope_z * scale)
        kind = STEEP if max(abs(dx), abs(dz)) < SHIFT_STEPS else FREE
        return kind, dx * _is_inner(x), 0, dz * _is_inner(z)
    dy = height - y * SHIFT_STEPS
    # Placed water is drawn one cell into its bank. A bank that is lower there would not hold it.
    leaks = by_water and max(y - mean, -dy / SHIFT_STEPS - 0.125) > 0.8 * steepness
    return STILL if leaks else FREE if abs(dy) > _FARTHEST else SNAPPED, 0, dy, 0


@helper
def _relax(corners: Array, free: Array) -> None:
    """Move each free corner halfway to the mean of its neighbours, a few times.

    One on a border heeds only the neighbours on that border, which the next chunk has too.
    """
    for _ in range(_ROUNDS):
        for corner in free:
            vertex: Any = corners[corner]
            pattern, place = vertex.paint, (signed(vertex.x), signed(vertex.y), signed(vertex.z))
            x = y = z = neighbours = 0
            bulge, is_thin = PATTERN_COUNT[pattern] - 4, True
            for face in range(6):
                if (_LINKS[pattern] >> face) & 1 and _is_inner(place[face >> 1]):
                    other = corners[at(corner + STEP[face])]
                    x += (signed(other.x) - place[0]) * SHIFT_STEPS + other.dx
                    y += (signed(other.y) - place[1]) * SHIFT_STEPS + other.dy
                    z += (signed(other.z) - place[2]) * SHIFT_STEPS + other.dz
                    neighbours += 1
                    is_thin &= bulge * (PATTERN_COUNT[other.paint] - 4) > 0
            if neighbours > 1 and not is_thin:  # what is one cell thick would shrink to nothing
                vertex.dx = _halfway(vertex.dx, x / neighbours) * _is_inner(place[0])
                vertex.dy = _halfway(vertex.dy, y / neighbours) * _is_inner(place[1])
                vertex.dz = _halfway(vertex.dz, z / neighbours) * _is_inner(place[2])


@inline
def _halfway(shift: int, goal: float) -> int:
    return min(max(int(0.5 * (shift + goal)), -_LOOSEST), _LOOSEST)


@inline
def _inside_ground(masks: Array, row: int) -> int:
    """A bit for each corner of a row whose eight cells are all ground."""
    bits = masks[at(row), GROUND] & masks[at(row + 1), GROUND]
    bits &= masks[at(row + PADDED), GROUND] & masks[at(row + PADDED + 1), GROUND]
    return bits & (bits >> 1)


@kernel
def place_corners(chunk: LoadedChunk, net: Net, field: Field, free: Array) -> bool:
    """Fill in `kinds`, `corners`, `heights` and `uneven`. Returns whether the ground has a surface.

    `free` is scratch space, int64 [33³]. Each corner is left with its pattern in place of paint.
    """
    masks, kinds, corners, relief, y0 = net.masks, net.kinds, net.corners, chunk.relief, chunk.y0
    columns, heights, has_surface, count = relief[0], field.heights, False, 0
    for x in range(CORNERS):
        for y in range(CORNERS):
            row = x * PADDED + y
            bits = touching(masks, GROUND, row) & ~_inside_ground(masks, row)
            if not bits:
                continue
            if not has_surface:
                find_heights(columns, heights)
                has_surface = True
            pinned, odd = touching(masks, CRISP, row), touching(masks, OFF_RELIEF, row)
            edited, wet = touching(masks, EDITED, row), touching(masks, LIQUID, row)
            while bits:
                z, bit = lowest_bit(bits), bits & -bits
                bits ^= bit
                corner, pattern = row * PADDED + z, pattern_at(masks, GROUND, row, z)
                height, kind, dx, dy, dz = heights[at(x), at(z)], FREE, 0, 0, 0
                water = pattern_at(masks, LIQUID, row, z) if wet & edited & bit else 0
                by_water = (water & ~(water >> 2) & _LOWER_CELLS) != 0
                if odd & bit:
                    depth = depth_class(relief, x, y0 + y, z, chunk.cell_m)
                    if depth == BURIED and edited & bit:  # it may be in an open pit, so not dark
                        depth = SHELTERED
                    normal = normals.normal_from_cells(chunk.rows, x, y, z) or _UP
                else:
                    depth, normal = ON_GROUND, relief_normal(relief, x, z)
                    kind, dx, dy, dz = _onto_heights(columns, height, (x, y0 + y, z), by_water)
                if pinned & bit or kind == STILL:
                    kind, dx, dy, dz = STILL, 0, 0, 0
                elif kind == FREE:
                    dx = _MIDDLES[pattern, 0] * _is_inner(x)
                    dy = _MIDDLES[pattern, 1] * _is_inner(y)
                    dz = _MIDDLES[pattern, 2] * _is_inner(z)
                    free[at(count)], count = corner, count + 1
                if kind != SNAPPED and abs(height - (y0 + y) * SHIFT_STEPS) <= _FARTHEST:
                    field.uneven[at(x), at(z)] = True
                kinds[at(corner)] = kind
                put_corner(corners[at(corner)], (x, y, z), (dx, dy, dz), normal, depth)
                corners[at(corner)].paint = pattern
    _relax(corners, free[:count])
    for corner in free[:count]:
        if not (corners[corner].dx | corners[corner].dy | corners[corner].dz):
            kinds[corner] = STILL
    return has_surface
