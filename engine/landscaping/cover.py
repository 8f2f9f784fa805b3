"""What covers reshaped ground: the skin and the soil that it gets, and what is sown on it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.content.table import block_table
from engine.core.voxel import Array, materials
from engine.landscaping.brushes import Brush
from engine.landscaping.columns import (
    CLEARS,
    NEW_SKIN,
    NEW_SOIL,
    SOWN,
    SOWN_HEIGHT,
    TOP,
    TOP_LOOK,
    WATER_TOP,
)
from engine.landscaping.fields import noise, steepness, tufts
from engine.landscaping.land import ON_THE_MAP, Column
from engine.state.world_state import WorldState
from engine.terrain import materials as m

_REGROWS_BELOW, _SLIDES_ABOVE = 1.4, 2.8  # rise over run. Between them, ground keeps what it has
_BEACH = 25  # voxels above the water, from which new land is green
_REGION_LEVEL = 6
_GRASS_SHARE, _FLOWER_SHARE = 0.24, 0.3
_WILD = np.array([*[m.TUFT] * 17, m.DAISY, m.POPPY, m.CORNFLOWER])
_TALLEST = {m.TUFT: 10, m.DAISY: 12, m.LUPIN: 21, m.REED: 48}  # voxels; any other plant is 15


class Patch(NamedTuple):
    """Fields over some columns of chunks."""

    x: Array
    z: Array
    survey: Array
    old: Array  # the ground's heights, with fractions
    new: Array
    strength: Array  # the brush's
    free: Array | float  # 0 beside a build
    places: dict[Column, tuple[slice, ...]]  # where each column is in the fields


@cache
def _is_land(*lands: str) -> Array:
    """By material."""
    return np.array([block_table().by_material[n].land in lands for n in range(256)])


class Cover:
    """Chooses the materials and plants for one application of a brush."""

    def __init__(self, state: WorldState, brush: Brush) -> None:
        self._state, self._brush = state, brush
        x, z = (n >> _REGION_LEVEL for n in brush.squares()[0])
        counts = np.bincount(state.generator.skins(_REGION_LEVEL, x, z).ravel(), minlength=256)
        counts[[m.SAND, m.GRAVEL, m.MUD]] = 0  # of shores and beds
        counts *= _is_land("turf", "soil")
        self._usual_skin = int(counts.argmax()) or m.GRASS
        self._rock = m.RED_ROCK if self._usual_skin == m.RED_SAND else m.STONE

    def plan(self, patch: Patch) -> Array:
        """All of a plan but its heights: see columns.py."""
        brush, plan = self._brush, np.zeros((6, *patch.old.shape), np.int32)
        skin, was = plan[NEW_SKIN], materials(patch.survey[TOP_LOOK])
        dry = patch.new >= patch.survey[WATER_TOP]
        if brush.levels or (patch.new != patch.old).any():
            self._regrow(patch, was, dry, plan)
        covered = (
            brush.covers(patch.x, patch.z, patch.strength) if brush.paint or brush.sows else None
        )
        if brush.paint:
            skin[covered & (was != brush.paint)] = brush.paint
            skin[covered & (was == brush.paint)] = 0
        if not (skin.any() or brush.sows):
            return plan
        green = _is_land("turf")[skin]
        plan[CLEARS] = (skin != 0) & ~green
        plan[NEW_SOIL, green] = m.DIRT
        random = np.random.default_rng([brush.seed, abs(int(patch.x[0, 0])), abs(int(patch.z[0]))])
        heights, clump = tufts(skin.shape, _FLOWER_SHARE if brush.sows else _GRASS_SHARE, random)
        plants = np.array(brush.sows or _WILD)
        tallest = np.array([_TALLEST.get(plant, 15) for plant in plants.tolist()])
        choice = (clump * len(plants)).astype(int)
        grows = dry & (covered & block_table().soils[was] if brush.sows else green)
        plan[SOWN], plan[SOWN_HEIGHT] = plants[choice], heights * tallest[choice] * grows
        return plan

    def _regrow(self, patch: Patch, was: Array, dry: Array, plan: Array) -> None:
        """Soil slides off what has become steep, and comes back to what has become gentle."""
        worked = abs(patch.new - patch.survey[TOP]) > 0.5
        levelled = self._brush.levels & (patch.strength * patch.free > 0.4)
        ragged = 0.25 * noise(patch.x, patch.z, 19)
        before, after = (steepness(each) + ragged for each in (patch.old, patch.new))
        was_steep, is_steep = before > _REGROWS_BELOW, after > _REGROWS_BELOW
        bare = _is_land("rock")[was] & (levelled | worked & was_steep)
        bare |= (was == m.DIRT) & (levelled | worked)
        generated, bed, shore = self._generated(patch)
        emerged = bed & (patch.old <= shore) & (patch.new > shore)
        if (regrown := (bare | emerged) & ~is_steep & dry & (patch.strength > 0)).any():
            natural = block_table().soils[generated] & ~bed
            skins = np.where(natural, generated, self._usual_skin)[regrown]
            plan[NEW_SKIN, regrown] = plan[NEW_SOIL, regrown] = skins
        slid = (
            block_table().soils[was] & worked & (after > _SLIDES_ABOVE) & (before <= _SLIDES_ABOVE)
        )
        plan[NEW_SKIN, slid] = plan[NEW_SOIL, slid] = self._rock

    def _generated(self, patch: Patch) -> tuple[Array, Array, Array]:
        """The generated skin, whether that is under water, and where a beach there would end."""
        generator = self._state.generator
        skins, ground = np.zeros(patch.old.shape, np.uint8), np.zeros(patch.old.shape)
        water = np.full(ground.shape, 0.0 if generator.has_sea else -np.inf)
        for column, place in patch.places.items():
            skins[place] = generator.skins(0, *column.square)[ON_THE_MAP]
            ground[place] = generator.relief(0, *column.square)[0][ON_THE_MAP]
            if (rivers := generator.water(0, *column.square)) is not None:
                water[place] = rivers[0][ON_THE_MAP]
        return skins, ground < water, water + _BEACH
