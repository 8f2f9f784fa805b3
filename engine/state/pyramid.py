"""The kernels that reduce edits into the coarse levels, and lay them over terrain.

A coarse chunk is saved as a *summary* of how each cell differs from pristine terrain, and is laid
over that terrain when it is drawn. So untouched ground always matches its neighbours. A summary
has planes of one word a cell, whose bytes count from 0 to 255:

| Plane | Holds |
|---|---|
| MATTER | The main look of what was built (two bytes), and the volumes dug away and kept |
| COVER | How much of the cell the built voxels cover when seen along x, y and z, and their light |
| SILHOUETTE | Its silhouette XOR the three bytes of cover, and its ties: see outermost.py |
| FACES + axis | The looks of that axis's high and low face, each XOR the main look |

The XORs make a plane zero where it has nothing to add, so that it need not be kept: digs have two
planes, and builds of one look have two or three.

Cover, unlike volume, does not shrink from level to level for a thin wall, but it does for a speck.
"""

import numpy as np

from engine.content.table import FILLED, FLAGS, FROM_AFAR, LIGHT, OCCLUDER
from engine.core.coords import CHUNK, PADDED, Int3
from engine.core.jit import at, byte_of, helper, inline, kernel, signed, steps_32
from engine.core.marks import CHANGED, OPENED
from engine.core.voxel import AIR, FEWEST_PLANES, SUMMARY_SHAPE, Array
from engine.state.outermost import TIE_SHIFT, merged_silhouette, outermost_look

HALF = CHUNK // 2
PLANES = SUMMARY_SHAPE[0]
HALF_SHAPE = (PLANES, HALF, HALF, HALF)  # a chunk's summary one level up: an octant of its parent's
MATTER, COVER, SILHOUETTE, FACES = range(4)
KEPT_SHIFT = GLOW_SHIFT = 24  # in MATTER, and in COVER
_SHOWS = 64  # a cell is drawn as built from this much cover up

# The scratch space that holds the eight parts of a cell has a row for each plane, and two more.
# Its SILHOUETTE row is free of the XOR.
_GENERATED, _FACE_LOOKS = PLANES, PLANES + 1
PARTS_SHAPE = (PLANES + 2, 8)

_FULL, _COVERED, _ALL_PARTS = 255, 0xFFFFFF, 0xFF
_WALL = 192  # a cell with a silhouette this large holds a wall, and is never see-through

_Words = tuple[int, int, int, int, int, int]  # of one cell, by plane


@inline
def _from_afar(look: int, traits: Array) -> int:
    """The look that stands for this one in a coarse cell: air for a plant, a cube for a wedge."""
    material = signed(traits[FROM_AFAR, at(look & 0xFF)])
    return look if material == look & 0xFF and material != AIR else material


@inline
def _flags(look: int, traits: Array) -> int:
    return signed(traits[FLAGS, at(look & 0xFF)])


@inline
def _widest(cover: int) -> int:
    return max(byte_of(cover, 0), byte_of(cover, 1), byte_of(cover, 2))


@inline
def _summarise_voxel(look: int, generated: int, traits: Array) -> tuple[int, int, int]:
    """The matter, cover and silhouette of a cell that is one voxel."""
    if look == generated:
        return 0, 0, 0
    built, terrain = _from_afar(look, traits), _terrain_volume(generated, traits)
    if built == AIR:
        return max(terrain, 1) << 16, 0, 0  # never 0, so the cell counts as touched
    cover = _COVERED | (signed(traits[LIGHT, look & 0xFF]) << GLOW_SHIFT)
    return built | (terrain << 24), cover, _COVERED if _flags(built, traits) & FILLED else 0


@inline
def _terrain_volume(generated: int, traits: Array) -> int:
    return _FULL if _from_afar(generated, traits) != AIR else 0


