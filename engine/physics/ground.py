"""The world as Bullet has it: boxes for each chunk that a body is in, or is heading for."""

import itertools
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.content.table import LIQUID
from engine.core.coords import CHUNK, VOXELS_PER_M, Key, chunk_origin, column_order
from engine.core.quaternions import matrices_of
from engine.core.voxel import CHUNK_SHAPE, Array
from engine.physics.boxes import CellBounds
from engine.physics.piece import Piece
from engine.physics.surveys import Surveys, is_inside
from engine.physics.tallies import HARD

if TYPE_CHECKING:
    from engine.physics.bullet import Dynamics

Span = tuple[int, ...]  # a box of chunks: its lowest, and one past its highest

_CELL = 4
_MARGIN = 5  # voxels, for a body that is knocked off its course within a tick
_NOW_S, _SOON_S = 1 / 40, 0.3
_SOON_DROP = 9.8 * VOXELS_PER_M * _SOON_S**2 / 2
_UNLOADS_A_TICK = 10
_LOOK_AHEAD_TICKS, _EVICTION_TICKS = 5, 60
_WHOLE_CHUNK = np.array([[(0, 0, 0), CHUNK_SHAPE]], float)


class Ground:
    def __init__(self, surveys: Surveys, dynamics: "Dynamics") -> None:
        self._surveys, self._dynamics = surveys, dynamics
        self._nodes: dict[Key, Any] = {}  # None for a chunk with nothing hard
        self.wet: set[Key] = set()  # those of them that have water voxels
        self._listed: set[Span] = set()  # whose chunks are all loaded, or `_needed`
        self._needed: dict[Key, None] = {}  # before the next tick
        self._expected: dict[Key, None] = {}  # soon
        self._unused: set[Key] = (
            set()
        )  # nothing has been near them in this round of _EVICTION_TICKS
        self._stale: set[Key] = set()  # nor in the round before, so they are unloaded
        self._ticks = 0

    def changed(self, keys: Iterable[Key]) -> None:
        self._needed.update(dict.fromkeys(key for key in keys if key in self._nodes))

    def load(self, pieces: list[Piece], poses: Array, deadline: float) -> bool:
        """Load what some pieces may reach in a tick. False if time ran out."""
        now, soon = _spans(pieces, poses)
        spans, turn = _distinct(now) - self._listed, self._ticks % _LOOK_AHEAD_TICKS
        self._listed |= spans
        self._needed.update(self._missing_from(spans))
        self._expected.update(self._missing_from(_distinct(soon[turn::_LOOK_AHEAD_TICKS])))
        if loaded := self._load_all(self._needed, deadline):
            self._evict()
        return loaded

    def expect(self, pieces: list[Piece], poses: Array) -> None:
        """Have `load_ahead` load the ground for some pieces that are about to move."""
        for spans in _spans(pieces, poses):
            self._expected.update(self._missing_from(_distinct(spans)))

    def load_ahead(self, deadline: float) -> bool:
        """Load what the pieces are heading for. False if time ran out."""
        return self._load_all(self._expected, deadline)

    def _load_all(self, keys: dict[Key, None], deadline: float) -> bool:
        while keys:
            self._load(next(iter(keys)))
            if time.perf_counter() > deadline:
                break
        return not keys

    def _missing_from(self, spans: set[Span]) -> dict[Key, None]:
        keys: set[Key] = set()
        for x0, y0, z0, x1, y1, z1 in spans:
            keys.update(itertools.product((0,), range(x0, x1), range(y0, y1), range(z0, z1)))
        self._unused -= keys
        self._stale -= keys
        return dict.fromkeys(sorted(keys.difference(self._nodes), key=column_order))

    def _evict(self) -> None:
        """Unload, a few at a time, the chunks that nothing has been near for a while."""
        self._ticks += 1
        if self._ticks % _EVICTION_TICKS == 0:
            self._stale, self._unused, self._listed = self._unused, set(self._nodes), set()
        for _ in range(min(len(self._stale), _UNLOADS_A_TICK)):
            self._unload(self._stale.pop())

    def _load(self, key: Key) -> None:
        boxes, corner = self._boxes(key), np.array(chunk_origin(key), float)
        self._unload(key)
        self._nodes[key] = None if boxes is None else self._dynamics.add_ground(corner, boxes)
        if boxes is not _WHOLE_CHUNK and self._surveys.at(key).roles & LIQUID:
            self.wet.add(key)
        self._needed.pop(key, None)
        self._expected.pop(key, None)

    def _unload(self, key: Key) -> None:
        self.wet.discard(key)
        if (node := self._nodes.pop(key, None)) is not None:
            self._dynamics.remove(node)

    def _boxes(self, key: Key) -> Array | None:
        if not is_inside(key) or self._surveys.is_bedrock(key):
            return _WHOLE_CHUNK
        if not (survey := self._surveys.at(key)).roles & HARD:
            return None
        cells = CellBounds(CHUNK_SHAPE, _CELL, HARD)
        cells.add(survey.voxels, (0, 0, 0))
        return cells.boxes()


def _spans(pieces: list[Piece], poses: Array) -> Array:
    """Around the path of each box of the pieces' outlines: int [now or soon, box, 6]."""
    outlines = [piece.outline for piece in pieces]
    lo, hi = np.concatenate(outlines).swapaxes(0, 1)
    poses = poses.repeat(list(map(len, outlines)))
    turns = matrices_of(poses["rotation"])
    arms = np.einsum("nij,nj->ni", turns, (lo + hi) / 2)
    halves = np.einsum("nij,nj->ni", abs(turns), (hi - lo) / 2) + _MARGIN
    start, velocity = poses["position"] + arms, poses["velocity"] + np.cross(poses["spin"], arms)
    far = start + _SOON_S * velocity
    far[:, 1] -= _SOON_DROP * ((velocity[:, 1] < -VOXELS_PER_M / 4) | (poses["age"] < _SOON_S))

    ends = np.stack([start + _NOW_S * velocity, far])
    corners = np.minimum(start, ends) - halves, np.maximum(start, ends) + halves + CHUNK
    return (np.concatenate(corners, axis=2) // CHUNK).astype(int)


def _distinct(spans: Array) -> set[Span]:
    return set(map(tuple, spans.tolist()))
