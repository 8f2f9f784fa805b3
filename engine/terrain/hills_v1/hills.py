"""The landscape: sea, meadows, woods, cliffs, mountains and caves."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from engine.core.coords import CHUNK, PADDED, VOXEL_M, Int3, Key
from engine.core.voxel import Array
from engine.terrain import materials
from engine.terrain.generator import PADDED_SHAPE, Generator
from engine.terrain.hills_v1 import caves, ground, scatter
from engine.terrain.hills_v1.bounds import CHUNK_M, FINE_CELL_M, region_bounds
from engine.terrain.hills_v1.features import FEATURE_SIZE, rasterize_features
from engine.terrain.hills_v1.spawn import find_spawn
from engine.terrain.noise import permutation

_MARGIN = 5  # cells by which a finer level's ground may lie above or below this one's


@dataclass(frozen=True)
class Column:
    """All that the chunks above one square of ground have in common."""

    level: int
    relief: Array
    layers: Array
    features: Array

    @cached_property
    def surface_chunks(self) -> frozenset[int]:
        """The y of each chunk that may have something to see."""
        cell_m, heights = VOXEL_M * (1 << self.level), self.relief[ground.HEIGHT]
        below, above = 0.0, ground.TALLEST_PLANT * VOXEL_M
        if self.level >= ground.CANOPY_LEVEL:
            below, above = caves.DEEPEST_M, scatter.TALLEST_TREE_M
        lowest, highest = heights.min(), heights.max()
        spans = {(lowest - _MARGIN - below / cell_m, highest + _MARGIN / 2 + above / cell_m)}
        if lowest < _MARGIN:
            spans.add((-1, -1))  # the surface of the sea
        chunks = {y for a, b in spans for y in range(int(a // CHUNK), math.floor(b / CHUNK) + 1)}
        if len(self.features):
            chunks |= _chunks_reached(self.features, cell_m)
        return frozenset(chunks)


class Hills(Generator):
    name, version = "hills", 1
    summary = "Meadows, woods and mountains by the sea"
    has_sea, strata = True, ground.MEAN_STRATA
    ground_materials = (*range(materials.GRASS, materials.MOSS + 1), materials.LOG, materials.BIRCH)

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self._perm = permutation(seed)
        self.caves = caves.Caves(seed, self._perm)
        self._lattice = np.zeros((ground.FIELD_COUNT, ground.LATTICE_SIZE, ground.LATTICE_SIZE))
        self._fields = np.empty((ground.FIELD_COUNT, PADDED, PADDED))
        self._nodes = ground.new_node_cache()
        self._features = np.zeros((scatter.MOST_FEATURES, FEATURE_SIZE))
        self._column = lru_cache(maxsize=256)(self._survey)

    def cells(self, chunk: Key) -> Array:
        level, x, y, z = chunk
        column = self._column(level, x, z)
        cells = np.zeros(PADDED_SHAPE, np.uint16)
        # The padding reaches one cell into the chunk below, so the ceiling's own chunk is drawn
        # too.
        if (y - 1) * CHUNK < column.relief.item(0) or y <= self.ceiling(level, x, z):
            ground.fill_ground(level, y * CHUNK - 1, column.layers, cells)
            if len(column.features):
                rasterize_features(
                    level, x * CHUNK - 1, y * CHUNK - 1, z * CHUNK - 1, column.features, cells
                )
        return cells

    def has_surface(self, chunk: Key) -> bool:
        level, x, y, z = chunk
        return y in self._column(level, x, z).surface_chunks

    def relief(self, level: int, x: int, z: int) -> Array:
        return self._column(level, x, z).relief

    def skins(self, level: int, x: int, z: int) -> Array:
        return self._column(level, x, z).layers[ground.SKIN]

    def ceiling(self, level: int, x: int, z: int) -> int:
        return max(self._column(level, x, z).surface_chunks) + 1

    def bounds(self, x: int, z: int) -> Array:
        width_m = CHUNK * CHUNK_M
        x_m, z_m = x * width_m - FINE_CELL_M, z * width_m - FINE_CELL_M
        _, features = self._features_in(x_m, z_m, width_m + 2 * FINE_CELL_M, FINE_CELL_M)
        return region_bounds(x, z, self._perm, features)

    def load_feature_kernels(self) -> None:
        rasterize_features(0, 0, 0, 0, self._features[:0], np.zeros(PADDED_SHAPE, np.uint16))
        _chunks_reached(self._features[:0], 1.0)

    def spawn(self) -> tuple[Int3, float]:
        return find_spawn(self._perm, self._is_clear)

    def _is_clear(self, x_m: float, z_m: float) -> bool:
        """Whether no tree, boulder or cave is within a few steps."""
        return not len(self._features_in(x_m - 4, z_m - 4, 8.0, 0.16)[1])

    def _features_in(
        self, x_m: float, z_m: float, width_m: float, cell_m: float
    ) -> tuple[Array, ...]:
        """The tubes of caves near a square of land, and all the features to draw into it."""
        tubes = self.caves.near(x_m, z_m, width_m, scatter.TREE_REACH_M * 2 + 3)
        within = self.caves.near(x_m, z_m, width_m, 0) if len(tubes) else tubes
        self._features[: len(within)] = within
        count = np.array([len(within)])
        scatter.scatter(x_m, z_m, width_m, cell_m, self._perm, tubes, self._features, count)
        return within, self._features[: count[0]].copy()

    def _survey(self, level: int, x: int, z: int) -> Column:
        cell_m, x0, z0 = VOXEL_M * (1 << level), x * CHUNK - 1, z * CHUNK - 1
        tubes = features = self._features[:0]
        if level < ground.CANOPY_LEVEL:
            # A leaf clump is sampled at its middle, which may lie just outside the padded column.
            square_m = (x0 - 2) * cell_m, (z0 - 2) * cell_m, (PADDED + 4) * cell_m
            tubes, features = self._features_in(*square_m, cell_m)
        fields, layers = self._fields, np.empty((ground.LAYER_COUNT, PADDED, PADDED), np.int32)
        ground.sample_fields(level, x, z, self._perm, self._nodes, self._lattice, fields)
        ground.lay_ground(level, x0, z0, self._perm, fields, tubes, layers)
        return Column(level, fields[:3].copy(), layers, features)


def _chunks_reached(features: Array, cell_m: float) -> set[int]:
    extents = np.empty((len(features), 2))
    scatter.vertical_extents(features, extents)
    spans = ((extents / cell_m + (-3, 3)) // CHUNK).astype(int).tolist()
    return {y for a, b in set(map(tuple, spans)) for y in range(a, b + 1)}
