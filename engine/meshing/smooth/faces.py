"""Draws the rest of the ground, face by face: cliffs, caves, boulders, pits and heaps."""

import numpy as np

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, inline, kernel, lowest_bit, signed
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import ALL_32, merge_plane, transpose_into
from engine.meshing.blocky.quads import (
    FIRST_CELL,
    SKIRT,
    STRIDES,
    FacePlane,
    LoadedChunk,
    X,
    Y,
    cell_at,
    side_of,
)
from engine.meshing.blocky.vertices import ON_GROUND, SHELTERED, depth_class
from engine.meshing.smooth.net import FREE, GROUND, MOVED, SNAPPED, SOLID, Net
from engine.meshing.smooth.vertices import grow, put_corner, put_quad, relief_normal


@inline
def _first_corner(cell: int, face: int) -> int:
    return cell - FIRST_CELL + (0 if face & 1 else STRIDES[at(face), 0])


@helper
def _put_face(
    chunk: LoadedChunk, traits: Array, net: Net, count: int, record: tuple[int, int, int, int, int]
) -> None:
    """Write a rectangle of faces, given as its lowest cell, look, face, width and height."""
    cell, look, face, width, height = record
    first, side = _first_corner(cell, face & 7), at(face & 7)
    along, up = width * STRIDES[side, 2], height * STRIDES[side, 1]
    quad = (first, first + along, first + up, first + along + up)
    for corner in quad:
        if not net.kinds[at(corner)]:  # only a skirt reaches this deep
            x, y, z = corner // X, corner // Y % PADDED, corner % PADDED
            depth = depth_class(chunk.relief, x, chunk.y0 + y, z, chunk.cell_m)
            normal, depth = (
                relief_normal(chunk.relief, x, z),
                ON_GROUND if depth == SHELTERED else depth,
            )
            put_corner(net.corners[at(corner)], (x, y, z), (0, 0, 0), normal, depth)
    put_quad(net.out[at(count)], net.corners, quad, look, face, traits)
    if width * height > 1:
        grow(net.out[at(count)])


@inline
def _take_run(faces: FacePlane, looks: Array, kinds: Array, row: int, column: int) -> int:
    """How many upright faces from this one up make one quad. The others are cleared from the plane.

    Corners that are above each other and of one kind stay in a straight line, unless they are FREE.
    """
    plane, layer, face = faces
    cell, length = cell_at(face, layer, row, column), 1
    left = _first_corner(cell, face)
    right = left + (X if face >= 4 else 1)
    kind_left, kind_right = kinds[at(left)], kinds[at(right)]
    if (
        (kind_left | kind_right) & FREE
        or kinds[at(left + Y)] != kind_left
        or kinds[at(right + Y)] != kind_right
    ):
        return 1
    while True:
        row, column, above = row + (face < 4), column + (face >= 4), (length + 1) * Y
        if row == CHUNK or not (plane[at(row)] >> column) & 1:
            return length
        if kinds[at(left + above)] != kind_left or kinds[at(right + above)] != kind_right:
            return length
        if looks[at(cell + length * Y)] != looks[at(cell)]:
            return length
        plane[at(row)] ^= 1 << column
        length += 1


@helper
def plane_quads(
    chunk: LoadedChunk,
    traits: Array,
    net: Net,
    faces: FacePlane,
    looks: Array,
    skirt: int,
    count: int,
) -> int:
    """Turn a plane's bits into quads, which clears it. `skirt` is SKIRT or 0."""
    (plane, layer, face), kinds = faces, net.kinds
    up, along, upright = STRIDES[at(face), 1], STRIDES[at(face), 2], face >> 1 != 1
    any_flat = 0
    for row in range(CHUNK):
        flat = 0  # the faces whose corners have not moved, which merge as those of cubes do
        while plane[row]:
            column = lowest_bit(plane[row])
            plane[row] &= plane[row] - 1
            cell = cell_at(face, layer, row, column)
            first = _first_corner(cell, face)
            a, b = kinds[at(first)], kinds[at(first + along)]
            c, d = kinds[at(first + up)], kinds[at(first + up + along)]
            if a & b & c & d & SNAPPED and (upright or skirt != SKIRT):
                continue  # a riser that has no height now, or a top that field.py has drawn
            if not (a | b | c | d) & MOVED:
                flat |= 1 << column
                continue
            run = _take_run(faces, looks, kinds, row, column) if upright else 1
            width, height = (run, 1) if face >= 4 else (1, run)
            _put_face(
                chunk,
                traits,
                net,
                count,
                (cell, signed(looks[at(cell)]), face + skirt, width, height),
            )
            count += 1
        plane[row], any_flat = flat, any_flat | flat
    if any_flat:
        for quad in net.merged[: merge_plane(faces, looks, looks, np.False_, net.merged, 0)]:
            size = signed(quad.width), signed(quad.height)
            _put_face(
                chunk,
                traits,
                net,
                count,
                (signed(quad.cell), signed(quad.look), face + skirt, size[0], size[1]),
            )
            count += 1
    return count


@inline
def _open(masks: Array, row: int, ahead: int, shift: int) -> int:
    return (masks[at(row), GROUND] >> 1) & ALL_32 & ~(masks[at(ahead), SOLID] >> shift)


@kernel
def face_quads(chunk: LoadedChunk, traits: Array, net: Net, planes: Array, count: int) -> int:
    """Append the ground's faces. `planes` is that of `Scratch`."""
    masks = net.masks
    for x in range(CHUNK):
        for y in range(CHUNK):
            row = (x + 1) * PADDED + y + 1
            if masks[at(row), GROUND]:
                planes[0, x, y] = _open(masks, row, row + PADDED, 1)
                planes[1, x, y] = _open(masks, row, row - PADDED, 1)
                planes[2, y, x] = _open(masks, row, row + 1, 1)
                planes[3, y, x] = _open(masks, row, row - 1, 1)
                transpose_into(planes, 4, x, y, _open(masks, row, row, 2))
                transpose_into(planes, 5, x, y, _open(masks, row, row, 0))
    for face in range(6):
        looks = chunk.sides[side_of(chunk.sides, face)]
        for layer in range(CHUNK):
            plane, any_face = planes[face, layer], 0
            for row in range(CHUNK):
                any_face |= plane[row]
            if any_face:
                count = plane_quads(
                    chunk, traits, net, FacePlane(plane, layer, face), looks, 0, count
                )
    return count
