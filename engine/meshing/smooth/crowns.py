"""Places and shades the vertices of far crowns. foliage.py says what a sample is."""

import math
from typing import Any

import numpy as np

from engine.core.coords import PADDED, Float3, Int3
from engine.core.jit import at, helper, inline
from engine.core.voxel import Array
from engine.meshing.blocky.normals import encode_normal
from engine.meshing.blocky.quads import X, Y
from engine.meshing.blocky.vertices import ABOVE_GROUND
from engine.meshing.layouts import SHIFT_STEPS
from engine.meshing.smooth.net import (
    CELL_PLACES,
    FOLIAGE,
    PATTERN_CELLS,
    PATTERN_COUNT,
    pattern_at,
)
from engine.meshing.smooth.vertices import put_corner

INSIDE = 0x100  # added to the pattern of a sample's leaves
SMALL_CROWNS_M, TINY_CROWNS_M = 0.5, 2.0  # the widths of cell from which a crown is a few; or one

# By pattern: the middle of a sample's leaves, and how far they reach from there along each axis.
_MIDDLES = PATTERN_CELLS @ CELL_PLACES / np.maximum(PATTERN_COUNT, 1)[:, None]
_REACHES = (1 - np.abs(_MIDDLES)) * (0.8 + 0.025 * PATTERN_COUNT[:, None])
# By the number of inside samples at a vertex: how far it is pushed out, since a mean cuts corners.
_SWELLING = np.array([0, 0.55, 0.3, 0.15, 0.05, 0, 0, 0, 0])


@inline
def random_bits(x: int, y: int, z: int) -> int:
    """Random bits for a vertex. They repeat with each chunk, so that neighbours agree."""
    mixed = ((x & 31) * 0x2F6B + (y & 31) * 0x9E37 + (z & 31) * 0x51ED + 1) * 0x45D9F3B
    return (((mixed ^ (mixed >> 15)) & 0xFFFFFF) * 0x45D9F3B) >> 16


@inline
def jitter(chance: int, n: int) -> float:
    """The nth of a few numbers from −1 to 1."""
    return ((chance >> (4 * n)) & 15) / 7.5 - 1


@helper
def _survey(place: Int3, patterns: Array) -> tuple[Float3, Float3, int]:
    """Of the samples around a vertex: where leaves end, the way out, and how many are inside."""
    x, y, z = place
    out_x, out_y, out_z = x & 1, y & 1, z & 1  # 0 on a border, where two samples are the same one
    first = (x - out_x) * X + (y - out_y) * Y + z - out_z
    steps = (2 * out_z, 2 * out_y * Y, 2 * out_x * X)
    px = py = pz = nx = ny = nz = 0.0
    ends = inside = 0
    for n in range(8):
        sample = first + (n & 1) * steps[0] + ((n >> 1) & 1) * steps[1] + (n >> 2) * steps[2]
        pattern = at(patterns[at(sample)] & 0xFF)
        leaves, middle = PATTERN_COUNT[pattern], _MIDDLES[pattern]
        sx, sy, sz = (n >> 2) * 2 - 1, (n & 2) - 1, (n & 1) * 2 - 1
        mx, my, mz = sx * out_x + middle[0], sy * out_y + middle[1], sz * out_z + middle[2]
        nx, ny, nz = nx - leaves * mx, ny - leaves * my, nz - leaves * mz
        if not patterns[at(sample)] & INSIDE:
            continue
        inside += 1
        for bit in range(3):
            beyond = patterns[at(sample + (-steps[bit] if (n >> bit) & 1 else steps[bit]))]
            if not beyond & INSIDE:
                reach = _REACHES[pattern, 2 - bit] + 0.25 * PATTERN_COUNT[at(beyond)]
                px += mx - sx * reach * (bit == 2)
                py += my - sy * reach * (bit == 1)
                pz += mz - sz * reach * (bit == 0)
                ends += 1
    ends, length = max(ends, 1), math.sqrt(nx * nx + ny * ny + nz * nz) + 1e-6
    return (px / ends, py / ends, pz / ends), (nx / length, ny / length, nz / length), inside


@helper
def place_vertex(
    vertex: Any, place: Int3, patterns: Array, masks: Array, cell_m: float, ground: float
) -> None:
    """`ground` is the generator's height, in cells above this corner."""
    x, y, z = place
    (px, py, pz), (nx, ny, nz), inside = _survey(place, patterns)
    chance, small = random_bits(x, y, z), cell_m > SMALL_CROWNS_M
    swelling = _SWELLING[inside] + 0.2 * small + 0.2 * jitter(chance, 0)
    shade = 0.4 * inside - 1.2 * ny - 0.2 + 0.4 * jitter(chance, 1)  # in hollows and underneath
    # Small crowns that stand apart are joined by their samples. A dark notch parts them again.
    if small and inside > 1 and not pattern_at(masks, FOLIAGE, x * PADDED + y, z):
        swelling, shade = swelling - 0.4, shade + 1.2
    taper = 1 - 1.2 * max(ny, 0.0)  # so that a lone blob narrows to its top
    px, py, pz = px + nx * swelling * taper, py + ny * swelling, pz + nz * swelling * taper
    if cell_m > TINY_CROWNS_M and ny > 0.5:  # the wood is one sheet, and peaks make it trees again
        rise = 0.6 * jitter(chance, 2)
        py, shade = py + rise, shade - 2.5 * rise
    if cell_m > TINY_CROWNS_M and ny < 0 and abs(ground) < 2.5 and py < ground + 1.0:
        py, ny = ground - 0.3, 0.0  # a wood too coarse to have trunks stands on the ground
    shift = (
        int(px * SHIFT_STEPS) * (x & 1),
        int(py * SHIFT_STEPS) * (y & 1),
        int(pz * SHIFT_STEPS) * (z & 1),
    )
    normal = encode_normal(nx + 0.3 * jitter(chance, 3), ny + 0.25, nz + 0.3 * jitter(chance, 4))
    put_corner(vertex, place, shift, normal, ABOVE_GROUND)
    vertex.flags |= min(max(int(shade), 0), 3) << 3
