"""The public Python API. docs/files.md is its manual."""

import math
import numbers
import os
import threading
import warnings
import weakref
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from engine.content.palette import own_look
from engine.content.table import block_table
from engine.core.boxes import check_box
from engine.core.coords import TOP_LEVEL, Int3, shifted
from engine.core.errors import Refusal, WorldError
from engine.core.interrupts import shielded
from engine.core.progress import Progress, no_progress, printed_progress
from engine.core.voxel import VOXEL, Array
from engine.editing.modes import Edit, Fill, Paste
from engine.editing.profiles import Masked
from engine.editing.shapes import Box, Shape, real_number, whole_number, whole_point
from engine.formats.export import MOST_ARRAY_VOXELS, export_box
from engine.formats.importing import read_model
from engine.formats.reading import refusing_to_import
from engine.formats.vox.reader import read_vox
from engine.physics.budgets import PhysicsBudgets
from engine.physics.fire.ignition import Ignite
from engine.physics.simulation import SWITCH, Physics
from engine.state.cells import Cells
from engine.state.world_state import WorldState
from engine.storage.folder import create_folder
from engine.terrain.registry import new_terrain

T = TypeVar("T")


class _NotSeconds(Refusal, TypeError):
    """A time that is not a number. A script can catch it as a ValueError or as a TypeError."""


def _save_and_close(state: WorldState) -> None:
    with state.lock, closing(state):
        state.save_pending()


def _finalize(state: WorldState) -> None:
    """The garbage collector may call this on one of the very threads that saving waits for."""
    if threading.current_thread() is threading.main_thread():
        shielded(lambda _: _save_and_close(state))
    else:
        threading.Thread(target=_save_and_close, args=(state,), daemon=False).start()


def _packed(voxels: Array) -> Array:
    if not isinstance(voxels, np.ndarray) or voxels.dtype != VOXEL:
        raise TypeError(
            "voxels must be an array like those from `extract`, with the uint8 fields"
            " material, state, temperature and stress"
        )
    return voxels.view("<u4")


def _checked_scale(scale: int) -> int:
    if (scale := whole_number(scale, "scale")) < 1:
        raise Refusal(f"the scale must be 1 or more, not {scale}")
    return scale


