"""Draws the ground that follows the generator's heights, in the largest squares that fit it."""

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, inline, kernel, lowest_bit, signed
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import ALL_32
from engine.meshing.blocky.quads import FIRST_CELL, LoadedChunk, X, Y, Z, side_of
from engine.meshing.smooth.borders import slide_borders
from engine.meshing.smooth.heights import fits_one_quad
from engine.meshing.smooth.net import GROUND, SNAPPED, SOLID, Field, Net
from engine.meshing.smooth.vertices import grow, put_quad

TOP = 2  # a face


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


@inline
def _is_plain(field: Field, x: int, z: int, size: int) -> bool:
    """Whether a square has one look, and all its corners are at the generator's heights."""
    look = field.looks[at(x), at(z)]
    for i in range(x, x + size + 1):
        for k in range(z, z + size + 1):
            is_column = i < x + size and k < z + size
            if field.uneven[at(i), at(k)] or (is_column and field.looks[at(i), at(k)] != look):
                return False
    return True


@inline
def top_corner(tops: Array, x: int, z: int, east: int, north: int) -> int:
    """One of the corners of a column's top. `east` and `north` are 0 or 1."""
    return (x + east) * X + tops[at(x), at(z)] * Y + z + north


@kernel
def field_quads(chunk: LoadedChunk, traits: Array, net: Net, field: Field, scratch: Array) -> int:
    """Write the tops whose corners are all SNAPPED, and fill in the rest of `field`."""
    _find_tops(chunk.sides[side_of(chunk.sides, TOP)], net.masks, net.kinds, field)
    slide_borders(chunk.relief, field, net.corners, scratch)
    tops, sizes, size, count = field.tops, field.sizes, CHUNK, 0
    while size:
        for x in range(0, CHUNK, size):
            for z in range(0, CHUNK, size):
                look, last = signed(field.looks[at(x), at(z)]), size - 1
                if not look or sizes[at(x), at(z)]:
                    continue
                if last and not (
                    fits_one_quad(field.heights, x, z, size) and _is_plain(field, x, z, size)
                ):
                    continue
                for i in range(x, x + size):
                    for k in range(z, z + size):
                        sizes[at(i), at(k)] = size
                quad = (
                    top_corner(tops, x, z, 0, 0),
                    top_corner(tops, x, z + last, 0, 1),
                    top_corner(tops, x + last, z, 1, 0),
                    top_corner(tops, x + last, z + last, 1, 1),
                )
                put_quad(net.out[at(count)], net.corners, quad, look, TOP, traits)
                if last:
                    grow(net.out[at(count)])
                count += 1
        size >>= 1
    return count
