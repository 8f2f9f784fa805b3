"""Smooth normals for natural surfaces. Lit by their faces alone, voxel hills turn into stripes."""

from engine.core.coords import PADDED
from engine.core.jit import at, count_bits, helper, inline
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import FILLERS

NO_NORMAL = 0  # the quad is lit by its face's direction

# 4³ cells are the 64 bits of a word: 16 x + 4 y + z. These pick those whose x, y or z is odd, and
# those for which it is 2 or 3.
_ODD = (~0x0000FFFF0000FFFF, ~0x0F0F0F0F0F0F0F0F, ~0x5555555555555555)
_FAR = (~0x00000000FFFFFFFF, ~0x00FF00FF00FF00FF, ~0x3333333333333333)


@helper
def encode_normal(x: float, y: float, z: float) -> int:
    """The octahedral encoding of a direction in two bytes, with +y in the middle."""
    size = abs(x) + abs(y) + abs(z)
    if size == 0:
        return NO_NORMAL
    u, v = x / size, z / size
    if y < 0:
        u, v = (1 - abs(v)) * (1 if u >= 0 else -1), (1 - abs(u)) * (1 if v >= 0 else -1)
    return int(u * 126 + 128.5) | (int(v * 126 + 128.5) << 8)


@inline
def _away(block: int, axis: int) -> float:
    """Minus the sum of the filled cells' offsets from the middle, which are −3, −1, 1 or 3."""
    return float(
        3 * count_bits(block)
        - 2 * count_bits(block & _ODD[axis])
        - 4 * count_bits(block & _FAR[axis])
    )


@helper
def normal_from_cells(rows: Array, x: int, y: int, z: int) -> int:
    """The encoded normal at a corner: away from the filled cells among the 4³ around it."""
    # The outermost cells stand in for those beyond the padding.
    block, shift = 0, min(max(z - 1, 0), PADDED - 4)
    for i in range(4):
        first = min(max(x + i - 1, 0), PADDED - 1) * PADDED
        for j in range(4):
            bits = rows[at(first + min(max(y + j - 1, 0), PADDED - 1)), FILLERS]
            block |= ((bits >> shift) & 15) << (16 * i + 4 * j)
    lowest = 0x1111111111111111
    if z == 0:
        block = ((block & (7 * lowest)) << 1) | (block & lowest)
    elif z == PADDED - 2:
        block = ((block >> 1) & (7 * lowest)) | (block & (lowest << 3))
    return encode_normal(_away(block, 0), _away(block, 1), _away(block, 2))
