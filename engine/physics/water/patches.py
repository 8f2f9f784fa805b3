"""Patches, each of which holds one body of water with one level; and the pipes between them.

A patch is some touching gaps of an 8 × 8 square, whose floors and roofs are alike. It is grown only
uphill from its lowest gap, so it never has a rim inside it, however low or thin.
"""

import math
from typing import Any

import numpy as np

from engine.core.coords import CHUNK
from engine.core.jit import helper, inline, kernel, lowest_bit, signed
from engine.core.voxel import Array
from engine.physics.rows import SQUARE
from engine.physics.water.gaps import FULL, NO_SEA, first_gap, next_gap

SQUARES = CHUNK // SQUARE
STEPS = 4  # the floors of a patch are at this many heights at most, and so are its roofs
LEDGE = 4  # voxels. Water that drops farther is drawn as a stream
# Its water is moving, if it has any; is in the grid; is level, and waits to be written to the grid.
AWAKE, ASLEEP, SETTLING = range(3)

PATCH = np.dtype(
    [
        ("volume", "i8"),  # of moving water
        ("capacity", "i8"),
        ("head", "f8"),  # the height that its water pushes towards
        ("pressure", "f4"),  # the part of that which is over its roof
        ("give", "f4"),  # its wet area for each voxel of its pipes' width
        ("inflow", "f4"),  # in voxels a second
        ("floor", "i4"),  # the lowest
        ("sea", "i4"),  # the level that it is held at, or NO_SEA
        ("steps", "u1", STEPS),  # how many of its columns have each floor, from the lowest
        ("area", "u1"),  # 0 once its stack has been dropped
        ("state", "u1"),
        ("wanted", "?"),  # it is to be woken
        ("restless", "?"),  # since rest was last looked for
        ("perimeter", "f4"),
        ("pipe", "i4"),  # the first in its list of pipes, or −1
        ("still", "i8"),  # the water that stands in it as voxels
        ("mask", "i8"),  # bit 8x + z for each of its columns
        ("last_level", "f8"),  # when rest was last looked for
        ("x", "i4"),  # its column that is nearest to its middle
        ("z", "i4"),
        ("roof", "i4"),  # the highest
        ("flow", "i4"),  # what its floor gives in a second, or takes
        ("known_lo", "i4"),  # the heights that its stack, and all four beside it, are scanned at
        ("known_hi", "i4"),
        ("hanging", "?"),
        ("wet_sides", "u1"),  # bits for east, west, north and south: where a film could come from
        ("dry_sides", "u1"),  # and where one could spread to
    ],
    align=True,
)
PIPE = np.dtype(
    [
        ("a", "i4"),
        ("b", "i4"),
        ("sill", "i4"),
        ("roof", "i4"),
        ("width", "f4"),
        ("length", "f4"),
        ("flow", "f4"),  # from a to b, in voxels a second
        ("lead", "f4"),  # added to that for one step, which damps ripples
        ("gain", "f4"),  # what the flow gains in a step, for each voxel of head
        ("next_a", "i4"),  # in each end's list
        ("next_b", "i4"),
        ("east", "i2"),  # the sums, over its faces, of the way from a to b
        ("north", "i2"),
        ("x", "f4"),  # and of where they are, from a's column
        ("z", "f4"),
    ]
)


@inline
def is_held(patch: Any) -> bool:
    """Whether it is part of the sea, which keeps its level whatever it gives or takes."""
    return patch.sea != NO_SEA


@inline
def is_pocket(patch: Any) -> bool:
    """Whether it is so small that one step can fill or empty it. Its level then says little."""
    return patch.capacity <= 16 * FULL


@inline
def surface_of(patch: Any, volume: int) -> tuple[float, int]:
    """The level of so much water in a patch, and its area."""
    left, step, area = volume / FULL, 0, signed(patch.steps[0])
    while step < STEPS - 1 and left > area:
        left, step, area = left - area, step + 1, area + patch.steps[step + 1]
    return patch.floor + step + left / area, area


@inline
def level_of(patch: Any) -> float:
    if is_held(patch):
        return float(patch.sea)
    return min(surface_of(patch, patch.volume + patch.still)[0], patch.roof)


