"""Turns the triangles that reach one column of space into color numbers.

A voxel is solid if its centre is inside a closed piece, which keeps the volume. An open piece
becomes every voxel that it touches, so that its shell has no holes and holds together. So do the
parts of a closed piece that are too thin to hold a centre. Each voxel near the surface then takes
its color from the outermost triangle over it, and the rest take their piece's commonest.
"""

import math
from typing import NamedTuple

import numpy as np

from engine.core.coords import Float3, Int3
from engine.core.jit import helper, kernel, signed
from engine.core.voxel import Array
from engine.formats.mesh.colors import color_at, nearest_number
from engine.formats.mesh.geometry import (
    Triangle,
    cross,
    dot,
    nearest,
    normal_of,
    pierced,
    seen_from,
    span,
    touches,
)
from engine.formats.mesh.materials import HAS_HOLES, HEIGHT, HOLE, WIDTH, Atlas
from engine.formats.mesh.topology import OPEN
from engine.formats.mesh.triangles import Triangles

MARGIN = 2  # around a column: these voxels inform the others, and come out wrong themselves
_STEPS = 2048  # to a voxel. Corners lie on odd ones, so never on a voxel's face or centre
_EMPTY, _TOUCHED, _THIN, _SHELL, _INSIDE = range(5)
_TIE = 1e-3  # of two triangles in one plane the later wins, as a decal should
_GRAZING = 0.4  # a cosine: a line at less than this may only clip the rim of something thick
_AROUND = ((0.3, 0.3, 0.3), (0.3, -0.3, -0.3), (-0.3, 0.3, -0.3), (-0.3, -0.3, 0.3))


class Placed(NamedTuple):
    """Where a mesh's triangles are, in voxels."""

    corners: Array  # float32 [triangle, 3, 3]; see `on_grid`
    kinds: Array  # uint8 [triangle]: OPEN, ORIENTED or UNORIENTED
    cores: Array  # uint8 [triangle]: the color number of its piece's inside


class _Column(NamedTuple):
    """All are [x, y, z]."""

    states: Array  # uint8: at first the change in winding number, and then _EMPTY to _INSIDE
    numbers: Array  # uint8
    owners: Array  # int32: the triangle that colors it
    scores: Array  # float32: how well that fits, or 0 if there is none


def on_grid(corners: Array, size: Int3) -> Array:
    """Corners in voxels, snapped so that the sums which decide what is inside are exact."""
    halves = np.floor(corners * np.float32(_STEPS / 2))
    np.clip(halves, 0, np.array(size, np.float32) * (_STEPS / 2) - 1, out=halves)
    return (halves + np.float32(0.5)) / np.float32(_STEPS / 2)


def voxelise(
    placed: Placed, mesh: Triangles, atlas: Atlas, colors: Array, chosen: Array, lo: Int3, hi: Int3
) -> Array:
    """The numbers in a box, which must reach along z past both ends of the chosen triangles."""
    shape, origin = np.subtract(hi, lo), (float(lo[0]), float(lo[1]), float(lo[2]))
    column = _Column(*(np.zeros(shape, kind) for kind in ("u1", "u1", "i4", "f4")))
    _fill_inside(placed, chosen, origin, column)
    _trace_surface(placed, mesh, atlas, chosen, origin, column)
    _keep_thin_parts(column.states)
    _paint(placed, mesh, atlas, colors, origin, column)
    return column.numbers


@helper
def _triangle(corners: Array, n: int, origin: Float3) -> Triangle:
    a, b, c = corners[n, 0], corners[n, 1], corners[n, 2]
    wide = np.float64
    triangle = (
        (wide(a[0]), wide(a[1]), wide(a[2])),
        (wide(b[0]), wide(b[1]), wide(b[2])),
        (wide(c[0]), wide(c[1]), wide(c[2])),
    )
    return seen_from(triangle, origin)


@helper
def _centres(low: float, high: float, count: int) -> tuple[int, int]:
    """The range of the voxels, among so many, whose centres are from `low` to `high`."""
    return max(math.ceil(low - 0.5), 0), min(math.floor(high - 0.5) + 1, count)


