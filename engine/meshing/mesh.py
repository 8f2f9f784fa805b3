"""A tile's finished mesh."""

from dataclasses import dataclass

import numpy as np

from engine.core.jit import at, kernel, signed
from engine.core.voxel import Array
from engine.meshing.layouts import PACKED, VertexLayout

COUNTS_SHAPE = PACKED.counts_shape
_INDEX_BYTES = 6 * 2  # of a quad


@kernel
def _survey(heights: Array, mask: int, counts: Array) -> tuple[int, int, int]:
    """The lowest and the highest y, and a bit for each pass that has quads."""
    low, high, used = mask, 0, 0
    for n in range(len(heights)):
        y = signed(heights[at(n)]) & mask
        low, high = min(low, y), max(high, y)
    for octant in range(counts.shape[0]):
        for draw_pass in range(counts.shape[1]):
            for group in range(counts.shape[2]):
                used |= (counts[octant, draw_pass, group] != 0) << draw_pass
    return low, high, used


@dataclass(frozen=True)
class Mesh:
    vertices: bytes
    counts: Array  # int32 [octant, pass, group]: numbers of quads, in the order of `vertices`
    heights: tuple[int, int]  # of its lowest and highest vertex, for culling
    passes: list[int]  # those that it has quads in
    layout: VertexLayout

    @classmethod
    def of(cls, vertices: bytes, counts: Array, layout: VertexLayout = PACKED) -> "Mesh":
        low, high, used = _survey(layout.coordinates(vertices, 1), layout.position_mask, counts)
        passes = [n for n in range(counts.shape[1]) if (used >> n) & 1]
        return cls(vertices, counts, (low, high), passes, layout)

    def with_octants_of(self, other: "Mesh", octants: int) -> "Mesh":
        """A copy in which the octants whose bits are set come from another mesh of the tile."""
        sources = [other if (octants >> n) & 1 else self for n in range(8)]
        vertices = b"".join(mesh._octant(n) for n, mesh in enumerate(sources))
        counts = np.stack([mesh.counts[n] for n, mesh in enumerate(sources)])
        return Mesh.of(vertices, counts, self.layout)

    def _octant(self, octant: int) -> bytes:
        size = self.layout.quad_bytes
        start = int(self.counts[:octant].sum()) * size
        return self.vertices[start : start + int(self.counts[octant].sum()) * size]

    @property
    def quads(self) -> int:
        return len(self.vertices) // self.layout.quad_bytes

    @property
    def nbytes(self) -> int:
        """The memory that it takes once uploaded, with its indices."""
        return len(self.vertices) + self.quads * _INDEX_BYTES
