"""Takes the steps out of the borders between kinds of ground, by sliding corners sideways."""

from engine.core.coords import CHUNK
from engine.core.jit import at, helper, inline
from engine.core.voxel import Array
from engine.meshing.blocky.quads import X, Y
from engine.meshing.layouts import SHIFT_STEPS
from engine.meshing.smooth.net import Field, mean_at

_ROUNDS = 3
_FARTHEST, _LEAST = 0.42, 0.08  # cells


@inline
def _tops_around(tops: Array, x: int, z: int) -> tuple[int, int]:
    a, b = tops[at(x - 1), at(z - 1)], tops[at(x - 1), at(z)]
    c, d = tops[at(x), at(z - 1)], tops[at(x), at(z)]
    return min(a, b, c, d), max(a, b, c, d)


@inline
def _border_edges(field: Field, x: int, z: int) -> int:
    """Bits for the two of +x, −x, +z and −z in which a border leaves a corner that may slide."""
    looks = field.looks
    a, b = looks[at(x - 1), at(z - 1)], looks[at(x - 1), at(z)]
    c, d = looks[at(x), at(z - 1)], looks[at(x), at(z)]
    if (c != d) + (a != b) + (b != d) + (a != c) != 2 or min(a, b, c, d) == 0:
        return 0
    lowest, highest = _tops_around(field.tops, x, z)
    if field.uneven[at(x), at(z)] or highest == CHUNK:  # the chunk above would not know of it
        return 0
    return (c != d) | ((a != b) << 1) | ((b != d) << 2) | ((a != c) << 3) if lowest else 0


@helper
def slide_borders(relief: Array, field: Field, corners: Array, sliding: Array) -> None:
    """Those on the chunk's own borders stay. `sliding` is int64 scratch space."""
    slides, count = field.slides, 0
    for x in range(1, CHUNK):
        for z in range(1, CHUNK):
            slides[x, z, 0] = slides[x, z, 1] = 0.0
            edges = _border_edges(field, x, z)
            if edges:
                sliding[at(count)] = (x << 16) | (z << 8) | edges
                count += 1
    for _ in range(_ROUNDS):
        for each in sliding[:count]:
            x, z, east, north = each >> 16, (each >> 8) & 0xFF, 0.0, 0.0
            for edge in range(4):
                if (each >> edge) & 1:
                    i, k = (edge == 0) - (edge == 1), (edge == 2) - (edge == 3)
                    east += i + slides[at(x + i), at(z + k), 0]
                    north += k + slides[at(x + i), at(z + k), 1]
            slide = slides[at(x), at(z)]
            slide[0] = min(max(0.5 * slide[0] + 0.25 * east, -_FARTHEST), _FARTHEST)
            slide[1] = min(max(0.5 * slide[1] + 0.25 * north, -_FARTHEST), _FARTHEST)
    for each in sliding[:count]:
        x, z = each >> 16, (each >> 8) & 0xFF
        east, north = slides[at(x), at(z), 0], slides[at(x), at(z), 1]
        if abs(east) + abs(north) < _LEAST:
            continue
        up = east * mean_at(relief[1], x, z) + north * mean_at(relief[2], x, z)
        field.uneven[at(x), at(z)] = True
        lowest, highest = _tops_around(field.tops, x, z)
        for y in range(lowest, highest + 1):
            vertex = corners[at(x * X + y * Y + z)]
            vertex.dx, vertex.dz = int(east * SHIFT_STEPS), int(north * SHIFT_STEPS)
            vertex.dy += int(min(max(up, -1.0), 1.0) * SHIFT_STEPS)
