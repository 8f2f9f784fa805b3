"""Moves water through the pipes.

A difference of head speeds a pipe's flow up, and the flow keeps its momentum, so water levels out
in seconds. Volumes are whole numbers, and what leaves one patch enters another, so none is lost.
"""

import math
from typing import Any

from engine.core.coords import CHUNK, VOXELS_PER_M
from engine.core.jit import at, helper, inline, kernel, signed
from engine.core.voxel import Array
from engine.physics.water.gaps import FULL
from engine.physics.water.patches import (
    AWAKE,
    has_water,
    is_held,
    is_pocket,
    level_of,
    next_pipe,
    surface_of,
)

TURN_S = 1 / 30
GRAVITY = 9.8 * VOXELS_PER_M
SPRING_HEAD = 2 * VOXELS_PER_M  # a spring stops under this much water
_STEPS = 2
_STEP_S = TURN_S / _STEPS
_SWEEPS, _LEAST_SWEEPS, _MOST_PRESSES = 16, 2, 30_000  # a large flooded cave gets fewer sweeps
_OVER_RELAXATION = 1.5
# The share of any excess that a flooded patch sheds in a step. The sweeps do not converge in a
# large cave, and with more than friction takes away, its pressure would swing for ever.
_SHEDDING = 0.003
# What is left of a flow after a step: with the head, and against it. The latter stops sloshing.
_WITH, _AGAINST = (1 / (1 + friction * _STEP_S) for friction in (0.3, 2.3))
_FILM = 0.5  # voxels: water must be this deep to spread over dry ground, so that puddles end
# A bit for each `wet_sides` with three or four. Such a patch fills, so a puddle has no holes.
_ENCLOSED = sum(1 << sides for sides in range(16) if sides.bit_count() >= 3)
_WAKING_HEAD = 0.25
_RESTLESS_HEAD = _FILM + 0.1


@helper
def _find_heads(patches: Array) -> None:
    for patch in patches:
        patch.inflow = 0
        if is_held(patch):
            patch.head, patch.give = patch.sea, math.inf
        elif patch.area:
            level, area = surface_of(patch, min(patch.volume + patch.still, patch.capacity))
            film = 0.0 if _ENCLOSED >> patch.wet_sides & 1 else _FILM
            patch.head = max(level, 2 * patch.floor + film - level) + patch.pressure
            patch.give = area / patch.perimeter
        patch.wet_sides = patch.dry_sides = 0


@helper
def _list_flooded(patches: Array, flooded: Array) -> int:
    """The patches that are full, or may be after this step. Returns how many there are."""
    count = 0
    for n in range(len(patches)):
        patch = patches[at(n)]
        soon = patch.volume + int(2 * patch.inflow * _STEP_S * FULL)
        near_roof = soon > max(patch.capacity - 2 * FULL * patch.area, 0)
        if (near_roof or patch.pressure > 0) and patch.state == AWAKE and not is_held(patch):
            flooded[count], count = n, count + 1
    return count


@inline
def _note_side(patch: Any, other: Any, east: int, north: int) -> None:
    side = (east > 0) | (east < 0) << 1 | (north > 0) << 2 | (north < 0) << 3
    if abs(other.floor - patch.floor) <= 1:
        patch.wet_sides |= side * (
            other.floor == patch.floor and 16 * other.volume > other.area * FULL
        )
        patch.dry_sides |= side * (not has_water(other))


@inline
def _accelerate(pipe: Any, a: Any, b: Any) -> None:
    head_a, head_b = max(a.head, pipe.sill), max(b.head, pipe.sill)
    upper, fall = max(head_a, head_b), head_a - head_b
    depth, flow = min(upper, pipe.roof) - pipe.sill, pipe.flow
    pipe.flow = pipe.lead = pipe.gain = 0
    if not (has_water(a) or has_water(b)) or (is_held(a) and is_held(b)):
        return
    _note_side(a, b, pipe.east, pipe.north)
    _note_side(b, a, -pipe.east, -pipe.north)
    if depth < 0.05:
        return
    if a.state != AWAKE or b.state != AWAKE:
        sleeper, other = (b, a) if a.state == AWAKE else (a, b)
        if other.state == AWAKE and has_water(other) and has_water(a if fall > 0 else b):
            sleeper.wanted |= abs(fall) > _WAKING_HEAD
        return
    stable = 1.1 * min(a.give, b.give) / _STEP_S**2  # any quicker, and a small patch would ring
    pipe.gain = pipe.width * min(GRAVITY * depth / pipe.length, stable) * _STEP_S
    push = pipe.gain * fall
    critical = pipe.width * depth * math.sqrt(GRAVITY * (upper - pipe.sill))
    flow = flow * (_WITH if flow * push >= 0 else _AGAINST) + push
    pipe.flow = min(max(flow, -critical), critical)
    if a.pressure == 0 and b.pressure == 0:
        pipe.lead = min(max(pipe.flow + 0.3 * push, -critical), critical) - pipe.flow
    (b if pipe.flow > 0 else a).inflow += abs(pipe.flow)


