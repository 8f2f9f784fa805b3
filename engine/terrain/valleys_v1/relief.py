"""The land at one point: its height, and the fields that decide what covers it."""

import math

from engine.core.jit import helper, inline, kernel
from engine.core.voxel import Array
from engine.terrain.noise import lumps, mix, ramp, scramble
from engine.terrain.valleys_v1.continent import Continent, continent_at
from engine.terrain.valleys_v1.detail import detail
from engine.terrain.valleys_v1.rivers import (
    BANK_M,
    MOST_SWELL_M,
    VALLEY_M,
    Valley,
    valley_at,
    water_at,
)

# A point's fields. Lengths are in metres.
HEIGHT, SLOPE_X, SLOPE_Z = range(3)
BEND_X, BEND_Z = 3, 4  # from the point to where it is among the straight reaches
SHORE = 5  # how far it is to a river or a lake
FOREST, ARID, MARSH, COLD = range(6, 10)  # from 0 to 1. Snow lies where COLD is over 1.
GULLY = 10  # from −1 in a gully to 1 on a spur
PATCHES = 11  # noise that frays the borders between kinds of ground
BLOOM = 12  # noise that gathers flowers of a kind
WATER, FLOW_X, FLOW_Z = (
    13,
    14,
    15,
)  # the water's height, or DRY, and its current. See `cut_channel`.
FIELD_COUNT = 16

DRY = -1000.0
TREE_LINE_M = 270.0
_BANK_HEIGHT_M = 0.4
_SNOW_LINE_M = 350.0


@inline
def _octave(x: float, z: float, wavelength: float, finest: float, salt: int) -> float:
    """An octave, left out where the samples are too far apart to show it."""
    return detail(x, z, wavelength, salt) if wavelength >= finest else 0.0


@inline
def _ridged(x: float, z: float, wavelength: float, finest: float, salt: int) -> float:
    """The same, folded into sharp crests."""
    return 0.31 - abs(detail(x, z, wavelength, salt)) if wavelength >= finest else 0.0


@inline
def _terraced(height: float, step: float, amount: float) -> float:
    """Gathers a slope into benches and cliffs."""
    share = height / step - math.floor(height / step)
    return height + amount * step * (ramp(share, 0.4, 0.6) - share)


@helper
def _furrows(x: float, z: float, east: float, north: float, salt: int) -> tuple[float, float]:
    """Waves about one unit long whose crests run along a direction: their height and slope.

    Each corner of a unit square has waves with a phase of its own, and the four are blended.
    """
    i, k = math.floor(x), math.floor(z)
    height = slope = 0.0
    for corner in range(4):
        a, b = i + (corner >> 1), k + (corner & 1)
        hashed = scramble((a * 0x1F123BB5 + b * 0x5851F42D + salt) & 0xFFFFFFFF)
        phase = (x - a) * north - (z - b) * east + (hashed & 255) / 400
        phase = 2 * (phase - math.floor(phase)) - 1
        wave = abs(phase)
        weight = ramp(abs(x - a), 1.0, 0.0) * ramp(abs(z - b), 1.0, 0.0)
        height += weight * (wave + wave * wave * (3 - 2 * wave) - 1)
        slope += weight * 4 * phase * (1 - wave)
    return height, slope


@helper
def _gullies(x: float, z: float, valley: Valley, finest: float, salt: int) -> float:
    """From about −1 to 1. Each octave runs down the slopes of those before it, so they branch."""
    east, north, total, amplitude, wavelength = valley.east, valley.north, 0.0, 0.62, 105.0
    while wavelength >= max(finest, 6.0):
        scale = 1 / max(math.sqrt(east * east + north * north), 0.8)
        way_x, way_z = east * scale, north * scale
        height, slope = _furrows(x / wavelength, z / wavelength, way_x, way_z, salt)
        total += amplitude * height
        east, north = east + 0.55 * slope * way_z, north - 0.55 * slope * way_x
        amplitude, wavelength = 0.42 * amplitude, 0.45 * wavelength
    return total


