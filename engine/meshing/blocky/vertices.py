"""Packs quads into the eight-byte vertices that assets/shaders/vertex_format.glsl unpacks.

| Byte | Holds |
|---|---|
| 0–2 | x, y and z within the tile, 0 to 64; the top bit of each is that axis's bit of the octant |
| 3 | face (3 bits), ambient occlusion (2), depth below the ground (2), skirt (1) |
| 4, 5 | texture, then its turn (3 bits) and finish (3); or a custom color's state and material |
| 6, 7 | a smooth normal; for a slope, its normal and texture face; for a sprite, 0 and its height |

At the top of water, bytes 6 and 7 are 0 and the 256ths of a voxel that it is short of full.
../currents.py changes those of rivers.
"""

from typing import Any

import numpy as np

from engine.content.blocks import FINISHES, NAMED_MATERIALS, PASSES
from engine.content.table import FINISH, NATURAL, OCCLUDER, PASS, SHAPE, TEXTURE
from engine.core.coords import CHUNK, PADDED, Int3
from engine.core.jit import at, helper, inline, kernel, signed
from engine.core.marks import CHANGED
from engine.core.rotations import OWN_FACE, TEXTURE_TURN
from engine.core.voxel import LANDSCAPED, Array
from engine.meshing.blocky.normals import NO_NORMAL, encode_normal, normal_from_cells
from engine.meshing.blocky.quads import (
    AXES,
    SHAPE_PART,
    STEP,
    LoadedChunk,
    X,
    Y,
    flags_of,
    rotation_of,
)
from engine.meshing.blocky.shapes import (
    AXIS_STRIDE,
    CORNERS,
    CROSS,
    PART_FACE,
    PART_NORMAL,
    RUN_AXIS,
)
from engine.meshing.layouts import PACKED

VERTEX_BYTES = PACKED.vertex_bytes
OPAQUE, CUTOUT, TRANSLUCENT = range(len(PASSES))
GROUPS = PACKED.groups  # a quad's group is its `face`: 0 to 5, SHAPE_PART, or SKIRT + 0 to 5

SLOPE, SPRITE = 6, 7  # in place of a face, in byte 3
ABOVE_GROUND, ON_GROUND, SHELTERED, BURIED = range(4)

# [face, vertex]: the corner, numbered as in `corner_shade`. Every face winds the same from outside.
CORNER_ORDER = np.array([(0, 1, 3, 2), (0, 2, 3, 1)])[[0, 1, 1, 0, 0, 1]]
_WATER = FINISHES.index("water")
_WIDEST_STEP = 3
_UNIT = np.eye(3, dtype=np.int64)


@inline
def _position(cell: int) -> Int3:
    return cell // X - 1, cell // Y % PADDED - 1, cell % PADDED - 1


@inline
def _vertex(x: int, y: int, z: int, flags: int, paint: int, normal: int) -> int:
    return x | (y << 8) | (z << 16) | (flags << 24) | (paint << 32) | (normal << 48)


@helper
def paint_of(look: int, face: int, traits: Array) -> int:
    """Bytes 4 and 5 of a vertex."""
    material, rotation = look & 0xFF, rotation_of(look, traits)
    if material >= NAMED_MATERIALS:
        return (look >> 8) | (material << 8)
    texture = signed(traits[TEXTURE + OWN_FACE[rotation, face], material])
    turn, finish = signed(TEXTURE_TURN[rotation, face]), signed(traits[FINISH, material])
    return texture | (turn << 8) | (finish << 11)


@inline
def depth_class(relief: Array, x: int, y: int, z: int, cell_m: float) -> int:
    """How far under the generated ground a corner is. Its y counts from the world's zero."""
    i, k = at(x + 1), at(z + 1)
    depth = relief[0, i, k] - y
    steepness = abs(relief[1, i, k]) + abs(relief[2, i, k])
    tolerance = 1.6 + 1.6 * steepness
    if depth < tolerance:
        return ON_GROUND if depth > -tolerance else ABOVE_GROUND
    sheltered_m = 8.0 if steepness > 1.3 else 1.5  # a cliff may overhang
    return SHELTERED if (depth - tolerance) * cell_m < sheltered_m else BURIED


