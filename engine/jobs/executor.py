"""Carries out jobs: generates or loads cells, and meshes them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.content.table import CULLS_SAME, FLAGS, block_table
from engine.core.compiler import Load
from engine.core.coords import (
    PADDED,
    Int3,
    Key,
    TileKey,
    chunk_origin,
    page_chunks,
    shifted,
    tile_chunk,
)
from engine.core.errors import DamagedRecord
from engine.core.marks import CHANGED
from engine.core.terrain_spec import TerrainSpec
from engine.core.voxel import AIR, LANDSCAPED, Array, uniform
from engine.jobs.light_jobs import LightJobs
from engine.jobs.mesh_cache import MeshCache
from engine.jobs.messages import (
    BoundsJob,
    BoundsResult,
    Job,
    LampsJob,
    ModelJob,
    ModelResult,
    PageJob,
    PageResult,
    PieceJob,
    PieceResult,
    Result,
    ShadowsJob,
    SkyJob,
    TileJob,
    TileResult,
    page_box,
    region_box,
    tile_neighbourhood,
)
from engine.jobs.overview_jobs import OverviewJob, OverviewJobs
from engine.jobs.saved_chunks import SavedChunks
from engine.lighting import lamps
from engine.meshing.mesher import ChunkCells, Mesher
from engine.meshing.registry import TerrainMeshers
from engine.physics.looks import MOST_LEVEL, first_chunk, level_for, padded_chunks
from engine.physics.rows import unpack_model
from engine.state.face_looks import face_looks
from engine.state.overlay import lay_edits
from engine.state.pristine import Filling, Pristine
from engine.storage.chunk import Chunk
from engine.storage.codec import encode
from engine.storage.folder import open_database
from engine.terrain.generator import INTERIOR

_RECENT_LEVELS, _RECENT_TILES, _RECENT_QUADS = 3, 300, 8_000
_PIECE_QUADS_A_CHUNK = 600
_ALL_AIR = Chunk(uniform(AIR), pristine=True)


@dataclass(frozen=True)
class WorkerConfig:
    """What a worker is told when it starts."""

    folder: Path
    terrain: TerrainSpec
    mesher: str = "greedy"
    mesh_cache_mb: int = 256
    writes_cache: bool = False  # worth it only for visitors, who need nothing but meshes
    warm_ups: tuple[Load, ...] = ()  # to load kernels while it has no job yet


@dataclass
class _Contents:
    """Octants of a tile, as in TileResult."""

    occupied: int = 0
    edited: int = 0


def _is_landscaping(looks: Array, marks: Array) -> bool:
    """Whether all that edits have added is landscape, which needs no more detail than the rest."""
    added = looks[(marks & CHANGED).view(bool)]
    added = added[added != AIR]
    return bool(len(added) or not looks.any()) and bool((added >> 8 == LANDSCAPED).all())


class JobExecutor:
    def __init__(self, config: WorkerConfig) -> None:
        self._pristine = Pristine(config.terrain)
        self._generator = self._pristine.generator
        self._database = open_database(config.folder, read_only=True)
        self._meshers = TerrainMeshers(block_table(), config.mesher)
        self._cache = MeshCache(
            config.folder, config.mesh_cache_mb, (config.terrain, config.mesher)
        )
        self._light = LightJobs(self._generator, partial(self._saved, counted=False))
        self._overview = OverviewJobs(
            self._generator, self._database, lambda problem: self._problems.append(problem)
        )
        self._writes_cache = config.writes_cache
        self._counters: Counter[str] = Counter()
        self._problems: list[str] = []
        # So that an edit redoes only its own chunks.
        self._recent: dict[tuple[TileKey, Mesher], TileResult] = {}

    def run(self, job: Job) -> Result:
        self._counters, self._problems = Counter(), []
        saved_revision = 0
        with self._database.reading():
            with suppress(DamagedRecord):  # then a visitor may draw a new color too soon
                saved_revision = self._database.revision()
            result = self._result_of(job)
        result.counters, result.problems = dict(self._counters), self._problems
        result.saved_revision = saved_revision
        return result

    def _result_of(self, job: Job) -> Result:
        match job:
            case TileJob():
                return self._tile(job)
            case BoundsJob():
                return self._bounds(job)
            case SkyJob():
                return self._light.sky(job)
            case LampsJob():
                return self._light.lamps(job)
            case ShadowsJob():
                return self._light.shadows(job)
            case OverviewJob():
                return self._overview.run(job)
            case ModelJob():
                return ModelResult(self._meshers.cubes.mesh_model(job.looks))
            case PieceJob():
                return self._piece(job)
            case PageJob():
                return self._page(job)
        raise TypeError(f"no worker can run a {type(job).__name__}")

    def close(self) -> None:
        self._database.close()
        self._cache.close()

    def _tile(self, job: TileJob) -> TileResult:
        level, box = job.key[0], tile_neighbourhood(job.key)
        mesher = self._meshers.at(level, job.surface)
        name = self._cache_name(job, mesher)
        if name and (cached := self._cache.get(name, mesher.layout)) is not None:
            self._counters["meshes from cache"] += 1
            return replace(cached, revision=job.revision)
        edits = self._saved(job, level, *box)
        old = self._recent.pop((job.key, mesher), None)
        kept = ~job.stale & 0xFF if old and old.revision >= job.since else 0
        contents = _Contents(old.occupied & kept, old.edited & kept) if old else _Contents()
        mesh = mesher.mesh(self._chunks_to_mesh(job.key, ~kept, edits, contents))
        if old and kept:
            mesh = mesh.with_octants_of(old.mesh, kept)
        result = TileResult(mesh, contents.occupied, contents.edited, job.revision)
        self._counters["meshes made"] += 1
        if level < _RECENT_LEVELS and mesh.quads < _RECENT_QUADS:
            self._recent[job.key, mesher] = result
            if len(self._recent) > _RECENT_TILES:
                del self._recent[next(iter(self._recent))]
        if name and self._writes_cache and not self._problems:
            self._cache.put(name, result)
        return result

    def _chunks_to_mesh(
        self, tile: TileKey, octants: int, edits: SavedChunks, contents: _Contents
    ) -> Iterator[ChunkCells]:
        """Yields the chunks that may show something, and notes them in `contents`."""
        for octant in (n for n in range(8) if (octants >> n) & 1):
            level, x, _, z = key = tile_chunk(tile, octant)
            natural, lo = self._generator.has_surface(key), shifted(chunk_origin(key), (-1, -1, -1))
            if not (edited_near := edits.any_near(key)) and not natural:
                continue
            if level == 0 and self._has_no_faces(key, edits):
                continue
            looks, hi = self._generate(key), shifted(lo, (PADDED,) * 3)
            laid = lay_edits(level, lo, hi, looks, edits.words, faces=True) if edited_near else None
            if natural or laid:
                contents.occupied |= 1 << octant
                contents.edited |= bool(laid and not _is_landscaping(looks, laid[0])) << octant
                if looks.any():
                    relief = self._generator.relief(level, x, z)
                    faces = face_looks(looks, *laid) if laid and level else None
                    water = self._generator.water(level, x, z)
                    yield ChunkCells(key, looks, relief, laid[0] if laid else None, faces, water)

    def _has_no_faces(self, key: Key, edits: SavedChunks) -> bool:
        if (word := edits.one_voxel_around(key)) is None:
            return False
        return word & 0xFF == AIR or bool(block_table().traits[FLAGS, word & 0xFF] & CULLS_SAME)

    def _cache_name(self, job: TileJob, mesher: Mesher) -> bytes | None:
        if job.unsaved or not (self._writes_cache or self._cache.exists):
            return None
        try:
            headers = self._database.records(job.key[0], *tile_neighbourhood(job.key), headers=True)
        except DamagedRecord:
            return None
        return self._cache.name(job.key, mesher.name, headers)

    def _piece(self, job: PieceJob) -> PieceResult:
        """A large piece is mostly a tree, so it keeps a tree's smooth light."""
        model = unpack_model(job.model)
        for level in range(level_for(model, job.most_chunks), MOST_LEVEL + 1):
            tiles = self._meshers.cubes.mesh_piece(
                padded_chunks(model, level), smooth=len(model) > 100
            )
            if sum(mesh.quads for mesh in tiles.values()) <= _PIECE_QUADS_A_CHUNK * job.most_chunks:
                break
        return PieceResult(tiles, chunk_origin(first_chunk(model)), level, lamps.lamps_of(model))

    def _bounds(self, job: BoundsJob) -> BoundsResult:
        _, x, z = job.key
        edited = np.array(self._database.column_ends(*region_box(x, z)), np.int64).reshape(-1, 4)
        return BoundsResult(self._generator.bounds(x, z), edited)

    def _page(self, job: PageJob) -> PageResult:
        edits, chunks = self._saved(job, 0, *page_box(job.key)), {}
        for key in page_chunks(job.key):
            if edits.words(key) is not None:
                chunks[key] = edits.chunk(key)
            elif self._pristine.filling(key) is Filling.AIR:
                chunks[key] = _ALL_AIR
            else:
                chunks[key] = Chunk(encode(self._generate(key)[INTERIOR]), pristine=True)
        return PageResult(chunks)

    def _generate(self, key: Key) -> Array:
        self._counters["chunks generated"] += 1
        return self._generator.cells(key)

    def _saved(self, job: Job, level: int, lo: Int3, hi: Int3, counted: bool = True) -> SavedChunks:
        saved = SavedChunks(self._database, (level, lo, hi), job.unsaved, self._problems.append)
        self._counters["chunks read"] += len(saved.records) * counted
        return saved
