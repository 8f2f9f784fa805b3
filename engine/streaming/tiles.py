"""The tree of meshed tiles, and the handing over of space from one level to the next.

Every point in view is drawn by exactly one tile. A tile draws an octant until the child that covers
it is loaded, and takes it back before that child goes, so there is never a gap.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from engine.editing.change import Change
from engine.meshing.mesh import Mesh
from engine.storage.store import Store
from engine.streaming.jobs import TileJob, TileResult, tile_neighbourhood
from engine.streaming.judge import EDITED, IN_VIEW, OCCUPIED, SPLIT, UNLOAD_FACTOR
from engine.streaming.lifecycle import Record, State
from engine.streaming.presence import Presence
from engine.streaming.queue import JobQueue
from engine.streaming.selection import Selection, distance_sq_to, roots_near
from engine.voxels.coords import CHUNK, TILE, Key, child_tile

FADE_S = 0.35
_REORDER_S = 0.2
_OCTANTS_OF = [[n for n in range(8) if mask >> n & 1] for mask in range(256)]


class Display(Protocol):
    """Whatever draws meshes. A handle is its own business."""

    def upload(self, tile: Key, mesh: Mesh) -> Any:
        """Make a mesh ready to draw, but show none of it."""

    def show(self, handle: Any, octants: int, fade: bool) -> None:
        """Draw just these octants from now on."""

    def replace(self, old: Any, new: Any) -> None:
        """Draw with `new` whatever `old` is drawing, and discard `old`."""

    def discard(self, handle: Any) -> None: ...

    def tidy(self) -> Iterator[None]:
        """Do work that can wait, pausing after each piece of it."""


@dataclass(frozen=True, slots=True)
class Upload:
    handle: Any  # None for a mesh with no quads
    nbytes: int = 0
    revision: int | None = None  # None if a later edit may be missing that `stale` does not tell of


@dataclass(eq=False, slots=True)
class Tile(Record):
    parent: "Tile | None" = None
    children: "dict[int, Tile]" = field(default_factory=dict)  # by octant
    slot: int = -1  # in the selection; −1 once it is no longer wanted
    live: bool = False  # its parent has handed its space over
    shown: int = 0  # octants
    stale: int = 0  # octants whose mesh is older than an edit
    mesh: Upload = Upload(None)
    staged: Upload | None = None  # a newer mesh, waiting for the rest of its edit
    contents: tuple[int, int] = (0, 0)  # the occupied and the edited octants


class Tiles:
    def __init__(
        self, store: Store, queue: JobQueue, display: Display, clock: Callable[[], float]
    ) -> None:
        self._store, self._queue, self._display, self._clock = store, queue, display, clock
        self.tiles: dict[Key, Tile] = {}
        self.mesh_bytes = 0
        self.most_bytes = 0
        self.scale = 1.0  # of every presence's detail: below 1 while meshes would not fit
        self.write_cache = False
        self.on_result: Callable[[TileResult], None] = lambda result: None
        self._selection = Selection()
        self._by_slot: dict[int, Tile] = {}
        self._roots: dict[Key, Tile] = {}
        self._viewers: list[Presence] = []
        self._judged_for: object = None
        self._ordered_for: object = None
        self._ordered_at = 0.0
        self._unsettled: dict[Tile, None] = {}
        self._leaving: dict[Tile, None] = {}  # oldest first
        self._staged: dict[Tile, None] = {}
        self._edit: set[Tile] = set()  # the tiles that must change in the same frame
        self._edited_octants: dict[Key, int] = {}
        self._held_back: dict[Tile, None] = {}  # would have split, but for a waiting edit
        self._rescaled_at = 0.0

    @property
    def showing_edit(self) -> bool:
        """Whether an edit is still on its way to the display."""
        return bool(self._edited_octants)

    @property
    def judged(self) -> bool:
        """Whether every result so far has been acted on."""
        return not self._unsettled and self._judged_for is not None

    def notify(self, change: Change) -> None:
        for key, octants in change.tiles.items():
            self._edited_octants[key] = self._edited_octants.get(key, 0) | octants
        for key in change.tiles.keys() & self.tiles.keys():
            tile, octants = self.tiles[key], change.tiles[key]
            tile.revision, tile.failures = max(tile.revision, change.revision), 0
            tile.stale |= octants
            self._set_contents(tile, tile.contents[0] | octants, tile.contents[1] | octants)
            was_staged = self._unstage(tile)
            if tile.slot < 0:
                continue
            if tile.stale & tile.shown or not tile.live:
                self._join_edit(tile)
            elif was_staged or tile.state is State.GENERATED:
                self._queue.request(tile, self)

    def select(self, viewers: list[Presence]) -> None:
        """Judge the tree again, if a viewer has entered another chunk or a tile has changed."""
        self._viewers = viewers
        situation = [
            (*(p // (CHUNK << v.finest) for p in v.position), v.far_m, v.detail, v.finest)
            for v in viewers
        ]
        while situation != self._judged_for:
            self._judged_for = situation
            self._choose_roots(viewers)
            for slot in self._selection.judge(viewers, self.scale):
                self._touch(tile := self._by_slot[slot])
                if tile.key in self._edited_octants:  # reach the edit's finest level in one go
                    self._want_children(tile)
        if situation != self._ordered_for and self._clock() >= self._ordered_at + _REORDER_S:
            self._ordered_for, self._ordered_at = situation, self._clock()
            for record in self._queue.owners:
                if type(record) is Tile:
                    record.distance_sq = self._selection.distance_sq.item(record.slot)
            self._queue.reorder()

    def settle(self) -> Iterator[None]:
        """Act on the selection and on new meshes, pausing after each tile."""
        while self._unsettled:
            self._settle(next(iter(self._unsettled)))
            yield
        now = self._clock()
        while self._leaving and (tile := next(iter(self._leaving))).last_wanted + FADE_S < now:
            self._forget(tile)
            yield
        if self.scale < 1 and self.mesh_bytes < 0.6 * self.most_bytes and not self._queue.owners:
            self._rescale(1.1, after_s=3.0)

    def show_edit(self) -> None:
        """Swap in the staged meshes, all in one frame, once an edit has every one of its own."""
        if self._judged_for is None and self._edited_octants:
            return  # a new result may call for finer tiles
        if any(tile in self._queue.owners for tile in self._edit):
            return
        edit, self._edit = self._edit, set()
        self._edited_octants.clear()
        for tile in self._staged:
            self._install(tile)
        self._staged.clear()
        for tile in sorted(edit, key=lambda tile: tile.key, reverse=True):
            if tile.parent and tile.parent.slot >= 0:
                self._settle(tile.parent)
        for tile in edit:
            tile.urgent = False
        self._unsettled.update(self._held_back)
        self._held_back.clear()

    def job_for(self, tile: Tile) -> TileJob:
        revision, unsaved = self._store.unsaved(tile.key[0], *tile_neighbourhood(tile.key))
        stale = 0xFF if tile.mesh.revision is None else tile.stale
        return TileJob(
            tile.key, revision, unsaved, self.write_cache, stale, tile.mesh.revision or 0
        )

    def take(self, tile: Tile, result: TileResult) -> bool:
        mesh = result.mesh
        if self.mesh_bytes + mesh.nbytes > self.most_bytes:
            self._make_room()
            return False
        self.on_result(result)
        self.mesh_bytes += mesh.nbytes
        handle = self._display.upload(tile.key, mesh) if mesh.quads else None
        tile.staged = Upload(handle, mesh.nbytes, result.revision)
        tile.move(State.ACTIVE)
        self._set_contents(tile, result.occupied, result.edited)
        if tile.loaded:
            self._staged[tile] = None
        else:
            self._install(tile)
        return True

    def give_up(self, tile: Tile) -> None:
        """A tile that cannot be made leaves its space to its parent, or keeps its old mesh."""
        tile.stale, tile.mesh = 0, replace(tile.mesh, revision=None)
        self._touch(tile)

    def _make_room(self) -> None:
        if self._unsettled or self._leaving:
            return  # room is already on its way
        if self._staged:  # no room for both versions of all of an edit's tiles: show it in parts
            for tile in self._staged:
                self._install(tile)
            self._staged.clear()
        else:
            self._rescale(0.85, after_s=0.0)

    def _rescale(self, factor: float, after_s: float) -> None:
        if self._clock() > self._rescaled_at + after_s:
            self.scale = min(1.0, max(self.scale * factor, 0.01))
            self._rescaled_at, self._judged_for = self._clock(), None

    def _set_contents(self, tile: Tile, occupied: int, edited: int) -> None:
        if tile.contents != (occupied, edited):
            tile.contents = occupied, edited
            if tile.slot >= 0:
                self._selection.masks[tile.slot, OCCUPIED : EDITED + 1] = tile.contents
                if tile.key[0] > 0:
                    self._judged_for = None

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
        edited = self._edited_octants.get(key, 0)
        occupied, was_edited = tile.contents
        tile.contents, self._judged_for = (0, 0), None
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
        self._edit.add(tile)
        self._queue.request(tile, self)

    def _is_ready(self, tile: Tile) -> bool:
        return tile.loaded and not tile.stale and self._selection.masks.item(tile.slot, IN_VIEW) > 0

    def _settle(self, tile: Tile, fade: bool = True) -> None:
        self._unsettled.pop(tile, None)
        split = self._want_children(tile)
        in_view = self._selection.masks.item(tile.slot, IN_VIEW)
        tile.live |= tile.parent is None and tile.loaded
        handed = needed = 0
        for octant, child in list(tile.children.items()):
            bit = 1 << octant
            if not split & bit:
                if child.live and tile.stale & in_view & bit:
                    needed |= bit  # the child stays until this tile has caught up with an edit
                else:
                    self._retire(tile.children.pop(octant))
            elif tile.live and not child.live and self._is_ready(child):
                if self._edited_octants:
                    self._held_back[tile] = None
                else:
                    child.live = True
                    if child.urgent and fade:
                        self._show(tile, tile.shown & ~bit, fade=False)
                    self._settle(child, fade and not child.urgent)
            handed |= bit * child.live
        self._show(tile, in_view & ~handed if tile.live else 0, fade)
        if tile.stale & (needed | tile.shown) and tile.state is State.ACTIVE and not tile.staged:
            self._queue.request(tile, self)

    def _show(self, tile: Tile, octants: int, fade: bool) -> None:
        if octants != tile.shown:
            tile.shown = octants
            if tile.mesh.handle is not None:
                self._display.show(tile.mesh.handle, octants, fade)

    def _install(self, tile: Tile) -> None:
        assert tile.staged is not None
        old, new = tile.mesh, tile.staged
        if old.handle is not None and new.handle is not None:
            self._display.replace(old.handle, new.handle)
        elif old.handle is not None:
            self._display.discard(old.handle)
        elif new.handle is not None and tile.shown:
            self._display.show(new.handle, tile.shown, False)
        self.mesh_bytes -= old.nbytes
        tile.mesh, tile.staged, tile.loaded, tile.stale = new, None, True, 0
        self._touch(tile)

    def _touch(self, tile: Tile) -> None:
        self._unsettled[tile] = None
        if tile.parent and not tile.live:
            self._unsettled[tile.parent] = None

    def _unstage(self, tile: Tile) -> bool:
        if tile.staged is None:
            return False
        self._release(tile.staged)
        tile.staged = None
        del self._staged[tile]
        return True

    def _retire(self, tile: Tile) -> None:
        for child in tile.children.values():
            self._retire(child)
        self._show(tile, 0, fade=True)
        self._queue.withdraw(tile)
        self._unstage(tile)
        self._edit.discard(tile)
        self._unsettled.pop(tile, None)
        self._held_back.pop(tile, None)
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
        self._release(tile.mesh)
        self._leaving.pop(tile, None)
        del self.tiles[tile.key]

    def _release(self, upload: Upload) -> None:
        self.mesh_bytes -= upload.nbytes
        if upload.handle is not None:
            self._display.discard(upload.handle)
