"""The database, overlaid with what is still on its way there, and the thread that writes it."""

import itertools
import threading
from pathlib import Path

from engine.core.coords import Int3, Key
from engine.core.errors import WorldError
from engine.storage.codec import unpack_record
from engine.storage.database import Rows
from engine.storage.folder import open_database

SAVE_DELAY_S = 0.5  # edits gather for this long, so that a held brush is not a commit a frame


class Store:
    """Rows go from `_waiting` to `_writing`, and are forgotten only once they are committed.

    A newer version of a row waits beside the one being written, so an earlier save can never mark
    a later edit clean. Rows that were put together are committed together.
    """

    def __init__(self, folder: Path) -> None:
        self.database = open_database(folder)
        self.revision = 0  # counts calls of `put`
        self.saved_revision = 0
        self.failure: WorldError | None = None  # why the last attempt to save failed
        self._waiting, self._writing = Rows(), Rows()
        self._attempts = 0
        self._hurry = self._closing = False
        self._changed = threading.Condition()
        self._writer: threading.Thread | None = None

    def put(self, rows: Rows) -> int:
        """Take rows to save. Returns the revision that includes them."""
        with self._changed:
            self._waiting.update(rows)
            self.revision += 1
            if self._writer is None:
                self._writer = threading.Thread(target=self._write, name="saver", daemon=True)
                self._writer.start()
            self._changed.notify_all()
            return self.revision

    def encoded(self, key: Key) -> bytes | None:
        """The current body of a chunk, or None if it is pristine."""
        with self._changed:
            for rows in (self._waiting, self._writing):
                if key in rows.chunks:
                    return rows.chunks[key]
        record = self.database.record(key)
        return None if record is None else unpack_record(key, record)

    def history_record(self, step: int) -> bytes | None:
        with self._changed:
            for rows in (self._waiting, self._writing):
                if step in rows.history:
                    return rows.history[step]
        return self.database.history_record(step)

    def unsaved(self, level: int, lo: Int3, hi: Int3) -> tuple[int, dict[Key, bytes | None]]:
        """The current revision, and what it holds in a box of chunks that the database may not."""
        found = {}
        with self._changed:
            for chunks in (self._writing.chunks, self._waiting.chunks):
                if chunks:
                    x, y, z = map(range, lo, hi)
                    keys = itertools.product((level,), x, y, z)
                    found.update({key: chunks[key] for key in keys if key in chunks})
            return self.revision, found

    def column(self, x: int, z: int) -> set[int]:
        """The y of every chunk in a column that may be edited."""
        with self._changed:
            keys = [*self._writing.chunks, *self._waiting.chunks]
        unsaved = {key[2] for key in keys if (key[0], key[1], key[3]) == (0, x, z)}
        return unsaved | set(self.database.column(x, z))

    def unsaved_rows(self) -> Rows:
        rows = Rows()
        with self._changed:
            rows.update(self._writing)
            rows.update(self._waiting)
        return rows

    def unsaved_bytes(self) -> int:
        with self._changed:
            tables = [t for r in (self._waiting, self._writing) for t in (r.chunks, r.history)]
            return sum(len(data) for table in tables for data in table.values() if data)

    def save_soon(self) -> None:
        with self._changed:
            self._hurry = bool(self._waiting) and self.failure is None
            self._changed.notify_all()

    def flush(self) -> None:
        """Return once all that was put is durable, or raise why it is not."""
        with self._changed:
            wanted = self.revision
            fair_try = self._attempts + 1 + bool(self._writing)  # one that starts after now
            while self.saved_revision < wanted:
                if self._attempts >= fair_try and self.failure:
                    raise WorldError(str(self.failure))
                self._hurry = True
                self._changed.notify_all()
                self._changed.wait()

    def close(self) -> None:
        """Stop without saving more. Call `flush` first."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        if self._writer:
            self._writer.join()
        self.database.close()

    def _write(self) -> None:
        database = None  # a connection of its own, so that reads never wait for the disk to sync
        while (revision := self._next_batch()) is not None:
            failure = None
            try:
                database = database or open_database(self.database.path.parent)
                database.write(self._writing)
            except WorldError as error:
                failure = error
            except Exception as error:  # out of memory, say: the rows must not be lost with it
                failure = WorldError(f"cannot save to {self.database.path}: {error!r}")
            with self._changed:
                if failure:
                    self._writing.update(self._waiting)
                    self._waiting = self._writing
                else:
                    self.saved_revision = revision
                self._writing, self.failure = Rows(), failure
                self._attempts += 1
                self._changed.notify_all()
        if database:
            database.close()

    def _next_batch(self) -> int | None:
        with self._changed:
            self._changed.wait_for(lambda: self.revision > self.saved_revision or self._closing)
            self._changed.wait_for(lambda: self._hurry or self._closing, SAVE_DELAY_S)
            if self._closing:
                return None
            self._waiting, self._writing, self._hurry = Rows(), self._waiting, False
            return self.revision
