"""A tile's finished mesh, and which of its quads to draw."""

from dataclasses import dataclass

import numpy as np

from engine.jit import at, kernel
from engine.meshing.quads import SHAPE_PART, SKIRT
from engine.meshing.vertices import GROUPS
from engine.voxels.blocks import PASSES
from engine.voxels.voxel import Array

COUNTS_SHAPE = (8, len(PASSES), GROUPS)
QUAD_BYTES = 4 * 8
INDEX_BYTES = 6 * 2
ALL_FACES = 0xFF  # six faces, then the parts of other shapes, then EVERY_PART
EVERY_PART = 0x80  # without it, only one of the two quads of each cross is drawn


@dataclass(frozen=True)
class Mesh:
    vertices: bytes
    counts: Array  # [octant, pass, group]: numbers of quads, in the order of `vertices`
    heights: tuple[int, int]  # of its lowest and highest vertex, for culling

    @classmethod
    def of(cls, vertices: bytes, counts: Array) -> "Mesh":
        heights = np.frombuffer(vertices, np.uint8)[1::8] & 0x7F
        return cls(vertices, counts, (int(heights.min(initial=127)), int(heights.max(initial=0))))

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
    def passes(self) -> list[int]:
        """Those that it has quads in."""
        return np.flatnonzero(self.counts.any(axis=(0, 2))).tolist()

    @property
    def nbytes(self) -> int:
        """What it takes once uploaded."""
        return self.quads * (QUAD_BYTES + INDEX_BYTES)


@kernel
def write_indices(
    counts: Array, draw_pass: int, octants: int, steady: int, faces: int, out: Array
) -> int:
    """Write two triangles for each quad of a pass that could be seen. Returns how many quads.

    All three masks have a bit for what is drawn. A skirt between two `steady` octants is buried.
    """
    first = written = 0
    for octant in range(8):
        for each_pass in range(len(PASSES)):
            for group in range(GROUPS):
                count, face = counts[octant, each_pass, group], group & 7
                wanted = each_pass == draw_pass and octants >> octant & 1 and faces >> face & 1
                if (
                    group >= SKIRT and (octant >> 2 - (face >> 1) & 1) == face & 1
                ):  # it faces a sibling
                    wanted = (
                        wanted and not steady >> octant & steady >> (octant ^ 4 >> (face >> 1)) & 1
                    )
                for quad in range(first, first + count if wanted else first):
                    if face == SHAPE_PART and not faces & EVERY_PART and (quad - first + 1) & 2:
                        continue
                    for n, corner in enumerate((0, 1, 2, 0, 2, 3)):
                        out[at(6 * written + n)] = 4 * quad + corner
                    written += 1
                first += count
    return written
