"""Draws far leaves as round crowns, with a net of half the resolution.

A *sample* is the eight cells around a corner whose x, y and z are even, and is inside a crown if
enough of them are leaves. Each inside sample has a quad towards each outside one. Their vertices
are at the corners between samples, whose x, y and z are odd, or else on the chunk's border, where
the next chunk has the same samples. There a skirt closes the crown.
"""

import numpy as np

from engine.core.coords import CHUNK, PADDED, Int3
from engine.core.jit import at, helper, inline, kernel, lowest_bit, signed
from engine.core.voxel import Array
from engine.meshing.blocky.quads import AXES, SKIRT, STEP, STRIDES, LoadedChunk, X, Y, Z
from engine.meshing.smooth.crowns import INSIDE, SMALL_CROWNS_M, TINY_CROWNS_M, place_vertex
from engine.meshing.smooth.net import (
    CELL_PLACES,
    CORNERS,
    FOLIAGE,
    LEAFY,
    PATTERN_CELLS,
    PATTERN_COUNT,
    TRUNK,
    Net,
    mean_at,
    pattern_at,
    touching,
)
from engine.meshing.smooth.vertices import put_quad

_EVEN = int("01" * 17, 2)
# By pattern: the step from a sample to the highest of its leaves, which gives it its look.
_CELL_STEPS = (CELL_PLACES + 0.5).astype(np.int64) @ (X, Y, Z)
_HIGHEST = _CELL_STEPS[(PATTERN_CELLS * (CELL_PLACES[:, 1] + 1)).argmax(axis=1)]


@inline
def place_of(corner: int) -> Int3:
    return corner // X, corner // Y % PADDED, corner % PADDED


@inline
def look_of(cells: Array, patterns: Array, sample: int) -> int:
    return signed(cells[at(sample + _HIGHEST[patterns[at(sample)] & 0xFF])])


@helper
def find_samples(masks: Array, cell_m: float, patterns: Array, samples: Array) -> int:
    """Fill in `patterns`, and list the samples that are inside. Returns how many."""
    least, found = 1 if cell_m > TINY_CROWNS_M else 2 if cell_m > SMALL_CROWNS_M else 3, 0
    for x in range(0, CORNERS, 2):
        for row in range(x * PADDED, x * PADDED + CORNERS, 2):
            bits, by_trunk = touching(masks, FOLIAGE, row) & _EVEN, touching(masks, TRUNK, row)
            while bits:
                z = lowest_bit(bits)
                bits &= bits - 1
                sample, pattern = row * PADDED + z, pattern_at(masks, FOLIAGE, row, z)
                # A trunk counts as one more leaf, so that a small tree is not left bare.
                if PATTERN_COUNT[at(pattern)] + ((by_trunk >> z) & 1) >= least:
                    samples[at(found)], found, pattern = sample, found + 1, pattern | INSIDE
                patterns[at(sample)] = pattern
    return found


@kernel
def foliage_quads(
    chunk: LoadedChunk, traits: Array, net: Net, patterns: Array, samples: Array, count: int
) -> int:
    """Append the crowns. This overwrites the ground's corners.

    `patterns` is uint16 [34³] and all zero, and `samples` is int64 scratch space.
    """
    masks, kinds, corners, cell_m = net.masks, net.kinds, net.corners, chunk.cell_m
    for sample in samples[: find_samples(masks, cell_m, patterns, samples)]:
        place = place_of(sample)
        look = look_of(chunk.cells, patterns, sample)
        for face in range(6):
            on_border = place[face >> 1] == (0 if face & 1 else CHUNK)
            if not on_border and patterns[at(sample + 2 * STEP[face])] & INSIDE:
                continue
            up, along = STRIDES[face, 1], STRIDES[face, 2]
            row, column, length = place[AXES[face, 1]], place[AXES[face, 2]], 0
            if on_border:  # a skirt is hardly seen, so one quad does for a row of samples
                if column and patterns[at(sample - 2 * along)] & INSIDE:
                    continue
                while (
                    column + length < CHUNK and patterns[at(sample + (length + 2) * along)] & INSIDE
                ):
                    length += 2
            middle = sample + (0 if on_border else STEP[face])
            low, high = middle - up * (row > 0), middle + up * (row < CHUNK)
            left, right = along * (column > 0), along * (length + (column + length < CHUNK))
            quad = (low - left, low + right, high - left, high + right)
            for corner in quad:
                if kinds[at(corner)] != LEAFY:
                    kinds[at(corner)], (x, y, z) = LEAFY, place_of(corner)
                    ground = mean_at(chunk.relief[0], x, z) - chunk.y0 - y
                    place_vertex(corners[at(corner)], (x, y, z), patterns, masks, cell_m, ground)
            put_quad(net.out[at(count)], corners, quad, look, face + SKIRT * on_border, traits)
            count += 1
    return count
