"""The light of the sky and of lamps in a box around the camera, spread through coarse cells.

Thin walls survive in the coarse levels, so this is enough to make rooms and tunnels dark.
"""

from collections.abc import Callable

import numpy as np

from engine.content.table import block_table
from engine.core.coords import CHUNK, Float3, Int3, Key, int3, shifted, split_box
from engine.core.jit import at, helper, kernel, signed
from engine.core.voxel import AIR, Array, materials
from engine.state.overlay import lay_edits
from engine.state.pyramid import COVER, GLOW_SHIFT
from engine.terrain.generator import INTERIOR, Generator

LEVEL = 4  # 32 cm cells
SIZE: Int3 = (112, 64, 112)

_SKY_FALLOFF, _LAMP_FALLOFF = 8, 12  # lost from one cell to the next, out of 255
_CLEAR, _DAPPLED, _OPAQUE = 0, 1, 2
_DAPPLE_LOSS, _DARKEST_DAPPLE = 7, 190


def corner_around(eye: Float3) -> Int3:
    """The lowest cell of the box that has a voxel position in its middle."""
    return int3(p / (1 << LEVEL) - size / 2 for p, size in zip(eye, SIZE, strict=True))


def strays(eye: Float3, corner: Int3) -> int:
    """How many cells a position is from the middle of a box, along the worst axis."""
    return max(abs(a - b) for a, b in zip(corner_around(eye), corner, strict=True))


def chunk_box(corner: Int3) -> tuple[Int3, Int3]:
    """The chunks that the box with this lowest cell overlaps."""
    return int3(n // CHUNK for n in corner), int3(-(-n // CHUNK) for n in shifted(corner, SIZE))


def compute_light(
    generator: Generator, corner: Int3, edited: Callable[[Key], Array | None]
) -> Array:
    """uint8 [x, y, z, 4]: the light of sky and of lamps as seen from indoors, then from outdoors.

    The two differ only in solid cells. Indoors, a wall is dark and lamplit; outdoors, the reverse.
    """
    end = shifted(corner, SIZE)
    looks, ground = np.zeros(SIZE, np.uint16), np.empty((SIZE[0], SIZE[2]))
    for key, inside, outside in split_box(corner, end, LEVEL):
        _, x, y, z = key
        if y < generator.ceiling(LEVEL, x, z):
            looks[outside] = generator.cells(key)[INTERIOR][inside]
        ground[outside[::2]] = generator.relief(LEVEL, x, z)[0, 1:-1, 1:-1][inside[::2]]
    edits = lay_edits(LEVEL, corner, end, looks, edited)
    kinds = _kinds().take(materials(looks))
    sky, lamps = np.zeros((2, *SIZE), np.uint8)
    light = np.zeros((*SIZE, 4), np.uint8)
    _drop_sky(kinds, ground < end[1], sky)
    _spread(kinds, _SKY_FALLOFF, sky, light[..., 0], light[..., 2])
    if edits and (glow := (edits[1][COVER] >> GLOW_SHIFT).astype(np.uint8)).any():
        lamps[:] = glow
        _spread(kinds, _LAMP_FALLOFF, lamps, light[..., 3], light[..., 1])
    return light


def _kinds() -> Array:
    kinds = np.full(256, _CLEAR, np.uint8)
    for material, block in block_table().by_material.items():
        if material != AIR and block.draw_pass != "translucent" and block.collides:
            kinds[material] = _OPAQUE if block.draw_pass == "opaque" else _DAPPLED
    return kinds


@kernel
def _drop_sky(kinds: Array, under_sky: Array, sky: Array) -> None:
    """Light each column from the top down to the first thing in the way.

    Here and below, `kinds` and every box of light are uint8 of SIZE. `under_sky` is bool [x, z].
    """
    for x in range(SIZE[0]):
        for z in range(SIZE[2]):
            light = 255 if under_sky[x, z] else 0
            for y in range(SIZE[1] - 1, -1, -1):
                kind = kinds[at(x), at(y), at(z)]
                if kind == _OPAQUE:
                    break
                if kind == _DAPPLED and light > _DARKEST_DAPPLE:
                    light -= _DAPPLE_LOSS
                sky[at(x), at(y), at(z)] = light


@helper
def _pull(kinds: Array, falloff: int, source: Array, target: Array) -> None:
    """Let a row of cells light the open cells of the row beside it."""
    for n in range(len(target)):
        reach = np.uint8(max(source[n], falloff) - falloff) if kinds[n] != _OPAQUE else np.uint8(0)
        target[n] = max(target[n], reach)


@helper
def _propagate(kinds: Array, falloff: int, light: Array) -> None:
    """Carry light along each axis, there and back."""
    nx, ny, nz = SIZE
    for x in range(1, nx):
        for y in range(ny):
            _pull(kinds[x, y], falloff, light[x - 1, y], light[x, y])
    for x in range(nx - 2, -1, -1):
        for y in range(ny):
            _pull(kinds[x, y], falloff, light[x + 1, y], light[x, y])
    for x in range(nx):
        for y in range(1, ny):
            _pull(kinds[x, y], falloff, light[x, y - 1], light[x, y])
        for y in range(ny - 2, -1, -1):
            _pull(kinds[x, y], falloff, light[x, y + 1], light[x, y])
        for y in range(ny):
            row, row_kinds, lowest, highest = light[x, y], kinds[x, y], 255, 0
            for z in range(nz):
                lowest = min(lowest, row[z] if row_kinds[z] != _OPAQUE else 255)
                highest = max(highest, row[z])
            if highest - lowest > falloff:  # most rows are even, and this loop is the slow one
                for start, stop, step in ((0, nz, 1), (nz - 1, -1, -1)):
                    carried = 0
                    for z in range(start, stop, step):
                        if row_kinds[at(z)] != _OPAQUE:
                            row[at(z)] = max(row[at(z)], carried - falloff)
                        carried = row[at(z)]


@helper
def _light_solid_cells(kinds: Array, light: Array, darkest: Array, brightest: Array) -> None:
    """Give each solid cell the light of its darkest and of its brightest open neighbour.

    A thin wall has a side in each. A cell with no open neighbour takes some light from above, for
    the holes that are too narrow to be a cell.
    """
    nx, ny, nz = SIZE
    for x in range(1, nx - 1):
        for y in range(ny - 2, 0, -1):
            for z in range(1, nz - 1):
                low = high = signed(light[at(x), at(y), at(z)])
                if kinds[at(x), at(y), at(z)] == _OPAQUE:
                    own, low, high = low, 256, 0
                    for i, j, k in (
                        (x - 1, y, z),
                        (x + 1, y, z),
                        (x, y - 1, z),
                        (x, y + 1, z),
                        (x, y, z - 1),
                        (x, y, z + 1),
                    ):
                        if kinds[at(i), at(j), at(k)] != _OPAQUE:
                            beside = signed(light[at(i), at(j), at(k)])
                            low, high = min(low, beside), max(high, beside)
                    if low == 256:
                        low = high = (darkest[at(x), at(y + 1), at(z)] * 13) >> 4
                    high = max(high, own)
                darkest[at(x), at(y), at(z)], brightest[at(x), at(y), at(z)] = low, high


@kernel
def _spread(kinds: Array, falloff: int, light: Array, darkest: Array, brightest: Array) -> None:
    for _ in range(3):  # so light goes round three corners
        _propagate(kinds, falloff, light)
    _light_solid_cells(kinds, light, darkest, brightest)
