"""Which triangles belong together, and which of those pieces enclose a volume."""

import numpy as np

from engine.core.jit import kernel
from engine.core.sets import join, root_of
from engine.core.voxel import Array

OPEN, ORIENTED, UNORIENTED = 0, 1, 128  # what crossing a triangle adds to a winding number
_WELD_STEPS = 1 << 20  # across the mesh


@kernel
def _join_all(parents: Array, ones: Array, others: Array) -> None:
    for n in range(len(ones)):
        join(parents, ones[n], others[n])
    for n in range(len(parents)):
        parents[n] = root_of(parents, n)


def components(count: int, ones: Array, others: Array) -> Array:
    """For each of some things, the lowest one that a chain of pairs links it to."""
    parents = np.arange(count, dtype=np.int32)
    _join_all(parents, *(np.ascontiguousarray(each, np.int32) for each in (ones, others)))
    return parents


def ranks(keys: Array) -> Array:
    """Equal keys get equal int32 numbers, counting from 0. Leaner than `np.unique`."""
    order, numbers = keys.argsort(), np.zeros(len(keys), np.int32)
    keys = keys[order]
    numbers[order[1:]] = (keys[1:] != keys[:-1]).cumsum(dtype=np.int32)
    return numbers


def pieces_of(corners: Array) -> tuple[Array, Array]:
    """Each triangle's piece, and whether that is OPEN, ORIENTED or UNORIENTED.

    Vertices are welded first, as files split them along the seams of textures. A piece is closed
    if each of its edges has an even number of its triangles. Pieces are not joined across an edge
    with an odd number, so a closed body stays closed when a sheet is attached to it.
    """
    keys = np.zeros(3 * len(corners), np.int64)
    for axis in range(3):
        keys <<= 21
        keys |= np.rint(corners[..., axis].ravel() * _WELD_STEPS).astype(np.int32)
    starts = ranks(keys).reshape(-1, 3)
    ends = np.roll(starts, -1, axis=1)
    whole = (starts != ends).all(axis=1)  # the others have collapsed to a line or a point
    starts, ends = starts[whole].ravel(), ends[whole].ravel()
    owners = np.flatnonzero(whole).astype(np.int32).repeat(3)
    edges = ranks((np.minimum(starts, ends).astype(np.int64) << 32) | np.maximum(starts, ends))
    even = (np.bincount(edges) % 2 == 0)[edges]
    an_owner = np.zeros(len(edges), np.int32)
    an_owner[edges] = owners
    pieces = components(len(corners), owners[even], an_owner[edges[even]])

    sides = ranks((pieces[owners].astype(np.int64) << 32) | edges)
    uses, forwards = np.bincount(sides), np.bincount(sides, starts < ends)
    kinds = np.full(len(corners), ORIENTED, np.uint8)
    kinds[pieces[owners[(uses != 2 * forwards)[sides]]]] = UNORIENTED
    kinds[pieces[owners[(uses % 2 == 1)[sides]]]] = OPEN
    return pieces, np.where(whole, kinds[pieces], OPEN).astype(np.uint8)


def welded(corners: Array) -> Array:
    """The corners, moved to the points at which `pieces_of` takes them to meet."""
    return np.rint(corners * _WELD_STEPS) / np.float32(_WELD_STEPS)
