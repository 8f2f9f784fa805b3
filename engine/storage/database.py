"""One connection to a world's SQLite file. See docs/save-format.md."""

import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from engine.core.coords import Int3, Key
from engine.core.errors import DamagedRecord, DiskError, WorldError
from engine.core.terrain_spec import TerrainSpec
from engine.storage import records, schema
from engine.storage.chunk import Chunk
from engine.storage.connection import (
    Connection,
    connect_to_read,
    is_disk_fault,
    log_of,
    why_unwritable,
)

FILE_NAME = "world.db"
_KEPT_COMMITS = 100  # about a minute of building, for a visitor who has fallen behind
# SQLite checkpoints a log of about this size. A large edit or a slow reader swells it for a while.
_LOG_BYTES = 4 << 20


@dataclass
class Rows:
    """What one transaction writes. A pristine chunk, or None, deletes its row."""

    chunks: dict[Key, Chunk] = field(default_factory=dict)
    history: dict[int, bytes | None] = field(default_factory=dict)  # records
    meta: dict[str, Any] = field(default_factory=dict)
    revision: int = 0  # of the world, once these are written; 0 if no chunk has changed
    motion: records.Motion = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.chunks or self.history or self.meta or self.revision or self.motion)

    def nbytes(self) -> int:
        """Of the steps, and of the chunks that have been encoded."""
        steps = sum(len(record) for record in self.history.values() if record)
        return steps + sum(chunk.encoded_bytes for chunk in self.chunks.values())

    def update(self, newer: "Rows") -> None:
        self.chunks.update(newer.chunks)
        self.history.update(newer.history)
        self.meta.update(newer.meta)
        self.motion.update(newer.motion)
        self.revision = max(self.revision, newer.revision)


