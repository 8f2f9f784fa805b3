"""Loads the kernels that frames call, so that no frame has to wait for a compiler."""

import numpy as np

from engine.physics.ray import cast_ray
from engine.physics.sweep import blocked_layers
from engine.storage.codec import decode, encode
from engine.streaming.selection import Selection
from engine.voxels.coords import CHUNK
from engine.voxels.voxel import uniform
from game.rendering import geometry


def load_frame_kernels() -> None:
    Selection().judge([], 1.0)
    geometry.warm_up()
    mixed = decode(encode(np.eye(1, CHUNK**3, dtype=np.uint32)))
    cast_ray({(0, 0, 0, 0): mixed, (0, 1, 0, 0): uniform(0)}.get, (31, 0, 0), (1, 0, 0), 3)
    blocked_layers(lambda key: mixed, (0, 0, 0), (1, 1, 1), 0)
