"""One connection to a world's SQLite file, and all the SQL. See docs/save-format.md."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgpack

from engine.core.coords import Int3, Key
from engine.core.errors import REPAIR_HINT, DamagedRecord, WorldError
from engine.storage.codec import RECORD_HEADER_BYTES, pack_record

FILE_NAME = "world.db"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Smdg")
_MOST_VALUE_BYTES = 1 << 18

SCHEMA = (
    # Written once, so it stays on the second page, where a truncated file still has it.
    "CREATE TABLE origin (seed INTEGER, generator TEXT, generator_version INTEGER)",
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "CREATE TABLE chunks (level INTEGER, x INTEGER, z INTEGER, y INTEGER, record BLOB NOT NULL,"
    " PRIMARY KEY (level, x, z, y))",
    "CREATE TABLE history (step INTEGER PRIMARY KEY, record BLOB NOT NULL)",
)


@dataclass
class Rows:
    """What one transaction writes. None deletes a row."""

    chunks: dict[Key, bytes | None] = field(default_factory=dict)  # bodies
    history: dict[int, bytes | None] = field(default_factory=dict)
    meta: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.chunks or self.history or self.meta)

    def update(self, newer: "Rows") -> None:
        self.chunks.update(newer.chunks)
        self.history.update(newer.history)
        self.meta.update(newer.meta)


def check_identity(sql: sqlite3.Connection, path: Path) -> None:
    """Refuse a database that is not a world in a format we know."""
    if sql.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise WorldError(f"{path} is not a Smidgen world, or is damaged beyond repair")
    if (version := sql.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
        raise WorldError(
            f"{path.parent} was saved in format {version} by a newer Smidgen;"
            f" this one reads format {FORMAT_VERSION}"
        )
    # This also keeps a stranger's triggers and views from running.
    if {text for (text,) in sql.execute("SELECT sql FROM sqlite_master") if text} != set(SCHEMA):
        raise WorldError(f"{path} is damaged: its tables are not those of a world")


def unpack_value(value: Any) -> Any:
    try:
        if len(value) <= _MOST_VALUE_BYTES:
            return msgpack.unpackb(value, max_array_len=1024, max_map_len=64)
    except (ValueError, TypeError, msgpack.UnpackException):
        pass
    raise DamagedRecord("a saved value, such as the player's place or the colors, is damaged")


class Database:
    """Safe to share between threads. Every failure is a WorldError."""

    def __init__(self, path: Path, create: bool = False) -> None:
        self.path = path
        self._lock = threading.Lock()
        with self._explaining("open"):
            self._connection = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}",
                uri=True,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._prepare(create)
        except WorldError:
            self.close()
            raise

    def _prepare(self, create: bool) -> None:
        with self._using("create" if create else "open") as sql:
            sql.execute("PRAGMA trusted_schema = OFF")
            sql.execute("PRAGMA cell_size_check = ON")
            sql.execute("PRAGMA journal_size_limit = 16777216")
            sql.execute("PRAGMA synchronous = FULL")
            sql.execute("PRAGMA fullfsync = ON")  # macOS does not reach the disk without it
            if create:
                sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                sql.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                for statement in SCHEMA:
                    sql.execute(statement)
                sql.execute("PRAGMA journal_mode = WAL")
            check_identity(sql, self.path)

    @contextmanager
    def _using(self, verb: str) -> Iterator[sqlite3.Connection]:
        with self._explaining(verb):
            yield self._connection

    @contextmanager
    def _explaining(self, verb: str) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, UnicodeDecodeError) as error:
                name = getattr(error, "sqlite_errorname", "")
                damaged = name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))
                why = f"it is damaged ({error}); {REPAIR_HINT}" if damaged else error
                raise WorldError(f"cannot {verb} {self.path}: {why}") from None

    def _query(self, statement: str, *values: Any) -> list[Any]:
        with self._using("read") as sql:
            return sql.execute(statement, values).fetchall()

    def terrain_row(self) -> Any:
        rows = self._query("SELECT seed, generator, generator_version FROM origin LIMIT 1")
        return rows[0] if rows else None

    def set_terrain(self, seed: int, generator: str, version: int) -> None:
        self._query("INSERT INTO origin VALUES (?, ?, ?)", seed, generator, version)

    def meta(self) -> dict[str, Any]:
        rows = self._query("SELECT name, value FROM meta")
        return {name: unpack_value(value) for name, value in rows}

    def record(self, key: Key) -> bytes | None:
        where = "level = ? AND x = ? AND y = ? AND z = ?"
        rows = self._query(f"SELECT record FROM chunks WHERE {where}", *key)
        return rows[0][0] if rows else None

    def records(self, level: int, lo: Int3, hi: Int3, headers: bool = False) -> dict[Key, bytes]:
        """The records in a small box of chunks, or only their first bytes."""
        # Lists of x and z let SQLite seek to each column; ranges would scan a slice of the world.
        xs, zs = (",".join(map(str, range(lo[axis], hi[axis]))) for axis in (0, 2))
        wanted = f"substr(record, 1, {RECORD_HEADER_BYTES})" if headers else "record"
        rows = self._query(
            f"SELECT x, y, z, {wanted} FROM chunks"
            f" WHERE level = ? AND x IN ({xs}) AND z IN ({zs}) AND y >= ? AND y < ?",
            *(level, lo[1], hi[1]),
        )
        return {(level, x, y, z): record for x, y, z, record in rows}

    def column(self, x: int, z: int) -> list[int]:
        """The y of each edited chunk in a column."""
        rows = self._query("SELECT y FROM chunks WHERE level = 0 AND x = ? AND z = ?", x, z)
        return [y for (y,) in rows if type(y) is int]

    def edited_chunks(self) -> int:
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
        with self._using("save to") as sql, sql:
            sql.execute("BEGIN IMMEDIATE")
            sql.executemany(
                "REPLACE INTO chunks (level, x, y, z, record) VALUES (?, ?, ?, ?, ?)",
                (
                    (*key, pack_record(key, encoded))
                    for key, encoded in chunks
                    if encoded is not None
                ),
            )
            sql.executemany(
                "DELETE FROM chunks WHERE level = ? AND x = ? AND y = ? AND z = ?",
                (key for key, encoded in chunks if encoded is None),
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
                ((name, msgpack.packb(value)) for name, value in rows.meta.items()),
            )

    def copy_to(self, path: Path) -> None:
        """Copy the database as it is at one moment."""
        with self._using("copy") as sql, closing(sqlite3.connect(path)) as copy:
            sql.backup(copy)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
