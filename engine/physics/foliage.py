"""Whose leaves are whose. Leaves bear no load, and go with whatever holds them.

Claims spread through the leaves from all that could hold them, in cells of 16 cm, and each cell
goes to the first to arrive. Wood's claim spreads fastest, so a tree keeps the boughs that brush a
hillside, and two crowns that touch part half way between their branches. A claim keeps to the kind
of leaves that it starts in, until no claim can go farther, so an oak takes no needles from a pine.

A wood may be all one canopy, so chunks are read only while something in them could still matter.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.content.table import LEAVES, LOOSE, RIGID, WOOD
from engine.core.coords import Key, column_order
from engine.core.jit import helper, kernel
from engine.core.voxel import Array
from engine.physics.support import Part
from engine.physics.surveys import CELLS, Space, Survey, cell_roles_of
from engine.physics.work import Work

# Bits of a cell, beside the roles LEAVES, RIGID, LOOSE and WOOD of what stays where it is.
OURS, OUR_WOOD = 1 << 8, 1 << 9  # it has voxels of the piece that is being lifted
IN_DOUBT = 1 << 10  # its leaves are ours if nothing holds them
_UNREAD, _WANTED, _TAKEN, _BORDER = (1 << n for n in range(11, 15))

# A cell's claim is one of these, or 0 for none. A positive one stands for a tree that may be in an
# unread chunk, and is the index of the cell beside that chunk where it started.
_STAYS, _GOES = -1, -2
_WOOD_PACE = 3
_MOST_ROUNDS = 24
_KINDS_SHIFT, _ANY_KIND = 16, 0xFF << 16  # above those bits, a cell has its `leaf_kinds`
# By the roles of the voxels of ours in a cell: its marks.
_MARKS = np.array([OURS * bool(n) | OUR_WOOD * bool(n & WOOD) for n in range(256)], np.uint16)


class Claim(NamedTuple):
    cells: dict[Key, Array]  # bool [4, 4, 4]: those whose leaves go
    emptied: set[Key]  # the chunks in which nothing stays
    sure: bool  # or else too much would have had to be read
    shared: bool  # whether they touch leaves that stay


@helper
def _want_around(cells: Array, around: Array, cell: int) -> None:
    for offset in around:
        cells[cell + offset] |= _WANTED * (cells[cell + offset] & _UNREAD != 0)


@helper
def _advance(cells: Array, around: Array, claims: Array, queue: Array, span: Array) -> None:
    """Move a front on by one cell: the `span` of a queue of (cell, claim, kinds of leaves)."""
    first, end = span[0], span[1]
    span[0] = end
    for n in range(first, end):
        cell, claim, kinds = queue[n, 0], queue[n, 1], queue[n, 2]
        for offset in around:
            other = cell + offset
            if cells[other] & LEAVES and cells[other] & kinds and not claims[other]:
                claims[other], queue[span[1], 0], queue[span[1], 1] = claim, other, claim
                queue[span[1], 2] = kinds & cells[other]
                span[1] += 1
            elif claim == _GOES and claims[other] > 0:
                _want_around(cells, around, claims[other])
            elif claim == _GOES and cells[other] & _UNREAD:
                cells[other] |= _WANTED
            elif claim == _GOES and claims[other] == _STAYS:
                cells[other] |= _BORDER


@helper
def _start(cells: Array, claims: Array, queue: Array, span: Array, cell: int, claim: int) -> None:
    if cells[cell] & LEAVES and not claims[cell]:
        claims[cell] = claim
    queue[span[1], 0], queue[span[1], 1] = cell, claim
    queue[span[1], 2] = cells[cell] & _ANY_KIND or _ANY_KIND
    span[1] += 1


@helper
def _advance_all(cells: Array, around: Array, claims: Array, queues: Array, spans: Array) -> None:
    """Until no front can move. Then again across kinds, for as long as that gains any leaves."""
    while True:
        while spans[0, 0] < spans[0, 1] or spans[1, 0] < spans[1, 1]:
            for _ in range(_WOOD_PACE):
                _advance(cells, around, claims, queues[0], spans[0])
            _advance(cells, around, claims, queues[1], spans[1])
        crossed = False
        for cell in range(len(cells)):
            if cells[cell] & LEAVES and not claims[cell]:
                for offset in around:
                    if claims[cell + offset] and not claims[cell]:
                        _start(cells, claims, queues[0], spans[0], cell, claims[cell + offset])
                        crossed = True
        if not crossed:
            return


@kernel
def _spread(cells: Array, around: Array, claims: Array, queues: Array, spans: Array) -> None:
    """Mark the leaves that go as _TAKEN, and the unread cells that could change that as _WANTED.

    All is flat. `around` has the offsets of a cell's neighbours. `queues` and `spans` are for the
    claims of wood, and of all else.
    """
    lifting = False
    for cell in range(len(cells)):
        lifting |= cells[cell] & OURS != 0
        if cells[cell] & (RIGID | LOOSE):
            slow = int(cells[cell] & WOOD == 0)
            _start(cells, claims, queues[slow], spans[slow], cell, _STAYS)
    for cell in range(len(cells) if lifting else 0):
        if cells[cell] & OURS:
            slow = int(cells[cell] & OUR_WOOD == 0)
            _start(cells, claims, queues[slow], spans[slow], cell, _GOES)
        elif cells[cell] & LEAVES and not claims[cell]:
            for offset in around:
                if cells[cell + offset] & _UNREAD:  # at worst, there is another tree's wood
                    _start(cells, claims, queues[0], spans[0], cell, cell)
                    break
    _advance_all(cells, around, claims, queues, spans)
    for cell in range(len(cells)):
        if cells[cell] & IN_DOUBT and cells[cell] & LEAVES and not claims[cell]:
            _start(cells, claims, queues[0], spans[0], cell, _GOES)
    _advance_all(cells, around, claims, queues, spans)
    for cell in range(len(cells)):
        cells[cell] |= _TAKEN * (claims[cell] == _GOES)


def claim_leaves(
    space: Space,
    marks: Mapping[Key, Array],
    most_chunks: int,
    staying: Mapping[Key, Array] | None = None,
) -> Work[Claim]:
    """Find the leaves that go with a piece, or that nothing holds.

    `marks` are uint16 [4, 4, 4] of OURS, OUR_WOOD or IN_DOUBT. `staying` gives the roles in
    those chunks once what is ours has left them.
    """
    roles = staying or {key: space.at(key).cell_roles for key in marks}
    cells = {key: mark | roles[key] | _kinds_in(space, key) for key, mark in marks.items()}
    for _ in range(_MOST_ROUNDS):
        claim, wanted = _share_out(cells)
        if not wanted or len(cells) + len(wanted) > 3 * most_chunks:
            break
        for key in wanted:
            cells[key] = space.at(key).cell_roles | _kinds_in(space, key)
            yield
        if not any(space.at(key).roles & LEAVES for key in cells):
            return Claim({}, set(), sure=True, shared=False)
    return claim


def _kinds_in(space: Space, key: Key) -> Array:
    return space.at(key).cell_leaf_kinds.astype(np.int32) << _KINDS_SHIFT


def _share_out(chunks: dict[Key, Array]) -> tuple[Claim, list[Key]]:
    """The claim as far as these chunks tell, and the unread chunks that could change it."""
    keys = np.array(list(chunks))
    first = keys.min(axis=0) - (0, 1, 1, 1)
    _, x, y, z = (keys - first).T
    cells = np.full([CELLS * (int(axis.max()) + 2) for axis in (x, y, z)], _UNREAD, np.int32)
    by_chunk = cells.reshape([n for side in cells.shape for n in (side // CELLS, CELLS)])
    by_chunk = by_chunk.transpose(0, 2, 4, 1, 3, 5)
    by_chunk[x, y, z] = ours = np.array(list(chunks.values()), np.int32)
    around = (np.argwhere(np.ones((3, 3, 3))) - 1) @ np.array(cells.strides) // cells.itemsize
    queues = np.empty((2, 3 * len(keys) * CELLS**3, 3), np.int32)
    claims, spans = np.zeros(cells.size, np.int32), np.zeros((2, 2), np.int64)
    _spread(cells.reshape(-1), around, claims, queues, spans)
    taken = by_chunk[x, y, z] & _TAKEN != 0
    places = np.unravel_index(np.flatnonzero(cells & _WANTED != 0), cells.shape)
    wanted = {(0, i, j, k) for i, j, k in (np.array(places).T // CELLS + first[1:]).tolist()}
    listed = list(chunks)
    found = {listed[n]: taken[n] for n in np.flatnonzero(taken.any(axis=(1, 2, 3))).tolist()}
    stays = np.where(taken, ours & (0xFF ^ LEAVES), ours & 0xFF).any(axis=(1, 2, 3))
    emptied = {listed[n] for n in np.flatnonzero(~stays).tolist()}
    claim = Claim(found, emptied, sure=not wanted, shared=bool((cells & _BORDER).any()))
    return claim, sorted(wanted, key=column_order)


def leaves_of(
    space: Space, parts: list[Part], most_chunks: int
) -> Work[tuple[dict[Key, Array], Claim]]:
    """The bits of some rigid parts' voxels, by chunk; and the leaves that are theirs."""
    labels = defaultdict(list)
    for key, label in parts:
        labels[key].append(label)
    rows, marks, staying = {}, {}, {}
    for key, listed in labels.items():
        rows[key] = space.at(key).parts.rows(listed)
        marks[key], staying[key] = _divide_cells(space.at(key), rows[key])
        yield
    return rows, (yield from claim_leaves(space, marks, most_chunks, staying))


def _divide_cells(survey: Survey, rows: Array) -> tuple[Array, Array]:
    """The cells of a chunk that have the voxels in `rows`, as marks; and the roles of the rest."""
    ours, staying = (cell_roles_of(survey.voxels, bits) for bits in (rows, ~rows))
    return _MARKS[ours], staying
