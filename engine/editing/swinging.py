"""The edits that hang a door, and open and shut it."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.core.boxes import overlap, size_of, union, window
from engine.core.coords import Float3, Int3, int3, shifted, with_axis
from engine.core.errors import Refusal
from engine.core.rotations import turned_size, turned_vector
from engine.core.voxel import AIR, Array, materials
from engine.editing.clipboard import Clip
from engine.editing.doors import Door, check_door_size
from engine.editing.modes import Edit, Fill, Reader, is_solid
from engine.editing.shapes import Box, mask_anywhere

# How far an open door may stand from its hinge so as to clear its frame: out of the doorway, along
# the wall, and up. The least comes first.
_LEEWAY = sorted(
    itertools.product(range(31), range(7), range(7)), key=lambda by: np.dot(by, (1, 2, 4))
)
_LEAST_OF_ITS_OWN = 1 / 3  # of a selection's face, for a door to be told from its wall


def hang(read: Reader, box: Box, towards: Float3) -> Edit:
    """Hinge what is solid in a box, at the edge that is nearer to a point."""
    size = size_of(box.lo, box.hi)
    check_door_size(size)
    wide = 0 if size[0] >= size[2] else 2
    margin = with_axis((0, 1, 0), wide, 1)
    around = read.box(shifted(box.lo, margin, -1), shifted(box.hi, margin))
    voxels = around[window(margin, shifted(margin, size), (0, 0, 0))]
    leaf = is_solid(voxels)
    if not leaf.any():
        raise Refusal("there is nothing solid in the selection")
    # A box round an arched door takes in some wall. That goes on beyond the box's sides and top.
    rim = np.concatenate([around.take((0, -1), wide)[:, 2:].ravel(), around[:, -1].ravel()])
    own = leaf & ~np.isin(materials(voxels), materials(rim))
    if own.any(axis=2 - wide).mean() >= _LEAST_OF_ITS_OWN:
        leaf = own
    places = np.argwhere(leaf)
    first, end = int3(places.min(axis=0)), int3(places.max(axis=0) + 1)
    at, side = shifted(box.lo, first), 2 * towards[wide] > box.lo[wide] + box.hi[wide]
    hinge = with_axis((0, 0, 0), wide, 1 if side else -1)
    door = Door(leaf[window(first, end, (0, 0, 0))], hinge, at, at)
    return Edit(Box(at, at), Fill(AIR), doors=(door,))


def swing(read: Reader, door: Door, character: Box) -> list[Edit]:
    """Shut an open door; or open a shut one, away from a character if there is room."""
    shape = door.shape
    voxels = read.box(*shape.bounds())
    voxels[~(shape.chosen & is_solid(voxels))] = AIR
    shut = Clip(voxels, {}).turned(-door.turn)
    door = replace(door, leaf=shut.voxels != AIR)
    ways = [replace(door, now_at=door.shut_at, turn=0)] if door.turn else _openings(door, character)
    reach = (max(door.leaf.shape[::2]) + 32, 8, max(door.leaf.shape[::2]) + 32)
    lo, hi = union(*shape.bounds(), door.shut_at, shifted(door.shut_at, door.leaf.shape))
    lo, hi = shifted(lo, reach, -1), shifted(hi, reach)
    blocked: Array = is_solid(read.box(lo, hi)) & ~mask_anywhere(shape, lo, hi)
    holding = np.logical_or.reduce([np.roll(blocked, by, n) for n in range(3) for by in (-1, 1)])
    obstacle = "something is"
    for swung in ways:
        place, leaf = window(*swung.shape.bounds(), lo), swung.shape.chosen
        if (blocked[place] & leaf).any() or (swung.turn and not (holding[place] & leaf).any()):
            continue  # one that touched nothing would fall
        if swung.turn and blocked[window(*_gap(swung), lo)].any():
            continue  # it would pass through a wall
        if overlap(*swung.shape.bounds(), character.lo, character.hi):
            obstacle = "you are"
            continue
        paste = shut.turned(swung.turn).pasted_at(swung.now_at)
        return [Edit(door.shape, Fill(AIR)), replace(paste, doors=(swung,))]
    raise Refusal(f"{obstacle} in the way of the door")


def _gap(opened: Door) -> tuple[Int3, Int3]:
    """A line of voxels from the middle of a doorway, out to where its open door begins."""
    across, (lo, hi) = 2 if opened.hinge[0] else 0, opened.shape.bounds()
    middle = shifted(opened.shut_at, (n // 2 for n in opened.leaf.shape))
    ends = sorted((middle[across], min(max(middle[across], lo[across]), hi[across] - 1)))
    first, last = (with_axis(middle, across, end) for end in ends)
    return first, shifted(last, (1, 1, 1))


def _openings(door: Door, character: Box) -> Iterator[Door]:
    """The places where a shut door could stand open, the best first."""
    size, wide = int3(door.leaf.shape), 0 if door.hinge[0] else 2
    across, opened, side = 2 - wide, turned_size(size, 1), door.hinge[wide]
    behind = character.lo[across] + character.hi[across] > 2 * door.shut_at[across] + size[across]
    for way in (-1, 1) if behind else (1, -1):
        turn = 1 if turned_vector(door.hinge, 1)[across] == -way else -1
        for out, along, up in _LEEWAY:
            at = list(shifted(door.shut_at, (0, up, 0)))
            at[wide] += (size[wide] - opened[wide]) * (side > 0) - side * along
            at[across] += (size[across] - opened[across]) * (way < 0) + way * out
            yield replace(door, now_at=int3(at), turn=turn)
