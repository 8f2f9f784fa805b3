"""A land of river valleys: meadows, forests, highlands, canyons, marshes and snowfields."""

import itertools
import math
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, PADDED, VOXEL_M, Int3, Key, int3, to_voxels
from engine.core.voxel import Array
from engine.terrain import materials as m
from engine.terrain.generator import PADDED_SHAPE, Generator, Sight
from engine.terrain.valleys_v1 import caves, fields, ground, landmarks, scatter
from engine.terrain.valleys_v1.bounds import CHUNK_M, SHRUBS_LEVEL, region_bounds
from engine.terrain.valleys_v1.crowding import MOST_NEIGHBOURS
from engine.terrain.valleys_v1.features import FEATURE_SIZE, rasterize_features
from engine.terrain.valleys_v1.land import Land
from engine.terrain.valleys_v1.models import models
from engine.terrain.valleys_v1.relief import FIELD_COUNT
from engine.terrain.valleys_v1.site import SITE_M
from engine.terrain.valleys_v1.sketch import TOP_LEVEL, Vector
from engine.terrain.valleys_v1.spawn import find_spawn

Square = tuple[float, float, float]  # its west and south sides, and its width, in metres

_MARGIN = 4  # cells by which a finer level's level ground may lie above or below this one's
_UNDERGROWTH_M = (0, 0.2, 0.6, 1.3, 1.3, 2, 2, 3)  # by level: how tall what it leaves out can be


class Column(NamedTuple):
    """All that the chunks above one square of ground have in common."""

    planes: Array
    layers: Array
    features: Array
    surface_chunks: frozenset[int]  # the y of each that may have something to see
    ceiling: int
    ground_ceiling: int  # a cell over the ground, its plants and its water
    has_rivers: bool  # or lakes, or marsh pools


class Valleys(Generator):
    name, version = "valleys", 1
    summary = "Rivers, forests, canyons and snowfields, with caves and ruins"
    has_sea, has_rivers, strata = True, True, ground.MEAN_STRATA
    ground_materials = (
        *range(m.GRASS, m.MOSS + 1),
        *range(m.MEADOW, m.DRIPSTONE),
        *(m.LOG, m.BARK, m.BIRCH_BARK, m.PINE_BARK, m.TOADSTOOL),
    )

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.land = Land(seed)
        self.site = lru_cache(maxsize=32)(partial(landmarks.make_site, self.land))
        self._site_arrays = lru_cache(maxsize=160)(self._find_site_arrays)
        self._column = lru_cache(maxsize=192)(self._survey)
        self._scratch, self._here = fields.scratch_space(), np.zeros(FIELD_COUNT)
        self._walls = np.zeros((MOST_NEIGHBOURS, 2))
        self._placed = scatter.new_placement_cache()
        self._placements = np.zeros((scatter.MOST_PLACEMENTS, scatter.PLACEMENT_SIZE))
        self._features = np.zeros((scatter.MOST_FEATURES, FEATURE_SIZE))

    def cells(self, chunk: Key) -> Array:
        level, x, y, z = chunk
        column, y0 = self._column(level, x, z), y * CHUNK - 1
        cells = np.zeros(PADDED_SHAPE, np.uint16)
        if y0 < column.ground_ceiling:
            ground.fill_ground(level, y0, column.layers, cells)
        if len(column.features):
            rasterize_features(level, x * CHUNK - 1, y0, z * CHUNK - 1, column.features, cells)
        return cells

    def has_surface(self, chunk: Key) -> bool:
        level, x, y, z = chunk
        return y in self._column(level, x, z).surface_chunks

    def relief(self, level: int, x: int, z: int) -> Array:
        return self._column(level, x, z).planes[:3]

    def water(self, level: int, x: int, z: int) -> Array | None:
        column = self._column(level, x, z)
        return column.planes[3:] if column.has_rivers else None

    def skins(self, level: int, x: int, z: int) -> Array:
        return self._column(level, x, z).layers[ground.SKIN]

    def ceiling(self, level: int, x: int, z: int) -> int:
        return self._column(level, x, z).ceiling

    def bounds(self, x: int, z: int) -> Array:
        width = CHUNK * CHUNK_M
        square = x * width - 0.5, z * width - 0.5, width + 1
        rivers, (rows, clearings) = self.land.rivers_near(*square[:2]), self._sites_in(square, 0)
        placements = self._place(SHRUBS_LEVEL, square, rivers, clearings)
        return region_bounds(x, z, self.land.perm, rivers, rows, placements, models().extents)

    def glowing_boxes(self, lo: Int3, hi: Int3) -> list[tuple[Int3, Int3]]:
        square = lo[0] * VOXEL_M, lo[2] * VOXEL_M, max(hi[0] - lo[0], hi[2] - lo[2]) * VOXEL_M
        cubes = [
            light for place in _sites_under(square) for light in self.site(*place, True).lights
        ]
        return [(_voxel(middle, -half), _voxel(middle, half + VOXEL_M)) for middle, half in cubes]

    def sights(self, x: int, z: int, width: int) -> list[Sight]:
        sites = [
            self.site(i, k) for i, k in _sites_under((x * VOXEL_M, z * VOXEL_M, width * VOXEL_M))
        ]
        found = [Sight(_voxel(site.landmark[1], 0), False) for site in sites if site.landmark]
        return found + [Sight(_voxel(site.entrance, 0), True) for site in sites if site.entrance]

    def load_feature_kernels(self) -> None:
        rasterize_features(0, 0, 0, 0, self._features[:0], np.zeros(PADDED_SHAPE, np.uint16))

    def spawn(self) -> tuple[Int3, float]:
        return find_spawn(self.land, self.site, self._is_clear)

    def _is_clear(self, x: float, z: float) -> bool:
        """Whether no tree, boulder, bush or cave is within a step or two."""
        square = x - 1.5, z - 1.5, 3.0
        rivers, (rows, clearings) = self.land.rivers_near(x, z), self._sites_in(square, 0)
        surface = np.zeros(scatter.SURFACE_CHUNKS, bool)
        built = scatter.add_features(0, square, rows, surface, self._features, 0)
        return not (built or len(self._place(SHRUBS_LEVEL, square, rivers, clearings)))

    def _find_site_arrays(self, i: int, k: int, furnished: bool) -> tuple[Array, Array]:
        site = self.site(i, k, furnished)
        return site.features(), np.array(site.clearings, float).reshape(-1, 4)

    def _sites_in(self, square: Square, level: int) -> tuple[Array, Array]:
        """The features and the clearings of the sites that a square touches."""
        furnished = level <= caves.FURNISHED_LEVEL
        found = [self._site_arrays(i, k, furnished) for i, k in _sites_under(square)]
        if len(found) == 1:
            return found[0]
        rows, clearings = zip(*found, strict=True)
        return np.concatenate(rows), np.concatenate(clearings)

    def _place(self, level: int, square: Square, rivers: Array, clearings: Array) -> Array:
        count = scatter.place_models(
            level, square, self.land.perm, rivers, clearings, models().extents,
            self._placed, self._here, self._placements,
        )  # fmt: skip
        return self._placements[:count]

    def _add_models(
        self,
        level: int,
        square: Square,
        placements: Array,
        rivers: Array,
        surface: Array,
        count: int,
    ) -> int:
        return scatter.add_models(
            level, square, placements, tuple(models()), self.land.perm, rivers,
            self._here, self._walls, surface, self._features, count,
        )  # fmt: skip

    def _survey(self, level: int, x: int, z: int) -> Column:
        cell_m, x0, z0, perm = VOXEL_M * (1 << level), x * CHUNK - 1, z * CHUNK - 1, self.land.perm
        # A cube of leaves is sampled at its middle, which may lie just outside the padded column.
        square = (x0 - 3) * cell_m, (z0 - 3) * cell_m, (PADDED + 6) * cell_m
        rivers = self.land.rivers_near((x0 + PADDED / 2) * cell_m, (z0 + PADDED / 2) * cell_m)
        surface, count = np.zeros(scatter.SURFACE_CHUNKS, bool), 0
        clearings = np.zeros((0, 4))
        if level <= TOP_LEVEL:
            rows, clearings = self._sites_in(square, level)
            count = scatter.add_features(level, square, rows, surface, self._features, 0)
        if level < ground.CANOPY_LEVEL:
            placements = self._place(level, square, rivers, clearings)
            count = self._add_models(level, square, placements, rivers, surface, count)
        layers = np.empty((ground.LAYER_COUNT, PADDED, PADDED), np.int32)
        planes = np.empty((6, PADDED, PADDED))
        fields.sample_fields(level, x, z, perm, rivers, *self._scratch)
        ground.lay_ground(level, x0, z0, perm, self._scratch[-1], clearings, layers, planes)
        return _column(level, planes, layers, self._features[:count].copy(), surface)


