"""Sorts lamps into a grid, so that a pixel need look only at those that may reach it.

The grid repeats, so it serves the whole world. A far lamp that shares a cell costs only a test.
"""

import numpy as np

from engine.core.coords import Int3
from engine.core.jit import brief_kernel
from engine.core.voxel import Array

CELL = 128  # voxels
SHAPE: Int3 = (128, 8, 128)
MOST_IN_A_CELL, MOST_LISTED = 63, 1 << 18


def sort_into_grid(rows: Array, places: Array, reaches: Array, boxes: Array) -> tuple[Array, Array]:
    """Returns the grid and a list of rows, as float32. The first rows are kept if a cell is full.

    A cell holds 64 times the start of its part of the list, plus that part's length.
    """
    if not len(rows):  # as at launch, when the kernel may not be compiled yet
        return np.zeros(SHAPE, np.float32), np.zeros(0, np.float32)
    cells = (boxes // CELL).astype(np.int64)
    balls = np.column_stack([places, reaches]) / CELL
    counts, listed = np.zeros(SHAPE, np.int32), np.zeros(MOST_LISTED + MOST_IN_A_CELL, np.float32)
    starts = np.full(SHAPE, MOST_LISTED, np.int32)
    _list_lamps(rows, balls, cells, starts, counts, listed)  # only to count them
    used = np.flatnonzero(counts)
    ends = counts.flat[used].cumsum()
    starts.flat[used] = np.minimum(ends - counts.flat[used], MOST_LISTED)
    counts.flat[used] = 0
    _list_lamps(rows, balls, cells, starts, counts, listed)
    grid = np.where(starts < MOST_LISTED - MOST_IN_A_CELL, starts * 64 + counts, 0)
    return grid.astype(np.float32), listed[: min(ends[-1] if len(ends) else 0, MOST_LISTED)]


@brief_kernel
def _list_lamps(
    rows: Array, balls: Array, cells: Array, starts: Array, counts: Array, listed: Array
) -> None:
    """`balls` is [n, 4], a middle and a radius, and `cells` [n, 2, 3], the first and the last."""
    for n in range(len(rows)):
        for x in range(cells[n, 0, 0], cells[n, 1, 0] + 1):
            dx = max(abs(x + 0.5 - balls[n, 0]) - 0.5, 0.0)
            for y in range(cells[n, 0, 1], cells[n, 1, 1] + 1):
                dy = max(abs(y + 0.5 - balls[n, 1]) - 0.5, 0.0)
                for z in range(cells[n, 0, 2], cells[n, 1, 2] + 1):
                    dz = max(abs(z + 0.5 - balls[n, 2]) - 0.5, 0.0)
                    cell = x % SHAPE[0], y % SHAPE[1], z % SHAPE[2]
                    reached = dx * dx + dy * dy + dz * dz < balls[n, 3] ** 2
                    if reached and counts[cell] < MOST_IN_A_CELL:
                        listed[starts[cell] + counts[cell]] = rows[n]
                        counts[cell] += 1
