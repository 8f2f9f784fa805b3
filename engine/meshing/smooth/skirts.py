"""The skirts of smooth ground. blocky/skirts.py says what they are for.

They are the same faces as the skirts of cubes, and share the moved corners of the surface. So the
ground of a chunk is a closed body near its surface, whatever is drawn beside it. Under a square of
field.py, one *curtain* stands in for all of those faces.
"""

from engine.core.coords import CHUNK
from engine.core.jit import at, helper, inline, kernel, lowest_bit, signed
from engine.core.voxel import Array
from engine.meshing.blocky.quads import (
    FIRST_CELL,
    SKIRT,
    STEP,
    FacePlane,
    LoadedChunk,
    Scratch,
    X,
    Y,
    cell_at,
)
from engine.meshing.blocky.skirts import has_skirt, merge_skirt, near_surface, surface_look
from engine.meshing.blocky.vertices import CORNER_ORDER
from engine.meshing.layouts import SHIFT_STEPS
from engine.meshing.smooth.faces import plane_quads
from engine.meshing.smooth.field import top_corner
from engine.meshing.smooth.net import CRISP, GROUND, SOLID, TRUNK, Field, Net, is_in
from engine.meshing.smooth.vertices import TEXTURE_AXIS, put_quad


@inline
def _column(faces: FacePlane, along: int) -> tuple[int, int]:
    """The x and z of a column on a side of the chunk."""
    return (faces.layer, along) if faces.face < 2 else (along, faces.layer)


@inline
def _bit(faces: FacePlane, along: int, y: int) -> tuple[int, int]:
    """The row of a cell on a side of the chunk, and its bit there."""
    return (at(y), 1 << along) if faces.face < 2 else (at(along), 1 << y)


@helper
def _take_curtain(faces: FacePlane, masks: Array, tops: Array, start: int, size: int) -> int:
    """Clear the cells that a curtain covers, and return its hem's y. −1 if a cave is too near."""
    plane, hem = faces.bits, CHUNK
    for along in range(start, start + size):
        x, z = _column(faces, along)
        y = tops[at(x), at(z)] - 1
        while y:
            row, bit = _bit(faces, along, y - 1)
            if not plane[row] & bit:
                break
            y -= 1
        hem = min(hem, y)
    for along in range(start, start + size):
        x, z = _column(faces, along)
        for y in range(hem, tops[at(x), at(z)]):
            if not is_in(masks, GROUND, FIRST_CELL + x * X + y * Y + z):
                return -1
    for along in range(start, start + size):
        x, z = _column(faces, along)
        for y in range(hem, tops[at(x), at(z)]):
            row, bit = _bit(faces, along, y)
            plane[row] &= ~bit
    return hem


@helper
def _curtains(faces: FacePlane, traits: Array, net: Net, field: Field, count: int) -> int:
    face, start, outward = faces.face, 0, 1 - (faces.face & 1)
    while start < CHUNK:
        x, z = _column(faces, start)
        size = field.sizes[at(x), at(z)]
        hem = _take_curtain(faces, net.masks, field.tops, start, size) if size else -1
        if hem >= 0:
            i, k = _column(faces, start + size - 1)
            a = top_corner(field.tops, x, z, outward * (face < 2), outward * (face > 2))
            b = top_corner(field.tops, i, k, outward | (face > 2), outward | (face < 2))
            quad, upper = ((a, b, a, b), 2) if face < 2 else ((a, a, b, b), 1)
            out, look = net.out[at(count)], signed(field.looks[at(x), at(z)])
            put_quad(out, net.corners, quad, look, face + SKIRT, traits)
            for n in range(4):
                vertex = out[n]
                vertex.extras = (vertex.extras & ~TEXTURE_AXIS) | (face >> 1)
                if not CORNER_ORDER[at(face), n] & upper:
                    vertex.dy = min((signed(vertex.y) - hem) * SHIFT_STEPS + vertex.dy, 0)
                    vertex.y = hem
            count += 1
        start += max(size, 1)
    return count


@kernel
def skirt_quads(
    chunk: LoadedChunk,
    traits: Array,
    net: Net,
    field: Field,
    scratch: Scratch,
    crisp: Array,
    count: int,
) -> tuple[int, int]:
    """Append the ground's skirts, and write those of crisp cells as QUADs. Returns both counts."""
    cells, masks, looks, crisp_count = chunk.cells, net.masks, scratch.per_cell, 0
    for face in range(6):
        plane, layer, _ = faces = near_surface(chunk, face, scratch)
        if face >> 1 != 1:
            count = _curtains(faces, traits, net, field, count)
        crisp_faces = FacePlane(scratch.planes[face, 1], layer, face)  # a layer that is not in use
        for row in range(CHUNK):
            near = plane[row]
            while near:
                cell, bit = cell_at(face, layer, row, lowest_bit(near)), near & -near
                near ^= bit
                if not (is_in(masks, GROUND, cell) and is_in(masks, SOLID, cell + STEP[face])):
                    plane[row] ^= bit
                    is_cube = is_in(masks, CRISP, cell) or is_in(masks, TRUNK, cell)
                    if not (is_cube and has_skirt(cells, cell, face, traits)):
                        continue
                    crisp_faces.bits[row] |= bit
                looks[at(cell)] = surface_look(cells, chunk.sides, cell, traits)
        count = plane_quads(chunk, traits, net, faces, looks, SKIRT, count)
        crisp_count = merge_skirt(crisp_faces, looks, crisp, crisp_count)
    return count, crisp_count
