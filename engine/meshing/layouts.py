"""Vertex layouts: what a mesher writes, in the terms that the renderer needs to upload it."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from engine.content.blocks import PASSES


class Attribute(NamedTuple):
    name: str  # of the vertex shader's input
    dtype: str  # of each component, as numpy names it
    components: int


@dataclass(frozen=True)
class VertexLayout:
    """A mesh is quads of four vertices, sorted by octant, then by pass, then by group."""

    attributes: tuple[Attribute, ...]  # the first begins with x, y and z, in cells of the tile
    position_mask: int  # the bits of x, y and z that hold the position
    groups: int  # in each pass; the renderer can leave a whole group out
    reach: int = 0  # how many cells from that position a vertex may be drawn

    @cached_property
    def vertex_bytes(self) -> int:
        return _dtype(self.attributes).itemsize

    @property
    def quad_bytes(self) -> int:
        return 4 * self.vertex_bytes

    @property
    def counts_shape(self) -> tuple[int, int, int]:
        return 8, len(PASSES), self.groups

    def coordinates(self, vertices: bytes, axis: int) -> np.ndarray:
        """Each vertex's position along one axis, with whatever lies outside `position_mask`."""
        numbers = np.frombuffer(vertices, self.attributes[0].dtype)
        return numbers[axis :: self.vertex_bytes // numbers.itemsize]


@cache
def _dtype(attributes: tuple[Attribute, ...]) -> np.dtype:
    return np.dtype([(name, dtype, count) for name, dtype, count in attributes])


# The eight-byte vertices of blocky/vertices.py, which says what each bit and each group holds.
PACKED = VertexLayout(
    (Attribute("corner", "uint8", 4), Attribute("surface", "uint8", 4)),
    position_mask=0x7F,
    groups=14,
)

# The same, followed by how far each vertex has moved: see smooth/vertices.py.
SMOOTH = VertexLayout(
    (*PACKED.attributes, Attribute("shift", "int16", 4)),
    PACKED.position_mask,
    PACKED.groups,
    reach=4,
)
SHIFT_STEPS = 1024  # in a cell
SHIFTED = 0x40  # in the second byte of `surface`, unless that names a custom color
