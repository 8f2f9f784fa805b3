"""Keeps the voxels around editors in memory, for code that cannot wait: collision and picking.

The voxels themselves are in the world's chunk map. A page says which 4³ of them it must hold.
"""

import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from engine.core.coords import (
    PAGE,
    PAGE_CHUNKS,
    VOXELS_PER_M,
    Int3,
    Key,
    chunks_in,
    page_chunks,
    page_of,
)
from engine.jobs.lifecycle import Resource, State, Tier
from engine.jobs.messages import PageJob, PageResult, page_box
from engine.jobs.queue import JobQueue
from engine.state.world_state import WorldState
from engine.storage.chunk import PRISTINE
from engine.streaming.budgets import Budgets
from engine.streaming.clearance import Clearance
from engine.streaming.presence import Presence

_RETRY_S = 3.0
_UNDERFOOT = 1.5 * PAGE  # from a presence to the middle of a page that it may be in

_PageBox = tuple[range, range, range]


@dataclass(eq=False, slots=True)
class Page(Resource):
    nbytes: int = 0  # of its chunks, encoded
    locked: bool = False  # a presence wants it, so it is neither compressed nor dropped in time
    in_the_way: bool = False  # of a character, who cannot go on without it
    abandoned: bool = False  # it failed to load, or did not fit, so nobody waits for it
    changed_at: int = 0  # the revision; until that is saved, the page is dirty

    @property
    def tier(self) -> Tier:
        return Tier.COLLISION if self.in_the_way else Tier.NEEDED


