"""An open world as the engine sees it. The public `World` and the game both edit through this."""

import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from engine.content.palette import Palette
from engine.core.boxes import check_inside, check_size
from engine.core.coords import CHUNK, WORLD_HI, WORLD_LO
from engine.core.errors import WorldError
from engine.core.terrain_spec import TerrainSpec
from engine.core.voxel import AIR, materials
from engine.editing.modes import Edit, is_solid
from engine.state.cells import Cells
from engine.state.change import Change
from engine.state.draft import Progress, edits_draft, restoring_draft
from engine.state.history import History, Stroke
from engine.storage.database import Rows
from engine.storage.folder import lock_folder
from engine.storage.store import Store
from engine.terrain.registry import make_generator

MOST_EDIT_VOXELS = 2**30
MOST_UNSAVED_BYTES = 256 << 20


class WorldState:
    """Edits and reads take `lock`, because a generator serves one thread at a time."""

    def __init__(self, folder: Path, read_only: bool = False) -> None:
        self.folder, self.read_only = folder.absolute(), read_only
        self.lock = threading.RLock()
        with ExitStack() as opened:
            self.store = Store(self.folder)
            opened.callback(self.store.close)
            self.terrain = TerrainSpec.from_row(self.store.database.terrain_row(), self.folder)
            self.generator = make_generator(self.terrain)
            if not read_only:  # only now: a world that is refused stays untouched
                opened.callback(lock_folder(self.folder).release)
            self.meta = self.store.database.meta()
            self.palette = Palette(self.meta.get("palette", {}))
            self._history = History(self.store, self.meta.get("history_cursor", 0))
            self._saved_colors = self.palette.count
            self.cells = Cells(self.generator, self.store.encoded)
            self._opened = opened.pop_all()

    def apply(
        self, *edits: Edit, stroke: Stroke | None = None, progress: Progress | None = None
    ) -> Change | None:
        """Make edits as one, whole or not at all. Returns None if they changed nothing."""
        for edit in edits:
            check_size(edit.shape.extent(), MOST_EDIT_VOXELS, "this edit")
            check_inside(*edit.shape.bounds(), "this edit")
        with self.lock:
            self._check_writable()
            draft = edits_draft(self.cells, edits, progress)
            if not draft.encoded_chunks:
                return None
            rows = Rows(draft.encoded_chunks)
            self._history.record(draft.change.before, stroke or Stroke(), rows)
            return self._commit(draft.change, rows)

    def undo(self, progress: Progress | None = None) -> Change | None:
        return self._swap_step(-1, progress)

    def redo(self, progress: Progress | None = None) -> Change | None:
        return self._swap_step(+1, progress)

    def _swap_step(self, direction: int, progress: Progress | None) -> Change | None:
        """Undo (−1) or redo (+1) a step. Returns None if there is none."""
        with self.lock:
            self._check_writable()
            encoded_chunks = self._history.peek(direction)
            if encoded_chunks is None:
                return None
            draft = restoring_draft(self.cells, encoded_chunks, progress)
            rows = Rows(draft.encoded_chunks)
            self._history.swap(direction, draft.change.before, rows)
            return self._commit(draft.change, rows)

    def remember(self, name: str, value: Any) -> None:
        """Save a small value, such as the player's place, with the next transaction."""
        if self.meta.get(name) != value and not self.read_only:
            self.meta[name] = value
            self.store.put(Rows(meta={name: value}))

    def surface(self, x: int, z: int) -> int:
        """The first air above the topmost solid voxel of a column, or 0 if it has none."""
        (chunk_x, i), (chunk_z, k) = divmod(x, CHUNK), divmod(z, CHUNK)
        with self.lock:
            edited = self.store.column(chunk_x, chunk_z)
            ceiling = self.generator.ceiling(0, chunk_x, chunk_z)
            above = sorted((y for y in edited if y >= ceiling), reverse=True)
            for y in (*above, *range(ceiling - 1, WORLD_LO[1] // CHUNK - 1, -1)):
                solid = is_solid(self.cells.chunk((0, chunk_x, y, chunk_z))[i, :, k])
                if solid.any():
                    return self._first_air(x, y * CHUNK + int(solid.nonzero()[0][-1]), z)
        return 0

    def _first_air(self, x: int, y: int, z: int) -> int:
        while y < WORLD_HI[1]:
            air = materials(self.cells.box((x, y, z), (x + 1, y + CHUNK, z + 1))).ravel() == AIR
            if air.any():
                return y + int(air.argmax())
            y += CHUNK
        return WORLD_HI[1]

    def close(self) -> None:
        """Let go of the world without saving more. Call `store.flush` first."""
        with self.lock:
            self.store.close()  # before the lock goes, so that no write outlives it
            self._opened.close()

    def _check_writable(self) -> None:
        if self.read_only:
            raise WorldError(f"{self.folder} is open for reading only")
        if self.store.unsaved_bytes() > MOST_UNSAVED_BYTES:
            self.store.flush()  # raises, and so pauses editing, for as long as saving fails

    def _commit(self, change: Change, rows: Rows) -> Change:
        if self.palette.count != self._saved_colors:
            self._saved_colors = self.palette.count
            rows.meta["palette"] = self.palette.saved()
        change.revision = self.store.put(rows)
        return change
