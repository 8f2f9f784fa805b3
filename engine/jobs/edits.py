"""The edited chunks that one job may need, from the database and from the job itself."""

from collections.abc import Callable

from engine.core.coords import Key
from engine.core.errors import DamagedRecord, describe_error
from engine.core.voxel import Array
from engine.storage.codec import decode_chunk, unpack_record


class Edits:
    """A damaged chunk is reported and shown as pristine."""

    def __init__(
        self,
        records: dict[Key, bytes],
        unsaved: dict[Key, bytes | None],
        report: Callable[[str], None],
    ) -> None:
        self._records, self._unsaved, self._report = records, unsaved, report
        self.keys = {key for key, data in (records | unsaved).items() if data is not None}
        self._words: dict[Key, Array | None] = {}

    def any_near(self, chunk: Key) -> bool:
        _, x, y, z = chunk
        return any(max(abs(i - x), abs(j - y), abs(k - z)) <= 1 for _, i, j, k in self.keys)

    def encoded(self, key: Key) -> bytes:
        return self._unsaved.get(key) or unpack_record(key, self._records[key])

    def words(self, key: Key) -> Array | None:
        if key in self.keys and key not in self._words:
            self._words[key] = None
            try:
                self._words[key] = decode_chunk(key, self.encoded(key))
            except DamagedRecord as error:
                self._report(describe_error(error))
        return self._words.get(key)
