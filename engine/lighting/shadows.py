"""Casts a lamp's shadow map: how far its light gets in each direction.

Edited chunks are traced voxel by voxel, so the thinnest wall stops it, however coarsely that wall
is drawn. Untouched terrain is traced in 16 cm cells, less its outermost layer, whose steps would
shade the ground.

A map is the octahedral unfolding of the sphere, with +y in its middle and its edges on the middles
of its outer texels. It holds NEAREST / distance, which filtering keeps right across a flat wall.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from engine.core.coords import CHUNK, Float3, Int3, Key, int3
from engine.core.jit import at, helper, inline, kernel, lowest_bit, signed, steps_32
from engine.core.voxel import Array, dense, frozen, materials
from engine.lighting.blockers import STOPS_LAMPLIGHT, light_roles

GROUND_LEVEL = 3
NEAREST = 4.0  # voxels
_FIXTURE = 26.0  # what is this close shades only if it hides the whole lamp
_MOST_BURIED = 10.0  # a light that is no deeper than this in something solid shines out of it
_BLOCK = 1 << GROUND_LEVEL
_PRISTINE, _EMPTY = -1, -2  # in place of an index into `Blockers.bits`
_BITS = CHUNK * CHUNK + 2  # the words of a chunk: a row along z each, then a bit for each block


class Blockers(NamedTuple):
    """What stops light in a box. Its voxels count from `corner`, a ground chunk's."""

    edited: Array  # int32 [x, y, z] by chunk: an index into `bits`, _PRISTINE or _EMPTY
    ground: Array  # the same for the chunks of GROUND_LEVEL
    bits: Array  # uint32 [n, _BITS]
    corner: Int3


def _packed(solid: Array) -> Array | None:
    if not solid.any():
        return None
    rows = np.packbits(solid, bitorder="little").view("<u4")
    blocks = np.bitwise_or.reduce(rows.view(np.uint8).reshape(4, 8, 4, 8, 4), axis=(1, 3)) > 0
    return np.concatenate([rows, np.packbits(blocks, bitorder="little").view("<u4")])


@kernel
def _pack(voxels: Array, roles: Array, bits: Array) -> bool:
    """`_packed`, of the voxels that stop light. `bits` is zero. Returns whether there are any."""
    for row in range(CHUNK * CHUNK):
        first, solid, done = row * CHUNK, 0, 0
        starts = steps_32(voxels, first, 1) & ~1
        while done < CHUNK:  # a run of equal voxels at a time
            end = min(lowest_bit(starts), CHUNK)
            if roles[at(voxels[at(first + done)] & 0xFF)] & STOPS_LAMPLIGHT:
                solid |= (1 << end) - (1 << done)
            done, starts = end, starts & (starts - 1)
        bits[row] = solid
        for z in range(4):
            block = 16 * (row // CHUNK // 8) + 4 * (row % CHUNK // 8) + z
            bits[CHUNK * CHUNK + block // 32] |= ((solid >> (8 * z)) & 0xFF != 0) << (block % 32)
    return (bits[-1] | bits[-2]) != 0


def edited_bits(voxels: Array) -> Array | None:
    """None if nothing in the chunk stops light."""
    bits = np.zeros(_BITS, np.uint32)
    return bits if _pack(frozen(dense(voxels).ravel()), light_roles(), bits) else None


def ground_bits(padded: Array) -> Array | None:
    solid = light_roles().take(materials(padded)) & STOPS_LAMPLIGHT > 0
    solid = solid[1:-1] & solid[:-2] & solid[2:]
    solid = solid[:, 1:-1] & solid[:, :-2] & solid[:, 2:]
    return _packed(solid[..., 1:-1] & solid[..., :-2] & solid[..., 2:])


def gather(
    chunks: tuple[Int3, Int3],
    edited: dict[Key, Array | None],
    ground: Callable[[Key], Array | None],
) -> Blockers:
    """For a box of level-0 chunks, given the bits of those that are edited, and of the ground."""
    lo, hi = np.array(chunks[0]) // _BLOCK, -(-np.array(chunks[1]) // _BLOCK)
    fine, coarse = (np.full((hi - lo) * n, _PRISTINE, np.int32) for n in (_BLOCK, 1))
    bits = [np.zeros(_BITS, np.uint32)]

    def index_of(chunk: Array | None) -> int:
        if chunk is None:
            return _EMPTY
        bits.append(chunk)
        return len(bits) - 1

    for x, z, y in np.ndindex(*(hi - lo)[[0, 2, 1]]):
        coarse[x, y, z] = index_of(ground((GROUND_LEVEL, *int3(np.add(lo, (x, y, z))))))
    if edited:
        places = np.array(list(edited))[:, 1:] - lo * _BLOCK
        fine[*places.T] = list(map(index_of, edited.values()))
    return Blockers(fine, coarse, np.array(bits), int3(lo * _BLOCK * CHUNK))


def cast(
    blockers: Blockers, place: Float3, rim: Array, reach: float, size: int
) -> tuple[Array, Array]:
    """The map, uint16 [size, size]; and the box that the light reaches, [2, 3], from `place`."""
    directions = _directions(size)
    distances, start = np.empty(size * size), tuple(np.subtract(place, blockers.corner).tolist())
    _cast(*blockers[:3], start, rim.astype(float), directions, float(reach), distances)
    ends, margin = directions * distances[:, None], 2 * reach / size
    box = np.array([ends.min(axis=0) - margin, ends.max(axis=0) + margin])
    # A ray that nothing stops reads as endless.
    values = np.where(distances < reach, 0xFFFF * NEAREST / np.maximum(distances, NEAREST), 0)
    return values.round().astype(np.uint16).reshape(size, size), box


def texel_towards(offsets: Array, size: int) -> tuple[Array, Array]:
    """The rows and columns of a map for some directions, [n, 3]."""
    x, y, z = (offsets / (abs(offsets).sum(axis=1, keepdims=True) + 1e-9)).T
    fold = np.maximum(-y, 0)
    u, v = x + np.copysign(fold, x), z + np.copysign(fold, z)
    return ((v + 1) / 2 * (size - 1)).round().astype(int), (
        (u + 1) / 2 * (size - 1)
    ).round().astype(int)


def _directions(size: int) -> Array:
    v, u = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j].reshape(2, -1)
    up = 1 - abs(u) - abs(v)
    fold = np.maximum(-up, 0)
    rays = np.stack([u - np.copysign(fold, u), up, v - np.copysign(fold, v)], axis=1)
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)


