"""The world as of one revision, for a reader that must not see half of an edit."""

from collections import deque
from collections.abc import Collection

from engine.core.boxes import keys_in
from engine.core.coords import Int3, Key, TileKey
from engine.state.change import Cause, Change
from engine.state.feed import Feed
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.database import Database
from engine.storage.records import unpack_chunk
from engine.storage.store import Store

_FORGET_AT_ONCE = 1000  # chunks


class Snapshot:
    """It stands still while the writer goes on. For one thread.

    It holds a chunk only where the database may hold another version: because the chunk is not
    committed yet, or because a later change has replaced it. Chunks are immutable, so none is
    copied.
    """

    def __init__(self, voxels: Feed, coarse: Feed, store: Store, database: Database) -> None:
        """Use `WorldState.snapshot`."""
        self._later = voxels.subscribe(), coarse.subscribe()
        self._database = database
        self._chunks = store.unsaved_rows().chunks
        self._changed_at = dict.fromkeys(self._chunks, voxels.revision)  # even after the snapshot

    def unsaved(self, level: int, lo: Int3, hi: Int3) -> dict[Key, Chunk]:
        """The chunks in a box of chunks that a worker must not read from the database."""
        self._keep_what_is_replaced()
        return {key: self._chunks[key] for key in keys_in(self._chunks, level, lo, hi)}

    def read(self, keys: Collection[Key]) -> dict[Key, Chunk]:
        """As `ChunkMap.read`."""
        records = {key: self._database.record(key) for key in keys}
        self._keep_what_is_replaced()  # afterwards: all that was committed is in the feed by now
        return {
            key: self._chunks.get(key)
            or (PRISTINE if record is None else unpack_chunk(key, record))
            for key, record in records.items()
        }

    def _keep_what_is_replaced(self) -> None:
        for changes in self._later:
            for change in changes.take() if changes.behind else ():
                if change.cause is not Cause.OTHER_PROCESS:
                    known = self._chunks.keys() & change.chunks.keys()
                    older = {key: self._chunks[key] for key in known}
                    self._chunks.update(change.before)
                    self._chunks.update(older)
                    self._changed_at.update(dict.fromkeys(change.chunks, change.revision))


class MovingSnapshot(Snapshot):
    """One that can be advanced. It keeps every change in memory until it has passed it."""

    def __init__(self, voxels: Feed, coarse: Feed, store: Store, database: Database) -> None:
        """Use `WorldState.moving_snapshot`."""
        super().__init__(voxels, coarse, store, database)
        self._voxels, self._coarse, self._store = voxels.subscribe(), coarse.subscribe(), store
        self._visiting = False
        self._to_forget = deque([(self.revision, list(self._chunks))])

    @property
    def revision(self) -> int:
        """Of its voxels. Its coarse levels may be older, but never by an atomic change."""
        return self._voxels.revision

    @property
    def latest_revision(self) -> int:
        """As `revision`, but also right for a visitor, whose changes are all on the coarse feed."""
        return self._coarse.revision if self._visiting else self.revision

    @property
    def version(self) -> int:
        """A number that grows whenever it advances at any level."""
        return self._voxels.revision + self._coarse.revision

    @property
    def shielded_revision(self) -> int:
        """What `unsaved` last returned hides every change up to this, even once it is committed."""
        return min(changes.revision for changes in self._later)

    @property
    def behind(self) -> bool:
        return self._voxels.behind or self._coarse.behind

    def advance(self, past_atomic: bool) -> list[Change]:
        """Pass the changes that are ready, and return them.

        An atomic change is ready once the coarse levels have it too. Without `past_atomic`, it and
        all that follow it wait.
        """
        passed = []
        for changes in (self._coarse, self._voxels):
            for change in changes.pending():
                ready = (
                    past_atomic
                    if changes is self._coarse
                    else change.revision <= self._coarse.revision
                )
                if change.atomic and not ready:
                    break
                passed.append(change)
                changes.skip_to(change.revision)
        self._keep_what_is_replaced()
        for change in passed:
            self._visiting = change.cause is Cause.OTHER_PROCESS
            if not self._visiting:
                self._chunks.update(change.after)
                self._to_forget.append((change.revision, list(change.chunks)))
        self._forget_what_is_saved()
        return passed

    def awaits_edit(self, tile: TileKey, after: int, until: int) -> bool:
        """Whether a tile shows an atomic change, between two revisions, that is yet to pass."""
        changes = (
            (self._coarse if tile[0] else self._voxels).pending(until) if until > after else ()
        )
        return any(c.atomic and c.revision > after and tile in c.tiles for c in changes)

    def _forget_what_is_saved(self) -> None:
        while self._to_forget and self._to_forget[0][0] <= self._store.saved_revision:
            revision, keys = self._to_forget[0]
            for key in keys[-_FORGET_AT_ONCE:]:
                if self._changed_at.get(key) == revision:
                    del self._chunks[key], self._changed_at[key]
            del keys[-_FORGET_AT_ONCE:]
            if keys:
                return  # the rest can wait for later frames
            self._to_forget.popleft()
