"""Chooses which of a mesh's quads to draw, as six indices each."""

import math
from typing import NamedTuple

from engine.content.blocks import PASSES
from engine.core.coords import Float3, Int3
from engine.core.jit import at, brief_kernel, inline, signed
from engine.core.voxel import Array
from engine.meshing.blocky.quads import SHAPE_PART, SKIRT
from engine.meshing.blocky.vertices import CUTOUT, GROUPS, SLOPE, VERTEX_BYTES
from engine.meshing.layouts import SHIFTED

NO_PLANTS, THIN_PLANTS, WHOLE_PLANTS = range(3)  # how many of its two quads a plant is drawn with


class CellMask(NamedTuple):
    """Flags on a grid of its own. A point p of a tile is in its cell `corner` + `scale` · p."""

    flags: Array  # bool [x, y, z]
    corner: Int3
    scale: float


@inline
def _is_buried(group: int, octant: int, steady: int) -> bool:
    """Whether a group is a skirt between two `steady` octants."""
    face = group & 7
    across = 4 >> (face >> 1)
    faces_sibling = ((octant & across) != 0) == ((face & 1) != 0)
    both_steady = ((steady >> octant) & (steady >> (octant ^ across)) & 1) != 0
    return group >= SKIRT and faces_sibling and both_steady


@brief_kernel
def write_indices(
    counts: Array, draw_pass: int, octants: int, steady: int, plants: int, out: Array
) -> int:
    """Write the indices of the quads of one pass in some octants. Returns how many quads.

    `counts` is `Mesh.counts`, int32 [octant, pass, group], and `out` is uint32
    [6 × quads]. `octants` and `steady` have a bit for each octant: a skirt between two `steady`
    ones is left out. `plants` is NO_PLANTS, THIN_PLANTS or WHOLE_PLANTS.
    """
    end = written = 0
    for octant in range(8):
        for each_pass in range(len(PASSES)):
            for group in range(GROUPS):
                first, end = end, end + counts[octant, each_pass, group]
                if each_pass != draw_pass or not (octants >> octant) & 1:
                    continue
                kept = plants if group == SHAPE_PART and draw_pass == CUTOUT else WHOLE_PLANTS
                if kept == NO_PLANTS or _is_buried(group, octant, steady):
                    continue
                for quad in range(first, end):
                    # Thin plants keep one of their two quads: the first and second by turns.
                    if kept == WHOLE_PLANTS or not (quad - first + 1) & 2:
                        for n, corner in enumerate((0, 1, 2, 0, 2, 3)):
                            out[at(6 * written + n)] = 4 * quad + corner
                        written += 1
    return written


@brief_kernel
def keep_facing(vertices: Array, eye_lo: Int3, eye_hi: Int3, quads: int, indices: Array) -> int:
    """Drop the quads that face away from every point of a box. Returns how many are left.

    `vertices` is a mesh's bytes, as uint8. `indices` is what `write_indices` wrote for `quads`
    quads, and is compacted in place. The box is in the tile's cells.
    """
    kept = 0
    for quad in range(quads):
        vertex = signed(indices[at(6 * quad)]) * VERTEX_BYTES
        face = signed(vertices[at(vertex + 3)]) & 7
        if face < SLOPE:
            axis = face >> 1
            plane = signed(vertices[at(vertex + axis)]) & 0x7F
            eye_is_behind = (eye_lo[axis] >= plane) if face & 1 else (eye_hi[axis] <= plane)
            if eye_is_behind:
                continue
        for n in range(6):
            indices[at(6 * kept + n)] = indices[at(6 * quad + n)]
        kept += 1
    return kept


@brief_kernel
def keep_outside(vertices: Array, mask: CellMask, quads: int, indices: Array) -> int:
    """As `keep_facing`, but drop the quads whose middle is on something in a flagged cell."""
    kept, (width, height, depth) = 0, mask.flags.shape
    for quad in range(quads):
        first = signed(indices[at(6 * quad)]) * VERTEX_BYTES
        x = _cell_behind(vertices, first, mask, 0)
        y = _cell_behind(vertices, first, mask, 1)
        z = _cell_behind(vertices, first, mask, 2)
        if not (0 <= x < width and 0 <= y < height and 0 <= z < depth and mask.flags[x, y, z]):
            for n in range(6):
                indices[at(6 * kept + n)] = indices[at(6 * quad + n)]
            kept += 1
    return kept


@inline
def _cell_behind(vertices: Array, first: int, mask: CellMask, axis: int) -> int:
    face, opposite = signed(vertices[at(first + 3)]) & 7, first + 2 * VERTEX_BYTES
    twice = signed(vertices[at(first + axis)] & 0x7F) + signed(vertices[at(opposite + axis)] & 0x7F)
    if face >> 1 == axis:
        # A large smooth quad runs through cells of air as well as of ground, so look deeper.
        across = (axis + 1) % 3
        wide = (
            abs(signed(vertices[at(first + across)]) - signed(vertices[at(opposite + across)])) > 1
        )
        steps = 3 if wide and vertices[at(first + 5)] & 0xC0 == SHIFTED else 1
        twice += steps if face & 1 else -steps
    return mask.corner[axis] + math.floor(mask.scale * twice / 2)


@brief_kernel
def depths_behind(vertices: Array, eye: Float3, indices: Array, depths: Array) -> None:
    """Give each quad a number by which the farther of two that overlap is the larger.

    That is the distance to its plane, which is exact for quads that are parallel.
    """
    for quad in range(len(depths)):
        vertex = signed(indices[at(6 * quad)]) * VERTEX_BYTES
        axis = min((signed(vertices[at(vertex + 3)]) & 7) >> 1, 2)
        depths[quad] = abs((signed(vertices[at(vertex + axis)]) & 0x7F) - eye[axis])
