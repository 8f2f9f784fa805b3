"""How heat spreads from embers, and what catches or melts.

A hot ember warms the six voxels that it touches, and sends one flame along a random path, which
most often rises. A flame licks along the surface of fuel, and stops at anything else that is solid.

Only the chunk whose turn it is takes up heat, from its own embers and its neighbours'. So a turn
changes one chunk, and only that is saved and meshed again.
"""

from engine.content.table import LOOSE, RIGID
from engine.core.coords import CHUNK
from engine.core.jit import at, helper, inline, kernel
from engine.physics.fire.rules import (
    AIRY,
    ALL,
    EMBER,
    FLAME_ASIDE,
    FLAME_UP,
    FLAMES,
    FUEL,
    HOTTEST,
    MELTS,
    OPEN,
    WATER,
)
from engine.physics.fire.turn import (
    AWAKE,
    LOST,
    NEXT,
    UNDERMINED,
    Turn,
    at_temperature,
    hash_at,
    kind_at,
    noise_at,
    put,
    side_of,
    temperature_of,
    voxel_at,
)
from engine.physics.pool import CELL, cell_of, index_of

_TOUCH_HEAT, _FLAME_HEAT = 180, 165
_BELOW, _BESIDE = (-(-reach // CELL) * CELL for reach in (FLAME_UP, FLAME_ASIDE))
_LEAVES_IN_A_FLAME = 8  # so many voxels of leaves give the heat of one of wood


@inline
def surroundings(turn: Turn, x: int, y: int, z: int) -> int:
    """The kinds of the six neighbours of a voxel in the chunk. Moving water counts as WATER."""
    kinds = 0
    for n in range(6):
        i, j, k = side_of(n)
        kinds |= kind_at(turn, x + i, y + j, z + k)
        kinds |= WATER * turn.wet[at(x + i + 1), at(y + j + 1), at(z + k + 1)]
    return kinds


@helper
def _is_near_where_lit(turn: Turn, x: int, z: int, reach: int) -> bool:
    """Height does not count, so that a tree burns to its top."""
    broad, fine = noise_at(turn, x, -turn.corner[1], z, 3), noise_at(turn, x, -turn.corner[1], z, 1)
    ragged = reach * (0.6 + (4 * broad + fine) / 3200)
    for n in range(len(turn.lit)):
        east, north = x + turn.corner[0] - turn.lit[n, 0], z + turn.corner[2] - turn.lit[n, 2]
        if east * east + north * north < ragged * ragged:
            return True
    return False


@inline
def _may_catch(turn: Turn, x: int, y: int, z: int, material: int, source: int) -> bool:
    """What was generated burns only near where a fire was lit, or one would take the whole map.

    Ground is the exception, under other fuel that burns: it only chars, and passes nothing on.
    """
    rules = turn.rules
    if turn.pool.generated[at(index_of(turn.slots, x, y, z))] != material:
        return True
    if rules.charring[at(material)] == ALL > rules.charring[at(source)]:
        return True
    return _is_near_where_lit(turn, x, z, rules.wildfire[at(material)])


@helper
def _catch(turn: Turn, x: int, y: int, z: int, material: int) -> None:
    """Fuel catches in small cubes. Single voxels would make four times the quads."""
    roles = turn.rules.roles
    size = 2 if roles[at(material)] & RIGID else CELL
    ember = at_temperature(turn.rules.heated[at(material)], HOTTEST)
    reshaped = (roles[at(material)] ^ roles[at(ember & 0xFF)]) & (RIGID | LOOSE) != 0
    for i in range(x & -size, (x & -size) + size):
        for j in range(y & -size, (y & -size) + size):
            for k in range(z & -size, (z & -size) + size):
                if voxel_at(turn, i, j, k) & 0xFF == material:
                    put(turn, i, j, k, ember, LOST * reshaped)


@inline
def _warm(turn: Turn, x: int, y: int, z: int, heat: int, source: int) -> bool:
    """Warm a voxel of the chunk, from an ember of some fuel. True if a flame gets past it."""
    rules, voxel = turn.rules, voxel_at(turn, x, y, z)
    material = voxel & 0xFF
    kind = rules.kinds[at(material)]
    around = surroundings(turn, x, y, z) | kind
    if kind & FUEL and around & WATER:
        return False
    heat = (heat * rules.uptake[at(material)] * (384 + noise_at(turn, x, y, z, 2))) >> 17
    if not around & OPEN:
        heat //= 2
    elif kind & AIRY:
        heat *= 2  # so fire runs over the outside of a crown, where it is seen
    temperature = temperature_of(voxel) + heat
    if temperature < HOTTEST:
        put(turn, x, y, z, at_temperature(voxel, temperature), 0)
    elif kind & MELTS:
        put(turn, x, y, z, rules.heated[at(material)], LOST | UNDERMINED)
    elif _may_catch(turn, x, y, z, material, source):
        _catch(turn, x, y, z, material)
    return kind & FUEL != 0 and around & AIRY != 0


@inline
def _reach(turn: Turn, x: int, y: int, z: int, heat: int, source: int) -> bool:
    """Bring heat to any voxel. Returns whether a flame gets past it."""
    kind = kind_at(turn, x, y, z)
    if not kind & (FUEL | MELTS):
        return kind & (AIRY | EMBER) != 0
    turn.pool.cells[at(cell_of(index_of(turn.slots, x, y, z)))] |= NEXT
    if 0 <= x | y | z < CHUNK:
        return _warm(turn, x, y, z, heat, source)
    return kind & FUEL != 0  # it is warmed in its own chunk's turn


@inline
def _meets_chunk(start: int, length: int) -> bool:
    return max(start, start + length) >= 0 and min(start, start + length) < CHUNK


@inline
def _give_heat(turn: Turn, x: int, y: int, z: int, source: int, flame: int) -> None:
    if min(x, y, z) >= -1 and max(x, y, z) <= CHUNK:
        for n in range(6):
            i, j, k = side_of(n)
            _reach(turn, x + i, y + j, z + k, _TOUCH_HEAT, source)
    path, length = turn.rules.paths[at(flame)], turn.rules.lengths[at(flame)]
    tip = path[at(length - 1)]
    if _meets_chunk(x, tip[0]) and _meets_chunk(y, tip[1]) and _meets_chunk(z, tip[2]):
        for step in range(length):
            i, j, k = x + path[at(step), 0], y + path[at(step), 1], z + path[at(step), 2]
            if not _reach(turn, i, j, k, _FLAME_HEAT, source):
                return


@kernel
def spread_heat(turn: Turn, seed: int) -> None:
    """From the embers of every awake cell that is within a flame's reach of the chunk."""
    for y0 in range(-_BELOW, CHUNK + CELL, CELL):
        for x0 in range(-_BESIDE, CHUNK + _BESIDE, CELL):
            for z0 in range(-_BESIDE, CHUNK + _BESIDE, CELL):
                if not turn.pool.cells[at(cell_of(index_of(turn.slots, x0, y0, z0)))] & AWAKE:
                    continue
                for n in range(CELL**3):
                    x, y, z = x0 + (n >> 4), y0 + ((n >> 2) & 3), z0 + (n & 3)
                    voxel = voxel_at(turn, x, y, z)
                    kind = turn.rules.kinds[at(voxel & 0xFF)]
                    # One that has only just caught waits, or fire would cross a chunk in one turn.
                    if kind & EMBER and 0 < temperature_of(voxel) < HOTTEST:
                        chance = hash_at(x, y, z, seed)
                        if not kind & AIRY or (chance >> 8) % _LEAVES_IN_A_FLAME == 0:
                            _give_heat(turn, x, y, z, (voxel >> 8) & 0xFF, chance % FLAMES)
