"""The kernels that find the ground in columns of voxels, and move it up and down."""

from functools import cache
from typing import NamedTuple

import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.table import block_table
from engine.core.coords import CHUNK
from engine.core.jit import at, helper, inline, kernel, signed
from engine.core.voxel import AIR, LANDSCAPED, Array

OPEN, WATER, PLANT, GROWTH, BUILD, ROCK, SOIL = range(7)  # kinds. From ROCK up they are ground
NO_GROUND = -(1 << 30)
UNDERGROWTH = 80  # voxels. What grows no higher moves with the ground, and a tree does not
SKIN, SOIL_DEPTH = 3, 12  # voxels, both from the surface
_MARK = LANDSCAPED << 8


class Stack(NamedTuple):
    """Some chunks, one on top of another."""

    voxels: Array  # uint32 [n, 32, 32, 32]
    generated: Array  # uint16 [n, 34, 34, 34]
    kinds: Array  # see `kinds_by_material`
    changed: Array  # bool [n]
    bottom: int  # the y of its lowest voxels


# Planes of a survey, which is int32 [plane, x, z]. Each height is the y just above something.
TOP, TOP_LOOK, WATER_TOP, HIGHEST = range(4)
# Planes of a plan, which is alike. A look of 0 keeps what is there.
NEW_TOP, NEW_SKIN, NEW_SOIL, CLEARS, SOWN, SOWN_HEIGHT = range(6)


@cache
def kinds_by_material() -> Array:
    """uint8 [256]."""
    lands = {"none": BUILD, "turf": SOIL, "soil": SOIL, "rock": ROCK, "growth": GROWTH}
    blocks = [block_table().by_material[material] for material in range(256)]
    kinds = [
        lands[block.land] if block.collides else WATER if block.liquid else PLANT * block.drawn
        for block in blocks
    ]
    return np.array(kinds, np.uint8)


@inline
def _kind_of(voxel: int, generated: int, kinds: Array) -> int:
    """Stone and wood that a player has placed are a build. Any paving is ground."""
    material = voxel & 0xFF
    kind, landscaped = signed(kinds[at(material)]), voxel & 0xFF00 == _MARK
    if kind == BUILD:
        return ROCK if landscaped and material < NAMED_MATERIALS else BUILD
    if GROWTH <= kind <= ROCK:
        return kind if landscaped or voxel & 0xFFFF == generated else BUILD
    return kind


@kernel
def find_ground(voxels: Array, generated: Array, kinds: Array, bottom: int, survey: Array) -> int:
    """Carry a survey down through one more chunk. Returns how many columns lack ground so far."""
    lacking = 0
    for x in range(CHUNK):
        left = 0
        for z in range(CHUNK):
            left += survey[TOP, x, z] == NO_GROUND
        for y in range(CHUNK - 1, -1, -1):
            if not left:
                break
            row, anything = voxels[x, y], 0
            for z in range(CHUNK):
                anything |= row[z]
            for z in range(CHUNK if anything else 0):
                if row[z] and survey[TOP, x, z] == NO_GROUND:
                    kind = _kind_of(signed(row[z]), signed(generated[x + 1, y + 1, z + 1]), kinds)
                    above = bottom + y + 1
                    if kind >= ROCK:
                        survey[TOP, x, z], survey[TOP_LOOK, x, z] = above, row[z] & 0xFFFF
                        left -= 1
                    plane = WATER_TOP if kind == WATER else HIGHEST
                    survey[plane, x, z] = max(survey[plane, x, z], above)
        lacking += left
    return lacking


@inline
def _get(stack: Stack, x: int, y: int, z: int) -> int:
    return signed(stack.voxels[at(y >> 5), at(x), at(y & 31), at(z)])


@inline
def _kind(stack: Stack, x: int, y: int, z: int) -> int:
    if not _get(stack, x, y, z):
        return OPEN
    generated = stack.generated[at(y >> 5), at(x + 1), at((y & 31) + 1), at(z + 1)]
    return _kind_of(_get(stack, x, y, z), signed(generated), stack.kinds)


