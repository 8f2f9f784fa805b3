"""Turns a piece that has come to rest back into voxels of the world.

It is squared up if it nearly is, and then lowered until it touches, because it has been resting on
boxes that are a little larger than the voxels. It never replaces anything solid: a voxel whose
place is taken goes to the first free one above.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from engine.content.table import LEAVES, PLANT, SOLID, block_table
from engine.core.coords import CHUNK, Int3, Key, chunk_origin, column_order, shifted
from engine.core.jit import at, count_bits, inline, kernel, signed
from engine.core.quaternions import cross, matrix_of, turn_by
from engine.core.rotations import ROTATIONS, rotation_numbers
from engine.core.voxel import AIR, CHUNK_SHAPE, Array
from engine.editing.clipboard import reoriented
from engine.physics.parts import ABOVE
from engine.physics.piece import Piece
from engine.physics.resampling import PosedPiece, Source
from engine.physics.surveys import Trial, beside, is_inside
from engine.physics.tallies import HARD
from engine.physics.work import Work
from engine.state.change import WHOLE_CHUNK

_DOWN, _UP = 16, 8  # voxels: how much lower and higher one call of `_overlaps` tries a piece
_MOST_MOVES = 200  # by up to that much, to find where it rests
_SLOTS = 4  # kinds of hard voxel, and of leaves, that a column can carry up to a free place
_ALWAYS_SQUARE = 100  # voxels. Resampling would change so small a piece too much
_VOLUME_TOLERANCE, _TRIES = 0.025, 12
_SIDEWAYS = ((1, 0, 0), (-1, 0, 0), (0, 0, 1), (0, 0, -1))
_UPRIGHT = math.cos(math.radians(30))


@kernel
def _count_overlaps(
    piece: Array, lo: Int3, world: Array, roles: Array, bearing: int, overlaps: Array
) -> int:
    """Add the voxels that would be blocked at each height, and return how many there are in all.

    `world` is a box that starts at `lo` of the piece's chunk, and reaches _DOWN and _UP farther.
    """
    count, (width, height, depth) = 0, world.shape
    for x in range(width):
        for z in range(depth):
            ours = theirs = 0
            for y in range(height - _DOWN - _UP):
                role = roles[at(piece[at(lo[0] + x), at(lo[1] + y), at(lo[2] + z)] & 0xFF)]
                ours |= signed(role & bearing != 0) << y
                count += role & bearing != 0
            for y in range(height if ours else 0):
                theirs |= signed(roles[at(world[at(x), at(y), at(z)] & 0xFF)] & HARD != 0) << y
            for rise in range(_DOWN + _UP + 1 if theirs else 0):
                overlaps[rise] += count_bits((ours << rise) & theirs)
    return count


@inline
def _load_of(column: Array) -> int:
    load = 0
    for slot in range(2 * _SLOTS):
        load += column[slot, 0]
    return load


@inline
def _carry(column: Array, first: int, word: int) -> None:
    """Add a voxel to a column's load. With more kinds than slots, the last kinds become one."""
    slot = first
    while slot < first + _SLOTS - 1 and column[slot, 0] and column[slot, 1] != word:
        slot += 1
    column[slot, 0], column[slot, 1] = column[slot, 0] + 1, word


@inline
def _put_down(column: Array) -> int:
    slot = 0
    while not column[slot, 0]:
        slot += 1
    column[slot, 0] -= 1
    return int(column[slot, 1])


