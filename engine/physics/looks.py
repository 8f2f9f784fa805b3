"""What a piece looks like, at the level of detail that it is meshed at."""

from collections.abc import Iterator

import numpy as np

from engine.content.table import FROM_AFAR, RIGID, SOLID, block_table
from engine.core.coords import CHUNK, PADDED, Int3, Key, chunk_origin, shifted, split_box
from engine.core.jit import at, kernel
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


@kernel
def _shrink(
    voxels: Array, roles: Array, far: Array, level: int, corner: Int3, looks: Array
) -> None:
    """A cell shows if anything solid is in it, so that thin parts stay. Rigid looks win."""
    for row in range(CHUNK**2):
        steps, x, y = stretches(voxels, row), row >> 5, row & 31
        cells = looks[at(corner[0] + (x >> level)), at(corner[1] + (y >> level))]
        while steps:
            start, end, steps = next_stretch(steps)
            look = voxels[at(x), at(y), at(start)] & 0xFFFF
            role, stand_in = roles[at(look & 0xFF)], far[at(look & 0xFF)]
            for k in range(corner[2] + (start >> level), corner[2] + ((end - 1) >> level) + 1):
                if role & RIGID or (role & SOLID and not cells[at(k)]):
                    cells[at(k)] = look if stand_in == look & 0xFF else stand_in


def shrunk(model: Model, first: Key, level: int) -> dict[Key, Array]:
    """Its uint16 looks in chunks of a level."""
    table, chunks = block_table(), {}
    for key, chunk in model.items():
        place, voxels = _key_at(level, key, first), chunk.words(key)
        if level == 0:
            chunks[place] = voxels.astype(np.uint16)
            continue
        if place not in chunks:
            chunks[place] = np.zeros(CHUNK_SHAPE, np.uint16)
        x, y, z = (((key[n] - first[n]) * CHUNK >> level) % CHUNK for n in (1, 2, 3))
        _shrink(
            dense(voxels), table.roles, table.traits[FROM_AFAR], level, (x, y, z), chunks[place]
        )
    return chunks


def padded_chunks(model: Model, level: int) -> Iterator[tuple[Key, Array]]:
    """Each chunk's looks, with one cell all round."""
    chunks = shrunk(model, first_chunk(model), level)
    for key in sorted(chunks):
        padded, lo = np.zeros((PADDED,) * 3, np.uint16), shifted(chunk_origin(key), (-1, -1, -1))
        for near, inside, outside in split_box(lo, shifted(lo, padded.shape), level):
            if near in chunks:
                padded[outside] = chunks[near][inside]
        yield key, padded