@inline
def volume_at(patch: Any, level: int) -> int:
    """What a patch holds up to a level, which is in 256ths of a voxel."""
    volume = 0
    for step in range(STEPS):
        volume += patch.steps[step] * max(level - (patch.floor + step) * FULL, 0)
    return min(volume, patch.capacity)


@inline
def has_water(patch: Any) -> bool:
    return patch.volume > 0 or patch.still > 0 or is_held(patch)


@inline
def are_joined(patches: Array, pipe: Any) -> bool:
    """Whether the water at both ends of a pipe is over its sill."""
    return min(level_of(patches[pipe.a]), level_of(patches[pipe.b])) > pipe.sill


@inline
def next_pipe(pipe: Any, patch: int) -> int:
    return signed(pipe.next_a if pipe.a == patch else pipe.next_b)


@inline
def column_of(square: int, bit: int) -> int:
    """In a stack, whose squares are numbered 4x + z."""
    return ((square >> 2) * SQUARE + (bit >> 3)) * CHUNK + (square & 3) * SQUARE + (bit & 7)


@helper
def _grow(gaps: Array, findings: Array, lowest: Array, seed: int, todo: Array) -> int:
    """The mask of a new patch. `lowest` has each column's lowest gap that is in none yet, or −1."""
    first, sea = gaps[lowest[seed]], findings[lowest[seed]].sea
    mask, todo[0], count = 1 << seed, seed, 1
    top_floor, low_roof, top_roof = first.floor, first.roof, first.roof
    while count:
        count -= 1
        bit = todo[count]
        for east, north in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            x, z = (bit >> 3) + east, (bit & 7) + north
            other = x * SQUARE + z
            if not (0 <= x < SQUARE and 0 <= z < SQUARE) or (mask >> other) & 1:
                continue
            if lowest[other] < 0 or findings[lowest[other]].sea != sea:
                continue
            floor, roof = gaps[lowest[other]].floor, gaps[lowest[other]].roof
            uphill = gaps[lowest[bit]].floor <= floor < first.floor + STEPS
            alike = max(top_roof, roof) - min(low_roof, roof) < STEPS
            if uphill and alike and max(top_floor, floor) < min(low_roof, roof):
                top_floor = max(top_floor, floor)
                low_roof, top_roof = min(low_roof, roof), max(top_roof, roof)
                mask, todo[count], count = mask | (1 << other), other, count + 1
    return mask


@helper
def _middle_of(mask: int) -> int:
    """The bit that is nearest to the middle of all of them."""
    x = z = area = 0.0
    for bit in range(SQUARE**2):
        if (mask >> bit) & 1:
            x, z, area = x + (bit >> 3), z + (bit & 7), area + 1
    nearest, least = 0, math.inf
    for bit in range(SQUARE**2):
        squared = ((bit >> 3) - x / area) ** 2 + ((bit & 7) - z / area) ** 2
        if (mask >> bit) & 1 and squared < least:
            nearest, least = bit, squared
    return nearest


@kernel
def form_patches(
    gaps: Array, findings: Array, corner: tuple[int, int], scratch: Array, patches: Array
) -> int:
    """Share a stack's gaps out among patches, which start as zeros. Returns how many there are.

    `corner` is the stack's lowest x and z, and `scratch` is int64 [2, 64].
    """
    lowest, count = scratch[0], 0
    for square in range(SQUARES**2):
        for bit in range(SQUARE**2):
            lowest[bit] = first_gap(gaps, column_of(square, bit))
        while True:
            seed = -1
            for bit in range(SQUARE**2):
                n = lowest[bit]
                if n >= 0 and (seed < 0 or gaps[n].floor < gaps[lowest[seed]].floor):
                    seed = bit
            if seed < 0:
                break
            patch, first = patches[count], lowest[seed]
            patch.floor, patch.roof = gaps[first].floor, gaps[first].roof
            patch.sea, patch.pipe = findings[first].sea, -1
            patch.mask = bits = _grow(gaps, findings, lowest, seed, scratch[1])
            middle = column_of(square, _middle_of(bits))
            patch.x, patch.z = corner[0] + (middle >> 5), corner[1] + (middle & 31)
            while bits:
                bit, bits = lowest_bit(bits), bits & (bits - 1)
                gap, found = gaps[lowest[bit]], findings[lowest[bit]]
                gap.patch, lowest[bit] = count, next_gap(gaps, lowest[bit])
                patch.area += 1
                patch.steps[gap.floor - patch.floor] += 1
                patch.capacity += (signed(gap.roof) - gap.floor) * FULL
                patch.roof = max(patch.roof, gap.roof)
                patch.still += gap.water
                patch.flow += found.flow
                patch.hanging |= found.hanging
            if has_water(patch) or patch.hanging or patch.flow > 0:
                patch.state = ASLEEP
            count += 1
    return count


