"""What the block table says about fire, as arrays for kernels."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.content.blocks import Block
from engine.content.table import LEAVES, LIQUID, SOLID, block_table
from engine.core.coords import VOXELS_PER_M
from engine.core.voxel import Array, look_of

TURN_S = 0.5  # between the turns of one chunk
HOTTEST = 255  # the temperature at which fuel catches or melts, and at which an ember starts
ALL = 256  # as a share

# Bits of `Rules.kinds`.
FUEL = 1
MELTS = 2
EMBER = 4  # what some fuel burns as
AIRY = 8  # air gets through it
WATER = 16
CRUMBLES = 32  # fuel, or what fire makes of it
OPEN = 64  # neither solid nor liquid

# How far a flame reaches from its ember, in voxels.
FLAME_UP, FLAME_ASIDE, FLAME_DOWN = 14, 6, 2
FLAMES = 64  # paths to choose from
NOISE = 64  # samples along each side

_MELTING_RATE = 0.8  # as a flammability
_LONGEST_FLAME = 24


class Rules(NamedTuple):
    """The arrays are by material, but for the last three. Shares are in 256ths."""

    roles: Array
    kinds: Array
    uptake: Array  # the share of the heat that reaches it that it takes up
    heated: Array  # the look that it takes on at HOTTEST
    burn_rate: Array  # the temperature that its ember loses in a turn
    charring: Array  # the share of it that is left as its ember's `cooled` material
    wildfire: Array  # voxels from where a fire was lit, within which it burns if it was generated
    cooled: Array  # of an ember
    shed: Array  # the material that an ember drops when it is spent, or air
    paths: Array  # int8 [flame, step, xyz]: each voxel shares a face with the one before
    lengths: Array  # int64 [flame]
    noise: Array  # uint8 [64, 64, 64]: smooth blobs that wrap, with all values equally common


def _path(rise: float, bearing: float) -> Array:
    """The voxels along a line from an ember to the skin of its flame. `rise` is from −1 to 1."""
    aside = FLAME_ASIDE * math.sqrt(1 - rise**2) * (1 if rise >= 0 else 0.4)
    up = rise * (FLAME_UP if rise >= 0 else FLAME_DOWN)
    end = [round(n) for n in (aside * math.cos(bearing), up, aside * math.sin(bearing))]
    moves = sorted(((n + 0.5) / abs(d), axis) for axis, d in enumerate(end) for n in range(abs(d)))
    return np.diag(np.sign(end))[[axis for _, axis in moves]].cumsum(axis=0)


def _paths() -> tuple[Array, Array]:
    """Most of them rise, and an eighth are level."""
    paths, lengths = np.zeros((FLAMES, _LONGEST_FLAME, 3), np.int8), np.zeros(FLAMES, np.int64)
    rises = [-0.7] * 4 + [0.0] * 8 + [0.25] * 8 + [0.6] * 8 + [0.9] * 12 + [0.98] * 16 + [1.0] * 8
    for n, rise in enumerate(rises):
        path = _path(rise, math.tau * n / rises.count(rise))
        paths[n, : len(path)], lengths[n] = path, len(path)
    return paths, lengths


def _noise() -> Array:
    field = np.random.default_rng(0).random((NOISE,) * 3, np.float32)
    for axis in (0, 1, 2) * 3:
        field = np.sum([np.roll(field, shift, axis) for shift in range(4)], axis=0)
    return (
        (field.argsort(axis=None).argsort() * 256 // field.size)
        .astype(np.uint8)
        .reshape(field.shape)
    )


def _heated(block: Block) -> int:
    """An ember's state is the fuel that it was. A liquid's is how far it is short of full."""
    table = block_table()
    if block.burns_as:
        return look_of(table[block.burns_as].id, block.id)
    if not block.melts_to:
        return block.id
    melt = table[block.melts_to]
    shortfall = min(max(round(256 * (1 - block.density / melt.density)), 0), 255)
    return look_of(melt.id, shortfall * melt.liquid)


@cache
def rules() -> Rules:
    table = block_table()
    roles, blocks = table.roles, [table.by_material[material] for material in range(256)]
    embers = {block.burns_as for block in blocks} - {""}
    burnt = embers | {table[name].cools_to for name in embers}

    def column(values: list[float]) -> Array:
        return np.round(values).astype(np.int64)

    kinds = column(
        [
            FUEL * bool(block.burns_as)
            | MELTS * bool(block.melts_to)
            | EMBER * (block.name in embers)
            | CRUMBLES * (bool(block.burns_as) or block.name in burnt)
            for block in blocks
        ]
    )
    kinds |= (OPEN | AIRY) * (roles & (SOLID | LIQUID) == 0)
    kinds |= AIRY * (roles & LEAVES != 0)
    kinds |= WATER * (roles & LIQUID != 0)
    return Rules(
        roles,
        kinds,
        column([ALL * (_MELTING_RATE if b.melts_to else b.flammability) for b in blocks]),
        column([_heated(block) for block in blocks]),
        column([HOTTEST * TURN_S / block.burn_s for block in blocks]),
        column([ALL * block.charring for block in blocks]),
        column([block.wildfire_m * VOXELS_PER_M for block in blocks]),
        column([table[block.cools_to].id for block in blocks]),
        column([table[block.sheds].id for block in blocks]),
        *_paths(),
        _noise(),
    )