@helper
def _press(patches: Array, pipes: Array, n: int) -> None:
    """Change a flooded patch's pressure so that no more flows into it than fits."""
    patch, inflow, gain = patches[n], 0.0, 0.0
    m = signed(patch.pipe)
    while m >= 0:
        pipe = pipes[m]
        inflow += (pipe.flow + pipe.lead) * (1 if pipe.b == n else -1)
        gain, m = gain + pipe.gain, next_pipe(pipe, n)
    if gain == 0:
        patch.pressure = 0
        return
    room = (patch.capacity - patch.volume) / (FULL * _STEP_S)
    excess = inflow - (room if room > 0 else _SHEDDING * room)
    rise = max(_OVER_RELAXATION * excess / gain, -patch.pressure)
    patch.pressure, m = max(patch.pressure + rise, 0.0), signed(patch.pipe)
    while m >= 0:
        pipe = pipes[m]
        pipe.flow += pipe.gain * rise * (-1 if pipe.b == n else 1)
        m = next_pipe(pipe, n)


@inline
def _carry(pipe: Any, a: Any, b: Any) -> None:
    moved = int((pipe.flow + pipe.lead) * _STEP_S * FULL)
    source, target = (a, b) if moved > 0 else (b, a)
    amount = abs(moved) if is_held(source) else min(abs(moved), source.volume)
    if amount < abs(moved):
        pipe.flow = math.copysign(amount, moved) / (_STEP_S * FULL)
    source.volume -= amount * (not is_held(source))
    target.volume += amount * (not is_held(target))
    if amount and source.head - max(target.head, pipe.sill) > _RESTLESS_HEAD:
        target.restless |= not is_pocket(target)


@inline
def _run_spring(patch: Any, springs_run: bool) -> None:
    """Or a grate, whose flow is negative."""
    amount = int(patch.flow * TURN_S)
    if amount < 0:
        amount = max(amount, -patch.volume)
    elif springs_run and level_of(patch) + patch.pressure < patch.floor + SPRING_HEAD:
        amount = min(amount, max(patch.capacity - patch.volume, 0))
    else:
        amount = 0
    patch.volume += amount
    patch.restless |= amount != 0


@inline
def _is_in(patch: Any, stacks: Array) -> bool:
    found = False
    for n in range(len(stacks)):
        found |= stacks[n, 0] == patch.x // CHUNK and stacks[n, 1] == patch.z // CHUNK
    return found


@kernel
def move_water(
    patches: Array, pipes: Array, springs_run: bool, stopped: Array, flooded: Array
) -> None:
    """One turn. Springs in the `stopped` stacks do not run. `flooded` is int32 scratch space."""
    for patch in patches:
        if patch.flow and patch.area and patch.state == AWAKE and not is_held(patch):
            overflows = _is_in(patch, stopped)
            _run_spring(patch, springs_run and not overflows)
            patch.restless |= patch.flow > 0 and not (springs_run or overflows)  # it only waits
    for _ in range(_STEPS):
        _find_heads(patches)
        for pipe in pipes:
            _accelerate(pipe, patches[at(pipe.a)], patches[at(pipe.b)])
        count = _list_flooded(patches, flooded)
        for sweep in range(min(_SWEEPS, max(_MOST_PRESSES // (count + 1), _LEAST_SWEEPS))):
            for n in range(count):
                _press(patches, pipes, flooded[count - 1 - n if sweep & 1 else n])
        for pipe in pipes:
            if pipe.gain:
                _carry(pipe, patches[at(pipe.a)], patches[at(pipe.b)])
