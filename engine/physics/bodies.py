"""The pieces in motion: where each is, what it hits, and when it rests."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from engine.core.coords import CHUNK, VOXELS_PER_M, Float3, Key
from engine.core.quaternions import angles_between, matrices_of, matrix_of
from engine.core.voxel import Array
from engine.physics.budgets import PhysicsBudgets
from engine.physics.floating import buoyancy_of, immerse
from engine.physics.ground import Ground
from engine.physics.hits import Hit, hit_between
from engine.physics.piece import Piece
from engine.physics.rows import POSE
from engine.physics.surveys import Surveys
from engine.physics.water.currents import Surface, surface_near

if TYPE_CHECKING:
    from engine.physics.bullet import Dynamics

M = VOXELS_PER_M
PUSHABLE_KG = 60
# A body is at rest once no point of it has moved by this many voxels for this long.
_STILL_WITHIN, _STILL_FOR_S = 0.7, 0.4
_HELD_A_TICK = 4  # the most bodies that come to rest in one tick
# What the player could push stays loose for longer while they are near.
_LOOSE_WITHIN, _LOOSE_FOR_S, _LEAST_LOOSE_KG = 2.5 * M, 4.0, 2.0
_FASTEST = 40 * M
# A piece that is being tipped is let go once it leans this far, or after this long.
_LEANING, _TOPPLE_S = math.cos(math.radians(14)), 4.0
_LEAST_IMPACT = 1.1 * M  # a change of speed in one tick
_IMPACTS_A_TICK = 5  # or fewer, when there are many bodies to move
_IMPACT_GAP_S = 0.1
_WATER_CHECKS_A_TICK = 16

# What is kept beside each pose, and not saved.
_TRACK = np.dtype(
    [(name, "f8") for name in ("radius", "thickness", "foot", "mass", "still_s", "hit_at")]
    + [("still_position", "f8", 3), ("still_rotation", "f8", 4)]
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
    node: Any = None  # in Bullet; None while it waits for room, or for the player
    held: bool = False  # it has come to rest, and waits to become voxels
    expected: bool = False  # its ground has been asked for
    landings_put_off: int = 0
    cushioned: bool = False  # its crown has met something, and drags from then on
    water: Surface | None = None  # that it is in

    @property
    def afloat(self) -> bool:
        return self.water is not None and buoyancy_of(self.piece) > 1


class Bodies:
    """A body is known by its piece's *number*, which lasts, or by its *row* of `poses`."""

    def __init__(self, surveys: Surveys, budgets: PhysicsBudgets) -> None:
        self.by_number: dict[int, Body] = {}  # in the order of `poses`
        self.poses, self._tracks = np.zeros(0, POSE), np.zeros(0, _TRACK)
        self._surveys, self._budgets = surveys, budgets
        self._dynamics: Dynamics | None = None
        self._ground: Ground | None = None
        self._ticks = 0
        self.splashes: list[tuple[Float3, float, float]] = []  # each one's place, speed and mass

    @property
    def moving(self) -> bool:
        return bool(self._moving_rows())

    def pose_of(self, number: int) -> Any:
        """A view, until a body is added or removed."""
        return self.poses[self._row(number)]

    def add(self, piece: Piece, pose: Any, shown_by: int = 0) -> None:
        self.by_number[int(pose["id"])] = Body(piece, shown_by)
        track = np.zeros(1, _TRACK)
        track["radius"], track["mass"], track["hit_at"] = piece.radius, piece.mass, -math.inf
        track["foot"] = piece.pivot[1] - piece.lo[1]  # how far below the pivot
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
        if body.held:
            self.hold(number, False)
        elif self._dynamics and body.node is not None:
            self._dynamics.set_velocity(body.node, velocity, spin)

    def hold(self, number: int, held: bool) -> None:
        """Hold a body still, or let it go again."""
        body = self.by_number[number]
        self._detach(body)
        body.held, self._tracks["still_s"][self._row(number)] = held, 0
        if self._dynamics:
            self._attach(self._row(number), body)

    def let_go_near(self, keys: Collection[Key]) -> None:
        """Let go of the held bodies that may have lain on something in these chunks."""
        if keys and (held := self.held()):
            corners = CHUNK * np.array(list(keys))[:, 1:]
            lo, hi = corners.min(axis=0), corners.max(axis=0) + CHUNK
            for number in held:
                position, piece = self.pose_of(number)["position"], self.by_number[number].piece
                if math.dist(position, position.clip(lo, hi)) < piece.radius + 2:
                    self.hold(number, False)

    def held(self) -> list[int]:
        """The numbers of the bodies that wait to land, the lowest first."""
        still = self.poses[[body.held for body in self.by_number.values()]]
        return still["id"][still["position"][:, 1].argsort(kind="stable")].tolist()

    def touches_another(self, number: int) -> bool:
        nodes = {body.node for body in self.by_number.values()}
        node = self.by_number[number].node
        return bool(self._dynamics and node is not None and nodes & self._dynamics.touching(node))

    def ground_changed(self, keys: Iterable[Key]) -> None:
        if self._ground:
            self._ground.changed(keys)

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
        centred = self._dynamics and math.dist(centre, self._dynamics.origin) < reach / 2
        if any(near) and not centred:
            self._start_afresh(centre.round())
        room, new = self._budgets.pieces, []
        for row, body in enumerate(self.by_number.values()):
            if near[row] and room and body.shown_by <= shown_revision:
                room -= 1
                if body.node is None:
                    self._attach(row, body)
            else:
                self._detach(body)
            if near[row] and not body.expected:
                body.expected = True
                new.append((body.piece, row))
        if new and self._ground:
            self._ground.expect([piece for piece, _ in new], self.poses[[row for _, row in new]])

    def load_ground(self, deadline: float) -> bool:
        """Give Bullet the ground that the bodies may reach in a tick. False if time ran out."""
        rows, listed = self._moving_rows(), list(self.by_number.values())
        if not (rows and self._ground):
            return True
        return self._ground.load([listed[row].piece for row in rows], self.poses[rows], deadline)

    def load_ahead(self, deadline: float) -> bool:
        return self._ground is None or self._ground.load_ahead(deadline)

    def step(self, seconds: float, pusher: Pusher | None, sheets: Array) -> list[Hit]:
        rows, listed = self._moving_rows(), list(self.by_number.values())
        if not (rows and self._dynamics):
            return []
        self._ticks += 1
        self._steer(rows, listed, pusher)
        if len(sheets) or (self._ground and self._ground.wet) or any(body.water for body in listed):
            self._float(rows, listed, sheets, seconds)
        before, radii = self.poses[rows], self._tracks["radius"][rows]
        stride = seconds * _speeds(before["velocity"], before["spin"], radii).max()
        substeps = min(1 + int(stride / 4), 1 + 24 // len(rows), 4)
        self._dynamics.step(seconds, substeps)
        after = self._dynamics.read([listed[row].node for row in rows])
        for name, values in zip(("position", "rotation", "velocity", "spin"), after, strict=True):
            self.poses[name][rows] = values
        self.poses["age"][rows] += seconds
        strides = np.linalg.norm(after[0] - before["position"], axis=1)
        for n in np.flatnonzero(strides > self._tracks["thickness"][rows] / 2).tolist():
            self._keep_above_ground(before[n], self.poses[rows[n]], listed[rows[n]])
        hits = self._hits(rows, listed, before)
        self._hold_the_still(rows, seconds, pusher)
        return hits

    def _moving_rows(self) -> list[int]:
        listed = enumerate(self.by_number.values())
        return [row for row, body in listed if body.node is not None and not body.held]

    def _row(self, number: int) -> int:
        return int((self.poses["id"] == number).argmax())

    def _start_afresh(self, origin: Array | None) -> None:
        """Make a new Bullet world about an origin, or with None, do without one."""
        for body in self.by_number.values():
            self._detach(body)
        self._ground = self._dynamics = None
        if origin is not None:
            from engine.physics.bullet import Dynamics  # it takes time and memory to load

            self._dynamics = Dynamics(origin)
            self._ground = Ground(self._surveys, self._dynamics)

    def _attach(self, row: int, body: Body) -> None:
        assert self._dynamics
        piece, kilograms = body.piece, 0 if body.held else body.piece.mass
        body.node = self._dynamics.add_body(piece.boxes, kilograms, piece.gyration, self.poses[row])
        self._set_drag(row, body)

    def _detach(self, body: Body) -> None:
        if self._dynamics and body.node is not None:
            self._dynamics.remove(body.node)
        body.node = None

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
        if poses["topple"].any():
            self._topple(rows, listed)
        for row in np.flatnonzero(np.linalg.norm(poses["velocity"], axis=1) > _FASTEST).tolist():
            self.set_velocity(
                int(poses["id"][row]), poses["velocity"][row] * 0.98, poses["spin"][row]
            )
        if pusher and any(pusher.velocity[::2]):
            self._push(listed, pusher)

    def _float(self, rows: list[int], listed: list[Body], sheets: Array, seconds: float) -> None:
        """A body that is out of the water looks for it only now and then."""
        assert self._dynamics
        for row in rows:
            body, pose = listed[row], self.poses[row]
            if not body.water and (row + self._ticks) % (1 + len(rows) // _WATER_CHECKS_A_TICK):
                continue
            (x, y, z), was_dry = pose["position"].tolist(), not body.water
            reach, speed = min(body.piece.radius, 2 * CHUNK), -float(pose["velocity"][1])
            water = surface_near(self._surveys, sheets, (x, y, z), reach)
            body.water = water if water and immerse(body.piece, pose, water, seconds) else None
            if body.water:
                self._dynamics.set_velocity(body.node, pose["velocity"], pose["spin"])
                if was_dry and speed > _LEAST_IMPACT:
                    self.splashes.append(((x, body.water.level, z), speed, body.piece.mass))
                if body.water.moving and body.afloat:  # it must rise and fall with that
                    self._tracks["still_s"][row] = 0

    def _topple(self, rows: list[int], listed: list[Body]) -> None:
        """Keep up the spin of what is being tipped, about its foot, until it leans."""
        assert self._dynamics
        poses, chosen = self.poses, np.array(rows)
        leaning = matrices_of(poses["rotation"])[:, 1, 1] < _LEANING
        poses["topple"][leaning | (poses["age"] > _TOPPLE_S)] = 0
        chosen = chosen[poses["topple"][chosen].any(axis=1)]
        least = poses["topple"][chosen]
        lack = 1 - (poses["spin"][chosen] * least).sum(axis=1) / (least * least).sum(axis=1)
        chosen, extra = chosen[lack > 0.01], (lack[:, None] * least)[lack > 0.01]
        poses["spin"][chosen] += extra
        poses["velocity"][chosen] += np.cross(extra, (0, 1, 0)) * self._tracks["foot"][chosen, None]
        for row in chosen.tolist():
            self._dynamics.set_velocity(
                listed[row].node, poses["velocity"][row], poses["spin"][row]
            )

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

    def _hold_the_still(self, rows: list[int], seconds: float, pusher: Pusher | None) -> None:
        poses, tracks = self.poses, self._tracks
        turned = angles_between(poses["rotation"], tracks["still_rotation"]) * tracks["radius"]
        shifted = np.linalg.norm(poses["position"] - tracks["still_position"], axis=1)
        moved = shifted + turned > _STILL_WITHIN
        tracks["still_s"][rows] += seconds
        tracks["still_s"][moved] = 0
        for name in ("position", "rotation"):
            tracks[f"still_{name}"][moved] = poses[name][moved]
        still = tracks["still_s"] >= _STILL_FOR_S
        if pusher and still.any():
            near = np.linalg.norm(poses["position"] - pusher.lo, axis=1) < _LOOSE_WITHIN
            pushable = (tracks["mass"] > _LEAST_LOOSE_KG) & (tracks["mass"] < PUSHABLE_KG)
            still &= ~(near & pushable) | (tracks["still_s"] >= _LOOSE_FOR_S)
        for number in poses["id"][still][:_HELD_A_TICK].tolist():
            self.hold(number, True)

    def _hits(self, rows: list[int], listed: list[Body], before: Array) -> list[Hit]:
        """Of the bodies that were jolted most."""
        after, tracks = self.poses[rows], self._tracks[rows]
        velocities, spins = (after[name] - before[name] for name in ("velocity", "spin"))
        jolts = _speeds(velocities, spins, tracks["radius"])
        lately = after["age"] < tracks["hit_at"] + _IMPACT_GAP_S
        fresh = jolts > np.where(lately, 3 * _LEAST_IMPACT, _LEAST_IMPACT)
        hits, most = [], max(_IMPACTS_A_TICK - len(rows) // 32, 2)
        for n in (-jolts * fresh * tracks["radius"]).argsort(kind="stable")[:most].tolist():
            hit = hit_between(listed[rows[n]].piece, before[n], after[n]) if fresh[n] else None
            if hit and hit.speed > _LEAST_IMPACT:
                self._tracks["hit_at"][rows[n]] = after["age"][n]
                listed[rows[n]].cushioned |= hit.cushioned
                self._set_drag(rows[n], listed[rows[n]])
                hits.append(hit)
        return hits


def _speeds(velocities: Array, spins: Array, radii: Array) -> Array:
    """About how fast the fastest point of each body goes."""
    return np.linalg.norm(velocities, axis=1) + np.linalg.norm(spins, axis=1) * radii