@inline
def _is_set(bits: Array, chunk: int, x: int, y: int, z: int) -> bool:
    return (signed(bits[at(chunk), at((x & 31) * CHUNK + (y & 31))]) >> (z & 31)) & 1 != 0


@inline
def _open_width(world: Any, x: int, y: int, z: int) -> int:
    """The width of an aligned cube around a voxel that is all clear; 0 if the voxel is solid."""
    edited, ground, bits = world
    chunk = signed(edited[at(x >> 5), at(y >> 5), at(z >> 5)])
    if chunk >= 0:
        block = (((x >> 3) & 3) << 4) | (((y >> 3) & 3) << 2) | ((z >> 3) & 3)
        if not (signed(bits[at(chunk), at(CHUNK * CHUNK + (block >> 5))]) >> (block & 31)) & 1:
            return _BLOCK
        return 0 if _is_set(bits, chunk, x, y, z) else 1
    if chunk == _PRISTINE:
        chunk = signed(ground[at(x >> 8), at(y >> 8), at(z >> 8)])
    if chunk == _EMPTY:
        return CHUNK
    return 0 if _is_set(bits, chunk, x >> 3, y >> 3, z >> 3) else _BLOCK


@inline
def _to_leave(place: float, voxel: int, width: int, inverse: float) -> float:
    return ((voxel & -width) + (width if inverse > 0 else 0) - place) * inverse


@helper
def _trace(world: Any, start: Float3, way: Float3, near: float, far: float, solid: bool) -> float:
    """The distance, from `near` up to `far`, to a ray's first solid voxel; or its first clear."""
    inverses = 1 / (way[0] + 1e-12), 1 / (way[1] + 1e-12), 1 / (way[2] + 1e-12)
    gone = near
    while gone < far:
        px, py, pz = start[0] + way[0] * gone, start[1] + way[1] * gone, start[2] + way[2] * gone
        x, y, z = int(px), int(py), int(pz)
        width = _open_width(world, x, y, z)
        if (width == 0) == solid:
            return gone
        width = max(width, 1)
        across = min(_to_leave(px, x, width, inverses[0]), _to_leave(pz, z, width, inverses[2]))
        gone += min(across, _to_leave(py, y, width, inverses[1])) + 1e-4
    return far


@helper
def _rim_sees(world: Any, start: Float3, rim: Array, way: Float3, distance: float) -> bool:
    """Whether any of a lamp's outermost voxels sees a point on a ray from its middle."""
    for n in range(len(rim)):
        dx = way[0] * distance - rim[n, 0]
        dy = way[1] * distance - rim[n, 1]
        dz = way[2] * distance - rim[n, 2]
        length = math.sqrt(dx * dx + dy * dy + dz * dz) + 1e-9
        voxel = start[0] + rim[n, 0], start[1] + rim[n, 1], start[2] + rim[n, 2]
        if (
            _trace(world, voxel, (dx / length, dy / length, dz / length), 0.0, length, True)
            == length
        ):
            return True
    return False


@kernel
def _cast(
    edited: Array,
    ground: Array,
    bits: Array,
    start: Float3,
    rim: Array,
    directions: Array,
    reach: float,
    distances: Array,
) -> None:
    """`rim` is float64 [6, 3] and `directions` [n, 3]. The blockers must reach past `reach`."""
    world = edited, ground, bits
    for n in range(len(directions)):
        way = directions[n, 0], directions[n, 1], directions[n, 2]
        out = _trace(world, start, way, 0.0, _MOST_BURIED, False)
        distance = _trace(world, start, way, out, reach, True)
        if distance < _FIXTURE:
            behind = _trace(world, start, way, distance, _FIXTURE, False)
            beyond = _trace(world, start, way, behind, reach, True)
            tested = min(beyond - 0.3, _FIXTURE)
            if tested > behind and _rim_sees(world, start, rim, way, tested):
                distance = beyond
        distances[n] = distance
