"""Brings a world in an older format up to date: a backup first, and then one transaction."""

import shutil
import sqlite3
from pathlib import Path

from engine.core.errors import WorldError
from engine.storage import schema
from engine.storage.database import FILE_NAME, Database


def _from_1_to_2(sql: sqlite3.Connection) -> None:
    origin = schema.current_origin(1, sql.execute("SELECT * FROM origin").fetchone())
    sql.execute("ALTER TABLE origin ADD COLUMN record BLOB")
    sql.execute("UPDATE origin SET record = ?", origin[-1:])
    for name, value in sql.execute("SELECT name, value FROM meta").fetchall():
        sealed = schema.current_value(1, name, value)
        sql.execute("UPDATE meta SET value = ? WHERE name = ?", (sealed, name))
    for (step,) in sql.execute("SELECT step FROM history").fetchall():
        (record,) = sql.execute("SELECT record FROM history WHERE step = ?", (step,)).fetchone()
        sealed = schema.current_step(1, step, record)
        sql.execute("UPDATE history SET record = ? WHERE step = ?", (sealed, step))
    sql.execute(schema.COMMITS_TABLE)


_MIGRATIONS = {1: _from_1_to_2}  # by the format that each starts from


def migrate(database: Database) -> Path | None:
    """Call with the world locked. Returns the backup's folder, or None if nothing was needed."""
    if (version := database.format_version()) == schema.FORMAT_VERSION:
        return None
    backup = database.path.with_name(f"format-{version}-backup")
    try:
        _back_up(database, backup)
        with database.transaction("upgrade") as sql:
            for older in range(version, schema.FORMAT_VERSION):
                _MIGRATIONS[older](sql)
            sql.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
    except (OSError, WorldError) as error:
        why = error.strerror if isinstance(error, OSError) else error
        raise WorldError(
            f"{backup.parent} must be backed up and upgraded to format {schema.FORMAT_VERSION}"
            f" before it is edited, and that failed, leaving it as it was: {why}"
        ) from None
    return backup


def _back_up(database: Database, backup: Path) -> None:
    """The copy gets its name only once it is whole. It replaces that of an attempt that failed."""
    partial = backup.with_name(f".{backup.name}")
    if backup.is_symlink():  # in a stranger's world it could lead our writes anywhere
        raise WorldError(f"{backup} is a link")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    try:
        database.copy_to(partial / FILE_NAME)
        if backup.exists():
            shutil.rmtree(backup)
        partial.rename(backup)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
