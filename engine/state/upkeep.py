"""The thread behind the writer: it reduces the coarse levels, and hands batches to the store."""

import threading

from engine.content.palette import Palette
from engine.content.table import block_table
from engine.core.errors import WorldError
from engine.state.coarse import CoarseLevels
from engine.state.feed import Feed
from engine.state.history import History
from engine.storage.database import Rows
from engine.storage.store import Store

BATCH_DELAY_S = 0.08  # changes gather for this long, unless somebody is waiting to see them
_RETRY_S = 0.5


class Upkeep:
    """A batch is one revision of everything: voxels, coarse levels, undo, motion and colors."""

    def __init__(
        self,
        coarse: CoarseLevels,
        coarse_feed: Feed,
        history: History,
        store: Store,
        palette: Palette,
        saved_blocks: object,
    ) -> None:
        self.failure: WorldError | None = None  # why the last batch could not be made
        self._coarse, self._history, self._store, self._palette = coarse, history, store, palette
        self._batches = coarse_feed.subscribe()
        self._saved_colors, self._saved_blocks = palette.count, saved_blocks
        self._lock = threading.Lock()
        self._changed, self._hurry = threading.Event(), threading.Event()
        self._closing = False
        self._thread = threading.Thread(target=self._run, name="upkeep", daemon=True)
        self._thread.start()

    def wake(self, hurry: bool = False) -> None:
        """Call after publishing a change."""
        if hurry:
            self._hurry.set()
        if not self._changed.is_set():
            self._changed.set()

    def catch_up(self) -> None:
        """Do on the calling thread whatever is still to do, or raise WorldError."""
        with self._lock:
            try:
                self._make_batch()
            except Exception as error:  # out of memory, say: the changes stay in the feed
                why = error if isinstance(error, WorldError) else repr(error)
                self.failure = WorldError(f"cannot prepare the edits for saving: {why}")
                raise self.failure from error
            self.failure = None

    def close(self) -> None:
        self._closing = True
        self.wake(hurry=True)
        self._thread.join()

    def _make_batch(self) -> None:
        self._coarse.catch_up(until=self._history.stage())
        if batches := self._batches.pending():
            rows, colors = Rows(revision=batches[-1].revision), self._palette.count
            for batch in batches:
                rows.chunks.update(batch.voxel_chunks)
                rows.chunks.update(batch.after)
                rows.motion.update(batch.motion)
            if colors != self._saved_colors:
                rows.meta["palette"] = self._palette.saved()
            blocks = block_table().names_to_save(self._saved_blocks)
            if blocks != self._saved_blocks:
                rows.meta["blocks"] = blocks
            self._history.hand_over(rows)
            self._saved_colors, self._saved_blocks = colors, blocks
            self._batches.skip_to(rows.revision)

    def _run(self) -> None:
        while self._changed.wait() and not self._closing:
            self._hurry.wait(_RETRY_S if self.failure else BATCH_DELAY_S)
            self._changed.clear()
            self._hurry.clear()
            if self._closing:
                return
            try:
                self.catch_up()
            except WorldError:
                self._changed.set()
