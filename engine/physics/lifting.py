"""Takes what has been cut off out of the world, with its leaves and plants, to make a piece."""

from collections.abc import Iterator

import numpy as np

from engine.content.table import LEAVES, PLANT, RIGID, WOOD, block_table
from engine.core.coords import CHUNK, Int3, Key, column_order, int3
from engine.core.jit import at, kernel
from engine.core.voxel import CHUNK_SHAPE, Array
from engine.physics.foliage import IN_DOUBT, Claim, claim_leaves, leaves_of
from engine.physics.parts import ABOVE, DIRECTIONS, move_voxels, row_bits
from engine.physics.rows import Model
from engine.physics.support import Part, joined_to, part_at, voxel_of, voxels_in
from engine.physics.surveys import (
    CELL,
    CELLS,
    Isolated,
    Space,
    Trial,
    beside,
    key_of,
)
from engine.physics.tallies import tally_of
from engine.physics.work import Work
from engine.storage.chunk import Chunk

_TREE_RADIUS = 8  # chunks
_NO_ROWS, _NO_CELLS = np.zeros(CHUNK**2, np.int64), np.zeros((CELLS,) * 3, bool)


@kernel
def _find_cargo(voxels: Array, roles: Array, leaves: Array, below: Array, rows: Array) -> bool:
    """Add to `rows` the leaves in some cells, and the plants that stand on what is in `rows`.

    `below` has the bits of the layer under this chunk, and gets those of its top layer. Returns
    whether the rows leave anything in the chunk.
    """
    left = 0
    for x in range(CHUNK):
        for y in range(CHUNK):
            row, cells = x * CHUNK + y, 0
            for k in range(CELLS):
                cells |= (0xFF * leaves[at(x // CELL), at(y // CELL), at(k)]) << (k * CELL)
            if cells:
                rows[row] |= cells & row_bits(voxels, roles, row, LEAVES)
            if below[x] & ~rows[row]:
                rows[row] |= below[x] & row_bits(voxels, roles, row, PLANT)
            below[x] = rows[row]
            left = left or row_bits(voxels, roles, row, 0xFF) & ~rows[row]
    return left != 0


def lift(trial: Trial, parts: list[Part], most_chunks: int) -> Work[Model]:
    """Take some rigid parts out, with all that they carry."""
    rows, claim = yield from leaves_of(trial, parts, most_chunks)
    return (yield from _take(trial, rows, claim))


def lift_leaves(trial: Trial, voxel: Int3, most_chunks: int) -> Work[Model]:
    """Take out the leaves around a voxel, if nothing holds them."""
    marks = np.zeros((CELLS,) * 3, np.uint16)
    marks[int3(n % CHUNK // CELL for n in voxel)] = IN_DOUBT
    claim = yield from claim_leaves(trial, {key_of(voxel): marks}, most_chunks)
    return (yield from _take(trial, {}, claim)) if claim.sure else {}


def _take(trial: Trial, rows: dict[Key, Array], claim: Claim) -> Work[Model]:
    """Move the voxels in `rows`, the claimed leaves and the plants on top, from a trial to a model.

    It goes up each column of chunks, since a plant may stand on the chunk below.
    """
    model, roles, leaves = {}, block_table().roles, claim.cells
    waiting = sorted({*rows, *leaves}, key=column_order, reverse=True)
    tops: dict[Key, Array] = {}  # the bits taken from the layer under a chunk
    while waiting:
        yield
        survey, above = trial.at(key := waiting.pop()), beside(key, ABOVE)
        if key in claim.emptied and not trial.at(above).roles & PLANT:  # it need not be decoded
            model[key] = Chunk(survey.chunk.encoded)
            trial.empty(key)
            continue
        voxels, bits = survey.voxels, rows.get(key, _NO_ROWS).copy()
        layer = tops.pop(key) if key in tops else np.zeros(CHUNK, np.int64)
        if not _find_cargo(voxels, roles, leaves.get(key, _NO_CELLS), layer, bits):
            model[key] = Chunk(survey.chunk.encoded)
            trial.empty(key)
        elif bits.any():
            rest, taken = voxels.copy(), np.zeros(CHUNK_SHAPE, np.uint32)
            move_voxels(bits, rest, taken)
            model[key] = Chunk(taken).compress()
            trial.put(key, rest)
        if layer.any() and trial.at(above).roles & PLANT:
            tops[above] = layer
            if waiting[-1:] != [above]:
                waiting.append(above)
    return model


def read_ahead(space: Space, start: Key, most_chunks: int) -> Iterator[None]:
    """Survey the tree that rises from a chunk, and all beside it. That is most of lifting it."""
    found, seen = [start], {start}
    for key in found:
        for direction in range(len(DIRECTIONS)):
            _, x, y, z = near = beside(key, direction)
            within = max(abs(x - start[1]), abs(z - start[3])) <= _TREE_RADIUS and y >= start[2] - 1
            if within and near not in seen and len(seen) < most_chunks:
                seen.add(near)
                if (survey := space.at(near)).roles & (WOOD | LEAVES):
                    found.append(near)
                    _ = survey.parts, survey.cell_leaf_kinds, tally_of(survey.chunk.encoded)
                yield


def split(model: Model, most_chunks: int) -> Work[list[Model]]:
    """A model's unconnected lumps. The largest comes last, with whatever no other carries."""
    trial, seen, wholes = Trial(Isolated(model)), set(), []
    for key in model:
        for label, kind in enumerate(trial.at(key).parts.kinds):
            if kind == RIGID and Part(key, label) not in seen:
                whole = yield from joined_to(trial, Part(key, label))
                seen.update(whole)
                wholes.append((voxels_in(trial, whole), voxel_of(trial, whole[0])))
    models = []
    for _, voxel in sorted(wholes)[:-1]:
        start = part_at(trial, voxel)  # lifting has changed the labels
        assert start
        models.append((yield from lift(trial, (yield from joined_to(trial, start)), most_chunks)))
    rest = {key: trial.at(key).chunk.compress() for key in model if trial.at(key).roles}
    return [*models, rest] if rest else models
