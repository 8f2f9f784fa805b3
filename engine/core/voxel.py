"""The four-byte voxel, and chunks of them.

Inside the engine a voxel is one little-endian uint32. Its low 16 bits, `material` and `state`,
are its *look*: all that meshing needs.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.core.coords import CHUNK

Array = NDArray[Any]

VOXEL = np.dtype([("material", "u1"), ("state", "u1"), ("temperature", "u1"), ("stress", "u1")])
CHUNK_SHAPE = (CHUNK, CHUNK, CHUNK)
# A coarse chunk is planes of one word a cell: see engine.state.pyramid. Those at the end that are
# all zero may be left out, down to the first two.
SUMMARY_SHAPE = (6, *CHUNK_SHAPE)
FEWEST_PLANES = 2
AIR = 0
# The state of what the terrain brushes and the planting tools write. It counts as landscape, and
# not as a build. As a rotation it is the same as 0.
LANDSCAPED = 240


def look_of(material: int, state: int = 0) -> int:
    return material | (state << 8)


def materials(voxels: Array) -> Array:
    """The material of each packed voxel or look."""
    return voxels.astype(np.uint8)


def frozen(array: Array) -> Array:
    """The same array, made read-only so that it can be shared."""
    array.setflags(write=False)
    return array


@lru_cache(maxsize=64)
def uniform(value: int, shape: tuple[int, ...] = CHUNK_SHAPE) -> Array:
    """A read-only chunk that stores its one value once."""
    return np.broadcast_to(np.uint32(value), shape)


def is_uniform(chunk: Array) -> bool:
    """Whether a chunk is stored as one value."""
    return chunk.strides[0] == 0


def dense(words: Array) -> Array:
    """Read-only words as kernels want them: contiguous, even if they are stored as one value."""
    return _filled(words.item(0), words.shape) if is_uniform(words) else words


@lru_cache(maxsize=16)
def _filled(value: int, shape: tuple[int, ...]) -> Array:
    return frozen(np.full(shape, value, np.uint32))
