"""Plants the generator's trees, bushes and boulders, alone or scattered."""

import math
import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.core.boxes import window
from engine.core.coords import CHUNK, VOXELS_PER_M, Int3, Key, chunk_origin, chunks_in
from engine.core.errors import Refusal
from engine.core.progress import Progress, no_progress
from engine.core.voxel import AIR, LANDSCAPED, Array
from engine.editing.modes import Edit, Reader, is_solid
from engine.editing.shapes import Coverage, Shape
from engine.landscaping.columns import HIGHEST, NO_GROUND, TOP, WATER_TOP
from engine.landscaping.land import Land
from engine.state.change import Change, Label
from engine.state.world_state import WorldState
from engine.terrain.registry import Seedling, Species

MOST_PLANTS = 400  # in one scattering
_TRIES = 12  # for each plant that there could be room for
_TALL_M = 3  # of room. A plant that needs this much keeps from under others
_STEEPEST = 1.2


class _Grown(Shape):
    """A seedling, which is its own edit's mode. It grows only where there is room."""

    def __init__(self, seedling: Seedling) -> None:
        self._seedling = seedling

    def bounds(self) -> tuple[Int3, Int3]:
        return self._seedling.bounds()

    def chunks(self) -> Iterable[Key]:
        return self._seedling.chunks()

    def mask(self, lo: Int3, hi: Int3) -> Array:
        return self._materials(lo, hi) != AIR

    def coverage(self, lo: Int3, hi: Int3) -> Coverage:
        return Coverage.ALL  # the mode leaves the rest as it is, and so it is drawn only once

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        if not (grown := self._materials(lo, hi)).any():
            return voxels
        return np.where((grown == AIR) | is_solid(voxels), voxels, grown | LANDSCAPED << 8)

    def _materials(self, lo: Int3, hi: Int3) -> Array:
        key = next(chunks_in(lo, hi))
        return self._seedling.materials(key)[window(lo, hi, chunk_origin(key))]


@dataclass(frozen=True)
class Planting:
    """One plant at the centre; or with a width, as many as there is room for in that circle."""

    species: Sequence[Species]
    centre: Int3
    width: int
    seed: int


def plant(
    state: WorldState,
    planting: Planting,
    keep_clear: Shape | None = None,
    label: Label | None = None,
    progress: Progress = no_progress,
) -> Change | None:
    """As `WorldState.apply`."""
    with state.lock:
        state.catch_up()
        land, chance = Land(state), random.Random(planting.seed)
        places = [(chance.choice(planting.species), planting.centre)]
        if planting.width:
            places = list(_scattered(land, planting, chance, progress))
        if not places:
            raise Refusal("there is no free, dry and gentle ground there to plant on")
        grown = [
            _Grown(Seedling(kind, chance.getrandbits(48), at, land.height)) for kind, at in places
        ]
        edits = (Edit(each, each, keep_clear=keep_clear) for each in grown)
        return state.apply(*edits, label=label, progress=progress)


def _scattered(
    land: Land, planting: Planting, chance: random.Random, progress: Progress
) -> Iterator[tuple[Species, Int3]]:
    """Throws darts at the circle, and keeps those that land clear of the earlier ones."""
    least_room = min(species.room_m for species in planting.species) * VOXELS_PER_M
    taken = np.zeros((0, 3))  # x, z and room
    for _ in range(_TRIES * min(math.ceil((planting.width / least_room) ** 2), MOST_PLANTS)):
        species, turn = chance.choice(planting.species), chance.uniform(0, math.tau)
        away, room = planting.width / 2 * math.sqrt(chance.random()), species.room_m * VOXELS_PER_M
        x = planting.centre[0] + round(away * math.sin(turn))
        z = planting.centre[2] + round(away * math.cos(turn))
        if len(taken) == MOST_PLANTS:
            return
        if (np.hypot(taken[:, 0] - x, taken[:, 1] - z) > (taken[:, 2] + room) / 2).all():
            progress(0.0)
            if (y := _free_ground(land, species, x, z)) is not None:
                taken = np.vstack([taken, (x, z, room)])
                yield species, (x, y, z)


def _free_ground(land: Land, species: Species, x: int, z: int) -> int | None:
    """Its height, if it is dry, gentle, unpaved, and clear of builds and of what grows there."""
    here, tops = land.survey_at(x, z), land.survey((x // CHUNK, z // CHUNK))[TOP]
    if here[TOP] == NO_GROUND or here[WATER_TOP] > here[TOP] or land.is_paved(x, z):
        return None
    if int(tops.max()) - int(tops.min()) > _STEEPEST * CHUNK * math.sqrt(2):
        return None
    above = here[HIGHEST] - here[TOP]
    if above > VOXELS_PER_M // 2 and (above < VOXELS_PER_M * 1.7 or species.room_m >= _TALL_M):
        return None
    margin = round(species.room_m * VOXELS_PER_M * 0.6)
    free = land.freedom(np.array([[x + 0.5]]), np.array([z + 0.5]), here[TOP], margin)
    return here[TOP] if np.all(free > 0.9) else None
