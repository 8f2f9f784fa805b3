"""An open world, and its one writer. The public `World` and the game both edit through this.

A write is worked out as a draft, and then published as one change on `feed`. That is all that it
waits for. The chunk map, the history, the coarse levels, the store and the streaming manager each
follow the feed at their own pace.

Every write ends in `_publish`, and they differ in what they do to the undo history:

- `apply`, `landscape`, `set_in_motion` and `revert` make a new step.
- `simulated` and `write` join the newest step.
- `undo` and `redo` move between steps, and `put_salvaged` is in none.
"""

import math
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

from engine.content.palette import Palette
from engine.content.table import block_table
from engine.core.boxes import check_inside, check_size
from engine.core.coords import CHUNK, WORLD_HI, WORLD_LO, Int3, Key, chunk_origin, in_world
from engine.core.errors import WorldError
from engine.core.files import clear_abandoned_work
from engine.core.progress import Progress, no_progress
from engine.core.voxel import AIR, CHUNK_SHAPE, Array, materials
from engine.editing.modes import Edit, is_solid
from engine.state.cells import Cells
from engine.state.change import WHOLE_CHUNK, Cause, Change, Label, Stroke
from engine.state.chunks import ChunkMap
from engine.state.coarse import CoarseLevels
from engine.state.doors import Doors, is_door_row
from engine.state.draft import Changes, Draft, compared
from engine.state.feed import Feed
from engine.state.history import History
from engine.state.pristine import Pristine
from engine.state.snapshot import MovingSnapshot, Snapshot
from engine.state.summariser import Summariser
from engine.state.upkeep import Upkeep
from engine.state.visiting import CommitWatcher
from engine.storage.backup import copy_database
from engine.storage.chunk import Chunk
from engine.storage.database import Rows
from engine.storage.folder import lock_folder, open_database
from engine.storage.migrations import migrate
from engine.storage.records import Motion, Step
from engine.storage.store import Store
from engine.terrain.generator import Generator

MOST_EDIT_VOXELS = 2**30
MOST_UNSAVED_BYTES = 256 << 20
# Past this many chunks that the coarse levels have not seen, the writer helps them catch up. That
# bounds the memory of the feed, and how long a change can wait to be saved.
_MOST_BACKLOG = 2048


