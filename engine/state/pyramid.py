"""Reduces edits into the coarse levels.

A coarse chunk is saved as a *summary* of how each cell differs from pristine terrain, and is laid
over that terrain when it is drawn. So untouched ground always matches its neighbours. A summary
has two words a cell, made of bytes that count from 0 to 255:

- the look of what was built (two bytes), the volume dug away, and the volume of terrain kept;
- how much of the cell the built voxels cover when seen along x, y and z, and the light they give.

Cover, unlike volume, does not shrink from level to level for a thin wall, but it does for a speck.
"""

from engine.content.table import FROM_AFAR, LIGHT
from engine.core.coords import CHUNK
from engine.core.jit import at, helper, inline, kernel, signed
from engine.core.marks import CHANGED, OPENED
from engine.core.voxel import AIR, Array

SUMMARY_SHAPE = (2, CHUNK, CHUNK, CHUNK)
MATTER, COVER = 0, 1
GLOW_SHIFT = 24

_FULL, _COVERED = 255, 0xFFFFFF
_SHOWS = 64  # a cell is drawn as built from this much cover up
_HALF = CHUNK // 2


@inline
def _from_afar(look: int, traits: Array) -> int:
    """The look that stands for this one in a coarse cell: air for a plant, a cube for a wedge."""
    material = signed(traits[FROM_AFAR, at(look & 0xFF)])
    return look if material == look & 0xFF and material != AIR else material


@inline
def _byte(word: int, index: int) -> int:
    return word >> 8 * index & 0xFF


@inline
def _widest(cover: int) -> int:
    return max(_byte(cover, 0), _byte(cover, 1), _byte(cover, 2))


@kernel
def summarise_voxels(voxels: Array, pristine: Array, traits: Array, summary: Array) -> None:
    """The summary of a level-0 chunk, one voxel a cell. `pristine` is padded."""
    for x in range(CHUNK):
        for y in range(CHUNK):
            for z in range(CHUNK):
                look = signed(voxels[x, y, z]) & 0xFFFF
                before = signed(pristine[x + 1, y + 1, z + 1])
                matter = cover = 0
                if look != before:
                    built = _from_afar(look, traits)
                    terrain = _FULL if _from_afar(before, traits) != AIR else 0
                    if built != AIR:
                        matter = built | terrain << 24
                        cover = _COVERED | signed(traits[LIGHT, look & 0xFF]) << GLOW_SHIFT
                    else:
                        matter = max(terrain, 1) << 16  # never 0, so the cell counts as touched
                summary[MATTER, x, y, z], summary[COVER, x, y, z] = matter, cover


@inline
def _child(summary: Array, word: int, x: int, y: int, z: int, n: int) -> int:
    return signed(summary[word, at(x + (n >> 2)), at(y + (n >> 1 & 1)), at(z + (n & 1))])


@helper
def _merged_cover(summary: Array, x: int, y: int, z: int) -> int:
    merged = glow = 0
    for axis in range(3):
        behind, total = 4 >> axis, 0
        for n in range(8):
            if not n & behind:
                near = _child(summary, COVER, x, y, z, n)
                far = _child(summary, COVER, x, y, z, n | behind)
                total += min(_FULL, _byte(near, axis) + _byte(far, axis))
        merged |= (total + 3) // 4 << 8 * axis
    for n in range(8):
        glow = max(glow, _byte(_child(summary, COVER, x, y, z, n), 3))
    return merged | glow << GLOW_SHIFT


@helper
def _merged_matter(summary: Array, pristine: Array, traits: Array, x: int, y: int, z: int) -> int:
    dug = kept = best_look = best_score = 0
    for n in range(8):
        matter, cover = _child(summary, MATTER, x, y, z, n), _child(summary, COVER, x, y, z, n)
        if matter | cover:
            dug += _byte(matter, 2)
            kept += _byte(matter, 3)
        else:
            look = signed(pristine[x + 1 + (n >> 2), y + 1 + (n >> 1 & 1), z + 1 + (n & 1)])
            kept += _FULL if _from_afar(look, traits) != AIR else 0
        if cover and matter & 0xFFFF != best_look:
            score = 0
            for other in range(8):  # upper cells get the casting vote: they are seen the most
                if (_child(summary, MATTER, x, y, z, other) ^ matter) & 0xFFFF == 0:
                    votes = 8 + (other >> 1 & 1)
                    score += votes * _widest(_child(summary, COVER, x, y, z, other))
            if score > best_score:
                best_look, best_score = matter & 0xFFFF, score
    return best_look | (dug + 7) // 8 << 16 | kept // 8 << 24


@kernel
def reduce_into(summary: Array, pristine: Array, traits: Array, octant: int, parent: Array) -> None:
    """Halve a chunk's summary into one octant of its parent's. `pristine` is the chunk's own."""
    i, j, k = (octant >> 2) * _HALF, (octant >> 1 & 1) * _HALF, (octant & 1) * _HALF
    for x in range(_HALF):
        for y in range(_HALF):
            for z in range(_HALF):
                matter = _child(summary, MATTER, 2 * x, 2 * y, 2 * z, 0)
                cover, differs = _child(summary, COVER, 2 * x, 2 * y, 2 * z, 0), 0
                for n in range(1, 8):
                    differs |= _child(summary, MATTER, 2 * x, 2 * y, 2 * z, n) ^ matter
                    differs |= _child(summary, COVER, 2 * x, 2 * y, 2 * z, n) ^ cover
                # Most cells are untouched, dug or built all through, and so are like their parts.
                if differs or cover & _COVERED not in (0, _COVERED):
                    matter = _merged_matter(summary, pristine, traits, 2 * x, 2 * y, 2 * z)
                    cover = _merged_cover(summary, 2 * x, 2 * y, 2 * z)
                parent[MATTER, i + x, j + y, k + z] = matter
                parent[COVER, i + x, j + y, k + z] = cover


@kernel
def lay_over(summary: Array, looks: Array, marks: Array) -> None:
    """Apply a summary to pristine looks. All three arrays are flat, and cover the same cells."""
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
