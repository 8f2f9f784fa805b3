"""Takes what has been cut off out of a volume, with its leaves and plants, to make a piece."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from engine.content.table import LEAVES, PLANT, RIGID, SOLID, WOOD, block_table
from engine.core.coords import CHUNK, Int3, Key, chunk_origin, column_order, int3, shifted
from engine.core.jit import at, kernel, lowest_bit
from engine.core.voxel import AIR, CHUNK_SHAPE, Array, materials
from engine.physics.foliage import IN_DOUBT, OUR_WOOD, OURS, Claim, claim_leaves
from engine.physics.parts import ABOVE, BELOW, DIRECTIONS, row_bits
from engine.physics.rows import Model
from engine.physics.support import Part, Work, finish, joined_to, key_of, part_at, voxel_of
from engine.physics.surveys import (
    CELL,
    CELLS,
    Alone,
    Survey,
    Surveys,
    Trial,
    Volume,
    beside,
    cell_roles_of,
    is_inside,
)
from engine.physics.tallies import tally_of
from engine.storage.chunk import Chunk

_TREE_RADIUS = 8  # chunks
_MARKS = np.array([OURS * bool(n) | OUR_WOOD * bool(n & WOOD) for n in range(256)], np.uint16)
_ALL_IN_DOUBT = np.full((CELLS,) * 3, IN_DOUBT, np.uint16)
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


@kernel
def move_rows(rows: Array, source: Array, target: Array) -> None:
    """Move the voxels whose bits are set from one chunk to another."""
    for row in range(CHUNK**2):
        bits, x, y = rows[row], at(row >> 5), at(row & 31)
        while bits:
            z = at(lowest_bit(bits))
            target[x, y, z], source[x, y, z], bits = source[x, y, z], AIR, bits & (bits - 1)


@kernel
def _uproot(old: Array, new: Array, roles: Array, bare: Array) -> bool:
    """Remove from `new` the plants that have lost what they stood on. True if there were any.

    `bare` is bool [32, 32]: where the layer under this chunk has lost that.
    """
    found = False
    for x in range(CHUNK):
        for z in range(CHUNK):
            gone = bare[x, z]
            for y in range(CHUNK):
                if gone and roles[at(new[x, y, z] & 0xFF)] & PLANT:
                    new[x, y, z], found = AIR, True
                was, now = roles[at(old[x, y, z] & 0xFF)], roles[at(new[x, y, z] & 0xFF)]
                gone = was & (SOLID | PLANT) != 0 and now & (SOLID | PLANT) == 0
    return found


def lift(trial: Trial, parts: list[Part], most_chunks: int) -> Work[Model]:
    """Take some rigid parts out, with all that they carry."""
    rows, claim = yield from leaves_of(trial, parts, most_chunks)
    return (yield from _take(trial, rows, claim))


def leaves_of(
    volume: Volume, parts: list[Part], most_chunks: int
) -> Work[tuple[dict[Key, Array], Claim]]:
    """The bits of some rigid parts' voxels, by chunk; and the leaves that are theirs."""
    labels = defaultdict(list)
    for key, label in parts:
        labels[key].append(label)
    rows, marks, staying = {}, {}, {}
    for key, listed in labels.items():
        rows[key] = volume.at(key).parts.rows(listed)
        marks[key], staying[key] = _divide_cells(volume.at(key), rows[key])
        yield
    return rows, (yield from claim_leaves(volume, marks, most_chunks, staying))


def _divide_cells(survey: Survey, rows: Array) -> tuple[Array, Array]:
    """The cells of a chunk that have the voxels in `rows`, as marks; and the roles of the rest."""
    ours, staying = (cell_roles_of(survey.voxels, bits) for bits in (rows, ~rows))
    return _MARKS[ours], staying