def _voxel(point: Vector, more: float) -> Int3:
    return int3(to_voxels((point.x + more, point.y + more, point.z + more)))


def _sites_under(square: Square) -> list[tuple[int, int]]:
    west, south, width = square
    along_x, along_z = (
        range(int(low // SITE_M), int((low + width) // SITE_M) + 1) for low in (west, south)
    )
    return list(itertools.product(along_x, along_z))


def _column(level: int, planes: Array, layers: Array, features: Array, marked: Array) -> Column:
    """`marked` has the chunks that features reach."""
    cell_m, tops = VOXEL_M * (1 << level), layers.reshape(len(layers), -1).max(axis=1).tolist()
    lowest, highest = planes[0].min().item(), tops[ground.GROWTH_TOP]
    margin = _MARGIN + 0.25 * (planes[0].max().item() - lowest) * (level > 0)
    if level < ground.CANOPY_LEVEL:
        below, above = tops[ground.UNDERCUT] / 16 * cell_m, _UNDERGROWTH_M[level]
    elif level <= TOP_LEVEL:
        below, above = 0, scatter.TALLEST_TREE_M
    else:
        below, above = caves.DEEPEST_M, landmarks.TALLEST_M
    first, last = (
        (lowest - margin - below / cell_m) // CHUNK,
        (highest + margin / 2 + above / cell_m) // CHUNK,
    )
    chunks = set(range(int(first), int(last) + 1))
    has_rivers = False
    if tops[ground.WATER_TOP] > ground.NO_WATER:
        has_rivers = bool(planes[3].max() > 0 or planes[4:].any())
        wet = layers[ground.WATER_TOP][layers[ground.WATER_TOP] > ground.NO_WATER]
        chunks.update(
            range((wet.min().item() - 2) // CHUNK, (tops[ground.WATER_TOP] + 1) // CHUNK + 1)
        )
    elif lowest < margin:
        chunks.add(-1)  # the sea may show at a finer level
    base = math.floor(last) + 96 - scatter.SURFACE_CHUNKS  # nothing stands higher over the ground
    chunks.update(
        base + (n - base) % scatter.SURFACE_CHUNKS for n in np.flatnonzero(marked).tolist()
    )
    ground_ceiling = max(highest, tops[ground.WATER_TOP])
    return Column(
        planes, layers, features, frozenset(chunks), max(chunks) + 1, ground_ceiling, has_rivers
    )