@helper
def _valley_side(
    x: float, z: float, land: Continent, valley: Valley, gully: float, finest: float, salt: int
) -> float:
    """How high the land is over the valley's floor."""
    away = mix(valley.rounded, max(valley.shore, 0.0), 0.8 * ramp(land.mountains, 0.1, 0.5))
    up = max(away - 3 - 14 * (1 - land.mountains), 0.0) / VALLEY_M
    up = 1.2 * up * up / (up + 0.16)
    crest = 1 - 1.6 * abs(detail(x, z, 470.0, salt))
    rise = land.relief * (up * (0.8 + 0.35 * crest) + min(0.55 * up, 0.11) * gully)
    if land.arid > 0:
        ragged = away * (1 + 0.3 * gully + 0.3 * detail(x, z, 88.0, salt))
        butte = ramp(detail(x, z, 190.0, salt) + 0.12 * gully, 0.3, 0.5) * ramp(away, 60.0, 110.0)
        rise += land.arid * (52 * ramp(ragged, 8.0, 92.0) + 36 * butte)
    return rise + min(0.25 * rise, 2.2) * _octave(x, z, 43.0, finest, salt)


@helper
def _with_cliffs(
    x: float, z: float, height: float, land: Continent, shore: float, finest: float, salt: int
) -> tuple[float, float]:
    """The height with crags, canyon walls and sea cliffs, and how rugged they make it."""
    craggy = ramp(detail(x, z, 610.0, salt), 0.05, 0.4) * (1 - land.boggy)
    clear_of_water = ramp(shore, 4.0, 24.0)
    jagged = _ridged(x, z, 23.0, finest, salt) + 0.4 * _ridged(x, z, 7.1, finest, salt)
    jagged += 0.13 * _ridged(x, z, 2.3, finest, salt)
    if height > 0:
        crags = 0.42 * craggy * ramp(land.mountains, 0.03, 0.3) * ramp(height, 0.0, 20.0)
        tilt = 60 * detail(x, z, 260.0, salt) if crags else 0.0
        height += (
            5
            * jagged
            * ramp(land.mountains, 0.05, 0.6)
            * ramp(shore, 20.0, 90.0)
            * ramp(height, 0.0, 20.0)
        )
        height = _terraced(height + tilt, 43.0, crags * clear_of_water) - tilt
        walls = 0.86 * land.arid * clear_of_water * ramp(height, 0.0, 8.0)
        height = _terraced(height + 3.5 * walls * jagged, 20.48, walls)
    coast = craggy * ramp(shore, 12.0, 60.0) * ramp(land.boggy, 0.25, 0.0)
    cliff = ramp(height + 0.8 * jagged, -0.7, 0.3)
    height += 15 * coast * cliff + min(height, 0.0) * (0.6 + 2 * coast) * clear_of_water
    return height, max(max(land.mountains, 0.5 * land.arid), 4 * coast * cliff * (1 - cliff))


