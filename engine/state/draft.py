"""Works out every record that an edit rewrites, without touching the world."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from engine.content.table import block_table
from engine.core.boxes import overlap, window
from engine.core.coords import (
    CHUNK,
    TOP_LEVEL,
    Key,
    chunk_origin,
    octant_of,
    parent,
    shifted,
)
from engine.core.voxel import Array, uniform
from engine.editing.modes import Edit
from engine.state.cells import Cells
from engine.state.change import Change
from engine.state.pyramid import SUMMARY_SHAPE, reduce_into, summarise_voxels
from engine.storage.codec import decode_chunk, encode
from engine.terrain.generator import INTERIOR

Progress = Callable[[float], None]  # told the share that is done
MOST_DRAFT_BYTES = 512 << 20
_UNTOUCHED = encode(uniform(0, SUMMARY_SHAPE))  # the body of a summary that says nothing


class Rewrite(NamedTuple):
    encoded: bytes | None  # as it was
    old: Array
    new: Array


Rewriter = Callable[[Key], Rewrite | None]


def edits_draft(cells: Cells, edits: Sequence[Edit], progress: Progress | None = None) -> "Draft":
    """The draft of some edits, made one after another."""
    bounded = [(edit, *edit.shape.bounds()) for edit in edits]

    def rewrite(key: Key) -> Rewrite | None:
        origin, result = chunk_origin(key), None
        for edit, lo, hi in bounded:
            box = overlap(origin, shifted(origin, (CHUNK,) * 3), lo, hi)
            if box and (chosen := edit.shape.mask(*box)).any():
                if result is None:
                    old = cells.voxels(key, encoded := cells.encoded_of(key))
                    result = Rewrite(encoded, old, old.copy())
                part = window(*box, origin)
                result.new[part] = edit.rewrite(result.new[part], chosen, *box, cells.box)
        return result

    keys = (key for edit in edits for key in edit.shape.chunks())
    return Draft(cells, dict.fromkeys(keys), rewrite, progress)


def restoring_draft(
    cells: Cells, encoded_chunks: dict[Key, bytes | None], progress: Progress | None = None
) -> "Draft":
    """The draft that gives some chunks these bodies."""

    def rewrite(key: Key) -> Rewrite:
        encoded = cells.encoded_of(key)
        return Rewrite(
            encoded, cells.voxels(key, encoded), cells.voxels(key, encoded_chunks[key]).copy()
        )

    return Draft(cells, encoded_chunks, rewrite, progress)


class Draft:
    """Visits the octree depth first, so that it holds one array a level however large the edit."""

    def __init__(
        self, cells: Cells, keys: Iterable[Key], rewrite: Rewriter, progress: Progress | None = None
    ) -> None:
        self.encoded_chunks: dict[Key, bytes | None] = {}  # at every level; None where pristine
        self.change = Change()
        self._cells, self._rewrite, self._progress = cells, rewrite, progress
        self._traits = block_table().traits
        self._children: dict[Key, list[Key]] = {}
        self._done = self._bytes = 0
        nodes = list(keys)
        self._total = len(nodes)
        for _ in range(TOP_LEVEL):
            parents: dict[Key, list[Key]] = {}
            for node in nodes:
                parents.setdefault(parent(node), []).append(node)
            self._children.update(parents)
            nodes = list(parents)
        for root in nodes:
            self._summary(root)
        self.change.find_tiles()

    def _summary(self, key: Key) -> Array | None:
        """Redo a chunk and all below it. Returns its new summary, or None if that is unchanged."""
        if key[0] == 0:
            return self._redo_voxels(key)
        old = new = None
        for child in self._children[key]:
            if (reduced := self._summary(child)) is not None:
                if new is None:
                    old = self._cells.encoded_of(key) or _UNTOUCHED
                    new = decode_chunk(key, old).copy()
                pristine = self._cells.pristine(child)
                reduce_into(reduced, pristine, self._traits, octant_of(child), new)
        if new is None or (encoded := encode(new)) == old:
            return None
        self._keep(key, None if encoded == _UNTOUCHED else encoded)
        return new

    def _redo_voxels(self, key: Key) -> Array | None:
        rewrite = self._rewrite(key)
        self._done += 1
        if self._progress:
            self._progress(self._done / self._total)
        if rewrite is None or not self.change.note(key, rewrite.old, rewrite.new):
            return None
        pristine, encoded = self._cells.pristine(key), encode(rewrite.new)
        self._keep(key, None if np.array_equal(rewrite.new, pristine[INTERIOR]) else encoded)
        self.change.before[key], self.change.after[key] = rewrite.encoded, encoded
        summary = np.empty(SUMMARY_SHAPE, np.uint32)
        summarise_voxels(rewrite.new, pristine, self._traits, summary)
        return summary

    def _keep(self, key: Key, encoded: bytes | None) -> None:
        self.encoded_chunks[key] = encoded
        self._bytes += len(encoded or b"")
        if self._bytes > MOST_DRAFT_BYTES:
            raise ValueError(
                f"this edit needs more than the {MOST_DRAFT_BYTES >> 20} MB that one edit may use;"
                " make it in smaller parts"
            )
