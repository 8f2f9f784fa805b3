"""The streaming manager's display: one Entity for each tile that has something to draw."""

import itertools
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from panda3d.core import LMatrix4f, ShaderAttrib

from engine.core.coords import TILE, Float3, Int3, TileKey, int3, tiles_of_level
from engine.core.voxel import Array
from engine.meshing.blocky.vertices import TRANSLUCENT
from engine.meshing.mesh import Mesh
from engine.streaming.vacated import Vacated
from game.rendering.entities import EntityPool, TileEntity
from game.rendering.fade import Fade
from game.rendering.geometry import MeshData
from game.rendering.low_quality import EYE_STEP, eye_box, eye_step, low_quality_geoms
from game.rendering.passes import FAR_LEVEL, pass_state, vertex_lighting
from game.rendering.shader_variants import (
    ALL_BUT_LAMPS,
    DAYLIGHT_ALONE,
    LAMPS_TOO,
    PIXEL_LIT,
    Style,
)
from game.rendering.translucent import Sorter, TranslucentPart

_JUMP = 2000  # voxels in one frame


class _Choice(NamedTuple):
    """All that decides which of a mesh's quads are drawn."""

    octants: int = 0
    steady: int = 0  # those of them that are not fading
    eye_box: tuple[Int3, Int3] | None = None  # at `low`, quads that face away from it are left out
    vacated: Sequence[Vacated] = ()


@dataclass(eq=False, slots=True)
class TileMesh:
    """One mesh of one tile."""

    key: TileKey
    mesh: MeshData
    fade: Fade = field(default_factory=Fade)
    drawn_by: TileEntity | None = None
    passes: list[int] = field(default_factory=list)  # of each of its Geoms
    translucent: TranslucentPart | None = None
    lamplit: bool | None = None  # whether a lamp reaches it, if that is known
    built_for: _Choice = field(default_factory=_Choice)


