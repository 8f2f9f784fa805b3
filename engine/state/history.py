"""Undo and redo. A step holds the chunks, and what was in motion, on the other side of it.

Undoing a step swaps those chunks with the current ones, and so does redoing it. Steps are rows of
the database, written in the same transaction as the chunks they describe.
"""

import threading

from engine.core.errors import DamagedRecord
from engine.state.change import Cause, Change, Stroke
from engine.state.feed import Feed
from engine.storage.database import Rows
from engine.storage.records import Step, pack_step, unpack_step
from engine.storage.store import Store

MOST_STEPS = 10_000
MOST_BYTES = 256 << 20  # the newest step is kept whatever its size
_ENTRY_BYTES = 12  # of a chunk's position in a step's record


class History:
    """It follows the feed of voxels. Safe to share between threads."""

    def __init__(self, feed: Feed, store: Store, sizes: dict[int, int], cursor: int) -> None:
        if type(cursor) is not int or abs(cursor) > 2**62:
            raise DamagedRecord("the undo history is damaged")
        self._changes, self._store, self._lock = feed.subscribe(), store, threading.RLock()
        self._sizes, self._bytes = sizes, sum(sizes.values())  # by step, oldest first
        self._cursor = cursor  # the step that the next edit becomes; the one before can be undone
        self._stroke: Stroke | None = None  # of the newest step, while it may go on
        self._steps: dict[int, Step] = {}  # those that the store does not have yet, and the newest
        self._dirty: set[int] = set()  # changed or dropped since `stage`
        self._staged: dict[int, Step | None] = {}
        self._staged_cursor = self._saved_cursor = cursor

    def catch_up(self) -> None:
        with self._lock:
            for change in self._changes.pending():
                self._follow(change)
                self._changes.skip_to(change.revision)

    def step_to_undo(self) -> Step | None:
        with self._lock:
            self.catch_up()
            return self._step(self._cursor - 1)

    def step_to_redo(self) -> Step | None:
        with self._lock:
            self.catch_up()
            return self._step(self._cursor)

    def can_redo(self) -> bool:
        with self._lock:
            self.catch_up()
            return self._cursor in self._sizes

    def stage(self) -> int:
        """Set the changed steps aside for `hand_over`. Returns the revision that they are as of."""
        with self._lock:
            self.catch_up()
            self._staged |= {
                n: self._steps[n].copy() if n in self._steps else None for n in self._dirty
            }
            self._staged_cursor = self._cursor
            self._dirty.clear()
            return self._changes.revision

    def hand_over(self, rows: Rows) -> None:
        """Put the staged steps in the store, together with the rows of the same revision."""
        for n, step in self._staged.items():
            rows.history[n] = None if step is None else pack_step(n, step)
        if self._staged_cursor != self._saved_cursor:
            rows.meta["history_cursor"] = self._staged_cursor
        self._store.put(rows)
        with self._lock:
            kept = {*self._dirty, self._cursor - 1}
            self._steps = {n: step for n, step in self._steps.items() if n in kept}
            self._staged, self._saved_cursor = {}, self._staged_cursor

    def _follow(self, change: Change) -> None:
        cause, newest = change.cause, self._cursor - 1
        if cause is Cause.UNDO or cause is Cause.REDO:
            n = newest if cause is Cause.UNDO else self._cursor
            self._add(n, Step(), change)
            self._cursor, self._stroke = n if cause is Cause.UNDO else n + 1, None
            return
        if cause is Cause.REPAIR:
            return
        while self._sizes and (last := next(reversed(self._sizes))) > newest:
            self._drop(last)  # it could have been redone until now
        if cause is Cause.EDIT and not (change.stroke and change.stroke is self._stroke):
            self._add(newest + 1, Step(), change)
            self._cursor, self._stroke = newest + 2, change.stroke
        else:
            self._extend(newest, change)
        while len(self._sizes) > 1 and (len(self._sizes) > MOST_STEPS or self._bytes > MOST_BYTES):
            self._drop(next(iter(self._sizes)))

    def _extend(self, n: int, change: Change) -> None:
        try:
            if (step := self._step(n)) is not None:
                self._add(n, step, change)
        except DamagedRecord:
            pass  # it can never be undone, so it needs no more chunks

    def _add(self, n: int, step: Step, change: Change) -> None:
        """Make `step` number n, with what it does not have yet from before a change."""
        chunks = {
            key: changed.before.to_save.compress()
            for key, changed in change.chunks.items()
            if key not in step.chunks
        }
        motion = {
            name: row for name, row in change.motion_before.items() if name not in step.motion
        }
        extended = bool(step.chunks or step.motion)
        if extended and not (chunks or motion):
            self._steps[n] = step
            return
        size = sum(chunk.encoded_bytes + _ENTRY_BYTES for chunk in chunks.values())
        size += sum(len(row or b"") + _ENTRY_BYTES for row in motion.values())
        size += self._sizes[n] if extended else 0
        step.chunks.update(chunks)
        step.motion.update(motion)
        self._bytes += size - self._sizes.get(n, 0)
        self._steps[n], self._sizes[n] = step, size
        self._dirty.add(n)

    def _drop(self, n: int) -> None:
        self._dirty.add(n)
        self._steps.pop(n, None)
        self._bytes -= self._sizes.pop(n)

    def _step(self, n: int) -> Step | None:
        if n in self._steps or n not in self._sizes:
            return self._steps.get(n)
        return unpack_step(n, self._store.history_record(n))
