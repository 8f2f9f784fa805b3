"""Finds the hollow that a point is in, to fill it or to drain it; or the place where it leaks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from engine.content.table import SOLID, block_table
from engine.core.boxes import window
from engine.core.coords import CHUNK, VOXELS_PER_M, Int3, Key, int3, shifted
from engine.core.errors import Refusal
from engine.core.jit import kernel, signed
from engine.core.voxel import CHUNK_SHAPE, Array, materials
from engine.editing.shapes import Shape
from engine.physics.surveys import Surveys
from engine.physics.water.gaps import COLUMNS, FULL, OPEN, first_gap, next_gap
from engine.physics.water.network import Network, Stack, StackKey, around
from engine.physics.water.patches import are_joined, next_pipe

REACH_M = 20  # a hollow that goes on for farther leaks
_UNREACHED, _START = -1, -2
_WIDE = 48  # voxels; the farthest that an opening is measured, to each side


class Leak(Refusal):
    def __init__(self, place: Int3) -> None:
        super().__init__(f"the hollow leaks at {place}")
        self.place = place


@dataclass(frozen=True, eq=False)
class Hollow(Shape):
    """For each stack, its gaps; and the height that each is chosen up to."""

    stacks: dict[StackKey, tuple[Array, Array]]
    keys: list[Key]
    flows: bool = False  # its bed has a spring or a grate

    def bounds(self) -> tuple[Int3, Int3]:
        corners = np.array(self.keys or [(0, 0, 0, 0)])[:, 1:] * CHUNK
        return int3(corners.min(axis=0)), int3(corners.max(axis=0) + CHUNK)

    def extent(self) -> int:
        return len(self.keys) * CHUNK**3

    def chunks(self) -> Iterable[Key]:
        return self.keys

    def mask(self, lo: Int3, hi: Int3) -> Array:
        """Of a box within one chunk."""
        corner, mask = int3(n // CHUNK * CHUNK for n in lo), np.zeros(CHUNK_SHAPE, bool)
        mark_gaps(*self.stacks[lo[0] // CHUNK, lo[2] // CHUNK], corner[1], mask)
        return mask[window(lo, hi, corner)]


@kernel
def mark_gaps(gaps: Array, tops: Array, bottom: int, mask: Array) -> None:
    for column in range(COLUMNS):
        n = first_gap(gaps, column)
        while n >= 0:
            for y in range(max(gaps[n].floor, bottom), min(tops[n], bottom + CHUNK)):
                mask[column >> 5, y - bottom, column & 31] = True
            n = next_gap(gaps, n)


@kernel
def gap_at(gaps: Array, column: int, y: int) -> int:
    n = first_gap(gaps, column)
    while n >= 0 and not gaps[n].floor <= y < gaps[n].roof:
        n = next_gap(gaps, n)
    return n


@kernel
def flood(
    patches: Array, pipes: Array, start: int, height: int, came_by: Array, queue: Array
) -> int:
    """Queue the patches that are joined to one under a height, or by water if that is OPEN.

    `came_by` gets the pipe that first led to each. Returns how many there are.
    """
    came_by[start], queue[0], done, count = _START, start, 0, 1
    while done < count:
        n, done = queue[done], done + 1
        m = signed(patches[n].pipe)
        while m >= 0:
            pipe = pipes[m]
            other = pipe.a + pipe.b - n
            is_open = are_joined(patches, pipe) if height == OPEN else pipe.sill < height
            if is_open and came_by[other] == _UNREACHED:
                came_by[other], queue[count], count = m, other, count + 1
            m = next_pipe(pipe, n)
    return count


def find_hollow(world: Surveys, start: Int3, height: int | None) -> Hollow:
    """All that water would fill from a voxel, up to a height; with none, the water that is there.

    The search goes outward wherever it has come farthest, so that a leak is found soon.
    """
    network, (x, y, z) = Network(world), start
    wanted = dict.fromkeys(around((x // CHUNK, z // CHUNK)), (y, y + 1))
    for rounds in range(1, 1 << 30):
        for place, (lo, hi) in wanted.items():
            if place not in network.stacks or not network.stacks[place].covers(lo, hi):
                network.scan(place, lo, hi)
        network.tidy()
        patches, stack = network.patches, network.stacks[x // CHUNK, z // CHUNK]
        gap = gap_at(stack.gaps, x % CHUNK * CHUNK + z % CHUNK, y)
        if gap < 0 or (height is None and not stack.gaps["water"][gap]):
            return Hollow({}, [])
        came_by, queue = np.full((2, len(patches)), _UNREACHED)
        first, limit = (
            stack.first + int(stack.gaps["patch"][gap]),
            OPEN if height is None else height,
        )
        reached = queue[: flood(patches, network.pipes, first, limit, came_by, queue)]
        floors, east, north = (patches[name][reached] for name in ("floor", "x", "z"))
        tops = (
            floors + patches["still"][reached] // (FULL * patches["area"][reached].astype(int)) + 1
        )
        tops = np.minimum(patches["roof"][reached], tops if height is None else height)
        far = np.maximum(np.hypot(east - x, north - z), y - floors)
        if far.max() > REACH_M * VOXELS_PER_M:
            raise Leak(_narrows(world, network, came_by, reached[far.argmax()]) or start)
        unsure = (floors < patches["known_lo"][reached]) | (tops > patches["known_hi"][reached])
        wanted = {}
        for n in np.flatnonzero(unsure)[np.argsort(-far[unsure])[: 4 * rounds]].tolist():
            for place in around((east.item(n) // CHUNK, north.item(n) // CHUNK)):
                lo, hi = wanted.get(place, (OPEN, -OPEN))
                wanted[place] = min(lo, floors.item(n)), max(hi, tops.item(n))
        if not wanted:
            break
    stacks, keys = {}, []
    for place, stack in network.stacks.items():
        ends = _chosen_heights(stack, came_by[stack.first : stack.end] != _UNREACHED, height)
        if (chosen := ends > stack.gaps["floor"]).any():
            lo, hi = stack.gaps["floor"][chosen].min(), ends[chosen].max()
            stacks[place] = stack.gaps, ends
            keys += [(0, place[0], n, place[1]) for n in range(lo // CHUNK, (hi - 1) // CHUNK + 1)]
    return Hollow(stacks, keys, bool(patches["flow"][reached].any()))


def _chosen_heights(stack: Stack, reached: Array, height: int | None) -> Array:
    gaps = stack.gaps
    if not reached.any():
        return gaps["floor"]
    tops = gaps["floor"] - (-gaps["water"] // FULL) if height is None else height
    return np.where(reached[gaps["patch"]], np.minimum(gaps["roof"], tops), gaps["floor"])


def _narrows(world: Surveys, network: Network, came_by: Array, end: int) -> Int3 | None:
    """Where the way out to a patch crosses a rim. If it crosses none, where it is narrowest.

    None if the way starts in that patch, as at the top of a deep shaft.
    """
    pipes, way = network.pipes, []
    while (pipe := came_by[end]) != _START:
        way.append(pipe)
        end = pipes["a"][pipe] + pipes["b"][pipe] - end
    crossed = pipes[way[::-1]]
    starts, sills = network.patches[crossed["a"]], crossed["sill"]
    x, z = (starts[axis] + crossed[axis] / crossed["width"] for axis in "xz")
    places = [int3(place) for place in zip(x, sills, z, strict=True)]
    if (climbed := sills > np.minimum.accumulate(sills)).any():
        places = [places[n] for n in np.flatnonzero(climbed & (sills == sills[climbed].max()))]
    return min(places, key=lambda place: _width_at(world, place), default=None)


def _width_at(world: Surveys, place: Int3) -> int:
    widths = []
    for way in ((1, 0, 0), (0, 0, 1)):
        line = world.box(
            shifted(place, way, -_WIDE), shifted(shifted(place, way, _WIDE), (1, 1, 1))
        )
        walls = np.flatnonzero(block_table().roles[materials(line.ravel())] & SOLID) - _WIDE
        if 0 not in walls:  # or else the place is the wall's, just past the opening's edge
            widths.append(
                walls[walls > 0].min(initial=_WIDE) - walls[walls < 0].max(initial=-_WIDE)
            )
    return min(widths, default=2 * _WIDE)
