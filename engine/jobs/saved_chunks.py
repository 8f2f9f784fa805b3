"""How a worker gets edited chunks: from the database, overlaid with those that its job brings."""

import hashlib
import itertools
from collections.abc import Callable
from contextlib import suppress

from engine.core.coords import Int3, Key
from engine.core.errors import DamagedRecord, describe_error
from engine.core.voxel import Array, is_uniform
from engine.storage.chunk import Chunk
from engine.storage.database import Database
from engine.storage.records import unpack_chunk


class SavedChunks:
    """The edited chunks in a box of chunks. A damaged one is reported, and shown as pristine."""

    def __init__(
        self,
        database: Database,
        box: tuple[int, Int3, Int3],
        unsaved: dict[Key, Chunk],
        report: Callable[[str], None],
    ) -> None:
        self._unsaved, self._report = unsaved, report
        self.records = self._read(database, *box)
        reverted = {key for key, chunk in unsaved.items() if chunk.pristine}
        self.keys = (self.records.keys() | unsaved.keys()) - reverted
        self._words: dict[Key, Array | None] = {}

    def any_near(self, chunk: Key) -> bool:
        _, x, y, z = chunk
        return any(max(abs(i - x), abs(j - y), abs(k - z)) <= 1 for _, i, j, k in self.keys)

    def one_voxel_around(self, chunk: Key) -> int | None:
        """The voxel that fills a level-0 chunk and all its neighbours, as inside a large edit."""
        x, y, z = (range(n - 1, n + 2) for n in chunk[1:])
        found = set()
        for key in itertools.product((0,), x, y, z):
            if (words := self.words(key)) is None or not is_uniform(words):
                return None
            found.add(words.item(0))
        return found.pop() if len(found) == 1 else None

    def chunk(self, key: Key) -> Chunk:
        """One whose `words` are not None."""
        return self._unsaved.get(key) or unpack_chunk(key, self.records[key])

    def identity(self, key: Key) -> bytes:
        """Equal for chunks whose words are known to be equal. It decodes nothing."""
        chunk = self._unsaved.get(key)
        data = chunk.encoded if chunk else self.records[key]
        return hashlib.blake2b(data if isinstance(data, bytes) else b"", digest_size=16).digest()

    def words(self, key: Key) -> Array | None:
        """None if it is pristine."""
        if key in self.keys and key not in self._words:
            self._words[key] = self.words_once(key)
        return self._words.get(key)

    def words_once(self, key: Key) -> Array | None:
        """Of one of `keys`, without keeping its 128 KB."""
        try:
            return self.chunk(key).words(key)
        except DamagedRecord as error:
            self._report(describe_error(error))
            return None

    def _read(self, database: Database, level: int, lo: Int3, hi: Int3) -> dict[Key, bytes]:
        try:
            return database.records(level, lo, hi)
        except DamagedRecord as error:
            self._report(describe_error(error))
        records = {}  # a bad page of the file costs only the rows that are on it
        x, y, z = map(range, lo, hi)
        for key in itertools.product((level,), x, y, z):
            with suppress(DamagedRecord):
                if (record := database.record(key)) is not None:
                    records[key] = record
        return records
