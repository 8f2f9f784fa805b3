"""The tree of meshed tiles, and the handing over of space from one level to the next.

Every point in view is drawn by exactly one tile. A tile draws an octant until the child that covers
it is loaded, and takes it back before that child goes, so there is never a gap.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from engine.core.coords import CHUNK, TILE, Key, child_tile
from engine.jobs.lifecycle import State
from engine.jobs.messages import TileJob, TileResult, tile_neighbourhood
from engine.jobs.queue import JobQueue
from engine.state.change import Change
from engine.storage.store import Store
from engine.streaming.presence import Presence
from engine.streaming.selection import (
    EDITED,
    IN_VIEW,
    OCCUPIED,
    SPLIT,
    UNLOAD_FACTOR,
    Selection,
    distance_sq_to,
    roots_near,
)
from engine.streaming.tile import FADE_S, Tile
from engine.streaming.uploads import Uploads

_REORDER_S = 0.2
_TILES_A_STEP = 3  # eight children, with their own, would overrun a frame's budget
_OCTANTS_OF = [[n for n in range(8) if mask >> n & 1] for mask in range(256)]


@dataclass
class _Edit:
    """The edits that are on their way to the display."""

    octants: dict[Key, int] = field(default_factory=dict)  # that they changed, loaded or not
    tiles: set[Tile] = field(default_factory=set)  # that must change in the same frame
    held_back: dict[Tile, None] = field(default_factory=dict)  # that would have split meanwhile


class Tiles:
    def __init__(
        self, store: Store, queue: JobQueue, uploads: Uploads, clock: Callable[[], float]
    ) -> None:
        self._store, self._queue, self._clock = store, queue, clock
        self.uploads = uploads
        self.tiles: dict[Key, Tile] = {}
        self.scale = 1.0  # of every presence's detail: below 1 while meshes would not fit
        self._selection = Selection()
        self._by_slot: dict[int, Tile] = {}
        self._roots: dict[Key, Tile] = {}
        self._viewers: list[Presence] = []
        self._situation: object = None  # what the tree depends on, of the viewers
        self._selected_for: object = None
        self._ordered_for: object = None
        self._ordered_at = 0.0
        self._unsettled: dict[Tile, None] = {}
        self._leaving: dict[Tile, None] = {}  # oldest first
        self._edit = _Edit()
        self._rescaled_at = 0.0

    @property
    def showing_edit(self) -> bool:
        """Whether an edit is still on its way to the display."""
        return bool(self._edit.octants)

    @property
    def selected(self) -> bool:
        """Whether every result so far has been acted on."""
        return not self._unsettled and self._selected_for is not None

    def notify(self, change: Change) -> None:
        for key, octants in change.tiles.items():
            self._edit.octants[key] = self._edit.octants.get(key, 0) | octants
        for key in change.tiles.keys() & self.tiles.keys():
            tile, octants = self.tiles[key], change.tiles[key]
            tile.revision, tile.failures = max(tile.revision, change.revision), 0
            tile.stale |= octants
            self._set_contents(tile, tile.contents[0] | octants, tile.contents[1] | octants)
            was_staged = self.uploads.unstage(tile)
            if tile.slot < 0:
                continue
            if tile.stale & tile.shown or not tile.live:
                self._join_edit(tile)
            elif was_staged or tile.state is State.GENERATED:
                self._queue.request(tile, self)

    def select(self, viewers: list[Presence]) -> None:
        """Select the levels again, if a viewer has entered another chunk or a tile has changed."""
        self._viewers = viewers
        self._situation = situation = [
            (*(p // (CHUNK << v.finest) for p in v.position), v.far_m, v.detail, v.finest)
            for v in viewers
        ]
        while situation != self._selected_for:
            self._selected_for = situation
            self._choose_roots(viewers)
            for slot in self._selection.select_lod(viewers, self.scale):
                self._touch(tile := self._by_slot[slot])
                if tile.key in self._edit.octants:  # reach the edit's finest level in one go
                    self._want_children(tile)

    def settle(self) -> Iterator[None]:
        """Act on the selection and on new meshes, pausing after each tile."""
        moved = self._situation != self._ordered_for
        if moved and self._clock() >= self._ordered_at + _REORDER_S:
            self._reorder()
            yield
        while self._unsettled:
            self._settle(next(iter(self._unsettled)), allowance=_TILES_A_STEP)
            yield

    def unload(self) -> Iterator[None]:
        """Forget the tiles that have faded out, pausing after each."""
        now = self._clock()
        while self._leaving and (tile := next(iter(self._leaving))).last_wanted + FADE_S < now:
            self._forget(tile)
            yield
        roomy = self.uploads.nbytes < 0.6 * self.uploads.most_bytes
        if self.scale < 1 and roomy and not self._queue.owners:
            self._rescale(1.1, after_s=3.0)

    def show_edit(self) -> None:
        """Swap in the staged meshes, all in one frame, once an edit has every one of its own."""
        if self._selected_for is None and self._edit.octants:
            return  # a new result may call for finer tiles
        if any(tile in self._queue.owners for tile in self._edit.tiles):
            return
        edit, self._edit = self._edit, _Edit()
        self._install(*self.uploads.staged)
        for tile in sorted(edit.tiles, key=lambda tile: tile.key, reverse=True):
            if tile.parent and tile.parent.slot >= 0:
                self._settle(tile.parent)
        for tile in edit.tiles:
            tile.urgent = False
        self._unsettled.update({tile: None for tile in edit.held_back if tile.slot >= 0})

    def job_for(self, tile: Tile) -> TileJob:
        revision, unsaved = self._store.unsaved(tile.key[0], *tile_neighbourhood(tile.key))
        stale = 0xFF if tile.mesh.revision is None else tile.stale
        return TileJob(tile.key, revision, unsaved, stale, tile.mesh.revision or 0)

    def take(self, tile: Tile, result: TileResult) -> bool:
        if not self.uploads.fits(result.mesh):
            self._make_room()
            return False
        self.uploads.stage(tile, result.mesh, result.revision)
        tile.move(State.ACTIVE)
        self._set_contents(tile, result.occupied, result.edited)
        if not tile.loaded:  # else it waits for the rest of its edit
            self._install(tile)
        return True

    def give_up(self, tile: Tile) -> None:
        """A tile that cannot be made leaves its space to its parent, or keeps its old mesh."""
        tile.stale, tile.mesh = 0, replace(tile.mesh, revision=None)
        self._touch(tile)

    def _reorder(self) -> None:
        self._ordered_for, self._ordered_at = self._situation, self._clock()
        for resource in self._queue.owners:
            if type(resource) is Tile:
                resource.distance_sq = self._selection.distance_sq.item(resource.slot)
        self._queue.reorder()

    def _make_room(self) -> None:
        if self._unsettled or self._leaving:
            return  # room is already on its way
        if self.uploads.staged:  # no room for both versions of an edit's tiles: show it in parts
            self._install(*self.uploads.staged)
        else:
            self._rescale(0.85, after_s=0.0)

    def _rescale(self, factor: float, after_s: float) -> None:
        if self._clock() > self._rescaled_at + after_s:
            self.scale = min(1.0, max(self.scale * factor, 0.01))
            self._rescaled_at, self._selected_for = self._clock(), None

    def _set_contents(self, tile: Tile, occupied: int, edited: int) -> None:
        if tile.contents != (occupied, edited):
            tile.contents = occupied, edited
            if tile.slot >= 0:
                self._selection.masks[tile.slot, OCCUPIED : EDITED + 1] = tile.contents
                if tile.key[0] > 0:
                    self._selected_for = None

    def _choose_roots(self, viewers: list[Presence]) -> None:
        kept = {key for viewer in viewers for key in roots_near(viewer, UNLOAD_FACTOR)}
        for key in self._roots.keys() - kept:
            self._retire(self._roots.pop(key))
        for key in {key for viewer in viewers for key in roots_near(viewer)} - self._roots.keys():
            self._roots[key] = self._want(key, None)

    def _want(self, key: Key, parent: Tile | None) -> Tile:
        tile = self.tiles.get(key)
        if tile is None:
            tile = self.tiles[key] = Tile(key, self._store.revision)
            tile.needed_within_sq = float(TILE << key[0]) ** 2
        else:  # it was fading out
            del self._leaving[tile]
            tile.move(State.ACTIVE)
        tile.parent, tile.slot = parent, self._selection.add(key)
        tile.distance_sq = distance_sq_to(key, self._viewers)
        self._by_slot[tile.slot] = tile
        edited = self._edit.octants.get(key, 0)
        occupied, was_edited = tile.contents
        tile.contents, self._selected_for = (0, 0), None
        self._set_contents(tile, occupied | edited, was_edited | edited)
        if edited:
            self._join_edit(tile)
        elif tile.stale or not tile.loaded:
            self._queue.request(tile, self)
        return tile

    def _want_children(self, tile: Tile) -> int:
        split = self._selection.masks.item(tile.slot, SPLIT)
        for octant in _OCTANTS_OF[split]:
            if octant not in tile.children:
                tile.children[octant] = self._want(child_tile(tile.key, octant), tile)
        return split

    def _join_edit(self, tile: Tile) -> None:
        tile.urgent = True
        self._edit.tiles.add(tile)
        self._queue.request(tile, self)

    def _is_ready(self, tile: Tile) -> bool:
        return tile.loaded and not tile.stale and self._selection.masks.item(tile.slot, IN_VIEW) > 0

    def _settle(self, tile: Tile, fade: bool = True, allowance: float = math.inf) -> None:
        """Hand octants over to children, and take others back.

        Once about `allowance` tiles have changed, the rest is left for a later step.
        """
        self._unsettled.pop(tile, None)
        split = self._want_children(tile)
        in_view = self._selection.masks.item(tile.slot, IN_VIEW)
        tile.live |= tile.parent is None and tile.loaded
        needed = 0
        for octant, child in list(tile.children.items()):
            bit = 1 << octant
            leaving = not split & bit
            if leaving and child.live and tile.stale & in_view & bit:
                needed |= bit  # the child stays until this tile has caught up with an edit
            elif not leaving and (child.live or not tile.live or not self._is_ready(child)):
                continue
            elif not leaving and self._edit.octants:
                self._edit.held_back[tile] = None
            elif allowance <= 0:
                self._unsettled[tile] = None
            else:
                allowance -= 1 + len(child.children)
                if leaving:
                    self._retire(tile.children.pop(octant))
                else:
                    self._hand_over(tile, octant, fade, max(allowance, 1))
        handed = sum(1 << octant for octant, child in tile.children.items() if child.live)
        self.uploads.show(tile, in_view & ~handed if tile.live else 0, fade)
        waiting = tile.state is not State.ACTIVE or tile in self.uploads.staged
        if tile.stale & (needed | tile.shown) and not waiting:
            self._queue.request(tile, self)

    def _hand_over(self, tile: Tile, octant: int, fade: bool, allowance: float) -> None:
        child = tile.children[octant]
        child.live = True
        if child.urgent and fade:  # an edit appears at once
            self.uploads.show(tile, tile.shown & ~(1 << octant), fade=False)
        self._settle(child, fade and not child.urgent, allowance)

    def _install(self, *tiles: Tile) -> None:
        for tile in tiles:
            self.uploads.install(tile)
            self._touch(tile)

    def _touch(self, tile: Tile) -> None:
        self._unsettled[tile] = None
        if tile.parent and not tile.live:
            self._unsettled[tile.parent] = None

    def _retire(self, tile: Tile) -> None:
        for child in tile.children.values():
            self._retire(child)
        self.uploads.show(tile, 0, fade=True)
        self._queue.withdraw(tile)
        self.uploads.unstage(tile)
        self._edit.tiles.discard(tile)
        self._unsettled.pop(tile, None)
        self._selection.remove(tile.slot)
        del self._by_slot[tile.slot]
        tile.children, tile.parent, tile.slot, tile.live, tile.urgent = {}, None, -1, False, False
        if tile.loaded:
            tile.move(State.PENDING_UNLOAD)
            tile.last_wanted, self._leaving[tile] = self._clock(), None
        else:
            self._forget(tile)

    def _forget(self, tile: Tile) -> None:
        if tile.state is not State.UNLOADED:
            tile.move(State.UNLOADED)
        self.uploads.release(tile.mesh)
        self._leaving.pop(tile, None)
        del self.tiles[tile.key]
