"""Loads the kernels that frames and clicks need, so that none of them waits for a compiler."""

import numpy as np

from engine.collision.ray import cast_ray
from engine.collision.sweep import blocked_layers
from engine.core.coords import CHUNK, Int3, chunks_in, shifted
from engine.core.voxel import CHUNK_SHAPE, SUMMARY_SHAPE, frozen, uniform
from engine.lighting.grid import sort_into_grid
from engine.meshing.blocky.indices import depths_behind, keep_facing, write_indices
from engine.meshing.mesh import COUNTS_SHAPE
from engine.meshing.smooth import indices as smooth_indices
from engine.state.change import WHOLE_CHUNK
from engine.state.coarse import with_half
from engine.state.draft import compared
from engine.state.pristine import Pristine
from engine.state.pyramid import paste_half
from engine.state.world_state import WorldState
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.codec import decode, encode
from engine.streaming import spans
from engine.streaming.selection import Selection
from engine.terrain.registry import new_terrain


def load_frame_kernels() -> None:
    Selection().select_lod([], 1.0)
    for indices in (np.empty(0, np.uint16), np.empty(0, np.uint32)):
        write_indices(np.zeros(COUNTS_SHAPE, np.int32), 0, 0, 0, 0, indices)
        keep_facing(np.frombuffer(b"", np.uint8), (0, 0, 0), (0, 0, 0), 0, indices)
        smooth_indices.keep_facing(np.frombuffer(b"", np.int16), (0, 0, 0), (0, 0, 0), 0, indices)
        depths_behind(np.frombuffer(b"", np.uint8), (0.0, 0.0, 0.0), indices, np.empty(0))
    sort_into_grid(np.zeros(0, np.int64), np.zeros((0, 3)), np.zeros(0), np.zeros((0, 2, 3)))
    bounds, regions, still = np.zeros((1, 1, 6), np.int32), np.ones((1, 1, 3), np.int64), (0.0,) * 3
    spans.classify(bounds, regions, 0, 0, 0)
    spans.add_edits(bounds, regions, np.zeros((0, 4), np.int64))
    spans.pages_along(bounds, regions, still, still, still, np.zeros((2, 3), np.int64))
    mixed = decode(encode(np.eye(1, CHUNK**3, dtype=np.uint32)))
    cast_ray({(0, 0, 0, 0): mixed, (0, 1, 0, 0): uniform(0)}.get, (31, 0, 0), (1, 0, 0), 3)
    blocked_layers(lambda key: mixed, (0, 0, 0), (1, 1, 1), 0)


def load_edit_kernels(state: WorldState, near: Int3) -> None:
    """Draft an edit and its summaries, and throw them away.

    On a first launch a worker is compiling the landscape meanwhile, so that comes last here.
    """
    chunk = frozen(np.eye(1, CHUNK**3, dtype=np.uint32).reshape(CHUNK_SHAPE))
    changed = compared(PRISTINE, uniform(0), Chunk(chunk), chunk, *WHOLE_CHUNK)
    assert changed
    half = with_half(Pristine(new_terrain(0, "empty")), (0, 0, 0, 0), changed).half
    assert half
    paste_half(half.words(), *[(0, 0, 0)] * 3, np.zeros(SUMMARY_SHAPE, np.uint32))
    decode(encode(chunk), into=np.empty_like(chunk))
    state.generator.warm_up()
    key = next(chunks_in(near, shifted(near, (1, 1, 1))))
    state.pristine.filling(key)
    state.pristine.cells(key)
