"""The rows that are on their way to the database, and the thread that writes them."""

import threading
from collections.abc import Callable

from engine.core.errors import WorldError, describe_error
from engine.storage.database import Database, Rows
from engine.storage.folder import open_database

SAVE_DELAY_S = 0.5  # edits gather for this long, so that a held brush is not a commit a frame


class Store:
    """Rows go from `_waiting` to `_writing`, and are forgotten only once they are committed.

    A newer version of a row waits beside the one being written, so an earlier save can never mark
    a later edit clean. Rows that were put together are committed together.
    """

    def __init__(self, database: Database, on_commit: Callable[[Rows], None]) -> None:
        self.saved_revision = database.revision()
        self.failure: WorldError | None = None  # why the last attempt to save failed
        self.unsaved_bytes = 0  # roughly: it is counted afresh after each attempt to save
        self._database, self._on_commit = database, on_commit
        self._waiting, self._writing = Rows(), Rows()
        self._puts = self._saved_puts = 0  # calls of `put`, and those whose rows are committed
        self._attempts = 0
        self._hurry = self._closing = False
        self._changed = threading.Condition()
        self._writer = threading.Thread(target=self._write, name="saver", daemon=True)
        self._writer.start()

    def put(self, rows: Rows) -> None:
        with self._changed:
            self._waiting.update(rows)
            self._puts += 1
            self.unsaved_bytes += rows.nbytes()
            self._changed.notify_all()

    def history_record(self, step: int) -> bytes | None:
        with self._changed:
            for rows in (self._waiting, self._writing):
                if step in rows.history:
                    return rows.history[step]
        return self._database.history_record(step)

    def unsaved_rows(self) -> Rows:
        rows = Rows()
        with self._changed:
            rows.update(self._writing)
            rows.update(self._waiting)
        return rows

    def save_soon(self) -> None:
        with self._changed:
            self._hurry = bool(self._waiting) and self.failure is None
            self._changed.notify_all()

    def flush(self) -> None:
        """Return once all that was put is durable, or raise why it is not."""
        with self._changed:
            wanted = self._puts
            next_attempt = self._attempts + 1 + bool(self._writing)  # the first to start after now
            while self._saved_puts < wanted:
                if self._attempts >= next_attempt and self.failure:
                    raise WorldError(str(self.failure))
                if self._closing:
                    raise WorldError(f"{self._database.path.parent} has been closed")
                self._hurry = True
                self._changed.notify_all()
                self._changed.wait()

    def close(self) -> None:
        """Stop without saving more. Call `flush` first."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self._writer.join()

    def _write(self) -> None:
        database = None  # a connection of its own, so that reads never wait for the disk to sync
        while (puts := self._next_batch()) is not None:
            failure = None
            try:
                self._database.check_in_place()
                database = database or open_database(self._database.path.parent)
                database.write(self._writing)
                self._database.check_in_place()
                self._on_commit(self._writing)
            except WorldError as error:
                failure = WorldError(describe_error(error))
            except Exception as error:  # out of memory, say: the rows must not be lost with it
                failure = WorldError(f"cannot save to {self._database.path}: {error!r}")
            with self._changed:
                if failure:
                    self._writing.update(self._waiting)
                    self._waiting = self._writing
                else:
                    self._saved_puts = puts
                    self.saved_revision = max(self.saved_revision, self._writing.revision)
                self._writing, self.failure = Rows(), failure
                self._attempts += 1
                self.unsaved_bytes = self._waiting.nbytes()
                self._changed.notify_all()
        if database:
            database.close()

    def _next_batch(self) -> int | None:
        with self._changed:
            self._changed.wait_for(lambda: self._puts > self._saved_puts or self._closing)
            self._changed.wait_for(lambda: self._hurry or self._closing, SAVE_DELAY_S)
            if self._closing:
                return None
            self._waiting, self._writing, self._hurry = Rows(), self._waiting, False
            return self._puts
