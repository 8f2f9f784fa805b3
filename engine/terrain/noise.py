"""Seeded randomness for the terrain kernels, and the only use of opensimplex's private names.

What it gives is part of every saved world, so it can never change. Nothing here or in its callers
uses sin, exp or pow, whose last bit differs between platforms.
"""

import math

import numpy as np
from opensimplex.internals import _init, _noise2

from engine.core.jit import helper, inline, kernel
from engine.core.voxel import Array


def permutation(seed: int) -> Array:
    """The table that stands for the seed in every kernel."""
    return _init(seed)[0]


@kernel
def simplex(x: float, z: float, perm: Array) -> float:
    """`OpenSimplex(seed).noise2(x, z)`: smooth, and between about −0.87 and 0.87."""
    return _noise2(x, z, perm)


@inline
def octave(x_m: float, z_m: float, wavelength_m: float, perm: Array) -> float:
    """Simplex noise, shifted by its wavelength so that octaves do not all vanish at the origin."""
    frequency = 1 / wavelength_m
    return simplex(x_m * frequency + wavelength_m * 0.37, z_m * frequency + 11.3, perm)


@inline
def scramble(value: int) -> int:
    """The next of a sequence of 32-bit random numbers."""
    value = ((value ^ (value >> 16)) * 0x21F0AAAD + 0x632BE5AB) & 0xFFFFFFFF
    value = ((value ^ (value >> 15)) * 0x735A2D97) & 0xFFFFFFFF
    return value ^ (value >> 15)


@helper
def hash_at(x: int, z: int, purpose: int, perm: Array) -> int:
    """A random number for a grid square, from which `uniform` draws as many more as are needed."""
    salt = perm[purpose] | (perm[purpose + 64] << 8) | (perm[purpose + 128] << 16)
    return scramble(scramble((x + salt) & 0xFFFFFFFF) ^ (z & 0xFFFFFFFF))


@helper
def uniform(hashed: int, nth: int, low: float, high: float) -> float:
    return low + (high - low) * (scramble((hashed + nth * 0x9E3779B1) & 0xFFFFFFFF) / 2**32)


@inline
def ramp(value: float, start: float, end: float) -> float:
    """Rises smoothly from 0 at `start` to 1 at `end`."""
    t = min(max((value - start) * (1 / (end - start)), 0.0), 1.0)
    return t * t * (3 - 2 * t)


@inline
def mix(a: float, b: float, amount: float) -> float:
    return a + (b - a) * amount


def _lump_table() -> Array:
    values = [scramble.py_func(n) / 2**31 - 1 for n in range(16**3)]  # type: ignore[attr-defined]
    return np.pad(np.reshape(values, (16, 16, 16)), (0, 1), mode="wrap").astype(np.float32)


_LUMPS = _lump_table()


@inline
def lumps(x: float, y: float, z: float) -> float:
    """Value noise between −1 and 1. It roughens shapes at a tenth of the cost of 3D simplex."""
    i, j, k = math.floor(x), math.floor(y), math.floor(z)
    x, y, z = x - i, y - j, z - k
    i, j, k = i & 15, j & 15, k & 15
    west = mix(
        mix(_LUMPS[i, j, k], _LUMPS[i, j, k + 1], z),
        mix(_LUMPS[i, j + 1, k], _LUMPS[i, j + 1, k + 1], z),
        y,
    )
    east = mix(
        mix(_LUMPS[i + 1, j, k], _LUMPS[i + 1, j, k + 1], z),
        mix(_LUMPS[i + 1, j + 1, k], _LUMPS[i + 1, j + 1, k + 1], z),
        y,
    )
    return mix(west, east, x)
