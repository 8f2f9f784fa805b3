"""Covers voxels with a few boxes, for collisions.

Space is cut into cells, and cells that hold anything are merged into boxes. Each box then shrinks
to the voxels in it, so a flat floor or wall is exact whatever the size of the cells.
"""

import numpy as np

from engine.content.table import block_table
from engine.core.coords import CHUNK, Int3
from engine.core.jit import at, helper, kernel
from engine.core.voxel import Array
from engine.physics.parts import next_stretch, stretches

_EMPTY = 1 << 30


@kernel
def _add_voxels(
    voxels: Array, roles: Array, role: int, corner: Int3, shift: int, cells: Array
) -> None:
    for row in range(CHUNK**2):
        steps, x, y = stretches(voxels, row), (row >> 5) + corner[0], (row & 31) + corner[1]
        while steps:
            start, end, steps = next_stretch(steps)
            if roles[at(voxels[at(row >> 5), at(row & 31), at(start)] & 0xFF)] & role:
                start, end = start + corner[2], end + corner[2]
                for k in range(start >> shift, ((end - 1) >> shift) + 1):
                    cell = cells[at(x >> shift), at(y >> shift), at(k)]
                    z0, z1 = max(start, k << shift), min(end, (k + 1) << shift)
                    for n, value in enumerate((x, y, z0, -x - 1, -y - 1, -z1)):
                        cell[n] = min(cell[n], value)


@helper
def _are_filled(todo: Array, x0: int, x1: int, y: int, z0: int, z1: int) -> bool:
    for x in range(x0, x1):
        for z in range(z0, z1):
            if not todo[x, y, z]:
                return False
    return True


@kernel
def _merge(cells: Array, todo: Array, boxes: Array) -> int:
    """Grow each box along z, x and then y. Returns how many there are."""
    count, (width, height, depth) = 0, todo.shape
    for index in range(todo.size):
        y, x, z = index // (width * depth), index // depth % width, index % depth
        if todo[x, y, z]:
            x1, y1, z1 = x + 1, y + 1, z + 1
            while z1 < depth and todo[x, y, z1]:
                z1 += 1
            while x1 < width and _are_filled(todo, x1, x1 + 1, y, z, z1):
                x1 += 1
            while y1 < height and _are_filled(todo, x, x1, y1, z, z1):
                y1 += 1
            for i in range(x, x1):
                for j in range(y, y1):
                    for k in range(z, z1):
                        todo[i, j, k] = False
                        for n in range(6):
                            boxes[count, n] = min(boxes[count, n], cells[i, j, k, n])
            count += 1
    return count


class CellBounds:
    """The box around the voxels of some roles in each cell of a space that starts at zero."""

    def __init__(self, size: Int3, cell: int, role: int) -> None:
        """`cell` is a power of two."""
        self._shift, self._role = cell.bit_length() - 1, role
        # The low corner, and then the high one negated, so that a union is a minimum.
        self.cells = np.full([*(-(-n // cell) for n in size), 6], _EMPTY, np.int32)

    def add(self, voxels: Array, corner: Int3) -> None:
        """Take in a chunk. All its voxels that count must lie within the space."""
        _add_voxels(voxels, block_table().roles, self._role, corner, self._shift, self.cells)

    def paste(self, chunks: Array, corners: Array) -> None:
        """Take in the `cells` of single chunks, each at its corner, which must be a cell's too."""
        shifts = np.hstack([corners, -corners])[:, None, None, None]
        x, y, z = (corners >> self._shift).T[:, :, None, None, None] + np.indices(
            chunks.shape[1:4]
        )[:, None]
        self.cells[x, y, z] = np.where(chunks == _EMPTY, _EMPTY, chunks + shifts)

    def boxes(self, most: float = np.inf) -> Array:
        """float [n, 2, 3]: low and high corners. The cells are doubled until few enough will do."""
        cells = self.cells
        while True:
            todo = cells[..., 0] != _EMPTY
            boxes = np.full((np.count_nonzero(todo), 6), _EMPTY, np.int32)
            if (count := _merge(cells, todo, boxes)) <= most:
                return boxes[:count].reshape(-1, 2, 3) * ((1.0,), (-1.0,))
            x, y, z = ((n + 1) // 2 for n in todo.shape)
            even = np.full((2 * x, 2 * y, 2 * z, 6), _EMPTY, np.int32)
            even[tuple(map(slice, todo.shape))] = cells
            cells = even.reshape(x, 2, y, 2, z, 2, 6).min(axis=1).min(axis=2).min(axis=3)
