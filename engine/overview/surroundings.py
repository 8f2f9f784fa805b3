"""What there is to hear around a place, and where birds and fireflies live near it."""

import itertools
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.content.table import block_table
from engine.core.coords import CHUNK, VOXEL_M, VOXELS_PER_M, Float3
from engine.core.voxel import Array, materials
from engine.overview.top_view import TopView

LEVEL = 6  # of the cells that are looked at. They are 1.28 m wide
FLOCK_LEVEL = 8  # a flock circles over one column of this level, which is 164 m wide
MOST_FIREFLIES, MOST_FLOCKS = 96, 4
FIREFLY_REACH, FLOCK_REACH = 16 * VOXELS_PER_M, 190 * VOXELS_PER_M
FLOCK_RADIUS = 45 * VOXELS_PER_M
_CELL = 1 << LEVEL
_CELL_M = _CELL * VOXEL_M
_EARSHOT_M = 40  # no more than a column, so that three columns each way hold it all
_FIREFLY_SHARE, _FLOCK_SHARE = 0.14, 0.55  # of the green cells, and of the green columns
_FLOCK_CLEARANCE = 14 * VOXELS_PER_M
_LEAST_FALL_M = 0.7  # from one cell of water to the next


class Surroundings(NamedTuple):
    """The first five are from 0 to 1, and fade with distance."""

    woods: float = 0.0
    greenery: float = 0.0
    stream: float = 0.0
    fall: float = 0.0
    surf: float = 0.0
    height_m: float = 0.0  # of the eye over the land around it
    altitude_m: float = 0.0  # of the eye over the sea
    buried_m: float = 0.0  # of the eye under the generated ground
    # float64 [n, 4]: x, y and z in voxels, and a number from 0 to 1 that is each one's own.
    fireflies: Array = np.zeros((0, 4))  # the ground that each hovers over
    flocks: Array = np.zeros((0, 4))  # the middle of each one's circle


def columns_around(eye: Float3, level: int = LEVEL) -> tuple[range, range]:
    x, _, z = (int(n // (CHUNK << level)) for n in eye)
    return range(x - 1, x + 2), range(z - 1, z + 2)


def surroundings(view: TopView, eye: Float3, has_sea: bool, flocks: Array) -> Surroundings:
    """`view` is of the `columns_around` the eye."""
    xs, zs = columns_around(eye)
    x, z = np.indices(view.looks.shape) + CHUNK * np.array([xs.start, zs.start])[:, None, None]
    across_m = np.hypot((x + 0.5) * _CELL - eye[0], (z + 0.5) * _CELL - eye[2]) * VOXEL_M
    wet, tops = view.depths > 0, np.maximum(view.heights, view.water)
    woods, green = view.is_wood & ~wet, _is_green()[materials(view.looks)] & ~wet
    land = np.where(woods, view.ground, tops)  # a tree reaches from there up to its top
    over = eye[1] - np.clip(eye[1], land * _CELL, tops * _CELL)
    distances_m = np.hypot(across_m, over * VOXEL_M)
    fade = np.clip(1 - distances_m / _EARSHOT_M, 0, 1)
    near = np.clip(1 - across_m / _EARSHOT_M, 0, 1)

    def share(mask: Array) -> float:
        return float((mask * fade).sum() / near.sum())

    def loudness(powers: Array) -> float:
        """Each cell's power spreads out with the square of the distance."""
        return float(np.tanh(np.sqrt((powers * fade / (distances_m**2 + 9)).sum())))

    sea = wet & has_sea & (abs(view.water) < 0.5) & (view.currents < 0.05)
    shore = sea & (_largest_step((~wet).astype(float)) > 0)
    levels = np.where(wet, view.water, np.nan) * _CELL_M
    falls_m = _largest_step(levels) * (view.currents > 0)
    here = np.unravel_index(across_m.argmin(), across_m.shape)
    return Surroundings(
        woods=min(2.5 * share(woods), 1),
        greenery=min(1.5 * share(green), 1),
        stream=loudness(0.45 * np.minimum(view.currents, 2) * wet),
        fall=loudness(2.5 * np.minimum(falls_m, 4) * (falls_m > _LEAST_FALL_M)),
        surf=min(loudness(4.0 * shore) + 0.3 * share(sea), 1),
        height_m=(eye[1] - _CELL * float((land * near).sum() / near.sum())) * VOXEL_M,
        altitude_m=eye[1] * VOXEL_M,
        buried_m=max(float(view.ground[here]) * _CELL - eye[1], 0) * VOXEL_M,
        fireflies=_fireflies(view, x, z, green, across_m),
        flocks=flocks,
    )


def flocks_near(pristine_view: Callable[[int, int, int], TopView], eye: Float3) -> Array:
    """As in Surroundings. Each keeps to its own column, above all that grows there."""
    width, found = CHUNK << FLOCK_LEVEL, []
    for x, z in itertools.product(*columns_around(eye, FLOCK_LEVEL)):
        chance = float(_scatter(np.array([x]), np.array([z]))[0]) / _FLOCK_SHARE
        if chance < 1:
            view = pristine_view(FLOCK_LEVEL, x, z)
            if (_is_green()[materials(view.looks)] | (view.depths > 0)).mean() > 0.2:
                top = np.maximum(view.heights, view.water)[5:-5, 5:-5].max() * (1 << FLOCK_LEVEL)
                found.append(((x + 0.5) * width, top + _FLOCK_CLEARANCE, (z + 0.5) * width, chance))
    found.sort(key=lambda flock: np.hypot(flock[0] - eye[0], flock[2] - eye[2]))
    return np.array(found[:MOST_FLOCKS]).reshape(-1, 4)


def _fireflies(view: TopView, x: Array, z: Array, green: Array, across_m: Array) -> Array:
    """A cell either has one or has none, so they stay where they are as the player moves."""
    chances = _scatter(x, z) / _FIREFLY_SHARE
    homes = green & ~view.changed & (chances < 1) & (across_m < FIREFLY_REACH * VOXEL_M + 2)
    rows = np.column_stack([x[homes] + 0.5, view.ground[homes], z[homes] + 0.5]) * _CELL
    return np.column_stack([rows, chances[homes]])[across_m[homes].argsort()[:MOST_FIREFLIES]]


@cache
def _is_green() -> Array:
    """By material."""
    blocks = (block_table().by_material[material] for material in range(256))
    return np.array([block.finish == "foliage" or block.sound == "leaves" for block in blocks])


def _largest_step(values: Array) -> Array:
    """How much each cell differs from any of the four beside it. NaN differs from nothing."""
    padded = np.pad(values, 1, "edge")
    beside = np.stack([padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]])
    return np.nan_to_num(abs(beside - values)).max(axis=0)


def _scatter(x: Array, z: Array) -> Array:
    """A hash of whole numbers, spread evenly from 0 to 1."""
    mixed = (x.astype(np.int64) * 73_856_093 + z.astype(np.int64) * 19_349_663).astype(np.uint32)
    for _ in range(2):
        mixed = (mixed ^ (mixed >> 15)) * np.uint32(0x9E3779B1)
    return mixed / 2**32
