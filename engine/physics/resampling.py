"""Lays a turned piece's voxels on the world's grid.

Each voxel of the world takes whatever of the piece is at its centre. That leaves no hole through a
sheet, even one a voxel thick, and keeps the volume on average. Two things are done otherwise. Rods
a voxel thick would come out dotted, so each of their voxels goes to the nearest place. And a crown
is sampled in clumps, as it was generated, or it would take ten times the quads.
"""

import itertools
from typing import NamedTuple

import numpy as np

from engine.content.table import LEAVES, block_table
from engine.core.boxes import overlap, size_of
from engine.core.coords import CHUNK, Int3, Key, chunk_origin, int3
from engine.core.jit import at, helper, inline, kernel, lowest_bit
from engine.core.voxel import AIR, CHUNK_SHAPE, Array
from engine.physics.parts import row_bits
from engine.physics.piece import Piece
from engine.physics.surveys import Survey
from engine.physics.tallies import HARD
from engine.physics.work import Work
from engine.storage.chunk import Chunk

_CLUMP = 4
_LEAST_CROWN = 50_000  # voxels; fewer would lose too much of their volume to chance


class ChunkGrid(NamedTuple):
    """A model as arrays that a kernel can index, with a chunk of air all round."""

    voxels: Array  # uint32 [slot, 32, 32, 32]. Slot 0 is air
    slots: Array  # int32 [x, y, z] of chunks


@inline
def _voxel_at(grid: ChunkGrid, x: int, y: int, z: int) -> int:
    width, height, depth = grid.slots.shape
    if min(x, y, z) < 0 or x >> 5 >= width or y >> 5 >= height or z >> 5 >= depth:
        return AIR
    slot = at(grid.slots[at(x >> 5), at(y >> 5), at(z >> 5)])
    return int(grid.voxels[slot, at(x & 31), at(y & 31), at(z & 31)])


@inline
def _sample(grid: ChunkGrid, to_grid: Array, x: float, y: float, z: float) -> int:
    """A point that is less than a voxel outside the grid is in its air either way."""
    i = to_grid[0, 0] * x + to_grid[0, 1] * y + to_grid[0, 2] * z + to_grid[0, 3]
    j = to_grid[1, 0] * x + to_grid[1, 1] * y + to_grid[1, 2] * z + to_grid[1, 3]
    k = to_grid[2, 0] * x + to_grid[2, 1] * y + to_grid[2, 2] * z + to_grid[2, 3]
    return _voxel_at(grid, int(i), int(j), int(k))


@kernel
def _resample(
    grid: ChunkGrid, to_grid: Array, wanted: Array, step: int, box: tuple[Int3, Int3], out: Array
) -> None:
    """Fill a box of a chunk with the `wanted` materials, sampled once in each `step`³ voxels."""
    (x0, y0, z0), (x1, y1, z1) = box
    for x in range(x0 & -step, x1, step):
        for y in range(y0 & -step, y1, step):
            for z in range(z0 & -step, z1, step):
                word = _sample(grid, to_grid, x + step / 2, y + step / 2, z + step / 2)
                if wanted[at(word & 0xFF)] and step == 1:
                    out[at(x), at(y), at(z)] = word
                elif wanted[at(word & 0xFF)]:
                    for i in range(x, x + step):
                        for j in range(y, y + step):
                            for k in range(z, z + step):
                                out[at(i), at(j), at(k)] = word


@helper
def _is_open_across(grid: ChunkGrid, roles: Array, voxel: Int3, way: Int3) -> bool:
    (x, y, z), (i, j, k) = voxel, way
    ahead, behind = _voxel_at(grid, x + i, y + j, z + k), _voxel_at(grid, x - i, y - j, z - k)
    return (roles[at(ahead & 0xFF)] | roles[at(behind & 0xFF)]) & HARD == 0


@kernel
def _find_rods(grid: ChunkGrid, roles: Array, slot: int, corner: Int3, found: Array) -> int:
    """List the hard voxels of a chunk that are open on both sides along two axes, or three."""
    count, voxels = 0, grid.voxels[slot]
    for row in range(CHUNK**2):
        bits = row_bits(voxels, roles, row, HARD)
        alone = bits & ~(bits << 1) & ~(bits >> 1)
        if bits and row & 31:
            bits &= alone | ~row_bits(voxels, roles, row - 1, HARD)
        while bits:
            voxel = corner[0] + (row >> 5), corner[1] + (row & 31), corner[2] + lowest_bit(bits)
            bits, across = bits & (bits - 1), 0
            for way in ((1, 0, 0), (0, 1, 0), (0, 0, 1)):
                across += _is_open_across(grid, roles, voxel, way)
            if across >= 2:
                found[count, 0], found[count, 1], found[count, 2] = voxel
                count += 1
    return count


@kernel
def _place_rods(places: Array, words: Array, corner: Int3, soft: Array, out: Array) -> None:
    """Write those that fall in a chunk. One whose place is taken goes beside it."""
    for n in range(len(places)):
        x, y, z = places[n, 0] - corner[0], places[n, 1] - corner[1], places[n, 2] - corner[2]
        if min(x, y, z) >= 0 and max(x, y, z) < CHUNK:
            for near in range(8):
                place = x ^ (near >> 2), y ^ (near & 1), z ^ ((near >> 1) & 1)
                if out[place] == AIR or soft[out[place] & 0xFF]:
                    out[place] = words[n]
                    break


