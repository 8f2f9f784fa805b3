"""The coarse cells whose faces do not all have the cell's own look."""

from typing import NamedTuple

from engine.core.voxel import Array


class FaceLooks(NamedTuple):
    """Of one chunk. Each cell and each look is a cube that cannot be seen through from afar."""

    cells: Array  # int64 [n]: flat indices into the padded chunk
    looks: Array  # uint16 [n, 6], by face as in rotations.py