@helper
def _rows(triangle: Triangle, axis: int, reach: float, count: int) -> tuple[int, int]:
    a, b, c = triangle[0][axis], triangle[1][axis], triangle[2][axis]
    return _centres(min(a, b, c) - reach, max(a, b, c) + reach, count)


@helper
def _covers(triangle: Triangle, facing: int) -> bool:
    """Whether the z axis meets it. An axis along an edge meets just one of two neighbours."""
    for n in range(3):
        p, q = triangle[n], triangle[(n + 1) % 3]
        side = cross(p, q)[2]
        if side == 0:
            side = q[1] - p[1] if q[1] != p[1] else p[0] - q[0]
        if side * facing < 0:
            return False
    return True


@kernel
def _fill_inside(placed: Placed, chosen: Array, origin: Float3, column: _Column) -> None:
    states, numbers = column.states, column.numbers
    width, height, depth = states.shape
    for n in chosen:
        triangle = _triangle(placed.corners, n, origin)
        normal = normal_of(triangle)
        if placed.kinds[n] == OPEN or normal[2] == 0:
            continue
        facing = 1 if normal[2] > 0 else -1
        for x in range(*_rows(triangle, 0, 0.0, width)):
            low, high = span(triangle, 0, 1, x + 0.5, x + 0.5)
            for y in range(*_centres(low - 0.01, high + 0.01, height)):
                near = seen_from(triangle, (x + 0.5, y + 0.5, 0.0))
                if _covers(near, facing):
                    z = min(max(math.ceil(dot(near[0], normal) / normal[2] - 0.5), 0), depth - 1)
                    states[x, y, z] += facing * signed(placed.kinds[n])
                    if facing < 0 or not numbers[x, y, z]:
                        numbers[x, y, z] = placed.cores[n]
    for x in range(width):
        for y in range(height):
            winding = core = 0
            for z in range(depth):
                if winding == 0:
                    core = signed(numbers[x, y, z])
                winding = (winding + signed(states[x, y, z])) & 0xFF
                states[x, y, z] = _INSIDE if winding else _EMPTY
                numbers[x, y, z] = core if winding else 0


@helper
def _is_inside(states: Array, voxel: Int3, axis: int, step: int) -> bool:
    """Of a voxel's neighbour."""
    if not 0 <= voxel[axis] + step < states.shape[axis]:
        return False
    x, y, z = voxel
    return states[x + step * (axis == 0), y + step * (axis == 1), z + step * (axis == 2)] == _INSIDE


@helper
def _state_of(states: Array, voxel: Int3, near: Triangle, kind: int) -> int:
    """What a triangle makes of a voxel that is not inside."""
    if not touches(near):
        return _EMPTY
    if kind == OPEN:
        return _SHELL
    normal = normal_of(near)
    for axis in range(3):
        if normal[axis] ** 2 < _GRAZING**2 * dot(normal, normal):
            continue
        side = pierced(near, axis)
        if side and not _is_inside(states, voxel, axis, side):
            return _SHELL  # something passes between two centres, and holds neither
    return _TOUCHED


