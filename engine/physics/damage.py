"""Blows, the stress that they leave in voxels, and the fragments that overstressed ones make.

Breaking loses nothing. The broken voxels are shared out among some points picked from them, each
going to the nearest of its own strength, and every share becomes a piece.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from engine.content.table import FLAGS, NATURAL, RIGID, block_table
from engine.core.coords import (
    CHUNK,
    VOXELS_PER_M,
    Float3,
    Key,
    chunk_origin,
    chunks_in,
    float3,
    int3,
)
from engine.core.jit import at, inline, kernel, lowest_bit, signed
from engine.core.quaternions import matrix_of
from engine.core.voxel import CHUNK_SHAPE, Array, materials
from engine.physics.hits import Hit
from engine.physics.parts import move_voxels, row_bits
from engine.physics.piece import Piece
from engine.physics.rows import Model
from engine.physics.surveys import Space, Trial, is_inside
from engine.physics.work import Work
from engine.storage.chunk import Chunk

_STRESS_PER_M_S = 16  # so masonry breaks from a fall of 2.5 m, and glass from one of 20 cm
_HARMLESS = 0.7  # a blow below this share of a voxel's strength leaves no stress
_BRITTLE, _BRITTLE_REACH = 50, 2.5  # a blow carries farther through what is weaker than this
_MOST_REACH = 130  # voxels
_LEAST_BREAKING_KG = 2.5  # a shard does not shatter again
_SAMPLES = 40  # of the broken voxels of each chunk
_STRESS_SHIFT = 24


class Blow(NamedTuple):
    """Its stress at a point p is `stress` + `slope` · (p − `center`), fading to 0 at `reach`."""

    center: Float3
    stress: float
    reach: float
    natural_share: float = 1.0  # of it that natural blocks take
    slope: Float3 = (0.0, 0.0, 0.0)
    normal: Float3 = (0.0, 0.0, 0.0)  # with one, it fades from a plane, and not from the centre

    def chunks(self) -> list[Key]:
        reach = min(self.reach * _BRITTLE_REACH, _MOST_REACH)
        lo, hi = (int3(n + way * reach for n in self.center) for way in (-1, 1))
        return [key for key in chunks_in(lo, hi) if is_inside(key)]


@inline
def _raggedness(x: float, y: float, z: float, phase: float) -> float:
    """From 1 to 1.5, by direction, so that what a blow breaks is not a ball."""
    broad = math.sin(5 * x + 3 * y + phase) * math.sin(5 * z - 4 * y + 2 * phase)
    return 1.25 + 0.17 * broad + 0.08 * math.sin(13 * x - 11 * z + 9 * y + 4 * broad)


@kernel
def _strike(
    blow: Blow, corner: Float3, traits: tuple[Array, ...], voxels: Array, broken: Array
) -> int:
    """Add stress, and set the bits of what breaks. Returns how many voxels were stressed.

    `corner` is the chunk's, from the blow's centre.
    """
    (roles, strengths, flags), count = traits, 0
    (sx, sy, sz), (nx, ny, nz) = blow.slope, blow.normal
    for row in range(CHUNK**2):
        bits = row_bits(voxels, roles, row, RIGID)
        x, y = corner[0] + (row >> 5), corner[1] + (row & 31)
        while bits:
            k, bits = lowest_bit(bits), bits & (bits - 1)
            word, z = signed(voxels[at(row >> 5), at(row & 31), at(k)]), corner[2] + k
            strength = strengths[at(word & 0xFF)]
            reach = blow.reach * (_BRITTLE_REACH if strength < _BRITTLE else 1.0)
            away = abs(nx * x + ny * y + nz * z)
            if not (nx or ny or nz):
                away, reach = (x * x + y * y + z * z) ** 0.5, min(reach, _MOST_REACH)
                if away < reach:
                    away *= _raggedness(
                        x / (away + 1), y / (away + 1), z / (away + 1), blow.center[0]
                    )
            stress = (blow.stress + sx * x + sy * y + sz * z) * max(1 - away / reach, 0.0)
            stress *= blow.natural_share if flags[at(word & 0xFF)] & NATURAL else 1.0
            if stress >= _HARMLESS * strength:
                total = min((word >> _STRESS_SHIFT) + int(stress), 255)
                if total > strength:
                    broken[row] |= 1 << k
                    total = 0
                stressed = (word & 0xFFFFFF) | (total << _STRESS_SHIFT)
                voxels[at(row >> 5), at(row & 31), at(k)] = stressed
                count += 1
    return count


@kernel
def _share_out(broken: Array, voxels: Array, strengths: Array, sites: Array, shares: Array) -> None:
    """Give each broken voxel's bit to a row of `shares`. A site is x, y, z and a strength."""
    for row in range(CHUNK**2):
        bits, x, y = broken[row], row >> 5, row & 31
        while bits:
            z, bits = lowest_bit(bits), bits & (bits - 1)
            strength, nearest, least = strengths[at(voxels[at(x), at(y), at(z)] & 0xFF)], 0, 1 << 62
            for n in range(len(sites)):
                squared = (sites[n, 0] - x) ** 2 + (sites[n, 1] - y) ** 2 + (sites[n, 2] - z) ** 2
                squared += (sites[n, 3] != strength) << 40
                if squared < least:
                    nearest, least = n, squared
            shares[nearest, row] |= 1 << z


