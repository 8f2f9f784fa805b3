"""Makes the sixteen-byte vertices of the SMOOTH layout.

The first eight bytes are those of blocky/vertices.py, and give a corner of the grid. Three int16
follow with its shift from there, in SHIFT_STEPS. The last has the axis along which its texture is
projected, in two bits, and the way in which it grows: four bits for each axis, in quarters plus 8.

These count only if the vertex is marked as SHIFTED. A custom color has no room for that mark, and
is shifted whenever it has a smooth normal.
"""

import math
from typing import Any

from engine.content.blocks import NAMED_MATERIALS
from engine.core.coords import Int3
from engine.core.jit import at, helper, inline, kernel, signed
from engine.core.voxel import Array
from engine.meshing.blocky.normals import encode_normal
from engine.meshing.blocky.quads import SKIRT
from engine.meshing.blocky.vertices import CORNER_ORDER, paint_of, place_in_tile
from engine.meshing.layouts import SHIFT_STEPS, SHIFTED
from engine.meshing.smooth.net import mean_at

Quad = tuple[int, int, int, int]  # its corners, numbered as in `corner_shade`

TEXTURE_AXIS = 3  # bits of `extras`
_NO_GROWTH = 0x888 << 2


@inline
def put_corner(vertex: Any, place: Int3, shift: Int3, normal: int, depth: int) -> None:
    vertex.x, vertex.y, vertex.z = place
    vertex.dx, vertex.dy, vertex.dz = shift
    vertex.normal, vertex.flags = normal, depth << 5


@inline
def relief_normal(relief: Array, x: int, z: int) -> int:
    return encode_normal(-mean_at(relief[1], x, z), 1.0, -mean_at(relief[2], x, z))


@inline
def _between(a: Any, b: Any) -> Int3:
    return (
        (signed(b.x) - signed(a.x)) * SHIFT_STEPS + b.dx - a.dx,
        (signed(b.y) - signed(a.y)) * SHIFT_STEPS + b.dy - a.dy,
        (signed(b.z) - signed(a.z)) * SHIFT_STEPS + b.dz - a.dz,
    )


@helper
def put_quad(out: Array, corners: Array, quad: Quad, look: int, face: int, traits: Array) -> None:
    """Write a quad into `out`, which is VERTEX [4]. `face` has SKIRT added if it is one."""
    side, skirt = face & 7, face >> 3
    for n in range(4):
        out[n] = corners[at(quad[CORNER_ORDER[at(side), n]])]
    # Its texture is that of the face that it has come to be most like.
    (ax, ay, az), (bx, by, bz) = _between(out[0], out[2]), _between(out[1], out[3])
    x, y, z = abs(ay * bz - az * by), abs(az * bx - ax * bz), abs(ax * by - ay * bx)
    axis = 1 if 3 * y >= 2 * max(x, z) else 0 if x > z else 2
    paint = paint_of(look, side if axis == side >> 1 else 2 * axis, traits)
    if look & 0xFF < NAMED_MATERIALS:
        paint |= SHIFTED << 8
    for n in range(4):
        out[n].flags |= side | (skirt << 7)
        out[n].paint, out[n].extras = paint, axis | _NO_GROWTH


@helper
def grow(out: Array) -> None:
    """Let the shader grow a quad by a fraction of a pixel, where it may meet smaller ones."""
    for n in range(4):
        x = y = z = 0.0
        for neighbour in (n + 1, n + 3):
            dx, dy, dz = _between(out[neighbour & 3], out[n])
            scale = 4 / math.sqrt(dx * dx + dy * dy + dz * dz + 1)
            x, y, z = x + dx * scale, y + dy * scale, z + dz * scale
        out[n].extras += (_quarters(x) << 2) + (_quarters(y) << 6) + (_quarters(z) << 10)


@inline
def _quarters(value: float) -> int:
    return min(int(value + 8.5), 15) - 8


@kernel
def join_vertices(
    smooth: Array, blocky: Array, octant: int, counts: Array, cursors: Array, vertices: Array
) -> None:
    """Sort a chunk's smooth quads, which are all opaque, in among its blocky ones.

    `smooth` and `vertices` are int64 [quads, 8], and `blocky` is from `pack_vertices`, as are
    `counts`, which is brought up to date. `cursors` is int64 scratch space, at least as long.
    """
    for group in range(len(counts)):
        cursors[group] = 0
    for n in range(len(smooth)):
        cursors[_group(smooth[n, 0])] += 1
    read = written = 0
    for group in range(len(counts)):
        for _ in range(counts[group]):
            for n in range(4):
                vertices[at(written), 2 * n] = blocky[at(read), n]
                vertices[at(written), 2 * n + 1] = 0
            read, written = read + 1, written + 1
        counts[group] += cursors[group]
        cursors[group], written = written, written + cursors[group]
    place = place_in_tile(octant)
    for quad in range(len(smooth)):
        group = _group(smooth[quad, 0])
        for n in range(8):
            vertices[at(cursors[group]), n] = smooth[quad, n] + (0 if n & 1 else place)
        cursors[group] += 1


@inline
def _group(vertex: int) -> int:
    return at(((vertex >> 24) & 7) + ((vertex >> 31) & 1) * SKIRT)
