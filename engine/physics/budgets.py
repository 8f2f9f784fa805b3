"""The limits that physics works within."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from engine.core.coords import VOXELS_PER_M, Float3, Key, chunk_origin
from engine.core.fields import Validated, checked


@dataclass(frozen=True)
class PhysicsBudgets(Validated):
    tick_ms: float = checked(
        8.0, "Time for each of 60 ticks a second; past it, motion slows down", within=(0.5, 1000)
    )
    pieces: int = checked(128, "Pieces that move at once; more wait their turn", within=(1, 2048))
    piece_chunks: int = checked(
        2048, "Chunks that a piece may span; anything larger stays put", within=(8, 16_384)
    )
    sand_chunks: int = checked(64, "Chunks in which sand moves in one tick", within=(1, 1024))
    water_stacks: int = checked(
        1536, "Columns of chunks that moving water may be in or beside", within=(16, 16_384)
    )
    fire_chunks: int = checked(
        48, "Chunks that burn at full speed; with more, fire slows down", within=(1, 1024)
    )
    reach_m: float = checked(
        150.0, "Whatever is farther from the player waits for them", within=(10, 500)
    )

    def chunks_in_reach(self, keys: Iterable[Key], focus: Float3 | None) -> Iterator[Key]:
        """Those near enough to the player to move. With no player, all are."""
        reach = self.reach_m * VOXELS_PER_M
        return (key for key in keys if not focus or math.dist(chunk_origin(key), focus) < reach)
