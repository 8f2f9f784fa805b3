"""Has the kernels compiled and loaded ahead, so that no frame waits for a compiler."""

import numpy as np

from engine.collision.ray import cast_ray
from engine.collision.sweep import blocked_layers
from engine.core.compiler import FIRST, LATER, SOON, Compiler, Load
from engine.core.coords import CHUNK
from engine.core.terrain_spec import TerrainSpec
from engine.core.voxel import CHUNK_SHAPE, SUMMARY_SHAPE, frozen, uniform
from engine.jobs.warm_up import (
    load_feature_kernels,
    load_ground_kernels,
    load_lamp_kernels,
    load_meshing_kernels,
)
from engine.landscaping.warm_up import load_landscaping_kernels
from engine.lighting.grid import sort_into_grid
from engine.meshing.blocky.indices import depths_behind, keep_facing, write_indices
from engine.meshing.mesh import COUNTS_SHAPE
from engine.meshing.smooth import indices as smooth_indices
from engine.meshing.smooth.warm_up import load_smooth_kernels
from engine.physics import warm_up as physics
from engine.state.change import WHOLE_CHUNK
from engine.state.coarse import with_half
from engine.state.draft import compared
from engine.state.pristine import Pristine
from engine.state.pyramid import paste_half
from engine.storage.chunk import PRISTINE, Chunk
from engine.storage.codec import decode, encode
from engine.streaming import spans
from engine.streaming.selection import Selection
from engine.terrain.registry import new_terrain


def load_frame_kernels() -> None:
    Selection().select_lod([], 1.0)
    indices = np.empty(0, np.uint32)
    write_indices(np.zeros(COUNTS_SHAPE, np.int32), 0, 0, 0, 0, indices)
    keep_facing(np.frombuffer(b"", np.uint8), (0, 0, 0), (0, 0, 0), 0, indices)
    smooth_indices.keep_facing(np.frombuffer(b"", np.int16), (0, 0, 0), (0, 0, 0), 0, indices)
    depths_behind(np.frombuffer(b"", np.uint8), (0.0, 0.0, 0.0), indices, np.empty(0))
    sort_into_grid(np.zeros(1, np.int64), np.zeros((1, 3)), np.zeros(1), np.zeros((1, 2, 3)))
    bounds, regions, still = np.zeros((1, 1, 6), np.int32), np.ones((1, 1, 3), np.int64), (0.0,) * 3
    spans.classify(bounds, regions, 0, 0, 0)
    spans.add_edits(bounds, regions, np.zeros((0, 4), np.int64))
    spans.pages_along(bounds, regions, still, still, still, np.zeros((2, 3), np.int64))
    mixed = decode(encode(np.eye(1, CHUNK**3, dtype=np.uint32)))
    cast_ray({(0, 0, 0, 0): mixed, (0, 1, 0, 0): uniform(0)}.get, (31, 0, 0), (1, 0, 0), 3)
    blocked_layers(lambda key: mixed, (0, 0, 0), (1, 1, 1), 0)


def load_edit_kernels() -> None:
    """Draft an edit and its summaries, and throw them away."""
    chunk = frozen(np.eye(1, CHUNK**3, dtype=np.uint32).reshape(CHUNK_SHAPE))
    changed = compared(PRISTINE, uniform(0), Chunk(chunk), chunk, *WHOLE_CHUNK)
    assert changed
    half = with_half(Pristine(new_terrain(0, "empty")), (0, 0, 0, 0), changed).half
    assert half
    paste_half(half.words(), *[(0, 0, 0)] * 3, np.zeros(SUMMARY_SHAPE, np.uint32))
    decode(encode(chunk), into=np.empty_like(chunk))


class Kernels(Compiler):
    """All that play needs, in the order in which a new player will need it."""

    def __init__(self, terrain: TerrainSpec, to_play: bool) -> None:
        """For a single picture nothing is compiled ahead, as there is nothing to keep smooth."""
        named = terrain.generator, terrain.generator_version
        self.standing = (
            Load(load_ground_kernels, 10, FIRST, named),
            Load(load_meshing_kernels, 6, FIRST),
            Load(load_frame_kernels, 3, FIRST),
            Load(load_feature_kernels, 2, FIRST, named),
        )
        self.editing = Load(load_edit_kernels, 4, SOON), Load(physics.load_waking_kernels, 3, SOON)
        self.lamps = Load(load_lamp_kernels, 1.5, SOON)
        self.moving = (
            Load(physics.load_moving_kernels, 8, LATER),
            Load(physics.load_water_kernels, 10, LATER),
            Load(physics.load_fire_kernels, 3, LATER),
        )
        self.smooth = Load(load_smooth_kernels, 12, LATER)
        rest = *self.moving, self.smooth, Load(load_landscaping_kernels, 3, LATER)
        super().__init__((*self.standing, *self.editing, self.lamps, *rest) if to_play else ())

    def compiled_for_workers(self) -> tuple[Load, ...]:
        """Those that a worker's first jobs call, and that it can load without compiling."""
        wanted = *self.standing, self.smooth
        return tuple(
            load
            for load in self.loads
            if load in wanted and load.function is not load_frame_kernels and self.has(load)
        )

    def load(self, *loads: Load) -> bool:
        """Into this process, once they are compiled. False if the world is closed first."""
        for load in loads:
            if not self.wait_for(load):
                return False
            load()
        return True