def lift_leaves(trial: Trial, voxel: Int3, most_chunks: int) -> Work[Model]:
    """Take out the leaves around a voxel, if nothing holds them."""
    marks = np.zeros((CELLS,) * 3, np.uint16)
    marks[int3(n % CHUNK // CELL for n in voxel)] = IN_DOUBT
    claim = yield from claim_leaves(trial, {key_of(voxel): marks}, most_chunks)
    return (yield from _take(trial, {}, claim)) if claim.sure else {}


def _take(trial: Trial, rows: dict[Key, Array], claim: Claim) -> Work[Model]:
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
            move_rows(bits, rest, taken)
            model[key] = Chunk(taken).compress()
            trial.put(key, rest)
        if layer.any() and trial.at(above).roles & PLANT:
            tops[above] = layer
            waiting += [above] * (waiting[-1:] != [above])
    return model


def read_ahead(volume: Volume, start: Key, most_chunks: int) -> Iterator[None]:
    """Survey the tree that rises from a chunk, and all beside it. That is most of lifting it."""
    found, seen = [start], {start}
    for key in found:
        for direction in range(len(DIRECTIONS)):
            _, x, y, z = near = beside(key, direction)
            within = max(abs(x - start[1]), abs(z - start[3])) <= _TREE_RADIUS and y >= start[2] - 1
            if within and near not in seen and len(seen) < most_chunks:
                seen.add(near)
                if (survey := volume.at(near)).roles & (WOOD | LEAVES):
                    found.append(near)
                    _ = survey.parts, survey.cell_leaf_kinds, tally_of(survey.chunk.encoded)
                yield


def split(model: Model, most_chunks: int) -> Work[list[Model]]:
    """A model's separate wholes. The largest comes last, and keeps whatever nothing else holds."""
    trial, seen, wholes = Trial(Alone(model)), set(), []
    for key in model:
        for label, kind in enumerate(trial.at(key).parts.kinds):
            if kind == RIGID and Part(key, label) not in seen:
                whole = yield from joined_to(trial, Part(key, label))
                seen.update(whole)
                volume = sum(trial.at(at).parts.volumes[n] for at, n in whole)
                wholes.append((volume, voxel_of(trial, whole[0])))
    models = []
    for _, voxel in sorted(wholes)[:-1]:
        start = part_at(trial, voxel)  # lifting has changed the labels
        assert start
        models.append((yield from lift(trial, (yield from joined_to(trial, start)), most_chunks)))
    rest = {key: trial.at(key).chunk.compress() for key in model if trial.at(key).roles}
    return [*models, rest] if rest else models


def uproot_plants(trial: Trial, keys: Iterable[Key]) -> None:
    """Remove the plants that have lost their ground in, or on top of, these chunks."""
    roles, waiting = (
        block_table().roles,
        {each for key in keys for each in (key, beside(key, ABOVE))},
    )

    def stands(volume: Volume, key: Key) -> Array:
        return roles[materials(volume.at(key).voxels[:, -1])] & (SOLID | PLANT) != 0

    for key in sorted(waiting, key=lambda key: key[2]):
        while trial.at(key).roles & PLANT:
            bare = np.zeros((CHUNK, CHUNK), bool)
            if (below := beside(key, BELOW)) in trial.changed:
                bare = stands(trial.base, below) & ~stands(trial, below)
            if not _uproot(
                trial.base.at(key).voxels, new := trial.at(key).voxels.copy(), roles, bare
            ):
                break
            trial.put(key, new)
            key = beside(key, ABOVE)


def stray_leaves(trial: Trial, keys: Iterable[Key], most_chunks: int) -> list[Int3]:
    """The corner of each cell of leaves near these chunks that was held before, and is not now."""
    near = {
        each
        for key in keys
        for each in _within_a_cell(key, trial.changes[key].lo, trial.changes[key].hi)
    }
    marks = {
        key: _ALL_IN_DOUBT
        for key in sorted(near)
        if not trial.is_bedrock(key) and trial.at(key).roles & LEAVES
    }
    if not marks:
        return []
    claim = finish(claim_leaves(trial, marks, most_chunks))
    if not ((strays := claim.cells) and claim.sure):
        return []
    earlier = finish(
        claim_leaves(trial.base, dict.fromkeys(strays, _ALL_IN_DOUBT), most_chunks)
    ).cells
    voxels = []
    for key in marks.keys() & strays.keys():
        cells = (
            strays[key]
            & ~earlier.get(key, _NO_CELLS)
            & (trial.base.at(key).cell_roles & LEAVES != 0)
        )
        voxels += [shifted(chunk_origin(key), cell, CELL) for cell in np.argwhere(cells).tolist()]
    return sorted(voxels)


def orphaned_leaves(
    world: Surveys, trial: Trial, keys: Iterable[Key], most_chunks: int
) -> Work[list[Int3]]:
    """The corner of each cell of generated leaves, in or beside these chunks, that nothing holds.

    A generated crown has outlying clumps, which would be left in the sky when its tree had gone.
    """
    marks, near = {}, {beside(key, n) for key in keys for n in range(len(DIRECTIONS))}
    for key in sorted(filter(is_inside, near), key=column_order):
        if not trial.is_bedrock(key) and trial.at(key).roles & LEAVES:
            marks[key] = _ALL_IN_DOUBT
        yield
    if not marks or not (claim := (yield from claim_leaves(trial, marks, most_chunks))).sure:
        return []
    voxels = []
    for key in sorted(marks.keys() & claim.cells.keys()):
        cells = claim.cells[key] & (Survey(key, world.generated(key)).cell_roles & LEAVES != 0)
        voxels += [shifted(chunk_origin(key), cell, CELL) for cell in np.argwhere(cells).tolist()]
    return voxels


def _within_a_cell(key: Key, lo: Int3, hi: Int3) -> list[Key]:
    """The chunks that have a cell in or beside a box within one."""
    return [
        beside(key, direction)
        for direction, toward in enumerate(DIRECTIONS)
        if all(
            not way or (b > CHUNK - CELL if way > 0 else a < CELL)
            for way, a, b in zip(toward, lo, hi, strict=True)
        )
    ]
