"""Reads whatever can still be read of a damaged database. It never writes."""

import itertools
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from engine.core.coords import Key
from engine.core.errors import WorldError
from engine.core.terrain_spec import TerrainSpec
from engine.storage.connection import connect_to_read, is_disk_fault
from engine.storage.database import FILE_NAME
from engine.storage.folder import require_world
from engine.storage.records import unpack_terrain
from engine.storage.schema import check_identity, current_origin, format_of

_UNREADABLE = (sqlite3.Error, UnicodeDecodeError, MemoryError)


class Salvage:
    def __init__(self, folder: Path) -> None:
        require_world(folder)
        self.gaps: set[str] = set()  # the tables that had rows which could not be reached
        self._path = path = folder / FILE_NAME
        try:
            self._sql = connect_to_read(path)
        except sqlite3.Error as error:
            raise WorldError(f"cannot open {path}: {error}") from None
        try:
            self._sql.execute("PRAGMA trusted_schema = OFF")
            self._sql.execute("PRAGMA cell_size_check = ON")
            self._sql.execute("PRAGMA writable_schema = ON")  # lets a truncated file be read
            self._sql.execute("BEGIN")  # one snapshot, even if the world is being played
            check_identity(self._sql, path)
            self.format_version = format_of(self._sql)
        except (*_UNREADABLE, WorldError) as error:
            self.close()
            if isinstance(error, WorldError):
                raise
            self._refuse_disk_fault(error)
            raise WorldError(
                f"{path} is damaged beyond repair ({error}); restore a backup"
            ) from None

    def terrain(self) -> TerrainSpec:
        """From the sealed copy if that is sound, or else from the plain columns."""
        plain, sealed = self._terrains()
        if terrain := sealed or plain:
            return terrain
        raise WorldError(f"{self._path.parent} is damaged beyond repair: its seed is missing")

    def _terrains(self) -> tuple[TerrainSpec | None, TerrainSpec | None]:
        row = next(self.rows("origin", "*"), None)
        return unpack_terrain(current_origin(self.format_version, row)) if row else (None, None)

    def structural_faults(self) -> list[str]:
        try:
            (fault,) = self._sql.execute("PRAGMA integrity_check(1)").fetchone()
        except _UNREADABLE as error:
            self._refuse_disk_fault(error)
            fault = str(error)
        faults = []
        if fault != "ok":
            faults.append(f"the database's structure is damaged: {fault.splitlines()[-1]}")
        plain, sealed = self._terrains()
        if plain != sealed:
            faults.append("one copy of the seed and the generator is damaged")
        return faults

    def chunk_keys(self) -> set[Key]:
        """The chunks that the index knows of, as far as it can be read."""
        keys, query = set(), "SELECT level, x, y, z FROM chunks ORDER BY level, x, z, y"
        with self._past_damage():
            for key in self._sql.execute(query):
                if all(type(n) is int for n in key) and 0 <= key[0] < 64:
                    keys.add(key)
        return keys

    def rows(self, table: str, columns: str) -> Iterator[Any]:
        """Every row that can be reached. Past a bad page it leaps ahead, and then works back."""
        start = -(2**62)
        while True:
            with self._past_damage():
                for rowid, *values in self._scan(table, columns, start):
                    start = rowid + 1
                    yield values
                return
            self.gaps.add(table)
            start = max(start, 0)
            with self._past_damage():  # the cursor reads a row ahead, so this one may be sound
                yield from (values for _, *values in self._scan(table, columns, start, only=True))
            if (resumed := self._first_readable(table, start + 1)) is None:
                return
            start = resumed

    def check_undisturbed(self) -> None:
        """Call before trusting what was read."""
        self._sql.check_undisturbed()

    def close(self) -> None:
        self._sql.close()

    @contextmanager
    def _past_damage(self) -> Iterator[None]:
        try:
            yield
        except _UNREADABLE as error:
            self._refuse_disk_fault(error)

    def _refuse_disk_fault(self, error: BaseException) -> None:
        """Stop if the disk is at fault. The data may be sound, and a repair must not drop it."""
        if is_disk_fault(error):
            raise WorldError(f"cannot read {self._path}: {error}") from None

    def _scan(self, table: str, columns: str, start: int, only: bool = False) -> Any:
        where = "rowid = ?" if only else "rowid >= ? ORDER BY rowid"
        return self._sql.execute(
            f"SELECT rowid, {columns} FROM {table} NOT INDEXED WHERE {where}", (start,)
        )

    def _first_readable(self, table: str, start: int) -> int | None:
        def readable(rowid: int) -> bool:
            with self._past_damage():
                self._sql.execute(f"SELECT 1 FROM {table} WHERE rowid = ?", (rowid,)).fetchall()
                return True
            return False

        nearby = range(start, start + 4096)
        leaps = (start + int(4096 * 1.02**n) for n in range(1200))
        found = next(filter(readable, itertools.chain(nearby, leaps)), None)
        while found is not None and found > start and readable(found - 1):
            found -= 1
        return found