class Source:
    """A piece, ready to be laid down in any pose. Call `load` first."""

    def __init__(self, piece: Piece) -> None:
        self.piece, self.origin = piece, int3((n // CHUNK - 1) * CHUNK for n in piece.lo)
        sides = (
            (hi - 1 - start) // CHUNK + 2 for hi, start in zip(piece.hi, self.origin, strict=True)
        )
        slots = np.zeros(tuple(sides), np.int32)
        self.grid = ChunkGrid(np.zeros((len(piece.model) + 1, *CHUNK_SHAPE), np.uint32), slots)
        self.roles: dict[Key, int] = {}
        self.rods = np.zeros((0, 3))  # the centre of each voxel of a rod, in the model
        self.rod_words = np.zeros(0, np.uint32)

    def load(self) -> Work[None]:
        """Rods are taken out of the grid."""
        grid, roles = self.grid, block_table().roles
        alike: dict[object, tuple[int, int]] = {}  # the slot and the roles of each distinct chunk
        corners = {key: size_of(self.origin, chunk_origin(key)) for key in self.piece.model}
        for key, chunk in self.piece.model.items():
            shared = chunk.encoded if chunk.is_uniform else key
            if shared not in alike:
                survey = Survey(key, Chunk(chunk.words(key)))
                alike[shared] = len(alike) + 1, survey.roles
                grid.voxels[len(alike)] = survey.voxels
            grid.slots[int3(n // CHUNK for n in corners[key])], self.roles[key] = alike[shared]
            yield
        found, rods = np.empty((CHUNK**3, 3), np.int32), [np.zeros((0, 3), np.int32)]
        for key in (key for key in corners if key in alike and self.roles[key] & HARD):
            rods.append(found[: _find_rods(grid, roles, alike[key][0], corners[key], found)].copy())
            yield
        listed = np.concatenate(rods)
        places = (grid.slots[tuple(listed.T // CHUNK)], *(listed.T % CHUNK))
        self.rods, self.rod_words = listed + self.origin + 0.5, grid.voxels[places]
        grid.voxels[places] = AIR


class PosedPiece:
    """A piece whose model's point p lies at `turn` · p + `offset`."""

    def __init__(self, source: Source, turn: Array, offset: Array) -> None:
        self.source, self.turn, self.offset = source, turn, offset
        self.square = bool((turn == turn.round()).all())
        piece, roles = source.piece, block_table().roles
        self.bearing = HARD if piece.volume(HARD) else LEAVES  # the roles that it rests on
        self._clumped = (
            not self.square and self.bearing == HARD and piece.volume(LEAVES) > _LEAST_CROWN
        )
        self._leaves = roles & LEAVES != 0
        self._fine = (roles != 0) & ~(self._leaves & self._clumped)
        corners, margin = piece.corners @ turn.T + offset, _CLUMP if self._clumped else 2
        self._box = int3(corners.min(axis=0) - margin), int3(corners.max(axis=0) + margin + 1)
        self._fine_keys = self._keys_of(0xFF & ~(LEAVES * self._clumped))
        self.bearing_keys = self._keys_of(self.bearing) if piece.volume(LEAVES) else self._fine_keys
        self.keys = self._keys_of(0xFF) if self._clumped else self._fine_keys
        self._rod_places = np.floor(source.rods @ turn.T + offset).astype(np.int64)

    def shifted(self, by: Int3) -> "PosedPiece":
        return PosedPiece(self.source, self.turn, self.offset + by) if any(by) else self

    def box_in(self, key: Key) -> tuple[Int3, Int3]:
        """The part of one of its chunks that it may reach, from that chunk's corner."""
        origin = chunk_origin(key)
        box = overlap((0, 0, 0), CHUNK_SHAPE, *(size_of(origin, corner) for corner in self._box))
        return box or ((0, 0, 0), (0, 0, 0))

    def voxels(self, key: Key) -> Array:
        """A new array of what it puts in a chunk."""
        out, source, origin = np.zeros(CHUNK_SHAPE, np.uint32), self.source, chunk_origin(key)
        start = (origin - self.offset) @ self.turn - source.origin
        to_grid = np.ascontiguousarray(np.column_stack([self.turn.T, start]))
        if self._clumped:
            _resample(source.grid, to_grid, self._leaves, _CLUMP, self.box_in(key), out)
        if key in self._fine_keys:
            _resample(source.grid, to_grid, self._fine, 1, self.box_in(key), out)
        if len(self._rod_places) and key in self.bearing_keys:
            _place_rods(self._rod_places, source.rod_words, origin, self._leaves, out)
        return out

    def _keys_of(self, role: int) -> set[Key]:
        """The world's chunks that may get voxels of some roles."""
        piece = self.source.piece
        keys: set[Key] = set()
        starts = np.array(
            [chunk_origin(key) for key, has in self.source.roles.items() if has & role]
        )
        lo, hi = np.maximum(starts, piece.lo), np.minimum(starts + CHUNK, piece.hi)
        middles = (lo + hi) @ self.turn.T / 2 + self.offset
        halves = (hi - lo) @ abs(self.turn).T / 2 + (-0.25 if self.square else 0.01)
        spans = np.stack([(middles - halves) // CHUNK, (middles + halves) // CHUNK + 1], axis=2)
        for x0, x1, y0, y1, z0, z1 in spans.astype(int).reshape(-1, 6).tolist():
            keys.update(itertools.product((0,), range(x0, x1), range(y0, y1), range(z0, z1)))
        return keys
