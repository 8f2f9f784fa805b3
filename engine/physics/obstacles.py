"""Shows moving pieces to a character as if they were voxels, so that it can stand on them."""

from collections.abc import Callable

import numpy as np

from engine.core.coords import CHUNK, Float3, Key, chunk_origin
from engine.core.jit import at, brief_kernel
from engine.core.quaternions import matrix_of
from engine.core.voxel import Array, frozen
from engine.physics.bodies import PUSHABLE_KG
from engine.physics.piece import Piece
from engine.terrain.materials import STONE

_MARGIN = 70  # voxels around the character, within which it may move or be moved in a frame


@brief_kernel
def fill_turned_box(middle: Array, turn: Array, half: Array, span: Array, voxels: Array) -> None:
    """Make solid the voxels of a span of a chunk whose centres are in a turned box."""
    for x in range(span[0, 0], span[1, 0]):
        for y in range(span[0, 1], span[1, 1]):
            for z in range(span[0, 2], span[1, 2]):
                i, j, k = x + 0.5 - middle[0], y + 0.5 - middle[1], z + 0.5 - middle[2]
                inside = True
                for axis in range(3):
                    along = i * turn[0, axis] + j * turn[1, axis] + k * turn[2, axis]
                    inside &= abs(along) < half[axis]
                if inside:
                    voxels[at(x), at(y), at(z)] = STONE


class Obstacles:
    def __init__(self, world: Callable[[Key], Array | None]) -> None:
        self._world = world
        self._boxes: list[tuple[Array, Array, Array]] = []  # each one's middle, turn and half size
        self._spans = np.zeros((0, 2, 3), np.int64)  # the voxels around each
        self._with_pieces: dict[Key, Array] = {}

    def __bool__(self) -> bool:
        return bool(self._boxes)

    def update(self, pieces: list[Piece], poses: Array, lo: Float3, hi: Float3) -> None:
        """Take in the pieces near a character. Light ones count only underfoot: it pushes them."""
        if not (pieces or self._boxes):
            return
        self._boxes, self._with_pieces, spans = [], {}, []
        gaps = np.linalg.norm(poses["position"] - poses["position"].clip(lo, hi), axis=1).tolist()
        for piece, pose, gap in zip(pieces, poses, gaps, strict=True):
            if gap > piece.radius + _MARGIN:
                continue
            turn, (low, high) = matrix_of(pose["rotation"]), piece.boxes.swapaxes(0, 1)
            middles, halves = pose["position"] + (low + high) @ turn.T / 2, (high - low) / 2
            reaches = halves @ abs(turn).T
            if piece.mass < PUSHABLE_KG and (middles + reaches)[:, 1].max() > lo[1] + 3:
                continue
            near = (abs(middles - middles.clip(lo, hi)) < reaches + _MARGIN).all(axis=1)
            self._boxes += [(middles[n], turn, halves[n] + 0.3) for n in np.flatnonzero(near)]
            spans.append(np.stack([middles - reaches - 1, middles + reaches + 2], axis=1)[near])
        self._spans = np.floor(np.concatenate(spans or [self._spans[:0]])).astype(np.int64)

    def chunk(self, key: Key) -> Array | None:
        """The world's chunk, with the pieces in it."""
        voxels = self._world(key)
        if voxels is None or not self._boxes:
            return voxels
        if key not in self._with_pieces:
            origin = chunk_origin(key)
            spans = (self._spans - origin).clip(0, CHUNK)
            touching = np.flatnonzero((spans[:, 0] < spans[:, 1]).all(axis=1)).tolist()
            voxels = voxels.copy() if touching else voxels
            for n in touching:
                middle, turn, half = self._boxes[n]
                fill_turned_box(middle - origin, turn, half, spans[n], voxels)
            self._with_pieces[key] = frozen(voxels)
        return self._with_pieces[key]
