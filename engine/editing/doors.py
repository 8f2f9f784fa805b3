"""A door: some voxels of the world that have been given a hinge."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from engine.core.boxes import size_of
from engine.core.coords import VOXELS_PER_M, Int3, int3, shifted, with_axis
from engine.core.errors import DamagedRecord, Refusal
from engine.core.rotations import NORMALS, flipped_box, turned_array, turned_box, turned_vector
from engine.core.voxel import Array
from engine.editing.profiles import Masked

LARGEST_M, THICKEST_M = 6, 1
_HINGES = [int3(normal) for normal in NORMALS.tolist() if not normal[1]]


def fits_a_hinge(size: Int3) -> bool:
    thin = min(size[0], size[2]) <= THICKEST_M * VOXELS_PER_M
    return thin and min(size) > 0 and max(size) <= LARGEST_M * VOXELS_PER_M


def check_door_size(size: Int3) -> None:
    if not fits_a_hinge(size):
        raise Refusal(f"a door can be at most {LARGEST_M} m wide or high, and {THICKEST_M} m thick")


@dataclass(frozen=True, eq=False)
class Door:
    """It holds no voxels, so that they can be painted, dug and burnt like any others."""

    leaf: Array  # bool: which voxels of its box swing, as they stand when it is shut
    hinge: Int3  # the level direction from its middle to its hinge, when it is shut
    shut_at: Int3  # the low corner of its box
    now_at: Int3
    turn: int = 0  # in quarters, from north to east: 0 if it is shut, or else ±1

    @property
    def shape(self) -> Masked:
        """Its voxels as they now stand."""
        return Masked(self.now_at, turned_array(self.leaf, self.turn))

    def moved(self, by: Int3, times: int = 1) -> "Door":
        shut_at, now_at = (shifted(at, by, times) for at in (self.shut_at, self.now_at))
        return replace(self, shut_at=shut_at, now_at=now_at)

    def turned(self, within: Int3, quarters: int) -> "Door":
        """As the array of this size that holds it is turned."""
        shut, now = (turned_box(*box, within, quarters)[0] for box in self._boxes())
        leaf, hinge = turned_array(self.leaf, quarters), turned_vector(self.hinge, quarters)
        return Door(leaf, hinge, shut, now, self.turn)

    def flipped(self, within: Int3, axis: int) -> "Door":
        shut, now = (flipped_box(*box, within, axis)[0] for box in self._boxes())
        hinge = with_axis(self.hinge, axis, -self.hinge[axis])
        return Door(np.flip(self.leaf, axis), hinge, shut, now, self.turn * (-1, 1, -1)[axis])

    def resampled(self, sources: list[Array]) -> "Door | None":
        """Given the old x, y and z that each new one copies. The result counts as shut."""
        lo, hi = self.shape.bounds()
        spans = [np.searchsorted(each, ends) for each, *ends in zip(sources, lo, hi, strict=True)]
        kept = [each[a:b] - low for each, (a, b), low in zip(sources, spans, lo, strict=True)]
        leaf, at = self.shape.chosen[np.ix_(*kept)], int3(a for a, _ in spans)
        fits = leaf.any() and fits_a_hinge(int3(leaf.shape))
        return Door(leaf, turned_vector(self.hinge, self.turn), at, at) if fits else None

    def saved(self) -> list[Any]:
        """For msgpack."""
        bits = np.packbits(self.leaf).tobytes()
        return [self.leaf.shape, bits, self.hinge, self.shut_at, self.now_at, self.turn]

    @classmethod
    def load(cls, saved: Any) -> "Door":
        try:
            size, bits, hinge, shut_at, now_at, turn = saved
            numbers = (*size, *hinge, *shut_at, *now_at, turn)
            if any(type(n) is not int or abs(n) > 2**31 for n in numbers) or abs(turn) > 1:
                raise ValueError
            swung = max(map(abs, size_of(int3(shut_at), int3(now_at))))
            if not fits_a_hinge(int3(size)) or tuple(hinge) not in _HINGES or swung > 1000:
                raise ValueError
            leaf = np.unpackbits(np.frombuffer(bits, np.uint8))[: np.prod(size)].reshape(size)
        except (ValueError, TypeError):
            raise DamagedRecord("a hinge is damaged") from None
        return cls(leaf.astype(bool), int3(hinge), int3(shut_at), int3(now_at), turn)

    def _boxes(self) -> list[tuple[Int3, Int3]]:
        return [Masked(self.shut_at, self.leaf).bounds(), self.shape.bounds()]
