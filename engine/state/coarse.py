"""Keeps the coarse levels up to date with the voxels, a batch of changes at a time."""

from collections import defaultdict, deque
from collections.abc import Iterable

import numpy as np

from engine.content.table import block_table
from engine.core.boxes import union
from engine.core.coords import OCTANTS, TOP_LEVEL, Int3, Key, in_groups, octant_of, parent, shifted
from engine.core.errors import DamagedRecord, describe_error
from engine.core.parallel import parallel_map
from engine.core.voxel import SUMMARY_SHAPE, Array, dense, frozen
from engine.state.change import Cause, Change, ChangeKind, ChunkChange
from engine.state.chunks import ChunkMap
from engine.state.compare import equals_pristine
from engine.state.feed import Feed
from engine.state.pristine import Filling, Pristine
from engine.state.pyramid import HALF, HALF_SHAPE, halve, paste_half
from engine.storage.chunk import PRISTINE, Chunk

MANY_CHUNKS = 64  # more than these at once are shared between threads, and kept compressed
_UNTOUCHED_HALF = Chunk(np.zeros(HALF_SHAPE, np.uint32))
_CORNERS = [shifted((0, 0, 0), octant, HALF) for octant in OCTANTS]


def _halved_box(changed: ChunkChange) -> tuple[Int3, Int3]:
    (x0, y0, z0), (x1, y1, z1) = changed.lo, changed.hi
    return (x0 >> 1, y0 >> 1, z0 >> 1), ((x1 + 1) >> 1, (y1 + 1) >> 1, (z1 + 1) >> 1)


def with_half(pristine: Pristine, key: Key, changed: ChunkChange) -> ChunkChange:
    """Work out a change's half. If its chunk turns out to be pristine again, it is marked so."""
    after = changed.after
    if after.pristine:
        return changed._replace(half=_UNTOUCHED_HALF)
    words, generated = dense(after.words(key)), _generated(pristine, key, after)
    if key[0] == 0 and equals_pristine(words, generated, changed.lo):
        return changed._replace(after=Chunk(words, pristine=True), half=_UNTOUCHED_HALF)
    half, parts = np.zeros(HALF_SHAPE, np.uint32), np.empty((3, 8), np.int64)
    planes = words if key[0] else words[None]
    halve(planes, generated, block_table().traits, *_halved_box(changed), parts, half)
    if key[0] and not np.count_nonzero(half) and not np.count_nonzero(words):
        return changed._replace(after=PRISTINE, half=_UNTOUCHED_HALF)
    return changed._replace(half=Chunk(half))


def is_halved_alike(pristine: Pristine, key: Key, filling: Filling, after: Chunk) -> bool:
    """Whether a chunk has the same half wherever the terrain has this filling."""
    if filling is not Filling.GROUND or key[0]:  # a summary asks only where the ground is
        return filling is not Filling.UNKNOWN
    # Voxels are compared with the ground's own, unless they are all of a material that it lacks.
    return after.is_uniform and after.words(key).item(0) & 0xFF not in pristine.ground_materials


def _generated(pristine: Pristine, key: Key, after: Chunk) -> Array:
    filling = pristine.filling(key)
    alike = is_halved_alike(pristine, key, filling, after)
    return pristine.stand_in(filling) if alike else pristine.cells(key)


def _merged(changes: Iterable[Change]) -> dict[Key, ChunkChange]:
    merged: dict[Key, ChunkChange] = {}
    for change in changes:
        earlier = {key: merged[key] for key in merged.keys() & change.chunks.keys()}
        merged.update(change.chunks)
        for key, first in earlier.items():
            last = merged[key]
            box = union(first.lo, first.hi, last.lo, last.hi)
            merged[key] = ChunkChange(first.before, last.after, max(first.kind, last.kind), *box)
    return merged


