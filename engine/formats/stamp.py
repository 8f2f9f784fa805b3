"""Stamps: clips saved in files that every world shares. docs/save-format.md has the layout."""

import math
import zlib
from pathlib import Path

import msgpack
import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.palette import COLOR_NAME
from engine.content.table import block_table
from engine.core.envelope import header_of, seal, unseal
from engine.core.errors import DamagedRecord, Refusal
from engine.core.files import write_whole
from engine.editing.clipboard import MOST_CLIP_VOXELS, Clip, looks_in
from engine.editing.doors import Door
from engine.storage.codec import inflate

SUFFIX = ".stamp"
_MAGIC = "smidgen stamp"
_PLAIN, _WITH_DOORS = 1, 2  # versions of the file
_MOST_STAMP_BYTES = 4 * MOST_CLIP_VOXELS + (4 << 20)


def write_stamp(path: Path, clip: Clip) -> None:
    voxels = zlib.compress(clip.voxels.astype("<u4", copy=False).tobytes(), 6)
    doors = [door.saved() for door in clip.doors]
    contents = msgpack.packb([clip.size, sorted(clip.colors.items()), voxels, *doors])
    write_whole(path, seal((_MAGIC, _WITH_DOORS if doors else _PLAIN), contents))


def read_stamp(path: Path) -> Clip:
    """Raises a ValueError that says what is wrong with the file."""
    try:
        if path.stat().st_size > _MOST_STAMP_BYTES:
            raise DamagedRecord("it is larger than any stamp")
        return _decode(path.read_bytes())
    except DamagedRecord as error:
        raise Refusal(f"cannot use the stamp {path.name}: {error}") from None


def _decode(data: bytes) -> Clip:
    try:
        header = header_of(data)
        if header[:1] == [_MAGIC] and header[1:] > [_WITH_DOORS]:
            raise DamagedRecord("it was saved by a newer Smidgen")
        version = _WITH_DOORS if header[1:] == [_WITH_DOORS] else _PLAIN
        try:
            contents = unseal((_MAGIC, version), data)
        except DamagedRecord:
            raise ValueError from None
        size, listed, packed, *hung = msgpack.unpackb(
            contents, max_array_len=1 << 16, max_map_len=0
        )
        colors, doors = dict(listed), tuple(map(Door.load, hung))
        if len(size) != 3 or any(type(n) is not int or n < 1 for n in size):
            raise ValueError
        if math.prod(size) > MOST_CLIP_VOXELS:
            raise DamagedRecord(f"it has more than the limit of {MOST_CLIP_VOXELS:,} voxels")
        voxels = np.frombuffer(inflate(packed, 4 * math.prod(size)), "<u4").reshape(size)
        looks = looks_in(voxels).tolist()
        used = {look: colors[look] for look in looks if look & 0xFF >= NAMED_MATERIALS}
        if not all(map(COLOR_NAME.fullmatch, used.values())):
            raise ValueError
    except (ValueError, TypeError, KeyError, msgpack.UnpackException):
        raise DamagedRecord("it is damaged, or not a stamp") from None
    if not all(block_table().known[look & 0xFF] for look in looks):
        raise DamagedRecord("it holds a block that this Smidgen does not know")
    return Clip(voxels, used, doors)
