"""The feed of changes: one publisher, and any number of subscribers that each keep their own place.

It is a linked list. Publishing is one assignment, so a change is either in it or not, and it takes
no lock, so a slow subscriber holds up nobody. A change is freed once every subscriber has passed
it.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from engine.state.change import Change


@dataclass(eq=False, slots=True)
class _Link:
    revision: int
    change: Change | None = None
    next: "_Link | None" = None


def _links_after(link: _Link) -> Iterator[_Link]:
    while link.next:
        yield (link := link.next)


class Subscription:
    """For one thread at a time."""

    def __init__(self, start: _Link) -> None:
        self._passed = start

    @property
    def revision(self) -> int:
        """Of the last change that it has passed."""
        return self._passed.revision

    @property
    def behind(self) -> bool:
        return self._passed.next is not None

    def pending(self, until: float = math.inf) -> list[Change]:
        """The changes up to a revision that it has not passed yet, oldest first."""
        links = _links_after(self._passed)
        return [link.change for link in links if link.change and link.revision <= until]

    def skip_to(self, revision: int) -> None:
        while (link := self._passed.next) and link.revision <= revision:
            self._passed = link

    def take(self) -> list[Change]:
        """Return what is pending, and pass it."""
        if changes := self.pending():
            self.skip_to(changes[-1].revision)
        return changes


class Feed:
    def __init__(self, revision: int) -> None:
        self._recent = _Link(revision)  # the last link, or one shortly before it

    @property
    def revision(self) -> int:
        return self._last().revision

    def publish(self, change: Change) -> None:
        self._last().next = self._recent = _Link(change.revision, change)

    def subscribe(self) -> Subscription:
        """To every change from now on."""
        return Subscription(self._last())

    def _last(self) -> _Link:
        link = self._recent
        while link.next:
            link = link.next
        return link
