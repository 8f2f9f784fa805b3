"""The world as of one revision, for a reader that must not see half of an edit."""

from collections import deque
from collections.abc import Collection

from engine.core.boxes import keys_in
from engine.core.coords import Int3, Key
from engine.state.change import Cause, Change
from engine.state.feed import Feed
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.database import Database
from engine.storage.records import unpack_chunk
from engine.storage.store import Store


class Snapshot:
    """It stands still while the writer goes on, until it is told to advance. For one thread.

    It holds only the chunks that the database may have otherwise: those that are not committed yet,
    and those that later changes have replaced. Chunks are immutable, so none is copied.
    """

    def __init__(self, voxels: Feed, coarse: Feed, store: Store, database: Database) -> None:
        """Use `WorldState.snapshot`."""
        self._voxels, self._coarse = voxels.subscribe(), coarse.subscribe()
        self._ahead = voxels.subscribe(), coarse.subscribe()  # these see every change at once
        self._store, self._database = store, database
        self._chunks = store.unsaved_rows().chunks
        self._changed_at = dict.fromkeys(self._chunks, self.revision)  # even after the snapshot
        self._to_forget = deque([(self.revision, list(self._chunks))])

    @property
    def revision(self) -> int:
        """Of its voxels. Its coarse levels may be older, but never by a change that is `whole`."""
        return self._voxels.revision

    @property
    def version(self) -> int:
        """A number that grows whenever it advances at any level."""
        return self._voxels.revision + self._coarse.revision

    @property
    def behind(self) -> bool:
        return self._voxels.behind or self._coarse.behind

    def advance(self, past_whole: bool = True) -> list[Change]:
        """Pass the changes that are ready, and return them.

        A `whole` change is ready once the coarse levels have it too. Without `past_whole`, it and
        all that follow it wait.
        """
        passed = []
        for changes in (self._coarse, self._voxels):
            for change in changes.pending():
                waits = (
                    change.revision > self._coarse.revision
                    if changes is self._voxels
                    else not past_whole
                )
                if change.whole and waits:
                    break
                passed.append(change)
                changes.skip_to(change.revision)
        self._look_ahead()
        for change in passed:
            if change.cause is not Cause.OTHER_PROCESS:
                self._chunks.update({key: changed.after for key, changed in change.chunks.items()})
                self._to_forget.append((change.revision, list(change.chunks)))
        self._forget_what_is_saved()
        return passed

    def unsaved(self, level: int, lo: Int3, hi: Int3) -> dict[Key, Chunk]:
        """The chunks in a box of chunks that a worker must not read from the database."""
        self._look_ahead()
        return {key: self._chunks[key] for key in keys_in(self._chunks, level, lo, hi)}

    def read(self, keys: Collection[Key]) -> dict[Key, Chunk]:
        """As `ChunkMap.read`."""
        records = {key: self._database.record(key) for key in keys}
        self._look_ahead()  # afterwards: whatever was committed meanwhile is in the feed by now
        return {
            key: self._chunks.get(key)
            or (PRISTINE if record is None else unpack_chunk(key, record))
            for key, record in records.items()
        }

    def _look_ahead(self) -> None:
        for changes in self._ahead:
            for change in changes.take() if changes.behind else ():
                if change.cause is not Cause.OTHER_PROCESS:
                    for key in change.chunks.keys() - self._chunks.keys():
                        self._chunks[key] = change.chunks[key].before
                    self._changed_at.update(dict.fromkeys(change.chunks, change.revision))

    def _forget_what_is_saved(self) -> None:
        while self._to_forget and self._to_forget[0][0] <= self._store.saved_revision:
            revision, keys = self._to_forget.popleft()
            for key in keys:
                if self._changed_at.get(key) == revision:
                    del self._chunks[key], self._changed_at[key]
