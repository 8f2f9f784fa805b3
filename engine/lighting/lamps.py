"""Finds lamps. A lamp is a lump of glowing voxels; a long or wide one counts as several.

A coarse cell says whether anything in it glows, so a search need not visit the rest. It goes from
chunks of level 12 to those of level 7, and from there to *sectors*, the chunks of level 2.
Generated lamps are in no coarse cell, so the generator is asked where they are.
"""

import itertools
from collections.abc import Callable, Mapping

import numpy as np

from engine.content.table import LIGHT, block_table
from engine.core.boxes import overlap, union
from engine.core.coords import CHUNK, Int3, Key, chunk_origin, int3, shifted, split_box
from engine.core.jit import kernel
from engine.core.voxel import Array, dense, materials
from engine.lighting.blockers import LAMP, light_roles
from engine.state.pyramid import COVER, GLOW_SHIFT
from engine.storage.chunk import Chunk
from engine.terrain.generator import Generator

TOP_SEARCH_LEVEL, MIDDLE_SEARCH_LEVEL, SECTOR_LEVEL = 12, 7, 2
SECTOR = CHUNK << SECTOR_LEVEL  # voxels
_CHUNK_LEVELS = 5  # a cell of a level is as large as a chunk this many levels down
_WIDEST = 32  # voxels that a lamp reaches from its first
_MOST_IN_A_SECTOR = 24
_MOST_PIECE_CHUNKS = 100
_USUAL_VOXELS, _POWERS = 1000, (0.12, 2.5)  # a lamp of this many has a power of 1

LAMP_ROW = np.dtype(
    [
        ("place", "f8", 3),  # the middle of one of its voxels
        ("rim", "i1", (6, 3)),  # its outermost voxel each way, counted from that one
        ("looks", "u2", 8),  # of some of its voxels, for its color
        ("power", "f4"),
    ]
)
NO_LAMPS = np.zeros(0, LAMP_ROW)


def glowing_chunks(key: Key, summary: Array) -> list[Key]:
    """The chunks five levels down in which something glows."""
    cells = np.argwhere(summary[COVER] >> GLOW_SHIFT) + chunk_origin(key)
    return [(key[0] - _CHUNK_LEVELS, x, y, z) for x, y, z in cells.tolist()]


def glowing_box(sector: Key, summary: Array) -> tuple[Int3, Int3] | None:
    """The voxels of a sector among which something glows."""
    if not len(cells := np.argwhere(summary[COVER] >> GLOW_SHIFT) + chunk_origin(sector)):
        return None
    return int3(cells.min(axis=0) << SECTOR_LEVEL), int3((cells.max(axis=0) + 1) << SECTOR_LEVEL)


def generated_sectors(generator: Generator, key: Key) -> dict[Key, tuple[Int3, Int3]]:
    """The sectors of a chunk in which something generated glows, each with a box that holds it."""
    width, sectors = CHUNK << key[0], dict[Key, tuple[Int3, Int3]]()
    first = int3(n * width for n in key[1:])
    chunk = first, shifted(first, (width,) * 3)
    for lo, hi in filter(None, (overlap(*box, *chunk) for box in generator.glowing_boxes(*chunk))):
        ranges = (range(a // SECTOR, -(-b // SECTOR)) for a, b in zip(lo, hi, strict=True))
        for x, y, z in itertools.product(*ranges):
            sector, corner = (SECTOR_LEVEL, x, y, z), np.multiply((x, y, z), SECTOR)
            part = int3(np.maximum(lo, corner)), int3(np.minimum(hi, corner + SECTOR))
            sectors[sector] = union(*part, *sectors.get(sector, part))
    return sectors


def lamps_in(lo: Int3, hi: Int3, voxels_of: Callable[[Key], Array | None]) -> Array:
    """The LAMP_ROWs of the strongest lamps in a box. `voxels_of` may give None for no lamps."""
    looks = np.zeros(np.subtract(hi, lo), np.uint16)
    for key, inside, outside in split_box(lo, hi):
        if (voxels := voxels_of(key)) is not None:
            looks[outside] = dense(voxels)[inside]
    unvisited = light_roles().take(materials(looks)) & LAMP > 0
    voxels = np.empty((np.count_nonzero(unvisited), 3), np.int16)
    ends = np.zeros(len(voxels) + 1, np.int64)
    ends = ends[: _group(unvisited, voxels, ends) + 1]
    largest = np.argsort(-np.diff(ends), kind="stable")[:_MOST_IN_A_SECTOR]
    return np.array(
        [_describe(voxels[ends[n] : ends[n + 1]], looks, lo) for n in largest], LAMP_ROW
    )


def lamps_of(model: Mapping[Key, Chunk]) -> Array:
    """Those of a moving piece. Only a small one is searched, since a tree must not wait."""
    if len(model) > _MOST_PIECE_CHUNKS:
        return NO_LAMPS
    words = {key: chunk.words(key) for key, chunk in model.items()}
    glowing = [key for key in words if (light_roles().take(materials(words[key])) & LAMP).any()]
    if not glowing:
        return NO_LAMPS
    corners = np.array(list(map(chunk_origin, glowing)))
    return lamps_in(int3(corners.min(axis=0)), int3(corners.max(axis=0) + CHUNK), words.get)


def _describe(voxels: Array, looks: Array, lo: Int3) -> tuple[Array, Array, Array, float]:
    apart = ((voxels - voxels.mean(axis=0)) ** 2).sum(axis=1)
    middle = voxels[apart.argmin()]
    outward = np.concatenate([voxels, -voxels], axis=1) - apart[:, None] / _WIDEST**2 / 16
    samples = looks[*voxels[np.linspace(0, len(voxels) - 1, 8).astype(int)].T]
    brightness = block_table().traits[LIGHT, materials(samples)].mean() / 255
    power = brightness * np.clip((len(voxels) / _USUAL_VOXELS) ** (1 / 4), *_POWERS)
    return middle + np.add(lo, 0.5), voxels[outward.argmax(axis=0)] - middle, samples, power


@kernel
def _group(unvisited: Array, voxels: Array, ends: Array) -> int:
    """List the true cells of a bool box in `voxels`, lump by lump, and clear them.

    Lump n is from `ends[n]` up to `ends[n + 1]`. Returns how many there are.
    """
    (width, height, depth), count, lumps = unvisited.shape, 0, 0
    for cell in range(unvisited.size):
        if not unvisited.flat[cell]:
            continue
        x0, y0, z0 = cell // (height * depth), cell // depth % height, cell % depth
        unvisited[x0, y0, z0], n = False, count
        voxels[count, 0], voxels[count, 1], voxels[count, 2] = x0, y0, z0
        count += 1
        while n < count:
            for side in range(6):
                axis, way = side >> 1, 2 * (side & 1) - 1
                x = voxels[n, 0] + way * (axis == 0)
                y = voxels[n, 1] + way * (axis == 1)
                z = voxels[n, 2] + way * (axis == 2)
                inside = 0 <= x < width and 0 <= y < height and 0 <= z < depth
                near = max(abs(x - x0), abs(y - y0), abs(z - z0)) < _WIDEST
                if inside and near and unvisited[x, y, z]:
                    unvisited[x, y, z] = False
                    voxels[count, 0], voxels[count, 1], voxels[count, 2] = x, y, z
                    count += 1
            n += 1
        lumps += 1
        ends[lumps] = count
    return lumps
