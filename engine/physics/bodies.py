"""The pieces in motion: where each is, the ground around it, what it hits, and when it rests."""

import itertools
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from engine.core.coords import CHUNK, VOXELS_PER_M, Float3, Key, chunk_origin, column_order
from engine.core.quaternions import angles_between, cross, matrix_of
from engine.core.voxel import CHUNK_SHAPE, Array
from engine.physics.boxes import CellBounds
from engine.physics.budgets import PhysicsBudgets
from engine.physics.hits import Hit, hit_between
from engine.physics.piece import HARD, Piece
from engine.physics.rows import POSE
from engine.physics.surveys import Surveys, is_inside

if TYPE_CHECKING:
    from engine.physics.bullet import Dynamics

M = VOXELS_PER_M
PUSHABLE_KG = 60
_GROUND_CELL = 4
_SLACK = 10  # voxels that a piece may move before the ground around it is listed again
_STILL_WITHIN, _STILL_FOR_S = 0.7, 0.4
_FASTEST = 40 * M
_LEANING = math.cos(math.radians(14))
_TOPPLE_S = 4.0
_LEAST_IMPACT = 1.1 * M  # a change of speed in one tick
_IMPACTS_A_TICK, _IMPACT_GAP_S = 5, 0.1
_WHOLE_CHUNK = np.array([[(0, 0, 0), CHUNK_SHAPE]], float)

# What is kept beside each pose, and not saved.
_MARK = [("position", "f8", 3), ("rotation", "f8", 4)]
_TRACK = np.dtype(
    [(name, "f8") for name in ("radius", "thickness", "still_s", "hit_at")]
    + [("listed", _MARK), ("still", _MARK)]
)


class Pusher(NamedTuple):
    """The player, who shoves light pieces out of the way."""

    lo: Float3
    hi: Float3
    velocity: Float3


@dataclass(eq=False)
class Body:
    piece: Piece
    shown_by: int = 0  # the revision that must be on screen before it moves
    node: Any = None  # None while it waits for room, or for the player
    landing: bool = False  # it is held still while it becomes voxels
    landings_put_off: int = 0
    cushioned: bool = False  # its crown has met something, and drags from then on
    ground: set[Key] = field(default_factory=set)


