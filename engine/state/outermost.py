"""The kernels that work out what each face of a coarse cell shows, from the cell's eight parts.

A cell's *silhouette* is a byte for each axis: the share of the view along it that is blocked by
built voxels, not counting glass and water. Of two parts in line, the smaller silhouette is taken to
lie within the larger. That is exact for a box, and never too much. Cover, which adds the two up,
would not do: a floor seen edge-on would outvote the rim of wall in front of it.

Each array here is int64 [8], by part, and a part's number is 4x + 2y + z.
"""

from engine.core.jit import byte_of, helper, inline
from engine.core.voxel import Array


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
    """How much of a part is seen from one side. Near parts win ties, and then upper ones."""
    axis, across = face >> 1, 4 >> (face >> 1)
    seen, weight = byte_of(silhouettes[n], axis), 8 + ((n >> 1) & 1)
    if ((n & across) == 0) == ((face & 1) == 1):
        return seen * (weight + 2)
    return max(seen - byte_of(silhouettes[n ^ across], axis), 0) * weight


@helper
def outermost_look(looks: Array, silhouettes: Array, face: int, main_look: int) -> int:
    """The look that is seen most from one side, given each part's look on that face.

    `main_look` wins a tie, and stands in if nothing is seen.
    """
    best_look, best_score, waiting = main_look, 0, 0xFF
    for first in range(8):
        if (waiting >> first) & 1:
            look, score = looks[first], 0
            for n in range(first, 8):
                if looks[n] == look:
                    score += _votes(silhouettes, n, face)
                    waiting &= ~(1 << n)
            if score > best_score or (score == best_score and look == main_look):
                best_look, best_score = look, score
    return best_look