@helper
def _pack_face(quad: Any, chunk: LoadedChunk, traits: Array, out: Array) -> None:
    """Write a cube's face or a skirt into `out`, which is int64 [4]."""
    marks, rows, relief, y0, cell_m = chunk.marks, chunk.rows, chunk.relief, chunk.y0, chunk.cell_m
    cell, look, face = signed(quad.cell), signed(quad.look), signed(quad.face & 7)
    skirt, shades = signed(quad.face >> 3), signed(quad.shade)
    x, y, z = _position(cell)
    natural = (flags_of(look, traits) & NATURAL) != 0
    # A face that was dug free is smooth only if it is a narrow step, so a pit keeps its flat sides.
    uncovered = (marks[at(cell + STEP[face])] & CHANGED) != 0
    flat = min(quad.width, quad.height) > _WIDEST_STEP
    changed = (marks[at(cell)] & CHANGED) != 0 or (uncovered and flat)
    leafy = traits[PASS, at(look & 0xFF)] == CUTOUT  # a felled crown must look as it did
    reshaped = natural and look >> 8 == LANDSCAPED
    smooth = natural and (leafy or reshaped or not changed)
    is_ground = y0 + y + 0.5 <= relief[0, x + 1, z + 1]
    front, row, column = _UNIT[AXES[face, 0]], _UNIT[AXES[face, 1]], _UNIT[AXES[face, 2]]
    paint, out_by = paint_of(look, face, traits), 1 - (face & 1)
    for n in range(4):
        corner = CORNER_ORDER[face, n]
        up, along = quad.height * (corner >> 1), quad.width * (corner & 1)
        i = x + front[0] * out_by + row[0] * up + column[0] * along
        j = y + front[1] * out_by + row[1] * up + column[1] * along
        k = z + front[2] * out_by + row[2] * up + column[2] * along
        depth, normal = depth_class(relief, i, y0 + j, k, cell_m), NO_NORMAL
        if skirt and depth == SHELTERED:
            depth = ON_GROUND
        elif depth == BURIED and (
            uncovered or not smooth
        ):  # a dug face may be in an open pit, so not dark
            depth = SHELTERED
        if reshaped:
            depth, normal = min(depth, ON_GROUND), normal_from_cells(rows, i, j, k)
        elif smooth and is_ground and depth == ON_GROUND and not uncovered:
            normal = encode_normal(-relief[1, i + 1, k + 1], 1.0, -relief[2, i + 1, k + 1])
        elif smooth:
            normal = normal_from_cells(rows, i, j, k)
        elif j > y and traits[FINISH, at(look & 0xFF)] == _WATER:
            normal = look & 0xFF00
        flags = face | (((shades >> (2 * corner)) & 3) << 3) | (depth << 5) | (skirt << 7)
        out[n] = _vertex(i, j, k, flags, paint, normal)


@helper
def _pack_part(quad: Any, cells: Array, traits: Array, out: Array) -> None:
    """Write a part of a wedge or a plant into `out`, which is int64 [4]."""
    cell, look, part = signed(quad.cell), signed(quad.look), signed(quad.height)
    length = signed(quad.width)
    shape, rotation = traits[SHAPE, look & 0xFF], rotation_of(look, traits)
    axis, face = RUN_AXIS[shape, rotation], PART_FACE[shape, rotation, part]
    x, y, z = _position(cell)
    normal, stretch = PART_NORMAL[shape, rotation, part], _UNIT[axis]
    # A plant that crosses into another chunk shows only the lower or upper half of its sprite here.
    foot = 128 if cells[at(cell - AXIS_STRIDE[axis])] == look else 0
    tip = 128 if cells[at(cell + length * AXIS_STRIDE[axis])] == look else 255
    for n in range(4):
        corner = CORNERS[shape, rotation, part, n]
        i = x + corner[0] * (1 + stretch[0] * (length - 1))
        j = y + corner[1] * (1 + stretch[1] * (length - 1))
        k = z + corner[2] * (1 + stretch[2] * (length - 1))
        if shape == CROSS:
            flags, extra = SPRITE, (tip if n >= 2 else foot) << 8
        else:
            flags, extra = SLOPE, (normal[0] * 9 + normal[1] * 3 + normal[2] + 13) | (face << 8)
        out[n] = _vertex(i, j, k, flags, paint_of(look, face, traits), extra)


@inline
def place_in_tile(octant: int) -> int:
    """What is added to every vertex of a chunk: its offset in its tile, and the octant's bits."""
    return ((octant >> 2) | (((octant >> 1) & 1) << 8) | ((octant & 1) << 16)) * (CHUNK | 0x80)


@inline
def _group(quad: Any, cells: Array, traits: Array, cutouts: bool) -> int:
    draw_pass = signed(traits[PASS, at(quad.look & 0xFF)])
    if draw_pass == CUTOUT and quad.face != SHAPE_PART:
        backed = flags_of(cells[at(quad.cell)], traits) & OCCLUDER  # as leaves on a wall are
        if backed or not cutouts:
            draw_pass = signed(OPAQUE)
    return draw_pass * GROUPS + quad.face


@kernel
def pack_vertices(
    quads: Array, chunk: LoadedChunk, traits: Array, counts: Array, cursors: Array, vertices: Array
) -> None:
    """Write four vertices for each quad, sorted by pass and group.

    `counts` is int32 [passes × GROUPS] and zero, and receives the size of each group. `cursors` is
    int64 scratch space, at least as long. `vertices` is int64 [len(quads), 4], a vertex in each.
    quads.py describes the other arrays.
    """
    octant, cutouts = chunk.octant, chunk.cutouts
    for n in range(len(quads)):
        counts[_group(quads[n], chunk.cells, traits, cutouts)] += 1
    start = 0
    for group in range(len(counts)):
        cursors[group] = start
        start += counts[group]
    place = place_in_tile(octant)
    for n in range(len(quads)):
        quad = quads[n]
        group = _group(quad, chunk.cells, traits, cutouts)
        out = vertices[cursors[group]]
        cursors[group] += 1
        if quad.face == SHAPE_PART:
            _pack_part(quad, chunk.cells, traits, out)
        else:
            _pack_face(quad, chunk, traits, out)
        for corner in range(4):
            out[corner] += place
