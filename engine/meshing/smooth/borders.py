"""Takes the steps out of the borders between kinds of ground, by sliding corners sideways.

Here a corner is an x and a z, and stands for all the SNAPPED corners there, which are one point.
"""

from engine.core.coords import CHUNK, Int3
from engine.core.jit import at, helper, inline, signed
from engine.core.voxel import Array
from engine.meshing.blocky.quads import X, Y
from engine.meshing.layouts import SHIFT_STEPS
from engine.meshing.smooth.heights import is_close
from engine.meshing.smooth.net import Field, mean_at

_ROUNDS = 3
_FARTHEST = SHIFT_STEPS * 7 // 16
_SIDEWAYS_TOLERANCE = SHIFT_STEPS // 4
_HOPELESS = 8 * SHIFT_STEPS
_STEP = 4  # slides are multiples of this, so that they can be halved twice


@inline
def _around(columns: Array, x: int, z: int) -> tuple[int, int, int, int]:
    west, south, east, north = at(x - 1), at(z - 1), at(x), at(z)
    return columns[west, south], columns[west, north], columns[east, south], columns[east, north]


@helper
def _may_move(field: Field, x: int, z: int) -> bool:
    """Whether a corner has only SNAPPED tops around it, and no other chunk has it too."""
    if not (0 < x < CHUNK and 0 < z < CHUNK) or field.uneven[at(x), at(z)]:
        return False
    return min(_around(field.looks, x, z)) != 0 and max(_around(field.tops, x, z)) < CHUNK


@helper
def _move(field: Field, corners: Array, x: int, z: int, east: int, height: int, north: int) -> None:
    tops, rise = _around(field.tops, x, z), height - field.heights[at(x), at(z)]
    field.heights[at(x), at(z)] = height
    field.slides[at(x), at(z), 0], field.slides[at(x), at(z), 1] = east, north
    for y in range(min(tops), max(tops) + 1):
        vertex = corners[at(x * X + y * Y + z)]
        vertex.dx, vertex.dy, vertex.dz = east, vertex.dy + rise, north


@inline
def _bend(field: Field, x: int, z: int, along_x: bool) -> Int3:
    """Twice the way from a corner to halfway between its neighbours along x, or along z."""
    heights, slides, i, k = field.heights, field.slides, signed(along_x), 1 - along_x
    here, a, b = (at(x), at(z)), (at(x - i), at(z - k)), (at(x + i), at(z + k))
    if field.uneven[here] or field.uneven[a] or field.uneven[b]:
        return _HOPELESS, 0, 0
    return (
        slides[a][0] + slides[b][0] - 2 * slides[here][0],
        heights[a] + heights[b] - 2 * heights[here],
        slides[a][1] + slides[b][1] - 2 * slides[here][1],
    )


@helper
def is_straight(field: Field, x: int, z: int, along_x: bool) -> bool:
    east, up, north = _bend(field, x, z, along_x)
    return (east | up | north) == 0


@helper
def straighten_at(field: Field, corners: Array, x: int, z: int, along_x: bool) -> bool:
    """Put a corner halfway between two neighbours if it nearly is, and return `is_straight`."""
    (east, up, north), height = _bend(field, x, z, along_x), field.heights[at(x), at(z)]
    if (east | up | north) == 0:
        return True
    if max(abs(east), abs(north)) > 2 * _SIDEWAYS_TOLERANCE or (east | up | north) & 1:
        return False
    if not (is_close(height, 2 * height + up, 2) and _may_move(field, x, z)):
        return False
    slide = field.slides[at(x), at(z)]
    _move(field, corners, x, z, slide[0] + (east >> 1), height + (up >> 1), slide[1] + (north >> 1))
    return True


@helper
def slide_borders(relief: Array, field: Field, corners: Array, sliding: Array) -> None:
    """Move each corner on a border towards the two next to it. `sliding` is int64 scratch space."""
    slides, count = field.slides, 0
    for x in range(1, CHUNK):
        for z in range(1, CHUNK):
            a, b, c, d = _around(field.looks, x, z)
            if (c != d) + (a != b) + (b != d) + (a != c) == 2 and _may_move(field, x, z):
                edges = (c != d) | ((a != b) << 1) | ((b != d) << 2) | ((a != c) << 3)
                sliding[at(count)] = (x << 16) | (z << 8) | edges
                count += 1
    for _ in range(_ROUNDS):
        for each in sliding[:count]:
            x, z = each >> 16, (each >> 8) & 0xFF
            for axis in range(2):
                total = 2 * slides[at(x), at(z), axis]
                for edge in range(4):
                    if (each >> edge) & 1:
                        i, k = (edge == 0) - (edge == 1), (edge == 2) - (edge == 3)
                        total += (k if axis else i) * SHIFT_STEPS + slides[
                            at(x + i), at(z + k), axis
                        ]
                slides[at(x), at(z), axis] = min(max(total >> 2, -_FARTHEST), _FARTHEST) & -_STEP
    for each in sliding[:count]:
        x, z = each >> 16, (each >> 8) & 0xFF
        east, north = slides[at(x), at(z), 0], slides[at(x), at(z), 1]
        rise = int(east * mean_at(relief[1], x, z) + north * mean_at(relief[2], x, z))
        height = field.heights[at(x), at(z)] + (min(max(rise, -SHIFT_STEPS), SHIFT_STEPS) & -_STEP)
        _move(field, corners, x, z, east, height, north)
    # That has bent the edges of the squares beside the borders.
    for each in sliding[:count]:
        for x in range((each >> 16) - 1, (each >> 16) + 2):
            for z in range(((each >> 8) & 0xFF) - 1, ((each >> 8) & 0xFF) + 2):
                if (x ^ z) & 1:
                    straighten_at(field, corners, x, z, (x & 1) != 0)
