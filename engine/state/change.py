"""What one write did to the world."""

from dataclasses import dataclass, field
from enum import Enum, IntFlag, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, OCTANTS, Float3, Int3, Key, TileKey, float3
from engine.core.voxel import Array
from engine.state import compare
from engine.state.halves import Half
from engine.storage.chunk import Chunk
from engine.storage.records import Motion

WHOLE_CHUNK: tuple[Int3, Int3] = (0, 0, 0), (CHUNK, CHUNK, CHUNK)


class ChangeKind(IntFlag):
    DATA = compare.DATA  # temperature or stress: nothing to redraw
    MATERIAL = compare.MATERIAL  # one opaque cube for another: no face is uncovered
    SHAPE = compare.SHAPE


class Cause(Enum):
    EDIT = auto()  # a new undo step, or more of a stroke's
    UNDO = auto()
    REDO = auto()
    SIMULATION = auto()  # it joins the newest undo step, and is drawn tile by tile
    HANDOVER = auto()  # the same, but drawn whole: voxels become a moving piece, or the reverse
    REPAIR = auto()  # it is in no undo step
    OTHER_PROCESS = auto()  # a visitor has found it in the database, and has none of its chunks


class Stroke:
    """Edits that are given the same stroke, one after another, are one undo step."""


@dataclass(frozen=True, eq=False)
class Label:
    """What the player is told of an undo step."""

    name: str
    detail: str = ""


class ChunkChange(NamedTuple):
    """Many chunks of a large edit share one of these."""

    before: Chunk
    after: Chunk
    kind: ChangeKind
    lo: Int3  # a box, within the chunk, that holds every cell that looks different
    hi: Int3
    half: Half | None = None  # of that box of `after`, if it is already known


@dataclass(eq=False)
class Change:
    revision: int
    cause: Cause
    chunks: dict[Key, ChunkChange]
    stroke: Stroke | None = None
    label: Label | None = None
    landscaping: bool = False  # it builds nothing, so it is drawn in no more detail than the land
    reverts: bool = False  # an edit that puts back earlier chunks and motion, as an undo does
    everywhere: bool = False  # any chunk may have changed; only from OTHER_PROCESS
    # In a change of the coarse levels: the level-0 chunks that it describes, as they are to be
    # saved.
    voxel_chunks: dict[Key, Chunk] = field(default_factory=dict)
    motion: Motion = field(default_factory=dict)  # the rows that it changes, as they become
    motion_before: Motion = field(default_factory=dict)

    @property
    def atomic(self) -> bool:
        """Whether all of it must appear in the same frame."""
        return self.cause is not Cause.SIMULATION

    def set_motion(self, rows: Motion, current: dict[str, bytes]) -> None:
        """Write rows into `current`, and note each one that this alters, before and after."""
        for name, row in rows.items():
            if row != current.get(name):
                self.motion[name], self.motion_before[name] = row, current.get(name)
                if row is None:
                    del current[name]
                else:
                    current[name] = row

    @cached_property
    def before(self) -> dict[Key, Chunk]:
        return {key: changed.before for key, changed in self.chunks.items()}

    @cached_property
    def after(self) -> dict[Key, Chunk]:
        return {key: changed.after for key, changed in self.chunks.items()}

    @cached_property
    def keys(self) -> Array:
        """int64 [n, 4]."""
        return np.array(list(self.chunks), np.int64).reshape(-1, 4)

    def nearest_to(self, point: Float3) -> Float3 | None:
        """The middle of what it changes in the chunk that is nearest to a point."""
        if not self.chunks:
            return None
        nearest = (((self.keys[:, 1:] + 0.5) * CHUNK - point) ** 2).sum(axis=1).argmin()
        _, x, y, z = self.keys[nearest].tolist()
        changed = self.chunks[0, x, y, z]
        ends = zip((x, y, z), changed.lo, changed.hi, strict=True)
        return float3(n * CHUNK + (lo + hi) / 2 for n, lo, hi in ends)

    def fill_caches(self) -> None:
        """Work out, off the main thread, all that a frame will ask of it."""
        _ = self.before, self.after, self.keys, self.tiles

    @cached_property
    def tiles(self) -> dict[TileKey, int]:
        """The octants to redraw in each tile. A cell at a border shows in its neighbour too."""
        if not self.chunks:
            return {}
        table = np.array([(*c.lo, *c.hi, c.kind) for c in self.chunks.values()], np.int64)
        visible = table[:, 6] > compare.DATA
        keys, (lo, hi, kind) = self.keys[visible], np.split(table[visible], (3, 6), axis=1)
        # For each chunk, the first and last chunk along each axis that see its change. Those beside
        # it see a new shape; the one below sees any new look, as a skirt has the look above it.
        beside = kind == compare.SHAPE
        first = keys[:, 1:] - (beside | (0, 1, 0)) * (lo == 0)
        last = keys[:, 1:] + beside * (hi == CHUNK)
        # Three chunks in a row lie in at most two tiles, so the corners of that box find every
        # tile.
        tiles = np.where(np.array(OCTANTS, bool)[:, None], last, first) >> 1
        sides = (first <= 2 * tiles) | ((last > 2 * tiles) << 1)
        octants = _X[sides[..., 0]] & _Y[sides[..., 1]] & _Z[sides[..., 2]]
        # Sort by tile, and merge the octants of equal ones.
        listed = np.column_stack([np.tile(keys[:, 0], 8), tiles.reshape(-1, 3)])
        order = np.lexsort(listed.T)
        listed, octants = listed[order], octants.ravel()[order]
        starts = np.flatnonzero(np.diff(listed, axis=0, prepend=listed[:1] - 1).any(axis=1))
        merged = np.bitwise_or.reduceat(octants, starts)
        return dict(
            zip(map(TileKey, map(tuple, listed[starts].tolist())), merged.tolist(), strict=True)
        )


# For each axis: the octants on neither side of a tile, its low side, its high side, and both.
_X, _Y, _Z = np.array([(0, low, 0xFF ^ low, 0xFF) for low in (0x0F, 0x33, 0x55)])
