"""The tree of meshed tiles. Everything that decides what becomes of a tile is in this file.

Every point in view is drawn by exactly one tile. A tile draws an octant until the child that covers
it is loaded, and takes it back before that child goes, so there is never a gap.

Meshes are made from a snapshot of the world, which the tree advances once a frame. Each change that
the snapshot passes makes some octants *stale*. A job takes its chunks and its version from that
same snapshot, so a mesh has exactly the changes that were passed before it began, however late they
were published. Any finished mesh is newer than the one on screen, so it is shown, and its tile is
queued again if it has gone stale meanwhile. That keeps the picture changing under any stream of
changes.

A player's edit must appear whole. Its tiles form a *swap*: their new meshes are staged, and then
installed in one frame. Until then the snapshot passes no other such edit, so no mesh can show a
part of one. Edits that pile up meanwhile become the next swap together.

A mesh that does not fit the budget is dropped, and its tile *starves*. The detail falls until there
is room for it or it is no longer wanted. If there can never be room, its parent draws its space.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from engine.core.coords import CHUNK, TILE, TileKey, child_tile, octant_of
from engine.jobs.lifecycle import Resource, State, Tier
from engine.jobs.messages import TileJob, TileResult, tile_neighbourhood
from engine.jobs.queue import JobQueue
from engine.meshing.registry import SURFACES
from engine.state.change import Change
from engine.state.snapshot import MovingSnapshot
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
from engine.streaming.uploads import DetailScale, Upload, Uploads

FADE_S = 0.35  # how long a tile takes to hand an octant over
_RECENT_S = 1.0  # a tile that never stops changing may take over with a mesh up to this old
_REORDER_S = 0.2
_TILES_A_STEP = 3  # eight children, with their own, would overrun a frame's budget
_OCTANTS_OF = [[n for n in range(8) if (mask >> n) & 1] for mask in range(256)]


@dataclass(eq=False, slots=True)
class Tile(Resource):
    """2 × 2 × 2 chunks of one level, its octants, which are meshed and uploaded together."""

    parent: "Tile | None" = None
    children: "dict[int, Tile]" = field(default_factory=dict)  # by octant
    slot: int = -1  # its row in the selection; −1 once it is no longer wanted
    live: bool = False  # its parent has handed its space over
    mesh: Upload = field(default_factory=Upload)
    meshed_at: float = 0.0  # when that was installed
    edit_version: int = 0  # of the last swap that changed it
    in_swap: bool = False
    remesh_all: bool = True  # True forces all eight octants to be remeshed, not just the stale ones
    # Its latest job was given old chunks in place of those changed up to this revision. A later
    # edit can reach the job through the database, and then the job is `redone`, once.
    shielded_revision: int = 0
    redone: bool = False
    # The rest are masks of octants.
    shown: int = 0
    stale: int = 0  # those that have changed since `mesh` was begun
    changed_since_job: int = 0  # and since its latest job was
    occupied: int = 0  # where this or a finer level may have something to draw
    edited: int = 0
    too_heavy: int = 0  # whose child's mesh can never fit

    @property
    def tier(self) -> Tier:
        if self.in_swap:
            return Tier.EDIT
        return Tier.REFRESH if self.stale & self.shown else self.load_tier


@dataclass
class _Swap:
    version: int
    builds: bool  # False if it is all landscaping
    octants: dict[TileKey, int] = field(default_factory=dict)  # that it changes, loaded or not
    tiles: set[Tile] = field(default_factory=set)  # that it waits for
    staged: dict[Tile, Upload] = field(default_factory=dict)


class LodTree:
    def __init__(
        self,
        snapshot: MovingSnapshot,
        queue: JobQueue,
        uploads: Uploads,
        clock: Callable[[], float],
    ) -> None:
        self._snapshot, self._queue, self._clock = snapshot, queue, clock
        self.uploads, self.scale = uploads, DetailScale()
        self.tiles: dict[TileKey, Tile] = {}
        self._selection = Selection()
        self._by_slot: dict[int, Tile] = {}
        self._roots: dict[TileKey, Tile] = {}
        self._viewers: list[Presence] = []
        self._situation: object = None  # what the tree depends on, of the viewers
        self._selected_for: object = None
        self._ordered_for: object = None
        self._ordered_at = 0.0
        self._unsettled: dict[Tile, None] = {}
        self._unselected: dict[Tile, None] = {}  # loaded, but what of them is in view is not known
        self._leaving: dict[Tile, None] = {}  # fading out, the oldest first
        self._starved: dict[Tile, int] = {}  # and the bytes of each one's mesh
        self._swap: _Swap | None = None
        self._surface = TileJob().surface

    @property
    def swapping(self) -> bool:
        """Whether an edit's meshes are being gathered."""
        return self._swap is not None

    @property
    def swap_progress(self) -> float:
        tiles = self._swap.tiles if self._swap else set()
        return 1 - len(tiles & self._queue.owners.keys()) / len(tiles) if tiles else 0.0

    @property
    def settled(self) -> bool:
        """Whether every result so far has been acted on."""
        return not self._unsettled and self._selected_for is not None

    @property
    def starving(self) -> bool:
        return bool(self._starved)

    def follow_changes(self) -> None:
        changes = self._snapshot.advance(past_atomic=self._swap is None)
        if edits := [change for change in changes if change.atomic]:
            builds = not all(change.landscaping for change in edits)
            self._swap = _Swap(self._snapshot.version, builds)
        for change in changes:
            self._mark_stale(change)

    def set_surface(self, surface: str) -> None:
        """Choose one of the meshers' SURFACES. Each tile keeps its mesh until it has a new one."""
        if surface == self._surface:
            return
        before, self._surface = SURFACES[self._surface], surface
        for tile in list(self.tiles.values()):
            if (tile.key[0] >= before) != (tile.key[0] >= SURFACES[surface]):
                tile.stale = tile.changed_since_job = 0xFF
                self._request_if_needed(tile)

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
            for slot in self._selection.select_lod(viewers, self.scale.value):
                self._touch(tile := self._by_slot[slot])
                if self._swapped_octants(tile.key):  # reach the edit's finest level in one go
                    self._want_children(tile)
        while self._unselected:
            self._touch(self._unselected.popitem()[0])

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
        """Forget the tiles that have faded out, pausing after each. Then see to memory."""
        now = self._clock()
        while self._leaving and (tile := next(iter(self._leaving))).last_wanted + FADE_S < now:
            self._forget(tile)
            yield
        if self._starved:
            self._feed_the_starved()
        elif not self._queue.owners:
            share_used = self.uploads.nbytes / self.uploads.most_bytes
            if self.scale.raise_if_safe(self._viewers, share_used, now):
                self._selected_for = None

    def finish_swap(self) -> None:
        """Install an edit's meshes, all in this frame, if it has every one."""
        swap = self._swap
        if swap is None or self._selected_for is None:  # a new result may call for finer tiles
            return
        if any(tile in self._queue.owners for tile in swap.tiles):
            return
        self._swap, before = None, self.uploads.nbytes
        self._install_staged(swap)
        for tile in sorted(swap.tiles, key=lambda tile: tile.key, reverse=True):  # coarsest first
            for each in (tile.parent, tile):
                if each and each.slot >= 0:
                    self._settle(each)
        for tile in swap.tiles:
            tile.in_swap = False
            if tile in self._queue.owners:  # it is stale again, but no longer urgent
                self._queue.request(tile, self)
        if self.uploads.nbytes < before / 2:
            self.scale.note_relief()

    def job_for(self, tile: Tile) -> TileJob:
        unsaved = self._snapshot.unsaved(tile.key[0], *tile_neighbourhood(tile.key))
        stale, tile.changed_since_job = 0xFF if tile.remesh_all else tile.stale, 0
        tile.shielded_revision = self._snapshot.shielded_revision
        version, since = self._snapshot.version, tile.mesh.version
        return TileJob(tile.key, version, unsaved, stale, since, self._surface)

    def take(self, tile: Tile, result: TileResult) -> None:
        swap, nbytes = self._swap, result.mesh.nbytes
        # An edit that was made and committed while the job waited for a worker has got into it
        # through the database. The next job is shielded from that. One more try is all it gets.
        saw = tile.key, tile.shielded_revision, result.saved_revision
        tile.redone = not tile.redone and self._snapshot.awaits_edit(*saw)
        if tile.redone:
            tile.remesh_all = True
            self._request(tile)
            return
        if swap and not self.uploads.fits(nbytes):
            self._install_staged(swap)  # no room for two versions of the edit: show it in parts
            swap = None
        if not self.uploads.fits(nbytes - tile.mesh.nbytes):
            tile.move(State.ACTIVE if tile.loaded else State.UNLOADED)
            self._starved[tile] = nbytes
            return
        tile.move(State.ACTIVE)
        upload = self.uploads.upload(tile.key, result.mesh, result.revision)
        newer = tile.changed_since_job
        occupied, edited = newer & tile.occupied, newer & tile.edited
        self._set_contents(tile, result.occupied | occupied, result.edited | edited)
        if swap and tile.loaded and tile.in_swap and upload.version >= swap.version:
            swap.staged[tile] = upload
            return
        self._install(tile, upload)
        if tile.stale and (tile.stale & tile.shown or tile.edit_version > upload.version):
            self._request(tile)

    def give_up(self, tile: Tile) -> None:
        """A tile that cannot be made leaves its space to its parent, or keeps its old mesh."""
        tile.stale, tile.remesh_all = 0, True
        self._touch(tile)

    def _mark_stale(self, change: Change) -> None:
        changed = dict.fromkeys(self.tiles, 0xFF) if change.everywhere else change.tiles
        swap = self._swap if change.atomic else None
        if swap:
            earlier = {key: swap.octants[key] for key in swap.octants.keys() & changed.keys()}
            swap.octants |= changed
            swap.octants |= {key: octants | changed[key] for key, octants in earlier.items()}
        for key in changed.keys() & self.tiles.keys():
            tile, octants = self.tiles[key], changed[key]
            tile.stale, tile.failures = tile.stale | octants, 0
            tile.changed_since_job |= octants
            if swap:
                tile.edit_version = swap.version
                if tile.too_heavy & octants and tile.slot >= 0:  # it may fit now
                    tile.too_heavy &= ~octants
                    self._touch(tile)
            if not change.everywhere:
                built = 0 if change.landscaping else octants
                self._set_contents(tile, tile.occupied | octants, tile.edited | built)
            self._request_if_needed(tile)

    def _request_if_needed(self, tile: Tile) -> None:
        """A hidden octant of a live tile is left stale until it has to be shown."""
        if tile.slot >= 0 and (
            tile.stale & tile.shown or not tile.live or tile in self._queue.owners
        ):
            self._request(tile)

    def _swapped_octants(self, key: TileKey) -> int:
        return self._swap.octants.get(key, 0) if self._swap else 0

    def _request(self, tile: Tile) -> None:
        """Have it meshed as the world now is, unless it waits for memory or for its swap."""
        swap = self._swap
        if tile in self._starved or (swap and tile in swap.staged):
            return
        if swap and tile.key in swap.octants:
            tile.in_swap = True
            swap.tiles.add(tile)
        self._queue.request(tile, self)

    def _install(self, tile: Tile, upload: Upload) -> None:
        self.uploads.replace(tile.mesh, upload, tile.shown)
        tile.mesh, tile.meshed_at = upload, self._clock()
        tile.loaded, tile.remesh_all = True, False
        tile.stale = tile.changed_since_job
        self._touch(tile)

    def _install_staged(self, swap: _Swap) -> None:
        while swap.staged:
            self._install(*swap.staged.popitem())

    def _feed_the_starved(self) -> None:
        promised = 0
        for tile in sorted(self._starved, key=Resource.priority):
            if self.uploads.fits(needed := promised + self._starved[tile] - tile.mesh.nbytes):
                promised = needed
                del self._starved[tile]
                self._request(tile)
            elif self._starved[tile] > self.uploads.most_bytes / 2:
                self._leave_to_parent(tile)
        if not self._starved or self._unsettled or self._leaving or self._selected_for is None:
            return  # room may be on its way already
        if self.scale.lower(self._viewers, self._clock()):
            self._selected_for = None
        else:
            self._leave_to_parent(min(self._starved, key=lambda tile: tile.key[0]))

    def _leave_to_parent(self, tile: Tile) -> None:
        del self._starved[tile]
        self.give_up(tile)
        if tile.parent:
            tile.parent.too_heavy |= 1 << octant_of(tile.key)
            self._touch(tile.parent)

    def _reorder(self) -> None:
        self._ordered_for, self._ordered_at = self._situation, self._clock()
        for resource in self._queue.owners:
            if type(resource) is Tile:
                resource.distance_sq = self._selection.distance_sq.item(resource.slot)
        self._queue.reorder()

    def _set_contents(self, tile: Tile, occupied: int, edited: int) -> None:
        if (tile.occupied, tile.edited) != (occupied, edited):
            tile.occupied, tile.edited = occupied, edited
            if tile.slot >= 0:
                self._selection.masks[tile.slot, OCCUPIED : EDITED + 1] = occupied, edited
                if tile.key[0] > 0:
                    self._selected_for = None

    def _choose_roots(self, viewers: list[Presence]) -> None:
        kept = {key for viewer in viewers for key in roots_near(viewer, UNLOAD_FACTOR)}
        for key in self._roots.keys() - kept:
            self._retire(self._roots.pop(key))
        for key in {key for viewer in viewers for key in roots_near(viewer)} - self._roots.keys():
            self._roots[key] = self._want(key, None)

    def _want(self, key: TileKey, parent: Tile | None) -> Tile:
        tile, swapped = self.tiles.get(key), self._swapped_octants(key)
        if tile is None:
            tile = self.tiles[key] = Tile(key, self._snapshot.version)
            tile.needed_within_sq = float(TILE << key[0]) ** 2
        else:  # it was fading out
            del self._leaving[tile]
            tile.move(State.ACTIVE)
            self._unselected[tile] = None
        tile.parent, tile.slot = parent, self._selection.add(key)
        tile.distance_sq = distance_sq_to(key, self._viewers)
        self._by_slot[tile.slot], self._selected_for = tile, None
        tile.occupied |= swapped
        tile.edited |= swapped if self._swap and self._swap.builds else 0
        self._selection.masks[tile.slot, OCCUPIED : EDITED + 1] = tile.occupied, tile.edited
        if tile.stale or not tile.loaded:
            self._request(tile)
        return tile

    def _want_children(self, tile: Tile) -> int:
        split = self._selection.masks.item(tile.slot, SPLIT) & ~tile.too_heavy
        for octant in _OCTANTS_OF[split]:
            if octant not in tile.children:
                tile.children[octant] = self._want(child_tile(tile.key, octant), tile)
        return split

    def _can_show(self, tile: Tile, octants: int) -> bool:
        """Whether a tile's mesh may start to be drawn in some octants."""
        if self._swap and self._swap.octants.get(tile.key, 0) & octants:
            return False  # with or without the edit, it would disagree with its neighbours
        if not tile.stale & octants:
            return True
        return tile.mesh.version >= tile.edit_version and self._clock() < tile.meshed_at + _RECENT_S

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
            if not split & bit:
                if child.live and in_view & bit and not self._can_show(tile, bit):
                    needed |= bit  # the child stays until this tile has caught up
                    continue
            elif child.live or not tile.live or not self._can_take_over(child):
                continue
            if allowance <= 0:
                self._unsettled[tile] = None
            elif split & bit:
                allowance -= 1 + len(child.children)
                self._hand_over(tile, octant, fade, max(allowance, 1))
            else:
                allowance -= 1 + len(child.children)
                self._retire(tile.children.pop(octant))
        handed = sum(1 << octant for octant, child in tile.children.items() if child.live)
        self._show(tile, in_view & ~handed if tile.live else 0, fade)
        if tile.stale & (needed | tile.shown):
            self._request(tile)

    def _can_take_over(self, child: Tile) -> bool:
        if not child.loaded or child in self._unselected:
            return False
        if self._can_show(child, 0xFF):
            return True
        if child.stale:
            self._request(child)
        return False

    def _hand_over(self, tile: Tile, octant: int, fade: bool, allowance: float) -> None:
        child = tile.children[octant]
        child.live = True
        if child.in_swap and fade:  # an edit appears at once
            self._show(tile, tile.shown & ~(1 << octant), fade=False)
        self._settle(child, fade and not child.in_swap, allowance)

    def _show(self, tile: Tile, octants: int, fade: bool) -> None:
        if octants != tile.shown:
            tile.shown = octants
            self.uploads.show(tile.mesh, octants, fade)

    def _touch(self, tile: Tile) -> None:
        self._unsettled[tile] = None
        if tile.parent and not tile.live:
            self._unsettled[tile.parent] = None

    def _retire(self, tile: Tile) -> None:
        for child in tile.children.values():
            self._retire(child)
        self._show(tile, 0, fade=True)
        self._queue.withdraw(tile)
        if self._swap:
            self._swap.tiles.discard(tile)
            self.uploads.release(self._swap.staged.pop(tile, Upload()))
        self._unsettled.pop(tile, None)
        self._unselected.pop(tile, None)
        self._starved.pop(tile, None)
        self._selection.remove(tile.slot)
        del self._by_slot[tile.slot]
        tile.children, tile.parent, tile.slot, tile.live, tile.in_swap = {}, None, -1, False, False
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
