"""What a piece looks like, at the level of detail that it is meshed at."""

from collections.abc import Iterator

import numpy as np

from engine.content.table import FILLED, FLAGS, FROM_AFAR, RIGID, SOLID, block_table
from engine.core.coords import CHUNK, PADDED, Int3, Key, chunk_origin, shifted, split_box
from engine.core.faces import FaceLooks
from engine.core.jit import at, inline, kernel, signed
from engine.core.voxel import CHUNK_SHAPE, Array, dense
from engine.physics.parts import next_stretch, stretches
from engine.physics.rows import Model

MOST_LEVEL = 5


def first_chunk(model: Model) -> Key:
    """The low corner of its chunks, from which its cells are counted at every level."""
    _, x, y, z = map(min, zip(*model, strict=True))
    return 0, x, y, z


def _key_at(level: int, key: Key, first: Key) -> Key:
    return (
        level,
        (key[1] - first[1]) >> level,
        (key[2] - first[2]) >> level,
        (key[3] - first[3]) >> level,
    )


def level_for(model: Model, most_chunks: int) -> int:
    """The finest level at which it has no more than so many chunks."""
    first = first_chunk(model)
    levels = (
        n
        for n in range(MOST_LEVEL)
        if len({_key_at(n, key, first) for key in model}) <= most_chunks
    )
    return next(levels, MOST_LEVEL)


@inline
def _keep_outermost(faces: Array, axis: int, low: int, high: int, look: int) -> None:
    """Offer a look, which lies from `low` to `high` along an axis, to the two faces across it."""
    faces[2 * axis] = max(faces[2 * axis], ((high + 1) << 16) | look)
    faces[2 * axis + 1] = max(faces[2 * axis + 1], ((CHUNK - low) << 16) | look)


@kernel
def _shrink(
    voxels: Array, roles: Array, traits: Array, level: int, corner: Int3, looks: Array, outer: Array
) -> None:
    """A cell shows if anything solid is in it, so that thin parts stay.

    Rigid looks win, and glass gives way to the rest of them. `outer` is int32 [32, 32, 32, face]:
    the look of each cell's outermost opaque, rigid voxel, and above that how far out it lies.
    """
    for row in range(CHUNK**2):
        steps, x, y = stretches(voxels, row), row >> 5, row & 31
        i, j = at(corner[0] + (x >> level)), at(corner[1] + (y >> level))
        while steps:
            start, end, steps = next_stretch(steps)
            look = signed(voxels[at(x), at(y), at(start)] & 0xFFFF)
            role, stand_in = roles[at(look & 0xFF)], signed(traits[FROM_AFAR, at(look & 0xFF)])
            if not role & SOLID:
                continue
            look = look if stand_in == look & 0xFF else stand_in
            opaque = role & RIGID and traits[FLAGS, at(stand_in)] & FILLED
            for k in range(corner[2] + (start >> level), corner[2] + ((end - 1) >> level) + 1):
                faces = outer[i, j, at(k)]
                if opaque:
                    _keep_outermost(faces, 0, x, x, look)
                    _keep_outermost(faces, 1, y, y, look)
                    _keep_outermost(faces, 2, start, end - 1, look)
                if opaque or not looks[i, j, at(k)] or (role & RIGID and not faces[0]):
                    looks[i, j, at(k)] = look


def _differing_faces(looks: Array, outer: Array) -> FaceLooks | None:
    cells = np.flatnonzero(outer[..., 0])
    faces = outer.reshape(-1, 6)[cells].astype(np.uint16)
    differs = (faces != looks.take(cells)[:, None]).any(axis=1)
    if not differs.any():
        return None
    places = np.add(np.unravel_index(cells[differs], CHUNK_SHAPE), 1)
    return FaceLooks(np.ravel_multi_index(tuple(places), (PADDED,) * 3), faces[differs])


def shrunk(model: Model, first: Key, level: int) -> dict[Key, tuple[Array, FaceLooks | None]]:
    """Its uint16 looks in chunks of a level, and the faces that show other looks."""
    if level == 0:
        return {
            _key_at(0, key, first): (chunk.words(key).astype(np.uint16), None)
            for key, chunk in model.items()
        }
    within: dict[Key, list[Key]] = {}
    for key in model:
        within.setdefault(_key_at(level, key, first), []).append(key)
    table, chunks, outer = block_table(), {}, np.empty((*CHUNK_SHAPE, 6), np.int32)
    for place, keys in within.items():
        looks = np.zeros(CHUNK_SHAPE, np.uint16)
        outer.fill(0)
        for key in keys:
            x, y, z = (((key[n] - first[n]) * CHUNK >> level) % CHUNK for n in (1, 2, 3))
            voxels = dense(model[key].words(key))
            _shrink(voxels, table.roles, table.traits, level, (x, y, z), looks, outer)
        chunks[place] = looks, _differing_faces(looks, outer)
    return chunks


def padded_chunks(model: Model, level: int) -> Iterator[tuple[Key, Array, FaceLooks | None]]:
    """Each chunk's looks, with one cell all round, and the faces that show other looks."""
    chunks = shrunk(model, first_chunk(model), level)
    for key in sorted(chunks):
        padded, lo = np.zeros((PADDED,) * 3, np.uint16), shifted(chunk_origin(key), (-1, -1, -1))
        for near, inside, outside in split_box(lo, shifted(lo, padded.shape), level):
            if near in chunks:
                padded[outside] = chunks[near][0][inside]
        yield key, padded, chunks[key][1]
