"""Measures the flat face that a voxel is in, so that shapes can be snapped and fitted to it."""

from dataclasses import dataclass

import numpy as np

from engine.content.table import block_table
from engine.core.coords import CHUNK, VOXELS_PER_M, Int3, shifted, with_axis
from engine.core.voxel import LANDSCAPED
from engine.editing.modes import is_solid
from engine.state.cells import Cells

_WIDEST = 20 * VOXELS_PER_M  # to each side of the voxel
_THICKEST_WALL, _HIGHEST_CEILING, _LOWEST_FLOOR = 60, 7 * VOXELS_PER_M, 125
_NEIGHBOURS_WITHIN = 6 * VOXELS_PER_M
_OVER_THE_GRASS = 12
_BEHIND_A_WALL, _NEAR_A_FLOOR = 30, 10

Ends = tuple[int | None, int | None]  # the low and the high one, where there is one in reach


@dataclass(frozen=True)
class Face:
    """As measured along the axes, through one voxel. On natural ground it ends only at builds."""

    axis: int
    level: int
    built: bool
    ends: tuple[Ends, ...]  # along each axis
    walled: frozenset[tuple[int, bool]]  # each axis and end (True is the high one) at a wall
    thickness: int | None  # of a wall
    floor: int | None  # the height of the nearest one below, on either side of a wall
    ceiling: int | None  # the same, above
    floor_behind: int | None  # of one that meets the far side of a wall near the voxel
    storey: int | None  # from a floor to the top of the next one

    def may_hold(self, voxel: Int3, level: int) -> bool:
        """Whether the side of another voxel, which looks the same way, could be part of it."""
        return abs(level - self.level) <= _OVER_THE_GRASS * (not self.built) and all(
            (low is None or low <= n) and (high is None or n < high)
            for axis, (n, (low, high)) in enumerate(zip(voxel, self.ends, strict=True))
            if axis != self.axis
        )

    def box(self) -> tuple[Int3, Int3] | None:
        """It is flat. None unless the face is built, and ends all round."""
        (a, b), (c, d), (e, f) = self.ends
        if not self.built or a is None or b is None or c is None:
            return None
        return None if d is None or e is None or f is None else ((a, c, e), (b, d, f))


def measure_face(cells: Cells, voxel: Int3, axis: int, outward: int) -> Face:
    """Of the side of a solid voxel that looks along an axis, ±1. It may wait for the disk."""
    normal, level = with_axis((0, 0, 0), axis, outward), voxel[axis] + (outward > 0)
    front, built = shifted(voxel, normal), _is_built(cells, voxel)
    ends: list[Ends] = [(None, None)] * 3
    ends[axis], walled = (level, level), set()
    for along in {0, 1, 2} - {axis} if built or axis == 1 else ():
        found: list[int | None] = []
        for way in (-1, 1):
            if built:
                wall = _run(cells, front, along, way, _WIDEST, solid=False)
                length = _run(cells, voxel, along, way, wall or _WIDEST, solid=True) or wall
            else:
                over_the_grass = shifted(front, normal, _OVER_THE_GRASS)
                length = wall = _to_a_build(cells, over_the_grass, along, way)
            found.append(voxel[along] + way * length + (way < 0) if length else None)
            if wall and length == wall:
                walled.add((along, way > 0))
        ends[along] = found[0], found[1]
    thickness = floor = ceiling = floor_behind = storey = None
    if axis != 1:
        thickness = _run(cells, voxel, axis, -outward, _THICKEST_WALL, solid=True)
        sides = [shifted(front, normal, 2)]  # in the open, before the wall and behind it
        if thickness:
            sides.append(shifted(voxel, normal, -thickness - 2))
        drops = [_run(cells, side, 1, -1, _LOWEST_FLOOR, solid=False) for side in sides]
        floor = max((voxel[1] + 1 - drop for drop in drops if drop), default=None)
        rises = [_run(cells, side, 1, 1, _LOWEST_FLOOR, solid=False) for side in sides]
        ceiling = min((voxel[1] + rise for rise in rises if rise), default=None)
        if built:
            floor_behind = _floor_near(cells, shifted(voxel, normal, -_BEHIND_A_WALL))
        if drops[0] and (1, True) in walled:
            storey = _storey(cells, shifted(sides[0], (0, 1 - drops[0], 0)))
    elif outward > 0:
        storey = _storey(cells, front)
    heights = floor, ceiling, floor_behind, storey
    return Face(axis, level, built, tuple(ends), frozenset(walled), thickness, *heights)


def _floor_near(cells: Cells, voxel: Int3) -> int | None:
    """The top of a built floor that is a little above or below a voxel."""
    lowest = shifted(voxel, (0, -_NEAR_A_FLOOR, 0))
    solid = is_solid(cells.box(*_line(lowest, 1, 1, 0, 3 * _NEAR_A_FLOOR)).ravel())
    for n in np.flatnonzero(solid[:-1] & ~solid[1:])[-1:].tolist():
        if _is_built(cells, shifted(lowest, (0, n, 0))):
            return int(lowest[1] + n + 1)
    return None


def _storey(cells: Cells, on_floor: Int3) -> int | None:
    if not (clear := _run(cells, on_floor, 1, 1, _HIGHEST_CEILING, solid=False)):
        return None
    ceiling = shifted(on_floor, (0, clear, 0))
    slab = _run(cells, ceiling, 1, 1, _THICKEST_WALL, solid=True)
    return clear + slab if slab and _is_built(cells, ceiling) else None


def _is_built(cells: Cells, voxel: Int3) -> bool:
    box = voxel, shifted(voxel, (1, 1, 1))
    look = cells.box(*box).item() & 0xFFFF
    unnatural = look >> 8 != LANDSCAPED and not block_table().soils[look & 0xFF]
    return bool(unnatural and look != cells.generated(*box).item())


def _line(start: Int3, axis: int, way: int, first: int, end: int) -> tuple[Int3, Int3]:
    """The box of the voxels from `first` up to `end` steps away."""
    low, high = sorted((start[axis] + way * first, start[axis] + way * (end - 1)))
    return with_axis(start, axis, low), shifted(with_axis(start, axis, high), (1, 1, 1))


def _run(cells: Cells, start: Int3, axis: int, way: int, most: int, solid: bool) -> int | None:
    """How many voxels in a row are solid, or are not. None if that is `most` or more."""
    for first in range(0, most, 2 * CHUNK):
        line = cells.box(*_line(start, axis, way, first, min(first + 2 * CHUNK, most)))
        if len(others := np.flatnonzero(is_solid(line.ravel()[::way]) != solid)):
            return first + int(others[0])
    return None


def _to_a_build(cells: Cells, start: Int3, axis: int, way: int) -> int | None:
    line = cells.edited(*_line(start, axis, way, 0, _NEIGHBOURS_WITHIN)).ravel()[::way]
    for n in np.flatnonzero(is_solid(line))[:1].tolist():
        if _is_built(cells, with_axis(start, axis, start[axis] + way * n)):
            return int(n)
    return None