@kernel
def _merge(
    piece: Array, box: tuple[Int3, Int3], roles: Array, looks: Array, carried: Array, world: Array
) -> int:
    """Put a chunk of a piece into the world's. Returns how many voxels are still without a place.

    `looks` is what each look becomes. `carried` is int64 [32, 32, slot, count or word]:
    the voxels that each column carries up from below, the hard ones in its first _SLOTS slots.
    """
    (x0, _, z0), (x1, _, z1) = box
    unplaced = 0
    for x in range(x0, x1):
        for z in range(z0, z1):
            column, crushing = carried[at(x), at(z)], False
            load = _load_of(column)
            for y in range(CHUNK):
                word, there = signed(piece[at(x), at(y), at(z)]), signed(world[at(x), at(y), at(z)])
                if word:
                    word = (word & 0xFFFF0000) | looks[at(word & 0xFFFF)]
                role, in_the_way = roles[at(word & 0xFF)], roles[at(there & 0xFF)]
                if role & HARD and in_the_way & LEAVES:
                    word, there, role = there, word, in_the_way  # the leaves give way
                    in_the_way = HARD
                if role & SOLID:
                    _carry(column, _SLOTS * (role & LEAVES != 0), word)
                    load += 1
                if load and not in_the_way & SOLID:
                    there, crushing, load = _put_down(column), in_the_way & PLANT != 0, load - 1
                elif crushing and in_the_way & PLANT:
                    there = AIR
                else:
                    there, crushing = word if role & PLANT and not in_the_way else there, False
                world[at(x), at(y), at(z)] = there
            unplaced += load
    return unplaced


def land(trial: Trial, piece: Piece, pose: Any, force: bool, afloat: bool = False) -> Work[bool]:
    """Write a piece into a trial. False, with nothing written, if the world is not under it.

    It may then lie on another piece. With `force`, it drops until it meets the world.
    """
    source = Source(piece)
    yield from source.load()
    posed, overlaps = yield from _truest_pose(trial, source, pose)
    harmless = piece.volume(posed.bearing) // 500
    if overlaps[_DOWN : _DOWN + 3].min() > harmless:  # it is in a wall, more than in the floor
        start = posed
        for way in _SIDEWAYS:
            _, counts = yield from _overlaps(trial, moved := start.shifted(way))
            if counts[_DOWN] < overlaps[_DOWN] / 2:
                posed, overlaps = moved, counts
    for _ in range(_MOST_MOVES):
        rise = _resting_rise(overlaps, harmless, piece.volume(posed.bearing))
        if afloat and rise <= 0:
            break
        if rise == -_DOWN and len(piece.crown_boxes) and (yield from _leans(trial, posed)):
            break
        if rise == -_DOWN and not force:
            return False
        posed = posed.shifted((0, rise, 0))
        if -_DOWN < rise < _UP:
            break
        _, overlaps = yield from _overlaps(trial, posed)
    yield from _write(trial, posed)
    return True


def _resting_rise(overlaps: Array, harmless: int, volume: int) -> int:
    """How far to raise it. −_DOWN and _UP mean that that may not be far enough."""
    counts = overlaps.tolist()
    if counts[_DOWN] == 0:
        return next((n + 1 for n in range(_DOWN, -1, -1) if counts[n]), 0) - _DOWN
    above = counts[_DOWN:]
    if min(above) > volume / 4:  # it is buried
        return _UP
    enough = 0 if min(above[:3]) == 0 else max(harmless, min(above))
    return next(rise for rise, count in enumerate(above) if count <= enough)


def _truest_pose(trial: Trial, source: Source, pose: Any) -> Work[tuple[PosedPiece, Array]]:
    """Of some poses that look the same, the one that best keeps the volume; and its overlaps."""
    piece, random = source.piece, np.random.default_rng(0)
    turn, best = _straightened(piece, matrix_of(pose["rotation"])), None
    for attempt in range(_TRIES):
        # A sheet at just 45° is one layer of voxels or two. A little more tilt makes it both.
        wobble = turn_by(random.normal(size=3) * attempt / 6 / piece.radius) @ turn
        offset = (
            pose["position"] - wobble @ piece.pivot + random.uniform(-0.5, 0.5, 3) * (attempt > 0)
        )
        square = (wobble == wobble.round()).all()
        posed = PosedPiece(source, wobble, offset.round() if square else offset)
        count, overlaps = yield from _overlaps(trial, posed)
        error = abs(count / piece.volume(posed.bearing) - 1)
        if best is None or error < best[0]:
            best = error, posed, overlaps
        if error <= _VOLUME_TOLERANCE:
            break
    assert best
    return best[1:]


