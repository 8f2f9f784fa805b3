"""The world as the terrain brushes read it."""

import math
from collections import defaultdict
from functools import cache

import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.table import block_table
from engine.core.coords import CHUNK, VOXELS_PER_M, WORLD_HI, Key
from engine.core.parallel import parallel_map
from engine.core.voxel import LANDSCAPED, Array, materials
from engine.landscaping.columns import (
    BUILD,
    GROWTH,
    NO_GROUND,
    ROCK,
    TOP,
    TOP_LOOK,
    UNDERGROWTH,
    find_ground,
    kinds_by_material,
)
from engine.landscaping.fields import ease, interpolate
from engine.state.halves import scratch
from engine.state.pyramid import MATTER
from engine.state.world_state import WorldState
from engine.storage.chunk import PRISTINE, Chunk
from engine.terrain.generator import INTERIOR
from engine.terrain.materials import GRAVEL

Square = tuple[int, int]  # the x and z of a column of chunks
ON_THE_MAP = (slice(1, -1),) * 2  # of a field over a padded column

_SKY = WORLD_HI[1] // CHUNK
_TALLEST_BOULDER = UNDERGROWTH + 30
_DEEPEST_CHUNKS = 3  # under the generated ground, where the mouth of a cave may be
# A build that is no farther than this under or over the ground keeps a brush from moving it.
_BUILDS_BELOW, _BUILDS_ABOVE = VOXELS_PER_M, 8 * VOXELS_PER_M


class Column:
    """A column of chunks, with its survey: see columns.py."""

    def __init__(self, state: WorldState, square: Square, edited: dict[int, Chunk]) -> None:
        """`edited` are its edited chunks, by y."""
        self.square, self._state, self._edited = square, state, edited
        self._generated: dict[int, Array] = {}
        generator, (x, z) = state.generator, square
        relief = generator.relief(0, x, z)[0]
        lowest, highest = math.floor(relief.min()) // CHUNK, math.ceil(relief.max())
        first = (highest + _TALLEST_BOULDER) // CHUNK
        heights = {*range(lowest - _DEEPEST_CHUNKS, first + 1), *edited, *(y - 1 for y in edited)}
        self.survey = survey = np.full((4, CHUNK, CHUNK), NO_GROUND, np.int32)
        kinds = kinds_by_material()
        for y in sorted(heights, reverse=True):
            if y in edited or y <= highest // CHUNK or generator.has_surface((0, x, y, z)):
                generated = self.load(y, scratch.voxels)
                if not find_ground(scratch.voxels, generated, kinds, y * CHUNK, survey):
                    break
        if first not in edited:  # a crag that goes on up is no ground to reshape
            survey[TOP, survey[TOP] == (first + 1) * CHUNK] = NO_GROUND

    def key(self, y: int) -> Key:
        return 0, self.square[0], y, self.square[1]

    def chunk(self, y: int) -> Chunk:
        return self._edited.get(y, PRISTINE)

    def load(self, y: int, voxels: Array) -> Array:
        """Write a chunk into an array. Returns its padded looks as they were generated."""
        if (generated := self._generated.get(y)) is None:
            generated = self._generated[y] = self._state.pristine.generate(self.key(y))
        if (chunk := self.chunk(y)).pristine:
            voxels[...] = generated[INTERIOR]
        elif not np.may_share_memory(words := chunk.words(self.key(y), voxels), voxels):
            voxels[...] = words
        return generated


