"""Simplex noise with no branches, for the many small octaves of the land.

It has the size and range of `noise.octave`, and takes a third of the time.
"""

import math

import numpy as np

from engine.core.jit import at, helper, inline

_SKEW, _UNSKEW = 0.3660254, 0.2113249
_GRADIENTS = np.array(
    [(a * x, b * z) for x, z in ((0.98, 0.2), (0.83, 0.56), (0.56, 0.83), (0.2, 0.98))
     for a in (-1, 1) for b in (-1, 1)]
)  # fmt: skip


@inline
def _corner(i: int, k: int, x: float, z: float, salt: int) -> float:
    hashed = ((i * 0x2C1B3C6D) ^ (k * 0x297A2D39) ^ salt) & 0x7FFFFFFF
    gradient = at(((hashed ^ (hashed >> 15)) * 0x735A2D97 >> 27) & 15)
    weight = max(0.5 - x * x - z * z, 0.0)
    weight *= weight
    return weight * weight * (_GRADIENTS[gradient, 0] * x + _GRADIENTS[gradient, 1] * z)


@helper
def detail(x: float, z: float, wavelength: float, salt: int) -> float:
    """Each wavelength has a pattern of its own."""
    frequency, salt = 0.51 / wavelength, salt + int(wavelength * 7919)
    x, z = x * frequency + 0.37, z * frequency + 0.11
    skew = (x + z) * _SKEW
    i, k = math.floor(x + skew), math.floor(z + skew)
    x, z = x - i + (i + k) * _UNSKEW, z - k + (i + k) * _UNSKEW
    east = int(x > z)
    first = _corner(i, k, x, z, salt)
    middle = _corner(i + east, k + 1 - east, x - east + _UNSKEW, z - 1 + east + _UNSKEW, salt)
    last = _corner(i + 1, k + 1, x - 1 + 2 * _UNSKEW, z - 1 + 2 * _UNSKEW, salt)
    return 74 * (first + middle + last)
