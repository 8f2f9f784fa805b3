"""Loads the kernels of the terrain brushes and of planting, so that no first click waits."""

import numpy as np

from engine.core.coords import CHUNK
from engine.core.voxel import CHUNK_SHAPE, frozen
from engine.landscaping.columns import (
    UNDERGROWTH,
    Stack,
    find_ground,
    kinds_by_material,
    reshape_stack,
)
from engine.terrain.generator import PADDED_SHAPE
from engine.terrain.registry import BOULDERS, Seedling


def load_landscaping_kernels() -> None:
    voxels, generated = (
        np.zeros((1, *CHUNK_SHAPE), np.uint32),
        np.zeros((1, *PADDED_SHAPE), np.uint16),
    )
    survey, plan = np.zeros((4, CHUNK, CHUNK), np.int32), np.zeros((6, CHUNK, CHUNK), np.int32)
    find_ground(voxels[0], frozen(generated[0]), kinds_by_material(), 0, survey)
    stack = Stack(voxels, generated, kinds_by_material(), np.zeros(1, bool), 0)
    reshape_stack(stack, np.zeros_like(survey), plan, 0, np.zeros(UNDERGROWTH, np.uint16))
    Seedling(BOULDERS["boulder"], 0, (0, 0, 0), lambda x, z: None).materials((0, 0, 0, 0))
