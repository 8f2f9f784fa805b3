"""How much of the sky's light reaches each place, in nested boxes of ever larger cells.

Light is swept through a box from above and from its four sides, spreading as it goes, and then
once more along each axis for what bounces. A box is lit at its faces by the next larger one.

A wall is thinner than a cell, so a cell near one has no single value. Each cell therefore holds a
lower and an upper bound, which are equal in the open. The shader chooses between them by following
the line of sight, which never crosses a wall: see assets/shaders/skylight.glsl.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, VOXEL_M, Float3, Int3, Key, int3, shifted, split_box
from engine.core.jit import inline, kernel
from engine.core.marks import OPENED
from engine.core.voxel import AIR, Array, materials
from engine.lighting.blockers import DAPPLES, STOPS_DAYLIGHT, light_roles
from engine.state.overlay import lay_edits
from engine.state.pyramid import KEPT_SHIFT, MATTER
from engine.terrain.generator import Generator

LEVELS = (3, 4, 5, 7, 9, 11)  # boxes from 11 m to 3 km wide
SIZE: Int3 = (72, 48, 72)
# Channels. A bound is the square root of the light. The others say where that mostly comes from.
LOWER, UPPER, FROM_EAST, FROM_NORTH = range(4)

# The shares of the light from above and from each side. They add up to more than 1, so that open
# ground is evenly lit although its steps and slopes hide some of the sky.
_FROM_ABOVE, _FROM_A_SIDE = 0.5, 0.22
_ALL_SHARES = _FROM_ABOVE + 4 * _FROM_A_SIDE
_REFLECTED = np.float32(0.86)  # of the light that spreads into a solid cell
_BOUNCED, _BOUNCE_KEPT_A_METRE, _LEAVES_PASS_A_METRE = 0.8, 0.8, 0.55
_INTO_NARROW_HOLES = 0.8  # for each cell of their depth
_FACE_ROUNDS = 6
# The weights of the cell before, the cell itself and the cell after, as light spreads.
_EVEN, _SINKING = (tuple(map(np.float32, w)) for w in ((1 / 3, 1 / 3, 1 / 3), (0, 0.65, 0.35)))


class SkyBox(NamedTuple):
    level: int
    corner: Int3  # its lowest cell
    light: Array  # uint8 [*SIZE, channel]


def corner_around(eye: Float3, level: int) -> Int3:
    """The lowest cell of the box that has a voxel position in its middle."""
    return int3(p / (1 << level) - size / 2 for p, size in zip(eye, SIZE, strict=True))


def strays(eye: Float3, level: int, corner: Int3) -> int:
    """How many cells a position is from the middle of a box, along the worst axis."""
    return max(abs(a - b) for a, b in zip(corner_around(eye, level), corner, strict=True))


def chunk_box(corner: Int3) -> tuple[Int3, Int3]:
    """The chunks that the box with this lowest cell overlaps."""
    return int3(n // CHUNK for n in corner), int3(-(-n // CHUNK) for n in shifted(corner, SIZE))


def compute_box(
    generator: Generator,
    pristine: Callable[[Key], Array | None],
    edited: Callable[[Key], Array | None],
    place: tuple[int, Int3],
    outer: SkyBox | None,
) -> SkyBox:
    """`pristine` gives a chunk's generated materials, or None for air. `place` is level, corner."""
    (level, corner), looks = place, np.zeros(SIZE, np.uint16)
    end, ground = shifted(corner, SIZE), np.zeros((SIZE[0], 1, SIZE[2]))
    for key, inside, outside in split_box(corner, end, level):
        if (generated := pristine(key)) is not None:
            looks[outside] = generated[inside]
        if outer is None:
            heights = generator.relief(level, key[1], key[3])[0, 1:-1, 1:-1]
            ground[outside[0], 0, outside[2]] = heights[inside[::2]]
    laid = lay_edits(level, corner, end, looks, edited)
    cell_m = VOXEL_M * (1 << level)
    clear = _clearness(cell_m).take(materials(looks))
    if laid:  # a crust of ground over a cavity is too thin to be drawn, but it keeps the light out
        clear *= (looks != AIR) | (laid[1][MATTER] >> KEPT_SHIFT == 0) | (laid[0] & OPENED == 0)
    if outer:
        inflow = _inflow(outer, level, corner, clear > 0)
    else:
        inflow = (np.arange(corner[1], end[1])[:, None] + 1 > ground).astype(np.float32)
    light, roots = np.full((*SIZE, 4), 128, np.uint8), np.zeros(SIZE, np.uint8)
    rows = _rows_in_doubt(clear, inflow)
    total, leans = _light(clear[:, rows], inflow[:, rows], cell_m)
    roots[:, rows], roots[:, rows.stop :] = np.sqrt(total) * 255 + 0.5, 255
    for channel, lean in zip((FROM_EAST, FROM_NORTH), leans, strict=True):
        light[:, rows, :, channel] = lean * 127 + 128.5
    # In larger cells, what was built or dug may hide a corridor that is narrower than a cell.
    hollow = laid[0] > 0 if laid and level > LEVELS[0] else None
    light[..., LOWER], light[..., UPPER] = _bounds(roots, clear > 0, hollow)
    return SkyBox(level, corner, light)