def core_boxes(presence: Presence) -> set[_PageBox]:
    """The pages of a presence's core range, as boxes. An aim's are strung along its heading."""
    reach, heading = (
        presence.core_m * VOXELS_PER_M,
        (0, 0, 0) if presence.half_size else presence.heading,
    )
    steps = max(math.ceil(math.hypot(*heading) / PAGE), 1)
    boxes = set()
    for step in range(steps if reach else 0):
        spans = []
        for start, travel in zip(presence.position, heading, strict=True):
            a = start + travel * step / steps
            low, high = sorted((a, a + travel / steps))
            spans.append(range(int((low - reach) // PAGE), int((high + reach) // PAGE) + 1))
        boxes.add((spans[0], spans[1], spans[2]))
    return boxes


class Pages:
    def __init__(
        self,
        state: WorldState,
        queue: JobQueue,
        clearance: Clearance,
        budgets: Budgets,
        clock: Callable[[], float],
    ) -> None:
        self._state, self._chunks, self._changes = state, state.chunks, state.feed.subscribe()
        self._queue, self._clearance, self._budgets, self._clock = queue, clearance, budgets, clock
        self._chunks.most_arrays = budgets.loaded_chunks
        self.pages: dict[Int3, Page] = {}
        self.nbytes = 0
        self._selected_for: object = None
        self._wanted: set[Int3] = set()
        self._editors: list[Presence] = []
        self._idle: dict[Page, None] = {}  # these three in the order they were let go
        self._compressed: dict[Page, None] = {}
        self._saving: dict[Page, None] = {}
        self._failed: dict[Page, float] = {}  # and when
        self._uncounted: dict[Page, None] = {}  # changed since their bytes were counted

    def has_core(self, presence: Presence) -> bool:
        keys = (key for box in core_boxes(presence) for key in itertools.product(*box))
        pages = map(self.pages.get, keys)
        return all(page and (page.abandoned or page.state is State.ACTIVE) for page in pages)

    def follow_changes(self) -> None:
        for change in self._changes.take():
            keys: Iterable[Key] = change.chunks
            if len(change.chunks) > len(self.pages) * PAGE_CHUNKS**3:
                keys = [
                    key for page in self.pages for key in page_chunks(page) if key in change.chunks
                ]
            for key in keys:
                if page := self.pages.get(page_of(key)):
                    page.changed_at, self._uncounted[page] = change.revision, None
                    if change.chunks[key].after is PRISTINE:  # a large undo generates nothing
                        self._load_again(page, change.revision)

    def select(self, editors: list[Presence]) -> None:
        self._editors = editors
        boxes = {box for editor in editors for box in core_boxes(editor)}
        ahead = {key for e in editors if e.half_size for key in self._clearance.unknown_pages(e)}
        if (boxes, ahead) == self._selected_for:
            return
        wanted = {key for box in boxes for key in itertools.product(*box)} | ahead
        for key in self._wanted - wanted:
            self._let_go(self.pages[key])
        for key in wanted - self._wanted:
            self._want(key)
        for page in (self.pages[key] for key in ahead if not self.pages[key].in_the_way):
            page.in_the_way = True
            if page in self._queue.owners:
                self._queue.request(page, self)
        for page in (self.pages[key] for key in wanted if self.pages[key].abandoned):
            if not page.failures and self._distance_to(page) < _UNDERFOOT:  # dropped for the budget
                page.abandoned = False
                self._chunks.hold(page.key)
                self._queue.request(page, self)
        self._selected_for, self._wanted = (boxes, ahead), wanted

    def unpack_ahead(self) -> Iterator[None]:
        """A fast character enters many chunks at once. This decodes them in earlier frames."""
        for box in [editor.soon for editor in self._editors if editor.soon]:
            for key in chunks_in(*box):
                if self._chunks.is_compressed(key):
                    self._chunks.peek(key)
                    yield

    def settle(self) -> Iterator[None]:
        """Compress, save and drop the pages whose time has come, pausing after each."""
        for page in [p for p, at in self._failed.items() if self._clock() > at + _RETRY_S]:
            del self._failed[page]
            page.failures = 0
            self._queue.request(page, self)
        due = self._clock() - self._budgets.compress_after_s
        while self._idle and (page := next(iter(self._idle))).last_wanted <= due:
            self._compress(page)
            yield
        due -= self._budgets.drop_after_s
        while self._compressed and (page := next(iter(self._compressed))).last_wanted <= due:
            del self._compressed[page]
            if self._is_dirty(page):
                page.move(State.SAVING)
                self._saving[page] = None
                self._state.store.save_soon()
            else:
                self._drop(page)
            yield
        for page in [page for page in self._saving if not self._is_dirty(page)]:
            self._drop(page)
        for page in [page for page in self._uncounted if not self._is_dirty(page)]:
            self._count(page)  # saving has encoded its chunks
            yield

    def job_for(self, page: Page) -> PageJob:
        revision = self._state.feed.revision
        return PageJob(page.key, revision, self._chunks.unsaved(0, *page_box(page.key)))

    def take(self, page: Page, result: PageResult) -> None:
        self._chunks.load(result.chunks)
        page.loaded, page.abandoned = True, False
        page.move(State.ACTIVE)
        if not self._chunks.is_loaded(page.key):  # an undo came after the job was finished
            self._queue.request(page, self)
        self._count(page)

    def give_up(self, page: Page) -> None:
        """It blocks the character, so it is tried again after a while."""
        page.abandoned, self._failed[page] = True, self._clock()

    def _is_dirty(self, page: Page) -> bool:
        return page.changed_at > self._state.store.saved_revision

    def _load_again(self, page: Page, revision: int) -> None:
        page.revision = revision
        if not page.locked:
            self._drop(page)
        elif not page.abandoned and page not in self._queue.owners:
            self._queue.request(page, self)

    def _want(self, key: Int3) -> None:
        page = self.pages.get(key)
        if page is None:
            page = self.pages[key] = Page(key, self._state.feed.revision)
            self._chunks.hold(key)
        elif page.state is not State.ACTIVE:
            page.move(State.ACTIVE)
        page.distance_sq, page.locked = self._distance_to(page) ** 2, True
        if not page.loaded:
            self._queue.request(page, self)
        for waiting in (self._idle, self._compressed, self._saving):
            waiting.pop(page, None)

    def _distance_to(self, page: Page) -> float:
        middle = [(n + 0.5) * PAGE for n in page.key]
        return min(math.dist(middle, editor.position) for editor in self._editors)

    def _let_go(self, page: Page) -> None:
        page.locked, page.last_wanted = False, self._clock()
        if page.state is State.ACTIVE and not page.abandoned:
            self._idle[page] = None
        else:
            self._drop(page)

    def _count(self, page: Page) -> None:
        self._uncounted.pop(page, None)
        if not page.loaded:
            return
        self.nbytes -= page.nbytes
        page.nbytes = self._chunks.page_bytes(page.key)
        self.nbytes += page.nbytes
        self._evict_over_budget()

    def _evict_over_budget(self) -> None:
        """Idle pages go first, then the farthest, but never those that somebody stands in."""
        while self.nbytes > self._budgets.page_mb << 20:
            spare = next(itertools.chain(self._saving, self._compressed, self._idle), None)
            spare = spare or max(
                (p for p in self.pages.values() if p.nbytes), key=self._distance_to
            )
            if spare.locked and self._distance_to(spare) < _UNDERFOOT:
                return
            self._drop(spare)

    def _compress(self, page: Page) -> None:
        self._chunks.compress(page.key)
        self._idle.pop(page, None)
        page.move(State.PENDING_UNLOAD)
        self._compressed[page] = None

    def _drop(self, page: Page) -> None:
        """The chunk map keeps its dirty chunks regardless."""
        if page.state is State.ACTIVE or (page.loaded and page in self._queue.owners):
            self._queue.withdraw(page)
            self._compress(page)
        self._queue.withdraw(page)
        if page.state is not State.UNLOADED:
            page.move(State.UNLOADED)
        for waiting in (self._compressed, self._saving, self._uncounted, self._failed):
            waiting.pop(page, None)
        self._chunks.release(page.key)
        self.nbytes -= page.nbytes
        page.nbytes, page.loaded, page.abandoned = 0, False, page.locked
        if not page.locked:
            del self.pages[page.key]
