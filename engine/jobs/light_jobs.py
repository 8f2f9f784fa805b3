"""A worker's part in light: boxes of sky light, finding lamps, and casting their shadows."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from engine.core.boxes import union
from engine.core.coords import CHUNK, Int3, Key, int3, shifted
from engine.core.voxel import Array, materials
from engine.jobs.messages import (
    Job,
    LampsJob,
    LampsResult,
    ShadowsJob,
    ShadowsResult,
    SkyJob,
    SkyResult,
    chunks_within,
)
from engine.jobs.saved_chunks import SavedChunks
from engine.lighting import lamps, shadows, sky
from engine.terrain.generator import INTERIOR, Generator

_MOST_KEPT_BITS = 4096  # chunks, of 4 KB each


class LightJobs:
    def __init__(
        self, generator: Generator, saved: Callable[[Job, int, Int3, Int3], SavedChunks]
    ) -> None:
        self._generator, self._saved = generator, saved
        # An edit or a step needs the same terrain again.
        self._materials = lru_cache(maxsize=192)(self._generate_materials)
        self._ground_bits = lru_cache(maxsize=1024)(self._generate_ground_bits)
        self._edited_bits: dict[bytes, Array | None] = {}  # by `SavedChunks.identity`

    def sky(self, job: SkyJob) -> SkyResult:
        boxes, outer = [], job.outer
        for level, corner in job.places:
            edited = self._saved(job, level, *sky.chunk_box(corner)).words
            outer = sky.compute_box(
                self._generator, self._materials, edited, (level, corner), outer
            )
            boxes.append(outer)
        return SkyResult(boxes)

    def lamps(self, job: LampsJob) -> LampsResult:
        result = LampsResult({}, [])
        for key in job.chunks:
            summary = self._saved(job, key[0], key[1:], shifted(key[1:], (1, 1, 1))).words(key)
            if key[0] == lamps.SECTOR_LEVEL:
                result.sectors[key] = self._lamps_in_sector(job, key, summary)
            elif summary is not None:
                result.to_search += lamps.glowing_chunks(key, summary)
            if key[0] == lamps.MIDDLE_SEARCH_LEVEL:
                result.to_search += lamps.generated_sectors(self._generator, key)
        return result

    def shadows(self, job: ShadowsJob) -> ShadowsResult:
        result = ShadowsResult([], [])
        for group in job.groups:
            chunks = chunks_within(group)
            saved = self._saved(job, 0, *chunks)
            edited = {key: self._bits_of(saved, key) for key in saved.keys}
            blockers = shadows.gather(chunks, edited, self._ground_bits)
            for each in group:
                cast = [shadows.cast(blockers, *each[:3], size) for size in each.sizes]
                result.maps.append([values for values, _ in cast])
                result.boxes.append(cast[-1][1])
        return result

    def _lamps_in_sector(self, job: LampsJob, sector: Key, summary: Array | None) -> Array:
        built = None if summary is None else lamps.glowing_box(sector, summary)
        generated = lamps.generated_sectors(self._generator, sector).get(sector)
        if not (box := union(*built, *generated) if built and generated else built or generated):
            return lamps.NO_LAMPS
        chunks = int3(n // CHUNK for n in box[0]), int3(-(-n // CHUNK) for n in box[1])
        saved = self._saved(job, 0, *chunks)

        def voxels_of(key: Key) -> Array | None:
            edited = saved.words(key)
            return self._generator.cells(key)[INTERIOR] if edited is None and generated else edited

        return lamps.lamps_in(*box, voxels_of)

    def _bits_of(self, saved: SavedChunks, key: Key) -> Array | None:
        name = saved.identity(key)
        if name not in self._edited_bits:
            if len(self._edited_bits) >= _MOST_KEPT_BITS:
                del self._edited_bits[next(iter(self._edited_bits))]
            voxels = saved.words_once(key)
            self._edited_bits[name] = None if voxels is None else shadows.edited_bits(voxels)
        return self._edited_bits[name]

    def _generated(self, key: Key) -> Array | None:
        level, x, y, z = key
        return self._generator.cells(key) if y < self._generator.ceiling(level, x, z) else None

    def _generate_materials(self, key: Key) -> Array | None:
        looks = self._generated(key)
        return None if looks is None else materials(looks[INTERIOR]).astype(np.uint8)

    def _generate_ground_bits(self, key: Key) -> Array | None:
        looks = self._generated(key)
        return None if looks is None else shadows.ground_bits(looks)
