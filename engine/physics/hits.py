"""Works out where a piece was hit from how its motion changed.

Bullet knows its contacts, but Panda3D 1.10 gives all those of a query the same point, and going
through every manifold instead would take longer than the step. A blow changes a body's momentum and
its angular momentum, and those two fix the line that it acted along.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from engine.core.quaternions import cross, matrix_of
from engine.core.voxel import Array
from engine.physics.piece import Piece

BOUNCE = 0.09  # the share of its speed that a piece comes back with


class Hit(NamedTuple):
    number: int
    before: Any  # the piece's pose before that tick
    point: Array
    normal: Array  # the way that the piece was pushed
    speed: float  # that was lost at the point
    slope: Array  # how that changes from the point, for each voxel along each axis
    cushioned: bool  # by its own leaves


def hit_between(piece: Piece, before: Any, after: Any) -> Hit | None:
    turn = matrix_of(after["rotation"])
    push, twist = (after["velocity"] - before["velocity"]), (after["spin"] - before["spin"])
    if (strength := math.hypot(*push)) < 1:
        return None
    normal = push / strength
    way = -normal @ turn  # this, and the line, are in the piece's own frame
    on_line = cross(-way, piece.gyration * (twist @ turn)) / strength
    box, arm = _exit(piece.boxes, on_line, way)
    arm = turn @ arm
    speed = float((push + cross(twist, arm)) @ normal) / (1 + BOUNCE)
    slope, cushioned = cross(normal, twist), box >= len(piece.hard_boxes)
    return Hit(int(after["id"]), before, after["position"] + arm, normal, speed, slope, cushioned)


def _exit(boxes: Array, start: Array, way: Array) -> tuple[int, Array]:
    """The box where a line last leaves some, and the point. If it misses, the nearest miss."""
    crossings = (boxes - start) / np.where(abs(way) < 1e-9, 1e-9, way)
    enters, leaves = crossings.min(axis=1).max(axis=1), crossings.max(axis=1).min(axis=1)
    met = enters <= leaves
    n = int(np.where(met, leaves, -np.inf).argmax() if met.any() else (enters - leaves).argmin())
    return n, (start + leaves[n] * way).clip(*boxes[n])
