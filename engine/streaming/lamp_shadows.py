"""Has the workers cast a shadow map for every light, and keeps those in one atlas.

Each lamp has a small map, at the place that its row gives. The nearest also get a finer one, for
as long as no nearer lamp needs its place. The last few rows are for lights that move.
"""

import math

import numpy as np

from engine.core.coords import CHUNK, VOXELS_PER_M, Float3, Key, float3
from engine.core.voxel import Array
from engine.jobs.latest_job import LatestJob
from engine.jobs.messages import Caster, ShadowsJob, ShadowsResult, chunks_within
from engine.jobs.queue import JobQueue
from engine.lighting.lamps import LAMP_ROW
from engine.lighting.shadows import NEAREST, texel_towards
from engine.state.world_state import WorldState
from engine.storage.chunk import Chunk
from engine.streaming.lamps import MOST_LAMPS, LampSearch, changed_chunks
from engine.streaming.presence import Presence

MOVING_LIGHTS = 8
ROWS = MOST_LAMPS + MOVING_LIGHTS
ATLAS_WIDTH = 2048
_SMALL, _SHARPEST = 32, 256
_COUNTS = {_SMALL: ROWS, 64: 160, 128: 16, _SHARPEST: 8}  # of the maps of each size
# A size is for this many of the nearest lamps, within this many metres of the camera.
_DESERVED = {64: (112, 60), 128: (10, 20), _SHARPEST: (4, 12)}
_RAYS_A_JOB, _RAYS_A_GROUP = 40_000, 8_000  # gathering a group's blockers takes as long as these
_GROUP_WIDTH = 256  # voxels
_REACH, _REACHES = 8 * VOXELS_PER_M, (1.5 * VOXELS_PER_M, 10 * VOXELS_PER_M)  # at a power of 1
# A lamp that is d beyond _NEAR has the place in the queue of a tile _FARTHER × d away.
_NEAR, _FARTHER = 12 * VOXELS_PER_M, 20
_CROWD = 4  # more lamps than this in a group share out their reach
_STRIDE = VOXELS_PER_M  # of the camera, before the nearest lamps are chosen again
_MOVED = 10  # voxels that a light may move before its map is cast again
_EDITED_PAUSE_S, _SIMULATED_PAUSE_S = 0.15, 1.0


