"""Has the workers mesh the pieces that are in motion, and says which of them to draw.

A piece appears in the same frame in which its voxels leave the terrain, and goes in the frame in
which they are back. So its first mesh is part of a swap, and is coarse enough to come quickly.
"""

from dataclasses import dataclass

from engine.jobs.lifecycle import Resource, State, Tier
from engine.jobs.messages import PieceJob, PieceResult
from engine.jobs.queue import JobQueue
from engine.physics.rows import piece_number
from engine.state.change import Cause
from engine.state.world_state import WorldState

_FIRST_CHUNKS = 64


@dataclass(eq=False, slots=True)
class MovingPiece(Resource):
    """Its `revision` is that of the change which lifted it."""

    number: int = 0
    model: bytes = b""
    mesh: PieceResult | None = None
    gone_at: int | None = None

    @property
    def tier(self) -> Tier:
        return Tier.NEEDED if self.loaded else Tier.EDIT


class MovingPieces:
    def __init__(self, state: WorldState, queue: JobQueue) -> None:
        self.shown: list[MovingPiece] = []
        self.most_chunks = _FIRST_CHUNKS  # in a piece's second mesh
        self._queue, self._pieces, self._latest = (
            queue,
            list[MovingPiece](),
            dict[int, MovingPiece](),
        )
        with state.lock:
            self._changes = (state.coarse_feed if state.read_only else state.feed).subscribe()
            for name, row in list(state.motion.items()):
                self._change(name, row, 0)

    def follow_changes(self) -> None:
        for change in self._changes.take():
            if change.cause is not Cause.SIMULATION:  # which changes no more than a piece's stress
                for name, row in change.motion.items():
                    self._change(name, row, change.revision)

    def are_ready(self, revision: int) -> bool:
        """Whether those that there are at a revision can be drawn."""
        return all(piece.loaded for piece in self._pieces if piece.revision <= revision)

    def show(self, revision: int) -> None:
        """The terrain on screen is now as of this revision."""
        kept = []
        for piece in self._pieces:
            if piece.gone_at is not None and piece.gone_at <= revision:
                self._queue.withdraw(piece)
            else:
                kept.append(piece)
        self._pieces = kept
        self.shown = [piece for piece in kept if piece.mesh and piece.revision <= revision]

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

    def _change(self, name: str, row: bytes | None, revision: int) -> None:
        if (number := piece_number(name)) is None:
            return
        if old := self._latest.pop(number, None):
            old.gone_at = revision
        if row is not None:
            piece = MovingPiece((name, revision), revision, number=number, model=row)
            self._latest[number] = piece
            self._pieces.append(piece)
            self._queue.request(piece, self)