@helper
def _merged_cover(covers: Array) -> int:
    merged = glow = 0
    for axis in range(3):
        behind, total = 4 >> axis, 0
        for n in range(8):
            if not n & behind:
                total += min(_FULL, byte_of(covers[n], axis) + byte_of(covers[n | behind], axis))
        merged |= ((total + 3) // 4) << (8 * axis)
    for n in range(8):
        glow = max(glow, byte_of(covers[n], 3))
    return merged | (glow << GLOW_SHIFT)


@helper
def _merged_volumes(parts: Array, traits: Array) -> int:
    """The high half of the word of matter."""
    dug = kept = 0
    for n in range(8):
        matter, cover = parts[MATTER, n], parts[COVER, n]
        dug += byte_of(matter, 2)
        kept += (
            byte_of(matter, 3) if matter | cover else _terrain_volume(parts[_GENERATED, n], traits)
        )
    return (((dug + 7) // 8) << 16) | ((kept // 8) << 24)


@helper
def _commonest_look(parts: Array, candidates: int) -> int:
    """Of the parts that have a bit in `candidates`."""
    best_look = best_score = 0
    for n in range(8):
        look = parts[MATTER, n] & 0xFFFF
        if (candidates >> n) & 1 and parts[COVER, n] and look != best_look:
            score = 0
            for other in range(8):  # upper cells get the casting vote: they are seen the most
                if parts[MATTER, other] & 0xFFFF == look:
                    score += (8 + ((other >> 1) & 1)) * _widest(parts[COVER, other])
            if score > best_score:
                best_look, best_score = look, score
    return best_look


@helper
def _main_look(parts: Array, silhouette: int, traits: Array) -> int:
    """The commonest look; but glass, water and leaves give way to a wall across the cell."""
    look = _commonest_look(parts, _ALL_PARTS)
    if _flags(look, traits) & OCCLUDER or _widest(silhouette) < _WALL:
        return look
    opaque = filled = 0
    for n in range(8):
        flags = _flags(parts[MATTER, n], traits)
        opaque |= ((flags & OCCLUDER) != 0) << n
        filled |= ((flags & FILLED) != 0) << n
    walled = _widest(merged_silhouette(parts[SILHOUETTE], opaque)) >= _WALL
    return _commonest_look(parts, opaque if walled else filled) or look


@helper
def _merged_faces(parts: Array, axis: int, main_look: int) -> tuple[int, int]:
    """The word of plane FACES + axis, and those two faces' bits of plane SILHOUETTE."""
    word, ties, looks = 0, 0, parts[_FACE_LOOKS]
    for side in range(2):
        for n in range(8):
            looks[n] = (parts[MATTER, n] ^ (parts[FACES + axis, n] >> (16 * side))) & 0xFFFF
        face = 2 * axis + side
        look, tied = outermost_look(looks, parts[SILHOUETTE], face, main_look)
        word |= (look ^ main_look) << (16 * side)
        ties |= tied << (TIE_SHIFT + face)
    return word, ties


@helper
def _merged_parts(parts: Array, traits: Array) -> _Words:
    volumes, cover = _merged_volumes(parts, traits), _merged_cover(parts[COVER])
    if not cover:
        return volumes, 0, 0, 0, 0, 0
    silhouette = merged_silhouette(parts[SILHOUETTE], _ALL_PARTS)
    look, other_looks = _main_look(parts, silhouette, traits), 0
    for n in range(8):
        if parts[SILHOUETTE, n]:
            other_looks |= (parts[MATTER, n] & 0xFFFF) ^ look
            other_looks |= parts[FACES, n] | parts[FACES + 1, n] | parts[FACES + 2, n]
    x = y = z = 0
    if other_looks:
        x, x_ties = _merged_faces(parts, 0, look)
        y, y_ties = _merged_faces(parts, 1, look)
        z, z_ties = _merged_faces(parts, 2, look)
        silhouette |= x_ties | y_ties | z_ties
    return look | volumes, cover, silhouette ^ (cover & _COVERED), x, y, z


@inline
def _part_of(cell: Int3, n: int) -> Int3:
    return at(2 * cell[0] + (n >> 2)), at(2 * cell[1] + ((n >> 1) & 1)), at(2 * cell[2] + (n & 1))


@inline
def _generated_at(pristine: Array, x: int, y: int, z: int) -> int:
    return signed(pristine[x + at(1), y + at(1), z + at(1)])


@inline
def _merged_voxels(
    words: Array, pristine: Array, traits: Array, cell: Int3, parts: Array
) -> _Words:
    """The words of a cell of level 1. Most are untouched, dug or built all through."""
    x, y, z = _part_of(cell, 0)
    look, generated = signed(words[0, x, y, z] & 0xFFFF), _generated_at(pristine, x, y, z)
    differs = 0
    for n in range(1, 8):
        x, y, z = _part_of(cell, n)
        differs |= signed(words[0, x, y, z] & 0xFFFF) ^ look
        differs |= _generated_at(pristine, x, y, z) ^ generated
    matter, cover, silhouette = _summarise_voxel(look, generated, traits)
    if differs:  # their summaries may be alike all the same
        differs = 0
        for n in range(8):
            x, y, z = _part_of(cell, n)
            parts[_GENERATED, n] = generated = _generated_at(pristine, x, y, z)
            part = _summarise_voxel(signed(words[0, x, y, z] & 0xFFFF), generated, traits)
            parts[MATTER, n], parts[COVER, n], parts[SILHOUETTE, n] = part
            differs |= (part[0] ^ matter) | (part[1] ^ cover)
    if differs:
        return _merged_parts(parts, traits)
    return matter, cover, silhouette ^ (cover & _COVERED), 0, 0, 0


@inline
def _merged_cells(words: Array, pristine: Array, traits: Array, cell: Int3, parts: Array) -> _Words:
    """The words of a cell above level 1. Most are untouched, dug or built all through."""
    differs = 0
    for plane in range(len(words)):
        for n in range(8):
            x, y, z = _part_of(cell, n)
            parts[at(plane), n] = words[at(plane), x, y, z]
            differs |= parts[at(plane), n] ^ parts[at(plane), 0]
    matter, cover = parts[MATTER, 0], parts[COVER, 0]
    saved = len(words) > SILHOUETTE
    silhouette = parts[SILHOUETTE, 0] if saved else 0
    if not (differs or silhouette >> TIE_SHIFT) and cover & _COVERED in (0, _COVERED):
        return matter, cover, silhouette, parts[FACES, 0], parts[FACES + 1, 0], parts[FACES + 2, 0]
    for n in range(8):
        x, y, z = _part_of(cell, n)
        parts[_GENERATED, n] = _generated_at(pristine, x, y, z)
        parts[SILHOUETTE, n] = (parts[SILHOUETTE, n] if saved else 0) ^ (parts[COVER, n] & _COVERED)
    return _merged_parts(parts, traits)


@helper
def _steps_along_rows(words: Array, pristine: Array, i: int, j: int) -> int:
    """Bit z is set if any of the four rows under a row of the half differs at z from z − 2."""
    steps = 0
    for n in range(4):
        x, y = 2 * i + (n >> 1), 2 * j + (n & 1)
        steps |= steps_32(pristine, ((x + 1) * PADDED + y + 1) * PADDED + 1, 2)
        for plane in range(len(words)):
            steps |= steps_32(words, ((plane * CHUNK + x) * CHUNK + y) * CHUNK, 2)
    return steps


@kernel
def halve(
    words: Array, pristine: Array, traits: Array, lo: Int3, hi: Int3, parts: Array, half: Array
) -> int:
    """Write the cells from `lo` to `hi` of `half`, and return how many of its planes they need.

    `half` is uint32 of HALF_SHAPE, and zero. `words` is uint32: a summary, [2 to 6, 32, 32, 32], or
    voxels, [1, 32, 32, 32]. `pristine` is the same chunk as generated, uint16 [34, 34, 34]. `parts`
    is scratch space, int64 of PARTS_SHAPE.
    """
    for plane in range(FACES, PLANES):  # `words` may lack these
        for n in range(8):
            parts[plane, n] = 0
    matter = cover = silhouette = x = y = z = any_silhouette = any_faces = 0
    for i in range(lo[0], hi[0]):
        for j in range(lo[1], hi[1]):
            steps, row = _steps_along_rows(words, pristine, i, j), half[:, at(i), at(j)]
            for k in range(lo[2], hi[2]):
                if k == lo[2] or (steps >> (2 * k)) & 3:  # else it is like the cell before it
                    if len(words) == 1:
                        merged = _merged_voxels(words, pristine, traits, (i, j, k), parts)
                    else:
                        merged = _merged_cells(words, pristine, traits, (i, j, k), parts)
                    matter, cover, silhouette, x, y, z = merged
                    any_silhouette, any_faces = any_silhouette | silhouette, any_faces | x | y | z
                row[MATTER, at(k)], row[COVER, at(k)] = matter, cover
                if silhouette | x | y | z:
                    row[SILHOUETTE, at(k)], row[FACES, at(k)] = silhouette, x
                    row[FACES + 1, at(k)], row[FACES + 2, at(k)] = y, z
    return PLANES if any_faces else FEWEST_PLANES + (any_silhouette != 0)


@kernel
def paste_half(half: Array, lo: Int3, hi: Int3, corner: Int3, summary: Array) -> bool:
    """Copy a box of a half into a summary, offset by `corner`. True if that changed it.

    The summary has at least as many planes as the half.
    """
    differs = 0
    for plane in range(len(summary)):
        kept = np.uint32(0xFFFFFFFF if plane < len(half) else 0)  # a plane that it lacks is zero
        for i in range(lo[0], hi[0]):
            for j in range(lo[1], hi[1]):
                target = summary[plane, at(corner[0] + i), at(corner[1] + j)]
                source = half[at(min(plane, len(half) - 1)), at(i), at(j)]
                for k in range(lo[2], hi[2]):
                    differs |= target[at(corner[2] + k)] ^ (source[at(k)] & kept)
                    target[at(corner[2] + k)] = source[at(k)] & kept
    return differs != 0


@kernel
def lay_over(summary: Array, looks: Array, marks: Array) -> None:
    """Apply a summary, uint32 [planes, n], to pristine looks, uint16 [n], and set uint8 marks."""
    for cell in range(len(looks)):
        matter = signed(summary[MATTER, cell])
        if matter:
            dug, kept = byte_of(matter, 2), byte_of(matter, 3)
            marks[cell] = OPENED if dug else 0
            if _widest(signed(summary[COVER, cell])) >= _SHOWS:
                looks[cell] = matter & 0xFFFF
                marks[cell] |= CHANGED
            elif dug > kept:
                looks[cell] = AIR
                marks[cell] |= CHANGED
