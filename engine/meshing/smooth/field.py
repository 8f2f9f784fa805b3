"""Draws the ground that follows the generator's heights, in the largest squares that fit it."""

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, byte_of, helper, inline, kernel, lowest_bit, signed
from engine.core.rotations import TOP
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import ALL_32
from engine.meshing.blocky.quads import FIRST_CELL, LoadedChunk, X, Y, Z, side_of
from engine.meshing.smooth.borders import is_straight, slide_borders, straighten_at
from engine.meshing.smooth.heights import fits_one_quad
from engine.meshing.smooth.net import GROUND, SNAPPED, SOLID, Field, Net
from engine.meshing.smooth.trunks import hide_roots
from engine.meshing.smooth.vertices import grow, put_quad


@helper
def _find_tops(looks: Array, masks: Array, kinds: Array, field: Field) -> None:
    for x in range(CHUNK):
        for y in range(CHUNK):
            row = (x + 1) * PADDED + y + 1
            bits = ((masks[at(row), GROUND] & ~masks[at(row + 1), SOLID]) >> 1) & ALL_32
            while bits:
                z = lowest_bit(bits)
                bits &= bits - 1
                corner = x * X + (y + 1) * Y + z
                near = kinds[at(corner)] & kinds[at(corner + Z)]
                if near & kinds[at(corner + X)] & kinds[at(corner + X + Z)] & SNAPPED:
                    field.looks[x, at(z)] = looks[at(FIRST_CELL + corner - Y)]
                    field.tops[x, at(z)] = y + 1


@helper
def _is_plain(field: Field, x: int, z: int, size: int) -> bool:
    """Whether a square has one look, only SNAPPED corners, and no edge that is bent sideways."""
    look, slides = field.looks[at(x), at(z)], field.slides
    for i in range(x, x + size + 1):
        for k in range(z, z + size + 1):
            inner_x, inner_z = x < i < x + size, z < k < z + size
            is_column = i < x + size and k < z + size
            if field.uneven[at(i), at(k)] or (is_column and field.looks[at(i), at(k)] != look):
                return False
            for axis in range(2 * (inner_x != inner_z)):
                before = slides[at(i - inner_x), at(k - inner_z), axis]
                after = slides[at(i + inner_x), at(k + inner_z), axis]
                if 2 * slides[at(i), at(k), axis] != before + after:
                    return False
    return True


@inline
def top_corner(tops: Array, x: int, z: int, east: int, north: int) -> int:
    """One of the corners of a column's top. `east` and `north` are 0 or 1."""
    return (x + east) * X + tops[at(x), at(z)] * Y + z + north


@helper
def _cover(field: Field, x: int, z: int, wide: int, deep: int, found: Array, count: int) -> int:
    """List a rectangle of columns in `found`."""
    for i in range(x, x + wide):
        for k in range(z, z + deep):
            field.sizes[at(i), at(k)] = min(wide, deep)
    found[at(count)] = x | (z << 8) | (wide << 16) | (deep << 24)
    return count + 1


@helper
def _find_pairs(field: Field, corners: Array, x: int, z: int, found: Array, count: int) -> int:
    """Of a square of four columns that is not one quad, join the halves that can be."""
    looks, before = field.looks, count
    for along_x in (True, False):
        wide, deep = 1 + along_x, 2 - along_x
        for half in range(2):
            i, k = x + half * (deep - 1), z + half * (wide - 1)
            look = looks[at(i), at(k)]
            if not look or look != looks[at(i + wide - 1), at(k + deep - 1)]:
                continue
            edge_x, edge_z = (x + 1, z + 2 * half) if along_x else (x + 2 * half, z + 1)
            if is_straight(field, edge_x, edge_z, along_x) and straighten_at(
                field, corners, x + 1, z + 1, along_x
            ):
                count = _cover(field, i, k, wide, deep, found, count)
        if count > before:
            break
    return count


@kernel
def field_quads(chunk: LoadedChunk, traits: Array, net: Net, field: Field, found: Array) -> int:
    """Write the tops whose corners are all SNAPPED, and fill in the rest of `field`.

    `found` is int64 scratch space.
    """
    _find_tops(chunk.sides[side_of(chunk.sides, TOP)], net.masks, net.kinds, field)
    hide_roots(net.masks, field)
    slide_borders(chunk.relief, field, net.corners, found)
    tops, size, count = field.tops, CHUNK, 0
    while size:
        for x in range(0, CHUNK, size):
            for z in range(0, CHUNK, size):
                if field.sizes[at(x), at(z)]:
                    continue
                if field.looks[at(x), at(z)] and (
                    size == 1
                    or (fits_one_quad(field.heights, x, z, size) and _is_plain(field, x, z, size))
                ):
                    count = _cover(field, x, z, size, size, found, count)
                elif size == 2:
                    count = _find_pairs(field, net.corners, x, z, found, count)
        size >>= 1
    for n in range(count):
        x, z = byte_of(found[n], 0), byte_of(found[n], 1)
        i, k = x + byte_of(found[n], 2) - 1, z + byte_of(found[n], 3) - 1
        quad = (
            top_corner(tops, x, z, 0, 0),
            top_corner(tops, x, k, 0, 1),
            top_corner(tops, i, z, 1, 0),
            top_corner(tops, i, k, 1, 1),
        )
        put_quad(net.out[n], net.corners, quad, signed(field.looks[at(x), at(z)]), TOP, traits)
        if i > x or k > z:
            grow(net.out[n])
    return count
