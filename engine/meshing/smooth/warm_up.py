"""Calls every kernel of the smooth mesher."""

import numpy as np

from engine.content.table import LEAVES, LOOSE, block_table
from engine.core.coords import PADDED, TOP_LEVEL
from engine.meshing.mesher import ChunkCells
from engine.meshing.smooth.blobs import BLOB_LEVELS
from engine.meshing.smooth.mesher import SmoothMesher


def load_smooth_kernels() -> None:
    table, looks = block_table(), np.zeros((PADDED,) * 3, np.uint16)
    looks[1:4, 1, 1] = (
        (table.roles == LOOSE).argmax(),
        table.water,
        (table.roles == LEAVES).argmax(),
    )
    for level in (TOP_LEVEL, *BLOB_LEVELS):
        SmoothMesher(table).mesh(
            [ChunkCells((level, 0, 1, 0), looks, np.zeros((3, PADDED, PADDED)))]
        )
