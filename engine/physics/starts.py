"""How a new piece starts to move."""

import math
from typing import Any

import numpy as np

from engine.core.coords import VOXELS_PER_M, Float3
from engine.core.quaternions import UNTURNED, cross, matrix_of, turn_by
from engine.core.voxel import Array
from engine.physics.hits import Hit
from engine.physics.parts import DIRECTIONS
from engine.physics.piece import Piece
from engine.physics.rows import POSE
from engine.physics.surveys import CELL, CELLS, Space, key_of
from engine.physics.tallies import HARD

_UP = np.array([0.0, 1.0, 0.0])
_SLENDER = 3.2  # its centre of mass is this many times as high as its foot is half wide
_LEAST_TOPPLING_HEIGHT = 12  # voxels, of its centre of mass
_BLAST_M_S = 9.0
_SPRING = 0.26  # of the speed at which a piece hit, that its fragments gain
_WAYS = np.array([way for way in DIRECTIONS if any(way)], float)
_WAYS /= np.linalg.norm(_WAYS, axis=1, keepdims=True)


def _random_for(piece: Piece) -> np.random.Generator:
    return np.random.default_rng([abs(n) for n in (*piece.lo, *piece.hi)])


def where_it_stood(piece: Piece) -> Any:
    pose = np.zeros(1, POSE)[0]
    pose["pivot"], pose["position"], pose["rotation"] = piece.pivot, piece.pivot, UNTURNED
    return pose


def toppling(piece: Piece, player: Float3 | None) -> Any:
    """A trunk or a wall that is cut clean through would balance for ever, so it is tipped.

    It goes the way that it overhangs its foot, or else away from the player and to one side,
    where they can see it fall.
    """
    pose, boxes = where_it_stood(piece), piece.hard_boxes
    height = -boxes[:, 0, 1].min()
    foot = boxes[boxes[:, 0, 1] < 2 - height]
    lo, hi = foot[:, 0].min(axis=0), foot[:, 1].max(axis=0)
    half = (hi - lo) / 2 * (1, 0, 1)
    narrow = min(half[0], half[2])
    if height < max(_SLENDER * narrow, _LEAST_TOPPLING_HEIGHT):
        return pose
    random = _random_for(piece)
    way = piece.pivot - player if player else random.normal(size=3)
    way = turn_by(_UP * random.choice((-1, 1)) * random.uniform(0.45, 0.7)) @ way
    if max(half) > 2.5 * narrow:  # a wall falls across its length
        way = np.where(half == narrow, np.copysign(1, way), 0)
    overhang = -(lo + hi) / 2 * (1, 0, 1)
    if (abs(overhang) > half + 0.2 * height).any():
        return pose  # it needs no help
    way = way * (1, 0, 1) / (math.hypot(way[0], way[2]) or 1)
    pose["topple"] = cross(_UP, way) * 0.22 * math.sqrt(9.8 * VOXELS_PER_M / height)
    return pose


def broken_from(piece: Piece, whole: Any, hit: Hit) -> Any:
    """A fragment starts where it was in the whole, and springs away, or no crack would show."""
    pose, random = np.array([whole], POSE)[0], _random_for(piece)
    arm = matrix_of(whole["rotation"]) @ (piece.pivot - whole["pivot"])
    pose["pivot"], pose["position"], pose["topple"] = piece.pivot, whole["position"] + arm, 0
    speed = _SPRING * min(hit.speed, 7 * VOXELS_PER_M) * min(150 / piece.mass, 1)
    way = arm / (math.hypot(*arm) or 1) + 0.9 * hit.normal + 0.35 * random.normal(size=3)
    pose["velocity"] = whole["velocity"] + cross(whole["spin"], arm) + speed * way
    pose["spin"] += random.normal(size=3) * min(0.6 * speed / piece.radius, 4)
    return pose


def thrown(world: Space, piece: Piece, pose: Any, blast: Any) -> tuple[Array, Array] | None:
    """A piece's velocity and spin after a blast, or None if it is out of range."""
    turn, random = matrix_of(pose["rotation"]), _random_for(piece)
    centre = (blast["center"] - pose["position"]) @ turn
    gap = np.linalg.norm(centre - centre.clip(*piece.hard_boxes.swapaxes(0, 1)), axis=1).min()
    if (nearness := 1 - gap / (3.5 * blast["radius"])) <= 0:
        return None
    away = pose["position"] - blast["center"]
    away = away / (math.hypot(*away) or 1) + 0.35 * _UP + 0.2 * random.normal(size=3)
    if piece.radius < 2 * blast["radius"]:  # what is driven into a wall bursts out of it
        away = _open_way(world, pose["position"], piece.radius + 10, away)
    lightness = min((0.6 * blast["radius"] ** 2 / piece.mass) ** 0.5, 1)
    speed = _BLAST_M_S * VOXELS_PER_M * nearness * lightness * random.uniform(0.6, 1)
    spin = random.normal(size=3) * min(speed / piece.radius / 5, 5)
    return pose["velocity"] + speed * away / np.linalg.norm(away), pose["spin"] + spin


def _open_way(world: Space, start: Array, reach: float, wish: Array) -> Array:
    """The way nearest to a wish in which there is room, this far from a point."""
    room = np.zeros(len(_WAYS), bool)
    for n, (x, y, z) in enumerate(np.floor(start + _WAYS * reach).astype(int).tolist()):
        cell = world.at(key_of((x, y, z))).cell_roles[
            x // CELL % CELLS, y // CELL % CELLS, z // CELL % CELLS
        ]
        room[n] = not cell & HARD
    blocked = _WAYS[~room] @ _WAYS.T > 0.65  # the ways that graze a blocked one
    scores = _WAYS @ wish - 0.7 * blocked.sum(axis=0)
    return _WAYS[scores.argmax()] + 0.25 * wish
