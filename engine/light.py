"""The light of the sky and of lamps in a box around the camera, spread through coarse cells.

Thin walls survive in the coarse levels, so this is enough to make rooms and tunnels dark.
"""

from collections.abc import Callable

import numpy as np

from engine.editing.cells import lay_edits
from engine.editing.pyramid import COVER, GLOW_SHIFT
from engine.jit import at, helper, kernel
from engine.terrain.generator import INTERIOR, Generator
from engine.voxels.blocks import PASSES
from engine.voxels.coords import CHUNK, Int3, Key, int3, shifted, split_box
from engine.voxels.table import block_table
from engine.voxels.voxel import AIR, Array, materials

LEVEL = 4  # 32 cm cells
SIZE: Int3 = (112, 64, 112)

_SKY_FALLOFF, _LAMP_FALLOFF = 8, 12  # lost from one cell to the next, out of 255
_CLEAR, _DAPPLED, _OPAQUE = 0, 1, 2
_DAPPLE_LOSS, _DARKEST_DAPPLE = 7, 190


def chunk_box(corner: Int3) -> tuple[Int3, Int3]:
    """The chunks that the box with this lowest cell overlaps."""
    return int3(n // CHUNK for n in corner), int3(-(-n // CHUNK) for n in shifted(corner, SIZE))


def shine(generator: Generator, corner: Int3, edited: Callable[[Key], Array | None]) -> Array:
    """uint8 [x, y, z, 2]: how much sky light and lamp light each cell of the box gets."""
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
    scratch = np.empty(SIZE, np.uint8)
    _drop_sky(kinds, ground < end[1], sky)
    _spread(kinds, _SKY_FALLOFF, sky, scratch)
    if edits and (glow := (edits[1][COVER] >> GLOW_SHIFT).astype(np.uint8)).any():
        lamps[:] = glow
        _spread(kinds, _LAMP_FALLOFF, lamps, scratch)
    return np.stack([sky, lamps], axis=-1)


def _kinds() -> Array:
    kinds = np.full(256, _CLEAR, np.uint8)
    for material, block in block_table().by_material.items():
        if material != AIR and block.draw_pass != PASSES[2] and block.collides:
            kinds[material] = _OPAQUE if block.draw_pass == PASSES[0] else _DAPPLED
    return kinds


@kernel
def _drop_sky(kinds: Array, under_sky: Array, sky: Array) -> None:
    """Light each column from the top down to the first thing in the way."""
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
def _sweep(kinds: Array, falloff: int, light: Array) -> None:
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
def _darker_open(darkest: int, light: int, kind: int) -> int:
    return min(darkest, light) if kind != _OPAQUE else darkest


@kernel
def _spread(kinds: Array, falloff: int, light: Array, scratch: Array) -> None:
    """Spread light round up to three corners, then give solid cells some too.

    A solid cell takes its darkest open neighbour's light, so none leaks through a wall. One with
    no open neighbour takes some from above, for the holes too narrow to be a cell.
    """
    for _ in range(3):
        _sweep(kinds, falloff, light)
    nx, ny, nz = SIZE
    for x in range(nx):
        west, east = at(max(x - 1, 0)), at(min(x + 1, nx - 1))
        for y in range(ny - 1, -1, -1):
            below, above = at(max(y - 1, 0)), at(min(y + 1, ny - 1))
            i, j, out = at(x), at(y), scratch[x, y]
            for z in range(1, nz - 1):
                k, darkest = at(z), 256
                darkest = _darker_open(darkest, light[west, j, k], kinds[west, j, k])
                darkest = _darker_open(darkest, light[east, j, k], kinds[east, j, k])
                darkest = _darker_open(darkest, light[i, below, k], kinds[i, below, k])
                darkest = _darker_open(darkest, light[i, above, k], kinds[i, above, k])
                darkest = _darker_open(darkest, light[i, j, at(z - 1)], kinds[i, j, at(z - 1)])
                darkest = _darker_open(darkest, light[i, j, at(z + 1)], kinds[i, j, at(z + 1)])
                out[k] = darkest if darkest < 256 else light[i, above, k] * 13 >> 4
            for z in range(1, nz - 1):
                if kinds[i, j, at(z)] == _OPAQUE:
                    light[i, j, at(z)] = max(light[i, j, at(z)], out[at(z)])
