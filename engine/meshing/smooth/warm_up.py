"""Compiles the smooth mesher while the game is played, so that a first launch need not wait."""

from multiprocessing.process import BaseProcess

import numpy as np

from engine.content.table import LEAVES, LOOSE, block_table
from engine.core.compiler import start_compiling
from engine.core.coords import PADDED, TOP_LEVEL
from engine.core.jit import is_compiled
from engine.meshing.mesher import ChunkCells
from engine.meshing.smooth.blobs import BLOB_LEVELS
from engine.meshing.smooth.mesher import KERNELS, SmoothMesher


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


class SmoothCompiler:
    def __init__(self) -> None:
        self.done = is_compiled(*KERNELS)
        self._process: BaseProcess | None = None

    def update(self) -> None:
        """The first call starts it. If it fails, it is `done` too, and the workers compile."""
        if not self.done:
            self._process = self._process or start_compiling(load_smooth_kernels)
            self.done = not self._process.is_alive()

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.join()