class Bodies:
    def __init__(self, surveys: Surveys, budgets: PhysicsBudgets) -> None:
        self.by_number: dict[int, Body] = {}  # in the order of `poses`
        self.poses, self._tracks = np.zeros(0, POSE), np.zeros(0, _TRACK)
        self._surveys, self._budgets = surveys, budgets
        self._dynamics: Dynamics | None = None
        self._ground: dict[Key, Any] = {}  # a node, or None for a chunk with nothing hard
        self._missing: set[Key] = set()
        self._ticks = 0

    @property
    def moving(self) -> bool:
        return any(body.node is not None and not body.landing for body in self.by_number.values())

    def pose_of(self, number: int) -> Any:
        """A view, until a body is added or removed."""
        return self.poses[self._row(number)]

    def add(self, piece: Piece, pose: Any, shown_by: int = 0) -> None:
        self.by_number[int(pose["id"])] = Body(piece, shown_by)
        track = np.zeros(1, _TRACK)
        track["radius"], track["hit_at"] = piece.radius, -math.inf
        track["thickness"] = max(np.ptp(piece.core, axis=0).min(), 2)
        self.poses = np.concatenate([self.poses, np.array([pose], POSE)])
        self._tracks = np.concatenate([self._tracks, track])

    def remove(self, number: int) -> None:
        kept = self.poses["id"] != number
        self._detach(self.by_number.pop(number))
        self.poses, self._tracks = self.poses[kept], self._tracks[kept]
        if not self.by_number:
            self._start_afresh(None)

    def set_velocity(self, number: int, velocity: Array, spin: Array) -> None:
        pose, body = self.pose_of(number), self.by_number[number]
        pose["velocity"], pose["spin"] = velocity, spin
        if body.landing:
            self.hold(number, False)
        elif self._dynamics and body.node is not None:
            self._dynamics.set_velocity(body.node, velocity, spin)

    def hold(self, number: int, landing: bool) -> None:
        """Hold a body still, or let it go again."""
        body = self.by_number[number]
        self._detach(body)
        body.landing, self._tracks["still_s"][self._row(number)] = landing, 0
        if self._dynamics:
            self._attach(self._row(number), body)

    def at_rest(self) -> list[int]:
        """The bodies that have come to rest, the lowest first."""
        still = self.poses[self._tracks["still_s"] >= _STILL_FOR_S]
        return still["id"][still["position"][:, 1].argsort(kind="stable")].tolist()

    def touches_another(self, number: int) -> bool:
        nodes = {body.node for body in self.by_number.values()}
        node = self.by_number[number].node
        return bool(self._dynamics and node is not None and nodes & self._dynamics.touching(node))

    def ground_changed(self, keys: Iterable[Key]) -> None:
        self._missing.update(key for key in keys if key in self._ground)

    def admit(self, focus: Float3 | None, shown_revision: float) -> None:
        """Let those bodies move that there is room for, within reach of the player.

        With no player, one place is simulated at a time.
        """
        if not self.by_number:
            return
        positions, reach = self.poses["position"], self._budgets.reach_m * M
        centre = np.array(focus) if focus else self._dynamics.origin if self._dynamics else None
        if centre is None or not (focus or (abs(positions - centre).max(axis=1) < reach).any()):
            centre = positions[0].copy()
        near = (abs(positions - centre).max(axis=1) < reach).tolist()
        if any(near) and not (
            self._dynamics and math.dist(centre, self._dynamics.origin) < reach / 2
        ):
            self._start_afresh(centre.round())
        room = self._budgets.pieces
        for row, body in enumerate(self.by_number.values()):
            if near[row] and room and body.shown_by <= shown_revision:
                room -= 1
                if body.node is None:
                    self._attach(row, body)
            else:
                self._detach(body)

    def load_ground(self, deadline: float) -> bool:
        """Give Bullet the ground that the bodies may reach in a tick. False if time ran out."""
        bodies = list(self.by_number.values())
        for row in np.flatnonzero(self._moved_from("listed") > _SLACK).tolist():
            if bodies[row].node is not None:
                self._list_ground(row, bodies[row])
        for key in sorted(self._missing, key=column_order):
            self._load(key)
            self._missing.remove(key)
            if self._missing and time.perf_counter() > deadline:
                return False
        return True

    def step(self, seconds: float, pusher: Pusher | None) -> list[Hit]:
        listed = list(self.by_number.values())
        rows = [n for n, body in enumerate(listed) if body.node is not None and not body.landing]
        if not rows or not self._dynamics:
            return []
        self._ticks += 1
        self._steer(rows, listed, pusher)
        before, radii = self.poses[rows], self._tracks["radius"][rows]
        stride = seconds * _speeds(before["velocity"], before["spin"], radii).max()
        self._dynamics.step(seconds, min(1 + int(stride / 4), 1 + 24 // len(rows), 4))
        after = self._dynamics.read([listed[row].node for row in rows])
        for name, values in zip(("position", "rotation", "velocity", "spin"), after, strict=True):
            self.poses[name][rows] = values
        self.poses["age"][rows] += seconds
        strides = np.linalg.norm(after[0] - before["position"], axis=1)
        for n in np.flatnonzero(strides > self._tracks["thickness"][rows] / 2).tolist():
            self._keep_above_ground(before[n], self.poses[rows[n]], listed[rows[n]])
        self._time_stillness(rows, seconds)
        if self._ticks % 60 == 0:
            self._unload_ground()
        return self._hits(rows, listed, before)

    def _row(self, number: int) -> int:
        return int((self.poses["id"] == number).argmax())

    def _start_afresh(self, origin: Array | None) -> None:
        for body in self.by_number.values():
            self._detach(body)
        self._ground, self._missing, self._dynamics = {}, set(), None
        if origin is not None:
            from engine.physics.bullet import Dynamics  # it takes time and memory to load

            self._dynamics = Dynamics(origin)

    def _attach(self, row: int, body: Body) -> None:
        assert self._dynamics
        piece, kilograms = body.piece, 0 if body.landing else body.piece.mass
        body.node = self._dynamics.add_body(piece.boxes, kilograms, piece.gyration, self.poses[row])
        self._set_drag(row, body)
        self._list_ground(row, body)

    def _detach(self, body: Body) -> None:
        if self._dynamics and body.node is not None:
            self._dynamics.remove(body.node)
        body.node, body.ground = None, set()

    def _moved_from(self, mark: str) -> Array:
        """The farthest that any point of each body is from where it was at a mark."""
        poses, then = self.poses, self._tracks[mark]
        turned = angles_between(poses["rotation"], then["rotation"]) * self._tracks["radius"]
        return np.linalg.norm(poses["position"] - then["position"], axis=1) + turned

    def _list_ground(self, row: int, body: Body) -> None:
        pose = self.poses[row]
        self._tracks["listed"][row] = pose["position"], pose["rotation"]
        start, stride = pose["position"], pose["velocity"] / 30
        turn, (lo, hi) = matrix_of(pose["rotation"]), body.piece.outline.swapaxes(0, 1)
        middles = (start + (stride + (lo + hi) @ turn.T) / 2).tolist()
        halves = ((abs(stride) + (hi - lo) @ abs(turn).T) / 2).tolist()
        body.ground = set()
        for spans in {
            tuple(map(_chunks_around, *box)) for box in zip(middles, halves, strict=True)
        }:
            body.ground.update(itertools.product((0,), spans[0], spans[1], spans[2]))
        self._missing.update(key for key in body.ground if key not in self._ground)

    def _load(self, key: Key) -> None:
        assert self._dynamics
        if (old := self._ground.pop(key, None)) is not None:
            self._dynamics.remove(old)
        boxes = None
        if not is_inside(key):
            boxes = _WHOLE_CHUNK
        elif (survey := self._surveys.at(key)).roles & HARD:
            cells = CellBounds(CHUNK_SHAPE, _GROUND_CELL, HARD)
            cells.add(survey.voxels, (0, 0, 0))
            boxes = cells.boxes()
        corner = np.array(chunk_origin(key), float)
        self._ground[key] = None if boxes is None else self._dynamics.add_ground(corner, boxes)

    def _unload_ground(self) -> None:
        assert self._dynamics
        needed = set().union(*(body.ground for body in self.by_number.values()))
        for key in sorted(self._ground.keys() - needed):
            if (node := self._ground.pop(key)) is not None:
                self._dynamics.remove(node)

    def _set_drag(self, row: int, body: Body) -> None:
        """Drag on spin grows with age, so that nothing rolls or rocks for ever."""
        assert self._dynamics
        angular = min(0.1 + max(self.poses["age"][row] - 2.5, 0) * 0.25, 0.999)
        if body.cushioned:
            self._dynamics.set_drag(body.node, 0.5, max(angular, 0.8))
        else:
            self._dynamics.set_drag(body.node, 0.02, angular)

    def _steer(self, rows: list[int], listed: list[Body], pusher: Pusher | None) -> None:
        poses = self.poses
        for row in rows[self._ticks % 30 :: 30]:
            self._set_drag(row, listed[row])
        for row in set(np.flatnonzero(poses["topple"].any(axis=1)).tolist()).intersection(rows):
            pose, least = poses[row], poses["topple"][row]
            if matrix_of(pose["rotation"])[1, 1] < _LEANING or pose["age"] > _TOPPLE_S:
                pose["topple"] = 0
            elif (lack := 1 - pose["spin"] @ least / (least @ least)) > 0:
                above_foot = np.array([0, pose["pivot"][1] - listed[row].piece.lo[1], 0])
                velocity = pose["velocity"] + cross(lack * least, above_foot)
                self.set_velocity(int(pose["id"]), velocity, pose["spin"] + lack * least)
        for row in np.flatnonzero(np.linalg.norm(poses["velocity"], axis=1) > _FASTEST).tolist():
            self.set_velocity(
                int(poses["id"][row]), poses["velocity"][row] * 0.98, poses["spin"][row]
            )
        if pusher and any(pusher.velocity[::2]):
            self._push(listed, pusher)

    def _push(self, listed: list[Body], pusher: Pusher) -> None:
        positions, wish = self.poses["position"], np.array(pusher.velocity) * (1, 0, 1)
        gaps = np.linalg.norm(positions - positions.clip(pusher.lo, pusher.hi), axis=1)
        offsets = (positions - np.mean([pusher.lo, pusher.hi], axis=0)) * (1, 0, 1)
        touched = (gaps < 0.8 * self._tracks["radius"] + 2) & (positions[:, 1] > pusher.lo[1])
        for row in np.flatnonzero(touched & (offsets @ wish > 0)).tolist():
            pose, away = self.poses[row], offsets[row] / np.linalg.norm(offsets[row])
            lack = 1.2 * wish @ away - pose["velocity"] @ away
            if listed[row].piece.mass < PUSHABLE_KG and lack > 0:
                self.set_velocity(int(pose["id"]), pose["velocity"] + lack * away, pose["spin"])

    def _keep_above_ground(self, before: Any, pose: Any, body: Body) -> None:
        """Bullet lets a thin, fast piece pass through a thin floor. Put it back where they met."""
        assert self._dynamics
        stride = pose["position"] - before["position"]
        start = before["position"] + matrix_of(before["rotation"]) @ body.piece.core.mean(axis=0)
        if (clear := self._dynamics.share_clear(start, start + stride)) < 1:
            short = max(clear - 0.3 / math.hypot(*stride), 0)
            pose["position"] = before["position"] + short * stride
            self._dynamics.place(body.node, pose["position"], pose["rotation"])

    def _time_stillness(self, rows: list[int], seconds: float) -> None:
        tracks, moved = self._tracks, self._moved_from("still") > _STILL_WITHIN
        tracks["still_s"][rows] += seconds
        tracks["still_s"][moved] = 0
        for name in ("position", "rotation"):
            tracks["still"][name][moved] = self.poses[name][moved]

    def _hits(self, rows: list[int], listed: list[Body], before: Array) -> list[Hit]:
        """Of the bodies that were jolted most."""
        after, tracks = self.poses[rows], self._tracks[rows]
        velocities, spins = (after[name] - before[name] for name in ("velocity", "spin"))
        jolts = _speeds(velocities, spins, tracks["radius"])
        lately = after["age"] < tracks["hit_at"] + _IMPACT_GAP_S
        fresh = jolts > np.where(lately, 3 * _LEAST_IMPACT, _LEAST_IMPACT)
        hits = []
        for n in (
            (-jolts * fresh * tracks["radius"]).argsort(kind="stable")[:_IMPACTS_A_TICK].tolist()
        ):
            hit = hit_between(listed[rows[n]].piece, before[n], after[n]) if fresh[n] else None
            if hit and hit.speed > _LEAST_IMPACT:
                self._tracks["hit_at"][rows[n]] = after["age"][n]
                listed[rows[n]].cushioned |= hit.cushioned
                self._set_drag(rows[n], listed[rows[n]])
                hits.append(hit)
        return hits


def _chunks_around(middle: float, half: float) -> range:
    reach = half + _SLACK + 2
    return range(int((middle - reach) // CHUNK), int((middle + reach) // CHUNK) + 1)


def _speeds(velocities: Array, spins: Array, radii: Array) -> Array:
    """About how fast the fastest point of each body goes."""
    return np.linalg.norm(velocities, axis=1) + np.linalg.norm(spins, axis=1) * radii
