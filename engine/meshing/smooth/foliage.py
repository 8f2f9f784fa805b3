"""Draws far leaves as round crowns, with a net of half the resolution.

A *sample* is the eight cells around a corner whose x, y and z are even, and is inside a crown if
enough of them are leaves. Each inside sample has a quad towards each outside one. Their vertices
are at the corners between samples, whose x, y and z are odd, or else on the chunk's border, where
the next chunk has the same samples. There a skirt closes the crown.
"""

from typing import Any

import numpy as np

from engine.core.coords import CHUNK, PADDED, Int3
from engine.core.jit import at, helper, inline, kernel, lowest_bit, signed
from engine.core.voxel import Array
from engine.meshing.blocky.normals import encode_normal
from engine.meshing.blocky.quads import AXES, SKIRT, STEP, STRIDES, LoadedChunk, X, Y
from engine.meshing.blocky.vertices import ABOVE_GROUND
from engine.meshing.layouts import SHIFT_STEPS
from engine.meshing.smooth.net import (
    CELL_PLACES,
    CORNERS,
    FOLIAGE,
    LEAFY,
    PATTERN_CELLS,
    PATTERN_COUNT,
    Net,
    mean_at,
    pattern_at,
    touching,
)
from engine.meshing.smooth.vertices import put_corner, put_quad

_EVEN = int("01" * 17, 2)
_LOOSE_CROWNS_M, _LONE_CELLS_M = 0.5, 2.0  # the widths of cell from which fewer leaves count

# By pattern: the middle of a sample's leaves, how far they reach from there, and the highest one.
_MIDDLES = PATTERN_CELLS @ CELL_PLACES / np.maximum(PATTERN_COUNT, 1)[:, None]
_REACHES = 1 - np.abs(_MIDDLES)
_HIGHEST = (CELL_PLACES + 0.5).astype(np.int64)[
    (PATTERN_CELLS * (CELL_PLACES[:, 1] + 1)).argmax(axis=1)
] @ (X, Y, 1)
# By the number of inside samples at a vertex: how far it is pushed out, since a mean cuts corners.
_SWELLING = np.array([0, 0.55, 0.3, 0.15, 0.05, 0, 0, 0, 0])


@inline
def _chance(x: int, y: int, z: int) -> int:
    """Random bits for a vertex. They repeat with each chunk, so that neighbours agree."""
    mixed = ((x & 31) * 0x2F6B + (y & 31) * 0x9E37 + (z & 31) * 0x51ED + 1) * 0x45D9F3B
    return ((mixed ^ (mixed >> 15)) & 0xFFFFFF) * 0x45D9F3B >> 16


@helper
def _place_vertex(
    vertex: Any, place: Int3, patterns: Array, least: int, columns: Array, y0: int
) -> None:
    """Put it at the mean of the points where leaves end, between the eight samples around it."""
    x, y, z = place
    out_x, out_y, out_z = x & 1, y & 1, z & 1  # 0 on a border, where two samples are the same one
    first = (x - out_x) * X + (y - out_y) * Y + z - out_z
    steps = (2 * out_z, 2 * out_y * Y, 2 * out_x * X)
    px = py = pz = nx = ny = nz = 0.0
    crossings = inside = 0
    for n in range(8):
        sample = first + (n & 1) * steps[0] + ((n >> 1) & 1) * steps[1] + (n >> 2) * steps[2]
        pattern = at(patterns[at(sample)])
        leaves, middle = PATTERN_COUNT[pattern], _MIDDLES[pattern]
        sx, sy, sz = (n >> 2) * 2 - 1, (n & 2) - 1, (n & 1) * 2 - 1
        mx, my, mz = sx * out_x + middle[0], sy * out_y + middle[1], sz * out_z + middle[2]
        nx, ny, nz = nx - leaves * mx, ny - leaves * my, nz - leaves * mz
        if leaves < least:
            continue
        inside += 1
        for bit in range(3):
            beyond = PATTERN_COUNT[
                at(patterns[at(sample + (-steps[bit] if (n >> bit) & 1 else steps[bit]))])
            ]
            if beyond < least:
                reach = _REACHES[pattern, 2 - bit] * (0.8 + 0.025 * leaves) + 0.25 * beyond
                px += mx - sx * reach * (bit == 2)
                py += my - sy * reach * (bit == 1)
                pz += mz - sz * reach * (bit == 0)
                crossings += 1
    chance, length = _chance(x, y, z), max((nx * nx + ny * ny + nz * nz) ** 0.5, 1e-6)
    nx, ny, nz = nx / length, ny / length, nz / length
    if crossings:
        swelling = _SWELLING[inside] + 0.2 * (least == 2) + ((chance & 15) - 7.5) * 0.03
        taper = 1 - 1.3 * max(ny, 0.0)  # so that a lone blob comes to a point
        px = px / crossings + nx * swelling * taper
        py = py / crossings + ny * swelling * (1.8 if ny > 0 else 1.0)
        pz = pz / crossings + nz * swelling * taper
    # Where a cell is as wide as a tree, a wood is one sheet. Peaks and hollows make it trees again.
    rise = (((chance >> 14) & 7) - 3.0) * 0.22 * (ny > 0.5 and least == 1)
    py += rise
    ground = mean_at(columns, x, z) - y0 - y
    if least == 1 and ny < 0 and -2.5 < ground < 2.5 and py < ground + 1.0:
        py, ny = ground - 0.3, 0.0  # a wood too coarse to have trunks stands on the ground
    shift = (
        int(px * out_x * SHIFT_STEPS),
        int(py * out_y * SHIFT_STEPS),
        int(pz * out_z * SHIFT_STEPS),
    )
    tilt_x, tilt_z = (((chance >> 4) & 15) - 7.5) * 0.04, (((chance >> 8) & 15) - 7.5) * 0.04
    put_corner(
        vertex, place, shift, encode_normal(nx + tilt_x, ny + 0.25, nz + tilt_z), ABOVE_GROUND
    )
    # Hollows and undersides are in the shade.
    shade = 0.4 * (inside - 3) - 1.2 * ny + 0.6 - 2.5 * rise + ((chance >> 12) & 3) * 0.3
    vertex.flags |= min(max(int(shade), 0), 3) << 3


