"""Keeps the coarse levels up to date with the voxels, a batch of changes at a time."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from functools import partial

from engine.core.boxes import union
from engine.core.coords import TOP_LEVEL, Key, in_groups, octant_of, parent, shifted
from engine.core.errors import DamagedRecord, describe_error
from engine.core.parallel import parallel_map
from engine.core.voxel import SUMMARY_SHAPE, dense, frozen, is_uniform
from engine.state.change import Cause, Change, ChangeKind, ChunkChange
from engine.state.chunks import ChunkMap
from engine.state.feed import Feed
from engine.state.halves import CORNERS, UNTOUCHED, generated_for, half_of, halved_box, scratch
from engine.state.pristine import Filling, Pristine
from engine.state.pyramid import paste_half
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.codec import UNTOUCHED_SUMMARY, encode

MANY_CHUNKS = 64  # more than these at once are shared between threads


def with_half(pristine: Pristine, key: Key, changed: ChunkChange) -> ChunkChange:
    """Work out a level-0 change's half. If its chunk is pristine again, it is marked so."""
    after, half = changed.after, UNTOUCHED
    if not after.pristine:
        words = after.words(key)
        generated = generated_for(pristine, key, words.item(0) if is_uniform(words) else None)
        half = half_of(dense(words), generated, changed.lo, changed.hi)
        after = Chunk(words, pristine=True) if half is UNTOUCHED else after
    return ChunkChange(changed.before, after, changed.kind, changed.lo, changed.hi, half)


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
        voxel_chunks = {key: changed.after for key, changed in below.items()}
        summaries: dict[Key, ChunkChange] = {}
        for _ in range(TOP_LEVEL):  # it climbs only from the chunks whose summary has changed
            below = self._level_above(below)
            summaries.update(below)
        cause = Cause.EDIT if any(change.atomic for change in changes) else Cause.SIMULATION
        batch = Change(changes[-1].revision, cause, summaries, voxel_chunks=voxel_chunks)
        batch.landscaping = {change.landscaping for change in changes if change.atomic} == {True}
        batch.motion = {name: row for change in changes for name, row in change.motion.items()}
        if len(summaries) > MANY_CHUNKS:
            batch.fill_caches()
        self._feed.publish(batch)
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

        def reduce(key: Key, old: Chunk) -> ChunkChange | None:
            if not many or (filling := self._pristine.filling(key)) is Filling.UNKNOWN:
                return self._reduced(key, old, children[key], many)
            inputs = (old.encoded, filling, *[(n, id(changed)) for n, changed in children[key]])
            if inputs not in alike:
                alike[inputs] = self._reduced(key, old, children[key], many)
            return alike[inputs]

        reduce_group, groups = partial(self._reduce_group, reduce), in_groups(children)
        reduced = parallel_map(reduce_group, groups) if many else map(reduce_group, groups)
        return {key: changed for group in reduced for key, changed in group.items()}

    def _reduce_group(
        self, reduce: Callable[[Key, Chunk], ChunkChange | None], keys: list[Key]
    ) -> dict[Key, ChunkChange]:
        """One damaged summary does not stop the rest of its group."""
        try:
            olds = self._chunks.read(keys)
            return {key: changed for key in keys if (changed := reduce(key, olds[key]))}
        except DamagedRecord as error:
            if len(keys) > 1:
                singly = (self._reduce_group(reduce, [key]) for key in keys)
                return {key: changed for one in singly for key, changed in one.items()}
            self.problems.append(describe_error(error))
            return {}  # it is left as it is, for a repair to rebuild

    def _reduced(
        self, key: Key, old: Chunk, children: list[tuple[int, ChunkChange]], many: bool
    ) -> ChunkChange | None:
        """A summary with its changed children's halves pasted in, or None if it is as it was."""
        had = 0 if old.pristine else old.copy_into(key, scratch.summary)
        planes = max(had, *(changed.half.planes for _, changed in children if changed.half))
        summary, box = scratch.summary[:planes], None
        summary[had:] = 0
        for octant, changed in children:
            assert changed.half
            (lo, hi), corner = halved_box(changed.lo, changed.hi), CORNERS[octant]
            if paste_half(changed.half.words(), lo, hi, corner, summary):
                pasted = shifted(lo, corner), shifted(hi, corner)
                box = union(*box, *pasted) if box else pasted
        if box is None:
            return None
        words = frozen(summary.view())
        if (encoded := encode(words)) == UNTOUCHED_SUMMARY:
            return ChunkChange(old, PRISTINE, ChangeKind.SHAPE, *box, UNTOUCHED)
        half = half_of(words, generated_for(self._pristine, key, keep=not many), *box)
        return ChunkChange(old, Chunk(encoded, SUMMARY_SHAPE), ChangeKind.SHAPE, *box, half)
