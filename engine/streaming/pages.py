"""Keeps the voxels around editors in memory, for code that cannot wait: collision and picking."""

import itertools
import math
from collections import OrderedDict
from collections.abc import Callable, Iterator

from engine.core.coords import PAGE, VOXELS_PER_M, Int3, Key, chunks_in, page_of
from engine.core.voxel import Array, is_uniform
from engine.jobs.lifecycle import State
from engine.jobs.messages import PageJob, PageResult, page_box
from engine.jobs.queue import JobQueue
from engine.state.change import Change
from engine.storage.store import Store
from engine.streaming.budgets import Budgets
from engine.streaming.page import Page
from engine.streaming.presence import Presence


def core_boxes(presence: Presence) -> set[tuple[range, range, range]]:
    """The pages of a presence's core range, as boxes strung along its heading."""
    reach = presence.core_m * VOXELS_PER_M
    steps = math.ceil(math.hypot(*presence.heading) / PAGE)
    boxes = set()
    for step in range(max(steps, 1)):
        spans = []
        for start, travel in zip(presence.position, presence.heading, strict=True):
            a = start + travel * step / max(steps, 1)
            low, high = sorted((a, a + travel / max(steps, 1)))
            spans.append(range(int((low - reach) // PAGE), int((high + reach) // PAGE) + 1))
        boxes.add((spans[0], spans[1], spans[2]))
    return boxes


class Pages:
    def __init__(
        self, store: Store, queue: JobQueue, budgets: Budgets, clock: Callable[[], float]
    ) -> None:
        self._store, self._queue, self._clock = store, queue, clock
        self._budgets = budgets
        self.pages: dict[Int3, Page] = {}
        self.nbytes = 0
        self._boxes: set[tuple[range, range, range]] = set()
        self._wanted: set[Int3] = set()
        self._arrays: OrderedDict[Key, Page] = OrderedDict()  # the least recently used first
        self._idle: dict[Page, None] = {}  # these three in the order they were let go
        self._compressed: dict[Page, None] = {}
        self._saving: dict[Page, None] = {}

    @property
    def loaded_chunks(self) -> int:
        """How many chunks are held as real arrays."""
        return len(self._arrays)

    def chunk(self, key: Key) -> Array | None:
        """A level-0 chunk's voxels, or None if it is not loaded. It never waits."""
        page = self.pages.get(page_of(key))
        if page is None or not page.loaded or page.state is not State.ACTIVE:
            return None
        if key in self._arrays:
            self._arrays.move_to_end(key)
        elif key not in page.arrays and not is_uniform(page.extract(key)):
            self._arrays[key] = page
            self._trim_arrays()
        return page.arrays[key]

    def has_core(self, presence: Presence) -> bool:
        keys = (key for box in core_boxes(presence) for key in itertools.product(*box))
        return all(key in self.pages and self.pages[key].loaded for key in keys)

    def notify(self, change: Change) -> None:
        for key, encoded in change.after.items():
            if page := self.pages.get(page_of(key)):
                self._infuse(page, {key: encoded})
                page.changed = page.unsaved_changes(self._store.saved_revision) | change.kinds[key]
                page.changed_at = change.revision
        self._trim_encoded()

    def select(self, editors: list[Presence]) -> None:
        boxes = {box for editor in editors for box in core_boxes(editor)}
        if boxes == self._boxes:
            return
        wanted = {key for box in boxes for key in itertools.product(*box)}
        for key in self._wanted - wanted:
            self._let_go(self.pages[key])
        for key in wanted - self._wanted:
            self._want(key, editors)
        self._boxes, self._wanted = boxes, wanted

    def unpack_ahead(self, editors: list[Presence]) -> Iterator[None]:
        """A fast body enters many chunks at once. This spreads their cost over earlier frames."""
        for box in [editor.soon for editor in editors if editor.soon]:
            for key in chunks_in(*box):
                held = key in self._arrays
                self.chunk(key)
                if not held and key in self._arrays:
                    yield

    def settle(self) -> Iterator[None]:
        """Compress, save and drop the pages whose time has come, pausing after each."""
        self._trim_arrays()
        self._trim_encoded()
        due = self._clock() - self._budgets.compress_after_s
        while self._idle and (page := next(iter(self._idle))).last_wanted <= due:
            self._compress(page)
            yield
        due -= self._budgets.drop_after_s
        while self._compressed and (page := next(iter(self._compressed))).last_wanted <= due:
            del self._compressed[page]
            if page.unsaved_changes(self._store.saved_revision):
                page.move(State.SAVING)
                self._saving[page] = None
                self._store.save_soon()
            else:
                self._drop(page)
            yield
        for page in [p for p in self._saving if not p.unsaved_changes(self._store.saved_revision)]:
            self._drop(page)

    def job_for(self, page: Page) -> PageJob:
        return PageJob(page.key, *self._store.unsaved(0, *page_box(page.key)))

    def take(self, page: Page, result: PageResult) -> bool:
        # What the page already holds came from edits, which are at least as new as this.
        self._infuse(
            page,
            {
                k: encoded
                for k, encoded in result.encoded_chunks.items()
                if k not in page.encoded_chunks
            },
        )
        page.loaded = True
        page.move(State.ACTIVE)
        self._trim_encoded()
        return True

    def give_up(self, page: Page) -> None:
        """It stays unloaded, and so blocks the body, until it is wanted afresh."""

    def _want(self, key: Int3, editors: list[Presence]) -> None:
        page = self.pages.get(key)
        if page is None:
            page = self.pages[key] = Page(key, self._store.revision, needed_within_sq=math.inf)
        elif page.state is not State.ACTIVE:
            page.move(State.ACTIVE)
        middle = [(n + 0.5) * PAGE for n in key]
        page.distance_sq = min(math.dist(middle, editor.position) for editor in editors) ** 2
        page.locked = True
        if not page.loaded:
            self._queue.request(page, self)
        for waiting in (self._idle, self._compressed, self._saving):
            waiting.pop(page, None)

    def _let_go(self, page: Page) -> None:
        page.locked, page.last_wanted = False, self._clock()
        if page.loaded:
            self._idle[page] = None
        else:
            self._drop(page)

    def _infuse(self, page: Page, encoded_chunks: dict[Key, bytes]) -> None:
        for key in encoded_chunks.keys() & page.arrays.keys():
            self._arrays.pop(key, None)
        self.nbytes -= page.nbytes
        page.infuse(encoded_chunks)
        self.nbytes += page.nbytes

    def _trim_arrays(self) -> None:
        while len(self._arrays) > self._budgets.loaded_chunks:
            key, page = self._arrays.popitem(last=False)
            del page.arrays[key]

    def _trim_encoded(self) -> None:
        """Drop pages early to stay in budget. The store keeps their unsaved edits regardless."""
        while self.nbytes > self._budgets.page_mb << 20:
            page = next(itertools.chain(self._saving, self._compressed, self._idle), None)
            page = page or max(self.pages.values(), key=lambda p: (p.nbytes > 0, p.distance_sq))
            self._drop(page)

    def _compress(self, page: Page) -> None:
        for key in page.arrays:
            self._arrays.pop(key, None)
        page.arrays.clear()
        self._idle.pop(page, None)
        page.move(State.PENDING_UNLOAD)
        self._compressed[page] = None

    def _drop(self, page: Page) -> None:
        if page.state is State.ACTIVE:
            self._compress(page)
        self._queue.withdraw(page)
        if page.state is not State.UNLOADED:
            page.move(State.UNLOADED)
        self._compressed.pop(page, None)
        self._saving.pop(page, None)
        self.nbytes -= page.nbytes
        page.encoded_chunks, page.nbytes, page.loaded = {}, 0, False
        if not page.locked:
            del self.pages[page.key]