def strike(trial: Trial, keys: Iterable[Key], blow: Blow, most: int) -> Work[list[Model]]:
    """Stress some chunks, and take out what breaks as at most so many fragments.

    A fragment need not be all in one part.
    """
    table, random = block_table(), np.random.default_rng(int(blow.stress))
    traits, cracked, samples = (table.roles, table.strengths, table.traits[FLAGS]), {}, []
    for key in keys:
        if (survey := trial.at(key)).roles & RIGID:
            voxels, broken = survey.voxels.copy(), np.zeros(CHUNK**2, np.int64)
            corner = float3(np.add(chunk_origin(key), 0.5) - blow.center)
            if _strike(blow, corner, traits, voxels, broken):
                if broken.any():
                    cracked[key] = broken
                    samples.append(_sampled(key, voxels, broken, random))
                trial.put(key, voxels)
        yield
    if not cracked:
        return []
    sites = _spaced(random.permutation(np.concatenate(samples)), most)
    fragments: dict[int, Model] = defaultdict(dict)
    for key, broken in cracked.items():
        voxels, shares = trial.at(key).voxels.copy(), np.zeros((len(sites), CHUNK**2), np.int64)
        _share_out(broken, voxels, table.strengths, sites - (*chunk_origin(key), 0), shares)
        for n in np.flatnonzero(shares.any(axis=1)).tolist():
            move_voxels(shares[n], voxels, taken := np.zeros(CHUNK_SHAPE, np.uint32))
            fragments[n][key] = Chunk(taken).compress()
        trial.put(key, voxels)
        yield
    return list(fragments.values())


def _sampled(key: Key, voxels: Array, broken: Array, random: np.random.Generator) -> Array:
    """Some broken voxels, as sites."""
    bits = np.unpackbits(broken.astype("<u4").view(np.uint8), bitorder="little")
    chosen = np.unravel_index(random.choice(np.flatnonzero(bits), _SAMPLES), CHUNK_SHAPE)
    strengths = block_table().strengths[materials(voxels[chosen])]
    return np.column_stack([np.transpose(chosen) + chunk_origin(key), strengths])


def _spaced(samples: Array, most: int) -> Array:
    """Keep picking the sample farthest from any of its strength, while that is far enough."""
    grain = 4 + samples[:, 3] / 6  # the stronger it is, the larger its fragments
    room = np.full(len(samples), 1e9)
    chosen: list[Array] = []
    while len(chosen) < most and (not chosen or room.max() > 1):
        chosen.append(site := samples[room.argmax()])
        apart = np.linalg.norm(samples[:, :3] - site[:3], axis=1) / grain
        room = np.where(samples[:, 3] == site[3], np.minimum(room, apart), room)
    return np.array(chosen)


def blow_to_piece(piece: Piece, hit: Hit) -> Blow | None:
    """In the piece's model; None if it could do no harm.

    Each voxel takes it as hard as it was itself stopped, so a wall that falls flat breaks all over.
    """
    gain = _STRESS_PER_M_S / VOXELS_PER_M * min(max((piece.mass / 200) ** (1 / 6), 0.75), 1.6)
    if (
        hit.cushioned
        or piece.mass < _LEAST_BREAKING_KG
        or gain * 1.5 * hit.speed < _HARMLESS * piece.weakest
    ):
        return None
    turn = matrix_of(hit.before["rotation"])
    center = piece.pivot + (hit.point - hit.before["position"]) @ turn
    slope = gain * hit.slope @ turn
    reach = 20 + 16 * hit.speed / VOXELS_PER_M
    return Blow(
        float3(center), gain * hit.speed, reach, 1.0, float3(slope), float3(hit.normal @ turn)
    )


def blow_to_world(world: Space, piece: Piece, hit: Hit) -> Blow | None:
    """Only what was built takes it. None if it could do no harm."""
    speed, table = hit.speed / VOXELS_PER_M, block_table()
    stress = _STRESS_PER_M_S * speed * min((piece.mass / 100) ** 0.2, 1.25)
    if hit.cushioned or stress < _HARMLESS * table.strengths.min():
        return None
    struck = materials(world.box(int3(hit.point - 5), int3(hit.point + 6)))
    built = (table.roles[struck] & RIGID != 0) & (table.traits[FLAGS, struck] & NATURAL == 0)
    if stress < _HARMLESS * table.strengths[struck[built]].min(initial=1 << 20):
        return None
    joules = piece.mass * speed**2 / 2
    return Blow(
        float3(hit.point), stress, min(10 + 1.9 * joules ** (1 / 3), 56.0), natural_share=0.0
    )


def blow_of_blast(center: Array, radius: float) -> Blow:
    return Blow(float3(center), 520.0, 2.7 * radius, natural_share=0.42)
