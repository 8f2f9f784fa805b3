"""Lets a read-only world follow what another process commits to it."""

import threading
from contextlib import suppress

from engine.content.palette import Palette
from engine.core.errors import DamagedRecord, WorldError
from engine.state.change import WHOLE_CHUNK, Cause, Change, ChangeKind, ChunkChange
from engine.state.feed import Feed
from engine.storage.chunk import PRISTINE
from engine.storage.database import Database

_POLL_S = 0.1
_CHANGED = ChunkChange(PRISTINE, PRISTINE, ChangeKind.SHAPE, *WHOLE_CHUNK)


class CommitWatcher:
    """It publishes each commit as a change of every level, once the palette has its colors."""

    def __init__(
        self, database: Database, feed: Feed, palette: Palette, motion: dict[str, bytes]
    ) -> None:
        self._motion = motion
        self._database, self._feed, self._palette = database, feed, palette
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="commits", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._thread.join()

    def _run(self) -> None:
        while not self._closing.wait(_POLL_S):
            with suppress(WorldError), self._database.reading():  # the workers will tell of it
                if (revision := self._database.revision()) > self._feed.revision:
                    self._publish(revision)

    def _publish(self, revision: int) -> None:
        keys, motion = None, self._motion
        with suppress(DamagedRecord):
            self._palette.extend(self._database.meta().get("palette", {}))
            motion = self._database.motion()
            keys = self._database.changed_since(self._feed.revision)
        chunks = dict.fromkeys(keys or (), _CHANGED)
        change = Change(revision, Cause.OTHER_PROCESS, chunks, everywhere=keys is None)
        change.set_motion({**dict.fromkeys(self._motion), **motion}, self._motion)
        self._feed.publish(change)
