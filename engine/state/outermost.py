"""The kernels that work out what each face of a coarse cell shows, from the cell's eight parts.

A cell's *silhouette* is a byte for each axis: the share of the view along it that is blocked by
built voxels, not counting glass and water. Of two parts in line, the smaller silhouette is taken to
lie within the larger. That is exact for a box, and never too much. Cover, which adds the two up,
would not do: a floor seen edge-on would outvote the rim of wall in front of it.

Above the silhouette is a bit for each face whose look won by a tie, or nearly. Such a face counts
half on the next level. Otherwise a painted line, or the core that shows at one edge of a sloping
roof's cell, could win a tie at every level and so double in width each time.

Each array here is int64 [8], by part, and a part's number is 4x + 2y + z.
"""

from engine.core.jit import byte_of, helper, inline
from engine.core.voxel import Array

TIE_SHIFT = 24


@helper
def merged_silhouette(silhouettes: Array, counted: int) -> int:
    """The silhouette of the parts that have a bit in `counted`. It is 0 only if theirs all are."""
    merged = 0
    for axis in range(3):
        behind, total = 4 >> axis, 0
        for n in range(8):
            if not n & behind:
                total += max(
                    byte_of(silhouettes[n], axis) * ((counted >> n) & 1),
                    byte_of(silhouettes[n | behind], axis) * ((counted >> (n | behind)) & 1),
                )
        merged |= ((total + 3) // 4) << (8 * axis)
    return merged


@inline
def _votes(silhouettes: Array, n: int, face: int) -> int:
    """How much a part counts when the cell is seen from one side.

    Each of the four lines of sight has a near and a far part, and one of them speaks for both. A
    far part that is much hidden does not, since it may show the core that lies under the near one.
    """
    axis, across = face >> 1, 4 >> (face >> 1)
    is_near = ((n & across) == 0) == ((face & 1) == 1)
    own, other = byte_of(silhouettes[n], axis), byte_of(silhouettes[n ^ across], axis)
    near, far = (own, other) if is_near else (other, own)
    if is_near != (3 * near >= far):
        return 0
    # A line whose near part is not full shows a true surface. A full one may be only where the
    # cell's border cuts through the build. Upper parts get the casting vote.
    votes = max(near, far) * ((12 if far > near else 8) + ((n >> 1) & 1))
    return votes // 2 if (silhouettes[n] >> (TIE_SHIFT + face)) & 1 else votes


@helper
def outermost_look(looks: Array, silhouettes: Array, face: int, main_look: int) -> tuple[int, bool]:
    """The look that is seen most from one side, and whether another nearly tied with it.

    `looks` has each part's look on that face. `main_look` stands in if nothing is seen.
    """
    best_look, best, second, waiting = main_look, 0, 0, 0xFF
    for first in range(8):
        if (waiting >> first) & 1:
            look, score = looks[first], 0
            for n in range(first, 8):
                if looks[n] == look:
                    score += _votes(silhouettes, n, face)
                    waiting &= ~(1 << n)
            second = max(second, min(best, score))
            if score > best:
                best_look, best = look, score
    return best_look, 5 * second > 4 * best
