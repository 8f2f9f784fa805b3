"""An exact ray cast through the voxel grid."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.collision.probes import VOXEL, walk
from engine.content.table import block_table
from engine.core.coords import CHUNK, Float3, Int3, Key, int3
from engine.core.voxel import Array, materials

_DEEPEST = 1000  # voxels of water above a point that are looked through

ChunkSource = Callable[[Key], Array | None]  # None while a chunk is not loaded


class Hit(NamedTuple):
    voxel: Int3
    normal: Int3  # of the face that the ray entered by
    distance: float  # in voxels
    value: int | None  # None where the ray ran into a chunk that is not loaded


def material_at(chunk_at: ChunkSource, position: Float3) -> int | None:
    x, y, z = int3(position)
    chunk = chunk_at((0, x // CHUNK, y // CHUNK, z // CHUNK))
    return None if chunk is None else int(chunk[x % CHUNK, y % CHUNK, z % CHUNK]) & 0xFF


def cast_ray(
    chunk_at: ChunkSource,
    origin: Float3,
    direction: Float3,
    reach: float,
    stops: Array | None = None,
) -> Hit | None:
    """The first solid voxel that a ray of unit direction enters within `reach` voxels.

    `stops` is bool [256]: the materials that stop it, if not all that are solid.
    """
    start, gaps = int3(origin), [1 / max(abs(d), 1e-12) for d in direction]
    inside = [p - voxel for p, voxel in zip(origin, start, strict=True)]
    firsts = [
        (1 - i if d >= 0 else i) * gap for i, d, gap in zip(inside, direction, gaps, strict=True)
    ]
    steps = [1 if d >= 0 else -1 for d in direction]
    ray = np.array([start, steps, firsts, gaps], float)
    collides = block_table().collides if stops is None else stops
    value, axis, distance = -1, -1, 0.0
    while distance < reach:
        x, y, z = int3(ray[VOXEL].tolist())
        chunk = chunk_at((0, x // CHUNK, y // CHUNK, z // CHUNK))
        if chunk is not None:
            value, axis, distance = walk(chunk, collides, ray, axis, distance, float(reach))
        if chunk is None or value >= 0:
            voxel = int3(ray[VOXEL].tolist())
            normal = int3(-s * (n == axis) for n, s in enumerate(steps))
            return Hit(voxel, normal, distance, None if chunk is None else value)
    return None


def water_level(chunk_at: ChunkSource, position: Float3, below: int) -> float | None:
    """The height of the surface of the still water that a point is in, or at most `below` above."""
    (x, y, z), level = int3(position), None
    for bottom in range((y - below) // CHUNK * CHUNK, y + _DEEPEST, CHUNK):
        if (chunk := chunk_at((0, x // CHUNK, bottom // CHUNK, z // CHUNK))) is None:
            break
        first = max(y - below - bottom, 0)
        column = chunk[x % CHUNK, first:, z % CHUNK]
        wet = materials(column) == block_table().water
        heights = np.arange(bottom + first, bottom + CHUNK)
        dry_above = np.flatnonzero(~wet & (heights >= y))
        end = dry_above[0] if len(dry_above) else len(wet)
        if len(tops := np.flatnonzero(wet[:end])):
            level = heights.item(tops[-1]) + 1 - (column.item(tops[-1]) >> 8 & 0xFF) / 256
        if len(dry_above):
            break
    return level


def is_water(world: ChunkSource, position: Float3) -> bool:
    return material_at(world, position) == block_table().water
