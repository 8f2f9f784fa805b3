"""Boxes of cells, each given as its lowest cell `lo` and one past its highest, `hi`."""

import math

import numpy as np

from engine.core.coords import WORLD_LIMITS, Int3, Slices, in_world, int3, shifted
from engine.core.voxel import Array


def size_of(lo: Int3, hi: Int3) -> Int3:
    return shifted(hi, lo, -1)


def grid(lo: Int3, hi: Int3) -> tuple[Array, Array, Array]:
    """The x, y and z of a box's voxels, shaped to broadcast together."""
    x, y, z = (np.arange(a, b) for a, b in zip(lo, hi, strict=True))
    return x[:, None, None], y[:, None], z


def overlap(lo: Int3, hi: Int3, other_lo: Int3, other_hi: Int3) -> tuple[Int3, Int3] | None:
    lo, hi = int3(map(max, lo, other_lo)), int3(map(min, hi, other_hi))
    return (lo, hi) if min(size_of(lo, hi)) > 0 else None


def window(lo: Int3, hi: Int3, origin: Int3) -> Slices:
    """Where a box lies in an array whose first voxel is `origin`."""
    x, y, z = (slice(a - o, b - o) for a, b, o in zip(lo, hi, origin, strict=True))
    return x, y, z


def check_size(voxels: int, most_voxels: int, what: str) -> None:
    if voxels > most_voxels:
        limit = f"2^{most_voxels.bit_length() - 1} ({most_voxels:,})"
        raise ValueError(f"{what} spans {voxels:,} voxels; the limit is {limit}")


def check_inside(lo: Int3, hi: Int3, what: str, level: int = 0) -> None:
    """Refuse a box that has cells wholly outside the world."""
    inner = [((a + 1 << level) - 1, (b - 1 << level) + 1) for a, b in zip(lo, hi, strict=True)]
    if not all(map(in_world, zip(*inner, strict=True))):
        raise ValueError(f"{what} reaches outside the world, whose limit is {WORLD_LIMITS}")


def check_box(lo: Int3, hi: Int3, most_voxels: int, what: str, level: int = 0) -> None:
    check_size(math.prod(size_of(lo, hi)), most_voxels, what)
    check_inside(lo, hi, what, level)
