"""A place that was pointed at, and the one rule by which every shape is set down there.

On a floor, the middle of a shape's base goes to the aim. On a wall, the middle of its lower edge
does. Then it snaps to the edges and the middle of the face, if that is built.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.building.faces import Face
from engine.building.placement import Placement
from engine.content.table import block_table
from engine.core.coords import Int3, int3, with_axis
from engine.core.voxel import Array
from game.tools.aim import Aim, centred_span, quarter_turns, span_from

SNAP_ANGLE = 0.025  # radians: how near an edge must look for a shape to snap to it
_MOST_OF_A_FACE = 1 / 6  # the share that one edge attracts, so that small faces have free room
_PULL_OF_A_FIT = 1 / 4  # the share of its length within which an exact fit attracts
_THICKEST_SLAB = 15


@dataclass(frozen=True)
class Spot:
    aim: Aim
    yaw: float
    face: Face | None = None  # its edges and surroundings, if they were measured
    grid: int = 1
    snaps_to_builds: bool = True

    @property
    def on_wall(self) -> bool:
        return self.aim.face.axis != 1

    @property
    def on_floor(self) -> bool:
        return not self.on_wall and self.aim.face.outward > 0

    @property
    def on_ground(self) -> bool:
        value = self.aim.value
        return self.on_floor and value is not None and bool(block_table().soils[value & 0xFF])

    @property
    def quarters(self) -> int:
        """Which way is ahead. On a wall that is into the wall, whatever the view."""
        face = self.aim.face
        if self.on_wall:
            return (face.axis == 0) + 2 * (face.outward > 0)
        return quarter_turns(self.yaw)

    def anchor(self, size: Int3, outward: bool = True) -> Int3:
        """The low corner of a box that stands on the face, or else is sunk into it."""
        face, voxel, grid = self.aim.face, self.aim.voxel, self.grid
        lo = [centred_span(*each, grid)[0] for each in zip(voxel, size, strict=True)]
        lo[1] = voxel[1] // grid * grid
        lo = [self._snapped(axis, lo[axis], size[axis]) for axis in range(3)]
        lo[face.axis] = self.depth_span(size[face.axis], outward)[0]
        return int3(lo)

    def depth_span(self, depth: int, outward: bool) -> tuple[int, int]:
        face = self.aim.face
        # Only uneven ground needs its height snapped: what is built on a wall stays against it.
        grid = self.grid if not self.on_wall and depth > self.grid else 1
        return span_from(face, face.outward * (1 if outward else -1), depth, grid)

    def corner(self) -> Int3:
        """The voxel at which a drag starts or ends."""
        return int3(self._snapped(axis, n, 1) for axis, n in enumerate(self.aim.voxel))

    def stops(self, axis: int) -> list[float]:
        """The coordinates to snap to along an axis: the face's edges and its middle."""
        ends = [end for end in self._ends(axis) if end is not None]
        floors = [self._floor_behind] if axis == 1 and self._floor_behind is not None else []
        return [*ends, *[sum(ends) / 2] * (len(ends) == 2), *floors]

    def pull(self, axis: int) -> float:
        """From how far a stop attracts."""
        (low, high), reach = self._ends(axis), self.aim.distance * SNAP_ANGLE
        if low is None or high is None or low == high:
            return reach
        return min(reach, (high - low) * _MOST_OF_A_FACE)

    def guides(self, lo: Int3, hi: Int3) -> tuple[Array, ...]:
        """A line on the face for each stop that a box's side or middle is at."""
        face, lines = self.aim.face, []
        for axis in {0, 1, 2} - {face.axis}:
            along, middle = 3 - axis - face.axis, (lo[axis] + hi[axis]) / 2
            beyond = self.aim.distance / 8
            for stop in self.stops(axis):
                if stop in (lo[axis], hi[axis]) or abs(stop - middle) <= 0.5:
                    line = np.array(
                        [with_axis(each, face.axis, face.level) for each in (lo, hi)], float
                    )
                    line[:, axis] = stop
                    line[:, along] += (-beyond, beyond)
                    lines.append(line)
        return tuple(lines)

    def clear_of_walls(self, placement: Placement, gaps: Int3 = (0, 0, 0)) -> Placement:
        """On a floor, slide it away from the walls, by as much of each axis's gap as will fit."""
        if self.face is None or not (self.on_floor and self.snaps_to_builds):
            return placement
        by = [0, 0, 0]
        for axis in (0, 2):
            ends = zip(self.face.ends[axis], (False, True), (-math.inf, math.inf), strict=True)
            low, high = (
                end if end is not None and (axis, side) in self.face.walled else far
                for end, side, far in ends
            )
            start, length = placement.lo[axis], placement.size[axis]
            if (spare := high - low - length) >= 0:
                gap = int(min(gaps[axis], spare / 2))
                by[axis] = int(min(max(start, low + gap), high - gap - length)) - start
        return placement.moved(int3(by))

    @property
    def _floor_behind(self) -> int | None:
        return self.face.floor_behind if self.face and self.snaps_to_builds else None

    def _ends(self, axis: int) -> tuple[int | None, int | None]:
        return self.face.ends[axis] if self.face and self.snaps_to_builds else (None, None)

    def _snapped(self, axis: int, start: int, length: int) -> int:
        """Where a span starts. Pointing at an edge sets it flush, however long it is."""
        (low, high), aimed = self._ends(axis), self.aim.voxel[axis]
        if axis == 1 and 1 < length <= _THICKEST_SLAB and (floor := self._floor_behind) is not None:
            return floor - length  # a balcony is level with the room
        options = []  # how far each is missed by, and the start that it gives
        if low is not None:
            options.append((min(abs(start - low), abs(aimed - low)), low))
        if high is not None:
            options.append((min(abs(start + length - high), abs(aimed + 1 - high)), high - length))
        if low is not None and high is not None:
            centred = (low + high - length) // 2
            options.append((abs(start - centred), centred))
        miss, snapped = min(options, default=(0, start))
        pull = self.pull(axis)
        if low is not None and high is not None and length == high - low:  # such as a second storey
            pull = max(pull, length * _PULL_OF_A_FIT)
        return snapped if miss <= pull else start
