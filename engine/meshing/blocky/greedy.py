"""The bitmask greedy mesher: 32 cells are tested at once, and equal faces merge into rectangles.

`classify_rows` turns each row of cells along z into bit masks. `greedy_quads` finds the visible
faces from those, as a 32 × 32 bit plane for each face and layer, and merges each plane.
quads.py describes the arrays.
"""

import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.table import (
    CUBE,
    CULLS_SAME,
    FILLED,
    FLAGS,
    OCCLUDER,
    PARTIAL,
    SHAPED,
    block_table,
)
from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, equal_32, helper, inline, kernel, lowest_bit, within_32
from engine.core.voxel import AIR, Array
from engine.meshing.blocky.quads import (
    FIRST_CELL,
    STEP,
    STRIDES,
    FacePlane,
    corner_shade,
    flags_of,
    is_hidden,
    put_quad,
    side_of,
)

# The masks in `rows[x × 34 + y]`. Bit z is set if that cell has the flag of the same name.
CUBES, OCCLUDERS, PARTIALS, SAME_CULLERS, FILLERS, SHAPES = range(6)
ROW_MASKS = 6
ALL_32 = (1 << CHUNK) - 1
_CLASSIFIED = CUBE | OCCLUDER | PARTIAL | CULLS_SAME | FILLED | SHAPED


@inline
def if_set(flags: int, flag: int, bits: int) -> int:
    return bits if flags & flag else 0


@inline
def ends_of_runs(cells: Array, first: int) -> int:
    """A bit for the last cell of each run of equal ones, in the padded row that starts here."""
    same = equal_32(cells, first, first + 1) | (equal_32(cells, first + 1, first + 2) << 1)
    return ~same & ((1 << PADDED) - 1)


def plain_ranges(traits: Array) -> tuple[int, int, int, int]:
    """The first and the count, twice, of the two longest runs of blocks that are opaque cubes."""
    plain = (traits[FLAGS, :NAMED_MATERIALS] & _CLASSIFIED) == (
        CUBE | OCCLUDER | FILLED | CULLS_SAME
    )
    plain &= block_table().known[:NAMED_MATERIALS]
    starts, ends = np.flatnonzero(np.diff(plain, prepend=False, append=False)).reshape(-1, 2).T
    runs = sorted(zip((ends - starts).tolist(), starts.tolist(), strict=True), reverse=True)
    (count, first), (more, second), *_ = *runs, (0, 0), (0, 0)
    return first, count, second, more


@inline
def _materials_in(cells: Array, first: int, low: int, count: int) -> int:
    """A bit for each cell of a padded row whose material is one of `count` from `low` on."""
    return within_32(cells, first, 0xFF, low, count) | (
        within_32(cells, first + 2, 0xFF, low, count) << 2
    )


@kernel
def classify_rows(
    cells: Array, traits: Array, plain: tuple[int, int, int, int], rows: Array
) -> None:
    """Fill in `rows`. Air and the `plain_ranges` need no lookup, and the rest one for each run."""
    for row in range(PADDED * PADDED):
        first = row * PADDED
        cubes = _materials_in(cells, first, plain[0], plain[1]) | _materials_in(
            cells, first, plain[2], plain[3]
        )
        others = ~(cubes | _materials_in(cells, first, AIR, 1)) & ((1 << PADDED) - 1)
        occluders = fillers = same_cullers = cubes
        partials = shapes = 0
        run_ends = ends_of_runs(cells, first) & others if others else 0
        while run_ends:
            flags = flags_of(cells[at(first + lowest_bit(run_ends))], traits)
            run = others & (run_ends ^ (run_ends - 1))
            others, run_ends = others ^ run, run_ends & (run_ends - 1)
            cubes |= if_set(flags, CUBE, run)
            occluders |= if_set(flags, OCCLUDER, run)
            partials |= if_set(flags, PARTIAL, run)
            same_cullers |= if_set(flags, CULLS_SAME, run)
            fillers |= if_set(flags, FILLED, run)
            shapes |= if_set(flags, SHAPED, run)
        n = at(row)
        rows[n, CUBES], rows[n, OCCLUDERS], rows[n, PARTIALS] = cubes, occluders, partials
        rows[n, SAME_CULLERS], rows[n, FILLERS], rows[n, SHAPES] = same_cullers, fillers, shapes


