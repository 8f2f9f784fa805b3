"""Plants and leaves that have lost what held them. Plants vanish, and leaves are listed to fall."""

from collections.abc import Iterable

import numpy as np

from engine.content.table import LEAVES, PLANT, SOLID, block_table
from engine.core.coords import CHUNK, Int3, Key, chunk_origin, column_order, shifted
from engine.core.jit import at, kernel
from engine.core.voxel import AIR, Array, materials
from engine.physics.foliage import IN_DOUBT, claim_leaves
from engine.physics.parts import ABOVE, BELOW, DIRECTIONS
from engine.physics.surveys import (
    CELL,
    CELLS,
    Space,
    Survey,
    Surveys,
    Trial,
    beside,
    is_inside,
)
from engine.physics.work import Work, finish

_ALL_IN_DOUBT = np.full((CELLS,) * 3, IN_DOUBT, np.uint16)
_NO_CELLS = np.zeros((CELLS,) * 3, bool)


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


def uproot_plants(trial: Trial, keys: Iterable[Key]) -> None:
    """Remove the plants that have lost their ground in, or on top of, these chunks."""
    roles = block_table().roles
    waiting = {each for key in keys for each in (key, beside(key, ABOVE))}

    def footing(space: Space, key: Key) -> Array:
        """bool [32, 32]: where a plant can stand on a chunk's top layer."""
        return roles[materials(space.at(key).voxels[:, -1])] & (SOLID | PLANT) != 0

    for key in sorted(waiting, key=lambda key: key[2]):
        while trial.at(key).roles & PLANT:
            bare = np.zeros((CHUNK, CHUNK), bool)
            if (below := beside(key, BELOW)) in trial.changes:
                bare = footing(trial.base, below) & ~footing(trial, below)
            old, new = trial.base.at(key).voxels, trial.at(key).voxels.copy()
            if not _uproot(old, new, roles, bare):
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
    in_doubt = dict.fromkeys(strays, _ALL_IN_DOUBT)
    strays_before = finish(claim_leaves(trial.base, in_doubt, most_chunks)).cells
    voxels = []
    for key in marks.keys() & strays.keys():
        had_leaves = trial.base.at(key).cell_roles & LEAVES != 0
        voxels += _corners(key, strays[key] & ~strays_before.get(key, _NO_CELLS) & had_leaves)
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
        generated = Survey(key, world.generated(key)).cell_roles & LEAVES != 0
        voxels += _corners(key, claim.cells[key] & generated)
    return voxels


def _corners(key: Key, cells: Array) -> list[Int3]:
    """The first voxel of each chosen cell of a chunk. `cells` is bool [4, 4, 4]."""
    return [shifted(chunk_origin(key), cell, CELL) for cell in np.argwhere(cells).tolist()]


def _within_a_cell(key: Key, lo: Int3, hi: Int3) -> list[Key]:
    """A chunk, and those of its neighbours that are within one cell of a box in it."""
    return [
        beside(key, direction)
        for direction, toward in enumerate(DIRECTIONS)
        if all(
            not way or (b > CHUNK - CELL if way > 0 else a < CELL)
            for way, a, b in zip(toward, lo, hi, strict=True)
        )
    ]
