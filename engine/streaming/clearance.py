"""What blocks a character, known far more widely than voxels could be loaded.

A region's bounds take a worker about a millisecond and cover 20 m, so they can be kept all round a
character who flies at any speed. Pages are then needed only where the way skims something.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from engine.core.coords import CHUNK, Int3, Key, float3
from engine.core.voxel import AIR, Array, uniform
from engine.jobs.lifecycle import Resource, State, Tier
from engine.jobs.messages import BoundsJob, BoundsResult, region_box
from engine.jobs.queue import JobQueue
from engine.state.world_state import WorldState
from engine.streaming import spans
from engine.streaming.presence import Presence
from engine.terrain.generator import NOWHERE, REGION_LEVEL

_WIDTH = CHUNK << REGION_LEVEL  # of a region, in voxels
_MOST_REACH = (spans.REGIONS // 2 - 1) * _WIDTH
_MOST_AHEAD = 0.8  # of the reach: the kept regions may be centred this far ahead
_DETOUR_COST = 8  # in the order of loading, a metre off the way counts as this many along it
_MOST_PAGES = 512
_AIR = uniform(AIR)


@dataclass(eq=False, slots=True)
class Region(Resource):
    @property
    def tier(self) -> Tier:
        return Tier.COLLISION


def _distance(region: tuple[int, int], x: float, z: float) -> float:
    gaps = (abs((n + 0.5) * _WIDTH - p) - _WIDTH / 2 for n, p in zip(region, (x, z), strict=True))
    return math.hypot(*(max(gap, 0) for gap in gaps))


class Clearance:
    """It follows one character."""

    def __init__(self, state: WorldState, queue: JobQueue) -> None:
        self._chunks, self._changes, self._queue = state.chunks, state.feed.subscribe(), queue
        self._ground = uniform(next(iter(state.pristine.ground_materials), AIR))
        self._spans = np.zeros((spans.REGIONS * CHUNK, spans.REGIONS * CHUNK, 6), np.int32)
        self._region_table = np.full((spans.REGIONS, spans.REGIONS, 3), NOWHERE)
        self._pages = np.empty((_MOST_PAGES, 3), np.int64)
        self.regions: dict[tuple[int, int], Region] = {}
        self._selected_for: object = None

    def chunk(self, key: Key) -> Array | None:
        """Voxels that are solid exactly where a chunk's are, or None if that is not known yet."""
        if self._changes.behind:
            self.follow_changes()
        kind = spans.classify(self._spans, self._region_table, key[1], key[2], key[3])
        if kind == spans.ALL_AIR:
            return _AIR
        return self._ground if kind == spans.ALL_GROUND else self._chunks.peek(key)

    def unknown_pages(self, character: Presence) -> list[Int3]:
        """The pages along a character's heading for which bounds will not do."""
        way = map(float3, (character.position, character.heading, character.half_size or ()))
        count = spans.pages_along(self._spans, self._region_table, *way, self._pages)
        return list(map(tuple, self._pages[:count].tolist()))

    def follow_changes(self) -> None:
        for change in self._changes.take():
            spans.add_edits(self._spans, self._region_table, change.keys)

    def select(self, character: Presence | None) -> None:
        """Keep the regions within reach. If that is more than fits, keep those ahead."""
        position, heading = (
            (character.position, character.heading) if character else ((0, 0, 0),) * 2
        )
        wanted = character.reach if character else -_WIDTH
        reach, travel = min(wanted, _MOST_REACH), math.hypot(heading[0], heading[2])
        ahead = min(max(travel + _WIDTH - reach, 0), _MOST_AHEAD * reach) / max(travel, 1)
        middle = position[0] + ahead * heading[0], position[2] + ahead * heading[2]
        situation = [n // (_WIDTH / 4) for n in (*middle, reach)]
        if situation == self._selected_for:
            return
        self._selected_for = situation
        for place in [p for p in self.regions if _distance(p, *middle) > reach + _WIDTH / 2]:
            self._drop(place)
        xs, zs = (range(int((p - reach) // _WIDTH), int((p + reach) // _WIDTH) + 1) for p in middle)
        for place in itertools.product(xs, zs):
            if place not in self.regions and _distance(place, *middle) <= reach:
                # Those on the way come first: going there and on to its end is then no detour.
                end = position[0] + heading[0], position[2] + heading[2]
                away = _distance(place, position[0], position[2])
                self._want(
                    place, away + _DETOUR_COST * max(away + _distance(place, *end) - travel, 0)
                )

    def job_for(self, region: Region) -> BoundsJob:
        # The feed tells of later edits, and the worker reads those that are committed.
        unsaved = list(self._chunks.unsaved(0, *region_box(*region.key[1:])))
        spans.add_edits(self._spans, self._region_table, np.array(unsaved, np.int64).reshape(-1, 4))
        return BoundsJob(region.key)

    def take(self, region: Region, result: BoundsResult) -> None:
        _, x, z = region.key
        self._columns(x, z)[..., : spans.EDITS_BOTTOM] = np.moveaxis(result.bounds, 0, -1)
        spans.add_edits(self._spans, self._region_table, result.edited)
        self._region_table[x % spans.REGIONS, z % spans.REGIONS, spans.LOADED] = True
        region.loaded = True
        region.move(State.ACTIVE)

    def give_up(self, region: Region) -> None:
        """Pages are loaded there instead, close to the character."""

    def _columns(self, x: int, z: int) -> Array:
        i, k = x % spans.REGIONS * CHUNK, z % spans.REGIONS * CHUNK
        return self._spans[i : i + CHUNK, k : k + CHUNK]

    def _want(self, place: tuple[int, int], distance: float) -> None:
        x, z = place
        other = tuple(
            self._region_table[x % spans.REGIONS, z % spans.REGIONS, : spans.LOADED].tolist()
        )
        if other in self.regions:
            self._drop(other)
        self._region_table[x % spans.REGIONS, z % spans.REGIONS] = x, z, False
        self._columns(x, z)[..., spans.EDITS_BOTTOM :] = NOWHERE, -NOWHERE
        self.regions[place] = region = Region(("bounds", x, z), 0, distance_sq=distance**2)
        self._queue.request(region, self)

    def _drop(self, place: tuple[int, int]) -> None:
        self._queue.withdraw(self.regions.pop(place))
        self._region_table[place[0] % spans.REGIONS, place[1] % spans.REGIONS] = NOWHERE
