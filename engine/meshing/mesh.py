"""A tile's finished mesh."""

from dataclasses import dataclass

import numpy as np

from engine.content.blocks import PASSES
from engine.core.voxel import Array
from engine.meshing.blocky.vertices import GROUPS, VERTEX_BYTES

COUNTS_SHAPE = (8, len(PASSES), GROUPS)
QUAD_BYTES = 4 * VERTEX_BYTES
INDEX_BYTES = 6 * 2


@dataclass(frozen=True)
class Mesh:
    vertices: bytes
    counts: Array  # [octant, pass, group]: numbers of quads, in the order of `vertices`
    heights: tuple[int, int]  # of its lowest and highest vertex, for culling
    passes: list[int]  # those that it has quads in

    @classmethod
    def of(cls, vertices: bytes, counts: Array) -> "Mesh":
        heights = np.frombuffer(vertices, np.uint8)[1::VERTEX_BYTES] & 0x7F
        span = int(heights.min(initial=127)), int(heights.max(initial=0))
        return cls(vertices, counts, span, np.flatnonzero(counts.any(axis=(0, 2))).tolist())

    def with_octants_of(self, other: "Mesh", octants: int) -> "Mesh":
        sources = [other if octants >> n & 1 else self for n in range(8)]
        vertices = b"".join(mesh._octant(n) for n, mesh in enumerate(sources))
        return Mesh.of(vertices, np.stack([mesh.counts[n] for n, mesh in enumerate(sources)]))

    def _octant(self, octant: int) -> bytes:
        start = int(self.counts[:octant].sum()) * QUAD_BYTES
        return self.vertices[start : start + int(self.counts[octant].sum()) * QUAD_BYTES]

    @property
    def quads(self) -> int:
        return len(self.vertices) // QUAD_BYTES

    @property
    def nbytes(self) -> int:
        """What it takes once uploaded."""
        return self.quads * (QUAD_BYTES + INDEX_BYTES)