def load_kernels() -> None:
    cells = np.zeros((2, 3, 3), np.float32)
    _sweep(cells, 1, _EVEN, np.float32(1), cells, cells)


@cache
def _clearness(cell_m: float) -> Array:
    """float32 by material: the share of the light that gets through a cell."""
    roles, dappled = light_roles(), _LEAVES_PASS_A_METRE ** min(cell_m, 1.2)
    return np.select([roles & STOPS_DAYLIGHT > 0, roles & DAPPLES > 0], [0, dappled], 1).astype(
        np.float32
    )


def _around(values: Array, choose: np.ufunc, axes: tuple[int, ...] = (0, 1, 2)) -> Array:
    """The least or the greatest of each cell and all that touch it."""
    for axis in axes:
        before, values = values.swapaxes(0, axis), values.copy()
        after = values.swapaxes(0, axis)
        choose(after[1:], before[:-1], out=after[1:])
        choose(after[:-1], before[1:], out=after[:-1])
    return values


def _inflow(outer: SkyBox, level: int, corner: Int3, is_open: Array) -> Array:
    """float32 of SIZE, of which only the faces count: the light that comes in each way.

    Where the outer box has only bounds, the light spreads along the face from where it is known.
    """
    inflow, rows = np.zeros(SIZE, np.float32), []
    for start, outer_start, size in zip(corner, outer.corner, SIZE, strict=True):
        cells = (np.arange(start, start + size) >> (outer.level - level)) - outer_start
        rows.append(cells.clip(0, size - 1))
    for axis, side in ((axis, side) for axis in range(3) for side in (0, -1)):
        face = (slice(None),) * axis + (side,)
        down, across = rows[:axis] + rows[axis + 1 :]
        bounds = outer.light.take(rows[axis][side], axis)[down][:, across]
        known, most = (bounds[..., bound] * is_open[face] for bound in (LOWER, UPPER))
        for along in (0, 1) * _FACE_ROUNDS:  # never diagonally, which would cut a wall's corner
            known = np.minimum(_around(known, np.maximum, (along,)), most)
        light = (known / np.float32(255)) ** 2
        inflow[face] = light / np.interp(light, (0.6, 1), (_ALL_SHARES, 1))
    return inflow


def _rows_in_doubt(clear: Array, inflow: Array) -> slice:
    """The heights between all that is solid and the open sky. `inflow` is given that new top."""
    sides = (inflow[0], inflow[-1], inflow[:, :, 0].T, inflow[:, :, -1].T)
    shaded = (clear.min(axis=0).min(axis=1) < 1) | (np.min(sides, axis=(0, 2)) < 1)
    shaded[-1] |= inflow[:, -1].min() < 1
    top = min(np.flatnonzero(shaded).max(initial=1) + 2, SIZE[1])
    if top < SIZE[1]:
        inflow[:, top - 1] = 1
    return slice(min(int((clear.max(axis=0).max(axis=1) > 0).argmax()), top - 3), top)