@helper
def _hidden_by_partials(
    cells: Array, traits: Array, first: int, face: int, doubtful: int, same_cullers: int
) -> int:
    """Which of the `doubtful` faces of a row, those against glass, leaves or the like, are hidden.

    Bit n of each mask stands for the cell `first + n`.
    """
    hidden = doubtful & same_cullers & equal_32(cells, first, first + STEP[face])
    doubtful ^= hidden
    while doubtful:
        cell = first + lowest_bit(doubtful)
        if is_hidden(cells[at(cell)], face, cells[at(cell + STEP[face])], traits):
            hidden |= doubtful & -doubtful
        doubtful &= doubtful - 1
    return hidden


@inline
def transpose_into(planes: Array, face: int, x: int, y: int, faces: int) -> None:
    """For faces along z, where each bit of a row belongs to a different layer."""
    while faces:
        planes[face, at(lowest_bit(faces)), at(x)] |= 1 << y
        faces &= faces - 1


@inline
def _ahead(rows: Array, row: int, mask: int) -> tuple[int, int, int, int, int, int]:
    """For each face, a mask of the cells in front of it, lined up with a row's unpadded cells."""
    return (
        rows[at(row + PADDED), mask] >> 1,
        rows[at(row - PADDED), mask] >> 1,
        rows[at(row + 1), mask] >> 1,
        rows[at(row - 1), mask] >> 1,
        rows[at(row), mask] >> 2,
        rows[at(row), mask],
    )


@inline
def _visible(
    cells: Array, traits: Array, rows: Array, row: int, face: int, faces: int, partials: int
) -> int:
    """Those of a row's faces that glass, leaves and the like do not hide."""
    if not faces & partials:
        return faces
    same_cullers = rows[at(row), SAME_CULLERS] >> 1
    return faces ^ _hidden_by_partials(
        cells, traits, row * PADDED + 1, face, faces & partials, same_cullers
    )


@helper
def _find_faces(cells: Array, traits: Array, rows: Array, planes: Array) -> None:
    for x in range(CHUNK):
        for y in range(CHUNK):
            row = (x + 1) * PADDED + y + 1
            cubes = (rows[at(row), CUBES] >> 1) & ALL_32
            east, west, top, bottom, north, south = _ahead(rows, row, OCCLUDERS)
            if not cubes & ~(east & west & top & bottom & north & south):
                continue
            east, west, top = cubes & ~east, cubes & ~west, cubes & ~top
            bottom, north, south = cubes & ~bottom, cubes & ~north, cubes & ~south
            some = _ahead(rows, row, PARTIALS)
            if cubes & (some[0] | some[1] | some[2] | some[3] | some[4] | some[5]):
                east = _visible(cells, traits, rows, row, 0, east, some[0])
                west = _visible(cells, traits, rows, row, 1, west, some[1])
                top = _visible(cells, traits, rows, row, 2, top, some[2])
                bottom = _visible(cells, traits, rows, row, 3, bottom, some[3])
                north = _visible(cells, traits, rows, row, 4, north, some[4])
                south = _visible(cells, traits, rows, row, 5, south, some[5])
            planes[0, x, y], planes[1, x, y], planes[3, y, x] = east, west, bottom
            planes[2, y, x] |= top
            transpose_into(planes, 4, x, y, north)
            transpose_into(planes, 5, x, y, south)


