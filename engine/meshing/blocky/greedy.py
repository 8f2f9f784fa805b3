"""The bitmask greedy mesher: 32 cells are tested at once, and equal faces merge into rectangles.

`classify_rows` turns each row of cells along z into bit masks. `greedy_quads` finds the visible
faces from those, as a 32 × 32 bit plane for each face and layer, and merges each plane.
quads.py describes the arrays.
"""

from engine.content.table import CUBE, CULLS_SAME, FILLED, OCCLUDER, PARTIAL, SHAPED
from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, equal_32, helper, inline, kernel, lowest_bit
from engine.core.voxel import Array
from engine.meshing.blocky.quads import (
    FIRST_CELL,
    STEP,
    STRIDES,
    FacePlane,
    Scratch,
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


@inline
def if_set(flags: int, flag: int, bits: int) -> int:
    return bits if flags & flag else 0


@inline
def ends_of_runs(cells: Array, first: int) -> int:
    """A bit for the last cell of each run of equal ones, in the padded row that starts here."""
    same = equal_32(cells, first, first + 1) | (equal_32(cells, first + 1, first + 2) << 1)
    return ~same & ((1 << PADDED) - 1)


@kernel
def classify_rows(cells: Array, traits: Array, rows: Array) -> None:
    """Fill in `rows`. Flags are looked up once for each run of equal cells, which are few."""
    for row in range(PADDED * PADDED):
        first = row * PADDED
        run_ends = ends_of_runs(cells, first)
        cubes = occluders = partials = same_cullers = fillers = shapes = done = 0
        while run_ends:
            flags = flags_of(cells[at(first + lowest_bit(run_ends))], traits)
            through = run_ends ^ (run_ends - 1)  # every bit up to the end of this run
            run, done = through ^ done, through
            run_ends &= run_ends - 1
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
def _visible(
    cells: Array, traits: Array, rows: Array, row: int, face: int, ahead: int, shift: int
) -> int:
    """A bit for each of a row's 32 unpadded cells that is a cube with this face visible.

    The cells in front of the face are in the row `ahead`, from its bit `shift` on.
    """
    faces = (rows[at(row), CUBES] >> 1) & ALL_32 & ~(rows[at(ahead), OCCLUDERS] >> shift)
    doubtful = faces & (rows[at(ahead), PARTIALS] >> shift)
    if doubtful:
        same_cullers = rows[at(row), SAME_CULLERS] >> 1
        faces ^= _hidden_by_partials(cells, traits, row * PADDED + 1, face, doubtful, same_cullers)
    return faces


@inline
def transpose_into(planes: Array, face: int, x: int, y: int, faces: int) -> None:
    """For faces along z, where each bit of a row belongs to a different layer."""
    while faces:
        planes[face, at(lowest_bit(faces)), at(x)] |= 1 << y
        faces &= faces - 1


@helper
def _find_faces(cells: Array, traits: Array, rows: Array, planes: Array) -> None:
    for x in range(CHUNK):
        for y in range(CHUNK):
            row = (x + 1) * PADDED + y + 1
            if rows[at(row), CUBES]:
                planes[0, x, y] = _visible(cells, traits, rows, row, 0, row + PADDED, 1)
                planes[1, x, y] = _visible(cells, traits, rows, row, 1, row - PADDED, 1)
                planes[2, y, x] |= _visible(cells, traits, rows, row, 2, row + 1, 1)
                planes[3, y, x] = _visible(cells, traits, rows, row, 3, row - 1, 1)
                transpose_into(planes, 4, x, y, _visible(cells, traits, rows, row, 4, row, 2))
                transpose_into(planes, 5, x, y, _visible(cells, traits, rows, row, 5, row, 0))


@inline
def _alike(cells: Array, shades: Array, occlusion: bool, a: int, b: int) -> bool:
    return cells[at(a)] == cells[at(b)] and (not occlusion or shades[at(a)] == shades[at(b)])


@inline
def _rows_alike(
    cells: Array, shades: Array, occlusion: bool, a: int, b: int, stride: int, width: int
) -> bool:
    if stride == 1:
        same = equal_32(cells, a, b)
        if occlusion:
            same &= equal_32(shades, a, b)
        return lowest_bit(~same) >= width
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
    for row in range(CHUNK):
        bits, plane[row] = plane[row], 0
        while bits:
            column = lowest_bit(bits)
            cell = FIRST_CELL + layer * STRIDES[face, 0] + row * row_stride + column * stride
            run, width = lowest_bit(~(bits >> column)), 1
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
    scratch: Scratch,
    quads: Array,
) -> int:
    """Write the merged visible faces of cubes, and return how many. `rows` must be classified.

    Tops that are already in `scratch.planes` are merged with the rest.
    """
    planes, shades = scratch.planes, scratch.per_cell
    _find_faces(cells, traits, rows, planes)
    count = 0
    for face in range(6):
        for layer in range(CHUNK):
            plane, any_face = planes[face, layer], 0
            for row in range(CHUNK):
                any_face |= plane[row]
            if any_face:
                faces = FacePlane(plane, layer, face)
                if occlusion:
                    _shade_plane(faces, cells, traits, shades)
                looks = sides[side_of(sides, face)]
                count = merge_plane(faces, looks, shades, occlusion, quads, count)
    return count
