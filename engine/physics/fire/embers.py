"""How embers burn down, and what they leave: char, ash or nothing.

An ember's temperature is how much of it is left to burn, and its state is the fuel that it was.
"""

from typing import NamedTuple

import numpy as np

from engine.content.table import LOOSE, PLANT, RIGID, SOLID
from engine.core.coords import CHUNK
from engine.core.jit import at, helper, inline, kernel
from engine.core.voxel import AIR, Array
from engine.physics.fire.heat import surroundings
from engine.physics.fire.rules import CRUMBLES, EMBER, FUEL, MELTS, WATER
from engine.physics.fire.turn import (
    ASHEN,
    AWAKE,
    LARGEST_CRUMB,
    LOST,
    NEXT,
    UNDERMINED,
    Turn,
    at_temperature,
    hash_at,
    kind_at,
    noise_at,
    put,
    role_at,
    side_of,
    temperature_of,
    voxel_at,
)
from engine.physics.pool import CELL, CELLS, cell_of, index_of

_COOLING = 10  # of fuel, in a turn
_FLOOR_CHARRING = 3  # so many times as much char is left on a floor, which draws the heat
_QUENCH = 6  # voxels: how far into a fire water puts it out
_EMBERS_TO_AN_ASH, _ASH_DRIFT = 6, 8
_NEAREST, _FARTHEST = 1 - CHUNK, 2 * CHUNK - 2  # of the voxels whose neighbours are all at hand
_SEARCHED, _HELD = 1, 2


class Search(NamedTuple):
    """Room to look for crumbs."""

    marks: Array  # uint8 [96, 96, 96]: for the chunk and its neighbours. All 0 at first
    found: Array  # int64 [voxel, xyz]


def new_search() -> Search:
    return Search(np.zeros((3 * CHUNK,) * 3, np.uint8), np.zeros((LARGEST_CRUMB, 3), np.int64))


@helper
def _remove(turn: Turn, x: int, y: int, z: int) -> None:
    """The plant that stood on it goes too."""
    flags = LOST * (role_at(turn, x, y, z) & RIGID != 0)
    for n in range(6):
        i, j, k = side_of(n)
        flags |= UNDERMINED * (j >= 0 and role_at(turn, x + i, y + j, z + k) & LOOSE != 0)
    put(turn, x, y, z, AIR, flags)
    while y < _FARTHEST and role_at(turn, x, y + 1, z) & PLANT:
        y += 1
        put(turn, x, y, z, AIR, 0)


@helper
def _is_on_lasting_floor(turn: Turn, x: int, y: int, z: int) -> bool:
    """One that will not burn or crumble from under it."""
    floor = kind_at(turn, x, y - 1, z)
    is_ground = turn.pool.generated[at(index_of(turn.slots, x, y - 1, z))] != AIR
    lasts = not floor & (EMBER if is_ground else CRUMBLES)
    return lasts and role_at(turn, x, y - 1, z) & RIGID != 0


@helper
def _shed(turn: Turn, x: int, y: int, z: int, ember: int, chance: int) -> None:
    """Now and then a flake of ash drifts down, and settles if a floor is near."""
    ash = turn.rules.shed[at(ember)]
    if ash == AIR or chance % _EMBERS_TO_AN_ASH or not 0 <= x | z < CHUNK:
        return
    east, north = (chance >> 8) % 3 - 1, (chance >> 12) % 3 - 1
    for step in range(2 * ((chance >> 16) % _ASH_DRIFT)):
        i, k = x + east * (step & 1), z + north * (~step & 1)
        if voxel_at(turn, i, y, k) != AIR:
            break
        x, z = i, k
    while y > _NEAREST and voxel_at(turn, x, y - 1, z) == AIR:
        y -= 1
    if _is_on_lasting_floor(turn, x, y, z):
        put(turn, x, y, z, ash, ASHEN)


@helper
def _cool(turn: Turn, x: int, y: int, z: int, ember: int) -> None:
    cooled, roles = turn.rules.cooled[at(ember)], turn.rules.roles
    reshaped = (roles[at(ember)] ^ roles[at(cooled)]) & (RIGID | LOOSE) != 0
    put(turn, x, y, z, cooled, (LOST | UNDERMINED) * reshaped)


@helper
def _quench(turn: Turn, x: int, y: int, z: int) -> None:
    for i in range(x - _QUENCH, x + _QUENCH + 1):
        for j in range(y - _QUENCH, y + _QUENCH + 1):
            for k in range(z - _QUENCH, z + _QUENCH + 1):
                voxel = voxel_at(turn, i, j, k)
                if kind_at(turn, i, j, k) & EMBER and temperature_of(voxel):
                    _cool(turn, i, j, k, voxel & 0xFF)


