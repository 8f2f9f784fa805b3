"""Models from other programs. They can be built at any size, and are never held as one array."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache, partial

import numpy as np

from engine.content.palette import Colors
from engine.content.table import PLANT, block_table
from engine.core.boxes import check_inside, size_of
from engine.core.coords import VOXEL_M, Int3, Key, chunks_in, int3, shifted
from engine.core.errors import Refusal
from engine.core.progress import Progress, no_progress
from engine.core.voxel import Array, materials
from engine.editing.clipboard import Clip, reoriented
from engine.editing.doors import Door
from engine.editing.modes import Colored, Edit, Overwriting, Reader, is_solid
from engine.editing.orientation import UPRIGHT, Orientation
from engine.editing.shapes import Shape

_SKETCH_CELLS = 1 << 19


class Volume(ABC):
    """A model as voxels. Its cells hold numbers, of which 0 leaves the world as it is."""

    size: Int3
    looks: Array  # uint16 [number]
    colors: Colors  # what the custom looks mean
    doors: Sequence[Door] = ()

    @abstractmethod
    def numbers(self, lo: Int3, hi: Int3) -> Array:
        """Those in a box that is within `size`."""

    @abstractmethod
    def boxes(self) -> Iterable[tuple[Int3, Int3]]:
        """Together they hold all that is not 0."""

    def as_clip(self) -> Clip:
        return Clip(self.looks.astype(np.uint32)[self.numbers((0, 0, 0), self.size)], self.colors)


class Model(ABC):
    size: Int3  # in voxels, as it was asked for
    warnings: Sequence[str] = ()  # of what could not be read
    blocks: Int3 | None = None  # along each axis, if it is made of them

    @abstractmethod
    def check(self, size: Int3) -> None:
        """Refuse a size that is past a limit. It is quick enough for every frame."""

    @abstractmethod
    def volume(self, size: Int3, progress: Progress) -> Volume:
        """Stretched to fill a box."""

    def rooms(self, size: Int3) -> Volume | None:
        """The space between its floors and its roofs, if it is a building."""
        return None

    @cached_property
    def sketch(self) -> Clip:
        """A small copy, for a ghost. It takes a while the first time."""
        longest = 512
        while np.prod(size := self.size_for(max(self.size), longest)) > _SKETCH_CELLS:
            longest = longest * 7 // 8
        return self.volume(size, no_progress).as_clip()

    def size_for(self, old: int, new: int) -> Int3:
        """Its size, if a length that is `old` in `size` becomes `new`."""
        return int3(max(round(side * new / old), 1) for side in self.size)

    def advice(self) -> str:
        """What to ask for, if `size` is past a limit."""
        return "use a smaller --scale"

    def check_as_asked(self) -> None:
        try:
            self.check(self.size)
        except Refusal as refusal:
            raise Refusal(f"{refusal}; {self.advice()}") from None

    def placed_at(self, lo: Int3, progress: Progress = no_progress) -> Edit:
        self.check_as_asked()
        check_inside(lo, shifted(lo, self.size), "this model")
        return PlacedVolume(self.volume(self.size, progress), lo).as_edit()


def too_large(size: Int3, problem: str) -> Refusal:
    metres = " x ".join(f"{side * VOXEL_M:,.5g}" for side in size)
    return Refusal(f"at {metres} m {problem}")


class PlacedVolume(Shape, Colored, Overwriting):
    """A volume that is mirrored, turned, and set in the world. It is its own edit's mode."""

    def __init__(self, volume: Volume, lo: Int3, orientation: Orientation = UPRIGHT) -> None:
        self.volume, self.lo, self.orientation = volume, lo, orientation
        self.looks = reoriented(orientation.rotations())[volume.looks].astype(np.uint32)
        self._has_plants = _is_plant(self.looks).any()
        # Each chunk asks for its mask, and then for its voxels.
        self._numbers = lru_cache(maxsize=8)(partial(_placed_numbers, volume, lo, orientation))

    def as_edit(self, keep_clear: Shape | None = None) -> Edit:
        volume, orientation = self.volume, self.orientation
        doors = tuple(orientation.door(door, volume.size).moved(self.lo) for door in volume.doors)
        return Edit(self, self, None, keep_clear, volume.colors, doors, at_rest=True)

    def recolored(self, looks: dict[int, int]) -> "PlacedVolume":
        other = copy.copy(self)
        other.looks = np.array([looks.get(look, look) for look in self.looks.tolist()], np.uint32)
        return other

    def bounds(self) -> tuple[Int3, Int3]:
        return self.lo, shifted(self.lo, self.orientation.size(self.volume.size))

    def extent(self) -> int:
        return 0  # a model has limits of its own

    def chunks(self) -> Iterable[Key]:
        for box in self.volume.boxes():
            lo, hi = self.orientation.box(*box, self.volume.size)
            yield from chunks_in(shifted(lo, self.lo), shifted(hi, self.lo))

    def mask(self, lo: Int3, hi: Int3) -> Array:
        return self._numbers(lo, hi) != 0

    def __call__(self, voxels: Array, lo: Int3, hi: Int3, read: Reader) -> Array:
        new = self.looks.take(self._numbers(lo, hi))
        if not (self._has_plants and voxels.any()):
            return new
        return np.where(is_solid(voxels) & _is_plant(new), voxels, new)  # they would leave holes


def _is_plant(voxels: Array) -> Array:
    return block_table().roles.take(materials(voxels)) == PLANT


def _placed_numbers(
    volume: Volume, origin: Int3, orientation: Orientation, lo: Int3, hi: Int3
) -> Array:
    """The numbers in a box of the world, of a volume whose low corner is at `origin`."""
    box = size_of(origin, lo), size_of(origin, hi)
    if orientation == UPRIGHT:
        return volume.numbers(*box)
    return orientation.array(volume.numbers(*orientation.own_box(*box, volume.size))).copy()
