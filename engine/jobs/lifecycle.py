"""The states that a tile or a page goes through, and the legal moves between them."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto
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


class Tier(IntEnum):
    """Jobs start in this order."""

    COLLISION = 0  # a character cannot move without it
    EDIT = 1  # part of a player's edit
    REFRESH = 2  # a tile on screen has changed in some other way
    NEEDED = 3  # the view cannot do without it
    REST = 4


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
    """Something that a worker makes: a tile, a page, a region's bounds, or a box of light."""

    key: Any
    revision: int  # the result of a job with an earlier revision is of no use
    state: State = State.UNLOADED
    loaded: bool = False
    distance_sq: float = 0.0  # voxels², to the nearest presence
    needed_within_sq: float = 0.0  # closer than this, the view cannot do without it
    last_wanted: float = 0.0
    failures: int = 0

    def move(self, state: State) -> None:
        if state not in MOVES[self.state]:
            raise RuntimeError(f"{self.key} cannot go from {self.state.name} to {state.name}")
        self.state = state

    @property
    def load_tier(self) -> Tier:
        return Tier.NEEDED if self.distance_sq <= self.needed_within_sq else Tier.REST

    @property
    def tier(self) -> Tier:
        return self.load_tier

    def priority(self) -> tuple[int, float]:
        """Within a tier, the nearest goes first."""
        return self.tier, self.distance_sq