class Database:
    """Safe to share between threads. Every failure is a WorldError.

    It reads any format, even as another process migrates the world, and writes only the newest.
    """

    def __init__(
        self, path: Path, create: TerrainSpec | None = None, read_only: bool = False
    ) -> None:
        self.path = path
        self._lock, self._closed = threading.RLock(), False
        try:
            mode = "mode=rwc" if create else "mode=rw"
            self._sql = connect_to_read(path) if read_only else Connection(path, mode)
        except sqlite3.Error as error:
            raise self._explained("open", error, path) from None
        try:
            self._prepare(create)
        except WorldError:
            self.close()
            raise
        self._opened = self._identity()

    @property
    def is_in_place(self) -> bool:
        """False once its files have been moved or deleted. Writing to them would still succeed."""
        return self._identity() == self._opened

    def check_in_place(self) -> None:
        if not self.is_in_place:
            raise WorldError(f"{self.path.parent} has been moved or deleted")

    def _identity(self) -> tuple[int, bool] | None:
        """Not the log's inode: on a FAT drive, an empty file's may change once it is written."""
        if sys.platform == "win32":
            return None  # where an open file stays put, and a network drive may renumber it
        return self.path.stat().st_ino if self.path.exists() else -1, log_of(self.path).exists()

    def _prepare(self, create: TerrainSpec | None) -> None:
        with self._using("create" if create else "open", self.path) as sql:
            sql.execute("PRAGMA trusted_schema = OFF")
            sql.execute("PRAGMA cell_size_check = ON")
            sql.execute(f"PRAGMA journal_size_limit = {_LOG_BYTES}")
            sql.execute("PRAGMA synchronous = FULL")
            sql.execute("PRAGMA fullfsync = ON")  # macOS does not reach the disk without it
            if create:
                with self.transaction("create"):
                    sql.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
                    sql.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
                    for statement in schema.SCHEMAS[schema.FORMAT_VERSION]:
                        sql.execute(statement)
                    row = *astuple(create), records.pack_terrain(create)
                    sql.execute("INSERT INTO origin VALUES (?, ?, ?, ?)", row)
                sql.execute("PRAGMA journal_mode = WAL")
            with self.reading():
                schema.check_identity(sql, self.path)

    def _explained(self, verb: str, error: Exception, written: Path | None) -> WorldError:
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return DamagedRecord(f"cannot {verb} {self.path}: it is damaged ({error})")
        if is_disk_fault(error):
            cause = why_unwritable(written.parent) if written else None
            return DiskError(f"cannot {verb} {self.path}", cause or str(error))
        return WorldError(f"cannot {verb} {self.path}: {error}")

    @contextmanager
    def _using(self, verb: str, written: Path | None = None) -> Iterator[sqlite3.Connection]:
        """`verb`, and the file that is `written` if one is, are for the error."""
        with self._lock:
            if self._closed:
                raise WorldError(f"{self.path.parent} has been closed")
            try:
                yield self._sql
            except (sqlite3.Error, UnicodeDecodeError) as error:
                raise self._explained(verb, error, written) from None
            finally:
                self._sql.check_undisturbed()

    @contextmanager
    def transaction(self, verb: str) -> Iterator[sqlite3.Connection]:
        """Commit all that is written inside, or none of it. `verb` is for the error."""
        with self._using(verb, self.path) as sql, sql:
            sql.execute("BEGIN IMMEDIATE")
            yield sql

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read inside comes from one commit."""
        with self._using("read") as sql:
            if outermost := not sql.in_transaction:
                sql.execute("BEGIN")
            try:
                yield
            finally:
                if outermost:
                    sql.rollback()

    def _query(self, statement: str, *values: Any) -> list[Any]:
        with self._using("read") as sql:
            return sql.execute(statement, values).fetchall()

    def format_version(self) -> int:
        with self._using("read") as sql:
            return schema.format_of(sql)

    def terrain(self) -> TerrainSpec:
        with self.reading():
            rows, version = self._query("SELECT * FROM origin LIMIT 1"), self.format_version()
        found = records.unpack_terrain(schema.current_origin(version, rows[0])) if rows else (None,)
        if not any(found):
            raise WorldError(f"{self.path.parent} is damaged beyond repair: its seed is missing")
        if found[0] is None or found[0] != found[-1]:
            raise DamagedRecord(f"the seed or the generator of {self.path.parent} is damaged")
        return found[0]

    def meta(self) -> dict[str, Any]:
        with self.reading():
            rows, version = self._query("SELECT name, value FROM meta"), self.format_version()
        return {
            name: records.unpack_value(name, schema.current_value(version, name, value))
            for name, value in rows
        }

    def motion(self) -> dict[str, bytes]:
        with self.reading():
            rows = self._query("SELECT * FROM motion") if self.format_version() > 1 else []
        return {name: records.unpack_motion(name, record) for name, record in rows}

    def revision(self) -> int:
        """Of the last commit that changed a chunk."""
        if self.format_version() == 1:
            return 0
        return self._query("SELECT coalesce(max(revision), 0) FROM commits")[0][0]

    def changed_since(self, revision: int) -> set[Key] | None:
        """The chunks that later commits have changed, or None if that is no longer known."""
        keys: set[Key] = set()
        query = "SELECT revision, record FROM commits WHERE revision > ? ORDER BY revision"
        for later, record in self._query(query, revision):
            previous, listed = records.unpack_commit(later, record)
            if previous != revision or listed is None:
                return None
            keys.update(listed)
            revision = later
        return keys

    def record(self, key: Key) -> bytes | None:
        where = "level = ? AND x = ? AND y = ? AND z = ?"
        rows = self._query(f"SELECT record FROM chunks WHERE {where}", *key)
        return rows[0][0] if rows else None

    def records(self, level: int, lo: Int3, hi: Int3, headers: bool = False) -> dict[Key, bytes]:
        """The records in a small box of chunks, or only their first bytes."""
        wanted = f"substr(record, 1, {records.CHUNK_HEADER_BYTES})" if headers else "record"
        rows = self._in_box(f"x, y, z, {wanted}", level, lo, hi)
        return {(level, x, y, z): record for x, y, z, record in rows}

    def keys(self, level: int, lo: Int3, hi: Int3) -> list[Key]:
        """The edited chunks in a box. It reads only the index."""
        rows = self._in_box("x, y, z", level, lo, hi)
        return [(level, x, y, z) for x, y, z in rows if type(y) is int]

    def column_ends(self, lo: Int3, hi: Int3) -> list[Key]:
        """The lowest and the highest edited chunk of level 0 in each column of a box."""
        rows = self._in_box("x, z, min(y), max(y)", 0, lo, hi, "GROUP BY x, z")
        return [(0, x, y, z) for x, z, *ends in rows for y in ends if type(y) is int]

    def _in_box(self, columns: str, level: int, lo: Int3, hi: Int3, ending: str = "") -> list[Any]:
        # Lists of x and z let SQLite seek to each column; ranges would scan a slice of the world.
        xs, zs = (range(lo[axis], hi[axis]) for axis in (0, 2))
        return self._query(
            f"SELECT {columns} FROM chunks WHERE level = ? AND y >= ? AND y < ?"
            f" AND x IN ({','.join('?' * len(xs))}) AND z IN ({','.join('?' * len(zs))}) {ending}",
            *(level, lo[1], hi[1], *xs, *zs),
        )

    def count_edited_chunks(self) -> int:
        return self._query("SELECT count(*) FROM chunks WHERE level = 0")[0][0]

    def history_sizes(self) -> dict[int, int]:
        rows = self._query("SELECT step, coalesce(length(record), 0) FROM history ORDER BY step")
        return dict(rows)

    def history_record(self, step: int) -> bytes | None:
        rows = self._query("SELECT record FROM history WHERE step = ?", step)
        return rows[0][0] if rows else None

    def write(self, rows: Rows) -> None:
        """Commit all of the rows or none."""
        chunks, steps = rows.chunks.items(), rows.history.items()
        with self.transaction("save to") as sql:
            sql.executemany(
                "REPLACE INTO chunks (level, x, y, z, record) VALUES (?, ?, ?, ?, ?)",
                [(*key, records.pack_chunk(key, c)) for key, c in chunks if not c.pristine],
            )
            sql.executemany(
                "DELETE FROM chunks WHERE level = ? AND x = ? AND y = ? AND z = ?",
                (key for key, chunk in chunks if chunk.pristine),
            )
            sql.executemany(
                "REPLACE INTO history VALUES (?, ?)", (row for row in steps if row[1] is not None)
            )
            sql.executemany(
                "DELETE FROM history WHERE step = ?",
                ((step,) for step, record in steps if record is None),
            )
            sql.executemany(
                "REPLACE INTO meta VALUES (?, ?)",
                ((name, records.pack_value(name, value)) for name, value in rows.meta.items()),
            )
            for name, payload in rows.motion.items():
                if payload is None:
                    sql.execute("DELETE FROM motion WHERE name = ?", (name,))
                else:
                    record = records.pack_motion(name, payload)
                    sql.execute("REPLACE INTO motion VALUES (?, ?)", (name, record))
            if rows.revision:
                record = records.pack_commit(rows.revision, self.revision(), rows.chunks)
                sql.execute("REPLACE INTO commits VALUES (?, ?)", (rows.revision, record))
                sql.execute(
                    "DELETE FROM commits WHERE revision <="
                    " (SELECT revision FROM commits ORDER BY revision DESC LIMIT 1 OFFSET ?)",
                    (_KEPT_COMMITS,),
                )

    def copy_to(self, path: Path) -> None:
        """Copy the database as it is at one moment."""
        with self._using("copy", path) as sql, closing(Connection(path, "mode=rwc")) as copy:
            sql.backup(copy)

    def fold_log(self) -> None:
        """Move every commit into the main file. Closing does too, but keeps quiet if it fails."""
        with self._using("save to", self.path) as sql:
            sql.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._sql.close()
