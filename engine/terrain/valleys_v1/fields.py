"""The fields of relief.py over a column of chunks."""

import numpy as np

from engine.core.coords import CHUNK, PADDED, VOXEL_M
from engine.core.jit import at, helper, kernel
from engine.core.voxel import Array
from engine.terrain.valleys_v1.relief import (
    DRY,
    FIELD_COUNT,
    HEIGHT,
    SLOPE_X,
    SLOPE_Z,
    WATER,
    cut_channel,
    land_at,
)

WIDE = PADDED + 2  # a bank is raised to the water beside it, so one more ring of cells is needed
_LATTICE = CHUNK // 2 + 5
_CACHED = 64  # nodes a side
_NODE_LEVEL, _NODE_X, _NODE_Z = range(FIELD_COUNT, FIELD_COUNT + 3)


def scratch_space() -> tuple[Array, Array, Array, Array]:
    """The last four arguments of `sample_fields`."""
    return (
        np.full((_CACHED, _CACHED, _NODE_Z + 1), np.inf),
        np.zeros((_LATTICE, _LATTICE, FIELD_COUNT)),
        np.zeros((WIDE, WIDE)),
        np.zeros((WIDE, WIDE, FIELD_COUNT)),
    )


@kernel
def sample_fields(
    level: int,
    x: int,
    z: int,
    perm: Array,
    rivers: Array,
    cache: Array,
    lattice: Array,
    cuts: Array,
    fields: Array,
) -> None:
    """Fill `fields`, which starts two cells before the column.

    The land is costly, so it is sampled every few cells on a world-aligned lattice and blended.
    A column shares half of those nodes with its neighbours, so `cache` keeps the latest. Rivers
    may be narrower than the lattice, and are cut cell by cell.
    """
    cell_m, step = VOXEL_M * (1 << level), 4 if level < 7 else 2
    size = CHUNK // step + 5
    for i in range(size):
        for k in range(size):
            node_x, node_z = x * (CHUNK // step) + i - 2, z * (CHUNK // step) + k - 2
            node = cache[(node_x + 37 * level) % _CACHED, (node_z + 53 * level) % _CACHED]
            if node[_NODE_X] != node_x or node[_NODE_Z] != node_z or node[_NODE_LEVEL] != level:
                node[_NODE_X], node[_NODE_Z], node[_NODE_LEVEL] = node_x, node_z, level
                x_m, z_m = node_x * step * cell_m, node_z * step * cell_m
                land_at(x_m, z_m, 1.5 * step * cell_m, perm, rivers, node)
            for field in range(WATER):
                lattice[i, k, field] = node[field]
    for i in range(1, size - 1):
        for k in range(1, size - 1):
            across = 2 * step * cell_m
            lattice[i, k, SLOPE_X] = (
                lattice[i + 1, k, HEIGHT] - lattice[i - 1, k, HEIGHT]
            ) / across
            lattice[i, k, SLOPE_Z] = (
                lattice[i, k + 1, HEIGHT] - lattice[i, k - 1, HEIGHT]
            ) / across
    _blend(lattice, step, fields)
    for i in range(WIDE):
        for k in range(WIDE):
            here, x_m = fields[i, k], (x * CHUNK + i - 1.5) * cell_m
            uncut = here[HEIGHT]
            cut_channel(x_m, (z * CHUNK + k - 1.5) * cell_m, cell_m, rivers, here)
            cuts[i, k] = (here[HEIGHT] - uncut) / (2 * cell_m)
    _finish_banks(cuts, fields)


@helper
def _blend(lattice: Array, step: int, fields: Array) -> None:
    shift = step >> 1
    for x in range(WIDE):
        i, east = ((x - 2) >> shift) + 2, (((x - 2) & (step - 1)) + 0.5) / step
        for z in range(WIDE):
            k, north = ((z - 2) >> shift) + 2, (((z - 2) & (step - 1)) + 0.5) / step
            a, b, here = lattice[at(i), at(k)], lattice[at(i), at(k + 1)], fields[at(x), at(z)]
            c, d = lattice[at(i + 1), at(k)], lattice[at(i + 1), at(k + 1)]
            for n in range(WATER):
                west = a[n] + (b[n] - a[n]) * north
                here[n] = west + (c[n] + (d[n] - c[n]) * north - west) * east


@helper
def _finish_banks(cuts: Array, fields: Array) -> None:
    """Add the slopes of the channels, and raise each dry cell to hold the water beside it."""
    for i in range(1, WIDE - 1):
        for k in range(1, WIDE - 1):
            here = fields[i, k]
            here[SLOPE_X] += cuts[i + 1, k] - cuts[i - 1, k]
            here[SLOPE_Z] += cuts[i, k + 1] - cuts[i, k - 1]
            if here[WATER] == DRY:
                along_x = max(fields[i - 1, k, WATER], fields[i + 1, k, WATER])
                along_z = max(fields[i, k - 1, WATER], fields[i, k + 1, WATER])
                here[HEIGHT] = max(here[HEIGHT], along_x, along_z)
