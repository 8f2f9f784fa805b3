"""Smooth normals for natural surfaces. Lit by their faces alone, voxel hills turn into stripes."""

import numpy as np

from engine.core.coords import PADDED
from engine.core.jit import at, helper
from engine.core.voxel import Array
from engine.meshing.blocky.greedy import FILLERS

CRISP = 0  # in place of a normal

# By four cells along z, as bits: how many are filled, and the sum of their offsets from the middle.
_FILLED = np.array([n.bit_count() for n in range(16)])
_LEAN = np.array([sum((2 * z - 3) * ((n >> z) & 1) for z in range(4)) for n in range(16)])


@helper
def encode_normal(x: float, y: float, z: float) -> int:
    """The octahedral encoding of a direction in two bytes, with +y in the middle."""
    size = abs(x) + abs(y) + abs(z)
    if size == 0:
        return CRISP
    u, v = x / size, z / size
    if y < 0:
        u, v = (1 - abs(v)) * (1 if u >= 0 else -1), (1 - abs(u)) * (1 if v >= 0 else -1)
    return int(u * 126 + 128.5) | (int(v * 126 + 128.5) << 8)


@helper
def normal_from_cells(rows: Array, x: int, y: int, z: int) -> int:
    """The encoded normal at a corner: away from the filled cells among the 4³ around it."""
    lean_x = lean_y = lean_z = 0
    for i in range(4):
        for j in range(4):
            row = min(max(x + i - 1, 0), PADDED - 1) * PADDED + min(max(y + j - 1, 0), PADDED - 1)
            bits = rows[at(row), FILLERS]
            # The outermost cells stand in for those beyond the padding.
            extended = (bits & 1) | (bits << 1) | ((bits >> (PADDED - 1)) << (PADDED + 1))
            four = at((extended >> z) & 15)
            lean_x += _FILLED[four] * (2 * i - 3)
            lean_y += _FILLED[four] * (2 * j - 3)
            lean_z += _LEAN[four]
    return encode_normal(-float(lean_x), -float(lean_y), -float(lean_z))
