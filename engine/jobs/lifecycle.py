"""The states that a tile or a page goes through, and the legal moves between them."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class State(Enum):
    UNLOADED = auto()
    QUEUED = auto()  # wanted, and waiting for a worker
    GENERATING = auto()  # a worker is generating or loading it
    GENERATED = auto()  # the result is back, and waits for its share of a frame
    MESHING = auto()  # a worker is meshing it again after an edit; the old mesh still shows
    ACTIVE = auto()
    PENDING_UNLOAD = auto()  # no longer wanted: a tile fades out, and a page is kept compressed
    SAVING = auto()  # a page that may go once its edits are committed


EDIT_TIER, NEEDED_TIER, REST_TIER = range(3)

_S = State
_LEAVING = {_S.PENDING_UNLOAD, _S.UNLOADED}
MOVES = {
    _S.UNLOADED: {_S.QUEUED},
    _S.QUEUED: {_S.GENERATING, _S.MESHING, *_LEAVING},
    _S.GENERATING: {_S.GENERATED, _S.QUEUED, _S.UNLOADED},
    _S.MESHING: {_S.GENERATED, _S.QUEUED, _S.ACTIVE, _S.PENDING_UNLOAD},
    _S.GENERATED: {_S.ACTIVE, _S.QUEUED, *_LEAVING},
    _S.ACTIVE: {_S.QUEUED, _S.PENDING_UNLOAD},
    _S.PENDING_UNLOAD: {_S.ACTIVE, _S.SAVING, _S.UNLOADED},
    _S.SAVING: {_S.ACTIVE, _S.UNLOADED},
}


@dataclass(eq=False, slots=True)
class Resource:
    key: Any
    revision: int  # a result made from an earlier revision of the world is stale
    state: State = State.UNLOADED
    loaded: bool = False
    urgent: bool = False  # part of an edit that is waiting to be shown
    distance_sq: float = 0.0  # voxels², to the nearest presence
    needed_within_sq: float = 0.0  # closer than this, the view or the body cannot do without it
    last_wanted: float = 0.0
    failures: int = 0

    def move(self, state: State) -> None:
        if state not in MOVES[self.state]:
            raise RuntimeError(f"{self.key} cannot go from {self.state.name} to {state.name}")
        self.state = state

    def priority(self) -> tuple[int, float]:
        """Edits go first, then what is needed, then the rest; and of each, the nearest."""
        needed = self.distance_sq <= self.needed_within_sq
        return EDIT_TIER if self.urgent else NEEDED_TIER if needed else REST_TIER, self.distance_sq
