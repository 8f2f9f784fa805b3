"""A tile: 2 × 2 × 2 chunks of one level, its octants, which are meshed and uploaded together."""

from dataclasses import dataclass, field
from typing import Any

from engine.jobs.lifecycle import Resource

FADE_S = 0.35  # how long a tile takes to hand an octant over


@dataclass(frozen=True, slots=True)
class Upload:
    handle: Any  # None for a mesh with no quads
    nbytes: int = 0
    revision: int | None = None  # None if a later edit may be missing that `stale` does not tell of


@dataclass(eq=False, slots=True)
class Tile(Resource):
    parent: "Tile | None" = None
    children: "dict[int, Tile]" = field(default_factory=dict)  # by octant
    slot: int = -1  # in the selection; −1 once it is no longer wanted
    live: bool = False  # its parent has handed its space over
    shown: int = 0  # octants
    stale: int = 0  # octants whose mesh is older than an edit
    mesh: Upload = Upload(None)
    contents: tuple[int, int] = (0, 0)  # the occupied and the edited octants
