"""Undo and redo. A step holds the bodies that its chunks had on the other side of it.

Undoing a step swaps those bodies with the current ones, and so does redoing it. Steps are rows of
the database, written in the same transaction as the chunks they describe.
"""

import zlib
from dataclasses import dataclass, field

import msgpack

from engine.core.coords import CHUNK, Key, in_world
from engine.core.errors import DamagedRecord
from engine.storage.database import Rows
from engine.storage.store import Store

MOST_STEPS = 10_000
MOST_BYTES = 256 << 20  # the newest step is kept whatever its size

EncodedChunks = dict[Key, bytes | None]


def pack_step(encoded_chunks: EncodedChunks) -> bytes:
    chunks = msgpack.packb([[*key[1:], encoded] for key, encoded in encoded_chunks.items()])
    return msgpack.packb([zlib.crc32(chunks), chunks])


def unpack_step(record: object) -> EncodedChunks:
    encoded_chunks: EncodedChunks = {}
    try:
        checksum, chunks = msgpack.unpackb(record)
        if zlib.crc32(chunks) != checksum:
            raise ValueError
        for *position, encoded in msgpack.unpackb(chunks):
            x, y, z = position
            whole = all(type(n) is int for n in position)
            if not (
                whole
                and in_world(n * CHUNK for n in position)
                and isinstance(encoded, bytes | None)
            ):
                raise ValueError
            encoded_chunks[0, x, y, z] = encoded
    except (ValueError, TypeError, msgpack.UnpackException):
        raise DamagedRecord("a step of the undo history is damaged") from None
    return encoded_chunks


@dataclass
class Stroke:
    """Edits that are given the same stroke are one step."""

    step: int | None = None
    before: EncodedChunks = field(default_factory=dict)


class History:
    def __init__(self, store: Store, cursor: int) -> None:
        if type(cursor) is not int or abs(cursor) > 2**62:
            raise DamagedRecord("the undo history is damaged")
        self._store = store
        self._sizes = store.database.history_sizes()  # by step, oldest first
        self._bytes = sum(self._sizes.values())
        self._cursor = cursor  # the step that the next edit becomes; the one before can be undone
        self._stroke: Stroke | None = None

    def record(self, before: EncodedChunks, stroke: Stroke, rows: Rows) -> None:
        """Add to `rows` the step that undoes an edit. Whatever could be redone is dropped."""
        if stroke is not self._stroke:
            self._stroke, stroke.step, stroke.before = stroke, self._cursor, {}
            while self._sizes and (newest := next(reversed(self._sizes))) >= self._cursor:
                self._set(newest, None, rows)
            self._move_to(self._cursor + 1, rows)
        stroke.before = before | stroke.before
        self._set(self._cursor - 1, pack_step(stroke.before), rows)
        while len(self._sizes) > 1 and (len(self._sizes) > MOST_STEPS or self._bytes > MOST_BYTES):
            self._set(next(iter(self._sizes)), None, rows)

    def peek(self, direction: int) -> EncodedChunks | None:
        """The bodies that an undo (−1) or a redo (+1) would restore."""
        step = self._step(direction)
        return unpack_step(self._store.history_record(step)) if step in self._sizes else None

    def swap(self, direction: int, replaced: EncodedChunks, rows: Rows) -> None:
        self._stroke = None
        self._set(self._step(direction), pack_step(replaced), rows)
        self._move_to(self._cursor + direction, rows)

    def _step(self, direction: int) -> int:
        return self._cursor + min(direction, 0)

    def _move_to(self, cursor: int, rows: Rows) -> None:
        self._cursor = rows.meta["history_cursor"] = cursor

    def _set(self, step: int, record: bytes | None, rows: Rows) -> None:
        rows.history[step] = record
        self._bytes += len(record or b"") - self._sizes.get(step, 0)
        if record is None:
            del self._sizes[step]
        else:
            self._sizes[step] = len(record)