@inline
def _sample(turn: Turn, x: int, y: int, z: int, fuel: int) -> None:
    """Count an ember that is open to the air. The one of highest rank stands for them all."""
    for n in range(6):
        i, j, k = side_of(n)
        if not role_at(turn, x + i, y + j, z + k) & SOLID:
            sample = turn.samples[
                at(((x >> 4) << 3) | ((y >> 4) << 2) | ((z >> 4) << 1) | (n // 3))
            ]
            rank = hash_at(x, y, z, turn.slots[13]) + 1
            sample[3] = min(sample[3] + 1, 255)
            if rank > sample[5]:
                sample[0], sample[1], sample[2], sample[4], sample[5] = x, y, z, fuel, rank
            return


@inline
def _burn(turn: Turn, x: int, y: int, z: int, voxel: int, seed: int, clearing: bool) -> bool:
    """Burn an ember down for one turn. Returns whether something rigid has gone."""
    rules, ember, fuel = turn.rules, voxel & 0xFF, (voxel >> 8) & 0xFF
    if surroundings(turn, x, y, z) & WATER:
        _quench(turn, x, y, z)
        return False
    loss = max((rules.burn_rate[at(fuel)] * (384 + noise_at(turn, z, x, y, 2))) >> 9, 1)
    rigid = rules.roles[at(ember)] & RIGID != 0
    if temperature_of(voxel) > loss or (rigid and not clearing):
        put(turn, x, y, z, at_temperature(voxel, max(temperature_of(voxel) - loss, 1)), 0)
        _sample(turn, x, y, z, fuel)
        return False
    chilled = _FLOOR_CHARRING if _is_on_lasting_floor(turn, x, y, z) else 1
    if noise_at(turn, x, y, z, 1) < rules.charring[at(fuel)] * chilled:
        _cool(turn, x, y, z, ember)
        return False
    _remove(turn, x, y, z)
    _shed(turn, x, y, z, ember, hash_at(x, y, z, seed))
    return rigid


@kernel
def burn_down(turn: Turn, seed: int, clearing: bool) -> int:
    """Burn the embers in the chunk's awake cells, and cool the fuel.

    Rigid embers that are spent wait for a turn that is `clearing`.
    Returns how many rigid voxels have burnt away, which are listed in `turn.gone`.
    """
    gone = 0
    for cell in range(CELLS**3):
        x0, y0, z0 = ((cell >> 3) & 7) * CELL, (cell >> 6) * CELL, (cell & 7) * CELL
        flags = at(cell_of(index_of(turn.slots, x0, y0, z0)))
        for n in range(CELL**3 if turn.pool.cells[flags] & AWAKE else 0):
            x, y, z = x0 + ((n >> 2) & 3), y0 + (n >> 4), z0 + (n & 3)
            voxel = voxel_at(turn, x, y, z)
            temperature, kind = temperature_of(voxel), turn.rules.kinds[at(voxel & 0xFF)]
            if not (temperature and kind & (EMBER | FUEL | MELTS)):
                continue
            turn.pool.cells[flags] |= NEXT
            if not kind & EMBER:
                put(turn, x, y, z, at_temperature(voxel, max(temperature - _COOLING, 0)), 0)
            elif _burn(turn, x, y, z, voxel, seed, clearing):
                turn.gone[gone, 0], turn.gone[gone, 1], turn.gone[gone, 2] = x, y, z
                gone += 1
    return gone


@helper
def _gather(turn: Turn, search: Search, x: int, y: int, z: int) -> tuple[int, bool]:
    """List what is joined to a rigid voxel. Returns its count, and whether it is a crumb."""
    marks, found, count, done = search.marks, search.found, 1, 0
    found[0, 0], found[0, 1], found[0, 2] = x, y, z
    marks[at(x + CHUNK), at(y + CHUNK), at(z + CHUNK)] = _SEARCHED
    while done < count:
        x, y, z = found[done, 0], found[done, 1], found[done, 2]
        done += 1
        at_hand = min(x, y, z) >= _NEAREST and max(x, y, z) <= _FARTHEST
        if (
            not (at_hand and kind_at(turn, x, y, z) & CRUMBLES)
            or role_at(turn, x, y - 1, z) & LOOSE
        ):
            return count, False
        for n in range(27):
            i, j, k = x + n // 9 - 1, y + n // 3 % 3 - 1, z + n % 3 - 1
            mark = marks[at(i + CHUNK), at(j + CHUNK), at(k + CHUNK)]
            if mark != _SEARCHED and role_at(turn, i, j, k) & RIGID:
                if mark == _HELD or count == LARGEST_CRUMB:
                    return count, False
                marks[at(i + CHUNK), at(j + CHUNK), at(k + CHUNK)] = _SEARCHED
                found[count, 0], found[count, 1], found[count, 2] = i, j, k
                count += 1
    return count, True


@kernel
def crumble(turn: Turn, search: Search, gone: int) -> None:
    """Remove the scraps of fuel and char that have been burnt free. They are too many to drop."""
    marks, found = search.marks, search.found
    for n in range(27 * gone):
        x, y, z = turn.gone[n // 27, 0], turn.gone[n // 27, 1], turn.gone[n // 27, 2]
        x, y, z = x + n // 9 % 3 - 1, y + n // 3 % 3 - 1, z + n % 3 - 1
        if marks[at(x + CHUNK), at(y + CHUNK), at(z + CHUNK)] or not role_at(turn, x, y, z) & RIGID:
            continue
        count, is_crumb = _gather(turn, search, x, y, z)
        for m in range(count):
            x, y, z = found[m, 0], found[m, 1], found[m, 2]
            marks[at(x + CHUNK), at(y + CHUNK), at(z + CHUNK)] = _HELD
            if is_crumb:
                _remove(turn, x, y, z)
