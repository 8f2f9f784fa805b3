"""A world's doors. Each is a row that is saved, undone and redone with the voxels."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import msgpack
import numpy as np

from engine.core.coords import CHUNK, Int3, Key, shifted
from engine.core.errors import DamagedRecord
from engine.core.voxel import Array
from engine.editing.doors import Door
from engine.editing.modes import Edit, is_solid
from engine.editing.shapes import mask_anywhere
from engine.state.cells import Cells
from engine.storage.codec import inflate
from engine.storage.records import Motion

_PREFIX = "door "
_MOST_ROW_BYTES = 1 << 20
_LEAST_LEFT = 0.25  # a door with less than this share of its voxels loses its hinge


def is_door_row(name: str) -> bool:
    return name.startswith(_PREFIX)


def row_name(door: Door) -> str:
    return _PREFIX + " ".join(map(str, (*door.now_at, *door.shape.chosen.shape)))


class Doors:
    """Only the writer changes them. Any thread may look one up."""

    def __init__(self, rows: Mapping[str, bytes]) -> None:
        self.rows = {name: row for name, row in rows.items() if is_door_row(name)}
        self._by_name: dict[str, Door] = {}
        self.reread(self.rows)

    def reread(self, names: Iterable[str]) -> None:
        """Call after changing these rows. One that makes no sense is a door that stays put."""
        for name in names:
            self._by_name.pop(name, None)
            if row := self.rows.get(name):
                with suppress(DamagedRecord, ValueError, msgpack.UnpackException):
                    self._by_name[name] = Door.load(msgpack.unpackb(inflate(row, _MOST_ROW_BYTES)))
        doors = list(self._by_name.values())
        boxes = np.array([door.shape.bounds() for door in doors], np.int64).reshape(-1, 2, 3)
        self._index: tuple[list[Door], Array] = doors, boxes

    def touching(self, lo: Int3, hi: Int3) -> list[Door]:
        """Those that now have a voxel in a box."""
        return [door for door in self._near(lo, hi) if _voxels_in(door, lo, hi)]

    def inside(self, lo: Int3, hi: Int3) -> list[Door]:
        return [door for door in self._near(lo, hi) if _voxels_in(door, lo, hi) == door.leaf.sum()]

    def at(self, voxel: Int3) -> Door | None:
        return next(iter(self.touching(voxel, shifted(voxel, (1, 1, 1)))), None)

    def after_edit(
        self, edits: Sequence[Edit], changed: Iterable[Key], before: Cells, after: Cells
    ) -> Motion:
        """The rows that change when these edits change these chunks."""
        rows: Motion = {}
        if self._by_name and len(corners := np.array(list(changed)).reshape(-1, 4)[:, 1:] * CHUNK):
            for door in self._near(corners.min(axis=0), corners.max(axis=0) + CHUNK):
                if _is_gone(door, after) or _is_gone(door, before) or _is_replaced(door, edits):
                    rows[row_name(door)] = None
        new = [door for edit in edits for door in edit.doors if not _is_gone(door, after)]
        for door in new:
            for old in self._near(*(box := door.shape.bounds())):
                if (mask_anywhere(old.shape, *box) & door.shape.chosen).any():
                    rows[row_name(old)] = None
        return rows | {row_name(door): zlib.compress(msgpack.packb(door.saved())) for door in new}

    def _near(self, lo: Int3, hi: Int3) -> list[Door]:
        doors, boxes = self._index
        if not doors:
            return []
        meets = ((boxes[:, 0] < hi) & (boxes[:, 1] > lo)).all(axis=1)
        return [doors[n] for n in np.flatnonzero(meets)]


def _voxels_in(door: Door, lo: Int3, hi: Int3) -> int:
    shape = door.shape
    part = (slice(max(a - at, 0), b - at) for a, b, at in zip(lo, hi, shape.lo, strict=True))
    return int(shape.chosen[tuple(part)].sum())


def _is_gone(door: Door, cells: Cells) -> bool:
    shape = door.shape
    return bool(is_solid(cells.box(*shape.bounds())[shape.chosen]).mean() < _LEAST_LEFT)


def _is_replaced(door: Door, edits: Sequence[Edit]) -> bool:
    """Even by something solid, such as a wall that is moved along."""
    leaf = door.shape
    kept = leaf.chosen.copy()
    for edit in edits:
        if edit.overwrites:
            kept &= ~mask_anywhere(edit.shape, *leaf.bounds())
    return bool(kept.sum() < _LEAST_LEFT * leaf.chosen.sum())
