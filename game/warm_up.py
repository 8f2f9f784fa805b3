"""Loads the kernels that frames and clicks need, so that none of them waits for a compiler."""

import numpy as np

from engine.editing.cells import Cells
from engine.editing.document import Document
from engine.editing.draft import edits_draft
from engine.editing.operations import Edit, Fill
from engine.editing.shapes import Box
from engine.meshing.indices import keep_facing, write_indices
from engine.meshing.mesh import COUNTS_SHAPE
from engine.physics.ray import cast_ray
from engine.physics.sweep import blocked_layers
from engine.storage.codec import decode, encode
from engine.streaming.selection import Selection
from engine.terrain import Flat, Hills
from engine.terrain.generator import PADDED_SHAPE
from engine.terrain.solids import SOLID_SIZE, stamp_solids
from engine.voxels.coords import CHUNK, Int3, shifted
from engine.voxels.voxel import uniform


def load_frame_kernels() -> None:
    Selection().judge([], 1.0)
    for indices in (np.empty(0, np.uint16), np.empty(0, np.uint32)):
        write_indices(np.zeros(COUNTS_SHAPE, np.int32), 0, 0, 0, 0, indices)
        keep_facing(np.frombuffer(b"", np.uint8), (0, 0, 0), (0, 0, 0), 0, indices)
    mixed = decode(encode(np.eye(1, CHUNK**3, dtype=np.uint32)))
    cast_ray({(0, 0, 0, 0): mixed, (0, 1, 0, 0): uniform(0)}.get, (31, 0, 0), (1, 0, 0), 3)
    blocked_layers(lambda key: mixed, (0, 0, 0), (1, 1, 1), 0)


def load_edit_kernels(document: Document, near: Int3) -> None:
    """Draft an edit, and throw it away.

    On a first launch a worker is compiling the landscape meanwhile, so that comes last here.
    """
    edit = Edit(Box(near, shifted(near, (1, 1, 1))), Fill(0xFFFF))
    edits_draft(Cells(Flat(0), lambda key: None), [edit])
    if isinstance(document.generator, Hills):  # the last of its kernels that the worker needs
        stamp_solids(0, 0, 0, 0, np.zeros((0, SOLID_SIZE)), np.zeros(PADDED_SHAPE, np.uint16))
    edits_draft(document.cells, [edit])
