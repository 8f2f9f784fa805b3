"""Voxels scattered through a space that may be far too large to hold as one array."""

import itertools
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from engine.core.boxes import grid, size_of
from engine.core.coords import CHUNK, Int3, Key, chunks_in, int3, shifted, split_box
from engine.core.errors import Refusal
from engine.core.voxel import CHUNK_SHAPE, Array
from engine.editing.modes import Colored, Reader
from engine.editing.shapes import Shape

MOST_CHUNKS = 2**17


class SparseModel:
    """Color numbers, 1 to 255, kept in cubes of 32 at three bytes a voxel. 0 is empty."""

    def __init__(self) -> None:
        self.colors_used = np.zeros(256, bool)
        self._chunks: dict[Key, list[tuple[bytes, bytes]]] = {}
        self._lo, self._hi = np.full(3, 2**62), np.full(3, -(2**62))
        self._dense = lru_cache(maxsize=64)(self._unpack)

    def __bool__(self) -> bool:
        return bool(self._chunks)

    def bounds(self) -> tuple[Int3, Int3]:
        return int3(self._lo.tolist()), int3(self._hi.tolist())

    def chunk_boxes(self) -> Iterable[tuple[Int3, Int3]]:
        for _, x, y, z in self._chunks:
            yield (lo := (x * CHUNK, y * CHUNK, z * CHUNK)), shifted(lo, CHUNK_SHAPE)

    def add(self, points: Array, colors: Array) -> None:
        """`points` is [3, n], all within 256 of each other. Later voxels replace earlier ones."""
        if not len(colors):
            return
        lo, hi = points.min(axis=1), points.max(axis=1) + 1
        self._lo, self._hi = np.minimum(self._lo, lo), np.maximum(self._hi, hi)
        self.colors_used[colors] = True
        first = lo // CHUNK
        x, y, z = (points - first[:, None] * CHUNK).astype(np.uint16)
        chunk = ((x // CHUNK) << 8) | ((y // CHUNK) << 4) | (z // CHUNK)
        order = chunk.argsort(kind="stable")
        places = (((x % CHUNK) << 10) | ((y % CHUNK) << 5) | (z % CHUNK))[order]
        chunk, colors = chunk[order], colors[order]
        starts = [0, *(np.flatnonzero(chunk[1:] != chunk[:-1]) + 1).tolist(), len(chunk)]
        for start, end in itertools.pairwise(starts):
            n = int(chunk[start])
            key = (0, *shifted(int3(first.tolist()), (n >> 8, (n >> 4) & 15, n & 15)))
            batch = places[start:end].tobytes(), colors[start:end].tobytes()
            self._chunks.setdefault(key, []).append(batch)
        if len(self._chunks) > MOST_CHUNKS:
            raise Refusal(
                f"its voxels are spread over more than the limit of {MOST_CHUNKS:,} chunks"
            )

    def box(self, lo: Int3, hi: Int3) -> Array:
        colors = np.zeros(size_of(lo, hi), np.uint8)
        for key, inside, outside in split_box(lo, hi):
            if key in self._chunks:
                colors[outside] = self._dense(key)[inside]
        return colors

    def _unpack(self, key: Key) -> Array:
        dense = np.zeros(CHUNK**3, np.uint8)
        for places, colors in self._chunks[key]:
            dense[np.frombuffer(places, np.uint16)] = np.frombuffer(colors, np.uint8)
        return dense.reshape(CHUNK_SHAPE)


class PlacedModel(Shape, Colored):
    """A model, enlarged, with the low corner of its voxels at `lo`. It is its own edit's mode."""

    def __init__(self, model: SparseModel, lo: Int3, scale: int, looks: Array) -> None:
        self._model, self._lo, self._scale, self._looks = model, lo, scale, looks
        self._origin = shifted(lo, model.bounds()[0], -scale)  # where the model's zero goes

    def recolored(self, looks: dict[int, int]) -> "PlacedModel":
        table = np.array([looks.get(look, look) for look in self._looks.tolist()], np.uint32)
        return PlacedModel(self._model, self._lo, self._scale, table)

    def bounds(self) -> tuple[Int3, Int3]:
        return self._lo, shifted(self._origin, self._model.bounds()[1], self._scale)

    def extent(self) -> int:
        return 0  # its reader has counted its voxels against a limit of its own

    def chunks(self) -> Iterable[Key]:
        for box in self._model.chunk_boxes():
            lo, hi = (shifted(self._origin, corner, self._scale) for corner in box)
            yield from chunks_in(int3(map(max, lo, self._lo)), int3(map(min, hi, self.bounds()[1])))

    def mask(self, lo: Int3, hi: Int3) -> Array:
        return self._colors(lo, hi) != 0

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        return self._looks.take(self._colors(lo, hi))

    def _colors(self, lo: Int3, hi: Int3) -> Array:
        lo, hi = shifted(lo, self._origin, -1), shifted(hi, self._origin, -1)
        if self._scale == 1:
            return self._model.box(lo, hi)
        first = int3(n // self._scale for n in lo)
        last = int3((n - 1) // self._scale + 1 for n in hi)
        x, y, z = (
            axis // self._scale - start for axis, start in zip(grid(lo, hi), first, strict=True)
        )
        return self._model.box(first, last)[x, y, z]
