"""A worker's part in engine/overview: map tiles, the backdrop, and the player's surroundings."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from engine.core.coords import CHUNK, WORLD_HI, Float3, Int3, Key
from engine.core.errors import DamagedRecord, describe_error
from engine.core.voxel import Array
from engine.jobs.messages import Job, Result
from engine.overview import surroundings as nearby
from engine.overview.backdrop import backdrop_vertices
from engine.overview.map_painting import paint_tile
from engine.overview.map_view import TILE_COLUMNS, MapKey
from engine.overview.top_view import Edits, TopView, joined, top_view
from engine.storage.database import Database
from engine.storage.records import unpack_chunk
from engine.terrain.generator import Generator

ChunkBox = tuple[int, Int3, Int3]  # a level, and the corners of a box of its chunks


@dataclass(frozen=True, slots=True)
class OverviewJob(Job):
    pass


@dataclass(frozen=True, slots=True, kw_only=True)
class MapJob(OverviewJob):
    tile: MapKey
    palette_rgb: Array


@dataclass(frozen=True, slots=True, kw_only=True)
class BackdropJob(OverviewJob):
    middle: tuple[int, int]
    view: float  # the view distance, in voxels


@dataclass(frozen=True, slots=True, kw_only=True)
class SurroundingsJob(OverviewJob):
    eye: Float3


@dataclass(slots=True)
class MapResult(Result):
    pixels: Array  # see paint_tile


@dataclass(slots=True)
class BackdropResult(Result):
    vertices: Array  # see backdrop_vertices
    middle: tuple[int, int]


@dataclass(slots=True)
class SurroundingsResult(Result):
    surroundings: nearby.Surroundings


def map_box(tile: MapKey) -> ChunkBox:
    """The chunks that a map tile depends on."""
    level, x, z = tile
    xs, zs = (range(n * TILE_COLUMNS - 1, (n + 1) * TILE_COLUMNS + 1) for n in (x, z))
    return _columns_box(level, xs, zs)


def surroundings_box(eye: Float3) -> ChunkBox:
    return _columns_box(nearby.LEVEL, *nearby.columns_around(eye))


def _columns_box(level: int, xs: range, zs: range) -> ChunkBox:
    top = WORLD_HI[1] // (CHUNK << level) + 1
    return level, (xs.start, -top, zs.start), (xs.stop, top, zs.stop)


class OverviewJobs:
    def __init__(
        self, generator: Generator, database: Database, report: Callable[[str], None]
    ) -> None:
        self._generator, self._database, self._report = generator, database, report
        self._pristine_view = lru_cache(maxsize=160)(self._find_pristine_view)

    def run(self, job: OverviewJob) -> Result:
        match job:
            case MapJob():
                return self.map_tile(job)
            case BackdropJob():
                vertices = backdrop_vertices(self._pristine_view, job.middle, job.view)
                return BackdropResult(vertices, job.middle)
        assert isinstance(job, SurroundingsJob)
        return self._surroundings(job)

    def map_tile(self, job: MapJob) -> MapResult:
        edits = self._edits(job, map_box(job.tile))
        return MapResult(paint_tile(self._generator, job.tile, edits, job.palette_rgb))

    def _surroundings(self, job: SurroundingsJob) -> SurroundingsResult:
        edits = self._edits(job, surroundings_box(job.eye))
        edited = {(x, z) for _, x, _, z in edits.keys}

        def view_of(x: int, z: int) -> TopView:
            if (x, z) in edited:
                return top_view(self._generator, nearby.LEVEL, x, z, edits)
            return self._pristine_view(nearby.LEVEL, x, z)

        xs, zs = nearby.columns_around(job.eye)
        view = joined([[view_of(x, z) for z in zs] for x in xs])
        flocks = nearby.flocks_near(self._pristine_view, job.eye)
        return SurroundingsResult(
            nearby.surroundings(view, job.eye, self._generator.has_sea, flocks)
        )

    def _find_pristine_view(self, level: int, x: int, z: int) -> TopView:
        return top_view(self._generator, level, x, z, Edits())

    def _edits(self, job: Job, box: ChunkBox) -> Edits:
        """The box is as high as the world, so a chunk is read only when it is needed.

        What is damaged is reported, and shown as pristine.
        """
        try:
            saved = self._database.records(*box, headers=True).keys()
        except DamagedRecord as error:
            self._report(describe_error(error))
            saved = {}.keys()
        reverted = {key for key, chunk in job.unsaved.items() if chunk.pristine}
        keys = {key for key in saved | job.unsaved.keys() if type(key[2]) is int} - reverted

        @lru_cache(maxsize=64)
        def read(key: Key) -> Array | None:
            try:
                chunk = job.unsaved.get(key) or unpack_chunk(key, self._database.record(key) or b"")
                return chunk.words(key)
            except DamagedRecord as error:
                self._report(describe_error(error))
                return None

        return Edits(keys, lambda key: read(key) if key in keys else None)
