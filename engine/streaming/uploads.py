"""The tiles' meshes on the display, and the memory that they take."""

from collections.abc import Iterator
from typing import Any, Protocol

from engine.core.coords import Key
from engine.meshing.mesh import Mesh
from engine.streaming.tile import Tile, Upload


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


class Uploads:
    """A new mesh is staged first, so that all those of an edit can be installed in one frame."""

    def __init__(self, display: Display, most_bytes: int) -> None:
        self.nbytes, self.most_bytes = 0, most_bytes
        self.staged: dict[Tile, Upload] = {}
        self._display = display

    def fits(self, mesh: Mesh) -> bool:
        return self.nbytes + mesh.nbytes <= self.most_bytes

    def stage(self, tile: Tile, mesh: Mesh, revision: int) -> None:
        self.nbytes += mesh.nbytes
        handle = self._display.upload(tile.key, mesh) if mesh.quads else None
        self.staged[tile] = Upload(handle, mesh.nbytes, revision)

    def unstage(self, tile: Tile) -> bool:
        """Returns whether it had a staged mesh."""
        if upload := self.staged.pop(tile, None):
            self.release(upload)
        return upload is not None

    def install(self, tile: Tile) -> None:
        old, new = tile.mesh, self.staged.pop(tile)
        if old.handle is not None and new.handle is not None:
            self._display.replace(old.handle, new.handle)
        elif old.handle is not None:
            self._display.discard(old.handle)
        elif new.handle is not None and tile.shown:
            self._display.show(new.handle, tile.shown, False)
        self.nbytes -= old.nbytes
        tile.mesh, tile.loaded, tile.stale = new, True, 0

    def show(self, tile: Tile, octants: int, fade: bool) -> None:
        if octants != tile.shown:
            tile.shown = octants
            if tile.mesh.handle is not None:
                self._display.show(tile.mesh.handle, octants, fade)

    def release(self, upload: Upload) -> None:
        self.nbytes -= upload.nbytes
        if upload.handle is not None:
            self._display.discard(upload.handle)
