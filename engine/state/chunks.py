"""The one owner of the world's current chunks.

A chunk is in memory while it is *dirty* (changed, and not yet committed), while its page is *held*
by the streaming manager, or while it is among the most recently used arrays. Any other chunk is in
the database, or is pristine.
"""

import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable

from engine.core.boxes import keys_in
from engine.core.coords import Int3, Key, int3, page_chunks, page_of
from engine.core.voxel import Array
from engine.state.change import Change
from engine.state.feed import Feed
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.database import Database, Rows
from engine.storage.records import unpack_chunk

_ENTRY_BYTES = 200  # Python's cost for a chunk, its key, and its place in a dict


class ChunkMap:
    """Safe to share between threads. Its lock is never held while it reads or generates."""

    def __init__(self, database: Database, feeds: Iterable[Feed]) -> None:
        self.most_arrays = 256
        self._database, self._lock = database, threading.RLock()
        self._changes = [feed.subscribe() for feed in feeds]
        self._chunks: dict[Key, Chunk] = {}
        self._dirty: dict[Key, int] = {}  # the revision of each one's last change
        self._held: set[Int3] = set()  # pages
        self._arrays: OrderedDict[Key, Chunk] = OrderedDict()  # the least recently used first

    @property
    def array_count(self) -> int:
        return len(self._arrays)

    def catch_up(self) -> None:
        """Take in what has been published. Whoever publishes calls this next."""
        for changes in self._changes:
            if changes.behind:
                with self._lock:
                    for change in changes.pending():
                        self._take_in(change)
                        changes.skip_to(change.revision)

    def peek(self, key: Key) -> Array | None:
        """A level-0 chunk's voxels, or None if they are not in memory. It does no I/O."""
        if self._chunks.get(key, PRISTINE) is PRISTINE:
            return None
        with self._lock:
            if (chunk := self._chunks.get(key, PRISTINE)) is PRISTINE:
                return None
            if key in self._arrays:
                self._arrays.move_to_end(key)
                return chunk.expand(key)
            voxels = chunk.expand(key)
            self._put(key, chunk)
            return voxels

    def is_compressed(self, key: Key) -> bool:
        """Whether `peek` would have to decode it."""
        chunk = self._chunks.get(key, PRISTINE)
        return chunk is not PRISTINE and not (chunk.is_expanded or chunk.is_uniform)

    def read(self, keys: Collection[Key]) -> dict[Key, Chunk]:
        """Chunks of one level that lie close together, from the disk if need be."""
        self.catch_up()
        with self._lock:
            found = {key: self._chunks.get(key, PRISTINE) for key in keys}
            # A page loads a damaged chunk as pristine. Ask the database, so that damage raises.
            unsure = [key for key in keys if found[key].pristine and key not in self._dirty]
        if unsure:
            levels, *axes = zip(*unsure, strict=True)
            lo, hi = int3(map(min, axes)), int3(max(axis) + 1 for axis in axes)
            records = self._database.records(levels[0], lo, hi)
            found.update({key: unpack_chunk(key, records[key]) for key in unsure if key in records})
        return found

    def unsaved(self, level: int, lo: Int3, hi: Int3) -> dict[Key, Chunk]:
        """The dirty chunks in a box of chunks: all that the database lacks."""
        self.catch_up()
        with self._lock:
            return {key: self._chunks[key] for key in keys_in(self._dirty, level, lo, hi)}

    def dirty_voxels(self) -> dict[Key, Chunk]:
        self.catch_up()
        with self._lock:
            return {key: self._chunks[key] for key in self._dirty if key[0] == 0}

    def mark_saved(self, rows: Rows) -> None:
        self.catch_up()
        for key in rows.chunks:
            with self._lock:  # for each one, so that no frame waits for a whole large edit
                if key in self._dirty and self._dirty[key] <= rows.revision:
                    del self._dirty[key]
                    self._drop_if_unused(key)

    def hold(self, page: Int3) -> None:
        """Keep a page's chunks from now on, so that `load` cannot miss an edit to one."""
        with self._lock:
            self._held.add(page)

    def load(self, chunks: dict[Key, Chunk]) -> None:
        """Take in what a worker has read or generated for a held page, unless we have newer."""
        with self._lock:
            for key, chunk in chunks.items():
                ours = self._chunks.get(key)
                if ours is None or (ours is PRISTINE and chunk.pristine):
                    self._chunks[key] = chunk

    def is_loaded(self, page: Int3) -> bool:
        return all(self._chunks.get(key, PRISTINE) is not PRISTINE for key in page_chunks(page))

    def page_bytes(self, page: Int3) -> int:
        chunks = filter(None, map(self._chunks.get, page_chunks(page)))
        return sum(chunk.encoded_bytes + _ENTRY_BYTES for chunk in chunks)

    def compress(self, page: Int3) -> None:
        with self._lock:
            for key in self._arrays.keys() & page_chunks(page):
                self._arrays.pop(key).compress()

    def release(self, page: Int3) -> None:
        """Its dirty chunks stay until they are committed."""
        with self._lock:
            self._held.discard(page)
            for key in self._chunks.keys() & page_chunks(page):
                self._drop_if_unused(key)

    def _take_in(self, change: Change) -> None:
        self._dirty.update(dict.fromkeys(change.chunks, change.revision))
        self._chunks.update(change.after)
        for key in self._arrays.keys() & change.chunks.keys():
            del self._arrays[key]
        for key, chunk in change.after.items():
            if chunk.is_expanded:
                self._put(key, chunk)

    def _put(self, key: Key, chunk: Chunk) -> None:
        self._chunks[key] = chunk
        self._arrays.pop(key, None)
        if chunk.is_expanded:
            self._arrays[key] = chunk
            while len(self._arrays) > self.most_arrays:
                oldest, its_chunk = self._arrays.popitem(last=False)
                if not self._drop_if_unused(oldest):
                    its_chunk.compress()

    def _drop_if_unused(self, key: Key) -> bool:
        used = (
            key in self._dirty or key in self._arrays or (not key[0] and page_of(key) in self._held)
        )
        if not used:
            self._chunks.pop(key, None)
        return not used
