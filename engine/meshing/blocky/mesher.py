"""Runs the meshing kernels over a tile's chunks, with scratch space that it reuses."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.content.table import BlockTable
from engine.core.coords import (
    CHUNK,
    PADDED,
    TILE,
    VOXEL_M,
    Int3,
    Key,
    chunk_origin,
    octant_of,
    tile_chunk,
)
from engine.core.marks import CHANGED
from engine.core.voxel import Array
from engine.meshing.blocky import greedy
from engine.meshing.blocky.culled import culled_quads
from engine.meshing.blocky.quads import MOST_QUADS, QUAD
from engine.meshing.blocky.shapes import shape_quads
from engine.meshing.blocky.skirts import skirt_quads
from engine.meshing.blocky.vertices import pack_vertices
from engine.meshing.mesh import COUNTS_SHAPE, Mesh

MESHERS = ("greedy", "culled")
OCCLUSION_LEVELS = 1  # ambient occlusion doubles the quads, so only the finest cells get it
CUTOUT_LEVELS = 3  # beyond these the gaps in leaves are too small to see

_SLACK = 64  # a vector load at the last cell reads past it
_NO_MARKS = np.zeros(PADDED**3, np.uint8)
_ALL_CHANGED = np.full(PADDED**3, CHANGED, np.uint8)
_NO_RELIEF = np.zeros((3, PADDED, PADDED))


class ChunkCells(NamedTuple):
    """What the mesher needs to know of one chunk."""

    key: Key
    looks: Array  # padded
    relief: Array  # see Generator.relief
    marks: Array | None = None  # padded; see engine.core.marks


class Mesher:
    def __init__(self, table: BlockTable, method: str = "greedy") -> None:
        self._traits, self._greedy = table.traits, method == "greedy"
        self._cells = np.zeros(PADDED**3 + _SLACK, np.uint16)
        self._scratch = np.zeros_like(self._cells)
        self._rows = np.zeros((PADDED * PADDED, greedy.ROW_MASKS), np.int64)
        self._planes = np.zeros((6, CHUNK, CHUNK), np.int64)
        self._numbers = np.zeros(64, np.int64)
        self._quads = np.zeros(MOST_QUADS, QUAD)

    def load(self, looks: Array) -> None:
        self._cells[: PADDED**3] = looks.ravel()

    def cube_quads(self, occlusion: bool) -> Array:
        """The visible faces of the loaded chunk's cubes. The next call overwrites them."""
        cells, traits, quads = self._cells, self._traits, self._quads
        if not self._greedy:
            return quads[: culled_quads(cells, traits, occlusion, quads)]
        greedy.classify_rows(cells, traits, self._rows)
        scratch = (self._rows, self._planes, self._scratch)
        return quads[: greedy.greedy_quads(cells, traits, occlusion, *scratch, quads)]

    def visible_quads(self, occlusion: bool) -> Array:
        """The same, with the parts of the other shapes."""
        count = len(self.cube_quads(occlusion))
        if not self._greedy:
            greedy.classify_rows(self._cells, self._traits, self._rows)
        return self._quads[: shape_quads(self._cells, self._traits, self._rows, self._quads, count)]

    def mesh(self, chunks: Iterable[ChunkCells], terrain: bool = True) -> Mesh:
        """The mesh of a tile, from any of its chunks in the order of their octants.

        Only terrain gets skirts and ambient occlusion.
        """
        counts = np.zeros(COUNTS_SHAPE, np.int32)
        parts = [self._pack(chunk, terrain, counts[octant_of(chunk.key)]) for chunk in chunks]
        return Mesh.of(b"".join(parts), counts)

    def mesh_alone(self, padded: Array) -> Mesh:
        """The mesh of up to a tile of looks, padded by one, that are no part of any terrain."""
        padded, chunks = np.pad(padded, [(0, TILE + 2 - size) for size in padded.shape]), []
        for octant in range(8):
            i, j, k = chunk_origin(key := tile_chunk((0, 0, 0, 0), octant))
            if (cells := padded[i : i + PADDED, j : j + PADDED, k : k + PADDED]).any():
                chunks.append(ChunkCells(key, cells, _NO_RELIEF, _ALL_CHANGED))
        return self.mesh(chunks, terrain=False)

    def mesh_model(self, looks: Array) -> dict[Int3, Mesh]:
        """The tiles of an array that stands alone in the air, by their place in it."""
        padded, width = np.pad(looks, 1), TILE + 2
        places = itertools.product(*(range(0, size, TILE) for size in looks.shape))
        meshes = {
            (x, y, z): self.mesh_alone(padded[x : x + width, y : y + width, z : z + width])
            for x, y, z in places
        }
        return {place: mesh for place, mesh in meshes.items() if mesh.quads}

    def _pack(self, chunk: ChunkCells, terrain: bool, counts: Array) -> bytes:
        level, y0 = chunk.key[0], chunk.key[2] * CHUNK
        cells, traits, quads = self._cells, self._traits, self._quads
        marks = _NO_MARKS if chunk.marks is None else chunk.marks.ravel()
        self.load(chunk.looks)
        count = len(self.visible_quads(terrain and level < OCCLUSION_LEVELS))
        if terrain:
            scratch = (self._planes, self._scratch, self._numbers)
            count = skirt_quads(cells, marks, chunk.relief, y0, traits, *scratch, quads, count)
        vertices = np.empty((count, 4), np.int64)
        pack_vertices(
            quads[:count],
            cells,
            marks,
            self._rows,
            chunk.relief,
            y0,
            VOXEL_M * (1 << level),
            octant_of(chunk.key),
            level < CUTOUT_LEVELS,
            traits,
            counts.reshape(-1),
            self._numbers,
            vertices,
        )
        return vertices.tobytes()
