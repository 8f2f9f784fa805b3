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


@helper
def _skirt_edge(
    patterns: Array, sample: int, aside: int, along: int, column: int
) -> tuple[int, int]:
    """The two corners that end the edge between a run of samples and the row beside it.

    It is as long as the runs on both sides together, so that their skirts meet all along it.
    """
    start, first, last = sample - column * along, column, column
    beside = start + 2 * aside
    while (
        first
        and (patterns[at(start + (first - 2) * along)] | patterns[at(beside + (first - 2) * along)])
        & INSIDE
    ):
        first -= 2
    while (
        last < CHUNK
        and (patterns[at(start + (last + 2) * along)] | patterns[at(beside + (last + 2) * along)])
        & INSIDE
    ):
        last += 2
    return start + aside + max(first - 1, 0) * along, start + aside + min(last + 1, CHUNK) * along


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
            row, column = place[AXES[face, 1]], place[AXES[face, 2]]
            down, up = up * (row > 0), up * (row < CHUNK)
            if not on_border:
                middle, left, right = (
                    sample + STEP[face],
                    along * (column > 0),
                    along * (column < CHUNK),
                )
                low, high = middle - down, middle + up
                quad = (low - left, low + right, high - left, high + right)
            elif column and patterns[at(sample - 2 * along)] & INSIDE:
                continue  # a skirt is hardly seen, so one quad does for a run of samples
            else:
                a, b = _skirt_edge(patterns, sample, -down, along, column)
                c, d = _skirt_edge(patterns, sample, up, along, column)
                quad = (a, b, c, d)
            for corner in quad:
                if kinds[at(corner)] != LEAFY:
                    kinds[at(corner)], (x, y, z) = LEAFY, place_of(corner)
                    ground = mean_at(chunk.relief[0], x, z) - chunk.y0 - y
                    place_vertex(corners[at(corner)], (x, y, z), patterns, masks, cell_m, ground)
            put_quad(net.out[at(count)], corners, quad, look, face + SKIRT * on_border, traits)
            count += 1
    return count
