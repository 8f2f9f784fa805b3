"""A piece: voxels that move as one rigid body, and what Bullet needs to know of them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.content.table import LEAVES, RIGID, SOLID, block_table
from engine.core.boxes import size_of
from engine.core.coords import CHUNK, OCTANTS, VOXEL_M, Int3, chunk_origin, int3
from engine.core.voxel import Array, dense
from engine.physics.boxes import CellBounds
from engine.physics.rows import Model
from engine.physics.tallies import HARD, TALLY_CELL, Tally, tally_of
from engine.physics.work import Work

_MOST_CELLS = 40  # along its longest side
_CROWN_SCALE = 0.45  # leaves give way, so only the heart of a crown collides
_CLEARANCE = 0.1  # voxels, so that a piece slides down a shaft of its own size


@dataclass(frozen=True, eq=False)
class Piece:
    """Lengths are in voxels, and boxes are float [n, 2, 3], measured from the pivot."""

    model: Model
    lo: Int3  # a box around it, in the model
    hi: Int3
    pivot: Array  # its centre of mass, in the model
    mass: float  # kg
    gyration: Array  # its inertia about each axis, over its mass
    counts: Array  # of voxels, by material
    looks: Array  # one of each material
    hard_boxes: Array  # around what bears it when it lands
    crown_boxes: Array

    @cached_property
    def boxes(self) -> Array:
        return np.concatenate([self.hard_boxes, self.crown_boxes])

    @cached_property
    def radius(self) -> float:
        return float(np.linalg.norm(abs(self.boxes).max(axis=1), axis=1).max())

    @cached_property
    def outline(self) -> Array:
        """Boxes that hold all of it: just one, unless it is large."""
        whole = np.array([[self.boxes[:, 0].min(axis=0), self.boxes[:, 1].max(axis=0)]])
        return whole if self.radius < 2 * CHUNK else self.boxes

    @cached_property
    def corners(self) -> Array:
        """Of the box around it, in the model: [8, 3]."""
        return np.where(OCTANTS, self.hi, self.lo)

    @cached_property
    def core(self) -> Array:
        """Its largest hard box."""
        return self.hard_boxes[np.diff(self.hard_boxes, axis=1).prod(axis=2).argmax()]

    @cached_property
    def weakest(self) -> int:
        """The least strength of what could break."""
        table = block_table()
        return int(table.strengths[(self.counts > 0) & (table.roles & RIGID != 0)].min(initial=255))

    def main_look(self, role: int) -> int:
        """A look of the material that has the most mass, among those of some roles."""
        table = block_table()
        return int(self.looks[(self.counts * table.densities * (table.roles & role != 0)).argmax()])

    def volume(self, role: int = SOLID) -> int:
        return int(self.counts[block_table().roles & role != 0].sum())


def measure(model: Model) -> Work[Piece | None]:
    """Work out a model's mass and collision boxes. None if there is nothing solid in it."""
    tallies = []
    for chunk in model.values():
        tallies.append(tally_of(chunk.encoded))
        yield
    counts = np.sum([tally.counts for tally in tallies], axis=0)
    looks = np.max([tally.looks for tally in tallies], axis=0)
    boxes = np.array([tally.box for tally in tallies])
    present = int(np.bitwise_or.reduce(block_table().roles[counts > 0]))
    if not present & SOLID:
        return None
    corners = np.array(list(model))[:, 1:] * CHUNK
    lo, hi = int3((corners + boxes[:, 0]).min(axis=0)), int3((corners + boxes[:, 1]).max(axis=0))
    kilograms, centre, gyration = _inertia(tallies, corners - lo)
    pivot = lo + centre
    roles = [role for role in (HARD, LEAVES) if present & role]
    start, covers = yield from _covers(model, tallies, lo, hi, roles)
    most = min(4 + max(size_of(lo, hi)) // 2, 110)
    hard = covers[0].boxes(most) + (start - pivot) + ((_CLEARANCE,), (-_CLEARANCE,))
    crown = _heart(covers[1].boxes(most / 2)) + (start - pivot) if covers[1:] else hard[:0]
    return Piece(model, lo, hi, pivot, kilograms, gyration, counts, looks, hard, crown)


def _inertia(tallies: list[Tally], corners: Array) -> tuple[float, Array, Array]:
    """The mass, centre of mass and gyration of chunks with these corners, by parallel axes."""
    masses, firsts, seconds = np.array([tally.moments for tally in tallies]).swapaxes(0, 1)
    mass, first = masses.sum(axis=0), (firsts + masses * corners).sum(axis=0)
    second = (seconds + 2 * firsts * corners + masses * corners**2).sum(axis=0)
    spread = second / mass - (first / mass) ** 2
    gyration = spread.sum() - spread
    steady = np.maximum(gyration, gyration.max() / 50) + 0.5  # or a needle would spin wildly
    return float(mass[0]) * VOXEL_M**3, first / mass, steady


def _covers(
    model: Model, tallies: list[Tally], lo: Int3, hi: Int3, roles: list[int]
) -> Work[tuple[Array, list[CellBounds]]]:
    """The bounds of each role's voxels, and the corner that those count from."""
    size, corners = size_of(lo, hi), np.array(list(model))[:, 1:] * CHUNK
    cell = 1 << math.ceil(math.log2(max(max(size) / _MOST_CELLS, 1)))
    if cell >= TALLY_CELL:
        start = corners.min(axis=0)
        size = int3(corners.max(axis=0) + CHUNK - start)
        covers = [CellBounds(size, TALLY_CELL, role) for role in roles]
        for role, cover in zip(roles, covers, strict=True):
            cover.paste(np.array([tally.bounds[role] for tally in tallies]), corners - start)
        return start, covers
    covers = [CellBounds(size, cell, role) for role in roles]
    for key, chunk in model.items():
        voxels = dense(chunk.words(key))
        for cover in covers:
            cover.add(voxels, size_of(lo, chunk_origin(key)))
        yield
    return np.array(lo), covers


def _heart(boxes: Array) -> Array:
    """A crown's boxes, shrunk towards their middle."""
    middle = np.average(boxes.mean(axis=1), 0, np.diff(boxes, axis=1).prod(axis=2).ravel())
    return middle + _CROWN_SCALE * (boxes - middle)
