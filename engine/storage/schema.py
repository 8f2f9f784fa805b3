"""The tables of each save format, and how an older format's rows read as today's.

Whatever only reads a world converts its rows on the fly. A migration writes the converted rows.
"""

import sqlite3
from pathlib import Path
from typing import Any

import msgpack

from engine.core.envelope import seal, unseal
from engine.core.errors import DamagedRecord, WorldError

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"Smdg")

_COMMON = (
    "CREATE TABLE meta (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "CREATE TABLE chunks (level INTEGER, x INTEGER, z INTEGER, y INTEGER, record BLOB NOT NULL,"
    " PRIMARY KEY (level, x, z, y))",
    "CREATE TABLE history (step INTEGER PRIMARY KEY, record BLOB NOT NULL)",
)
COMMITS_TABLE = "CREATE TABLE commits (revision INTEGER PRIMARY KEY, record BLOB NOT NULL)"
MOTION_TABLE = "CREATE TABLE motion (name TEXT PRIMARY KEY, record BLOB NOT NULL)"
# `origin` comes first, so it lies on the second page, where a truncated file still has it.
SCHEMAS = {
    1: ("CREATE TABLE origin (seed INTEGER, generator TEXT, generator_version INTEGER)", *_COMMON),
    2: (
        "CREATE TABLE origin (seed INTEGER, generator TEXT, generator_version INTEGER,"
        " record BLOB)",
        *_COMMON,
        COMMITS_TABLE,
        MOTION_TABLE,
    ),
}


def format_of(sql: sqlite3.Connection) -> int:
    return sql.execute("PRAGMA user_version").fetchone()[0]


def check_identity(sql: sqlite3.Connection, path: Path) -> None:
    """Refuse a database that is not a world in a format we know. Call it in a transaction."""
    if sql.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise WorldError(f"{path} is not a Smidgen world, or is damaged beyond repair")
    if (version := format_of(sql)) > FORMAT_VERSION:
        raise WorldError(
            f"{path.parent} was saved in format {version} by a newer Smidgen;"
            f" this one reads formats up to {FORMAT_VERSION}"
        )
    # This also keeps a stranger's triggers and views from running.
    tables = {text for (text,) in sql.execute("SELECT sql FROM sqlite_master") if text}
    if version not in SCHEMAS or tables != set(SCHEMAS[version]):
        raise WorldError(f"{path} is damaged: its tables are not those of a world")


def current_origin(version: int, row: Any) -> Any:
    """Format 1 had no sealed copy of the seed and generator."""
    return (*row, seal(("origin",), msgpack.packb(row))) if version == 1 else row


def current_value(version: int, name: Any, value: Any) -> Any:
    """Format 1 saved a value with no envelope."""
    return seal((name,), value) if version == 1 and isinstance(value, bytes) else value


def current_step(version: int, step: int, record: Any) -> Any:
    """Format 1 left a step's number out of its envelope. A damaged step stays as it is."""
    try:
        return seal((step,), unseal((), record)) if version == 1 else record
    except DamagedRecord:
        return record
