"""What the kernels of one chunk's turn share. Coordinates count from that chunk's corner."""

from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, inline, signed
from engine.core.voxel import Array
from engine.physics.fire.rules import NOISE, Rules
from engine.physics.pool import Pool, index_of

AWAKE, NEXT = 1, 2  # bits of a cell: it is awake in this turn; and in the next
# Bits of a chunk: a voxel has changed; something rigid has gone; so has what held up a grain; and
# ash has settled.
CHANGED, LOST, UNDERMINED, ASHEN = 1, 2, 4, 8
SAMPLES = 16  # of flame in a chunk: one on each of two sides of what burns in each octant
LARGEST_CRUMB = 400  # voxels


class Turn(NamedTuple):
    pool: Pool
    rules: Rules
    slots: Array  # int64 [27]: of the chunk and its neighbours
    corner: Array  # int64 [3]: the chunk's, in the world
    lit: Array  # int64 [n, 3]: where fires were lit, in the world
    wet: Array  # bool [34, 34, 34]: moving water in the chunk, and for a voxel around it
    gone: Array  # int64 [32³, 3]: room to list the voxels that burn away
    samples: Array  # int64 [sample, field]: as in `rows.BURNING`, and then the rank of the choice


def new_turn(pool: Pool, rules: Rules) -> Turn:
    slots, corner, lit, gone, samples = (
        np.zeros(shape, np.int64) for shape in (27, 3, (0, 3), (CHUNK**3, 3), (SAMPLES, 6))
    )
    return Turn(pool, rules, slots, corner, lit, np.zeros((PADDED,) * 3, bool), gone, samples)


@inline
def voxel_at(turn: Turn, x: int, y: int, z: int) -> int:
    return signed(turn.pool.voxels[at(index_of(turn.slots, x, y, z))])


@inline
def kind_at(turn: Turn, x: int, y: int, z: int) -> int:
    return turn.rules.kinds[at(voxel_at(turn, x, y, z) & 0xFF)]


@inline
def role_at(turn: Turn, x: int, y: int, z: int) -> int:
    return signed(turn.rules.roles[at(voxel_at(turn, x, y, z) & 0xFF)])


@inline
def put(turn: Turn, x: int, y: int, z: int, voxel: int, flags: int) -> None:
    index = index_of(turn.slots, x, y, z)
    turn.pool.voxels[at(index)] = voxel
    turn.pool.chunks[at(index >> 15)] |= CHANGED | flags


@inline
def temperature_of(voxel: int) -> int:
    return (voxel >> 16) & 0xFF


@inline
def at_temperature(voxel: int, temperature: int) -> int:
    return (voxel & 0xFF00FFFF) | (temperature << 16)


@inline
def noise_at(turn: Turn, x: int, y: int, z: int, shift: int) -> int:
    """From 0 to 255. It is level within cubes of 2^shift voxels, and its blobs are a few wide."""
    i, j, k = (
        (x + turn.corner[0]) >> shift,
        (y + turn.corner[1]) >> shift,
        (z + turn.corner[2]) >> shift,
    )
    return signed(turn.rules.noise[at(i & (NOISE - 1)), at(j & (NOISE - 1)), at(k & (NOISE - 1))])


@inline
def hash_at(x: int, y: int, z: int, seed: int) -> int:
    """31 random bits."""
    mixed = (x + (y << 8) + (z << 16) + (seed << 24)) * 0x2545F4914F6CDD1D
    return (((mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D) >> 33) & 0x7FFFFFFF


@inline
def side_of(n: int) -> tuple[int, int, int]:
    """The way to each of six neighbours: up, east, north, down, west and south."""
    sign = 1 if n < 3 else -1
    return sign * (n % 3 == 1), sign * (n % 3 == 0), sign * (n % 3 == 2)
