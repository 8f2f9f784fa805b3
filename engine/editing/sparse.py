"""Voxels scattered through a space that may be far too large to hold as one array."""

import itertools
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import cast

import numpy as np

from engine.content.palette import own_look
from engine.core.boxes import size_of
from engine.core.coords import CHUNK, Int3, Key, int3, shifted, split_box
from engine.core.errors import Refusal
from engine.core.voxel import CHUNK_SHAPE, Array
from engine.editing.clipboard import resized_box, source_indices
from engine.editing.models import Volume

MOST_CHUNKS = 2**17

_Packed = list[tuple[bytes, bytes]] | bytes  # batches of places and colors, or a compressed cube


def _runs_by_chunk(axis: Array) -> list[tuple[int, slice, Array]]:
    """Each chunk that some coordinates fall in, which of them do, and where in it."""
    chunks, within = np.divmod(axis, CHUNK)
    starts = [0, *(np.flatnonzero(np.diff(chunks)) + 1).tolist(), len(axis)]
    return [(int(chunks[a]), slice(a, b), within[a:b]) for a, b in itertools.pairwise(starts)]


def _unpack(chunks: Mapping[Key, _Packed], key: Key) -> Array:
    if isinstance(batches := chunks[key], bytes):
        return np.frombuffer(zlib.decompress(batches), np.uint8).reshape(CHUNK_SHAPE)
    dense = np.zeros(CHUNK**3, np.uint8)
    for places, colors in batches:
        dense[np.frombuffer(places, np.uint16)] = np.frombuffer(colors, np.uint8)
    return dense.reshape(CHUNK_SHAPE)


class SparseModel:
    """Color numbers, 1 to 255, kept in cubes of 32 at three bytes a voxel. 0 is empty."""

    def __init__(self) -> None:
        self.colors_used = np.zeros(256, bool)
        self._chunks: dict[Key, _Packed] = {}
        self._lo, self._hi = np.full(3, 2**62), np.full(3, -(2**62))
        self._dense = lru_cache(maxsize=64)(partial(_unpack, self._chunks))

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
            cast(list, self._chunks.setdefault(key, [])).append(batch)
        if len(self._chunks) > MOST_CHUNKS:
            raise Refusal(
                f"its voxels are spread over more than the limit of {MOST_CHUNKS:,} chunks"
            )

    def put(self, key: Key, colors: Array) -> None:
        """A whole chunk at once, kept compressed. It counts for neither `bounds` nor the limit."""
        self._chunks[key] = zlib.compress(colors.tobytes(), 1)

    def sample(self, axes: Sequence[Array]) -> Array:
        """The colors at every combination of some x, y and z, each in rising order."""
        colors = np.zeros([len(axis) for axis in axes], np.uint8)
        for runs in itertools.product(*map(_runs_by_chunk, axes)):
            (x, y, z), outside, (i, j, k) = zip(*runs, strict=True)
            if (key := (0, x, y, z)) in self._chunks:
                colors[outside] = self._dense(key).take(i, 0).take(j, 1).take(k, 2)
        return colors

    def box(self, lo: Int3, hi: Int3) -> Array:
        colors = np.zeros(size_of(lo, hi), np.uint8)
        for key, inside, outside in split_box(lo, hi):
            if key in self._chunks:
                colors[outside] = self._dense(key)[inside]
        return colors


class SparseVolume(Volume):
    """The box of a sparse model from `lo` to `hi`, stretched to a size."""

    def __init__(
        self, model: SparseModel, lo: Int3, hi: Int3, size: Int3, materials: Mapping[int, str]
    ) -> None:
        self._model, self._lo, self._own_size, self.size = model, lo, size_of(lo, hi), size
        self.looks, self.colors = np.zeros(256, np.uint16), {}
        for number, material in materials.items():
            self.looks[number], meaning = own_look(material, number)
            self.colors.update(meaning)

    def numbers(self, lo: Int3, hi: Int3) -> Array:
        if self.size == self._own_size:
            return self._model.box(shifted(lo, self._lo), shifted(hi, self._lo))
        axes = source_indices(lo, hi, self._own_size, self.size)
        return self._model.sample([axis + low for axis, low in zip(axes, self._lo, strict=True)])

    def boxes(self) -> Iterable[tuple[Int3, Int3]]:
        for lo, hi in self._model.chunk_boxes():
            box = size_of(self._lo, lo), size_of(self._lo, hi)
            yield resized_box(*box, self._own_size, self.size)
