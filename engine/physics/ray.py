"""An exact ray cast through the voxel grid."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.voxels.coords import CHUNK, Float3, Int3, Key, int3
from engine.voxels.table import block_table
from engine.voxels.voxel import Array, is_uniform, materials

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


def _voxels_along(origin: Array, direction: Array, reach: float) -> tuple[Array, Array, Array]:
    """Each voxel that a ray enters, the step by which it does, and the distance at which."""
    start = np.floor(origin).astype(np.int64)
    crossings, axes = [], []
    for axis in np.flatnonzero(np.abs(direction) > 1e-12):
        speed, inside = abs(direction[axis]), origin[axis] - start[axis]
        first = 1 - inside if direction[axis] > 0 else inside
        crossings.append(np.arange(first, reach * speed) / speed)
        axes.append(np.full(len(crossings[-1]), axis))
    distances = np.concatenate(crossings)
    order = distances.argsort(kind="stable")
    steps = np.diag(np.sign(direction).astype(np.int64))[np.concatenate(axes)[order]]
    return start + steps.cumsum(axis=0), steps, distances[order]


def cast_ray(chunk_at: ChunkSource, origin: Float3, direction: Float3, reach: float) -> Hit | None:
    """The first solid voxel that a ray of unit direction enters within `reach` voxels."""
    voxels, steps, distances = _voxels_along(np.array(origin), np.array(direction), reach)
    if len(voxels) == 0:
        return None
    chunks, inside = voxels // CHUNK, voxels % CHUNK
    starts = [0, *(np.flatnonzero((chunks[1:] != chunks[:-1]).any(axis=1)) + 1).tolist()]
    collides = block_table().collides
    for first, end in zip(starts, [*starts[1:], len(voxels)], strict=True):
        x, y, z = chunks[first].tolist()
        chunk, value = chunk_at((0, x, y, z)), None
        if chunk is not None:
            if is_uniform(chunk) and not collides[chunk[0, 0, 0] & 0xFF]:
                continue
            values = chunk[tuple(inside[first:end].T)]
            solid = collides[materials(values)]
            if not solid.any():
                continue
            first, value = first + int(solid.argmax()), int(values[solid.argmax()])
        return Hit(int3(voxels[first]), int3(-steps[first]), float(distances[first]), value)
    return None
