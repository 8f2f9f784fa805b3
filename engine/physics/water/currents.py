"""Where water is, and how fast it goes, for whatever swims or floats."""

import math
from typing import NamedTuple

import numpy as np

from engine.content.table import LIQUID, block_table
from engine.core.coords import CHUNK, Float3, float3, int3
from engine.core.jit import brief_kernel, signed
from engine.core.voxel import Array, materials
from engine.physics.rows import SQUARE
from engine.physics.surveys import Space, is_inside
from engine.physics.water.gaps import FULL


class Surface(NamedTuple):
    level: float
    velocity: Float3 = (0.0, 0.0, 0.0)
    moving: bool = False


@brief_kernel
def find_sheet(sheets: Array, x: int, z: int, lo: float, hi: float) -> int:
    """The highest sheet with water in a column between two heights, or −1."""
    found, bit = -1, x % SQUARE * SQUARE + z % SQUARE
    for n in range(len(sheets)):
        sheet = sheets[n]
        if sheet.x == x - x % SQUARE and sheet.z == z - z % SQUARE and sheet.depth > 0:
            reaches = sheet.floor <= hi and sheet.floor + sheet.depth > lo
            higher = found < 0 or sheet.floor > sheets[found].floor
            if (signed(sheet.mask) >> bit) & 1 and reaches and higher:
                found = n
    return found


def moving_surface(sheets: Array, point: Float3, reach: float = 0.0) -> Surface | None:
    """Of the moving water at a point, or within some reach above or below it."""
    (x, _, z), y = int3(point), float(point[1])
    if not len(sheets) or (n := find_sheet(sheets, x, z, y - reach, y + reach)) < 0:
        return None
    sheet = sheets[n]
    velocity = float3((sheet["east"], 0, sheet["north"]))
    return Surface(int(sheet["floor"]) + float(sheet["depth"]), velocity, moving=True)


def surface_near(world: Space, sheets: Array, point: Float3, reach: float) -> Surface | None:
    """The same, for still water too. Water that goes on above the reach may be cut off there."""
    if surface := moving_surface(sheets, point, reach):
        return surface
    (x, y, z), roles = int3(point), block_table().roles
    lo, hi = y - math.ceil(reach), y + math.ceil(reach)
    for height in range(hi // CHUNK, lo // CHUNK - 1, -1):
        if is_inside(key := (0, x // CHUNK, height, z // CHUNK)) and world.at(key).roles & LIQUID:
            column = world.at(key).voxels[x % CHUNK, :, z % CHUNK]
            if len(wet := np.flatnonzero(roles[materials(column)] & LIQUID)):
                short = (column.item(wet[-1]) >> 8) & 0xFF
                return Surface(height * CHUNK + wet.item(-1) + 1 - short / FULL)
    return None