class Terrain:
    def __init__(self, parent: Any) -> None:
        self.root = parent.attach_new_node("terrain")  # not an Entity, which lists its children
        self.root.set_shader_input("fade_times", LMatrix4f())
        self.drawn: dict[TileKey, TileMesh] = {}  # those with an octant to draw
        self.now = 0.0
        self.version = 0  # grows whenever other quads are drawn
        self._entities = EntityPool(self.root)
        self._origin: Int3 = (0, 0, 0)
        self._eye: Int3 = (0, 0, 0)  # rounded down to `_step`
        self._exact_eye: Float3 = (0, 0, 0)
        self._step = EYE_STEP
        self._style = Style()
        self._sorter = Sorter()
        self._lamplit = np.zeros((0, 2, 3))  # boxes
        self._daylit_from: float = math.inf  # tiles from this level up are lit by daylight alone
        self._highlighted: set[TileKey] = set()
        self._vacated: list[Vacated] = []
        self._fades: deque[tuple[float, TileMesh]] = deque()  # by when they end

    def upload(self, key: TileKey, mesh: Mesh) -> TileMesh:
        return TileMesh(key, MeshData(mesh))

    def show(self, tile: TileMesh, octants: int, fade: bool) -> None:
        if fade:
            tile.fade.fade_to(octants, self.now)
            self._fades.append((tile.fade.ends, tile))
        else:
            tile.fade.jump_to(octants)
        self._refresh(tile)

    def replace(self, old: TileMesh, new: TileMesh) -> None:
        new.fade = old.fade
        self.discard(old)
        self.show(new, new.fade.shown, fade=bool(new.fade.fading))

    def discard(self, tile: TileMesh) -> None:
        tile.fade = Fade()
        self._refresh(tile)

    def tidy(self) -> Iterator[None]:
        """End the fades that are over, then refill the Entity pool. Yields after each step."""
        while self._fades and self._fades[0][0] <= self.now:
            _, tile = self._fades.popleft()
            if tile.fade.fading and tile.fade.ends <= self.now:
                self._end_fade(tile)
                yield
        if self.drawn and not self._fades:
            yield from itertools.takewhile(lambda _: not self._fades, self._entities.stock_up())

    def end_fades(self) -> None:
        self._fades.clear()
        for tile in [tile for tile in self.drawn.values() if tile.fade.fading]:
            self._end_fade(tile)

    def set_origin(self, origin: Int3) -> None:
        self._origin = origin
        for tile in self.drawn.values():
            self._place(tile)

    def set_style(self, style: Style) -> None:
        """At low quality terrain is lit at its vertices and casts no shadow: see low_quality.py."""
        if style != self._style:
            self._style = style
            for tile in list(self.drawn.values()):
                tile.lamplit = None
                self._refresh(tile)

    def set_lamplit(self, boxes: Array) -> None:
        """Say where lamps shine, as [n, 2, 3]. Tiles elsewhere may use a shader that has none."""
        self._lamplit, tiles = boxes, list(self.drawn.values())
        if self._style.low_quality and tiles:
            for tile, lamplit in zip(tiles, self._are_lamplit(tiles), strict=True):
                if tile.lamplit != lamplit:
                    tile.lamplit = lamplit
                    self._assign_shaders(tile)

    def set_outdoors(self, outdoors: bool, other_lights: bool) -> None:
        """Say whether the eye is under the open sky, and whether a fire or the headlamp is lit."""
        level = (FAR_LEVEL if other_lights else 0) if outdoors else math.inf
        if self._style.low_quality and level != self._daylit_from:
            self._daylit_from = level
            for tile in self.drawn.values():
                self._assign_shaders(tile)

    def set_eye(self, eye: Float3) -> None:
        self._sorter.follow(eye)
        before, travel = (self._eye, self._step), math.dist(eye, self._exact_eye)
        # After a jump, as to a bookmark, the eye is not moving.
        self._step = step = eye_step(self._step, travel if travel < _JUMP else 0)
        self._exact_eye, self._eye = eye, int3(p // step * step for p in eye)
        if self._style.low_quality and (self._eye, step) != before:
            for tile in list(self.drawn.values()):
                if tile.built_for.eye_box != eye_box(tile.key, self._eye, tile.mesh.layout, step):
                    self._refresh(tile)

    def leave_out(self, vacated: list[Vacated]) -> None:
        """Draw nothing in these places, whatever the meshes have there."""
        changed, self._vacated = set(vacated).symmetric_difference(self._vacated), vacated
        for each in changed:
            for key in list(filter(each.reaches, self.drawn)):
                self._refresh(self.drawn[key])

    def highlight(self, lo: Int3, hi: Int3) -> None:
        """Say where a tool tints the terrain. Tiles elsewhere may use a shader that cannot."""
        if not self._style.low_quality:
            return
        highlighted: set[TileKey] = set()
        for level in range(FAR_LEVEL if lo != hi else 0):
            x, y, z = (
                range((a >> level) // TILE, (b >> level) // TILE + 1)
                for a, b in zip(lo, hi, strict=True)
            )
            if len(x) * len(y) * len(z) < len(self.drawn):
                highlighted.update(tiles_of_level(level, x, y, z))
            else:
                highlighted.update(key for key in self.drawn if key[0] == level)
        changed, self._highlighted = highlighted ^ self._highlighted, highlighted
        for key in changed & self.drawn.keys():
            self._assign_shaders(self.drawn[key])

    def entities(self) -> list[TileEntity]:
        return [tile.drawn_by for tile in self.drawn.values() if tile.drawn_by]

    def close(self) -> None:
        for tile in list(self.drawn.values()):
            self.discard(tile)
        self._entities.close()

    def _end_fade(self, tile: TileMesh) -> None:
        tile.fade.fading = 0
        self._refresh(tile)

    def _refresh(self, tile: TileMesh) -> None:
        """Make what is drawn agree with a tile's fade, the eye and the style."""
        if octants := tile.fade.drawn:
            self.drawn[tile.key] = tile
        else:
            tile.lamplit = None
            if self.drawn.get(tile.key) is tile:
                del self.drawn[tile.key]
        seen_from = (
            eye_box(tile.key, self._eye, tile.mesh.layout, self._step)
            if self._style.low_quality and octants
            else None
        )
        vacated = [each for each in self._vacated if each.reaches(tile.key)]
        if (wanted := _Choice(octants, tile.fade.steady, seen_from, vacated)) != tile.built_for:
            tile.built_for, self.version = wanted, self.version + 1
            self._build(tile)
        self._assign_shaders(tile)

    def _build(self, tile: TileMesh) -> None:
        (octants, steady, seen_from, vacated), mesh = tile.built_for, tile.mesh
        mesh.left_out = [each.from_tile(tile.key) for each in vacated]
        made: Iterable[tuple[int, Any]] = ()
        if seen_from:
            made = low_quality_geoms(mesh, tile.key[0], octants, steady, seen_from)
        elif octants:
            made = ((n, mesh.geom(n, octants, steady)) for n in mesh.passes if n != TRANSLUCENT)
        geoms = [(draw_pass, geom) for draw_pass, geom in made if geom is not None]
        tile.passes = [draw_pass for draw_pass, _ in geoms]
        if tile.drawn_by and tile.translucent:
            tile.drawn_by.node.remove_all_children()
            self._sorter.remove(tile.translucent)
            tile.translucent = None
        translucent = TRANSLUCENT in mesh.passes and any(
            mesh.counts[n, TRANSLUCENT].any() for n in range(8) if (octants >> n) & 1
        )
        if not (geoms or translucent):
            if tile.drawn_by:
                self._entities.give_back(tile.drawn_by)
            tile.drawn_by = None
            return
        if not tile.drawn_by:
            tile.drawn_by = self._entities.take()
            self._place(tile)
        node = tile.drawn_by.node
        node.remove_all_geoms()
        for _, geom in geoms:
            node.add_geom(geom)
        node.set_bounds(mesh.bounds(octants))
        if translucent:
            tile.translucent = TranslucentPart(node, tile.key, mesh, octants, steady)
            self._sorter.add(tile.translucent)

    def _are_lamplit(self, tiles: list[TileMesh]) -> list[bool]:
        if not len(self._lamplit):
            return [False] * len(tiles)
        keys = np.array([tile.key for tile in tiles])
        widths, reached = TILE << keys[:, :1], True
        for axis, (lo, hi) in enumerate(self._lamplit.T, start=1):
            start = keys[:, axis, None] * widths
            reached = reached & (start < hi) & (start + widths > lo)
        return np.any(reached, axis=1).tolist()

    def _assign_shaders(self, tile: TileMesh) -> None:
        """Give each of a tile's Geoms the shader for its pass, its fade and the quality."""
        if not tile.drawn_by:
            return
        node, fading = tile.drawn_by.node, bool(tile.fade.fading)
        lighting = vertex_lighting(tile.key) if self._style.low_quality else PIXEL_LIT
        if tile.lamplit is None:
            tile.lamplit = self._style.low_quality and self._are_lamplit([tile])[0]
        daylit = tile.key[0] >= self._daylit_from
        lit_by = LAMPS_TOO if tile.lamplit else DAYLIGHT_ALONE if daylit else ALL_BUT_LAMPS
        choices = self._style, lighting, fading, tile.key in self._highlighted, lit_by
        for n, draw_pass in enumerate(tile.passes):
            node.set_geom_state(n, pass_state(draw_pass, *choices))
        if tile.translucent and tile.translucent.node.get_num_geoms():
            tile.translucent.node.set_geom_state(0, pass_state(TRANSLUCENT, *choices))
        if fading:
            times = LMatrix4f(*tile.fade.times)
            node.set_attrib(ShaderAttrib.make().set_shader_input("fade_times", times))
        else:
            node.clear_attrib(ShaderAttrib)

    def _place(self, tile: TileMesh) -> None:
        if tile.drawn_by:
            (level, x, y, z), (east, up, north) = tile.key, self._origin
            width, cell = TILE << level, 1 << level
            position = (x * width - east, y * width - up, z * width - north)
            tile.drawn_by.entity.set_pos_hpr_scale(position, (0, 0, 0), (cell, cell, cell))
