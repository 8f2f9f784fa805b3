"""What a chunk adds to a piece. A large piece is measured by summing these, without decoding."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from engine.content.table import LEAVES, LOOSE, RIGID, block_table
from engine.core.coords import CHUNK
from engine.core.jit import at, kernel
from engine.core.voxel import CHUNK_SHAPE, Array, dense
from engine.physics.boxes import CellBounds
from engine.physics.parts import next_stretch, stretches
from engine.storage.chunk import Chunk

HARD = RIGID | LOOSE
TALLY_CELL = 16


class Tally(NamedTuple):
    """Lengths are from the chunk's corner."""

    counts: Array  # of voxels, by material
    looks: Array  # one of each material
    box: Array  # [2, 3], around all that is in it
    moments: Array  # [3, 3]: the mass, and its first and second moments, along each axis
    bounds: dict[int, Array]  # for HARD and for LEAVES: `CellBounds.cells`, of TALLY_CELL


@kernel
def _add_up(voxels: Array, roles: Array, densities: Array, totals: tuple[Array, ...]) -> None:
    counts, looks, box, moments = totals
    for row in range(CHUNK**2):
        steps, x, y = stretches(voxels, row), row >> 5, row & 31
        while steps:
            start, end, steps = next_stretch(steps)
            look = voxels[at(x), at(y), at(start)] & 0xFFFF
            material = at(look & 0xFF)
            if roles[material]:
                counts[material] += end - start
                looks[material], mass = look, densities[material] * (end - start)
                for axis, (low, length) in enumerate(((x, 1), (y, 1), (start, end - start))):
                    box[0, axis] = min(box[0, axis], low)
                    box[1, axis] = max(box[1, axis], low + length)
                    middle = low + length / 2
                    moments[0, axis] += mass
                    moments[1, axis] += mass * middle
                    moments[2, axis] += mass * (middle * middle + length * length / 12)


@lru_cache(maxsize=1500)
def tally_of(encoded: bytes) -> Tally:
    table, voxels = block_table(), dense(Chunk(encoded).words((0, 0, 0, 0)))
    box = np.array([[1 << 40] * 3, [-1 << 40] * 3])
    totals = np.zeros(256, np.int32), np.zeros(256, np.uint16), box, np.zeros((3, 3))
    _add_up(voxels, table.roles, table.densities, totals)
    covers = {role: CellBounds(CHUNK_SHAPE, TALLY_CELL, role) for role in (HARD, LEAVES)}
    for cover in covers.values():
        cover.add(voxels, (0, 0, 0))
    return Tally(*totals, {role: cover.cells for role, cover in covers.items()})