@inline
def _is_inside(patterns: Array, sample: int, least: int) -> bool:
    return PATTERN_COUNT[at(patterns[at(sample)])] >= least


@inline
def _place_of(corner: int) -> Int3:
    return corner // X, corner // Y % PADDED, corner % PADDED


@kernel
def foliage_quads(
    chunk: LoadedChunk, traits: Array, net: Net, patterns: Array, samples: Array, count: int
) -> int:
    """Append the crowns. This overwrites the ground's corners.

    `patterns` is uint8 [34³] and all zero, and `samples` is int64 scratch space.
    """
    masks, kinds, corners, found = net.masks, net.kinds, net.corners, 0
    least = 1 if chunk.cell_m > _LONE_CELLS_M else 2 if chunk.cell_m > _LOOSE_CROWNS_M else 3
    for x in range(0, CORNERS, 2):
        for row in range(x * PADDED, x * PADDED + CORNERS, 2):
            bits = touching(masks, FOLIAGE, row) & _EVEN
            while bits:
                sample = row * PADDED + lowest_bit(bits)
                patterns[at(sample)] = pattern_at(masks, FOLIAGE, row, lowest_bit(bits))
                bits &= bits - 1
                samples[at(found)] = sample
                found += _is_inside(patterns, sample, least)
    for sample in samples[:found]:
        place = _place_of(sample)
        for face in range(6):
            on_border = place[face >> 1] == (0 if face & 1 else CHUNK)
            if not on_border and _is_inside(patterns, sample + 2 * STEP[face], least):
                continue
            up, along, length = STRIDES[face, 1], STRIDES[face, 2], 0
            row, column = place[AXES[face, 1]], place[AXES[face, 2]]
            if on_border:  # a skirt is hardly seen, so one quad does for a row of samples
                if column and _is_inside(patterns, sample - 2 * along, least):
                    continue
                while column < CHUNK and _is_inside(patterns, sample + (length + 2) * along, least):
                    column, length = column + 2, length + 2
            middle = sample + (0 if on_border else STEP[face])
            low, high = middle - up * (row > 0), middle + up * (row < CHUNK)
            left, right = along * (column > length), along * (length + (column < CHUNK))
            quad = (low - left, low + right, high - left, high + right)
            for corner in quad:
                if kinds[at(corner)] != LEAFY:
                    kinds[at(corner)] = LEAFY
                    _place_vertex(
                        corners[at(corner)],
                        _place_of(corner),
                        patterns,
                        least,
                        chunk.relief[0],
                        chunk.y0,
                    )
            look = signed(chunk.cells[at(sample + _HIGHEST[patterns[at(sample)]])])
            put_quad(net.out[at(count)], corners, quad, look, face + SKIRT * on_border, traits)
            count += 1
    return count