def _lay_out() -> tuple[dict[int, Array], int]:
    """For each size, the column and row of each map's first texel; and the atlas's height."""
    corners, top = {}, 0
    for size, count in _COUNTS.items():
        rows, columns = np.divmod(np.arange(count), ATLAS_WIDTH // size)
        corners[size] = np.column_stack([columns * size, top + rows * size])
        top += int(rows[-1] + 1) * size
    return corners, top


_CORNERS, ATLAS_HEIGHT = _lay_out()


class LampShadows:
    """Arrays by row. A light shines once it has a map, which is when its `size` is not 0."""

    def __init__(self, state: WorldState, queue: JobQueue) -> None:
        self.lamps = np.zeros(ROWS, LAMP_ROW)
        self.reach = np.zeros(ROWS)
        self.size = np.zeros(ROWS, int)  # of its finest map
        self.corner = np.zeros((ROWS, 2), int)  # of that map
        self.cast_from = np.zeros((ROWS, 3))  # where it was when that was made
        self.box = np.zeros((ROWS, 2, 3))  # the voxels that it lights
        self.atlas = np.zeros((ATLAS_HEIGHT, ATLAS_WIDTH), np.uint16)
        self.lamps_version = self.atlas_version = 0  # they count changes
        self.sharp = self._was_sharp = False  # whether the nearest lamps get the largest maps
        self._search, self._chunks = LampSearch(state, queue), state.chunks
        self._changes = state.coarse_feed.subscribe()
        self._job = LatestJob(queue, "lamp shadows", self._take)
        self._holders = {size: np.full(_COUNTS[size], -1) for size in _DESERVED}  # rows
        self._stale_at = np.full(ROWS, math.inf)  # when each map is to be cast again
        self._moving: set[int] = set()
        self._casting: list[tuple[int, Caster]] = []
        self._due, self._eye = math.inf, (math.inf,) * 3  # when to look for work, and where last

    @property
    def idle(self) -> bool:
        return self._search.idle and self._due == math.inf and not self._job.running

    def follow(self, camera: Presence, now: float, moving: dict[int, tuple[Float3, float]]) -> None:
        """`moving` has the place and the reach of each of the MOVING_LIGHTS that is lit."""
        for slot in self._moving | moving.keys():
            place, reach = moving.get(slot, (None, 0))
            self._move(MOST_LAMPS + slot, place, reach, now)
        self._moving = set(moving)
        self._search.follow(camera, now)
        self._take_lamps(now)
        self._follow_changes(now)
        if self.lamps_version and (
            self.sharp != self._was_sharp or math.dist(camera.position, self._eye) > _STRIDE
        ):
            self._due, self._was_sharp = now, self.sharp
        if now >= self._due and not self._job.running:
            self._eye = camera.position
            self._cast_some(now)

    def _move(self, row: int, place: Float3 | None, reach: float, now: float) -> None:
        lamp = self.lamps[row]
        if place is None:
            lamp["power"], self.size[row], self._stale_at[row] = 0, 0, math.inf
        elif not lamp["power"] or math.dist(place, lamp["place"]) > _MOVED:
            lamp["power"], lamp["place"], self.reach[row] = 1, place, min(reach, _REACHES[1])
            self._make_stale(np.array([row]), now + _EDITED_PAUSE_S * bool(self.size[row]))

    def seen_from(self, eye: Float3) -> Array:
        """The rows of the lamps whose light reaches a point."""
        offsets = eye - self.lamps["place"][:MOST_LAMPS]
        distances = np.linalg.norm(offsets, axis=1)
        rows = np.flatnonzero((distances < self.reach[:MOST_LAMPS]) & (self.size[:MOST_LAMPS] > 0))
        (left, top), (down, across) = _CORNERS[_SMALL][rows].T, texel_towards(offsets[rows], _SMALL)
        return rows[self.atlas[top + down, left + across] * distances[rows] <= 0xFFFF * NEAREST]

    def _take_lamps(self, now: float) -> None:
        if not self._search.replaced:
            return
        rows, self._search.replaced = np.array(list(self._search.replaced)), set()
        old, self.lamps[:MOST_LAMPS] = self.lamps[rows], self._search.lamps
        # A lamp that was only carved a little shines on by its old map, so that it does not blink.
        moved = abs(old["place"] - self.lamps["place"][rows]).max(axis=1) > _MOVED
        gone = rows[moved | (self.lamps["power"][rows] == 0)]
        self.size[gone] = 0
        self._casting = [(-1 if row in gone else row, each) for row, each in self._casting]
        for holders in self._holders.values():
            holders[np.isin(holders, gone)] = -1
        lit = np.flatnonzero(self._search.lamps["power"])
        _, group, crowd = np.unique(self._groups(lit), return_inverse=True, return_counts=True)
        share = self.lamps["power"][lit] * np.minimum(_CROWD / crowd[group], 1)
        reach = (_REACH * np.sqrt(share)).clip(*_REACHES)
        self._make_stale(np.concatenate([rows, lit[reach > self.reach[lit]]]), now)
        self.reach[lit] = reach
        self.lamps_version += 1

    def _groups(self, rows: Array) -> Array:
        """A number for each, which those that are near each other mostly share."""
        return (self.lamps["place"][rows] // _GROUP_WIDTH).astype(np.int64) @ (1 << 40, 1 << 20, 1)

    def _follow_changes(self, now: float) -> None:
        for change in self._changes.take():
            if not (rows := np.flatnonzero(self.lamps["power"])).size:
                continue
            if not change.everywhere:
                if not len(chunks := changed_chunks(change) * CHUNK):
                    continue
                # One that has no map yet may be having it cast from the world as it was.
                reach = self.reach[rows, None, None] * ((-1,), (1,))
                whole = self.lamps["place"][rows, None] + reach
                lo, hi = np.where(self.size[rows, None, None], self.box[rows], whole).swapaxes(0, 1)
                near = (lo < chunks.max(axis=0) + CHUNK) & (hi > chunks.min(axis=0))
                rows = rows[near.all(axis=1)]
            self._make_stale(rows, now + (_EDITED_PAUSE_S if change.atomic else _SIMULATED_PAUSE_S))

    def _make_stale(self, rows: Array, at: float) -> None:
        self._stale_at[rows] = np.minimum(self._stale_at[rows], at)
        self._due = min(self._due, at) if len(rows) else self._due

    def _cast_some(self, now: float) -> None:
        self._stale_at[self.lamps["power"] == 0] = math.inf
        rows = np.flatnonzero(self.lamps["power"])
        distances = np.linalg.norm(self.lamps["place"][rows] - self._eye, axis=1)
        rows, distances = rows[order := distances.argsort()], distances[order]
        sizes, rank = np.full(len(rows), _SMALL), np.cumsum(rows < MOST_LAMPS)
        for size, (count, metres) in _DESERVED.items():
            if self.sharp or size != _SHARPEST:
                sizes[
                    (rank <= count) & (distances < metres * VOXELS_PER_M) & (rows < MOST_LAMPS)
                ] = size
        wanted = (self._stale_at[rows] <= now) | (sizes > self.size[rows])
        rows, sizes, nearest = rows[wanted], sizes[wanted], distances[wanted].min(initial=math.inf)
        groups: dict[int, list[tuple[int, Caster]]] = {}
        rays = 0
        for row, size, group in zip(rows.tolist(), sizes.tolist(), self._groups(rows), strict=True):
            if rays >= _RAYS_A_JOB:
                break
            rays += size**2 + _RAYS_A_GROUP * (group not in groups)
            lamp, both = self.lamps[row].copy(), tuple(sorted({_SMALL, size}))
            caster = Caster(float3(lamp["place"]), lamp["rim"], self.reach[row].item(), both)
            groups.setdefault(group, []).append((row, caster))
            self._stale_at[row] = math.inf
        self._casting = [each for group in groups.values() for each in group]
        self._due = now if groups else self._stale_at.min()
        if casters := [[caster for _, caster in group] for group in groups.values()]:
            unsaved: dict[Key, Chunk] = {}
            for each in casters:
                unsaved |= self._chunks.unsaved(0, *chunks_within(each))
            self._job.send(
                ShadowsJob(unsaved=unsaved, groups=casters), _FARTHER * max(nearest - _NEAR, 0)
            )

    def _take(self, result: ShadowsResult) -> None:
        for (row, caster), maps, box in zip(self._casting, result.maps, result.boxes, strict=True):
            if row < 0 or not self.lamps["power"][row]:
                continue
            for holders in self._holders.values():
                holders[holders == row] = -1
            for values in maps:
                self.size[row] = size = len(values)
                slot = row if size == _SMALL else self._take_slot(size, row)
                self.corner[row] = left, top = _CORNERS[size][slot]
                self.atlas[top : top + size, left : left + size] = values
            self.box[row], self.cast_from[row] = box + caster.place, caster.place
            self.lamps_version += row < MOST_LAMPS
        self.atlas_version += 1

    def _take_slot(self, size: int, row: int) -> int:
        """A free one; or else that of the farthest lamp, which goes back to its small map."""
        holders = self._holders[size]
        distances = np.linalg.norm(self.lamps["place"][holders] - self._eye, axis=1)
        slot = int(np.where(holders < 0, math.inf, distances).argmax())
        if (loser := holders[slot]) >= 0:
            self.size[loser], self.corner[loser] = _SMALL, _CORNERS[_SMALL][loser]
        holders[slot] = row
        return slot