@inline
def _link(patches: Array, pipes: Array, n: int) -> None:
    pipe = pipes[n]
    a, b = patches[pipe.a], patches[pipe.b]
    pipe.next_a, pipe.next_b, a.pipe, b.pipe = a.pipe, b.pipe, n, n


@helper
def _add_face(
    patches: Array, pipes: Array, count: int, ends: tuple[int, int], face: tuple[int, ...]
) -> int:
    """Widen the pipe between two patches, or start one. Returns how many pipes there are then.

    `face` is the way from one to the other, the x and z of the first's column, a sill and a roof.
    Each side of a ledge gets a pipe of its own, because each has a stream of its own.
    """
    (a, b), (east, north, x, z, sill, roof) = ends, face
    if a > b:
        a, b, x, z, east, north = b, a, x + east, z + north, -east, -north
    here, there = patches[a], patches[b]
    ledge, n = abs(here.floor - there.floor) > LEDGE, signed(here.pipe)
    while n >= 0:
        pipe = pipes[n]
        if pipe.b == b and not (ledge and pipe.east * east + pipe.north * north <= 0):
            break
        n = next_pipe(pipe, a)
    if n < 0:
        n, count = count, count + 1
        pipe = pipes[n]
        pipe.a, pipe.b, pipe.sill, pipe.roof = a, b, sill, roof
        pipe.width = pipe.flow = pipe.x = pipe.z = pipe.east = pipe.north = 0
        pipe.length = max(math.hypot(float(here.x - there.x), float(here.z - there.z)), 1.0)
        _link(patches, pipes, n)
    pipe = pipes[n]
    pipe.sill, pipe.roof = min(pipe.sill, sill), max(pipe.roof, roof)
    pipe.width, pipe.east, pipe.north = pipe.width + 1, pipe.east + east, pipe.north + north
    pipe.x += x - here.x + (1 + east) / 2
    pipe.z += z - here.z + (1 + north) / 2
    return count


@kernel
def add_pipes(
    here: tuple[Array, int],
    there: tuple[Array, int],
    way: tuple[int, int],
    patches: Array,
    pipes: Array,
    count: int,
) -> int:
    """Join each column of a stack to the next one east, or north. Returns the number of pipes.

    A stack is its gaps and the index of its first patch. `there` is the same stack, or the next.
    """
    (gaps, first), (other_gaps, other_first), (east, north) = here, there, way
    within = first == other_first
    for x in range(0 if within else 31 * east, CHUNK - within * east):
        for z in range(0 if within else 31 * north, CHUNK - within * north):
            m = first_gap(gaps, x * CHUNK + z)
            n = first_gap(other_gaps, ((x + east) & 31) * CHUNK + ((z + north) & 31))
            while m >= 0 and n >= 0:
                ours, theirs = gaps[m], other_gaps[n]
                a, b = first + ours.patch, other_first + theirs.patch
                sill, roof = signed(max(ours.floor, theirs.floor)), min(ours.roof, theirs.roof)
                if a != b and sill < roof:
                    place = (patches[a].x & ~31) + x, (patches[a].z & ~31) + z
                    face = east, north, place[0], place[1], sill, signed(roof)
                    count = _add_face(patches, pipes, count, (a, b), face)
                if ours.roof < theirs.roof:
                    m = next_gap(gaps, m)
                else:
                    n = next_gap(other_gaps, n)
    return count


@kernel
def relink(patches: Array, pipes: Array) -> int:
    """Drop the pipes of patches that are gone, and list the rest anew. Returns how many remain."""
    for patch in patches:
        patch.pipe, patch.perimeter = -1, 0
    count = 0
    for n in range(len(pipes)):
        a, b = patches[pipes[n].a], patches[pipes[n].b]
        if a.area and b.area:
            pipes[count] = pipes[n]
            _link(patches, pipes, count)
            a.perimeter += pipes[count].width
            b.perimeter += pipes[count].width
            count += 1
    return count
