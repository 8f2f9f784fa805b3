"""Which triangles belong together, and which of those pieces enclose a volume."""

import numpy as np

from engine.core.jit import kernel
from engine.core.sets import join, root_of
from engine.core.voxel import Array

OPEN, ORIENTED, UNORIENTED = 0, 1, 128  # what crossing a triangle adds to a winding number
_MOST_WALLS = 1 << 16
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


def pieces_of(corners: Array, areas: Array) -> tuple[Array, Array]:
    """Each triangle's piece, and whether that is OPEN, ORIENTED or UNORIENTED.

    Vertices are welded first, as files split them along the seams of textures.
    """
    keys = np.zeros(3 * len(corners), np.int64)
    for axis in range(3):
        keys <<= 21
        keys |= np.rint(corners[..., axis].ravel() * _WELD_STEPS).astype(np.int32)
    faces = ranks(keys).reshape(-1, 3)
    del keys
    whole = np.flatnonzero((faces != np.roll(faces, -1, axis=1)).all(axis=1))  # not collapsed
    pieces, kinds = np.arange(len(faces), dtype=np.int32), np.full(len(faces), OPEN, np.uint8)

    def classify(chosen: Array) -> None:
        own, kinds[chosen] = _classified(faces[chosen])
        pieces[chosen] = chosen[own]

    classify(whole)
    # A solid can hide behind faces that are there twice, and behind walls between its rooms.
    low, middle, high = np.sort(faces[whole], axis=1).T
    alike = ranks(_pair_keys(ranks(_pair_keys(low, middle)), high))
    lone = np.bincount(pieces[whole], np.bincount(alike)[alike] == 1, len(faces))
    doubtful = (kinds[whole] == OPEN) | (lone[pieces[whole]] == 0)
    once = whole[doubtful][np.sort(np.unique(alike[doubtful], return_index=True)[1])]
    if len(once) < doubtful.sum():
        kinds[whole[doubtful]] = OPEN
        classify(once)
    unclosed = once[kinds[once] == OPEN]
    if (walls := _inner_walls(faces[unclosed], pieces[unclosed], areas[unclosed])).any():
        classify(unclosed[~walls])
    return pieces, kinds


def _pair_keys(ones: Array, others: Array) -> Array:
    return (ones.astype(np.int64) << 32) | others


def edge_numbers(faces: Array) -> Array:
    """For each side of each triangle. Those that join the same two vertices have one number."""
    ends = np.roll(faces, -1, axis=1)
    return ranks(_pair_keys(np.minimum(faces, ends), np.maximum(faces, ends)).ravel())


def _classified(faces: Array) -> tuple[Array, Array]:
    """A piece is closed if each of its edges has an even number of its triangles.

    Pieces are not joined across an edge with an odd number, so a closed body stays closed when a
    sheet is attached to it.
    """
    edges, owners = edge_numbers(faces), np.arange(len(faces), dtype=np.int32).repeat(3)
    even = (np.bincount(edges) % 2 == 0)[edges]
    an_owner = np.zeros(len(edges), np.int32)
    an_owner[edges] = owners
    pieces = components(len(faces), owners[even], an_owner[edges[even]])

    sides = ranks(_pair_keys(pieces[owners], edges))
    uses = np.bincount(sides)
    forwards = np.bincount(sides, (faces < np.roll(faces, -1, axis=1)).ravel())
    kinds = np.full(len(faces), ORIENTED, np.uint8)
    kinds[pieces[owners[(uses != 2 * forwards)[sides]]]] = UNORIENTED
    kinds[pieces[owners[(uses % 2 == 1)[sides]]]] = OPEN
    return pieces, kinds[pieces]


def _inner_walls(faces: Array, pieces: Array, areas: Array) -> Array:
    """The triangles of open pieces whose whole rim lies along others, the smallest first."""
    edges, owners = edge_numbers(faces), pieces.repeat(3)
    uses = np.bincount(edges)
    on_rim = (uses % 2 == 1)[edges] & ~np.isin(owners, owners[(uses == 1)[edges]])
    order = owners[on_rim].argsort(kind="stable")
    candidates, starts = np.unique(owners[on_rim][order], return_index=True)
    rims, walls = np.split(edges[on_rim][order], starts[1:]), []
    for n in np.bincount(pieces, areas)[candidates].argsort()[:_MOST_WALLS].tolist():
        if (uses[rims[n]] % 2 == 1).all() and (uses[rims[n]] > 1).all():
            uses[rims[n]] -= 1
            walls.append(candidates[n])
    return np.isin(pieces, walls)


def welded(corners: Array) -> Array:
    """The corners, moved to the points at which `pieces_of` takes them to meet."""
    return np.rint(corners * _WELD_STEPS) / np.float32(_WELD_STEPS)
