"""Finds the water that has come to rest, and makes each pool of it exactly level.

All the moving water in stacks that adjoin is one *body of water*. It sleeps at once, or else
the puddles of a trickle would settle and wake over and over. A *pool* is joined under its surface.
"""

import math

import numpy as np

from engine.core.coords import CHUNK
from engine.core.jit import helper, inline, kernel
from engine.core.sets import join, root_of
from engine.core.voxel import Array
from engine.physics.water.gaps import FULL, NO_SEA
from engine.physics.water.patches import (
    ASLEEP,
    AWAKE,
    SETTLING,
    STEPS,
    are_joined,
    has_water,
    is_held,
    is_pocket,
    level_of,
    volume_at,
)

_STILL_WITHIN = 0.08  # voxels that a level may move between two looks
_LEVEL_WITHIN = 1.0

# For each patch, and meant only for those that are the root of a body or of a pool.
_SUMS = np.dtype(
    [
        ("lowest", "f8"),  # of the pool's open surfaces
        ("highest", "f8"),
        ("sea", "i8"),
        ("volume", "i8"),
        ("tried", "i8"),  # what it would hold at the level that is being tried
        ("too_high", "i8"),  # in 256ths of a voxel: the lowest level that it is known not to reach
        ("level", "i8"),  # and the highest that it is known to
        ("restless", "?"),
    ],
    align=True,
)


def settle_calm_water(patches: Array, pipes: Array) -> None:
    """Mark as SETTLING every body that has not moved since the last call."""
    sets = np.arange(len(patches), dtype=np.int32)
    _settle(patches, pipes, sets, sets.copy(), np.zeros(len(patches), _SUMS))


@inline
def _takes_part(patches: Array, n: int) -> bool:
    patch = patches[n]
    return patch.area > 0 and patch.state == AWAKE and (has_water(patch) or patch.flow > 0)


@helper
def _sum_up(patches: Array, bodies: Array, pools: Array, sums: Array) -> None:
    for pool in sums:
        pool.lowest, pool.highest, pool.sea = math.inf, -math.inf, NO_SEA
        pool.level, pool.too_high = 1 << 60, -(1 << 60)
    for n in range(len(patches)):
        patch = patches[n]
        if _takes_part(patches, n):
            level, pool = level_of(patch), sums[root_of(pools, n)]
            moved = abs(level - patch.last_level) > _STILL_WITHIN and not is_pocket(patch)
            sums[root_of(bodies, n)].restless |= moved or patch.restless
            patch.last_level, patch.restless = level, False
            pool.sea, pool.volume = max(pool.sea, patch.sea), pool.volume + patch.volume
            pool.level = min(pool.level, patch.floor * FULL)
            pool.too_high = max(pool.too_high, int(level + STEPS) * FULL)
            if patch.pressure == 0 and patch.volume < patch.capacity and not is_pocket(patch):
                pool.lowest, pool.highest = min(pool.lowest, level), max(pool.highest, level)
    for n in range(len(patches)):
        sums[root_of(bodies, n)].restless |= sums[n].highest - sums[n].lowest > _LEVEL_WITHIN


@helper
def _find_levels(patches: Array, pools: Array, sums: Array, calm: Array) -> None:
    """Bisect for every pool at once. Afterwards its `volume` is what that level leaves over."""
    searching = True
    while searching:
        for n in calm:
            pool = sums[root_of(pools, n)]
            pool.tried += volume_at(patches[n], (pool.level + pool.too_high) // 2)
        searching = False
        for n in calm:
            pool = sums[n]
            if pools[n] == n and pool.too_high > pool.level + 1:
                if pool.tried > pool.volume:
                    pool.too_high = (pool.level + pool.too_high) // 2
                else:
                    pool.level = (pool.level + pool.too_high) // 2
                searching = True
            pool.tried = 0
    for n in calm:
        pool = sums[root_of(pools, n)]
        pool.volume -= volume_at(patches[n], pool.level)


@kernel
def _settle(patches: Array, pipes: Array, bodies: Array, pools: Array, sums: Array) -> None:
    for n in range(1, len(patches)):
        a, b = patches[n - 1], patches[n]
        if a.area and b.area and a.x // CHUNK == b.x // CHUNK and a.z // CHUNK == b.z // CHUNK:
            join(bodies, n - 1, n)
    for pipe in pipes:
        a, b = patches[pipe.a], patches[pipe.b]
        ends = _takes_part(patches, pipe.a) + _takes_part(patches, pipe.b)
        if ends:
            join(bodies, pipe.a, pipe.b)
        if ends == 2 and are_joined(patches, pipe):
            join(pools, pipe.a, pipe.b)
        a.restless |= b.wanted
        b.restless |= a.wanted
    _sum_up(patches, bodies, pools, sums)
    for n in range(len(patches)):
        sums[n].restless = sums[root_of(bodies, n)].restless
    count, calm = 0, bodies  # the bodies are no longer needed
    for n in range(len(patches)):
        if _takes_part(patches, n) and not sums[n].restless:
            calm[count], count = n, count + 1
    _find_levels(patches, pools, sums, calm[:count])
    for n in calm[:count]:
        patch, pool = patches[n], sums[root_of(pools, n)]
        patch.state, patch.pressure = ASLEEP if is_held(patch) else SETTLING, 0
        if pool.sea != NO_SEA:
            patch.volume = 0 if is_held(patch) else volume_at(patch, pool.sea * FULL)
        else:
            share = volume_at(patch, pool.level)
            patch.volume = min(volume_at(patch, pool.level + 1), share + pool.volume)
            pool.volume -= patch.volume - share
    for n in calm[:count]:  # a sealed pool may have been squeezed a little over its capacity
        if pools[n] == n and sums[n].sea == NO_SEA:
            patches[n].volume += sums[n].volume
