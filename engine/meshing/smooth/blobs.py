"""Draws trees that are only a cell or two wide, which one net would melt together.

Each upright run of foliage.py's samples is a box of its own, which narrows to its top and is turned
at random. A tall one comes to a point. They are closed, so they need no skirts.
"""

from engine.core.coords import CHUNK, PADDED
from engine.core.jit import at, helper, kernel, signed
from engine.core.voxel import Array
from engine.meshing.blocky.normals import encode_normal
from engine.meshing.blocky.quads import AXES, LoadedChunk, Y
from engine.meshing.blocky.vertices import ABOVE_GROUND
from engine.meshing.layouts import SHIFT_STEPS
from engine.meshing.smooth.crowns import jitter, random_bits
from engine.meshing.smooth.foliage import find_samples, look_of, place_of
from engine.meshing.smooth.net import Net, mean_at
from engine.meshing.smooth.vertices import put_corner, put_quad

BLOB_LEVELS = 7, 8  # on coarser levels a sample is wider than any tree
# The cells of a pattern that are on one side.
_WEST, _EAST, _LOWER, _UPPER, _SOUTH, _NORTH = 0x0F, 0xF0, 0x33, 0xCC, 0x55, 0xAA


@helper
def _shape(corners: Array, x: int, z: int, bottom: int, top: int, cells: int, foot: float) -> None:
    """Write the first eight `corners`, numbered as in a pattern. `cells` is the run's, ORed."""
    west, east = signed(cells & _WEST != 0), signed(cells & _EAST != 0)
    south, north = signed(cells & _SOUTH != 0), signed(cells & _NORTH != 0)
    chance, wide, deep = random_bits(x, bottom, z), west + east, south + north
    is_tall = top - bottom > max(wide, deep)
    turn, rise = 0.45 * jitter(chance, 0), 0.25 * jitter(chance, 1) + 0.4 * is_tall
    for n in range(8):
        i, up, k = (n >> 2) * 2 - 1, (n >> 1) & 1, (n & 1) * 2 - 1
        size = (0.12 if is_tall else 0.55) if up else 1.0
        out_x, out_z = i * (0.4 * wide + 0.3), k * (0.4 * deep + 0.3)
        out_x, out_z = out_x - turn * out_z, out_z + turn * out_x
        y = top if up else bottom
        place = (max(x + i, 0), max(y, 0), max(z + k, 0))
        shift = (
            int((x - place[0] + 0.5 * (east - west) + size * out_x) * SHIFT_STEPS),
            int((y - place[1] + (rise if up else foot)) * SHIFT_STEPS),
            int((z - place[2] + 0.5 * (north - south) + size * out_z) * SHIFT_STEPS),
        )
        normal = encode_normal(out_x, 1.6 if up else 0.1, out_z)
        put_corner(corners[n], place, shift, normal, ABOVE_GROUND)
        corners[n].flags |= ((chance >> 20) & 1 if up else 2) << 3  # its foot is in the shade


@kernel
def blob_quads(
    chunk: LoadedChunk, traits: Array, net: Net, patterns: Array, samples: Array, count: int
) -> int:
    """As `foliage_quads`. The samples on a chunk's high borders are left to the next one."""
    for first in samples[: find_samples(net.masks, chunk.cell_m, patterns, samples)]:
        x, y, z = place_of(first)
        if max(x, y, z) == CHUNK or not patterns[at(first)]:
            continue
        bottom, last, cells = y - (patterns[at(first)] & _LOWER != 0), first, 0
        while True:
            pattern, look = signed(patterns[at(last)]), look_of(chunk.cells, patterns, last)
            cells, patterns[at(last)] = cells | pattern, 0
            y, last = last // Y % PADDED, last + 2 * Y
            if y + 2 == CHUNK or not (pattern & _UPPER and patterns[at(last)] & _LOWER):
                break
        # One that is near the ground stands on it, since it has no trunk.
        ground = mean_at(chunk.relief[0], x, z) - chunk.y0 - bottom
        foot = min(ground - 0.3, 0.0) if ground > -1.0 else 0.0
        _shape(net.corners, x, z, bottom, y + (pattern & _UPPER != 0), cells, foot)
        for face in range(6):
            a = 0 if face & 1 else 4 >> AXES[face, 0]
            up, along = 4 >> AXES[face, 1], 4 >> AXES[face, 2]
            quad = (a, a + along, a + up, a + up + along)
            put_quad(net.out[at(count)], net.corners, quad, look, face, traits)
            count += 1
    return count
