"""The streaming manager's display: one lean Entity for each tile that shows."""

import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from panda3d.core import (
    BoundingBox,
    GeomNode,
    LMatrix4f,
    ShaderAttrib,
)
from ursina import Entity, destroy

from engine.meshing.mesh import ALL_FACES, EVERY_PART, Mesh
from engine.meshing.quads import SHAPE_PART
from engine.meshing.vertices import CUTOUT, OPAQUE
from engine.streaming.tiles import FADE_S
from engine.voxels.coords import CHUNK, OCTANTS, TILE, Float3, Int3, Key
from engine.voxels.voxel import Array
from game.rendering.geometry import geom_of, vertex_data
from game.rendering.passes import FAR_LEVEL, pass_state, vertex_lit_switches

_LONG_AGO = -1e6
_HIDDEN = (2 * _LONG_AGO,) * 8 + (_LONG_AGO,) * 8
_BARE_LEVEL = 2  # where light is worked out for each vertex, plants are left out from here up
_SPARE_ENTITIES = 768


@dataclass(eq=False, slots=True)
class Piece:
    key: Key
    data: Any
    counts: Array
    passes: list[int]
    heights: tuple[int, int]
    entity: Any = None
    node: Any = None
    shown: int = 0  # octants
    fading: int = 0
    fade_times: list[float] = field(default_factory=lambda: list(_HIDDEN))  # see terrain.vert
    fade_ends: float = 0.0
    faces: int = ALL_FACES  # those that may point at the camera
    built_for: tuple[int, ...] = ()  # the masks that its Geoms were made for
    drawn_passes: list[int] = field(default_factory=list)
    quads: int = 0  # that are drawn


@cache
def _octant_box(octants: int) -> tuple[list[int], list[int]]:
    corners = np.array([OCTANTS[n] for n in range(8) if octants >> n & 1]) * CHUNK
    return corners.min(axis=0).tolist(), (corners.max(axis=0) + CHUNK).tolist()


def _bounds(octants: int, heights: tuple[int, int]) -> Any:
    (x0, y0, z0), (x1, y1, z1) = _octant_box(octants)
    y0, y1 = sorted((max(y0, heights[0]), min(y1, heights[1])))
    return BoundingBox((x0 - 0.1, y0 - 0.1, z0 - 0.1), (x1 + 0.1, y1 + 0.1, z1 + 0.1))


