"""A tile's glass and water, which must be drawn from back to front."""

import heapq
import itertools
import math
from typing import Any

from panda3d.core import CullBinAttrib, GeomNode, NodePath

from engine.core.coords import TILE, Float3, TileKey, float3
from engine.core.rotations import TOP
from engine.meshing.blocky.quads import SHAPE_PART
from engine.meshing.blocky.vertices import TRANSLUCENT
from game.rendering.geometry import MeshData
from game.rendering.passes import TRANSLUCENT_BIN, draw_blended

_FIRST = -(1 << 30)
_COARSE = 3  # a level
_STRIDE = 0.3  # of its distance: how far the eye may travel before a part is sorted again


def _slack(level: int) -> int:
    """How many cells the eye may move before a tile's quads are sorted again.

    Coarse tiles are far off, and two panes there seldom overlap by more than a pixel or two.
    """
    return 0 if level < _COARSE else TILE // 2


class TranslucentPart:
    """A node under a tile's own. One that has only tops, as the sea has, needs no sorting."""

    def __init__(
        self, parent: Any, key: TileKey, mesh: MeshData, octants: int, steady: int
    ) -> None:
        self.node = GeomNode("translucent")
        self._key, self._mesh, self._chosen = key, mesh, (octants, steady)
        faces = mesh.counts[:, TRANSLUCENT, : SHAPE_PART + 1].sum(axis=0)
        self.needs_sorting = bool(faces.sum() > faces[TOP])
        self._sorted_for: Float3 | None = None
        self._order = 0
        self.node.set_bounds(mesh.bounds(octants))
        parent.add_child(self.node)
        draw_blended(NodePath(self.node))
        self._set_order(_FIRST)
        if not self.needs_sorting:
            self._build()

    def sort_for(self, eye: Float3) -> float:
        """Returns how far the eye is from the tile, in voxels.

        The order changes only when the eye crosses a plane that a quad could lie in.
        """
        level, *place = self._key
        cells = [p / (1 << level) - n * TILE for p, n in zip(eye, place, strict=True)]
        tiles_away = sum(abs(cell // TILE) for cell in cells)
        self._set_order(-int(tiles_away * (1 << level)))
        sorted_for = float3(min(max(cell // 1, -1), TILE) + 0.5 for cell in cells)
        if self._sorted_for is None or math.dist(sorted_for, self._sorted_for) > _slack(level):
            self._sorted_for = sorted_for
            self._build()
        return math.hypot(*(max(-cell, cell - TILE, 0) for cell in cells)) * (1 << level)

    def _build(self) -> None:
        geom = self._mesh.geom(TRANSLUCENT, *self._chosen, sorted_for=self._sorted_for)
        if geom and self.node.get_num_geoms():
            self.node.set_geom(0, geom)
        elif geom:
            self.node.add_geom(geom)

    def _set_order(self, order: int) -> None:
        if order != self._order:
            self._order = order
            self.node.set_attrib(CullBinAttrib.make(TRANSLUCENT_BIN, order))


class Sorter:
    """Keeps parts in order as the eye moves. The farther one is, the less often it needs that."""

    def __init__(self) -> None:
        self._parts: set[TranslucentPart] = set()
        self._due: list[tuple[float, int, TranslucentPart]] = []  # a heap, by `_travelled`
        self._tickets = itertools.count()
        self._eye: Float3 = (0, 0, 0)
        self._travelled = 0.0

    def add(self, part: TranslucentPart) -> None:
        if part.needs_sorting:
            self._parts.add(part)
            self._sort(part)

    def remove(self, part: TranslucentPart) -> None:
        self._parts.discard(part)
        if len(self._due) > 2 * len(self._parts) + 64:  # each holds a mesh
            self._due = sorted(each for each in self._due if each[2] in self._parts)

    def follow(self, eye: Float3) -> None:
        self._travelled, self._eye = self._travelled + math.dist(eye, self._eye), eye
        while self._due and self._due[0][0] <= self._travelled:
            if (part := heapq.heappop(self._due)[2]) in self._parts:
                self._sort(part)

    def _sort(self, part: TranslucentPart) -> None:
        stride = max(_STRIDE * part.sort_for(self._eye), 0.5)
        heapq.heappush(self._due, (self._travelled + stride, next(self._tickets), part))
