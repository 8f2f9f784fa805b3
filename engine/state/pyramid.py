"""The kernels that reduce edits into the coarse levels, and lay them over terrain.

A coarse chunk is saved as a *summary* of how each cell differs from pristine terrain, and is laid
over that terrain when it is drawn. So untouched ground always matches its neighbours. A summary
has two words a cell, made of bytes that count from 0 to 255:

- the look of what was built (two bytes), the volume dug away, and the volume of terrain kept;
- how much of the cell the built voxels cover when seen along x, y and z, and the light they give.

Cover, unlike volume, does not shrink from level to level for a thin wall, but it does for a speck.
"""

from engine.content.table import FROM_AFAR, LIGHT
from engine.core.coords import CHUNK, PADDED, Int3
from engine.core.jit import at, helper, inline, kernel, signed, steps_32
from engine.core.marks import CHANGED, OPENED
from engine.core.voxel import AIR, Array

HALF = CHUNK // 2
HALF_SHAPE = (2, HALF, HALF, HALF)  # a chunk's summary one level up: an octant of its parent's
MATTER, COVER = 0, 1
_GENERATED = 2  # a third row, in the scratch space that holds the eight parts of a cell
GLOW_SHIFT = 24

_FULL, _COVERED = 255, 0xFFFFFF
_SHOWS = 64  # a cell is drawn as built from this much cover up


@inline
def _from_afar(look: int, traits: Array) -> int:
    """The look that stands for this one in a coarse cell: air for a plant, a cube for a wedge."""
    material = signed(traits[FROM_AFAR, at(look & 0xFF)])
    return look if material == look & 0xFF and material != AIR else material


@inline
def _byte(word: int, index: int) -> int:
    return (word >> (8 * index)) & 0xFF


@inline
def _widest(cover: int) -> int:
    return max(_byte(cover, 0), _byte(cover, 1), _byte(cover, 2))


@inline
def _summarise_voxel(look: int, generated: int, traits: Array) -> tuple[int, int]:
    """The two words of a cell that is one voxel."""
    if look == generated:
        return 0, 0
    built, terrain = _from_afar(look, traits), _terrain_volume(generated, traits)
    if built == AIR:
        return max(terrain, 1) << 16, 0  # never 0, so the cell counts as touched
    return built | (terrain << 24), _COVERED | (signed(traits[LIGHT, look & 0xFF]) << GLOW_SHIFT)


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
                total += min(_FULL, _byte(covers[n], axis) + _byte(covers[n | behind], axis))
        merged |= ((total + 3) // 4) << (8 * axis)
    for n in range(8):
        glow = max(glow, _byte(covers[n], 3))
    return merged | (glow << GLOW_SHIFT)


@helper
def _merged_matter(parts: Array, traits: Array) -> int:
    dug = kept = best_look = best_score = 0
    for n in range(8):
        matter, cover = parts[MATTER, n], parts[COVER, n]
        dug += _byte(matter, 2)
        kept += (
            _byte(matter, 3) if matter | cover else _terrain_volume(parts[_GENERATED, n], traits)
        )
        if cover and matter & 0xFFFF != best_look:
            score = 0
            for other in range(8):  # upper cells get the casting vote: they are seen the most
                if (parts[MATTER, other] ^ matter) & 0xFFFF == 0:
                    score += (8 + ((other >> 1) & 1)) * _widest(parts[COVER, other])
            if score > best_score:
                best_look, best_score = matter & 0xFFFF, score
    return best_look | (((dug + 7) // 8) << 16) | ((kept // 8) << 24)


@helper
def _merged_cell(
    words: Array, pristine: Array, traits: Array, cell: Int3, parts: Array
) -> tuple[int, int]:
    """The two words of a cell one level up, from its eight parts."""
    differs = 0
    for n in range(8):
        x, y, z = 2 * cell[0] + (n >> 2), 2 * cell[1] + ((n >> 1) & 1), 2 * cell[2] + (n & 1)
        generated = signed(pristine[at(x + 1), at(y + 1), at(z + 1)])
        matter = signed(words[MATTER, at(x), at(y), at(z)])
        if len(words) == 1:
            matter, cover = _summarise_voxel(matter & 0xFFFF, generated, traits)
        else:
            cover = signed(words[COVER, at(x), at(y), at(z)])
        parts[MATTER, n], parts[COVER, n], parts[_GENERATED, n] = matter, cover, generated
        differs |= (matter ^ parts[MATTER, 0]) | (cover ^ parts[COVER, 0])
    # Most cells are untouched, dug or built all through, and so are like their parts.
    if differs or parts[COVER, 0] & _COVERED not in (0, _COVERED):
        return _merged_matter(parts, traits), _merged_cover(parts[COVER])
    return parts[MATTER, 0], parts[COVER, 0]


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
) -> None:
    """Write the cells from `lo` to `hi` of `half`, which is uint32 of HALF_SHAPE.

    `words` is uint32: a summary, [2, 32, 32, 32], or voxels, [1, 32, 32, 32]. `pristine` is the
    same chunk as generated, uint16 [34, 34, 34]. `parts` is scratch space, int64 [3, 8].
    """
    for i in range(lo[0], hi[0]):
        for j in range(lo[1], hi[1]):
            steps, matter, cover = _steps_along_rows(words, pristine, i, j), 0, 0
            for k in range(lo[2], hi[2]):
                if k == lo[2] or (steps >> (2 * k)) & 3:  # else it is like the cell before it
                    matter, cover = _merged_cell(words, pristine, traits, (i, j, k), parts)
                half[MATTER, at(i), at(j), at(k)], half[COVER, at(i), at(j), at(k)] = matter, cover


@kernel
def paste_half(half: Array, lo: Int3, hi: Int3, corner: Int3, summary: Array) -> bool:
    """Copy a box of a half into a summary, offset by `corner`. True if that changed it."""
    differs = 0
    for plane in range(2):
        for i in range(lo[0], hi[0]):
            for j in range(lo[1], hi[1]):
                source = half[plane, at(i), at(j)]
                target = summary[plane, at(corner[0] + i), at(corner[1] + j)]
                for k in range(lo[2], hi[2]):
                    differs |= target[at(corner[2] + k)] ^ source[at(k)]
                    target[at(corner[2] + k)] = source[at(k)]
    return differs != 0


@kernel
def lay_over(summary: Array, looks: Array, marks: Array) -> None:
    """Apply a summary, uint32 [2, n], to pristine looks, uint16 [n], and set uint8 marks."""
    for cell in range(len(looks)):
        matter = signed(summary[MATTER, cell])
        if matter:
            dug, kept = _byte(matter, 2), _byte(matter, 3)
            marks[cell] = OPENED if dug else 0
            if _widest(signed(summary[COVER, cell])) >= _SHOWS:
                looks[cell] = matter & 0xFFFF
                marks[cell] |= CHANGED
            elif dug > kept:
                looks[cell] = AIR
                marks[cell] |= CHANGED