class Terrain:
    def __init__(self, parent: Any) -> None:
        self.root = parent.attach_new_node("terrain")  # plain: an Entity would list its children
        self.root.set_shader_input("fade_times", LMatrix4f())
        self.pieces: dict[Key, Piece] = {}  # those that have an Entity
        self.now = 0.0
        self._origin: Int3 = (0, 0, 0)
        self._vertex_lit, self._view = True, "normal"
        self._eye: Float3 = (0, 0, 0)
        self._showing: set[Piece] = set()
        self._marked: set[Key] = set()
        self._fades: deque[tuple[float, Piece]] = deque()
        self._spare: list[tuple[Any, Any]] = []

    def upload(self, tile: Key, mesh: Mesh) -> Piece:
        return Piece(tile, vertex_data(mesh), mesh.counts, mesh.passes, mesh.heights)

    def show(self, piece: Piece, octants: int, fade: bool) -> None:
        toggled, times = piece.shown ^ octants, piece.fade_times
        for n in range(8):
            if toggled >> n & 1:
                appears = octants >> n & 1
                begins, other = (n, 8 + n) if appears else (8 + n, n)
                times[begins] = self.now if fade else _LONG_AGO
                if not fade:
                    times[other] = 2 * _LONG_AGO
        piece.shown = octants
        piece.fading = piece.fading | toggled if fade else piece.fading & ~toggled
        if fade:
            piece.fade_ends = self.now + FADE_S
            self._fades.append((piece.fade_ends, piece))
        self._rebuild(piece)

    def replace(self, old: Piece, new: Piece) -> None:
        new.shown, new.fading, new.fade_times = old.shown, old.fading, old.fade_times
        if new.fading:
            new.fade_ends = self.now + FADE_S
            self._fades.append((new.fade_ends, new))
        self.discard(old)
        self._rebuild(new)

    def discard(self, piece: Piece) -> None:
        piece.shown = piece.fading = 0
        self._rebuild(piece)

    def tidy(self) -> Iterator[None]:
        """End the fades that are over, and in quiet times make Entities for the busy ones."""
        while self._fades and self._fades[0][0] <= self.now:
            _, piece = self._fades.popleft()
            if piece.fading and piece.fade_ends <= self.now:
                piece.fading = 0
                self._rebuild(piece)
                yield
        while not self._fades and self.pieces and len(self._spare) < _SPARE_ENTITIES:
            self._spare.append(self._new_entity())  # the dearest part of showing a tile
            yield

    def end_fades(self) -> None:
        self._fades.clear()
        for piece in [piece for piece in self._showing if piece.fading]:
            piece.fading = 0
            self._rebuild(piece)

    def set_origin(self, origin: Int3) -> None:
        self._origin = origin
        for piece in self.pieces.values():
            self._place(piece)

    def set_style(self, vertex_lit: bool, view: str) -> None:
        if (vertex_lit, view) != (self._vertex_lit, self._view):
            self._vertex_lit, self._view = vertex_lit, view
            for piece in list(self._showing):
                piece.built_for = ()
                self._rebuild(piece)

    def mark(self, lo: Int3, hi: Int3) -> None:
        """Say where a tool tints the terrain. Tiles elsewhere may use a shader that cannot."""
        if not self._vertex_lit:
            return
        marked: set[Key] = set()
        for level in range(FAR_LEVEL if lo != hi else 0):
            x, y, z = (
                range((a >> level) // TILE, (b >> level) // TILE + 1)
                for a, b in zip(lo, hi, strict=True)
            )
            if len(x) * len(y) * len(z) < len(self.pieces):
                marked.update(itertools.product((level,), x, y, z))
            else:
                marked.update(key for key in self.pieces if key[0] == level)
        changed, self._marked = marked ^ self._marked, marked
        for key in changed & self.pieces.keys():
            self._dress(self.pieces[key])

    def face(self, eye: Float3) -> None:
        """Leave out the faces that point away from an eye, unless they have shadows to cast."""
        before, self._eye = self._eye, eye
        if self._vertex_lit and any(
            a // TILE != b // TILE for a, b in zip(before, eye, strict=True)
        ):
            for piece in [
                piece for piece in self._showing if piece.faces != self._faces(piece.key)
            ]:
                self._rebuild(piece)

    def _faces(self, tile: Key) -> int:
        faces, width = ALL_FACES, TILE << tile[0]
        for axis in range(3 if self._vertex_lit else 0):
            apart = self._eye[axis] // width - tile[1 + axis]
            faces ^= (apart != 0) << 2 * axis + (apart > 0)
        return faces

    def close(self) -> None:
        for piece in list(self._showing):
            self.discard(piece)
        for entity, _ in self._spare:
            destroy(entity)

    def in_view(self, camera: Any) -> list[Piece]:
        frustum = camera.node().get_lens().make_bounds()
        frustum.xform(camera.get_mat(self.root))
        return [
            piece
            for piece in self.pieces.values()
            if frustum.contains(piece.entity.node().get_bounds())
        ]

    def _rebuild(self, piece: Piece) -> None:
        octants, piece.faces = piece.shown | piece.fading, self._faces(piece.key)
        (self._showing.add if octants else self._showing.discard)(piece)
        # Fading as one, its octants hide each other's skirts just as well as when they are steady.
        together = (
            piece.fading == octants
            and len({*piece.fade_times}) == 2
            and piece.shown in (0, octants)
        )
        # While octants come and go all skirts are drawn, which spares a rebuild for each of them.
        masks = (octants, octants if together or not piece.fading else 0, piece.faces)
        if masks != piece.built_for:
            piece.built_for = masks
            self._build_geoms(piece, *masks)
        if piece.node is not None:
            self._dress(piece)

    def _build_geoms(self, piece: Piece, octants: int, steady: int, faces: int) -> None:
        geoms, piece.quads = {}, 0
        for draw_pass in piece.passes if octants else ():
            bounds = _bounds(octants, piece.heights)
            seen = faces if draw_pass == OPAQUE else ALL_FACES  # the others are two-sided
            if draw_pass == CUTOUT and self._vertex_lit:  # plants are thinned out, then left out
                seen &= ~(EVERY_PART if piece.key[0] < _BARE_LEVEL else 1 << SHAPE_PART)
            geom, quads = geom_of(
                piece.data, piece.counts, bounds, draw_pass, octants, steady, seen
            )
            if quads:
                geoms[draw_pass], piece.quads = geom, piece.quads + quads
        piece.drawn_passes = list(geoms)
        if not geoms:
            self._take_entity(piece)
            return
        self._give_entity(piece)
        piece.node.remove_all_geoms()
        for geom in geoms.values():
            piece.node.add_geom(geom)
        piece.node.set_bounds(bounds)

    def _dress(self, piece: Piece) -> None:
        switches = vertex_lit_switches(piece.key) if self._vertex_lit else ()
        switches += ("FADING",) * bool(piece.fading)
        switches += ("MARKED",) * (not self._vertex_lit or piece.key in self._marked)
        for n, draw_pass in enumerate(piece.drawn_passes):
            piece.node.set_geom_state(n, pass_state(draw_pass, self._view, *switches))
        if piece.fading:
            times = LMatrix4f(*piece.fade_times)
            piece.node.set_attrib(ShaderAttrib.make().set_shader_input("fade_times", times))
        else:
            piece.node.clear_attrib(ShaderAttrib)

    def _new_entity(self) -> tuple[Any, Any]:
        entity, node = Entity(add_to_scene_entities=False, parent=self.root), GeomNode("tile")
        entity.attach_new_node(node)
        entity.node().set_bounds_type(BoundingBox.BT_box)
        entity.node().set_final(True)
        entity.detach_node()
        return entity, node

    def _give_entity(self, piece: Piece) -> None:
        if piece.entity is not None:
            return
        piece.entity, piece.node = self._spare.pop() if self._spare else self._new_entity()
        piece.entity.reparent_to(self.root)
        self.pieces[piece.key] = piece
        self._place(piece)

    def _take_entity(self, piece: Piece) -> None:
        if piece.entity is None:
            return
        if len(self._spare) < _SPARE_ENTITIES:
            piece.node.remove_all_geoms()
            piece.entity.detach_node()
            self._spare.append((piece.entity, piece.node))
        else:
            destroy(piece.entity)
        piece.entity = piece.node = None
        del self.pieces[piece.key]

    def _place(self, piece: Piece) -> None:
        (level, x, y, z), (east, up, north) = piece.key, self._origin
        width, cell = TILE << level, 1 << level
        position = (x * width - east, y * width - up, z * width - north)
        piece.entity.set_pos_hpr_scale(position, (0, 0, 0), (cell, cell, cell))
