"""The tiles' meshes on the display, and the budget for the memory that they take."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from engine.core.coords import VOXELS_PER_M, TileKey
from engine.meshing.mesh import Mesh
from engine.streaming.presence import Presence

_LEAST_SCALE, _STEP_DOWN, _STEP_UP = 0.01, 0.85, 1.1
_STEP_UP_EVERY_S = 3.0
_ROOMY = 0.6  # of the budget
_ELSEWHERE = 8 * VOXELS_PER_M  # a viewer who has moved this far may have left the heavy meshes


class Display(Protocol):
    """Whatever draws meshes. A handle is its own business."""

    def upload(self, key: TileKey, mesh: Mesh) -> Any:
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
    handle: Any = None  # None for a mesh with no quads
    nbytes: int = 0
    version: int = 0  # of the snapshot that it was made from


class Uploads:
    def __init__(self, display: Display, most_bytes: int) -> None:
        self.nbytes, self.most_bytes = 0, most_bytes
        self._display = display

    def fits(self, nbytes: int) -> bool:
        return self.nbytes + nbytes <= self.most_bytes

    def upload(self, tile: TileKey, mesh: Mesh, version: int) -> Upload:
        self.nbytes += mesh.nbytes
        return Upload(
            self._display.upload(tile, mesh) if mesh.quads else None, mesh.nbytes, version
        )

    def replace(self, old: Upload, new: Upload, shown: int) -> None:
        if old.handle is not None and new.handle is not None:
            self._display.replace(old.handle, new.handle)
            self.nbytes -= old.nbytes
            return
        self.release(old)
        if shown:
            self.show(new, shown, fade=False)

    def show(self, upload: Upload, octants: int, fade: bool) -> None:
        if upload.handle is not None:
            self._display.show(upload.handle, octants, fade)

    def release(self, upload: Upload) -> None:
        self.nbytes -= upload.nbytes
        if upload.handle is not None:
            self._display.discard(upload.handle)


class DetailScale:
    """A factor on every viewer's detail, which is below 1 while the meshes would not fit.

    It rises again only once something has changed. Otherwise it would load the meshes that did not
    fit, drop them, and load them again for ever.
    """

    def __init__(self) -> None:
        self.value = 1.0
        self._lowered_for: list[tuple[Any, ...]] = []  # each viewer's position, range and detail
        self._changed_at = 0.0

    def lower(self, viewers: list[Presence], now: float) -> bool:
        """False if it can go no lower."""
        before, self.value = self.value, max(self.value * _STEP_DOWN, _LEAST_SCALE)
        self._lowered_for = [(v.position, v.far_m, v.detail) for v in viewers]
        self._changed_at = now
        return self.value < before

    def note_relief(self) -> None:
        """An edit has taken heavy meshes away."""
        self._lowered_for = []

    def raise_if_safe(self, viewers: list[Presence], share_used: float, now: float) -> bool:
        if self.value == 1 or share_used > _ROOMY or now < self._changed_at + _STEP_UP_EVERY_S:
            return False
        if len(viewers) == len(self._lowered_for) and all(
            math.dist(v.position, position) < _ELSEWHERE and (v.far_m, v.detail) == (far_m, detail)
            for v, (position, far_m, detail) in zip(viewers, self._lowered_for, strict=True)
        ):
            return False
        self.value, self._changed_at = min(self.value * _STEP_UP, 1.0), now
        return True
