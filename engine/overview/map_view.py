"""Which part of the world a map shows, and the tiles that it is made of."""

import itertools
import math
from typing import NamedTuple

from engine.core.coords import CHUNK, TOP_LEVEL, VOXELS_PER_M, WORLD_HI

MapKey = tuple[int, int, int]  # of a map tile: its level, then x and z in units of its width
Point = tuple[float, float]

TILE_COLUMNS = 4  # of chunks, along each side of a tile
TILE_CELLS = TILE_COLUMNS * CHUNK  # each is one pixel of the tile


class MapView(NamedTuple):
    """North is up. A place is x and z in voxels, and a pixel counts from the top left corner."""

    middle: Point
    voxels_per_pixel: float
    size: Point  # in pixels

    @property
    def level(self) -> int:
        """The one whose cells are nearest to a pixel in width."""
        return min(max(round(math.log2(self.voxels_per_pixel)), 0), TOP_LEVEL)

    def pixel_of(self, x: float, z: float) -> Point:
        return (
            self.size[0] / 2 + (x - self.middle[0]) / self.voxels_per_pixel,
            self.size[1] / 2 - (z - self.middle[1]) / self.voxels_per_pixel,
        )

    def place_at(self, across: float, down: float) -> Point:
        return (
            self.middle[0] + (across - self.size[0] / 2) * self.voxels_per_pixel,
            self.middle[1] - (down - self.size[1] / 2) * self.voxels_per_pixel,
        )

    def panned(self, right: float, down: float) -> "MapView":
        """By some pixels. Its middle stays in the world."""
        place = self.place_at(self.size[0] / 2 + right, self.size[1] / 2 + down)
        x, z = (min(max(n, -WORLD_HI[0]), WORLD_HI[0]) for n in place)
        return self._replace(middle=(x, z))

    def zoomed(self, voxels_per_pixel: float, about: Point) -> "MapView":
        """The place at the pixel `about` stays there."""
        view = self._replace(voxels_per_pixel=voxels_per_pixel)
        across, down = view.pixel_of(*self.place_at(*about))
        return view.panned(across - about[0], down - about[1])

    def tiles(self, level: int) -> list[MapKey]:
        """Those in view and in the world, from the middle outwards."""
        width = TILE_CELLS << level
        (west, north), (east, south) = self.place_at(0, 0), self.place_at(*self.size)
        xs, zs = (
            range(int(max(low, -WORLD_HI[0]) // width), math.ceil(min(high, WORLD_HI[0]) / width))
            for low, high in ((west, east), (south, north))
        )
        middle = [n / width - 0.5 for n in self.middle]
        places = sorted(itertools.product(xs, zs), key=lambda place: math.dist(place, middle))
        return [(level, x, z) for x, z in places]

    def square_of(self, tile: MapKey) -> tuple[int, int, int, int]:
        """Its left, top, right and bottom edges in whole pixels, which its neighbours share."""
        level, x, z = tile
        width = TILE_CELLS << level
        left, top = self.pixel_of(x * width, (z + 1) * width)
        right, bottom = self.pixel_of((x + 1) * width, z * width)
        return round(left), round(top), round(right), round(bottom)

    def scale_bar(self, most_pixels: float) -> tuple[float, str]:
        """The longest round distance that fits: its length in pixels, and in words."""
        most_m = most_pixels * self.voxels_per_pixel / VOXELS_PER_M
        power = 10 ** math.floor(math.log10(most_m))
        metres = max(step * power for step in (1, 2, 5) if step == 1 or step * power <= most_m)
        return metres * VOXELS_PER_M / self.voxels_per_pixel, distance_in_words(metres)


def distance_in_words(metres: float) -> str:
    if metres >= 999.5:
        return f"{round(metres / 1000, 1):,g} km"
    return f"{metres:.0f} m" if metres >= 1 else f"{100 * metres:.0f} cm"