def _nearest_square(turn: Array) -> tuple[int, float]:
    """The nearest of the 24 rotations, and how many radians away it is."""
    traces = (ROTATIONS * turn).sum(axis=(1, 2))
    return int(traces.argmax()), math.acos(min((traces.max() - 1) / 2, 1))


def _straightened(piece: Piece, turn: Array) -> Array:
    """Square with the grid, or at least level, if that hardly moves it."""
    unnoticed = max(1.5 / piece.radius, min(math.radians(2.5), 5 / piece.radius))
    nearest, angle = _nearest_square(turn)
    if angle < unnoticed or piece.volume() < _ALWAYS_SQUARE:
        return ROTATIONS[nearest].astype(float)
    axis = turn[:, abs(turn[1]).argmax()]
    tilt = cross(axis * np.sign(axis[1]), np.array([0.0, 1.0, 0.0]))
    return turn_by(tilt) @ turn if math.hypot(*tilt) < unnoticed else turn


def _overlaps(trial: Trial, posed: PosedPiece, role: int = 0) -> Work[tuple[int, Array]]:
    """How many voxels bear it; and how many of those the world blocks, at each height.

    The second is int64 [_DOWN + _UP + 1], and its index _DOWN is for the piece where it is.
    """
    count, overlaps = 0, np.zeros(_DOWN + _UP + 1, np.int64)
    for key in sorted(posed.keys if role else posed.bearing_keys, key=column_order):
        if np.count_nonzero(voxels := posed.voxels(key)):
            (lo, hi), origin = posed.box_in(key), chunk_origin(key)
            world = trial.box(
                shifted(origin, shifted(lo, (0, -_DOWN, 0))),
                shifted(origin, shifted(hi, (0, _UP, 0))),
            )
            roles = block_table().roles
            count += _count_overlaps(voxels, lo, world, roles, role or posed.bearing, overlaps)
        yield
    return count, overlaps


def _leans(trial: Trial, posed: PosedPiece) -> Work[bool]:
    """Whether its leaves touch the world."""
    _, overlaps = yield from _overlaps(trial, posed, LEAVES)
    return bool(overlaps[_DOWN - 1])


@cache
def _looks_after(rotation: int, upright: bool) -> Array:
    """Planks keep their grain. Plants that are on their side are lost."""
    looks = reoriented(rotation_numbers(ROTATIONS[rotation] @ ROTATIONS)).astype(np.uint16)
    plants = block_table().roles[looks & 0xFF] & PLANT != 0
    return looks if upright else np.where(plants, np.uint16(AIR), looks)


def _write(trial: Trial, posed: PosedPiece) -> Work[None]:
    looks = _looks_after(_nearest_square(posed.turn)[0], bool(posed.turn[1, 1] > _UPRIGHT))
    waiting: list[Key] = sorted(posed.keys, key=column_order, reverse=True)
    carried, unplaced = np.zeros((CHUNK, CHUNK, 2 * _SLOTS, 2), np.int64), 0
    while waiting:
        key = waiting.pop()
        voxels = posed.voxels(key) if key in posed.keys else np.zeros(CHUNK_SHAPE, np.uint32)
        if is_inside(key) and (unplaced or np.count_nonzero(voxels)):
            box = WHOLE_CHUNK if unplaced else posed.box_in(key)
            world = trial.at(key).voxels.copy()
            unplaced = _merge(voxels, box, block_table().roles, looks, carried, world)
            trial.put(key, world)
            if unplaced and waiting[-1:] != [above := beside(key, ABOVE)]:
                waiting.append(above)
        yield
