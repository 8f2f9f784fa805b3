"""Fire's rows of motion: the cells that are awake, their flames, and where fires were lit."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, Int3, Key
from engine.core.voxel import Array, materials
from engine.physics import rows
from engine.physics.fire.rules import EMBER, rules
from engine.physics.pool import CELL, CELLS, CELLS_SHAPE
from engine.physics.surveys import Trial, is_inside
from engine.storage.records import Motion, damaged_motion

_MOST_LIT = 256  # places; the oldest is forgotten, and what was generated stops burning around it
_SAME_PLACE = 16  # voxels
_NO_FLAMES = np.zeros(rows.BURNING["flames"].shape, np.uint8)
_X, _Y, _Z, _EMBERS, _FUEL = range(5)  # the fields of a sample of flame


class Flames(NamedTuple):
    """Samples of all that is alight, for drawing it."""

    places: Array  # float64 [n, 3]: the middle of an ember
    embers: Array  # how many each stands for, of those that are open to the air
    fuels: Array  # the material that is burning


def flames_of(row: bytes | None) -> Flames:
    table = rows.unpack_table(rows.FIRE, {rows.FIRE: row or b""})
    chunk, sample = np.nonzero(table["flames"][..., _EMBERS])
    samples = table["flames"][chunk, sample]
    places = table["chunk"][chunk] * CHUNK + samples[:, :3] + 0.5
    return Flames(places, samples[:, _EMBERS].astype(float), samples[:, _FUEL])


class Awake:
    def __init__(self, motion: Mapping[str, bytes]) -> None:
        table = rows.unpack_table(rows.FIRE, motion)
        keys: list[Key] = [(0, x, y, z) for x, y, z in table["chunk"].tolist()]
        if not all(map(is_inside, keys)) or (table["flames"][..., :3] >= CHUNK).any():
            raise damaged_motion(rows.FIRE)
        cells = np.unpackbits(table["cells"], axis=1).reshape(-1, *CELLS_SHAPE).view(bool)
        self.chunks = dict(zip(keys, cells, strict=True))  # bool [8, 8, 8]
        self.lit = rows.unpack_table(rows.LIT, motion)["voxel"].copy()
        self._flames = dict(zip(keys, table["flames"], strict=True))
        # Each chunk's part of the row, because a tick changes few of them.
        self._entries = {key: entry.tobytes() for key, entry in zip(keys, table, strict=True)}

    def as_rows(self) -> Motion:
        return {
            rows.FIRE: b"".join(self._entries.values()) or None,
            rows.LIT: rows.pack_table(self.lit.astype("<i8")),
        }

    def replace(self, key: Key, cells: Array, flames: Array) -> None:
        if cells.any():
            self.chunks[key], self._flames[key] = cells, flames.astype(np.uint8)
            entry = key[1:], np.packbits(cells), self._flames[key]
            self._entries[key] = np.array(entry, rows.BURNING).tobytes()
        elif key in self.chunks:
            del self.chunks[key], self._flames[key], self._entries[key]

    def wake(self, key: Key, cells: Array) -> None:
        if key not in self.chunks:
            self.replace(key, cells, _NO_FLAMES)
        elif (cells > self.chunks[key]).any():
            self.replace(key, cells | self.chunks[key], self._flames[key])

    def wake_new_embers(self, trial: Trial) -> None:
        """The hot ones that a trial has brought. Any that were there already are left asleep."""
        for key in trial.changes:
            new = trial.at(key).voxels
            if (hot := new & 0xFF0000 != 0).any():
                hot &= _are_embers(new) & (new != trial.base.at(key).voxels)
                self.wake(key, hot.reshape((CELLS, CELL) * 3).any(axis=(1, 3, 5)))

    def drop_lost_flames(self, trial: Trial) -> None:
        """Those whose embers a trial has taken. Their chunks' turns may be long in coming."""
        for key in self.chunks.keys() & trial.changes.keys():
            flames = self._flames[key]
            kept = _are_embers(trial.at(key).voxels[flames[:, _X], flames[:, _Y], flames[:, _Z]])
            self.replace(key, self.chunks[key], flames * kept[:, None])

    def note_lit(self, voxel: Int3) -> None:
        if not (abs(self.lit - voxel).max(axis=1) < _SAME_PLACE).any():
            self.lit = np.vstack([self.lit, voxel])[-_MOST_LIT:]

    def forget_where_lit(self) -> None:
        self.lit = self.lit[:0]


def _are_embers(voxels: Array) -> Array:
    return (rules().kinds & EMBER != 0).take(materials(voxels))
