"""Makes the mesh of moving water from its rows.

The sheets of a square that touch are drawn as one smooth surface, whose corners it shares with
those of the squares around. Where a sheet ends it has a side, which shows through glass. Streams
and drops are tubes.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.core.coords import Int3
from engine.core.jit import helper, inline, kernel, lowest_bit, signed
from engine.core.sets import join, root_of
from engine.core.voxel import Array
from engine.physics.rows import DROP, FLOODED, HELD, SQUARE
from engine.physics.water.flow import GRAVITY
from engine.physics.water.gaps import FULL
from engine.physics.water.patches import LEDGE

# A vertex is float32 [3, 4]: its place and its foam; its velocity and its opacity; its normal.
VERTEX_SHAPE = (3, 4)
_EAST_EDGE, _SOUTH_EDGE = -1 << 56, 0x0101010101010101  # bits of a mask: x = 7, and z = 0
_WAYS = ((1, 0), (-1, 0), (0, 1), (0, -1))
_INSIDE = 0.04  # voxels that a side lies within the wall, which hides it unless it is glass
_SEGMENTS = 5
_LONGEST_STREAM = 1500.0
_MOST_DROPS = 2048
_DROP_STRETCH = 1.4  # a drop is drawn this many times as long as it is
_DROP_TRAIL_S = 0.14  # so that drops that follow each other join up

# For each sheet. The sums are those of a whole surface, and kept at its root.
_WORK = np.dtype(
    [("next", "i8"), ("mask", "i8"), ("area", "f8"), ("sums", "f8", 4), ("covered", "i8", 4)]
)
_HEIGHT, _EAST, _NORTH, _FOAM, _SLOPE_X, _SLOPE_Z, _DEPTH, _COUNT = range(8)  # sums at a corner


class _Scratch(NamedTuple):
    work: Array
    surfaces: Array  # disjoint sets of sheets
    joints: Array  # and of corners: 4 × the surface's root + 2x + z
    corners: Array  # float64 [corner, 8]
    table: Array  # a hash table of the first sheet in each square, or −1


class Spout(NamedTuple):
    """A stream that is being poured. Its water falls as drops, too few to be seen as one."""

    onto: Int3
    top: int
    width: int

    def as_drop(self) -> Array:
        x, y, z = self.onto
        length = max(self.top - y, 1) / _DROP_STRETCH
        speed, volume = length / _DROP_TRAIL_S, self.width**2 * length * FULL / 2
        return np.array([(x + 0.5, self.top - length, z + 0.5, speed, self.width, volume)], DROP)


def mesh_water(sheets: Array, streams: Array, drops: Array, origin: Int3) -> Array:
    """float32 [quad, 4, *VERTEX_SHAPE], measured from an origin."""
    sheets, drops = sheets[sheets["depth"] > 0], drops[:_MOST_DROPS].copy()
    count, size = len(sheets), 4 << len(sheets).bit_length()
    sets = np.arange(count), np.arange(4 * count)
    scratch = _Scratch(np.zeros(count, _WORK), *sets, np.zeros((4 * count, 8)), np.full(size, -1))
    join_sheets(sheets, scratch)
    most = 3 * count + 4 * ((_SEGMENTS + 1) * len(streams) + len(drops)) + 64
    while True:
        quads = np.empty((most, 4, *VERTEX_SHAPE), np.float32)
        if (most := write_quads(sheets, streams.copy(), drops, scratch, origin, quads)) < len(
            quads
        ):
            return quads[:most]
        most += 1


@inline
def _slot_of(sheets: Array, table: Array, x: int, z: int) -> int:
    slot = ((x * 0x9E3779B1 + z * 0x85EBCA77) >> 12) & (len(table) - 1)
    while table[slot] >= 0 and (sheets[table[slot]].x != x or sheets[table[slot]].z != z):
        slot = (slot + 1) & (len(table) - 1)
    return slot


@inline
def _beside(mask: int, way: int, across: bool) -> int:
    """The columns whose neighbour that way is in a mask, of this square or else of the next."""
    if way == 0:
        return mask << 56 if across else (mask >> 8) & ~_EAST_EDGE
    if way == 1:
        return (mask >> 56) & 0xFF if across else mask << 8
    if way == 2:
        return (mask & _SOUTH_EDGE) << 7 if across else (mask >> 1) & ~(_SOUTH_EDGE << 7)
    return (mask >> 7) & _SOUTH_EDGE if across else (mask << 1) & ~_SOUTH_EDGE


@helper
def _link(sheets: Array, scratch: _Scratch, n: int, way: int, across: bool) -> None:
    """Join a sheet to those that it touches one way: as one surface, or else at their corners."""
    sheet, (east, north) = sheets[n], _WAYS[way]
    x, z = sheet.x + east * SQUARE * across, sheet.z + north * SQUARE * across
    m = scratch.table[_slot_of(sheets, scratch.table, x, z)]
    while m >= 0:
        other = sheets[m]
        touching = signed(sheet.mask) & _beside(signed(other.mask), way, across)
        lowest = min(sheet.floor + sheet.depth, other.floor + other.depth)
        if touching and lowest + LEDGE >= max(sheet.floor, other.floor):
            scratch.work[n].covered[way] |= touching
            if (sheet.flags | other.flags) & FLOODED or m == n:
                pass
            elif not across:
                join(scratch.surfaces, n, m)
            elif east + north > 0:
                ours, theirs = 4 * root_of(scratch.surfaces, n), 4 * root_of(scratch.surfaces, m)
                for end in (0, 1 + north):
                    join(scratch.joints, ours + 2 * east + north + end, theirs + end)
        m = scratch.work[m].next


@inline
def _corner(scratch: _Scratch, surface: int, number: int) -> int:
    return root_of(scratch.joints, 4 * surface + number)


@kernel
def join_sheets(sheets: Array, scratch: _Scratch) -> None:
    work, table = scratch.work, scratch.table
    for n in range(len(sheets)):
        slot = _slot_of(sheets, table, signed(sheets[n].x), signed(sheets[n].z))
        work[n].next, table[slot] = table[slot], n
    for across in (False, True):
        for n in range(len(sheets)):
            for way in range(4):
                _link(sheets, scratch, n, way, across)
    for n in range(len(sheets)):
        sheet, root, area, bits = (
            sheets[n],
            work[root_of(scratch.surfaces, n)],
            0,
            signed(sheets[n].mask),
        )
        root.mask |= 0 if sheet.flags & HELD else bits
        while bits:
            area, bits = area + 1, bits & (bits - 1)
        # Over uneven ground a thin sheet is raised a little, or the steps would cut it to shreds.
        level = sheet.floor + max(sheet.depth, 0.4 * min(sheet.step, 2))
        weight = area * min(sheet.depth, 1.0)
        root.area += weight
        for k, value in enumerate(
            (level, np.float64(sheet.east), np.float64(sheet.north), np.float64(sheet.foam))
        ):
            root.sums[k] += weight * value
    for n in range(len(sheets)):
        weight = 100.0 if sheets[n].flags & HELD else min(work[n].area, 8.0)
        for number in range(4 if work[n].area else 0):
            corner = scratch.corners[_corner(scratch, n, number)]
            for k in range(4):
                corner[k] += weight * work[n].sums[k] / work[n].area
            corner[_DEPTH] += weight * min(sheets[n].depth, 16.0)
            corner[_COUNT] += weight
    for corner in scratch.corners:
        for k in range(_COUNT if corner[_COUNT] else 0):
            corner[k] /= corner[_COUNT]
        corner[_COUNT] = 0
    for n in range(len(sheets)):
        if work[n].area:
            a, b = (
                scratch.corners[_corner(scratch, n, 0), _HEIGHT],
                scratch.corners[_corner(scratch, n, 1), _HEIGHT],
            )
            c, d = (
                scratch.corners[_corner(scratch, n, 2), _HEIGHT],
                scratch.corners[_corner(scratch, n, 3), _HEIGHT],
            )
            for number in range(4):
                corner = scratch.corners[_corner(scratch, n, number)]
                corner[_SLOPE_X] += (c + d - a - b) / (2 * SQUARE)
                corner[_SLOPE_Z] += (b + d - a - c) / (2 * SQUARE)
                corner[_COUNT] += 1


@inline
def _set(row: Array, x: float, y: float, z: float, w: float) -> None:
    row[0], row[1], row[2], row[3] = x, y, z, w


@helper
def _surface_vertex(
    sheet: Any, scratch: _Scratch, root: int, at: Int3, origin: Int3, out: Array
) -> None:
    """`at` is x and z within the square, with between them 1 for the surface or 0 for the floor."""
    u, v = at[0] / SQUARE, at[2] / SQUARE
    height = east = north = foam = slope_x = slope_z = depth = 0.0
    for number in range(4):
        corner = scratch.corners[_corner(scratch, root, number)]
        share = (u if number & 2 else 1 - u) * (v if number & 1 else 1 - v)
        height, foam = height + share * corner[_HEIGHT], foam + share * corner[_FOAM]
        east, north = east + share * corner[_EAST], north + share * corner[_NORTH]
        slope_x += share * corner[_SLOPE_X] / corner[_COUNT]
        slope_z += share * corner[_SLOPE_Z] / corner[_COUNT]
        depth += (
            share * corner[_DEPTH] * min(corner[_COUNT] / 4, 1.0) ** 2
        )  # so a film's edge fades
    height = max(height + _INSIDE, sheet.floor) if at[1] else sheet.floor
    x, z = sheet.x + at[0] - origin[0], sheet.z + at[2] - origin[2]
    _set(out[0], x, height - origin[1], z, foam / 255)
    _set(out[1], east, 0.0, north, min(0.1 + 2.0 * depth, 1.0))
    _set(out[2], -slope_x, 1.0, -slope_z, 0.0)


@helper
def _write_top(
    sheets: Array, scratch: _Scratch, n: int, origin: Int3, quads: Array, count: int
) -> int:
    """As few rectangles as its mask allows."""
    bits = scratch.work[n].mask
    while bits:
        x, z = lowest_bit(bits) >> 3, lowest_bit(bits) & 7
        z1, x1 = min(z + lowest_bit(~(bits >> lowest_bit(bits))), SQUARE), x
        row = (1 << z1) - (1 << z)
        while x1 < SQUARE and (bits >> (SQUARE * x1)) & row == row:
            bits, x1 = bits & ~(row << (SQUARE * x1)), x1 + 1
        quad, count = quads[min(count, len(quads) - 1)], count + 1
        for k, at in enumerate(((x, 1, z), (x1, 1, z), (x1, 1, z1), (x, 1, z1))):
            _surface_vertex(sheets[n], scratch, n, at, origin, quad[k])
    return count


@helper
def _write_sides(
    sheets: Array, scratch: _Scratch, n: int, origin: Int3, quads: Array, count: int
) -> int:
    root = root_of(scratch.surfaces, n)
    for way in range(4):
        bits, (east, north) = signed(sheets[n].mask) & ~scratch.work[n].covered[way], _WAYS[way]
        while bits:
            x1, z1 = x, z = lowest_bit(bits) >> 3, lowest_bit(bits) & 7
            while max(x1, z1) < SQUARE and (bits >> (SQUARE * x1 + z1)) & 1:
                bits, x1, z1 = bits & ~(1 << (SQUARE * x1 + z1)), x1 + abs(north), z1 + abs(east)
            x, x1, z, z1 = x + (east > 0), x1 + (east > 0), z + (north > 0), z1 + (north > 0)
            quad, count = quads[min(count, len(quads) - 1)], count + 1
            for k, at in enumerate(((x, 0, z), (x1, 0, z1), (x1, 1, z1), (x, 1, z))):
                _surface_vertex(sheets[n], scratch, root, at, origin, quad[k])
                quad[k, 0, 0] += _INSIDE * east
                quad[k, 0, 2] += _INSIDE * north
                _set(quad[k, 2], east, 0.0, north, 0.0)
    return count


class _Tube(NamedTuple):
    """Water that is thrown from the middle of its top, and falls."""

    x: float
    y: float
    z: float
    east: float
    north: float
    down: float
    width: float  # across the way that it is thrown
    thickness: float
    fall: float


@helper
def _write_tube(tube: _Tube, segments: int, quads: Array, count: int) -> int:
    speed = math.hypot(tube.east, tube.north)
    east, north = (tube.east / speed, tube.north / speed) if speed else (1.0, 0.0)
    opacity = min(0.2 + 0.6 * tube.thickness, 0.9)  # a trickle is nearly clear
    seconds = (math.sqrt(tube.down**2 + 2 * GRAVITY * tube.fall) - tube.down) / GRAVITY
    for n in range(4 * segments):
        quad, count = quads[min(count, len(quads) - 1)], count + 1
        for k in range(4):
            t, corner = seconds * (n // 4 + (k >> 1)) / segments, (n + (k == 1 or k == 2)) & 3
            down = tube.down + GRAVITY * t
            pace = math.hypot(speed, down) + 1e-6
            outward, aside = 0.5 - (corner >> 1), 0.5 - (corner == 1 or corner == 2)
            # It thins as it speeds up. `outward` is upward at the lip, and forward farther down.
            thickness = tube.thickness * max(math.hypot(speed, tube.down) / pace, 0.45)
            ahead, up = (
                speed * t + outward * thickness * down / pace,
                outward * thickness * speed / pace,
            )
            x = tube.x + ahead * east - aside * tube.width * north
            z = tube.z + ahead * north + aside * tube.width * east
            foam = min(0.25 + down / 260, 0.85)
            _set(quad[k, 0], x, tube.y + up - (tube.down + down) * t / 2, z, foam)
            _set(quad[k, 1], tube.east, -down, tube.north, opacity * (0.6 if n & 1 else 1.0))
            ahead, aside = outward * down / pace, aside * (n & 1)
            _set(
                quad[k, 2],
                ahead * east - aside * north,
                outward * speed / pace + 0.45,  # light passes through, so it has no dark side
                ahead * north + aside * east,
                0.0,
            )
    return count


@helper
def _write_foam(tube: _Tube, quads: Array, count: int) -> int:
    """A ring that spreads from where a tube lands."""
    seconds = math.sqrt(2 * tube.fall / GRAVITY)
    x, z = tube.x + tube.east * seconds, tube.z + tube.north * seconds
    radius = 1 + 0.55 * tube.width + 0.9 * math.sqrt(min(tube.fall, 200.0) * tube.thickness)
    for n in range(4):
        quad, count = quads[min(count, len(quads) - 1)], count + 1
        for k in range(4):
            angle, out = (2 * n + k) * math.tau / 8, 1.0 * (k > 0)
            east, north = out * math.cos(angle), out * math.sin(angle)
            y = tube.y - tube.fall + tube.thickness / 2 + 0.3 + (1 - out) * min(tube.thickness, 3.0)
            _set(quad[k, 0], x + radius * east, y, z + radius * north, 1 - 0.3 * out)
            _set(
                quad[k, 1],
                3 * radius * east,
                0.0,
                3 * radius * north,
                min(0.3 + tube.thickness, 0.9) * (1 - out),
            )
            _set(quad[k, 2], 0.3 * east, 0.9, 0.3 * north, 0.0)
    return count


@kernel
def write_quads(
    sheets: Array, streams: Array, drops: Array, scratch: _Scratch, origin: Int3, quads: Array
) -> int:
    """Returns how many there are. Unless that is fewer than `quads` holds, call again."""
    count = 0
    for n in range(len(sheets)):
        count = _write_top(sheets, scratch, n, origin, quads, count)
        if sheets[n].depth > 1 and not sheets[n].flags & HELD:
            count = _write_sides(sheets, scratch, n, origin, quads, count)
    for stream in streams:
        x, y, z = stream.x - origin[0], stream.y - origin[1], stream.z - origin[2]
        depth, fall = max(stream.depth, 0.15), min(stream.fall, _LONGEST_STREAM)
        east, north = stream.east, stream.north
        tube = _Tube(x, y + depth / 2, z, east, north, 0.0, stream.width, depth, fall + depth)
        count = _write_foam(tube, quads, _write_tube(tube, _SEGMENTS, quads, count))
    for drop in drops:
        length = max(drop.volume / FULL / drop.width**2, drop.speed * _DROP_TRAIL_S)
        width = math.sqrt(drop.volume / FULL / length)
        x, y, z = drop.x - origin[0], drop.y + length - origin[1], drop.z - origin[2]
        if drop.speed > 0 and drop.width <= SQUARE * 3:
            count = _write_tube(
                _Tube(x, y, z, 0.0, 0.0, drop.speed, width, width, _DROP_STRETCH * length),
                1,
                quads,
                count,
            )
    return count