def _light(clear: Array, inflow: Array, cell_m: float) -> tuple[Array, list[Array]]:
    """Each cell's light, from 0 to 1; and how far it leans to the east and to the north."""

    def turned(cells: Array, axis: int) -> Array:
        """So that an axis is first, and y comes next."""
        return cells.swapaxes(0, axis).copy()

    clears, scratch = [turned(clear, axis) for axis in range(3)], np.empty(2 * max(SIZE) ** 2, "f4")

    def swept(light: Array, axis: int, way: int, weights: tuple, kept: float = 1.0) -> Array:
        planes = scratch[: 2 * light[0].size].reshape(2, *light.shape[1:])
        _sweep(clears[axis], way, weights, np.float32(kept), planes, light)
        return light

    total, leans = _FROM_ABOVE * swept(turned(inflow, 1), 1, -1, _EVEN).swapaxes(0, 1), []
    total = np.ascontiguousarray(total)
    for axis in (0, 2):
        entering = turned(inflow, axis)
        rising, falling = (swept(entering.copy(), axis, way, _SINKING) for way in (1, -1))
        total += _FROM_A_SIDE * (falling + rising).swapaxes(0, axis)
        leans.append(_FROM_A_SIDE * (falling - rising).swapaxes(0, axis))
    bounce, kept = _BOUNCED * np.minimum(total, 1), _BOUNCE_KEPT_A_METRE**cell_m
    for axis in (0, 1, 2):
        bounce = swept(swept(turned(bounce, axis), axis, 1, _EVEN, kept), axis, -1, _EVEN, kept)
        bounce = bounce.swapaxes(0, axis)
    total = np.maximum(total, bounce) + np.float32(1e-9)
    return np.minimum(total, 1), [lean / total for lean in leans]


def _bounds(light: Array, is_open: Array, hollow: Array | None) -> tuple[Array, Array]:
    """A solid cell has the bounds of the open ones that it touches, and passes them back to them.

    Filtering then never takes a point beside a wall past the light of its own side.
    """
    upper = light * is_open
    lower = upper | ~is_open * np.uint8(255)
    touched = _around(is_open, np.maximum)
    walls = touched & ~is_open
    wall_lower = _around(lower, np.minimum) | ~walls * np.uint8(255)
    if hollow is not None:
        wall_lower *= ~(walls & hollow)
    wall_upper = _around(upper, np.maximum) * walls
    lower = np.minimum(lower, _around(wall_lower, np.minimum))
    upper = np.maximum(upper, _around(wall_upper, np.maximum) * touched)
    for y in range(SIZE[1] - 2, -1, -1):
        upper[:, y] |= (upper[:, y + 1] * ~touched[:, y] * _INTO_NARROW_HOLES).astype(np.uint8)
    return lower * touched, upper


@inline
def _spread(own: np.float32, other: np.float32, others_clearness: np.float32) -> np.float32:
    return other if others_clearness > 0 else own * _REFLECTED


@kernel
def _sweep(
    clear: Array, way: int, weights: tuple, kept: float, planes: Array, light: Array
) -> None:
    """Carry light along the first axis, a plane at a time. No cell gets darker than it was.

    `clear` and `light` are float32 [plane, row, column], and `planes` is scratch space for two.
    `weights` are for spreading between rows. Light never passes between cells that share no face.
    """
    count, rows, columns = light.shape
    before, here, after = weights
    for step in range(1, count):
        n = step if way > 0 else count - 1 - step
        for i in range(rows):
            last, passes, moved, out = light[n - way, i], clear[n, i], planes[0, i], planes[1, i]
            for k in range(columns):
                moved[k] = out[k] = last[k] * passes[k] * kept
            left, middle, right = moved[:-2], moved[1:-1], moved[2:]
            left_passes, right_passes, inner = passes[:-2], passes[2:], out[1:-1]
            for k in range(columns - 2):
                own = middle[k]
                sides = _spread(own, left[k], left_passes[k]) + _spread(
                    own, right[k], right_passes[k]
                )
                inner[k] = (own + sides) * _EVEN[0]
        for i in range(rows):
            low, high = max(i - 1, 0), min(i + 1, rows - 1)
            below, middle, above, out = planes[1, low], planes[1, i], planes[1, high], light[n, i]
            below_passes, passes, above_passes = clear[n, low], clear[n, i], clear[n, high]
            for k in range(columns):
                own = middle[k]
                value = here * own + before * _spread(own, below[k], below_passes[k])
                value += after * _spread(own, above[k], above_passes[k])
                # Dropping what is too faint to see also keeps slow, denormal numbers out.
                out[k] = max(out[k], value if (passes[k] > 0) & (value > 1e-6) else np.float32(0))
