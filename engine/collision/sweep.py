"""Moves a box through the voxel grid, one axis at a time, testing every layer that it enters."""

import math
from collections.abc import Sequence

from engine.collision.probes import solid_layers
from engine.collision.ray import ChunkSource
from engine.content.table import block_table
from engine.core.coords import CHUNK, WORLD_HI, Int3, int3, split_box
from engine.core.voxel import is_uniform

_SKIN = 1e-4  # a box that touches a voxel's face is not in that voxel


def covered_voxels(lo: Sequence[float], hi: Sequence[float]) -> tuple[Int3, Int3]:
    return int3(a + _SKIN for a in lo), int3(math.ceil(b - _SKIN) for b in hi)


def blocked_layers(chunk_at: ChunkSource, lo: Int3, hi: Int3, axis: int) -> list[int]:
    """The first and last blocked layer in each chunk of a box. What is not loaded blocks."""
    collides, layers = block_table().collides, []
    for key, (x, y, z), _ in split_box(lo, hi):
        chunk, part = chunk_at(key), (x, y, z)[axis]
        first, last = part.start, part.stop - 1
        if chunk is not None and not is_uniform(chunk):
            box = x.start, y.start, z.start, x.stop, y.stop, z.stop
            first, last = solid_layers(chunk, collides, axis, *box)
        elif chunk is not None and not collides[chunk.item(0) & 0xFF]:
            continue
        if first <= last:
            layers += [key[1 + axis] * CHUNK + first, key[1 + axis] * CHUNK + last]
    return layers


def sweep(
    chunk_at: ChunkSource, lo: Sequence[float], hi: Sequence[float], axis: int, distance: float
) -> float:
    """How much of `distance` a box can move along an axis.

    Voxels that the box is already in do not hold it, so a character can always leave them.
    """
    edge = WORLD_HI[axis]
    distance = min(max(distance, min(0, -edge - lo[axis])), max(0, edge - hi[axis]))
    first, last = map(list, covered_voxels(lo, hi))
    if distance > 0:
        ahead = range(last[axis], math.ceil(hi[axis] + distance - _SKIN))
        slabs = [ahead[n : n + CHUNK] for n in range(0, len(ahead), CHUNK)]
    else:
        ahead = range(math.floor(lo[axis] + distance + _SKIN), first[axis])
        slabs = [ahead[max(0, n - CHUNK) : n] for n in range(len(ahead), 0, -CHUNK)]
    for slab in slabs:
        first[axis], last[axis] = slab.start, slab.stop
        if layers := blocked_layers(chunk_at, int3(first), int3(last), axis):
            return min(layers) - hi[axis] if distance > 0 else max(layers) + 1 - lo[axis]
    return distance
