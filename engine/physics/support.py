"""What holds what up: a search from part to part, lowest first, until it reaches bedrock."""

import heapq
import itertools
from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from engine.content.table import RIGID
from engine.core.coords import CHUNK, Int3, Key, chunk_origin, shifted
from engine.physics.parts import ABOVE, BELOW, DIRECTIONS, FACES, HERE
from engine.physics.surveys import Space, beside, key_of
from engine.physics.work import Work

_SIDES = [n for n in FACES if n not in (BELOW, ABOVE)]


class Part(NamedTuple):
    key: Key
    label: int


class Hold(Enum):
    GROUND = auto()
    NONE = auto()
    TOO_LARGE = auto()  # the search gave up. It neither falls, nor is known to be held


@cache
def _directions(borders: int) -> list[int]:
    return [n for n in range(len(DIRECTIONS)) if (borders >> n) & 1]


def part_at(space: Space, voxel: Int3) -> Part | None:
    label = space.at(key := key_of(voxel)).parts.label_at(*(n % CHUNK for n in voxel))
    return None if label is None else Part(key, label)


def voxel_of(space: Space, part: Part) -> Int3:
    index = space.at(part.key).parts.first_voxels[part.label]
    return shifted(chunk_origin(part.key), (index >> 10, (index >> 5) & 31, index & 31))


def kind_of(space: Space, part: Part) -> int:
    return space.at(part.key).parts.kinds[part.label]


def voxels_in(space: Space, parts: list[Part]) -> int:
    return sum(space.at(key).parts.volumes[label] for key, label in parts)


def holders(space: Space, part: Part, direction: int) -> list[Part]:
    """The parts of the chunk in one direction that a part is joined to, or rests on."""
    key = beside(part.key, direction)
    links = space.at(part.key).held_by(space.at(key), direction)
    return [Part(key, label) for label in links.get(part.label, ())]


def loads(space: Space, part: Part) -> Iterator[Part]:
    """The parts that rest on one."""
    for key, direction in ((part.key, HERE), (beside(part.key, ABOVE), BELOW)):
        for label, under in space.at(key).held_by(space.at(part.key), direction).items():
            if part.label in under:
                yield Part(key, label)


def joined_to(space: Space, start: Part) -> Work[list[Part]]:
    """A part, and all of its kind that is joined to it."""
    found, seen, kind = [start], {start}, kind_of(space, start)
    for part in found:
        for direction in _directions(space.at(part.key).parts.borders[part.label]):
            for other in holders(space, part, direction) if direction != HERE else ():
                if other not in seen and kind_of(space, other) == kind:
                    seen.add(other)
                    found.append(other)
        yield
    return found


class Support:
    """Answers for one state of a space, and remembers its answers.

    `anchors` are voxels, by chunk, whose parts count as held.
    """

    def __init__(
        self, space: Space, most_chunks: int, anchors: Mapping[Key, list[Int3]] | None = None
    ) -> None:
        self.known: dict[Part, Hold] = {}
        self._space, self._most_chunks, self._anchors = space, most_chunks, anchors or {}

    def hold_of(self, start: Part) -> Work[Hold]:
        """A best-first search, which goes downwards whenever it can."""
        came_from: dict[Part, Part | None] = {start: None}
        # A heap of the borders still to cross: height, tie-breaker, the part, and the direction.
        frontier: list[tuple[int, int, Part, int]] = []
        chunks, order, reached = set(), itertools.count(), [start]
        while reached or frontier:
            for part in reached:
                chunks.add(part.key)
                hold = self.known.get(part) or self._own_hold(part, len(chunks))
                if hold is Hold.NONE:
                    continue
                if hold:
                    return self._mark_path(part, came_from, hold)
                for n in _directions(self._space.at(part.key).parts.borders[part.label]):
                    x, y, z = DIRECTIONS[n]
                    height = 4 * (part.key[2] + y) + abs(x) + abs(z)  # straight down goes first
                    heapq.heappush(frontier, (height, next(order), part, n))
                yield
            reached = []
            if frontier:
                *_, part, direction = heapq.heappop(frontier)
                reached = [p for p in holders(self._space, part, direction) if p not in came_from]
                came_from.update(dict.fromkeys(reached, part))
        self.known.update(dict.fromkeys(came_from, Hold.NONE))
        return Hold.NONE

    def _own_hold(self, part: Part, chunks_searched: int) -> Hold | None:
        """What can be told from a part alone, or None if the search must go on."""
        space = self._space
        parts = space.at(part.key).parts
        ways = [HERE, BELOW, *(_SIDES if parts.kinds[part.label] == RIGID else ())]
        touched = (beside(part.key, n) for n in ways if (parts.borders[part.label] >> n) & 1)
        anchors = (part_at(space, voxel) for voxel in self._anchors.get(part.key, ()))
        if any(map(space.is_bedrock, touched)) or part in anchors:
            return Hold.GROUND
        return Hold.TOO_LARGE if chunks_searched > self._most_chunks else None

    def _mark_path(self, end: Part, came_from: dict[Part, Part | None], hold: Hold) -> Hold:
        if hold is Hold.TOO_LARGE:
            self.known = dict.fromkeys(came_from, hold) | self.known
        part: Part | None = end
        while part:
            self.known[part], part = hold, came_from[part]
        return hold
