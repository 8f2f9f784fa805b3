"""Brings a world in an older format up to date: a backup first, and then one transaction."""

import filecmp
import os
import sqlite3
from pathlib import Path

from engine.core.errors import WorldError, describe_error
from engine.core.files import move, work_folder
from engine.core.progress import Progress
from engine.storage import schema
from engine.storage.database import FILE_NAME, Database
from engine.storage.summaries import Summarise, rebuild_summaries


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
    sql.execute(schema.MOTION_TABLE)


_MIGRATIONS = {1: _from_1_to_2}  # by the format that each starts from


def migrate(database: Database, summarise: Summarise, progress: Progress) -> Path | None:
    """Call with the world locked. Returns the backup's folder, or None if nothing was needed.

    The coarse levels are made afresh, whatever the format was.
    """
    if (version := database.format_version()) == schema.FORMAT_VERSION:
        return None
    progress(0.0)
    try:
        backup = _back_up(database, f"format-{version}-backup")
        with database.transaction("upgrade") as sql:
            for older in range(version, schema.FORMAT_VERSION):
                _MIGRATIONS[older](sql)
            rebuild_summaries(sql, summarise, progress)
            sql.execute(f"PRAGMA user_version = {schema.FORMAT_VERSION}")
    except (OSError, WorldError) as error:
        why = error.strerror if isinstance(error, OSError) else describe_error(error)
        raise WorldError(
            f"{database.path.parent} must be backed up and upgraded to the new format"
            f" before it is edited, and that failed, leaving it as it was: {why}"
        ) from None
    return backup


def _back_up(database: Database, name: str) -> Path:
    """The copy gets its name only once it is whole, and never takes that of a different one."""
    folder = database.path.parent
    with work_folder(folder) as work:
        (partial := work / name).mkdir()
        database.copy_to(partial / FILE_NAME)
        backup, number = folder / name, 1
        while os.path.lexists(backup):
            earlier = backup / FILE_NAME
            if earlier.is_file() and filecmp.cmp(earlier, partial / FILE_NAME, shallow=False):
                return backup  # from an attempt that failed
            backup = folder / f"{name}-{(number := number + 1)}"
        return move(partial, backup)
