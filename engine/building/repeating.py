"""Copies of a placement in a row or a ring. Each list starts with the original."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache

from engine.building.placement import Placement
from engine.core.coords import Float3, Int3, int3
from engine.core.errors import Refusal

MOST_COPIES = 1000


def check_count(count: int) -> None:
    if not 2 <= count <= MOST_COPIES:
        raise Refusal(f"a repeat must have from 2 to {MOST_COPIES:,} in all, not {count:,}")


def foot_of(placement: Placement) -> Int3:
    """The voxel in the middle of its base."""
    (x, y, z), (width, _, depth) = placement.lo, placement.size
    return x + (width - 1) // 2, y, z + (depth - 1) // 2


@lru_cache(maxsize=1)  # each frame asks again
def in_a_row(first: Placement, count: int, step: Float3) -> list[Placement]:
    return [first.moved(int3(n * part + 0.5 for part in step)) for n in range(count)]


@lru_cache(maxsize=1)
def in_a_ring(first: Placement, count: int, centre: Int3) -> list[Placement]:
    """Each is turned by the nearest number of quarter turns, so that all face the centre alike."""
    east, _, north = (a - b for a, b in zip(foot_of(first), centre, strict=True))
    copies = []
    for n in range(count):
        sine, cosine = math.sin(math.tau * n / count), math.cos(math.tau * n / count)
        x, z = east * cosine + north * sine, north * cosine - east * sine
        quarters = math.floor(4 * n / count + 0.5)
        copies.append(first.turned(quarters).moved((round(x) - east, 0, round(z) - north)))
    return copies


def on_the_ground(
    copies: Sequence[Placement], height: Callable[[int, int], int | None]
) -> list[Placement]:
    """Each stands as high over the ground, or as deep in it, as the first does."""
    grounds = [height(*foot_of(copy)[::2]) for copy in copies]
    if (first := grounds[0]) is None:
        return list(copies)
    return [
        copy
        if ground is None
        else copy.moved((0, copies[0].lo[1] - copy.lo[1] + ground - first, 0))
        for copy, ground in zip(copies, grounds, strict=True)
    ]
