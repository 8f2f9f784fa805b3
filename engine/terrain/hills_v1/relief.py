"""The lie of the land at one point, in metres. The sea is at height 0."""

import math

from engine.core.jit import helper, inline, kernel
from engine.core.voxel import Array
from engine.terrain.noise import octave, ramp

BEACH_M = 1.5
TREE_LINE_M = 190.0
SNOW_LINE_M = 260.0
ROCK_SLOPE = 0.85  # soil does not hold on anything steeper


@inline
def _detail(x: float, z: float, wavelength: float, finest: float, perm: Array) -> float:
    """An octave, left out where the samples are too far apart to show it."""
    return octave(x, z, wavelength, perm) if wavelength >= finest else 0.0


@helper
def _ridges(x: float, z: float, finest: float, perm: Array) -> float:
    """Mountains from 0 to about 1, each octave strongest on the crests of the one before."""
    total, weight, amplitude, wavelength = 0.0, 1.0, 0.62, 1150.0
    for _ in range(6):
        crest = 0.7 if wavelength < finest else 1 - abs(octave(x, z, wavelength, perm)) * 1.15
        total += crest * crest * weight * amplitude
        weight = 0.25 + 0.75 * crest * crest
        amplitude *= 0.43
        wavelength *= 0.44
    return total


@kernel
def height_at(x: float, z: float, finest: float, perm: Array) -> float:
    """The ground's height, from the octaves whose wavelength is at least `finest`."""
    land = 0.17 + 0.7 * octave(x, z, 1900.0, perm) + 0.3 * octave(x, z, 610.0, perm)
    inland = ramp(land, -0.05, 0.3)
    hills = 21 * octave(x, z, 290.0, perm) + 6.5 * _detail(x, z, 104.0, finest, perm)
    height = 52 * land + (0.35 + 0.65 * inland) * hills + 1.7 * _detail(x, z, 39.0, finest, perm)
    height *= 0.3 + 0.7 * ramp(abs(height), 0.0, 12.0)  # wide beaches and shallows

    mountains = ramp(octave(x, z, 2300.0, perm) + 0.5 * land, 0.14, 0.75) * inland
    if mountains > 0:
        height += 560 * mountains * _ridges(x, z, finest, perm)

    rugged = ramp(mountains, 0.05, 0.5)
    mesa = octave(x, z, 370.0, perm)
    if mesa > 0.2:
        mesa += 0.13 * _detail(x, z, 58.0, finest, perm) + 0.025 * _detail(x, z, 9.0, finest, perm)
        cliff = 0.6 * ramp(mesa, 0.42, 0.445) + 0.4 * ramp(mesa, 0.47, 0.49)
        tall = ramp(octave(x, z, 230.0, perm) + land, -0.1, 0.5)
        height += 19 * cliff * tall
        rugged = max(rugged, tall * ramp(mesa, 0.41, 0.43) * ramp(mesa, 0.51, 0.48))

    rough = (0.3 + 0.7 * ramp(abs(height), 1.0, 4.0)) * (1 + 3 * rugged)
    bumps = 0.36 * _detail(x, z, 13.0, finest, perm) + 0.1 * _detail(x, z, 4.1, finest, perm)
    return height + rough * (bumps + 0.03 * _detail(x, z, 1.2, finest, perm))


@helper
def footing(x: float, z: float, perm: Array) -> tuple[float, float]:
    """The height and slope on which a tree or a boulder stands: the same at every level."""
    height = height_at(x, z, 4.0, perm)
    east = height_at(x + 1, z, 4.0, perm) - height
    north = height_at(x, z + 1, 4.0, perm) - height
    return height, math.sqrt(east * east + north * north)


@kernel
def forest_at(x: float, z: float, perm: Array) -> float:
    """0 in meadows and 1 in woods."""
    return ramp(octave(x, z, 330.0, perm) + 0.3 * octave(x, z, 71.0, perm), 0.08, 0.3)


@helper
def patches_at(x: float, z: float, finest: float, perm: Array) -> float:
    """Noise that frays the borders between kinds of ground."""
    fine = 0.3 * _detail(x, z, 2.3, finest, perm) + 0.12 * _detail(x, z, 0.45, finest, perm)
    return 0.6 * _detail(x, z, 83.0, finest, perm) + 0.5 * _detail(x, z, 11.0, finest, perm) + fine


@inline
def tree_chance(forest: float, height: float, slope: float) -> float:
    if height < BEACH_M + 1.2 or slope > 0.75:
        return 0.0
    return (0.014 + 0.7 * forest) * ramp(height, TREE_LINE_M, TREE_LINE_M - 60)


@inline
def conifer_chance(height: float) -> float:
    return 0.06 + 0.94 * ramp(height, 30.0, 85.0)