class Land:
    """Heights and builds, cached for the length of one write. Any of its threads may ask."""

    def __init__(self, state: WorldState) -> None:
        self.state = state
        self._surveys: dict[Square, Array] = {}
        self._builds: dict[tuple[int, int, int], Array] = {}

    def columns(self, squares: list[Square]) -> list[Column]:
        """They must lie close together."""
        edited = self.edited(0, squares)
        return [Column(self.state, square, edited[square]) for square in squares]

    def edited(self, level: int, squares: list[Square]) -> dict[Square, dict[int, Chunk]]:
        """The edited chunks of some columns, by y."""
        xs, zs = zip(*squares, strict=True)
        box = (min(xs), -_SKY, min(zs)), (max(xs) + 1, _SKY, max(zs) + 1)
        keys = [key for key in self.state.edited_chunks(level, *box) if key[1::2] in squares]
        found: dict[Square, dict[int, Chunk]] = defaultdict(dict)
        for (_, x, y, z), chunk in self.state.chunks.read(keys).items():
            if not chunk.pristine:
                found[x, z][y] = chunk
        return found

    def survey(self, square: Square) -> Array:
        if square not in self._surveys:
            self._surveys[square] = self.columns([square])[0].survey
        return self._surveys[square]

    def survey_at(self, x: int, z: int) -> list[int]:
        """The planes of the survey, at one column of voxels."""
        return self.survey((x // CHUNK, z // CHUNK))[:, x % CHUNK, z % CHUNK].tolist()

    def height(self, x: int, z: int) -> int | None:
        """The y just above the topmost ground, if there is any."""
        top = self.survey_at(x, z)[TOP]
        return None if top == NO_GROUND else top

    def is_paved(self, x: int, z: int) -> bool:
        """Whether a path, or paint other than turf, has been laid there."""
        look = self.survey_at(x, z)[TOP_LOOK]
        block = block_table().by_material[look & 0xFF]
        return look >> 8 == LANDSCAPED and (block.land == "none" or block.id == GRAVEL)

    def mean_heights(self, level: int, lo: Square, hi: Square) -> Array:
        """The ground's height over each cell of a level, up to 5, in a box of level-0 columns.

        From level 3 up, columns that have no edits are taken from the generator's relief.
        """
        cells, cell = CHUNK >> level, 1 << level
        heights = np.empty(((hi[0] - lo[0]) * cells, (hi[1] - lo[1]) * cells))
        box = (lo[0], -_SKY, lo[1]), (hi[0], _SKY, hi[1])
        edited = {key[1::2] for key in self.state.edited_chunks(0, *box)}

        def fill_row(x: int) -> None:
            for z in range(lo[1], hi[1]):
                relief = self.state.generator.relief(level, x >> level, z >> level)[0]
                part = cell * relief[1 + x % cell * cells :, 1 + z % cell * cells :][:cells, :cells]
                if level < 3 or (x, z) in edited:
                    tops = self.survey((x, z))[TOP].reshape(cells, cell, cells, cell)
                    part = np.where(
                        tops.min(axis=(1, 3)) == NO_GROUND, part, tops.mean(axis=(1, 3))
                    )
                heights[(x - lo[0]) * cells :, (z - lo[1]) * cells :][:cells, :cells] = part

        parallel_map(fill_row, range(lo[0], hi[0]))
        return heights

    def freedom(self, x: Array, z: Array, height: int, margin: int) -> Array | float:
        """How far the ground may move at each x and z: 0 at a build, and 1 from `margin` away.

        `height` is about where the brush works. The coarse levels must be current.
        """
        level = min(max(margin.bit_length() - 3, 1), 3)
        cell, reach = 1 << level, (margin >> level) + 2
        (west, east), (south, north) = (
            (int(axis.min()) // cell - reach - 1, int(axis.max()) // cell + reach + 2)
            for axis in (x, z)
        )
        built = np.block(
            [
                [self._built(level, i, k, height) for k in range(south >> 5, (north >> 5) + 1)]
                for i in range(west >> 5, (east >> 5) + 1)
            ]
        )[west % CHUNK :, south % CHUNK :][: east - west, : north - south]
        if not built.any():
            return 1.0
        away = np.where(built, 0, np.float32(reach * reach))
        for _ in range(2):  # the squared distance to the nearest build, an axis at a time
            steps = np.subtract.outer(*[np.arange(len(away), dtype=np.float32)] * 2) ** 2
            away = (away[None] + steps[..., None]).min(axis=1).T
        free = ease((np.sqrt(away) - 1.5) / (reach - 1.5))
        return interpolate(free, x / cell - 0.5 - west, z / cell - 0.5 - south)

    def _built(self, level: int, x: int, z: int, height: int) -> Array:
        """bool [32, 32]: the cells of a coarse column that have a build near the ground."""
        if (built := self._builds.get((level, x, z))) is not None:
            return built
        built = np.zeros((CHUNK, CHUNK), bool)
        for y, chunk in self.edited(level, [(x, z)])[x, z].items():
            summary = chunk.words((level, x, y, z), scratch.summary)
            builds = _is_build().take(summary[MATTER].astype(np.uint16))
            if builds.any():
                ground = self.state.generator.relief(level, x, z)[0][ON_THE_MAP] * (1 << level)
                heights = (y * CHUNK + np.arange(CHUNK))[:, None] << level
                builds &= heights >= np.minimum(ground, height)[:, None] - _BUILDS_BELOW
                builds &= heights <= np.maximum(ground, height)[:, None] + _BUILDS_ABOVE
                built |= builds.any(axis=1)
        self._builds[level, x, z] = built
        return built


@cache
def _is_build() -> Array:
    """bool [look]: whether a voxel that differs from the generated land counts as built."""
    looks = np.arange(1 << 16)
    landscaped = (looks >> 8 == LANDSCAPED) & (materials(looks) < NAMED_MATERIALS)
    return np.isin(kinds_by_material()[materials(looks)], (GROWTH, BUILD, ROCK)) & ~landscaped
