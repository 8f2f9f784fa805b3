"""What a change to the world does to still water: it stirs it, and pushes some aside."""

import numpy as np

from engine.content.table import LIQUID, SOLID, SPRING, block_table
from engine.core.coords import CHUNK, Key, chunk_origin, shifted, split_box
from engine.core.jit import at, kernel
from engine.core.voxel import Array
from engine.physics.rows import DROP, SQUARE, STIR
from engine.physics.surveys import CELL, Surveys, Trial, is_inside
from engine.physics.water.gaps import water_in
from engine.state.change import ChangeKind

PUSHED_WIDTH = 32.0  # of a drop that was pushed aside: so wide that it makes a wave, not a spout


def stirred_by(trial: Trial) -> Array:
    """STIRs: a box in each chunk where a trial's changes touch water or a spring."""
    boxes: dict[Key, tuple[Array, Array]] = {}
    if not trial.may_touch(LIQUID | SPRING):
        return np.zeros(0, STIR)
    for key, changed in trial.changes.items():
        if changed.kind == ChangeKind.DATA:
            continue
        origin = chunk_origin(key)
        lo, hi = shifted(origin, changed.lo), shifted(origin, changed.hi)
        lo, hi = shifted(lo, (-1, -1, -1)), shifted(hi, (1, 1, 1))
        for near, inside, _ in split_box(lo, hi):
            if is_inside(near) and (survey := trial.at(near)).roles & (LIQUID | SPRING):
                cells = tuple(slice(s.start // CELL, -(-s.stop // CELL)) for s in inside)
                if (survey.cell_roles[cells] & (LIQUID | SPRING)).any():
                    box = np.array([(s.start, s.stop) for s in inside]).T + chunk_origin(near)
                    box[1, 1] += 1  # a spring feeds the gap above it
                    earlier = boxes.get(near, box)
                    boxes[near] = np.minimum(box[0], earlier[0]), np.maximum(box[1], earlier[1])
    return np.array(list(boxes.values()), STIR)


@kernel
def _find_displaced(old: Array, new: Array, generated: Array, roles: Array, squares: Array) -> None:
    """`squares` is int64 [4, 4, 2]: the water that each square has lost to solids, and its top."""
    for x in range(CHUNK):
        for y in range(CHUNK):
            for z in range(CHUNK):
                was, now = old[at(x), at(y), at(z)], new[at(x), at(y), at(z)]
                if was != now and roles[at(was & 0xFF)] & LIQUID and roles[at(now & 0xFF)] & SOLID:
                    square = squares[x // SQUARE, z // SQUARE]
                    if not roles[generated[x + 1, y + 1, z + 1] & 0xFF] & LIQUID:
                        square[0], square[1] = square[0] + water_in(was), max(square[1], y)


def displaced_by(trial: Trial) -> Array:
    """DROPs of the water whose place a trial fills. The sea takes back what is its own."""
    drops, world = [], trial.base
    assert isinstance(world, Surveys)
    for key, changed in trial.changes.items():
        if changed.kind == ChangeKind.SHAPE and world.may_have_water(key):
            squares = np.zeros((CHUNK // SQUARE, CHUNK // SQUARE, 2), np.int64)
            voxels = world.at(key).voxels, trial.at(key).voxels, world.generated_looks(key)
            _find_displaced(*voxels, block_table().roles, squares)
            for i, k in np.argwhere(squares[..., 0]).tolist():
                (volume, y), middle = squares[i, k].tolist(), SQUARE / 2
                place = np.add(chunk_origin(key), (i * SQUARE + middle, y, k * SQUARE + middle))
                drops.append((*place, 0, PUSHED_WIDTH, volume))
    return np.array(drops, DROP)
