"""Undo and redo. A step holds the chunks, and what was in motion, on the other side of it.

Undoing a step swaps those chunks with the current ones, and so does redoing it. Steps are rows of
the database, written in the same transaction as the chunks they describe.
"""

import threading
from typing import Any

from engine.core.errors import DamagedRecord
from engine.state.change import Cause, Change, Label, Stroke
from engine.state.feed import Feed
from engine.storage.database import Rows
from engine.storage.records import Step, checked_cursor, pack_step, unpack_step
from engine.storage.store import Store

MOST_STEPS = 10_000
MOST_BYTES = 256 << 20  # the newest step is kept whatever its size
MOST_LABELS = 100
UNNAMED = Label("An edit")  # by a script, or long ago
_ENTRY_BYTES = 12  # of a chunk's position in a step's record


def _load_labels(saved: Any) -> dict[int, Label]:
    """An entry that makes no sense is left out."""
    entries = [each for each in saved if isinstance(each, list)] if isinstance(saved, list) else []
    sound = sorted(each for each in entries if list(map(type, each)) == [int, str, str])
    return {n: Label(name[:80], detail[:80]) for n, name, detail in sound}


class History:
    """It follows the feed of voxels. Safe to share between threads."""

    def __init__(
        self, feed: Feed, store: Store, sizes: dict[int, int], meta: dict[str, Any]
    ) -> None:
        cursor = checked_cursor(meta.get("history_cursor", 0))
        self._changes, self._store, self._lock = feed.subscribe(), store, threading.RLock()
        self._sizes, self._bytes = sizes, sum(sizes.values())  # by step, oldest first
        self._cursor = cursor  # the step that the next edit becomes; the one before can be undone
        self._stroke: Stroke | None = None  # of the newest step, while it may go on
        self._steps: dict[int, Step] = {}  # those that the store does not have yet, and the newest
        self._dirty: set[int] = set()  # changed or dropped since `stage`
        self._staged: dict[int, Step | None] = {}
        self._staged_cursor = self._saved_cursor = cursor
        self._labels = _load_labels(meta.get("history_labels"))  # by step, oldest first
        self._staged_labels = self._saved_labels = self._labels

    def catch_up(self) -> None:
        with self._lock:
            for change in self._changes.pending():
                self._follow(change)
                self._changes.skip_to(change.revision)

    def step_to_undo(self, back: int = 1) -> Step | None:
        with self._lock:
            self.catch_up()
            return self._step(self._cursor - back)

    def step_to_redo(self) -> Step | None:
        with self._lock:
            self.catch_up()
            return self._step(self._cursor)

    def can_redo(self) -> bool:
        with self._lock:
            self.catch_up()
            return self._cursor in self._sizes

    def forget_redo(self) -> None:
        with self._lock:
            self.catch_up()
            self._drop_undone()

    def label(self, back: int = 1) -> Label:
        """Of the step to undo; or with 0, of the one to redo."""
        with self._lock:
            self.catch_up()
            return self._labels.get(self._cursor - back, UNNAMED)

    def recent(self) -> list[tuple[int, Label]]:
        """The steps around the present, newest first. Each has the number of redos that would
        make it the step to undo: 0 if it is, and negative for undos."""
        with self._lock:
            self.catch_up()
            near = range(self._cursor + MOST_LABELS, self._cursor - MOST_LABELS - 1, -1)
            steps = filter(self._sizes.__contains__, near)
            return [(n + 1 - self._cursor, self._labels.get(n, UNNAMED)) for n in steps]

    def stage(self) -> int:
        """Set the changed steps aside for `hand_over`. Returns the revision that they are as of."""
        with self._lock:
            self.catch_up()
            self._staged |= {
                n: self._steps[n].copy() if n in self._steps else None for n in self._dirty
            }
            self._staged_cursor, self._staged_labels = self._cursor, self._labels
            self._dirty.clear()
            return self._changes.revision

    def hand_over(self, rows: Rows) -> None:
        """Put the staged steps in the store, together with the rows of the same revision."""
        for n, step in self._staged.items():
            rows.history[n] = None if step is None else pack_step(n, step)
        if self._staged_cursor != self._saved_cursor:
            rows.meta["history_cursor"] = self._staged_cursor
        if (labels := self._staged_labels) is not self._saved_labels:
            rows.meta["history_labels"] = [(n, at.name, at.detail) for n, at in labels.items()]
        self._store.put(rows)
        with self._lock:
            kept = {*self._dirty, self._cursor - 1}
            self._steps = {n: step for n, step in self._steps.items() if n in kept}
            self._staged, self._saved_cursor = {}, self._staged_cursor
            self._saved_labels = labels

    def _follow(self, change: Change) -> None:
        cause, newest = change.cause, self._cursor - 1
        if cause is Cause.UNDO or cause is Cause.REDO:
            n = newest if cause is Cause.UNDO else self._cursor
            self._add(n, Step(), change)
            self._cursor, self._stroke = n if cause is Cause.UNDO else n + 1, None
            return
        if cause is Cause.REPAIR:
            return
        self._drop_undone()
        if cause is Cause.EDIT and not (change.stroke and change.stroke is self._stroke):
            self._add(newest + 1, Step(), change)
            self._cursor, self._stroke = newest + 2, change.stroke
            self._name(newest + 1, change.label)
        else:
            self._extend(newest, change)
        while len(self._sizes) > 1 and (len(self._sizes) > MOST_STEPS or self._bytes > MOST_BYTES):
            self._drop(next(iter(self._sizes)))

    def _name(self, n: int, label: Label | None) -> None:
        """`_labels` is replaced and never changed, so that staging it needs no copy."""
        if label or n <= next(reversed(self._labels), n - 1):
            kept = {old: each for old, each in self._labels.items() if n - MOST_LABELS < old < n}
            self._labels = kept | {n: label} if label else kept

    def _extend(self, n: int, change: Change) -> None:
        try:
            if (step := self._step(n)) is not None:
                self._add(n, step, change)
        except DamagedRecord:
            pass  # it can never be undone, so it needs no more chunks

    def _add(self, n: int, step: Step, change: Change) -> None:
        """Keep `step` as number n, adding what a change replaced. What it has already is older."""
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

    def _drop_undone(self) -> None:
        while self._sizes and (last := next(reversed(self._sizes))) >= self._cursor:
            self._drop(last)

    def _drop(self, n: int) -> None:
        self._dirty.add(n)
        self._steps.pop(n, None)
        self._bytes -= self._sizes.pop(n)

    def _step(self, n: int) -> Step | None:
        if n in self._steps or n not in self._sizes:
            return self._steps.get(n)
        return unpack_step(n, self._store.history_record(n))