@kernel
def _trace_surface(
    placed: Placed, mesh: Triangles, atlas: Atlas, chosen: Array, origin: Float3, column: _Column
) -> None:
    """Visit the voxels within 1 of each triangle, by rows of the plane that it faces most."""
    states, shape = column.states, column.states.shape
    for n in chosen:
        triangle = _triangle(placed.corners, n, origin)
        normal = normal_of(triangle)
        length = math.sqrt(dot(normal, normal))
        if length == 0:
            continue
        w = 0 if abs(normal[0]) > abs(normal[1]) else 1
        w = w if abs(normal[w]) > abs(normal[2]) else 2
        u, v, outward = (w + 1) % 3, (w + 2) % 3, 1 if normal[w] > 0 else -1
        reach, level = length / abs(normal[w]), dot(triangle[0], normal)
        first, end = _rows(triangle, w, 1.0, shape[w])
        has_holes = atlas.tiles[mesh.materials[n], HAS_HOLES]
        for i in range(*_rows(triangle, u, 1.0, shape[u])):
            low, high = span(triangle, u, v, i - 0.5, i + 1.5)
            for j in range(*_centres(low - 1, high + 1, shape[v])):
                middle = (level - normal[u] * (i + 0.5) - normal[v] * (j + 0.5)) / normal[w]
                below, above = _centres(middle - reach, middle + reach, shape[w])
                for k in range(max(below, first), min(above, end)):
                    voxel = ((k, i, j), (j, k, i), (i, j, k))[w]
                    near = seen_from(triangle, (voxel[0] + 0.5, voxel[1] + 0.5, voxel[2] + 0.5))
                    weights, squared = nearest(near)
                    if squared > 1 or (has_holes and color_at(mesh, atlas, n, weights)[3] == HOLE):
                        continue
                    if states[voxel] < _SHELL:
                        state = _state_of(states, voxel, near, signed(placed.kinds[n]))
                        states[voxel] = max(signed(states[voxel]), state)
                    # The best triangle is straight over the voxel, far out, on an open side.
                    out = dot(near[0], normal) / length
                    aside = math.sqrt(max(squared - out * out, 0.0))
                    score = 4 + out / 2 - 2 * aside - _is_inside(states, voxel, w, outward)
                    if score > column.scores[voxel] - _TIE:
                        column.scores[voxel], column.owners[voxel] = score, n


@kernel
def _keep_thin_parts(states: Array) -> None:
    """Keep touched voxels that are far from any inside one, and those that link them to it."""
    width, height, depth = states.shape
    for neighbour, wanted, becomes in ((_INSIDE, False, _THIN), (_THIN, True, _SHELL)):
        for x in range(1, width - 1):
            for y in range(1, height - 1):
                for z in range(1, depth - 1):
                    if states[x, y, z] == _TOUCHED:
                        found = False
                        for n in range(27):
                            found |= states[x + n // 9 - 1, y + n // 3 % 3 - 1, z + n % 3 - 1] == (
                                neighbour
                            )
                        if found == wanted:
                            states[x, y, z] = becomes


@helper
def _is_shrunk(mesh: Triangles, atlas: Atlas, n: int, triangle: Triangle) -> bool:
    """Whether a voxel covers several texels."""
    uv, tile, normal = mesh.uv[n], atlas.tiles[mesh.materials[n]], normal_of(triangle)
    area = (uv[1, 0] - uv[0, 0]) * (uv[2, 1] - uv[0, 1])
    area -= (uv[2, 0] - uv[0, 0]) * (uv[1, 1] - uv[0, 1])
    texels = tile[WIDTH] * tile[HEIGHT]
    return texels > 1 and (area * texels) ** 2 > 4 * dot(normal, normal)


@kernel
def _paint(
    placed: Placed, mesh: Triangles, atlas: Atlas, colors: Array, origin: Float3, column: _Column
) -> None:
    width, height, depth = column.states.shape
    last, number = (-1, 0, 0, 0), 0
    for x in range(MARGIN, width - MARGIN):
        for y in range(MARGIN, height - MARGIN):
            for z in range(depth):
                if column.states[x, y, z] < _THIN or column.scores[x, y, z] == 0:
                    continue
                n = signed(column.owners[x, y, z])
                centre = origin[0] + x + 0.5, origin[1] + y + 0.5, origin[2] + z + 0.5
                near = _triangle(placed.corners, n, centre)
                red, green, blue, finish = color_at(mesh, atlas, n, nearest(near)[0])
                count = 1
                if _is_shrunk(mesh, atlas, n, near):
                    for offset in _AROUND:
                        r, g, b, other = color_at(
                            mesh, atlas, n, nearest(seen_from(near, offset))[0]
                        )
                        if other == finish:
                            red, green, blue, count = red + r, green + g, blue + b, count + 1
                color = red // count, green // count, blue // count, finish
                if color != last:
                    last, number = color, nearest_number(colors, color)
                column.numbers[x, y, z] = number
