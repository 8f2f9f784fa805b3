"""Has the workers mesh the pieces that are in motion, and says which of them to draw.

A piece appears in the same frame in which its voxels leave the terrain, and goes in the frame in
which they are back. So its first mesh is part of a swap, and is coarse enough to come quickly.
The swap for a tree takes too long to wait for. It is drawn as soon as it has a mesh, and until the
swap the terrain leaves out the place that it has vacated.
"""

import math
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from engine.jobs.lifecycle import Resource, State, Tier
from engine.jobs.messages import PieceJob, PieceResult
from engine.jobs.queue import JobQueue
from engine.physics.rows import piece_number
from engine.state.change import Cause, Change
from engine.state.world_state import WorldState
from engine.streaming.vacated import Vacated

_FIRST_CHUNKS = 64
_LARGE_CHUNKS = 48  # a lifting that changes more does not wait for its swap
_MOST_VACATED_CHUNKS = 32**3


@dataclass(eq=False, slots=True)
class MovingPiece(Resource):
    """Its `revision` is that of the change which lifted it."""

    number: int = 0
    model: bytes = b""
    mesh: PieceResult | None = None
    gone_at: int | None = None
    vacated: Vacated | None = None

    @property
    def tier(self) -> Tier:
        return Tier.NEEDED if self.loaded else Tier.EDIT


class MovingPieces:
    def __init__(self, state: WorldState, queue: JobQueue) -> None:
        self.shown: list[MovingPiece] = []
        self.shown_revision = 0  # all that were lifted up to this are on screen
        self.most_chunks = _FIRST_CHUNKS  # in a piece's second mesh
        self.vacated: list[Vacated] = []  # by those that are ahead of the terrain
        self._queue = queue
        self._pieces: list[MovingPiece] = []
        self._latest: dict[int, MovingPiece] = {}  # by number
        with state.lock:
            self._changes = (state.coarse_feed if state.read_only else state.feed).subscribe()
            for name, row in list(state.motion.items()):
                self._change(name, row, 0, None)

    def follow_changes(self) -> None:
        for change in self._changes.take():
            if change.cause is not Cause.SIMULATION:  # which changes no more than a piece's stress
                vacated = Vacated.by(change) if _lifts_much(change) else None
                for name, row in change.motion.items():
                    self._change(name, row, change.revision, vacated)

    def are_ready(self, revision: int) -> bool:
        """Whether those that there are at a revision can be drawn."""
        return all(piece.loaded for piece in self._pieces if piece.revision <= revision)

    def show(self, revision: int) -> None:
        """The terrain on screen is as of this revision."""
        for piece in self._pieces[:]:
            if piece.gone_at is not None and piece.gone_at <= revision:
                self._queue.withdraw(piece)
                self._pieces.remove(piece)
        ahead = [piece for piece in self._pieces if piece.revision > revision]
        self.shown_revision = revision
        for lifted_at, together in groupby(ahead, lambda piece: piece.revision):
            if not all(piece.vacated and piece.mesh for piece in together):
                break
            self.shown_revision = lifted_at
        self.shown = [p for p in self._pieces if p.mesh and p.revision <= self.shown_revision]
        self.vacated = list({p.vacated for p in self.shown if p.vacated and p.revision > revision})

    def job_for(self, piece: MovingPiece) -> PieceJob:
        most = self.most_chunks if piece.loaded else _FIRST_CHUNKS
        return PieceJob(piece.key, piece.revision, model=piece.model, most_chunks=most)

    def take(self, piece: MovingPiece, result: PieceResult) -> None:
        piece.move(State.ACTIVE)
        first, piece.loaded, piece.mesh = not piece.loaded, True, result
        if first and result.level and self.most_chunks > _FIRST_CHUNKS:
            self._queue.request(piece, self)

    def give_up(self, piece: MovingPiece) -> None:
        piece.loaded = True  # it falls unseen, and holds nothing up

    def _change(self, name: str, row: bytes | None, revision: int, vacated: Vacated | None) -> None:
        if (number := piece_number(name)) is None:
            return
        if old := self._latest.pop(number, None):
            old.gone_at = revision
        if row is not None:
            piece = MovingPiece(
                (name, revision), revision, number=number, model=row, vacated=vacated
            )
            self._latest[number] = piece
            self._pieces.append(piece)
            self._queue.request(piece, self)


def _lifts_much(change: Change) -> bool:
    """Things that are lifted together may be far apart, and then the box would be too large."""
    if change.cause is not Cause.HANDOVER or len(change.chunks) <= _LARGE_CHUNKS:
        return False
    lifts = any(row and piece_number(name) for name, row in change.motion.items())
    return lifts and math.prod(np.ptp(change.keys, axis=0) + 1) <= _MOST_VACATED_CHUNKS