class WorldState:
    """Whoever holds `lock` is the writer. Hold it too to read several chunks as of one moment."""

    def __init__(
        self, folder: Path, read_only: bool = False, upgrading: Progress = no_progress
    ) -> None:
        """`upgrading` is called only for a world in an older format, on this thread."""
        self.folder, self.read_only = folder.absolute(), read_only
        self.lock = threading.RLock()
        self.closed = self._following = False
        with ExitStack() as opened:
            self.database = database = open_database(self.folder, read_only)
            opened.callback(database.close)
            self.terrain = database.terrain()
            self.pristine = Pristine(self.terrain)
            if not read_only:  # only now: a world that is refused stays untouched
                opened.callback(lock_folder(self.folder).release)
                clear_abandoned_work(self.folder)
            with database.reading():
                self.meta, revision = database.meta(), database.revision()
                rows = database.motion()
                step_sizes = {} if read_only else database.history_sizes()
            self.doors = Doors(rows)
            # What physics has in motion, as saved rows by name: see engine/physics/rows.py.
            self.motion = {name: row for name, row in rows.items() if not is_door_row(name)}
            self.palette = Palette(self.meta.get("palette", {}))
            self.feed, self.coarse_feed = Feed(revision), Feed(revision)
            self.chunks = ChunkMap(database, () if read_only else (self.feed, self.coarse_feed))
            self.cells = Cells(self.pristine, self.chunks.read)
            self.coarse = CoarseLevels(self.feed, self.coarse_feed, self.chunks, self.pristine)
            self.store = opened.enter_context(closing(Store(database, self.chunks.mark_saved)))
            self.history = History(self.feed, self.store, step_sizes, self.meta)
            self.backup_of_old_format = (
                None if read_only else migrate(database, Summariser(self.pristine), upgrading)
            )
            self.upkeep: Upkeep | None = None
            if not read_only:
                followers = self.coarse, self.coarse_feed, self.history, self.store
                self.upkeep = Upkeep(*followers, self.palette, self.meta.get("blocks"))
                opened.callback(self.upkeep.close)
            # Physics sets these two. Each is given a draft before it is published, may add to it,
            # and returns the rows of motion that it changes.
            self.after_edits: Callable[[Sequence[Edit], Changes], Motion] = lambda *_: {}
            self.after_landscaping: Callable[[Changes], Motion] = lambda _: {}
            self.edited_at = 0  # the revision of the last edit, undo or redo
            self._chunks_written = 0  # the backlog is this, less `coarse.chunks_seen`
            self._opened = opened.pop_all()

    @property
    def generator(self) -> Generator:
        return self.pristine.generator

    @property
    def foreign_blocks(self) -> dict[int, str]:
        """The names, by id, of blocks that we lack and another Smidgen has offered this world."""
        return block_table().foreign(self.meta.get("blocks"))

    @property
    def known_revision(self) -> float:
        """The newest revision whose colors are in the palette. A visitor can draw no later one."""
        return self.coarse_feed.revision if self._following else math.inf

    @property
    def failure(self) -> WorldError | None:
        """Why changes are not reaching the disk, if they are not."""
        return self.store.failure or (self.upkeep.failure if self.upkeep else None)

    def apply(
        self,
        *edits: Edit,
        stroke: Stroke | None = None,
        label: Label | None = None,
        progress: Progress = no_progress,
    ) -> Change | None:
        """Make edits as one undo step, whole or not at all. None if they changed nothing."""
        for edit in edits:
            check_size(edit.shape.extent(), MOST_EDIT_VOXELS, "this edit")
            check_inside(*edit.shape.bounds(), "this edit")
        with self.lock:
            palette = self.palette.for_trial(
                name for edit in edits for name in edit.colors.values()
            )
            chunks = self.draft(progress).of_edits([edit.in_palette(palette) for edit in edits])
            doors = self._doors_after(edits, chunks)
            if not (chunks or doors):
                return None
            motion = self.after_edits(edits, chunks) | doors
            progress(1.0)  # the last chance to call it off
            if palette is not self.palette:
                self.palette.extend(palette.saved())
            return self._publish(Cause.EDIT, chunks, motion, stroke, label)

    def landscape(
        self, chunks: Changes, wet: Changes, stroke: Stroke | None, label: Label | None
    ) -> Change:
        """Publish a terrain brush's draft, which makes nothing fall.

        `wet` are those of its chunks where there may be water to disturb.
        """
        with self.lock:
            motion = self.after_landscaping(wet)
            return self._publish(Cause.EDIT, chunks, motion, stroke, label, landscaping=True)

    def draft(self, progress: Progress) -> Draft:
        """Begin to work out one write. Raises WorldError if the world cannot be written to."""
        self._check_writable()
        return Draft(self.chunks, self.pristine, progress)

    def edited_chunks(self, level: int, lo: Int3, hi: Int3) -> set[Key]:
        """The edited chunks in a box of chunks, whether they are saved yet or not."""
        return {*self.chunks.unsaved(level, lo, hi), *self.database.keys(level, lo, hi)}

    def set_in_motion(self, motion: Motion, stroke: Stroke | None, label: Label) -> Change:
        """An edit that changes no voxel, but only rows of motion, as pouring water does."""
        with self.lock:
            self._check_writable()
            return self._publish(Cause.EDIT, {}, motion, stroke, label)

    def write(self, voxels: Mapping[Key, Array]) -> Change | None:
        """Replace whole level-0 chunks, as a change that is `simulated`.

        Each array is contiguous uint32 [32, 32, 32]. It becomes the world's own, and read-only.
        """
        with self.lock:
            chunks = {}
            for key, new in voxels.items():
                if key[0] or new.shape != CHUNK_SHAPE or new.dtype != "<u4":
                    raise ValueError(f"{key} is not given the voxels of one level-0 chunk")
                if not in_world(chunk_origin(key)):
                    raise ValueError(f"the chunk {key} is outside the world")
                before = self.chunks.read([key])[key]
                old = self.cells.voxels(key, before)
                if changed := compared(before, old, Chunk(new), new, *WHOLE_CHUNK):
                    chunks[key] = changed
            return self.simulated(chunks, {}) if chunks else None

    def simulated(self, chunks: Changes, motion: Motion, cause: Cause = Cause.SIMULATION) -> Change:
        """Publish what physics has worked out. Undoing the newest step takes this back too.

        It discards the steps that could be redone, so physics must pause after an undo.
        """
        with self.lock:
            self._check_writable()
            change = self._publish(cause, chunks, motion)
            if change.atomic:
                self.hurry(change)
            return change

    def hurry(self, change: Change) -> None:
        """Make a change ready to be drawn now, because the player is waiting to see it."""
        assert self.upkeep
        change.fill_caches()
        self.upkeep.wake(hurry=True)

    @property
    def can_redo(self) -> bool:
        return self.history.can_redo()

    def undo(self, progress: Progress = no_progress) -> Change | None:
        """Returns None if there is no step to undo."""
        with self.lock:
            return self._put_step(Cause.UNDO, self.history.step_to_undo(), progress)

    def redo(self, progress: Progress = no_progress) -> Change | None:
        with self.lock:
            return self._put_step(Cause.REDO, self.history.step_to_redo(), progress)

    def revert(self, step: Step, stroke: Stroke, label: Label, progress: Progress) -> Change:
        """Put back what an undo step holds, but as a new edit, which can itself be undone."""
        with self.lock:
            chunks = self.draft(progress).of_chunks(step.chunks)
            return self._publish(Cause.EDIT, chunks, step.motion, stroke, label, reverts=True)

    def put_salvaged(self, chunks: dict[Key, Chunk]) -> None:
        """Put salvaged chunks back, with no undo step."""
        with self.lock:
            self._put_step(Cause.REPAIR, Step(chunks), no_progress)

    def remember(self, name: str, value: Any) -> None:
        """Save a small value, such as the player's place, with the next transaction."""
        if self.meta.get(name) != value and not self.read_only:
            self.meta[name] = value
            self.store.put(Rows(meta={name: value}))

    def read(self, lo: Int3, hi: Int3, level: int = 0) -> Array:
        """A box of cells as they are now."""
        with self.lock:
            if level:
                self.catch_up()
            return self.cells.box(lo, hi, level)

    def snapshot(self) -> Snapshot:
        """The world as it is now. Reading that does not hold the writer up."""
        with self.lock:
            self.catch_up()
            return Snapshot(self.feed, self.coarse_feed, self.store, self.database)

    def moving_snapshot(self) -> MovingSnapshot:
        with self.lock:
            self.catch_up()
            return MovingSnapshot(self.feed, self.coarse_feed, self.store, self.database)

    def surface(self, x: int, z: int) -> int:
        """The first air above the topmost solid voxel of a column, or 0 if it has none."""
        (chunk_x, i), (chunk_z, k) = divmod(x, CHUNK), divmod(z, CHUNK)
        bottom, top = WORLD_LO[1] // CHUNK, WORLD_HI[1] // CHUNK
        with self.lock:
            ceiling = self.generator.ceiling(0, chunk_x, chunk_z)
            sky = (chunk_x, ceiling, chunk_z), (chunk_x + 1, top + 1, chunk_z + 1)
            edited = self.edited_chunks(0, *sky)
            for y in (
                *sorted((key[2] for key in edited), reverse=True),
                *range(ceiling - 1, bottom - 1, -1),
            ):
                solid = is_solid(self.cells.chunk((0, chunk_x, y, chunk_z))[i, :, k])
                if solid.any():
                    return self._first_air(x, y * CHUNK + int(solid.nonzero()[0][-1]), z)
        return 0

    def follow_commits(self) -> None:
        """Have a read-only world publish on `coarse_feed` what another process saves."""
        watcher = CommitWatcher(self.database, self.coarse_feed, self.palette, self.motion)
        self._opened.callback(watcher.close)
        self._following = True

    def catch_up(self) -> None:
        """Return once the coarse levels are current, and the store has every change."""
        if self.upkeep:
            self.upkeep.catch_up()

    def flush(self) -> None:
        """Return once every change is durable, or raise WorldError and keep them."""
        self.save_pending()
        self.database.check_in_place()

    def save_pending(self) -> None:
        """As `flush`, but a folder that was deleted after the last save is no error."""
        self.catch_up()
        self.store.flush()

    def save_copy(self, target: Path) -> None:
        """Write the world, with the changes that are not saved yet, to a new folder."""
        unsaved = self._unsaved_rows()
        if not self.database.is_in_place:  # then only the open connection still reaches its files
            copy_database(self.database, target, unsaved)
            return
        with closing(open_database(self.folder, read_only=True)) as own:  # it holds up no edit
            copy_database(own, target, unsaved)

    def check_open(self) -> None:
        if self.closed:
            raise WorldError(f"{self.folder} has been closed")

    def close(self) -> None:
        """Let go of the world without saving more. Call `flush` first."""
        with self.lock:
            self.closed = True
            self._opened.close()  # the threads before the folder's lock, so no write outlives it

    def _unsaved_rows(self) -> Rows:
        """All that a copy of the database lacks."""
        with suppress(WorldError):
            self.catch_up()
            return self.store.unsaved_rows()
        # The coarse levels cannot be made. Rescue the voxels, and a repair can rebuild the rest.
        rows = self.store.unsaved_rows()
        deleted: Motion = dict.fromkeys([*self.database.motion(), *rows.motion])
        current = Rows(
            chunks=self.chunks.dirty_voxels(),
            meta={"palette": self.palette.saved()},
            revision=self.feed.revision,
            motion={**deleted, **self.motion, **self.doors.rows},
        )
        rows.update(current)
        return rows

    def _doors_after(self, edits: Sequence[Edit], chunks: Changes) -> Motion:
        def read(keys: Collection[Key]) -> dict[Key, Chunk]:
            return self.chunks.read(keys) | {k: chunks[k].after for k in keys if k in chunks}

        if not (self.doors.rows or any(edit.doors for edit in edits)):
            return {}
        return self.doors.after_edit(edits, chunks, self.cells, Cells(self.pristine, read))

    def _first_air(self, x: int, y: int, z: int) -> int:
        while y < WORLD_HI[1]:
            air = materials(self.cells.box((x, y, z), (x + 1, y + CHUNK, z + 1))).ravel() == AIR
            if air.any():
                return y + int(air.argmax())
            y += CHUNK
        return WORLD_HI[1]

    def _check_writable(self) -> None:
        if self.read_only:
            raise WorldError(f"{self.folder} is open for reading only")
        self.check_open()
        self._bound_backlog()
        if self.store.unsaved_bytes > MOST_UNSAVED_BYTES:
            self.flush()  # raises, and so pauses editing, for as long as saving fails

    def _bound_backlog(self) -> None:
        if self._chunks_written - self.coarse.chunks_seen > _MOST_BACKLOG:
            self.catch_up()

    def _put_step(self, cause: Cause, step: Step | None, progress: Progress) -> Change | None:
        draft = self.draft(progress)  # first, so that a read-only world refuses even with no step
        if step is None:
            return None
        return self._publish(cause, draft.of_chunks(step.chunks), step.motion)

    def _publish(
        self,
        cause: Cause,
        chunks: Changes,
        motion: Motion,
        stroke: Stroke | None = None,
        label: Label | None = None,
        landscaping: bool = False,
        reverts: bool = False,
    ) -> Change:
        assert self.upkeep
        change = Change(self.feed.revision + 1, cause, chunks, stroke, label, landscaping, reverts)
        doors = {name: row for name, row in motion.items() if is_door_row(name)}
        change.set_motion({name: motion[name] for name in motion if name not in doors}, self.motion)
        if doors:
            change.set_motion(doors, self.doors.rows)
            self.doors.reread(doors)
        self.feed.publish(change)
        self.chunks.catch_up()
        self.upkeep.wake()
        if cause not in (Cause.SIMULATION, Cause.HANDOVER):
            self.edited_at = change.revision
            self.history.catch_up()  # which compresses the replaced chunks, and frees their arrays
        self._chunks_written += len(chunks)
        with suppress(WorldError):  # this write is made; the next one will be refused
            self._bound_backlog()
        return change
