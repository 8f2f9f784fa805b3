"""A box of a world on its way to a file: read a section at a time, with air all around it."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from engine.content.palette import Palette
from engine.core.boxes import overlap, size_of, window
from engine.core.coords import Int3, int3, shifted
from engine.core.progress import Progress
from engine.core.voxel import Array


@dataclass(frozen=True)
class Region:
    read: Callable[[Int3, Int3], Array]
    lo: Int3
    hi: Int3
    palette: Palette
    progress: Progress

    @property
    def size(self) -> Int3:
        return size_of(self.lo, self.hi)

    def sections(self, width: int, padding: int) -> Iterator[tuple[Int3, Array]]:
        """Each cube that is not all air: its place in the region, and its padded uint16 looks."""
        unpadded = (slice(padding, -padding or None),) * 3
        places = list(itertools.product(*(range(0, side, width) for side in self.size)))
        for n, place in enumerate(places):
            lo = shifted(shifted(self.lo, place), (-padding,) * 3)
            end = int3(map(min, shifted(lo, (padding + width,) * 3), self.hi))
            hi = shifted(end, (padding,) * 3)
            looks = np.zeros(size_of(lo, hi), np.uint16)
            if inside := overlap(lo, hi, self.lo, self.hi):
                looks[window(*inside, lo)] = self.read(*inside)
            if looks[unpadded].astype(np.uint8).any():
                yield int3(place), looks
            self.progress((n + 1) / len(places))
