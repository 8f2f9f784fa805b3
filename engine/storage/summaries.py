"""Replaces the rows of the coarse levels, for an upgrade. It holds nine chunks at a time."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress

from engine.core.coords import CHUNK, TOP_LEVEL, WORLD_HI, Key
from engine.core.errors import DamagedRecord
from engine.core.progress import Progress
from engine.storage import records
from engine.storage.chunk import Chunk

# Makes a coarse chunk from those of its eight children that are not pristine.
Summarise = Callable[[Key, dict[Key, Chunk]], Chunk]

# Neighbours come together, because they share what the generator has worked out. A row whose
# position is damaged is passed over.
_PARENTS = """
    SELECT x >> 1, y >> 1, z >> 1, count(*) FROM chunks
    WHERE level = :level AND x BETWEEN -:wide AND :wide AND z BETWEEN -:wide AND :wide
        AND y BETWEEN -:high AND :high
    GROUP BY x >> 5, z >> 5, x >> 1, z >> 1, y >> 1
"""
_CHILDREN = """
    SELECT x, y, z, record FROM chunks
    WHERE level = ? AND x IN (?, ?) AND y IN (?, ?) AND z IN (?, ?)
"""


def rebuild_summaries(sql: sqlite3.Connection, summarise: Summarise, progress: Progress) -> None:
    """Call in a transaction. A damaged chunk stays as it is, and counts as pristine."""
    (expected,) = sql.execute("SELECT count(*) FROM chunks").fetchone()
    sql.execute("DELETE FROM chunks WHERE level BETWEEN 1 AND ?", (TOP_LEVEL,))
    done = 0
    for level in range(TOP_LEVEL):
        wide, high = (WORLD_HI[axis] // (CHUNK << level) + 1 for axis in (0, 1))
        limits = {"level": level, "wide": wide, "high": high}
        with closing(sql.execute(_PARENTS, limits)) as parents:
            for x, y, z, children in parents:
                key = level + 1, x, y, z
                if not (summary := summarise(key, _children(sql, key))).pristine:
                    sql.execute(
                        "INSERT INTO chunks (level, x, y, z, record) VALUES (?, ?, ?, ?, ?)",
                        (*key, records.pack_chunk(key, summary)),
                    )
                done += children
                progress(min(done / expected, 1.0))
    progress(1.0)


def _children(sql: sqlite3.Connection, parent: Key) -> dict[Key, Chunk]:
    level, found = parent[0] - 1, {}
    places = [2 * n + side for n in parent[1:] for side in (0, 1)]
    for x, y, z, record in sql.execute(_CHILDREN, (level, *places)).fetchall():
        with suppress(DamagedRecord):
            found[level, x, y, z] = records.unpack_chunk((level, x, y, z), record)
    return found
