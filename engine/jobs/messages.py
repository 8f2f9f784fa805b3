"""The messages between the game and its workers.

A worker reads the database itself. A job brings only the chunks that are not committed yet,
and those that have changed since the snapshot that it is for.
"""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from engine.core.coords import CHUNK, PAGE_CHUNKS, Float3, Int3, Key, TileKey, int3
from engine.core.voxel import Array
from engine.lighting.sky import SkyBox
from engine.meshing.mesh import Mesh
from engine.storage.chunk import Chunk
from engine.terrain.generator import NOWHERE


@dataclass(frozen=True, slots=True)
class Job:
    key: Any = None
    revision: int = 0
    unsaved: dict[Key, Chunk] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class TileJob(Job):
    """Its `revision`, and `since`, are versions of the streaming manager's snapshot."""

    stale: int = 0xFF  # only these octants have changed...
    since: int = 0  # ...since this version
    surface: str = "cubes"  # one of SURFACES, in engine.meshing.registry


@dataclass(frozen=True, slots=True)
class PageJob(Job):
    pass


@dataclass(frozen=True, slots=True)
class BoundsJob(Job):
    """Its key is ("bounds", x, z), in regions."""


@dataclass(frozen=True, slots=True, kw_only=True)
class SkyJob(Job):
    places: list[tuple[int, Int3]]  # the level and corner of each box, from the largest down
    outer: SkyBox | None  # the one that is next larger than the first


@dataclass(frozen=True, slots=True, kw_only=True)
class LampsJob(Job):
    chunks: list[Key]  # to search: see engine.lighting.lamps


class Caster(NamedTuple):
    """A light whose shadow maps are wanted."""

    place: Float3
    rim: Array  # as in a LAMP_ROW
    reach: float
    sizes: tuple[int, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class ShadowsJob(Job):
    groups: list[list[Caster]]  # those of a group are near each other


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelJob(Job):
    looks: Array


@dataclass(frozen=True, slots=True, kw_only=True)
class PieceJob(Job):
    model: bytes  # see engine.physics.rows
    most_chunks: int  # it is meshed at the finest level that has no more


@dataclass(kw_only=True, slots=True)
class Result:
    counters: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    saved_revision: int = 0  # of the commit that the worker read


@dataclass(slots=True)
class TileResult(Result):
    mesh: Mesh
    occupied: int  # the octants in which this or a finer level may have something to draw
    edited: int
    revision: int = 0


@dataclass(slots=True)
class PageResult(Result):
    chunks: dict[Key, Chunk]


@dataclass(slots=True)
class BoundsResult(Result):
    bounds: Array  # see Generator.bounds
    edited: Array  # int64 [n, 4]: the keys of the lowest and highest edited chunk of each column


@dataclass(slots=True)
class SkyResult(Result):
    boxes: list[SkyBox]


@dataclass(slots=True)
class LampsResult(Result):
    sectors: dict[Key, Array]  # all the LAMP_ROWs of each
    to_search: list[Key]


@dataclass(slots=True)
class ShadowsResult(Result):
    maps: list[list[Array]]  # for each caster, one of each size
    boxes: list[Array]  # for each, what its light reaches, counted from its place


@dataclass(slots=True)
class ModelResult(Result):
    tiles: dict[Int3, Mesh]


@dataclass(slots=True)
class PieceResult(Result):
    tiles: dict[Int3, Mesh]  # by each one's first cell, counted from `corner`
    corner: Int3  # in the model's voxels
    level: int
    lamps: Array  # LAMP_ROWs, in the model's voxels


@dataclass(frozen=True, slots=True)
class Failure:
    reason: str


def tile_neighbourhood(tile: TileKey) -> tuple[Int3, Int3]:
    """The box of chunks that a tile's mesh depends on."""
    return int3(2 * n - 1 for n in tile[1:]), int3(2 * n + 3 for n in tile[1:])


def page_box(page: Int3) -> tuple[Int3, Int3]:
    return int3(n * PAGE_CHUNKS for n in page), int3((n + 1) * PAGE_CHUNKS for n in page)


def region_box(x: int, z: int) -> tuple[Int3, Int3]:
    return (x * CHUNK, -NOWHERE, z * CHUNK), ((x + 1) * CHUNK, NOWHERE, (z + 1) * CHUNK)


def chunks_within(casters: list[Caster]) -> tuple[Int3, Int3]:
    """The box of level-0 chunks that some lights can reach."""
    places = np.array([each.place for each in casters])
    reach = max(each.reach for each in casters) + 2 * CHUNK
    return int3((places.min(axis=0) - reach) // CHUNK), int3(
        (places.max(axis=0) + reach) // CHUNK + 1
    )
