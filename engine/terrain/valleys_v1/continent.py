"""The broadest shapes of the land, kilometres across. Lengths are metres, and the sea is at 0."""

from typing import NamedTuple

from engine.core.jit import helper
from engine.core.voxel import Array
from engine.terrain.noise import mix, octave, ramp

MARSH_FLOOR_M = -0.3


class Continent(NamedTuple):
    floor: float  # about where the floors of the valleys are
    relief: float  # how far the ridges rise over those
    mountains: float  # this and the rest are from 0 to 1
    arid: float
    boggy: float
    warm: float  # arid land and a margin round it, where there are no snowfields


@helper
def continent_at(x: float, z: float, perm: Array) -> Continent:
    land = 0.23 + 0.6 * octave(x, z, 3400.0, perm) + 0.28 * octave(x, z, 1270.0, perm)
    mountains = ramp(octave(x, z, 2900.0, perm) + 0.4 * land, 0.2, 0.8) * ramp(land, -0.05, 0.3)
    dryness = octave(x, z, 2130.0, perm)
    arid = ramp(dryness + 0.07 * octave(x, z, 310.0, perm), 0.4, 0.5) * ramp(mountains, 0.4, 0.1)
    boggy = ramp(dryness, -0.15, -0.3) * ramp(land, 0.36, 0.22) * ramp(land, -0.15, -0.03)
    boggy *= ramp(mountains, 0.12, 0.0)
    floor = mix(66 * land + 300 * mountains * mountains, MARSH_FLOOR_M, boggy)
    hills = (42 + 30 * octave(x, z, 930.0, perm)) * ramp(land, -0.4, 0.1) * (1 - 0.7 * arid)
    return Continent(
        floor, hills + 235 * mountains, mountains, arid, boggy, ramp(dryness, 0.15, 0.33)
    )