class World:
    """A saved world. Coordinates are whole voxels of 2 cm, and y is up.

    Threads may share it. Each call is whole or not made, even if it is interrupted.
    """

    def __init__(self, state: WorldState) -> None:
        """Use `World.create` or `World.open`."""
        self._state = state
        self._copied_at: int | None = None  # the revision that `save_copy` last wrote
        self._physics: Physics | None = None
        self._finalizer = weakref.finalize(self, _finalize, state)

    @classmethod
    def create(
        cls, path: str | os.PathLike[str], seed: int | None = None, terrain: str = "hills"
    ) -> Self:
        """Make a world in a folder, and open it. Without a seed it gets a random one."""
        seed = None if seed is None else whole_number(seed, "seed")
        shielded(lambda _: create_folder(Path(path), new_terrain(seed, terrain)))
        return cls.open(path)

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        """Open a world. Nothing else can until it is closed."""
        printed = printed_progress(f"Upgrading {path}")
        return shielded(lambda report: cls(WorldState(Path(path), upgrading=report)), printed)

    def surface(self, x: int, z: int) -> int:
        """The y of the first air above the topmost solid voxel, or 0 if nothing there is solid."""
        x, z = whole_number(x, "x"), whole_number(z, "z")
        check_box((x, 0, z), (x + 1, 1, z + 1), 1, "this column")
        return self._locked(lambda _: self._state.surface(x, z))

    def fill(self, shape: Shape, material: str) -> None:
        """Set every voxel of a shape to a block, by name, or to a color like "#rrggbb"."""
        if not isinstance(shape, Shape):
            raise TypeError(f"the shape must be a Box or a Sphere, not {shape!r}")
        look, colors = own_look(material)
        self._apply(Edit(shape, Fill(look), colors=colors))

    def stamp(self, lo: Int3, mask: Array, material: str) -> None:
        """Fill where a boolean array, indexed [x, y, z] from `lo`, is true. The rest stays."""
        if not isinstance(mask, np.ndarray) or mask.dtype != bool:
            raise TypeError("the mask must be a numpy array of booleans")
        if mask.ndim != 3:
            raise Refusal(f"the mask must be indexed [x, y, z], but has {mask.ndim} dimensions")
        self.fill(Masked(whole_point(lo, "lo"), mask), material)

    def extract(self, lo: Int3, hi: Int3, level: int = 0) -> Array:
        """A copy of a box's voxels, indexed [x, y, z].

        Above level 0, `lo` and `hi` count cells of 2^level voxels, and the result is what the game
        draws at that level.
        """
        box = Box(lo, hi)
        if not 0 <= (level := whole_number(level, "level")) <= TOP_LEVEL:
            raise Refusal(f"the level must be from 0 to {TOP_LEVEL}, not {level}")
        check_box(box.lo, box.hi, MOST_ARRAY_VOXELS, "this box", level)
        return self._locked(lambda _: self._state.read(box.lo, box.hi, level)).view(VOXEL)

    def infuse(self, lo: Int3, voxels: Array) -> None:
        """Write every voxel of an array, air too, with its first voxel at `lo`."""
        lo, packed = whole_point(lo, "lo"), _packed(voxels)
        if voxels.ndim != 3:
            raise Refusal(f"voxels must be indexed [x, y, z], but have {voxels.ndim} dimensions")
        box = Box(lo, shifted(lo, voxels.shape))
        check_box(box.lo, box.hi, MOST_ARRAY_VOXELS, "this array")
        known = block_table().known.copy()
        known[list(self._state.foreign_blocks)] = True
        for plane in voxels["material"]:
            if not (valid := known[plane]).all():
                raise Refusal(f"no block has the material number {plane[~valid][0]}")
        self._apply(Edit(box, Paste(packed, lo)))

    def colors(self, voxels: Array) -> Array:
        """The RGB of each voxel, as uint8 on a new last axis. Air is black."""
        self._state.check_open()
        return self._state.palette.rgb[_packed(voxels).astype(np.uint16)]

    def import_vox(self, path: str | os.PathLike[str], lo: Int3, scale: int = 1) -> Box:
        """Place a MagicaVoxel scene with the low corner of its voxels at `lo`. Returns its box."""
        lo, scale = whole_point(lo, "lo"), _checked_scale(scale)
        scene = read_vox(Path(path), scale)
        self._apply(edit := scene.placed_at(lo))
        return Box(*edit.shape.bounds())

    def import_model(
        self,
        path: str | os.PathLike[str],
        lo: Int3,
        *,
        scale: int | None = None,
        height: float | None = None,
        up: str | None = None,
    ) -> Box:
        """Place a mesh, a Minecraft schematic or a .vox with its low corner at `lo`.

        A mesh is `height` voxels tall, and `up` is its file's "y" or "z". The others have `scale`
        voxels for each block or voxel of their own. Returns its box.
        """
        file, lo = Path(path), whole_point(lo, "lo")
        scale = None if scale is None else _checked_scale(scale)
        height = None if height is None else real_number(height, "height")
        if up not in (None, "y", "z"):
            raise Refusal(f"up must be 'y' or 'z', not {up!r}")
        self._state.check_open()
        model = read_model(file, scale, height, up)
        printed = printed_progress(f"Importing {file.name}")
        with refusing_to_import(file):
            edit = shielded(partial(model.placed_at, lo), printed)
        for text in model.warnings:
            warnings.warn(f"{file.name}: {text}", stacklevel=2)
        self._locked(lambda progress: self._state.apply(edit, progress=progress), printed)
        return Box(*edit.shape.bounds())

    def export(self, path: str | os.PathLike[str], lo: Int3, hi: Int3) -> None:
        """Write a box in the format that the name ends in: .vox, .glb or .stl."""
        file, box, state = Path(path), Box(lo, hi), self._state
        cells = Cells(state.pristine, self._locked(lambda _: state.snapshot()).read)
        shielded(lambda progress: export_box(cells, state.palette, file, box, progress))

    def undo(self) -> bool:
        """Take back the last edit, even one from an earlier run. False if there is none."""
        return self._locked(self._state.undo) is not None

    def redo(self) -> bool:
        """Make the last undone edit again. False if there is none."""
        return self._locked(self._state.redo) is not None

    @property
    def physics(self) -> bool:
        """The world's switch. A script's edits wake nothing until it sets this to True."""
        self._state.check_open()
        return self._state.meta.get(SWITCH) is True

    @physics.setter
    def physics(self, on: bool) -> None:
        if not isinstance(on, bool | np.bool_):
            raise TypeError(f"physics must be True or False, not {on!r}")
        self._locked(lambda _: self._simulation().switch(bool(on)))

    def simulate(self, seconds: float) -> bool:
        """Let time pass for what edits have disturbed, stopping early at rest. True if all is."""
        if isinstance(seconds, bool) or not isinstance(seconds, numbers.Real):
            raise _NotSeconds(f"the time must be a number of seconds, not {seconds!r}")
        if not 0 <= seconds < math.inf:
            raise Refusal(f"the time must be a finite number of seconds, 0 or more, not {seconds}")
        time = float(min(int(seconds), 10**9) + seconds % 1)  # a huge int would overflow a float
        return self._locked(lambda progress: self._simulation().simulate(time, progress))

    def ignite(self, point: Int3) -> bool:
        """Set fire to what can burn within four voxels of a point. False if nothing there can."""
        point = whole_point(point, "point")
        check_box(point, shifted(point, (1, 1, 1)), 1, "this point")
        edit = Ignite(point).as_edit()

        def light(progress: Progress) -> bool:
            if not self._simulation().switched_on:
                raise Refusal("nothing burns with physics off: set `world.physics = True` first")
            return self._state.apply(edit, progress=progress) is not None

        return self._locked(light)

    def flush(self) -> None:
        """Return once every edit is safely on disk, or raise WorldError and keep them."""
        self._locked(lambda _: self._state.flush())

    def save_copy(self, path: str | os.PathLike[str]) -> None:
        """Write the world to a new folder, with its history and the edits that are not saved."""

        def copy(_: Progress) -> None:
            self._state.save_copy(Path(path))
            self._copied_at = self._state.feed.revision

        self._locked(copy)

    def close(self) -> None:
        """Flush and let go. If that would lose edits the world stays open, so you can try again."""
        shielded(lambda _: self._close())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _simulation(self) -> Physics:
        self._physics = self._physics or Physics(self._state, PhysicsBudgets())
        return self._physics

    def _apply(self, edit: Edit) -> None:
        self._locked(lambda progress: self._state.apply(edit, progress=progress))

    def _locked(self, work: Callable[[Progress], T], report: Progress = no_progress) -> T:
        """Do some work as the writer of the open world, where no interrupt can reach it."""

        def as_writer(progress: Progress) -> T:
            with self._state.lock:
                self._state.check_open()
                return work(progress)

        return shielded(as_writer, report)

    def _close(self) -> None:
        state = self._state
        with state.lock:  # so that no other thread's edit comes after the flush
            if state.closed:
                return
            try:
                state.save_pending()
            except WorldError:
                if self._copied_at != state.feed.revision:
                    raise
            self._finalizer.detach()
            state.close()
