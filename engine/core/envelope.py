"""The checksum envelope of everything that is saved: chunks, undo steps, values and stamps.

A *record* is the msgpack array `[*header, crc32(payload), payload]`. The header says what the
payload belongs to, so a record that turns up under another key is found out too.
"""

import zlib
from collections.abc import Sequence
from typing import Any

import msgpack

from engine.core.errors import DamagedRecord

_LONGEST_ARRAY = 8


def seal(header: Sequence[Any], payload: bytes) -> bytes:
    return msgpack.packb([*header, zlib.crc32(payload), payload])


def _fields(record: object) -> list[Any]:
    """Empty if it is no record at all."""
    try:
        fields = msgpack.unpackb(record, max_array_len=_LONGEST_ARRAY, max_map_len=0)
    except (ValueError, TypeError, msgpack.UnpackException):
        return []
    return fields if isinstance(fields, list) and fields and type(fields[-1]) is bytes else []


def header_of(record: object) -> list[Any]:
    """A record's header, unchecked."""
    return _fields(record)[:-2]


def unseal(header: Sequence[Any], record: object) -> bytes:
    """The payload of a record that must have this header."""
    fields = _fields(record)
    if not fields or fields[:-1] != [*header, zlib.crc32(fields[-1])]:
        raise DamagedRecord("its header or checksum does not match")
    return fields[-1]