@inline
def _set(stack: Stack, x: int, y: int, z: int, voxel: int) -> None:
    if _get(stack, x, y, z) != voxel:
        stack.voxels[at(y >> 5), at(x), at(y & 31), at(z)] = voxel
        stack.changed[at(y >> 5)] = True


@inline
def _marked(voxel: int) -> int:
    return (voxel & 0xFF) | _MARK


@helper
def _lift_undergrowth(stack: Stack, x: int, z: int, top: int, end: int, carried: Array) -> int:
    """Take what grows between two heights out into `carried`. Returns any trunk on the ground."""
    limit, y, trunk = min(top + UNDERGROWTH, len(stack.voxels) * CHUNK), top, AIR
    while y < end:
        past = y
        while past < limit and PLANT <= _kind(stack, x, past, z) <= GROWTH:
            past += 1
        if past == limit and y == top:
            trunk = _marked(_get(stack, x, y, z))
        for grown in range(y, past if past < limit else y):
            carried[at(grown - top)] = _marked(_get(stack, x, grown, z))
            _set(stack, x, grown, z, AIR)
        y = past + 1
    return trunk


@helper
def _lay_ground(stack: Stack, x: int, z: int, old: int, new: int, skin: int, soil: int) -> None:
    for y in range(new - SOIL_DEPTH if new < old else old - SKIN, new):
        material = skin if y >= new - SKIN else soil
        if y >= old:
            _set(stack, x, y, z, material)
        elif _kind(stack, x, y, z) < ROCK:
            continue  # a cave stays open
        elif y >= new - SKIN or (_get(stack, x, y, z) ^ material) & 0xFF:
            _set(stack, x, y, z, material)


@helper
def _reshape_column(
    stack: Stack, x: int, z: int, survey: Array, plan: Array, water: int, carried: Array
) -> None:
    old, new = survey[TOP] - stack.bottom, plan[NEW_TOP] - stack.bottom
    water_top = survey[WATER_TOP] - stack.bottom
    for y in range(min(old, new), max(old + 1, new)):
        if _kind(stack, x, y, z) == BUILD:
            if y <= old:
                return
            new = y
            break
    end = min(survey[HIGHEST] - stack.bottom, old + UNDERGROWTH)
    trunk = _lift_undergrowth(stack, x, z, old, end, carried)
    under = old - SKIN - 2
    skin = plan[NEW_SKIN] or survey[TOP_LOOK]
    soil = _get(stack, x, under, z) if _kind(stack, x, under, z) >= ROCK else survey[TOP_LOOK]
    for y in range(new, old):
        _set(stack, x, y, z, trunk)
    if new != old or plan[NEW_SKIN]:
        _lay_ground(stack, x, z, old, new, _marked(skin), _marked(plan[NEW_SOIL] or soil))
    for y in range(new, min(water_top, max(end, old))):
        if not _get(stack, x, y, z):
            _set(stack, x, y, z, water)
    bare = not carried[0]
    for n in range(min(UNDERGROWTH, len(stack.voxels) * CHUNK - new)):
        grown = 0 if plan[CLEARS] else signed(carried[n])
        grown = _marked(plan[SOWN]) if bare and n < plan[SOWN_HEIGHT] else grown
        if grown and _kind(stack, x, new + n, z) <= WATER:
            _set(stack, x, new + n, z, grown)
        if n >= end - old and n >= plan[SOWN_HEIGHT]:
            break
    for n in range(UNDERGROWTH):
        carried[n] = 0


@kernel
def reshape_stack(stack: Stack, survey: Array, plan: Array, water: int, carried: Array) -> None:
    """Carry out a plan. `carried` is scratch space, uint16 [UNDERGROWTH], and zero.

    The stack must reach SOIL_DEPTH below the old ground and the new, and above all that is moved.
    """
    for x in range(CHUNK):
        for z in range(CHUNK):
            moves = plan[NEW_TOP, x, z] != survey[TOP, x, z]
            if moves or plan[NEW_SKIN, x, z] or plan[SOWN_HEIGHT, x, z]:
                _reshape_column(stack, x, z, survey[:, x, z], plan[:, x, z], water, carried)
