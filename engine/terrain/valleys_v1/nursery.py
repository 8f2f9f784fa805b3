"""The landscape's own trees, bushes and boulders, one at a time, for a player to plant."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, VOXEL_M, Int3, Key, chunk_origin, chunks_in, int3
from engine.core.voxel import Array
from engine.terrain.generator import INTERIOR, PADDED_SHAPE
from engine.terrain.valleys_v1 import features as f
from engine.terrain.valleys_v1 import models
from engine.terrain.valleys_v1.scatter import HUG_M, LARGEST_SCALE
from engine.terrain.valleys_v1.sketch import Sketch

_SMALLEST_SCALE = 0.65
_LENGTHS = [*range(f.AX, f.MATERIAL), f.ROUGH, f.FLOOR]


class Species(NamedTuple):
    kind: int
    room_m: float  # from its neighbours, when it is scattered


TREES = {
    "oak": Species(models.OAK, 7.5),
    "beech": Species(models.BEECH, 7),
    "maple": Species(models.MAPLE, 5),
    "birch": Species(models.BIRCH, 3.5),
    "aspen": Species(models.ASPEN, 3.5),
    "cherry": Species(models.CHERRY, 4.5),
    "willow": Species(models.WILLOW, 7),
    "pine": Species(models.PINE, 5),
    "spruce": Species(models.SPRUCE, 4.5),
    "snowy spruce": Species(models.SNOWY_SPRUCE, 4.5),
    "juniper": Species(models.JUNIPER, 3.5),
    "dead tree": Species(models.SNAG, 6),
}
BUSHES = {
    "bush": Species(models.BUSH, 2.2),
    "sallow": Species(models.SALLOW, 2.2),
    "fern": Species(models.FERN, 1.3),
    "toadstools": Species(models.TOADSTOOLS, 0.9),
    "fallen log": Species(models.FALLEN_LOG, 6),
}
BOULDERS = {
    "boulder": Species(models.BOULDER, 5),
    "mossy boulder": Species(models.MOSSY_BOULDER, 5),
    "red boulder": Species(models.RED_BOULDER, 5),
    "rocks": Species(models.ROCKS, 1.8),
    "pebbles": Species(models.PEBBLES, 0.7),
}


class Seedling:
    """One of a species, unlike any other. `ground` gives the height at an x and z, if any."""

    def __init__(
        self, species: Species, seed: int, foot: Int3, ground: Callable[[int, int], int | None]
    ) -> None:
        rows = models.draw(species.kind, sketch := Sketch(f"planted {seed}"))
        rows, way = rows[rows[:, f.FINEST] == 0], sketch.any_heading()
        rows[:, _LENGTHS] *= sketch.between(_SMALLEST_SCALE, LARGEST_SCALE)
        turn = np.array([(way.x, 0, way.z), (0, 1, 0), (-way.z, 0, way.x)])
        for end in (slice(f.AX, f.A_RADIUS), slice(f.BX, f.B_RADIUS)):
            rows[:, end] = rows[:, end] @ turn + np.multiply(foot, VOXEL_M)
            for n in np.flatnonzero(rows[:, f.HUGS]):
                x, _, z = int3(rows[n, end] / VOXEL_M)
                rise = 0 if (height := ground(x, z)) is None else (height - foot[1]) * VOXEL_M
                rows[n, end.start + 1] += min(max(rise, -HUG_M), HUG_M)
        ends = rows[:, : f.MATERIAL].reshape(-1, 2, 4)
        reach = ends[..., 3].max(axis=1) + 2 * rows[:, f.ROUGH] + 4 * VOXEL_M * rows[:, f.GRAIN]
        reach = reach[:, None] * np.where((0, 1, 0), rows[:, f.SQUASH, None], 1)
        self._rows = rows
        self._lo = np.floor((ends[..., :3].min(axis=1) - reach) / VOXEL_M).astype(int)
        self._hi = np.ceil((ends[..., :3].max(axis=1) + reach) / VOXEL_M).astype(int)

    def bounds(self) -> tuple[Int3, Int3]:
        return int3(self._lo.min(axis=0)), int3(self._hi.max(axis=0))

    def chunks(self) -> Iterator[Key]:
        """Those that may hold some of it. One can come more than once."""
        for lo, hi in zip(self._lo.tolist(), self._hi.tolist(), strict=True):
            yield from chunks_in(lo, hi)

    def materials(self, chunk: Key) -> Array:
        """uint16 [32, 32, 32]."""
        cells, (x, y, z) = np.zeros(PADDED_SHAPE, np.uint16), (origin := chunk_origin(chunk))
        near = ((self._lo < np.add(origin, CHUNK)) & (self._hi > origin)).all(axis=1)
        f.rasterize_features(0, x - 1, y - 1, z - 1, self._rows[near], cells)
        return cells[INTERIOR]
