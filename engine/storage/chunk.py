"""A chunk as an immutable value, which any number of threads and undo steps can share."""

from typing import Any

import numpy as np

from engine.core.coords import Key
from engine.core.errors import DamagedRecord
from engine.core.voxel import CHUNK_SHAPE, SUMMARY_SHAPE, Array, frozen, is_uniform
from engine.storage.codec import damaged_chunk, decode, encode, is_one_word


class Chunk:
    """Words that never change, held as an array, as encoded bytes, or as both.

    A `pristine` chunk is known to be what the generator makes, and is not saved.
    """

    __slots__ = ("_array", "_encoded", "pristine", "shape")

    def __init__(
        self, data: Array | bytes, shape: tuple[int, ...] = CHUNK_SHAPE, pristine: bool = False
    ) -> None:
        """An array is taken over, and made read-only."""
        self._encoded = data if isinstance(data, bytes) else None
        self._array = None if isinstance(data, bytes) else frozen(data)
        self.shape = shape if isinstance(data, bytes) else data.shape
        self.pristine = pristine

    @classmethod
    def saved(cls, key: Key, encoded: bytes | None) -> "Chunk":
        """Level 0 holds voxels, and the coarser levels hold summaries. None is pristine."""
        return (
            PRISTINE if encoded is None else cls(encoded, SUMMARY_SHAPE if key[0] else CHUNK_SHAPE)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """A chunk goes through a pipe encoded, by the thread that sends it."""
        if self is PRISTINE:
            return Chunk.saved, ((), None)
        return Chunk, (self.encoded, self.shape, self.pristine)

    @property
    def encoded(self) -> bytes:
        array = self._array  # first: another thread may compress the chunk meanwhile
        if self._encoded is None:
            assert array is not None
            self._encoded = encode(array)
        return self._encoded

    @property
    def to_save(self) -> "Chunk":
        """Itself; or PRISTINE, which keeps no words alive."""
        return PRISTINE if self.pristine else self

    @property
    def encoded_bytes(self) -> int:
        """The size of the encoded form; 0 if there is none yet."""
        return len(self._encoded or b"")

    @property
    def is_uniform(self) -> bool:
        """Whether it is held as one word. A chunk that is not may still be all alike."""
        array = self._array
        return is_one_word(self.encoded) if array is None else is_uniform(array)

    @property
    def is_expanded(self) -> bool:
        """Whether it holds a real array."""
        array = self._array
        return array is not None and not is_uniform(array)

    def words(self, key: Key, into: Array | None = None) -> Array:
        """Its read-only array, which may be decoded `into` another. `key` is for the error."""
        array = self._array
        try:
            return decode(self.encoded, self.shape, into) if array is None else array
        except DamagedRecord as error:
            raise damaged_chunk(key, str(error)) from None

    def copy_into(self, key: Key, summary: Array) -> int:
        """Write a summary's planes over the first of an array's, and return how many it has."""
        words = self.words(key, summary)
        if not np.may_share_memory(words, summary):
            summary[: len(words)] = words
        return len(words)

    def expand(self, key: Key) -> Array:
        """As `words`, and the array is kept until `compress`."""
        self._array = array = self.words(key)
        return array

    def compress(self) -> "Chunk":
        if self._array is not None:
            self._encoded, self._array = self.encoded, None
        return self


# Stands for any pristine chunk whose words have not been generated.
PRISTINE = Chunk(b"", pristine=True)
