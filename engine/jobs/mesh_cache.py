"""Finished meshes on disk, for visitors. Losing this file, or any part of it, loses nothing."""

import hashlib
import sqlite3
import zlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import msgpack
import numpy as np

from engine.content.table import block_table
from engine.core.coords import Key, TileKey
from engine.jobs.messages import TileResult
from engine.meshing.layouts import VertexLayout
from engine.meshing.mesh import Mesh

FILE_NAME = "meshes.cache"
_PAGE_BYTES = 16_384
_SCHEMA = "CREATE TABLE meshes (name BLOB UNIQUE, checksum INTEGER, mesh BLOB)"
_DROP_OLDEST = (
    "DELETE FROM meshes WHERE rowid IN"
    " (SELECT rowid FROM meshes ORDER BY rowid LIMIT (SELECT count(*) / 4 + 1 FROM meshes))"
)


def _engine_digest() -> bytes:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.blake2b(b"".join(path.read_bytes() for path in sources)).digest()


class MeshCache:
    """A mesh is named by a hash of all that it was made from, so an entry is never out of date."""

    def __init__(self, folder: Path, most_mb: int, maker: object) -> None:
        self._path = folder / FILE_NAME
        self._most_pages = (most_mb << 20) // _PAGE_BYTES
        self._maker = maker
        self._sql: sqlite3.Connection | None = None
        self.exists = self._path.exists()

    @cached_property
    def _recipe(self) -> bytes:
        return repr(self._maker).encode() + _engine_digest() + block_table().traits.tobytes()

    def name(self, tile: TileKey, mesher: str, record_headers: dict[Key, bytes]) -> bytes:
        inputs = repr((tile, mesher, sorted(record_headers.items()))).encode()
        return hashlib.blake2b(self._recipe + inputs, digest_size=16).digest()

    def get(self, name: bytes, layout: VertexLayout) -> TileResult | None:
        try:
            query = "SELECT checksum, mesh FROM meshes WHERE name = ?"
            checksum, packed = self._connect().execute(query, (name,)).fetchone()
            if zlib.crc32(packed, zlib.crc32(name)) != checksum:
                return None
            vertices, count_bytes, occupied, edited = msgpack.unpackb(packed)
            counts = np.frombuffer(count_bytes, np.int32).reshape(layout.counts_shape).copy()
            if counts.min() < 0 or counts.sum() * layout.quad_bytes != len(vertices):
                return None
            mesh = Mesh.of(vertices, counts, layout)
            return TileResult(mesh, occupied & 0xFF, edited & 0xFF)
        except sqlite3.Error as error:
            self._recover(error)
        except (TypeError, ValueError, msgpack.UnpackException):
            pass  # absent or unreadable
        return None

    def put(self, name: bytes, result: TileResult) -> None:
        mesh = result.mesh
        packed = msgpack.packb(
            [mesh.vertices, mesh.counts.tobytes(), result.occupied, result.edited]
        )
        row = (name, zlib.crc32(packed, zlib.crc32(name)), packed)
        for _ in range(2):
            try:
                self._connect().execute("REPLACE INTO meshes VALUES (?, ?, ?)", row)
                return
            except sqlite3.Error as error:
                self._recover(error)

    def close(self) -> None:
        if self._sql:
            self._sql.close()
            self._sql = None

    def _connect(self) -> sqlite3.Connection:
        if self._sql is None:
            if self._path.is_symlink():  # in a stranger's world it could lead anywhere
                raise sqlite3.DatabaseError("it is a link")
            self._sql = sql = sqlite3.connect(self._path, timeout=1, isolation_level=None)
            sql.execute(f"PRAGMA page_size = {_PAGE_BYTES}")
            sql.execute("PRAGMA synchronous = OFF")
            sql.execute("PRAGMA journal_mode = MEMORY")
            sql.execute(_SCHEMA.replace("TABLE", "TABLE IF NOT EXISTS"))
            schema = [text for (text,) in sql.execute("SELECT sql FROM sqlite_master") if text]
            limit = sql.execute(f"PRAGMA max_page_count = {self._most_pages}").fetchone()[0]
            if limit > self._most_pages or schema != [_SCHEMA]:
                raise sqlite3.DatabaseError("it is too large, or not a mesh cache")
        return self._sql

    def _recover(self, error: sqlite3.Error) -> None:
        """Make room when it is full; start afresh when it is damaged."""
        name = getattr(error, "sqlite_errorname", "")
        with suppress(sqlite3.Error, OSError):
            if name == "SQLITE_FULL" and self._sql:
                self._sql.execute(_DROP_OLDEST)
                return
            self.close()
            if name != "SQLITE_BUSY":
                self._path.unlink(missing_ok=True)
