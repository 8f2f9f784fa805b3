"""Reads NBT, Minecraft's tree of named values, within limits."""

import gzip
import io
import zlib
from typing import Any

import nbtlib

from engine.core.errors import Refusal
from engine.formats.reading import not_a, refusing_nonsense

MOST_BYTES = 128 << 20  # once unpacked
_MOST_READS = 1 << 21  # a value takes from one to four
_END, _COMPOUND = b"\0", b"\x0a"  # kinds of tag


class _StrictFile:
    """nbtlib reads zeros past the end of a file, and believes any length that it is told."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file, self._bytes_left, self._reads_left = file, MOST_BYTES, _MOST_READS
        self._last = b""

    def read(self, size: int) -> bytes:
        self._bytes_left, self._reads_left = self._bytes_left - size, self._reads_left - 1
        if self._bytes_left < 0:
            raise Refusal(f"it unpacks to more than the limit of {MOST_BYTES >> 20} MB")
        if self._reads_left < 0:
            raise Refusal("it has too many values; save it again without entities")
        if size < 0:
            raise ValueError
        if len(data := self._file.read(size)) < size:
            raise EOFError
        if self._last == _END and size == 4 and int.from_bytes(data, signed=True) > 0:
            raise ValueError  # a list of end tags, which take no bytes however many they are
        self._last = data
        return data


def read_nbt(data: bytes) -> Any:
    """The root compound, whose values act as dicts, lists, numbers and numpy arrays."""
    packed = data.startswith(b"\x1f\x8b")
    file = gzip.GzipFile(fileobj=io.BytesIO(data)) if packed else io.BytesIO(data)
    try:
        if file.read(1) != _COMPOUND:
            raise not_a("a schematic", b"?" if packed else data)
        strict = _StrictFile(file)
        with refusing_nonsense("NBT"):
            nbtlib.String.parse(strict)  # the root's name
            root = nbtlib.Compound.parse(strict)
        file.read(1024)  # which reaches the checksum
    except EOFError:
        raise Refusal("it is cut short") from None
    except (gzip.BadGzipFile, zlib.error):
        raise Refusal("its gzip compression is damaged") from None
    return root
