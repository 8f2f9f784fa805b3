"""Working arrays that are sized for the worst case, and seldom used beyond their start."""

import mmap

import numpy as np

from engine.core.voxel import Array


def sparse_zeros(count: int, dtype: np.dtype) -> Array:
    """Zeros that take memory only where they are used. `np.zeros` may write to every page."""
    return np.frombuffer(mmap.mmap(-1, count * dtype.itemsize, access=mmap.ACCESS_COPY), dtype)
