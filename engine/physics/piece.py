"""A piece: voxels that move as one rigid body, and what Bullet needs to know of them."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.content.table import LEAVES, LOOSE, RIGID, SOLID, block_table
from engine.core.boxes import size_of
from engine.core.coords import CHUNK, OCTANTS, VOXEL_M, Int3, chunk_origin, int3
from engine.core.jit import at, kernel
from engine.core.voxel import Array, dense
from engine.physics.boxes import CellBounds
from engine.physics.parts import next_stretch, stretches
from engine.physics.rows import Model
from engine.physics.support import Work

HARD = RIGID | LOOSE
_MOST_CELLS = 40  # along its longest side
_CROWN_SCALE = 0.7  # leaves give way, so only the heart of a crown collides
_CLEARANCE = 0.1  # voxels, so that a piece slides down a shaft of its own size


@kernel
def _add_up(
    voxels: Array, traits: tuple[Array, Array], corner: Int3, totals: tuple[Array, ...]
) -> None:
    """Add a chunk to the `totals`: counts and looks by material, a box, and mass moments.

    The moments are float64 [3, 3]: the mass, and its first and second moments, along each axis.
    """
    (roles, densities), (counts, looks, box, moments) = traits, totals
    for row in range(CHUNK**2):
        steps, x, y = stretches(voxels, row), (row >> 5) + corner[0], (row & 31) + corner[1]
        while steps:
            start, end, steps = next_stretch(steps)
            material = at(voxels[at(row >> 5), at(row & 31), at(start)] & 0xFF)
            if roles[material]:
                counts[material] += end - start
                looks[material] = voxels[at(row >> 5), at(row & 31), at(start)] & 0xFFFF
                mass = densities[material] * (end - start)
                spans = (x, 1), (y, 1), (start + corner[2], end - start)
                for axis, (low, length) in enumerate(spans):
                    box[0, axis], box[1, axis] = (
                        min(box[0, axis], low),
                        max(box[1, axis], low + length),
                    )
                    middle = low + length / 2
                    moments[0, axis] += mass
                    moments[1, axis] += mass * middle
                    moments[2, axis] += mass * (middle * middle + length * length / 12)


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
    """None if there is nothing solid in it."""
    table, origin = block_table(), chunk_origin(next(iter(model)))
    (counts, looks), moments = np.zeros((2, 256), np.int64), np.zeros((3, 3))
    box = np.array([[1 << 40] * 3, [-1 << 40] * 3])
    for key, chunk in model.items():
        corner = size_of(origin, chunk_origin(key))
        _add_up(
            dense(chunk.words(key)),
            (table.roles, table.densities),
            corner,
            (counts, looks, box, moments),
        )
        yield
    present = int(np.bitwise_or.reduce(table.roles[counts > 0]))
    if not present & SOLID:
        return None
    (lo, hi), (mass, first, second) = map(int3, box + origin), moments
    pivot, spread = origin + first / mass, second / mass - (first / mass) ** 2
    size = size_of(lo, hi)
    cell = 1 << math.ceil(math.log2(max(max(size) / _MOST_CELLS, 1)))
    roles = [role for role in (HARD, LEAVES) if present & role]
    covers = [CellBounds(size, cell, role) for role in roles]
    for key, chunk in model.items():
        voxels = dense(chunk.words(key))
        for cover in covers:
            cover.add(voxels, size_of(lo, chunk_origin(key)))
        yield
    most = min(4 + max(size) // 2, 110)
    hard = covers[0].boxes(most) + (lo - pivot) + ((_CLEARANCE,), (-_CLEARANCE,))
    crown = _heart(covers[1].boxes(most / 2)) + (lo - pivot) if covers[1:] else hard[:0]
    kilograms = float(mass[0]) * VOXEL_M**3
    gyration = spread.sum() - spread
    steady = np.maximum(gyration, gyration.max() / 50) + 0.5  # or a needle would spin wildly
    return Piece(model, lo, hi, pivot, kilograms, steady, counts, looks, hard, crown)


def _heart(boxes: Array) -> Array:
    middle = np.average(boxes.mean(axis=1), 0, np.diff(boxes, axis=1).prod(axis=2).ravel())
    return middle + _CROWN_SCALE * (boxes - middle)
