"""Keeps a mesh of the moving water up to date, on a thread of its own.

Water that has settled stays in that mesh until the terrain on screen shows its voxels.
"""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from engine.core.coords import CHUNK, Float3, Int3
from engine.core.errors import DamagedRecord
from engine.core.voxel import Array
from engine.physics import rows
from engine.physics.water.currents import moving_surface
from engine.physics.water.surface import VERTEX_SHAPE, Spout, mesh_water
from engine.state.change import Cause, Change
from engine.state.world_state import WorldState

_ROWS = rows.SHEETS, rows.STREAMS, rows.DROPS


class WaterMesh(NamedTuple):
    origin: Int3
    quads: Array
    sheets: Array
    streams: Array
    drops: Array


NO_WATER = WaterMesh(
    (0, 0, 0),
    np.zeros((0, 4, *VERTEX_SHAPE), np.float32),
    *(rows.unpack_table(name, {}) for name in _ROWS),
)


class MovingWater:
    def __init__(self, state: WorldState) -> None:
        self.mesh = NO_WATER
        self.spout: Spout | None = None  # the caller keeps it current
        self._state, self._changes = state, state.feed.subscribe()
        self._settled: list[Change] = []  # that the terrain does not show yet
        self._mesher = ThreadPoolExecutor(1, "water")
        self._job: Future[WaterMesh] | None = None
        self._meshed: object = ({}, [], None)

    def update(self, shown_revision: int, origin: Int3) -> None:
        settled = [*self._settled, *filter(_settles_water, self._changes.take())]
        self._settled = [change for change in settled if change.revision > shown_revision]
        if self._job and self._job.done():
            job, self._job = self._job, None
            self.mesh = job.result()
        motion = {name: row for name in _ROWS if (row := self._state.motion.get(name))}
        if self._job is None and (wanted := (motion, self._settled, self.spout)) != self._meshed:
            self._meshed = wanted
            if any(wanted):
                self._job = self._mesher.submit(_mesh, *wanted, origin)
            else:
                self.mesh = NO_WATER

    def finish(self) -> None:
        """Wait for the mesh that is being made. The next `update` takes it."""
        wait([self._job] if self._job else [])

    def current_at(self, point: Float3) -> Float3 | None:
        """The velocity of the moving water that is drawn at a point, if any is."""
        surface = moving_surface(self.mesh.sheets, point)
        return surface.velocity if surface else None

    def close(self) -> None:
        self._mesher.shutdown()


def _settles_water(change: Change) -> bool:
    return change.cause is Cause.HANDOVER and bool(change.motion_before.get(rows.SHEETS))


def _stacks_of(x: Array, z: Array) -> Array:
    return x.astype(np.int64) * 2**32 + z


def _mesh(
    motion: dict[str, bytes], settled: list[Change], spout: Spout | None, origin: Int3
) -> WaterMesh:
    with suppress(DamagedRecord):  # physics tells of that
        sheets, streams, drops = (rows.unpack_table(name, motion) for name in _ROWS)
        parts = [sheets.tobytes()]
        for change in settled:
            before = np.frombuffer(change.motion_before[rows.SHEETS] or b"", rows.SHEET)
            stacks = _stacks_of(before["x"] // CHUNK, before["z"] // CHUNK)
            written = np.isin(stacks, _stacks_of(change.keys[:, 1], change.keys[:, 3]))
            parts.append(before.compress(written & (before["flags"] & rows.LEAVING > 0)).tobytes())
        sheets = np.frombuffer(b"".join(parts), rows.SHEET)
        drawn = rows.joined(spout.as_drop(), drops) if spout else drops
        return WaterMesh(origin, mesh_water(sheets, streams, drawn, origin), sheets, streams, drops)
    return NO_WATER