@helper
def land_at(x: float, z: float, finest: float, perm: Array, rivers: Array, here: Array) -> None:
    """Fill in a point's fields, with the octaves whose wavelength is at least `finest`.

    It leaves out the slopes, and the channels of rivers.
    """
    salt = perm[0] | (perm[1] << 8) | (perm[2] << 16)
    for axis in range(2):
        bend = 72 * detail(x, z, 401.0 + axis, salt) + 21 * detail(x, z, 113.0 + axis, salt)
        here[BEND_X + axis] = bend + 3.4 * detail(x, z, 27.0 + axis, salt)
    bent_x, bent_z, land = x + here[BEND_X], z + here[BEND_Z], continent_at(x, z, perm)
    valley = valley_at(bent_x, bent_z, land.floor, rivers)
    gully = _gullies(bent_x, bent_z, valley, finest, salt)
    marsh = land.boggy * ramp(abs(valley.floor), 4.0, 1.0)
    rise = _valley_side(x, z, land, valley, gully, finest, salt) * ramp(land.boggy, 0.9, 0.0)
    height = valley.floor + _BANK_HEIGHT_M + rise
    height, rugged = _with_cliffs(x, z, height, land, valley.shore, finest, salt)
    bumps = 0.34 * _octave(x, z, 13.0, finest, salt) + 0.1 * _octave(x, z, 4.1, finest, salt)
    bumps += 0.028 * _octave(x, z, 1.2, finest, salt)
    here[HEIGHT] = height + bumps * (1 + 2.5 * rugged + marsh) * ramp(valley.shore, -3.0, 9.0)

    chill = ramp(detail(x, z, 3130.0, salt), 0.4, 0.6) * (1 - land.warm) * (1 - land.boggy)
    here[COLD] = max(height, 0.0) / _SNOW_LINE_M + 1.15 * chill - 0.12 * gully * land.mountains
    windswept = max(ramp(here[COLD], 0.9, 1.1), land.arid) * ramp(valley.shore, 3.0, 12.0)
    if windswept > 0:  # drifts of snow or sand
        here[HEIGHT] += 0.3 * windswept * _ridged(x, 0.4 * z, 3.1, finest, salt)
    woods = detail(x, z, 770.0, salt) + 0.45 * detail(x, z, 140.0, salt) - 0.1 * gully
    woods += 0.3 * ramp(here[COLD], 0.15, 0.35) - 0.45 * chill
    here[FOREST] = ramp(woods, -0.02, 0.2) * (1 - land.arid) * (1 - marsh)
    here[SHORE], here[ARID], here[MARSH], here[GULLY] = valley.shore, land.arid, marsh, gully
    here[PATCHES] = 0.6 * _octave(x, z, 61.0, finest, salt) + 0.5 * _octave(x, z, 9.0, finest, salt)
    here[BLOOM] = 0.0
    if finest < 2:
        here[PATCHES] += 0.26 * lumps(0.9 * x, 0.0, 0.9 * z) + 0.13 * lumps(3.7 * z, 5.0, 3.7 * x)
        here[BLOOM] = detail(x, z, 7.3, salt)


@inline
def cut_channel(x: float, z: float, cell_m: float, rivers: Array, here: Array) -> None:
    """Cut the bed and the bank of any river or lake into a point, and fill in its water."""
    here[WATER], here[FLOW_X], here[FLOW_Z] = DRY, 0.0, 0.0
    if here[SHORE] < BANK_M + MOST_SWELL_M + 4 * cell_m:
        water = water_at(x + here[BEND_X], z + here[BEND_Z], cell_m, rivers)
        here[SHORE] = shore = water.shore
        if shore < 0:
            bed = water.level + water.depth * shore / (0.5 + water.depth - shore)
            here[HEIGHT], here[WATER] = bed - water.notch, water.level
            here[FLOW_X], here[FLOW_Z] = water.east, water.north
        elif shore < BANK_M:
            here[HEIGHT] = mix(here[HEIGHT], water.level, (1 - shore / BANK_M) ** 2)
    if here[HEIGHT] < 0 and here[WATER] < 0:
        here[WATER], here[FLOW_X], here[FLOW_Z] = 0.0, 0.01 * (here[MARSH] > 0.3), 0.0


@kernel
def probe(x: float, z: float, apart: float, perm: Array, rivers: Array, here: Array) -> None:
    """All of a point's fields. The slopes are between points this far apart, or 0 if it is 0."""
    east = north = 0.0
    if apart > 0:
        land_at(x + apart, z, 0.0, perm, rivers, here)
        east = here[HEIGHT]
        land_at(x, z + apart, 0.0, perm, rivers, here)
        north = here[HEIGHT]
    land_at(x, z, 0.0, perm, rivers, here)
    here[SLOPE_X] = (east - here[HEIGHT]) / apart if apart > 0 else 0.0
    here[SLOPE_Z] = (north - here[HEIGHT]) / apart if apart > 0 else 0.0
    cut_channel(x, z, 0.0, rivers, here)


@inline
def slope_of(here: Array) -> float:
    return math.sqrt(here[SLOPE_X] ** 2 + here[SLOPE_Z] ** 2)
