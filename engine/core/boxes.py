"""Boxes of cells, each given as its lowest cell `lo` and one past its highest, `hi`."""

import itertools
import math
from collections.abc import Collection

import numpy as np

from engine.core.coords import VOXEL_M, WORLD_LIMITS, Int3, Key, Slices, in_world
from engine.core.errors import Refusal
from engine.core.voxel import Array


def size_of(lo: Int3, hi: Int3) -> Int3:
    return hi[0] - lo[0], hi[1] - lo[1], hi[2] - lo[2]


def grid(lo: Int3, hi: Int3) -> tuple[Array, Array, Array]:
    """The x, y and z of a box's voxels, shaped to broadcast together."""
    x, y, z = (np.arange(a, b) for a, b in zip(lo, hi, strict=True))
    return x[:, None, None], y[:, None], z


def overlap(lo: Int3, hi: Int3, other_lo: Int3, other_hi: Int3) -> tuple[Int3, Int3] | None:
    lo = max(lo[0], other_lo[0]), max(lo[1], other_lo[1]), max(lo[2], other_lo[2])
    hi = min(hi[0], other_hi[0]), min(hi[1], other_hi[1]), min(hi[2], other_hi[2])
    return (lo, hi) if lo[0] < hi[0] and lo[1] < hi[1] and lo[2] < hi[2] else None


def union(lo: Int3, hi: Int3, other_lo: Int3, other_hi: Int3) -> tuple[Int3, Int3]:
    """The smallest box that holds two."""
    lo = min(lo[0], other_lo[0]), min(lo[1], other_lo[1]), min(lo[2], other_lo[2])
    return lo, (max(hi[0], other_hi[0]), max(hi[1], other_hi[1]), max(hi[2], other_hi[2]))


def window(lo: Int3, hi: Int3, origin: Int3) -> Slices:
    """Where a box lies in an array whose first voxel is `origin`."""
    x, y, z = origin
    return slice(lo[0] - x, hi[0] - x), slice(lo[1] - y, hi[1] - y), slice(lo[2] - z, hi[2] - z)


def keys_in(keys: Collection[Key], level: int, lo: Int3, hi: Int3) -> list[Key]:
    """Those of a set of chunks that are in a box of chunks."""
    x, y, z = map(range, lo, hi)
    if len(keys) < len(x) * len(y) * len(z):
        return [
            key for key in keys if key[0] == level and key[1] in x and key[2] in y and key[3] in z
        ]
    return [key for key in itertools.product((level,), x, y, z) if key in keys]


def check_size(voxels: int, most_voxels: int, what: str) -> None:
    if voxels > most_voxels:
        limit = f"2^{most_voxels.bit_length() - 1} ({most_voxels:,})"
        cube = f"a cube of {math.cbrt(most_voxels) * VOXEL_M:.0f} m"
        raise Refusal(f"{what} spans {voxels:,} voxels; the limit is {limit}, about {cube}")


def check_inside(lo: Int3, hi: Int3, what: str, level: int = 0) -> None:
    """Refuse a box that has cells wholly outside the world."""
    inner = [(((a + 1) << level) - 1, ((b - 1) << level) + 1) for a, b in zip(lo, hi, strict=True)]
    if not all(map(in_world, zip(*inner, strict=True))):
        raise Refusal(f"{what} reaches outside the world, whose limit is {WORLD_LIMITS}")


def check_box(lo: Int3, hi: Int3, most_voxels: int, what: str, level: int = 0) -> None:
    check_size(math.prod(size_of(lo, hi)), most_voxels, what)
    check_inside(lo, hi, what, level)
