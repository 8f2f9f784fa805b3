"""What water does to a piece that is in it: it lifts it, slows it and carries it."""

from functools import lru_cache
from typing import Any

import numpy as np

from engine.content.table import SOLID, block_table
from engine.core.coords import OCTANTS, VOXEL_M
from engine.core.quaternions import matrix_of
from engine.core.voxel import Array
from engine.physics.piece import Piece
from engine.physics.tallies import HARD
from engine.physics.water.currents import Surface
from engine.physics.water.flow import GRAVITY

_MOST_BOXES = 24
_MOST_BUOYANCY = 3.0  # or something very light would be shot out of the water
_DRAG = np.array([2.5, 7.0, 2.5])  # a second, wholly under water; more up and down, to end bobbing
_SPIN_DRAG = 4.0


def buoyancy_of(piece: Piece) -> float:
    """The weight of the water that it displaces, over its own. Above 1, it floats."""
    table = block_table()
    volume = (piece.volume(HARD) or piece.volume(SOLID)) * VOXEL_M**3
    return min(table.densities[table.water] * volume / piece.mass, _MOST_BUOYANCY)


@lru_cache(maxsize=256)
def _samples(packed_boxes: bytes) -> tuple[Array, Array, Array]:
    """The eighths of the largest of some boxes: their middles, half sizes and shares of volume."""
    boxes = np.frombuffer(packed_boxes).reshape(-1, 2, 3)
    volumes = np.diff(boxes, axis=1).prod(axis=2).ravel()
    lo, hi = boxes[np.argsort(-volumes)[:_MOST_BOXES]].swapaxes(0, 1)
    halves = ((hi - lo) / 4).repeat(8, axis=0)
    middles = lo.repeat(8, axis=0) + halves * (1 + 2 * np.tile(OCTANTS, (len(lo), 1)))
    return middles, halves, halves.prod(axis=1) / halves.prod(axis=1).sum()


def immerse(piece: Piece, pose: Any, water: Surface, seconds: float) -> float:
    """Change a pose's velocity and spin. Returns the share of the piece that is under water."""
    middles, halves, shares = _samples(piece.hard_boxes.tobytes())
    turn, buoyancy = matrix_of(pose["rotation"]), buoyancy_of(piece)
    arms, heights = middles @ turn.T, 2 * halves @ abs(turn[1])
    under = shares * ((water.level - pose["position"][1] - arms[:, 1]) / heights + 0.5).clip(0, 1)
    if not (immersed := float(under.sum())):
        return 0.0
    lift, (east, _, north) = buoyancy * GRAVITY * seconds, under @ arms
    pose["spin"] += turn @ (lift * np.array([-north, 0, east]) @ turn / piece.gyration)
    drag = min(buoyancy * immersed, 1.5) * seconds
    pose["velocity"] += (water.velocity - pose["velocity"]) * drag * _DRAG
    pose["spin"] *= 1 - drag * _SPIN_DRAG
    pose["velocity"][1] += lift * immersed
    return immersed
