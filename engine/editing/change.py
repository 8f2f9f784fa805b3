"""What an edit did, for those who show it."""

import itertools
from dataclasses import dataclass, field
from enum import IntFlag

import numpy as np

from engine.voxels.coords import (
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
from engine.voxels.table import FLAGS, WALL, block_table
from engine.voxels.voxel import Array, materials


class ChangeKind(IntFlag):
    NONE = 0
    DATA = 1  # temperature or stress: nothing to redraw
    MATERIAL = 2  # one opaque cube for another: neighbouring chunks are not affected
    SHAPE = 4


@dataclass
class Change:
    revision: int = 0
    before: dict[Key, bytes | None] = field(default_factory=dict)  # None: it was pristine
    after: dict[Key, bytes] = field(default_factory=dict)
    kinds: dict[Key, ChangeKind] = field(default_factory=dict)
    tiles: dict[Key, int] = field(default_factory=dict)  # the octants to redraw, at every level
    _reach: dict[Key, tuple[Int3, Int3]] = field(default_factory=dict)

    def note(self, key: Key, old: Array, new: Array) -> None:
        """Work out how a level-0 chunk changed."""
        visible = (old ^ new).astype(np.uint16) != 0
        if not visible.any():
            self.kinds[key] = ChangeKind.DATA
            return
        plane = visible.any(axis=0)
        spans = [np.flatnonzero(a) for a in (visible.any(axis=(1, 2)), plane.any(1), plane.any(0))]
        walls = block_table().traits[FLAGS] & WALL != 0
        same_shape = all(walls[materials(voxels[visible])].all() for voxels in (old, new))
        self.kinds[key] = ChangeKind.MATERIAL if same_shape else ChangeKind.SHAPE
        origin = chunk_origin(key)
        self._reach[key] = (
            int3(start + span[0] for start, span in zip(origin, spans, strict=True)),
            int3(start + span[-1] for start, span in zip(origin, spans, strict=True)),
        )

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