class CoarseLevels:
    """It follows the feed of voxels, and publishes what that does to levels 1 and up on its own.

    Each of its changes has the revision of the last change of voxels that it covers.
    """

    def __init__(self, voxels: Feed, feed: Feed, chunks: ChunkMap, pristine: Pristine) -> None:
        self.problems: deque[str] = deque(maxlen=8)  # for the player
        self.chunks_seen = 0  # in all the changes that it has covered
        self._changes, self._feed = voxels.subscribe(), feed
        self._chunks, self._pristine = chunks, pristine

    def catch_up(self, until: int) -> None:
        """For one thread at a time."""
        self._changes.skip_to(self._feed.revision)
        if not (changes := self._changes.pending(until)):
            return
        below = self._halved(_merged(changes))
        described = {key: changed.after for key, changed in below.items()}
        summaries: dict[Key, ChunkChange] = {}
        for _ in range(TOP_LEVEL):  # it climbs only from the chunks whose summary has changed
            below = self._level_above(below)
            summaries.update(below)
        cause = Cause.EDIT if any(change.whole for change in changes) else Cause.SIMULATION
        self._feed.publish(Change(changes[-1].revision, cause, summaries, described=described))
        self._changes.skip_to(self._feed.revision)
        self._chunks.catch_up()
        self.chunks_seen += sum(len(change.chunks) for change in changes)

    def _halved(self, chunks: dict[Key, ChunkChange]) -> dict[Key, ChunkChange]:
        lacking = [key for key, changed in chunks.items() if changed.half is None]
        return chunks | {key: with_half(self._pristine, key, chunks[key]) for key in lacking}

    def _level_above(self, below: dict[Key, ChunkChange]) -> dict[Key, ChunkChange]:
        children: dict[Key, list[tuple[int, ChunkChange]]] = defaultdict(list)
        for key, changed in below.items():
            if changed.kind > ChangeKind.DATA:
                children[parent(key)].append((octant_of(key), changed))
        many = len(below) > MANY_CHUNKS
        alike: dict[object, ChunkChange | None] = {}  # the insides and faces of a large edit repeat

        def reduce(key: Key) -> ChunkChange | None:
            old = self._chunks.read([key])[key]
            if not many:
                return self._reduced(key, old, children[key])
            filling = self._pristine.filling(key)
            inputs = (old.encoded, filling, *((n, id(changed)) for n, changed in children[key]))
            if filling is Filling.UNKNOWN or inputs not in alike:
                alike[inputs] = result = compressed(self._reduced(key, old, children[key]))
                return result
            return alike[inputs]

        def reduce_group(keys: list[Key]) -> dict[Key, ChunkChange]:
            reduced = {}
            for key in keys:
                try:
                    if changed := reduce(key):
                        reduced[key] = changed
                except DamagedRecord as error:  # it is left as it is, for a repair to rebuild
                    self.problems.append(describe_error(error))
            return reduced

        groups = parallel_map(reduce_group, in_groups(children) if many else [list(children)])
        return {key: changed for group in groups for key, changed in group.items()}

    def _reduced(
        self, key: Key, old: Chunk, children: list[tuple[int, ChunkChange]]
    ) -> ChunkChange | None:
        """A summary with its changed children's halves pasted in, or None if it is as it was."""
        summary = np.zeros(SUMMARY_SHAPE, np.uint32) if old.pristine else old.words(key).copy()
        box = None
        for octant, changed in children:
            assert changed.half
            (lo, hi), corner = _halved_box(changed), _CORNERS[octant]
            if paste_half(dense(changed.half.words(key)), lo, hi, corner, summary):
                pasted = shifted(lo, corner), shifted(hi, corner)
                box = union(*box, *pasted) if box else pasted
        if box is None:
            return None
        changed = ChunkChange(old, Chunk(frozen(summary)), ChangeKind.SHAPE, *box)
        return with_half(self._pristine, key, changed)


def compressed(changed: ChunkChange | None) -> ChunkChange | None:
    """The same change. A large edit would not fit in memory as arrays."""
    if changed:
        changed.after.compress()
        if changed.half and changed.half is not _UNTOUCHED_HALF:
            changed.half.compress()
    return changed