@inline
def _alike(cells: Array, shades: Array, occlusion: bool, a: int, b: int) -> bool:
    return cells[at(a)] == cells[at(b)] and (not occlusion or shades[at(a)] == shades[at(b)])


@inline
def _alike_for(cells: Array, shades: Array, occlusion: bool, a: int, b: int) -> int:
    """For how many cells along z, up to 32."""
    same = equal_32(cells, a, b)
    return lowest_bit(~(same & equal_32(shades, a, b) if occlusion else same))


@inline
def _rows_in_use(plane: Array) -> int:
    return ~within_32(plane, 0, -1, 0, 1) & ALL_32


@inline
def _rows_alike(
    cells: Array, shades: Array, occlusion: bool, a: int, b: int, stride: int, width: int
) -> bool:
    if stride == 1:
        return _alike_for(cells, shades, occlusion, a, b) >= width
    for n in range(width):
        if not _alike(cells, shades, occlusion, a + n * stride, b + n * stride):
            return False
    return True


@helper
def merge_plane(
    faces: FacePlane,
    cells: Array,
    shades: Array,
    occlusion: bool,
    quads: Array,
    count: int,
) -> int:
    """Turn a plane's bits into quads of one look and shade each, which clears the plane.

    `shades` is uint16 like `cells`, and is read only with `occlusion`.
    """
    plane, layer, face = faces
    row_stride, stride = STRIDES[face, 1], STRIDES[face, 2]
    waiting = _rows_in_use(plane)
    while waiting:
        row, waiting = lowest_bit(waiting), waiting & (waiting - 1)
        bits, plane[at(row)] = plane[at(row)], 0
        while bits:
            column = lowest_bit(bits)
            cell = FIRST_CELL + layer * STRIDES[face, 0] + row * row_stride + column * stride
            run, width = lowest_bit(~(bits >> column)), 1
            if stride == 1:
                width = min(run, 1 + _alike_for(cells, shades, occlusion, cell, cell + 1))
            else:
                while width < run and _alike(cells, shades, occlusion, cell, cell + width * stride):
                    width += 1
            span = ((1 << width) - 1) << column
            bits ^= span
            height = 1
            while row + height < CHUNK and (plane[at(row + height)] & span) == span:
                above = cell + height * row_stride
                if not _rows_alike(cells, shades, occlusion, cell, above, stride, width):
                    break
                plane[at(row + height)] ^= span
                height += 1
            shade = shades[at(cell)] if occlusion else 0
            count = put_quad(quads, count, cell, cells[at(cell)], face, width, height, shade)
    return count


@helper
def _shade_plane(faces: FacePlane, cells: Array, traits: Array, shades: Array) -> None:
    """Write the ambient occlusion of each face into `shades`, at the index of its cell."""
    plane, layer, face = faces
    for row in range(CHUNK):
        first = FIRST_CELL + layer * STRIDES[face, 0] + row * STRIDES[face, 1]
        bits = plane[row]
        while bits:
            cell = first + lowest_bit(bits) * STRIDES[face, 2]
            shades[at(cell)] = corner_shade(cells, cell, face, traits)
            bits &= bits - 1


@kernel
def greedy_quads(
    cells: Array,
    sides: Array,
    traits: Array,
    occlusion: bool,
    rows: Array,
    planes: Array,
    shades: Array,
    quads: Array,
) -> int:
    """Write the merged visible faces of cubes, and return how many. `rows` must be classified.

    Tops that are already in `planes` are merged with the rest. That and `shades` are a `Scratch`'s.
    """
    _find_faces(cells, traits, rows, planes)
    count = 0
    for face in range(6):
        for layer in range(CHUNK):
            plane = planes[face, layer]
            if _rows_in_use(plane):
                faces = FacePlane(plane, layer, face)
                if occlusion:
                    _shade_plane(faces, cells, traits, shades)
                looks = sides[side_of(sides, face)]
                count = merge_plane(faces, looks, shades, occlusion, quads, count)
    return count
