"""Loads the kernels that frames and clicks need, so that none of them waits for a compiler."""

import numpy as np

from engine.collision.ray import cast_ray
from engine.collision.sweep import blocked_layers
from engine.core.coords import CHUNK, Int3, shifted
from engine.core.voxel import uniform
from engine.editing.modes import Edit, Fill
from engine.editing.shapes import Box
from engine.meshing.blocky.indices import keep_facing, write_indices
from engine.meshing.mesh import COUNTS_SHAPE
from engine.state.cells import Cells
from engine.state.draft import edits_draft
from engine.state.world_state import WorldState
from engine.storage.codec import decode, encode
from engine.streaming.selection import Selection
from engine.terrain.registry import make_generator, new_terrain


def load_frame_kernels() -> None:
    Selection().select_lod([], 1.0)
    for indices in (np.empty(0, np.uint16), np.empty(0, np.uint32)):
        write_indices(np.zeros(COUNTS_SHAPE, np.int32), 0, 0, 0, 0, indices)
        keep_facing(np.frombuffer(b"", np.uint8), (0, 0, 0), (0, 0, 0), 0, indices)
    mixed = decode(encode(np.eye(1, CHUNK**3, dtype=np.uint32)))
    cast_ray({(0, 0, 0, 0): mixed, (0, 1, 0, 0): uniform(0)}.get, (31, 0, 0), (1, 0, 0), 3)
    blocked_layers(lambda key: mixed, (0, 0, 0), (1, 1, 1), 0)


def load_edit_kernels(state: WorldState, near: Int3) -> None:
    """Draft an edit, and throw it away.

    On a first launch a worker is compiling the landscape meanwhile, so that comes last here.
    """
    edit = Edit(Box(near, shifted(near, (1, 1, 1))), Fill(0xFFFF))
    edits_draft(Cells(make_generator(new_terrain(0, "flat")), lambda key: None), [edit])
    state.generator.warm_up()
    edits_draft(state.cells, [edit])
