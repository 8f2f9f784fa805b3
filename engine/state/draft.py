"""Works out what a write does to each chunk, without touching the world.

A small write is worked out voxel by voxel. A large one costs its surface: a chunk that a shape
misses is skipped, and chunks that start alike and are covered alike share one result, which is
worked out once. That takes in a shape's whole inside, and its flat faces in the air.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from engine.content.table import block_table
from engine.core.boxes import overlap, size_of, union, window
from engine.core.coords import Int3, Key, chunk_origin, in_groups, shifted
from engine.core.errors import Refusal
from engine.core.parallel import parallel_map
from engine.core.progress import Progress
from engine.core.voxel import CHUNK_SHAPE, Array, dense, frozen, uniform
from engine.editing.modes import Edit
from engine.editing.shapes import Coverage
from engine.state.cells import Cells
from engine.state.change import WHOLE_CHUNK, ChangeKind, ChunkChange
from engine.state.chunks import ChunkMap
from engine.state.coarse import MANY_CHUNKS, with_half
from engine.state.compare import compare
from engine.state.halves import UNTOUCHED, generated_for, half_of, is_halved_alike, scratch
from engine.state.pristine import Filling, Pristine
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.codec import encode
from engine.terrain.generator import INTERIOR

T = TypeVar("T")

MOST_DRAFT_BYTES = 512 << 20
_KINDS = {int(kind): kind for kind in ChangeKind}

Changes = dict[Key, ChunkChange]


class _Part(NamedTuple):
    """Where an edit meets a chunk."""

    edit: Edit
    lo: Int3  # in the world
    hi: Int3
    coverage: Coverage


def _likeness(key: Key, old: Chunk, filling: Filling, parts: list[_Part]) -> object:
    """What is equal for chunks that start alike and are covered alike; None if it needs a mask."""
    origin = chunk_origin(key)
    likeness: list[object] = [old.pristine or old.encoded, filling]
    for edit, lo, hi, coverage in parts:
        if coverage is not Coverage.ALL or not edit.is_pointwise(lo, hi):
            return None
        likeness.append((id(edit), size_of(origin, lo), size_of(origin, hi)))
    return tuple(likeness)


def compared(
    before: Chunk, old: Array, after: Chunk, new: Array, lo: Int3, hi: Int3
) -> ChunkChange | None:
    """The change between two chunks, given their voxels and a box outside which they are equal."""
    kind, lo, hi = compare(dense(old), dense(new), block_table().traits, lo, hi)
    return ChunkChange(before, after, _KINDS[kind], lo, hi) if kind else None


class Draft:
    """Use one for each write. Every `of_` method returns the chunks that would change."""

    def __init__(self, chunks: ChunkMap, pristine: Pristine, progress: Progress) -> None:
        self._chunks, self._pristine, self._progress = chunks, pristine, progress
        self._cells = Cells(pristine, chunks.read)
        self._large = False
        self._shared: dict[object, ChunkChange | None] = {}
        self._bytes = 0

    def of_edits(self, edits: Sequence[Edit]) -> Changes:
        """The edits are made one after another."""
        reaching: dict[Key, list[tuple[Edit, Int3, Int3]]] = defaultdict(list)
        for edit in edits:
            bounded = edit, *edit.shape.bounds()
            for key in dict.fromkeys(edit.shape.chunks()):
                reaching[key].append(bounded)

        def rewrite(key: Key, old: Chunk) -> ChunkChange | None:
            origin = chunk_origin(key)
            end, parts = shifted(origin, CHUNK_SHAPE), []
            for edit, lo, hi in reaching[key]:
                box = overlap(origin, end, lo, hi)
                if box and (coverage := edit.shape.coverage(*box)) is not Coverage.NONE:
                    parts.append(_Part(edit, *box, coverage))
            if not parts:
                return None
            if self._large:
                return self._edited_in_bulk(key, old, parts)
            return self._edited(key, old, parts)

        return self._each_chunk(reaching, rewrite)

    def of_chunks(self, targets: Mapping[Key, Chunk]) -> Changes:
        """Chunks are to become these, as in an undo."""

        def rewrite(key: Key, old: Chunk) -> ChunkChange | None:
            target = targets[key]
            if self._large:
                return self._replaced_in_bulk(key, old, target)
            new = self._cells.voxels(key, target)
            after = Chunk(new, pristine=True) if target.pristine else target
            return compared(old, self._cells.voxels(key, old), after, new, *WHOLE_CHUNK)

        return self._each_chunk(targets, rewrite)

    def of_groups(
        self, groups: Sequence[T], rewrite: Callable[[T], Changes], parallel: bool = True
    ) -> Changes:
        """Any write that can be worked out in parts which share no chunk."""
        done = itertools.count(1)

        def rewrite_group(group: T) -> Changes:
            self._count_bytes(changes := rewrite(group))
            self._progress(next(done) / len(groups))
            return changes

        results = parallel_map(rewrite_group, groups) if parallel else map(rewrite_group, groups)
        return {key: changed for changes in results for key, changed in changes.items()}

    def _each_chunk(
        self, keys: Collection[Key], rewrite: Callable[[Key, Chunk], ChunkChange | None]
    ) -> Changes:
        def rewrite_group(group: list[Key]) -> Changes:
            olds = self._chunks.read(group)
            return {key: changed for key in group if (changed := rewrite(key, olds[key]))}

        self._large = len(keys) > MANY_CHUNKS
        return self.of_groups(in_groups(keys), rewrite_group, self._large)

    def _count_bytes(self, changes: Changes) -> None:
        self._bytes += sum(changed.after.encoded_bytes for changed in changes.values())
        if self._bytes > MOST_DRAFT_BYTES:
            raise Refusal(
                f"this edit needs more than the {MOST_DRAFT_BYTES >> 20} MB that one edit may use;"
                " make it in smaller parts"
            )

    def _rewrite(self, key: Key, voxels: Array, parts: list[_Part]) -> tuple[Int3, Int3] | None:
        """Edit a chunk's voxels in place. Returns a box, within it, that holds all that changed."""
        origin, box = chunk_origin(key), None
        for edit, lo, hi, coverage in parts:
            chosen = True if coverage is Coverage.ALL else edit.shape.mask(lo, hi)
            if chosen is True or np.count_nonzero(chosen):
                edit.rewrite(voxels[window(lo, hi, origin)], chosen, lo, hi, self._cells)
                box = union(*box, lo, hi) if box else (lo, hi)
        return box and (size_of(origin, box[0]), size_of(origin, box[1]))

    def _edited(self, key: Key, before: Chunk, parts: list[_Part]) -> ChunkChange | None:
        old = self._cells.voxels(key, before)
        box = self._rewrite(key, new := old.copy(), parts)
        return box and compared(before, old, Chunk(new), new, *box)

    def _edited_in_bulk(self, key: Key, old: Chunk, parts: list[_Part]) -> ChunkChange | None:
        filling, generated = self._pristine.filling(key), None
        if filling is Filling.UNKNOWN and old.pristine:
            generated = self._pristine.generate(key)
            filling = filling if np.count_nonzero(generated) else Filling.AIR
        likeness = None if filling is Filling.UNKNOWN else _likeness(key, old, filling, parts)
        if likeness in self._shared:
            return self._shared[likeness]
        if likeness and filling is Filling.GROUND:
            known, changed = self._edited_underground(key, old, parts)
            if known:
                return self._finish(key, changed, share_as=likeness)
        if not old.pristine:
            changed = self._edited(key, old, parts)
        elif generated is None:
            changed = self._first_edited(key, generated_for(self._pristine, key, keep=False), parts)
        else:
            changed = self._first_edited(key, generated, parts)
        return self._finish(key, changed, share_as=likeness if filling is Filling.AIR else None)

    def _first_edited(self, key: Key, generated: Array, parts: list[_Part]) -> ChunkChange | None:
        """Edit, halve and encode a pristine chunk while its terrain is at hand."""
        voxels = scratch.voxels
        voxels[...] = generated[INTERIOR]
        box, words = self._rewrite(key, voxels, parts), frozen(voxels.view())
        if box is None or (half := half_of(words, generated, *box)) is UNTOUCHED:
            return None
        return ChunkChange(PRISTINE, Chunk(encode(words)), ChangeKind.SHAPE, *box, half)

    def _edited_underground(
        self, key: Key, old: Chunk, parts: list[_Part]
    ) -> tuple[bool, ChunkChange | None]:
        """Try to edit a chunk of solid ground without generating it, on one voxel of each material.

        Returns whether the result is the same whatever ground it holds; and if so, that result.
        """
        if not (old.pristine or old.is_uniform):
            return False, None
        values = self._pristine.ground_materials if old.pristine else [old.words(key).item(0)]
        before = np.array(values, np.uint32)
        after = before.copy()
        for edit, lo, hi, _ in parts:
            so_far = after.copy()
            edit.rewrite(after, True, lo, hi, self._cells)
            if (after != so_far).any() and size_of(lo, hi) != CHUNK_SHAPE:
                return False, None
        if (after == before).all():
            return True, None
        word = after.item(0)
        if (after != word).any() or not is_halved_alike(self._pristine, key, Filling.GROUND, word):
            return False, None
        chunk = Chunk(uniform(word))
        return True, ChunkChange(old.to_save, chunk, ChangeKind.SHAPE, *WHOLE_CHUNK)

    def _replaced_in_bulk(self, key: Key, old: Chunk, target: Chunk) -> ChunkChange | None:
        """Nothing is generated for a chunk that becomes pristine, and no voxels are compared."""
        was, becomes = old.to_save, target.to_save
        if was.encoded == becomes.encoded:
            return None
        filling = Filling.AIR if target.pristine else self._pristine.filling(key)
        likeness = (was.encoded, becomes.encoded, filling)
        if likeness in self._shared:
            return self._shared[likeness]
        changed = ChunkChange(was, becomes, ChangeKind.SHAPE, *WHOLE_CHUNK)
        word = becomes.words(key).item(0) if becomes.is_uniform else None
        alike = is_halved_alike(self._pristine, key, filling, word)
        return self._finish(key, changed, share_as=likeness if alike else None)

    def _finish(
        self, key: Key, changed: ChunkChange | None, share_as: object
    ) -> ChunkChange | None:
        """Halve and compress a result, and keep it under a likeness, if it is given one."""
        if changed and changed.half is None:
            changed = with_half(self._pristine, key, changed)
            changed.after.compress()
        if share_as is not None:
            self._shared[share_as] = changed
        return changed
