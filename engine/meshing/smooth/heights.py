"""The heights of the ground's corners, straightened so that large quads can meet small ones.

A large quad meets its smaller neighbours with no crack only if their corners lie on its edge. So
every edge that a large quad could have is made straight if it nearly is. That depends on nothing
but the generator's heights along the edge, so the chunks beside, above and below all agree.
"""

import math

from engine.core.coords import CHUNK
from engine.core.jit import at, helper, inline
from engine.core.voxel import Array
from engine.meshing.layouts import SHIFT_STEPS
from engine.meshing.smooth.net import CORNERS, mean_at

_TOLERANCE = SHIFT_STEPS * 7 // 16  # one or two pixels at `high`
_STEP = 2 * CHUNK  # its multiples can be halved for every size of quad, and stay whole numbers


@inline
def is_close(height: int, scaled_guess: int, scale: int) -> bool:
    """The tolerance shrinks towards the sea's level, where a little height moves the shore far."""
    return abs(height * scale - scaled_guess) <= min(_TOLERANCE, abs(height) >> 1) * scale


@helper
def _straighten(heights: Array, first: int, stride: int, length: int) -> None:
    start = heights[at(first)]
    rise = heights[at(first + length * stride)] - start
    for n in range(1, length):
        if not is_close(heights[at(first + n * stride)], start * length + rise * n, length):
            return
    step = rise // length
    for n in range(1, length):
        heights[at(first + n * stride)] = start + step * n


@helper
def find_heights(columns: Array, heights: Array) -> None:
    """Fill in `Field.heights`, given the first plane of `relief`."""
    for x in range(CORNERS):
        for z in range(CORNERS):
            exact = mean_at(columns, x, z) * (SHIFT_STEPS / _STEP)
            heights[x, z] = _STEP * (math.ceil(exact) if exact > 0 else math.floor(exact))
    flat, length = heights.reshape(CORNERS * CORNERS), CHUNK
    while length > 1:
        for line in range(0, CORNERS, length):
            for start in range(0, CHUNK, length):
                _straighten(flat, line * CORNERS + start, 1, length)
                _straighten(flat, start * CORNERS + line, CORNERS, length)
        length >>= 1


@helper
def fits_one_quad(heights: Array, x: int, z: int, size: int) -> bool:
    """Whether a square has straight edges, and is close to a quad's two triangles within them."""
    near, far = heights[at(x), at(z)], heights[at(x + size), at(z + size)]
    east, north = heights[at(x + size), at(z)], heights[at(x), at(z + size)]
    for i in range(size + 1):
        for k in range(size + 1):
            rise = i * (east - near) + k * (far - east)
            if k > i:
                rise = k * (north - near) + i * (far - north)
            height, guess = heights[at(x + i), at(z + k)], near * size + rise
            on_edge = min(i, k) == 0 or max(i, k) == size
            if height * size != guess and (on_edge or not is_close(height, guess, size)):
                return False
    return True
