"""Metres, voxels, cells, chunks, tiles and pages, and the conversions between them.

A *cell* of level L is 2^L voxels wide. A *chunk* is 32³ cells of one level. A *tile* is the 2×2×2
chunks that are drawn together; each is an *octant* of it. A *page* is 4³ chunks of level 0.
"""

import itertools
import math
import operator
from collections.abc import Iterable, Iterator
from typing import NewType

Int3 = tuple[int, int, int]
Float3 = tuple[float, float, float]
Key = tuple[int, int, int, int]  # of a chunk: its level, then x, y and z in units of its width
TileKey = NewType("TileKey", tuple[int, int, int, int])  # the same, in units of a tile's width
Slices = tuple[slice, slice, slice]

VOXELS_PER_M = 50
VOXEL_M = 1 / VOXELS_PER_M
CHUNK = 32
PADDED = CHUNK + 2  # a chunk with one cell of each neighbour
TILE = 2 * CHUNK
PAGE_LEVEL = 2  # a page covers one chunk of this level
PAGE_CHUNKS = 1 << PAGE_LEVEL
PAGE = PAGE_CHUNKS * CHUNK
TOP_LEVEL = 13  # a tile of this level is 10.5 km wide: two of them span the world's height

WORLD_HI: Int3 = (1_000_000 * VOXELS_PER_M, 10_000 * VOXELS_PER_M, 1_000_000 * VOXELS_PER_M)
WORLD_LO: Int3 = (-WORLD_HI[0], -WORLD_HI[1], -WORLD_HI[2])
WORLD_LIMITS = "±1,000 km across and ±10 km up and down"

OCTANTS: tuple[Int3, ...] = tuple((n >> 2, (n >> 1) & 1, n & 1) for n in range(8))
column_order = operator.itemgetter(1, 3, 2)  # sorts chunks by column, and upward within each


def int3(values: Iterable[float]) -> Int3:
    x, y, z = values
    return math.floor(x), math.floor(y), math.floor(z)


def float3(values: Iterable[float]) -> Float3:
    x, y, z = values
    return float(x), float(y), float(z)


def to_voxels(metres: Iterable[float]) -> Float3:
    return float3(value * VOXELS_PER_M for value in metres)


def to_metres(voxels: Iterable[float]) -> Float3:
    return float3(value / VOXELS_PER_M for value in voxels)


def shifted(point: Int3, by: Iterable[int], times: int = 1) -> Int3:
    x, y, z = by
    return point[0] + times * x, point[1] + times * y, point[2] + times * z


def with_axis(point: Int3, axis: int, value: int) -> Int3:
    """A point with one coordinate replaced."""
    return int3(value if n == axis else old for n, old in enumerate(point))


def in_world(voxel: Iterable[float]) -> bool:
    return all(abs(value) <= limit for value, limit in zip(voxel, WORLD_HI, strict=True))


def chunk_origin(key: Key) -> Int3:
    """A chunk's lowest cell."""
    return key[1] * CHUNK, key[2] * CHUNK, key[3] * CHUNK


def parent(key: Key) -> Key:
    """The chunk of the next coarser level that holds this one."""
    return key[0] + 1, key[1] >> 1, key[2] >> 1, key[3] >> 1


def octant_of(key: Key) -> int:
    """Which of its parent's eight parts a chunk or tile is."""
    return ((key[1] & 1) << 2) | ((key[2] & 1) << 1) | (key[3] & 1)


def tile_of(chunk: Key) -> TileKey:
    return TileKey((chunk[0], chunk[1] >> 1, chunk[2] >> 1, chunk[3] >> 1))


def tile_chunk(tile: TileKey, octant: int) -> Key:
    dx, dy, dz = OCTANTS[octant]
    return tile[0], 2 * tile[1] + dx, 2 * tile[2] + dy, 2 * tile[3] + dz


def child_tile(tile: TileKey, octant: int) -> TileKey:
    """The tile of the next finer level that covers exactly one octant of this one."""
    level, x, y, z = tile_chunk(tile, octant)
    return TileKey((level - 1, x, y, z))


def tiles_of_level(
    level: int, x: Iterable[int], y: Iterable[int], z: Iterable[int]
) -> list[TileKey]:
    return list(map(TileKey, itertools.product((level,), x, y, z)))


def page_of(chunk: Key) -> Int3:
    return chunk[1] // PAGE_CHUNKS, chunk[2] // PAGE_CHUNKS, chunk[3] // PAGE_CHUNKS


def page_chunks(page: Int3) -> list[Key]:
    x, y, z = (range(n * PAGE_CHUNKS, (n + 1) * PAGE_CHUNKS) for n in page)
    return list(itertools.product((0,), x, y, z))


def chunks_in(lo: Int3, hi: Int3, level: int = 0) -> Iterator[Key]:
    """The chunks that a box of cells overlaps."""
    x, y, z = (range(a // CHUNK, (b - 1) // CHUNK + 1) for a, b in zip(lo, hi, strict=True))
    return itertools.product((level,), x, y, z)


def split_box(lo: Int3, hi: Int3, level: int = 0) -> Iterator[tuple[Key, Slices, Slices]]:
    """Cut a box of cells at chunk borders: each chunk, the part of it, and the part of the box."""
    axes = []
    for low, high in zip(lo, hi, strict=True):
        spans = []
        for n in range(low // CHUNK, (high - 1) // CHUNK + 1) if high > low else ():
            a, b = max(low, n * CHUNK), min(high, (n + 1) * CHUNK)
            spans.append((n, slice(a - n * CHUNK, b - n * CHUNK), slice(a - low, b - low)))
        axes.append(spans)
    for (x, x_in, x_out), (z, z_in, z_out), (y, y_in, y_out) in itertools.product(
        axes[0],
        axes[2],
        axes[1],  # stacked chunks come together: they share a column of heights
    ):
        yield (level, x, y, z), (x_in, y_in, z_in), (x_out, y_out, z_out)


def in_groups(keys: Iterable[Key]) -> list[list[Key]]:
    """Chunks of one level in groups of 4 × 16 × 4, each with its stacked chunks together."""
    groups: dict[Int3, list[Key]] = {}
    for key in sorted(keys, key=column_order):
        groups.setdefault((key[1] >> 2, key[2] >> 4, key[3] >> 2), []).append(key)
    return list(groups.values())
