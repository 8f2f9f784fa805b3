"""A mesh as a model: its size, its limits, and its voxels, made a column at a time."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from engine.core.coords import CHUNK, VOXEL_M, VOXELS_PER_M, Int3, int3
from engine.core.errors import Refusal
from engine.core.parallel import parallel_map
from engine.core.progress import Progress, no_progress
from engine.core.voxel import Array
from engine.editing.models import Model, Volume, too_large
from engine.editing.sparse import SparseModel, SparseVolume
from engine.formats.mesh.colors import choose_swatches
from engine.formats.mesh.materials import bake
from engine.formats.mesh.sidecars import Sidecars
from engine.formats.mesh.topology import OPEN, ORIENTED, pieces_of, welded
from engine.formats.mesh.triangles import Part, gather
from engine.formats.mesh.voxelise import MARGIN, Placed, on_grid, voxelise

MOST_SIDE, MOST_VOXELS, MOST_SURFACE = 4096, 2**30, 2**27
_SMALL_VOXELS, _SMALL_TRIANGLES, _SHIFTS = 2**19, 2**15, 12
_COLUMN = 2 * CHUNK  # along x and y; it is as deep as the mesh


class MeshModel(Model):
    def __init__(
        self, parts: Sequence[Part], files: Sidecars, height: float | None, up: str
    ) -> None:
        mesh, materials, self._extents = gather(parts, up)
        self._mesh = mesh._replace(corners=welded(mesh.corners))
        self._shape = self._extents / self._extents.max()
        self._scale = float(VOXELS_PER_M)  # voxels to one of the file's units
        if height is not None:
            if self._shape[1] < 1e-6:
                raise Refusal("it is flat, so --height cannot size it; try the other --up")
            self._scale = height / float(self._extents[1])
        # An absurd size is capped far past the limit, so that it can be rounded and refused.
        sides = [min(extent * self._scale, 1e15) for extent in self._extents.tolist()]
        self._under_a_voxel = max(sides) < 0.999
        self.size = int3(max(round(side), 1) for side in sides)
        if self._under_a_voxel:
            self.size = int3(max(round(side), 1) for side in 100 * self._shape)

        edges = np.diff(self._mesh.corners, axis=1) * self._shape.astype(np.float32)
        areas = np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1).astype(float) / 2
        self._area, self._length = areas.sum(), np.linalg.norm(edges, axis=2).sum(dtype=float)
        if not self._area:
            raise Refusal("its triangles have no area")
        self._atlas = bake(materials, files.warn)
        pieces, kinds = pieces_of(self._mesh.corners, areas)
        self._swatches = choose_swatches(self._mesh, self._atlas, areas, pieces)
        if not self._swatches.names():
            raise Refusal("its textures make all of it invisible")
        self._kinds = np.where(self._swatches.cut_out, np.uint8(OPEN), kinds)
        self.warnings = list(files.warnings)

    def advice(self) -> str:
        advice, metres = "give it a smaller --height", self._extents[1] / 1000
        if self._scale == VOXELS_PER_M and VOXEL_M <= metres <= 20:
            advice += f". If it is in millimetres, its real height is {metres:.3g}"
        return advice

    def check_as_asked(self) -> None:
        if self._under_a_voxel:
            raise Refusal("it is smaller than a voxel of 2 cm; give it a size with --height")
        super().check_as_asked()

    def check(self, size: Int3) -> None:
        if max(size) > MOST_SIDE:
            limit = f"{MOST_SIDE / VOXELS_PER_M:g} m a side"
            raise too_large(size, f"it is past the limit of {limit}")
        if math.prod(size) > MOST_VOXELS:
            raise too_large(size, "it is past the limit of 2^30 voxels")
        scale = max((n - 1) / share for n, share in zip(size, self._shape, strict=True) if share)
        if self._area * scale**2 + self._length * scale > MOST_SURFACE:
            raise too_large(size, "its triangles are past the limit of 2^27 voxels")

    def volume(self, size: Int3, progress: Progress) -> Volume:
        """At the size asked for it keeps its exact proportions, in the middle of its box."""
        if size != self.size or self._under_a_voxel:
            return self._voxelised(size, np.array(size) * (self._extents > 0), 0, progress)
        sides = self._extents * self._scale
        centred = self._voxelised(size, sides, 0, progress)
        small = math.prod(size) <= _SMALL_VOXELS and len(self._kinds) <= _SMALL_TRIANGLES
        if not (small and (self._kinds == ORIENTED).all()):
            return centred
        # How many centres a small solid holds is partly luck, which a slight shift can change.
        a, b, c = self._mesh.corners.swapaxes(0, 1) * sides
        wanted = abs((a * np.cross(b, c)).sum()) / 6
        shifts = np.random.default_rng(0).uniform(-0.4, 0.4, (_SHIFTS, 3))
        shifted = (self._voxelised(size, sides, shift, no_progress) for shift in shifts)
        for volume in itertools.chain([centred], shifted):
            error = abs(np.count_nonzero(volume.numbers((0, 0, 0), size)) - wanted)
            if error < 0.025 * wanted:
                return volume
            if error > 0.2 * wanted:  # no luck explains that: it has thin or overlapping parts
                break
        return centred

    def _voxelised(
        self, size: Int3, sides: Array, shift: Array | int, progress: Progress
    ) -> Volume:
        corners = self._mesh.corners * sides.astype(np.float32)
        corners += ((size - sides) / 2 + shift).astype(np.float32)
        placed = Placed(on_grid(corners, size), self._kinds, self._swatches.cores)
        del corners
        low = np.minimum.reduce([placed.corners[:, n] for n in range(3)]).T - (MARGIN + 1)
        high = np.maximum.reduce([placed.corners[:, n] for n in range(3)]).T + (MARGIN + 1)
        model, done = SparseModel(), itertools.count(1)
        xs, ys = (range(0, side, _COLUMN) for side in size[:2])

        def fill_slab(x: int) -> None:
            in_slab = np.flatnonzero((low[0] < x + _COLUMN) & (high[0] > x))
            bottoms, tops = low[1, in_slab], high[1, in_slab]
            for y in ys:
                if len(chosen := in_slab[(bottoms < y + _COLUMN) & (tops > y)]):
                    near = max(int(low[2, chosen].min()), 0) // CHUNK * CHUNK
                    far = math.ceil(min(high[2, chosen].max(), size[2]) / CHUNK) * CHUNK
                    self._fill_column(model, placed, chosen, (x, y, near), far)
                progress(next(done) / (len(xs) * len(ys)))

        parallel_map(fill_slab, xs)
        return SparseVolume(model, (0, 0, 0), size, size, self._swatches.names())

    def _fill_column(
        self, model: SparseModel, placed: Placed, chosen: Array, lo: Int3, far: int
    ) -> None:
        box = (
            int3(n - MARGIN for n in lo),
            int3(n + MARGIN for n in (lo[0] + _COLUMN, lo[1] + _COLUMN, far)),
        )
        padded = voxelise(placed, self._mesh, self._atlas, self._swatches.colors, chosen, *box)
        numbers = padded[(slice(MARGIN, -MARGIN),) * 3]
        for corner in itertools.product(*(range(0, side, CHUNK) for side in numbers.shape)):
            chunk = numbers[tuple(slice(n, n + CHUNK) for n in corner)]
            if chunk.any():
                x, y, z = ((a + b) // CHUNK for a, b in zip(lo, corner, strict=True))
                model.put((0, x, y, z), chunk)
