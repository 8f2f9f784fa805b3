"""Puts water into one stack's patches, and takes it out: from rows, as drops, and as voxels.

Each kernel is given the stack's gaps, and its own patches alone.
"""

import math
from typing import Any

from engine.core.coords import CHUNK, WORLD_HI, Int3
from engine.core.jit import helper, inline, kernel, lowest_bit, signed
from engine.core.voxel import Array
from engine.physics.rows import SQUARE
from engine.physics.water.flow import GRAVITY, TURN_S
from engine.physics.water.gaps import COLUMNS, FULL, first_gap, next_gap
from engine.physics.water.patches import (
    ASLEEP,
    AWAKE,
    SQUARES,
    STEPS,
    are_joined,
    column_of,
    has_water,
    is_held,
    level_of,
    next_pipe,
)

_FASTEST_FALL = 600  # voxels a second
_LEAST_RISE = 2  # voxels that a drop may raise a patch by in one turn
_SPLASH = 4  # voxels
_MOST_PUSH = 300  # voxels that water is pushed aside; with no room so near, it rises


@inline
def _square_of(x: int, z: int) -> int:
    return (x // SQUARE % SQUARES) * SQUARES + z // SQUARE % SQUARES


@inline
def _add(patch: Any, volume: int) -> None:
    patch.volume += volume * (not is_held(patch))
    patch.wanted |= patch.state != AWAKE


@kernel
def pour_back(gaps: Array, patches: Array, sheets: Array, left: Array) -> None:
    """Put the water of some SHEETs where it was. `left` gets what of each has lost its place."""
    for n in range(len(sheets)):
        sheet, last = sheets[n], -1
        level, rest, bits = sheet.floor + sheet.depth, signed(sheet.volume), signed(sheet.mask)
        while bits:
            bit, bits = lowest_bit(bits), bits & (bits - 1)
            m = first_gap(gaps, column_of(_square_of(sheet.x, sheet.z), bit))
            while m >= 0 and gaps[m].floor < max(level, sheet.floor + sheet.step + 1):
                gap, m = gaps[m], next_gap(gaps, m)
                if gap.roof > sheet.floor + sheet.step:
                    depth = min(gap.roof, level) - max(gap.floor, sheet.floor)
                    share, last = min(max(int(depth * FULL), 0), rest), signed(gap.patch)
                    _add(patches[last], share)
                    rest -= share
        if last >= 0:  # rounding leaves a little over, and so does a sloping roof
            patch = patches[last]
            share = min(rest, STEPS * FULL * patch.area, max(patch.capacity - patch.volume, 0))
            _add(patch, share)
            rest -= share
        left[n] = rest


@kernel
def stir(gaps: Array, patches: Array, lo: Array, hi: Array) -> None:
    """Mark as wanted the sleeping patches whose water, or spring, a box touches."""
    for x in range(lo[0], hi[0]):
        for z in range(lo[2], hi[2]):
            n = first_gap(gaps, x % CHUNK * CHUNK + z % CHUNK)
            while n >= 0 and gaps[n].floor < hi[1]:
                gap, patch, n = gaps[n], patches[gaps[n].patch], next_gap(gaps, n)
                top = gap.roof if patch.hanging else gap.floor + gap.water // FULL + 1
                patch.wanted |= patch.state != AWAKE and min(top, gap.roof) > lo[1]


@kernel
def want_joined(patches: Array, pipes: Array, first: int, end: int) -> None:
    """Mark as wanted all of a stack's still water that is joined to what is wanted already.

    It is given every patch, and the range that is the stack's.
    """
    growing = True
    while growing:
        growing = False
        for n in range(first, end):
            m = signed(patches[n].pipe) if patches[n].wanted and not is_held(patches[n]) else -1
            while m >= 0:
                pipe, m = pipes[m], next_pipe(pipes[m], n)
                other = patches[pipe.a + pipe.b - n]
                still = other.state == ASLEEP and not (other.wanted or is_held(other))
                if first <= pipe.a + pipe.b - n < end and still and are_joined(patches, pipe):
                    other.wanted = growing = True


@helper
def _filled_to(gaps: Array, members: Array, level: int) -> int:
    volume = 0
    for n in members:
        volume += max(min(level, gaps[n].roof * FULL) - gaps[n].floor * FULL, 0)
    return volume


@inline
def _is_rounded_off(patch: Any, bit: int) -> bool:
    """Whether a column is left dry so that a puddle's corner is round, and not a patch's."""
    east, north = (bit >> 3) - 3.5, (bit & 7) - 3.5
    corner = (1 if east > 0 else 2) | (4 if north > 0 else 8)
    film = patch.steps[0] == SQUARE**2 and 2 * patch.volume < SQUARE**2 * FULL
    return film and patch.dry_sides & corner == corner and east * east + north * north > 15


@kernel
def share_out(gaps: Array, patches: Array, chosen: Array, members: Array, fills: Array) -> None:
    """Work out what each gap of the chosen patches is to hold, which empties those patches.

    What does not fit stays in their `volume`. `members` is int64 [64] of scratch space.
    """
    for number in chosen:
        patch, count = patches[number], 0
        for bit in range(SQUARE**2):
            n = first_gap(gaps, column_of(_square_of(patch.x, patch.z), bit))
            while n >= 0 and gaps[n].patch != number:
                n = next_gap(gaps, n)
            members[count], count = n, count + (n >= 0 and not _is_rounded_off(patch, bit))
        level, too_high = patch.floor * FULL, int(level_of(patch) + 2 * STEPS) * FULL
        while too_high > level + 1:
            middle = (level + too_high) // 2
            fits = _filled_to(gaps, members[:count], middle) <= patch.volume
            level, too_high = (middle, too_high) if fits else (level, middle)
        patch.still, patch.state = _filled_to(gaps, members[:count], level), ASLEEP
        for n in members[:count]:
            gap = gaps[n]
            extra = patch.still < patch.volume and gap.floor * FULL <= level < gap.roof * FULL
            fills[n] = max(min(level, gap.roof * FULL) - gap.floor * FULL, 0) + extra
            patch.still += extra
        patch.volume -= patch.still


@kernel
def move_drops(gaps: Array, patches: Array, drops: Array, chosen: Array, stuck: Array) -> None:
    """Let some drops fall for a turn, and run into what they land on.

    One that finds no room gets, in `stuck`, the height of the next gap above it.
    """
    for number in chosen:
        drop = drops[number]
        n = first_gap(gaps, math.floor(drop.x) % CHUNK * CHUNK + math.floor(drop.z) % CHUNK)
        while n >= 0 and gaps[n].roof <= drop.y:
            n = next_gap(gaps, n)
        if n < 0 or gaps[n].floor > drop.y:
            stuck[number] = gaps[n].floor if n >= 0 else drop.y + CHUNK
            continue
        gap, patch = gaps[n], patches[gaps[n].patch]
        surface = min(max(level_of(patch), gap.floor), gap.roof - 0.5)
        drop.speed = min(drop.speed + GRAVITY * TURN_S, _FASTEST_FALL)
        drop.y = max(drop.y - drop.speed * TURN_S, surface)
        if drop.y > surface:
            continue
        rise = max(drop.volume / drop.width**2, _LEAST_RISE * FULL)
        room = patch.capacity - patch.volume - patch.still
        share = min(signed(drop.volume), int(rise * patch.area), room)
        if is_held(patch):
            drop.volume = 0
        elif share > 0:
            _add(patch, share)
            drop.volume, patch.restless = signed(drop.volume) - share, True
        else:
            stuck[number] = gap.roof


@kernel
def push_aside(patches: Array, drop: Any, above: float) -> None:
    """Move a drop that has no room to the nearest open water. With none near, it rises."""
    nearest, least = -1, float(_MOST_PUSH**2)
    for n in range(len(patches)):
        patch = patches[n]
        room = patch.capacity - patch.volume - patch.still
        if patch.area and has_water(patch) and room > STEPS * FULL * patch.area:
            up = min(max(drop.y, patch.floor), level_of(patch)) - drop.y
            squared = (patch.x - drop.x) ** 2 + (patch.z - drop.z) ** 2 + up**2
            if squared < least:
                nearest, least = n, squared
    if nearest >= 0:
        patch = patches[nearest]
        share = signed(drop.volume)
        if not is_held(patch):
            share = min(share, _LEAST_RISE * FULL * patch.area)
        _add(patch, share)
        drop.volume = signed(drop.volume) - share
        drop.x, drop.y, drop.z = patch.x + 0.5, level_of(patch) + STEPS - 1, patch.z + 0.5
    else:
        drop.y, drop.volume = above, signed(drop.volume) * (above < WORLD_HI[1])


@kernel
def mark_wet(gaps: Array, patches: Array, drops: Array, corner: Int3, wet: Array) -> bool:
    """Mark the voxels of a chunk that moving water is in. A drop splashes some around it too."""
    found = False
    for column in range(COLUMNS):
        n = first_gap(gaps, column)
        while n >= 0:
            gap, patch, n = gaps[n], patches[gaps[n].patch], next_gap(gaps, n)
            top = min(math.ceil(level_of(patch)), gap.roof) if patch.volume else gap.floor
            for y in range(max(gap.floor - corner[1], 0), min(top - corner[1], CHUNK)):
                wet[column >> 5, y, column & 31] = found = True
    for drop in drops:
        x, y, z = int(drop.x - corner[0]), int(drop.y - corner[1]), int(drop.z - corner[2])
        reach = _SPLASH + int(min(drop.width, SQUARE))
        for i in range(max(x - reach, 0), min(x + reach + 1, CHUNK)):
            for j in range(max(y - 4 * reach, 0), min(y + reach, CHUNK)):
                for k in range(max(z - reach, 0), min(z + reach + 1, CHUNK)):
                    wet[i, j, k] = found = True
    return found
