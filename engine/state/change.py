"""What an edit did, for those who show it."""

import itertools
from dataclasses import dataclass, field
from enum import IntFlag

import numpy as np

from engine.content.table import FLAGS, OCCLUDER, block_table
from engine.core.coords import (
    CHUNK,
    TOP_LEVEL,
    Int3,
    Key,
    chunk_origin,
    int3,
    octant_of,
    parent,
    tile_of,
)
from engine.core.jit import kernel
from engine.core.voxel import Array


class ChangeKind(IntFlag):
    NONE = 0
    DATA = 1  # temperature or stress: nothing to redraw
    MATERIAL = 2  # one opaque cube for another: neighbouring chunks are not affected
    SHAPE = 4


_DATA, _MATERIAL, _SHAPE = (int(kind) for kind in ChangeKind)


@kernel
def _compare(old: Array, new: Array, traits: Array, reach: Array) -> int:
    """The greatest kind of change. `reach` grows to span the voxels that look different."""
    kind = 0
    for x in range(CHUNK):
        for y in range(CHUNK):
            differs = 0
            for z in range(CHUNK):
                differs |= old[x, y, z] ^ new[x, y, z]
            kind = max(kind, _DATA if differs else 0)
            for z in range(CHUNK if differs & 0xFFFF else 0):
                if (old[x, y, z] ^ new[x, y, z]) & 0xFFFF:
                    both = traits[FLAGS, old[x, y, z] & 0xFF] & traits[FLAGS, new[x, y, z] & 0xFF]
                    kind = max(kind, _MATERIAL if both & OCCLUDER else _SHAPE)
                    for axis, place in enumerate((x, y, z)):
                        reach[0, axis] = min(reach[0, axis], place)
                        reach[1, axis] = max(reach[1, axis], place)
    return kind


@dataclass
class Change:
    revision: int = 0
    before: dict[Key, bytes | None] = field(default_factory=dict)  # None: it was pristine
    after: dict[Key, bytes] = field(default_factory=dict)
    kinds: dict[Key, ChangeKind] = field(default_factory=dict)
    tiles: dict[Key, int] = field(default_factory=dict)  # the octants to redraw, at every level
    _reach: dict[Key, tuple[Int3, Int3]] = field(default_factory=dict)

    def note(self, key: Key, old: Array, new: Array) -> ChangeKind:
        """Work out how a level-0 chunk changed, if it did."""
        reach = np.array([[CHUNK] * 3, [-1] * 3])
        kind = ChangeKind(_compare(np.array(old), new, block_table().traits, reach))
        if kind:
            self.kinds[key] = kind
        if kind > ChangeKind.DATA:
            first, last = (reach + chunk_origin(key)).tolist()
            self._reach[key] = int3(first), int3(last)
        return kind

    def find_tiles(self) -> None:
        """Fill `tiles` once every chunk is noted. A cell at a border shows in its neighbour too."""
        reach = self._reach
        for level in range(TOP_LEVEL + 1):
            coarser: dict[Key, tuple[Int3, Int3]] = {}
            for key, (first, last) in reach.items():
                border = self.kinds.get(key) != ChangeKind.MATERIAL
                x, y, z = (
                    range(((a >> level) - border) // CHUNK, ((b >> level) + border) // CHUNK + 1)
                    for a, b in zip(first, last, strict=True)
                )
                for chunk in itertools.product((level,), x, y, z):
                    tile = tile_of(chunk)
                    self.tiles[tile] = self.tiles.get(tile, 0) | 1 << octant_of(chunk)
                low, high = coarser.get(parent(key), (first, last))
                coarser[parent(key)] = int3(map(min, low, first)), int3(map(max, high, last))
            reach = coarser
