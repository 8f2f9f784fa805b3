"""Where a large piece stood, so that it can move before the terrain has been meshed without it."""

from dataclasses import dataclass

import numpy as np

from engine.core.coords import CHUNK, TILE, Int3, TileKey, int3
from engine.core.voxel import Array
from engine.meshing.blocky.indices import CellMask
from engine.physics.surveys import CELL, CELLS, Survey
from engine.state.change import Change


@dataclass(frozen=True, eq=False)
class Vacated:
    """The 16 cm cells that are empty in the chunks of a change. Its box is in voxels."""

    lo: Int3
    hi: Int3
    flags: Array

    @classmethod
    def by(cls, change: Change) -> "Vacated":
        places = change.keys[:, 1:]
        first, end = places.min(axis=0), places.max(axis=0) + 1
        by_chunk = np.zeros((*(end - first), CELLS, CELLS, CELLS), bool)
        distinct = {after: key for key, after in change.after.items()}  # most are one chunk of air
        roles = {after: Survey(key, after).cell_roles for after, key in distinct.items()}
        by_chunk[tuple((places - first).T)] = (
            np.array([roles[after] for after in change.after.values()]) == 0
        )
        flags = by_chunk.transpose(0, 3, 1, 4, 2, 5).reshape(CELLS * (end - first))
        return cls(int3(CHUNK * first), int3(CHUNK * end), np.ascontiguousarray(flags))

    def reaches(self, tile: TileKey) -> bool:
        (level, x, y, z), (x0, y0, z0), (x1, y1, z1) = tile, self.lo, self.hi
        width = TILE << level
        return (
            x0 - width < x * width < x1
            and z0 - width < z * width < z1
            and y0 - width < y * width < y1
        )

    def from_tile(self, tile: TileKey) -> CellMask:
        level, *place = tile
        corner = ((n * (TILE << level) - lo) // CELL for n, lo in zip(place, self.lo, strict=True))
        return CellMask(self.flags, int3(corner), (1 << level) / CELL)
