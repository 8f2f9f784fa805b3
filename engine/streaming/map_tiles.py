"""Has the workers paint the tiles of the map that is on show, and keeps them up to date."""

import math
from dataclasses import dataclass

from engine.core.coords import TOP_LEVEL
from engine.core.voxel import Array
from engine.jobs.lifecycle import Resource, State
from engine.jobs.overview_jobs import MapJob, MapResult, map_box
from engine.jobs.queue import JobQueue
from engine.overview.map_view import TILE_COLUMNS, MapKey, MapView
from engine.state.change import Change
from engine.state.world_state import WorldState

_MOST_KEPT = 600  # tiles of 48 KB, beyond those in view
_MOST_UNDER_WAY = 8  # few, so that a map that is moved does not wait for tiles that have left it
_ROUGH_LEVELS = 2  # the view is first filled in from this much coarser a level
_REPAINT_EVERY_S = 1.0  # running water changes a tile in every tick


@dataclass(eq=False, slots=True)
class _Tile(Resource):
    """Its key is "map", and then its MapKey."""

    pixels: Array | None = None
    stale: bool = True
    asked_at: float = -math.inf


class MapTiles:
    """It lasts as long as the map is open, and follows the world's changes only until then."""

    def __init__(self, state: WorldState, queue: JobQueue) -> None:
        self.version = 0  # grows whenever a tile is painted
        self._state, self._queue = state, queue
        self._changes = state.feed.subscribe(), state.coarse_feed.subscribe()
        self._tiles: dict[MapKey, _Tile] = {}  # the least recently wanted first
        self._view: MapView | None = None
        self._wanted: list[_Tile] = []

    @property
    def complete(self) -> bool:
        """Whether all that is in view is painted as the world now is."""
        return not any(tile.stale or tile in self._queue.owners for tile in self._wanted)

    def follow(self, view: MapView, now: float) -> None:
        """Call in each frame."""
        for changes in self._changes:
            for change in changes.take():
                self._mark_stale(change)
        if view != self._view:
            self._want(view)
        room = _MOST_UNDER_WAY - sum(owner is self for owner in self._queue.owners.values())
        for rank, tile in enumerate(self._wanted):
            due = tile.stale and now >= tile.asked_at + _REPAINT_EVERY_S
            if room > 0 and due and tile not in self._queue.owners:
                tile.distance_sq, tile.asked_at, room = rank, now, room - 1
                self._queue.request(tile, self)

    def to_draw(self, view: MapView) -> dict[MapKey, Array]:
        """The pixels of tiles, coarsest first. Other levels stand in for what is not painted."""
        chosen: dict[MapKey, Array] = {}
        for key in view.tiles(view.level):
            level, x, z = key
            if self._pixels(key) is None:
                finer = [(level - 1, 2 * x + i, 2 * z + k) for i in (0, 1) for k in (0, 1)]
                coarser = [(level + n, x >> n, z >> n) for n in range(1, 6)]
                keys = [*finer, *[each for each in coarser if self._pixels(each) is not None][:1]]
            else:
                keys = [key]
            chosen |= {each: found for each in keys if (found := self._pixels(each)) is not None}
        return {key: chosen[key] for key in sorted(chosen, reverse=True)}

    def job_for(self, resource: _Tile) -> MapJob:
        key, resource.stale = resource.key[1:], False
        unsaved = self._state.chunks.unsaved(*map_box(key))
        return MapJob(resource.key, 0, unsaved, tile=key, palette_rgb=self._state.palette.rgb)

    def take(self, resource: _Tile, result: MapResult) -> None:
        resource.move(State.ACTIVE)
        resource.pixels, self.version = result.pixels, self.version + 1

    def give_up(self, resource: _Tile) -> None:
        """It stays blank until it changes, or the map is opened again."""

    def close(self) -> None:
        for tile in self._tiles.values():
            self._queue.withdraw(tile)

    def _pixels(self, key: MapKey) -> Array | None:
        return tile.pixels if (tile := self._tiles.get(key)) else None

    def _want(self, view: MapView) -> None:
        rough = view.tiles(min(view.level + _ROUGH_LEVELS, TOP_LEVEL))
        self._view, self._wanted = view, []
        for key in dict.fromkeys([*rough, *view.tiles(view.level)]):
            tile = self._tiles.pop(key, None) or _Tile(("map", *key), 0, needed_within_sq=math.inf)
            self._tiles[key] = tile
            self._wanted.append(tile)
        while len(self._tiles) > len(self._wanted) + _MOST_KEPT:
            self._queue.withdraw(self._tiles.pop(next(iter(self._tiles))))

    def _mark_stale(self, change: Change) -> None:
        """All the tiles that the box round the change reaches, at each level."""
        reached = {}
        for level in set(change.keys[:, 0].tolist()):
            columns = change.keys[change.keys[:, 0] == level][:, (1, 3)]
            first = (columns.min(axis=0) - 1) // TILE_COLUMNS  # a chunk more, as in map_box
            last = (columns.max(axis=0) + 1) // TILE_COLUMNS
            reached[level] = list(map(range, first.tolist(), (last + 1).tolist()))
        for (level, x, z), tile in self._tiles.items():
            xs, zs = reached.get(level, ((), ()))
            tile.stale |= change.everywhere or (x in xs and z in zs)
