"""What every mesher offers. A new one subclasses `Mesher` and is listed in registry.py."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar, NamedTuple

import numpy as np

from engine.content.table import BlockTable
from engine.core.coords import (
    CHUNK,
    TILE,
    Int3,
    Key,
    TileKey,
    chunk_origin,
    octant_of,
    tile_chunk,
    tile_of,
)
from engine.core.faces import FaceLooks
from engine.core.marks import CHANGED
from engine.core.voxel import Array
from engine.meshing.currents import mark_currents, split_by_current
from engine.meshing.layouts import VertexLayout
from engine.meshing.mesh import Mesh


class ChunkCells(NamedTuple):
    """What a mesher is given of one chunk. P is 32 cells, and its padding at both ends."""

    key: Key
    looks: Array  # uint16 [P, P, P]
    relief: Array  # float64 [3, P, P]: see Generator.relief
    marks: Array | None = None  # uint8 [P, P, P]: see engine.core.marks. None if nothing is edited
    faces: FaceLooks | None = None  # None if every face has the look of its cell
    water: Array | None = None  # float64 [3, P, P]: see Generator.water


class Mesher(ABC):
    """An instance keeps scratch space, so it serves one thread at a time."""

    name: ClassVar[str]  # in settings.toml
    padding: ClassVar[int]  # how many cells beyond each face of a chunk it reads
    layout: ClassVar[VertexLayout]
    sloping_water_from: ClassVar[float] = math.inf  # the first level whose rivers have no steps

    def __init__(self, table: BlockTable) -> None:
        self.table = table
        self._width = width = CHUNK + 2 * self.padding
        self._no_relief = np.zeros((3, width, width))
        self._far_below = np.full((3, width, width), -1e6)
        self._all_changed = np.full((width,) * 3, CHANGED, np.uint8)

    @abstractmethod
    def mesh_chunk(self, chunk: ChunkCells, terrain: bool, counts: Array) -> bytes:
        """The vertices of one chunk, placed within its tile.

        `counts` is int32 [pass, group] and zero, and receives the number of quads in each group.
        """

    def mesh(self, chunks: Iterable[ChunkCells], terrain: bool = True) -> Mesh:
        """The mesh of a tile, from any of its chunks in the order of their octants.

        Only `terrain` has neighbours of other levels, and ambient occlusion.
        """
        counts, parts = np.zeros(self.layout.counts_shape, np.int32), []
        for chunk in chunks:
            if chunk.looks.shape != (self._width,) * 3:
                raise ValueError(f"the {self.name} mesher needs chunks padded by {self.padding}")
            mesh_chunk = self.mesh_chunk if chunk.water is None else self._mesh_with_currents
            parts.append(mesh_chunk(chunk, terrain, counts[octant_of(chunk.key)]))
        return Mesh.of(b"".join(parts), counts, self.layout)

    def _mesh_with_currents(self, chunk: ChunkCells, terrain: bool, counts: Array) -> bytes:
        first_cell, looks = chunk_origin(chunk.key), chunk.looks.copy()
        sloping = chunk.key[0] >= self.sloping_water_from
        split_by_current(chunk.water, first_cell[1], self.table.water, sloping, looks)
        made = self.mesh_chunk(chunk._replace(looks=looks), terrain, counts)
        vertices = np.frombuffer(made, np.uint8).reshape(-1, self.layout.vertex_bytes).copy()
        mark_currents(chunk.water, first_cell, sloping, vertices)
        return vertices.tobytes()

    def mesh_block(self, padded: Array) -> Mesh:
        """The mesh of uint16 looks that are not terrain: up to a tile of them, and the padding."""
        width, chunks = self._width, []
        padded = np.pad(padded, [(0, CHUNK + width - size) for size in padded.shape])
        for octant in range(8):
            i, j, k = chunk_origin(key := tile_chunk(TileKey((0, 0, 0, 0)), octant))
            if (cells := padded[i : i + width, j : j + width, k : k + width]).any():
                chunks.append(ChunkCells(key, cells, self._no_relief, self._all_changed))
        return self.mesh(chunks, terrain=False)

    def mesh_piece(
        self, chunks: Iterable[tuple[Key, Array, FaceLooks | None]], smooth: bool
    ) -> dict[Int3, Mesh]:
        """The meshes of padded chunks that are not terrain, by each tile's first cell."""
        tiles: dict[TileKey, list[ChunkCells]] = {}
        for key, looks, faces in chunks:  # they come in order, so each tile's octants do too
            cells = ChunkCells(
                key, looks, self._far_below, None if smooth else self._all_changed, faces
            )
            tiles.setdefault(tile_of(key), []).append(cells)
        meshes = {
            chunk_origin(tile_chunk(tile, 0)): self.mesh(cells, terrain=False)
            for tile, cells in tiles.items()
        }
        return {place: mesh for place, mesh in meshes.items() if mesh.quads}

    def mesh_model(self, looks: Array) -> dict[Int3, Mesh]:
        """The meshes of uint16 looks with air all round, by where each tile starts in the array."""
        padded, width = np.pad(looks, self.padding), TILE + 2 * self.padding
        places = itertools.product(*(range(0, size, TILE) for size in looks.shape))
        meshes = {
            (x, y, z): self.mesh_block(padded[x : x + width, y : y + width, z : z + width])
            for x, y, z in places
        }
        return {place: mesh for place, mesh in meshes.items() if mesh.quads}
