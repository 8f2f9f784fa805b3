"""The two meshers that draw voxels as cubes. They differ only in how they find the cubes' faces."""

from abc import abstractmethod

import numpy as np

from engine.content.table import FLAGS, OCCLUDER, BlockTable
from engine.core.coords import CHUNK, PADDED, VOXEL_M, octant_of
from engine.core.faces import FaceLooks
from engine.core.rotations import ROTATION_COUNT
from engine.core.scratch import sparse_zeros
from engine.core.voxel import Array, materials
from engine.meshing.blocky.culled import culled_quads
from engine.meshing.blocky.greedy import ROW_MASKS, classify_rows, greedy_quads, plain_ranges
from engine.meshing.blocky.quads import MOST_QUADS, QUAD, LoadedChunk, Scratch
from engine.meshing.blocky.shapes import shape_quads
from engine.meshing.blocky.skirts import skirt_quads
from engine.meshing.blocky.vertices import pack_vertices
from engine.meshing.layouts import PACKED
from engine.meshing.mesher import ChunkCells, Mesher

OCCLUSION_LEVELS = 1  # ambient occlusion doubles the quads, so only the finest cells get it
CUTOUT_LEVELS = 3  # beyond these the gaps in leaves are too small to see

_SLACK = 64  # a vector load at the last cell reads past it
_SPARE_STATES = 9 * ROTATION_COUNT  # from here up, states repeat the rotations and are not in use
_NO_MARKS = np.zeros(PADDED**3, np.uint8)


class BlockyMesher(Mesher):
    padding = (PADDED - CHUNK) // 2
    layout = PACKED

    def __init__(self, table: BlockTable) -> None:
        super().__init__(table)
        self._traits, self._plain = table.traits, plain_ranges(table.traits)
        self._cells = np.zeros(PADDED**3 + _SLACK, np.uint16)
        self._six_sides = np.zeros((6, len(self._cells)), np.uint16)
        self._rows = np.zeros((PADDED * PADDED, ROW_MASKS), np.int64)
        self._quads = sparse_zeros(MOST_QUADS, QUAD)
        self._scratch = Scratch(
            planes=np.zeros((6, CHUNK, CHUNK), np.int64),
            per_cell=np.zeros_like(self._cells),
            numbers=np.zeros(64, np.int64),
        )

    def load(self, looks: Array, faces: FaceLooks | None = None) -> None:
        """Take a padded chunk, for `cube_quads` and `visible_quads`."""
        self._cells[: PADDED**3] = looks.ravel()
        self._sides = self._cells[None] if faces is None else self._sides_with(faces)
        self._classified = False

    @abstractmethod
    def cube_quads(self, occlusion: bool) -> Array:
        """The visible faces of the loaded chunk's cubes. The next call overwrites them."""

    def visible_quads(self, occlusion: bool) -> Array:
        """`cube_quads`, followed by the parts of the blocks that are not cubes."""
        count = len(self.cube_quads(occlusion))
        self._classify_rows()
        return self._quads[: shape_quads(self._cells, self._traits, self._rows, self._quads, count)]

    def mesh_chunk(self, chunk: ChunkCells, terrain: bool, counts: Array) -> bytes:
        loaded = self._load_chunk(chunk)
        count = len(self.visible_quads(terrain and chunk.key[0] < OCCLUSION_LEVELS))
        if terrain:
            count = skirt_quads(loaded, self._traits, self._scratch, self._quads, count)
        return self._packed(loaded, count, counts).tobytes()

    def _load_chunk(self, chunk: ChunkCells) -> LoadedChunk:
        level = chunk.key[0]
        self.load(chunk.looks, chunk.faces)
        return LoadedChunk(
            cells=self._cells,
            sides=self._sides,
            marks=_NO_MARKS if chunk.marks is None else chunk.marks.ravel(),
            rows=self._rows,
            relief=chunk.relief,
            edited=chunk.marks is not None,
            y0=chunk.key[2] * CHUNK,
            cell_m=VOXEL_M * (1 << level),
            octant=octant_of(chunk.key),
            cutouts=level < CUTOUT_LEVELS,
        )

    def _packed(self, loaded: LoadedChunk, count: int, counts: Array) -> Array:
        """The vertices of the first `count` quads, as int64 [count, 4]."""
        vertices, cursors = np.empty((count, 4), np.int64), self._scratch.numbers
        quads = self._quads[:count]
        pack_vertices(quads, loaded, self._traits, counts.reshape(-1), cursors, vertices)
        return vertices

    def _sides_with(self, faces: FaceLooks) -> Array:
        """Leaves on an opaque cell are drawn with no gaps, so they must not merge with others.

        They are given a spare state, which keeps them apart and looks the same.
        """
        opaque, looks = (self._traits[FLAGS] & OCCLUDER) != 0, faces.looks
        backed = opaque[materials(self._cells[faces.cells, None])] & ~opaque[materials(looks)]
        if backed.any():
            spare = _SPARE_STATES + (looks >> 8) % ROTATION_COUNT
            looks = np.where(backed, (looks & 0xFF) | (spare << 8), looks)
        self._six_sides[:] = self._cells
        self._six_sides[:, faces.cells] = looks.T
        return self._six_sides

    def _classify_rows(self) -> None:
        if not self._classified:
            classify_rows(self._cells, self._traits, self._plain, self._rows)
            self._classified = True


class GreedyMesher(BlockyMesher):
    """Merges neighbouring faces that look the same into rectangles."""

    name = "greedy"

    def cube_quads(self, occlusion: bool) -> Array:
        self._classify_rows()
        cells, sides, traits, quads = self._cells, self._sides, self._traits, self._quads
        planes, shades, _ = self._scratch
        count = greedy_quads(cells, sides, traits, occlusion, self._rows, planes, shades, quads)
        return quads[:count]


class CulledMesher(BlockyMesher):
    """Makes a quad for each visible face."""

    name = "culled"

    def cube_quads(self, occlusion: bool) -> Array:
        count = culled_quads(self._cells, self._sides, self._traits, occlusion, self._quads)
        return self._quads[:count]
