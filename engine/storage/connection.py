"""Connects to a world's SQLite file, on any kind of path and on a disk that cannot be written."""

import os
import shutil
import sqlite3
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from engine.core.errors import WorldError

_UNWRITABLE = (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_FULL)
_DISK_FAULTS = (
    *_UNWRITABLE,
    *(sqlite3.SQLITE_IOERR, sqlite3.SQLITE_PERM),
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL),
)
_FULL_BELOW_BYTES = 1 << 16
_NO_LOCKS = "win32-none" if sys.platform == "win32" else "unix-none"


def is_disk_fault(error: BaseException) -> bool:
    """Whether SQLite could not get at the file. That says nothing about what is in it."""
    return _primary_code(error) in _DISK_FAULTS


def why_unwritable(folder: Path) -> str | None:
    """SQLite says "unable to open" or "I/O error" for most causes, so look for the usual two."""
    with suppress(OSError):
        if folder.exists() and not os.access(folder, os.W_OK):
            return "the disk or the folder is read-only"
        if shutil.disk_usage(folder).free < _FULL_BELOW_BYTES:
            return "the disk is full"
    return None


def _primary_code(error: BaseException) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def log_of(path: Path) -> Path:
    """The write-ahead log, which holds the latest commits."""
    return path.with_name(f"{path.name}-wal")


class Connection(sqlite3.Connection):
    def __init__(self, path: Path, options: str) -> None:
        # With every separator escaped, SQLite hands the path to the system just as it is. It would
        # take the server of a Windows network path for the host of the URI, and refuse it.
        uri = f"file:{quote(os.fsencode(path.absolute()), safe='')}?{options}"
        super().__init__(uri, uri=True, isolation_level=None, check_same_thread=False)
        self.path = path.absolute()

    def check_undisturbed(self) -> None:
        """Call after reading. Raises WorldError if what was read cannot be trusted."""


class _LockFreeConnection(Connection):
    """It writes nothing, not even a lock, so it checks the files' sizes and times for a writer."""

    def __init__(self, path: Path) -> None:
        self._files = path.absolute(), log_of(path.absolute())
        self._last_written = _last_written(self._files)
        if self._last_written[1]:
            super().__init__(path, f"mode=ro&vfs={_NO_LOCKS}")
            self.execute("PRAGMA locking_mode = EXCLUSIVE")  # which indexes the log in memory
        else:
            super().__init__(path, "mode=ro&immutable=1")

    def check_undisturbed(self) -> None:
        if _last_written(self._files) != self._last_written:
            raise WorldError(f"{self.path.parent} was changed while it was being read; try again")


def _last_written(files: tuple[Path, ...]) -> list[tuple[int, int] | None]:
    """The size and time of each file that is there and not empty."""
    stats = [file.stat() if file.exists() else None for file in files]
    return [(s.st_size, s.st_mtime_ns) if s and s.st_size else None for s in stats]


def connect_to_read(path: Path) -> Connection:
    """Readers share an index of the log, in a file. Where that cannot be written, do without."""
    # Read-only leaves an empty log behind; read-write would fold an existing log into the file.
    sql = Connection(path, "mode=ro" if log_of(path).exists() else "mode=rw")
    try:
        sql.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        if _primary_code(error) in (*_UNWRITABLE, sqlite3.SQLITE_IOERR):
            sql.close()
            sql = _LockFreeConnection(path)
    sql.execute("PRAGMA query_only = ON")
    return sql
