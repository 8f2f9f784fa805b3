"""The streaming manager's display: one Entity for each tile that has something to draw."""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from panda3d.core import LMatrix4f, ShaderAttrib

from engine.core.coords import TILE, Float3, Int3, TileKey, int3, tiles_of_level
from engine.meshing.mesh import Mesh
from game.rendering.entities import EntityPool, TileEntity
from game.rendering.fade import Fade
from game.rendering.geometry import MeshData
from game.rendering.low_quality import EYE_STEP, eye_box, low_quality_geoms
from game.rendering.passes import FAR_LEVEL, pass_state, vertex_lighting
from game.rendering.shader_variants import PIXEL_LIT


@dataclass(eq=False, slots=True)
class Piece:
    """One mesh of one tile."""

    key: TileKey
    mesh: MeshData
    fade: Fade = field(default_factory=Fade)
    drawn_by: TileEntity | None = None
    passes: list[int] = field(default_factory=list)  # of each of its Geoms
    built_for: tuple[int, int, Any] = (0, 0, None)  # the drawn and steady octants, and the eye box


class Terrain:
    def __init__(self, parent: Any) -> None:
        self.root = parent.attach_new_node("terrain")  # not an Entity, which lists its children
        self.root.set_shader_input("fade_times", LMatrix4f())
        self.pieces: dict[TileKey, Piece] = {}  # those with an octant to draw
        self.now = 0.0
        self._entities = EntityPool(self.root)
        self._origin: Int3 = (0, 0, 0)
        self._eye: Int3 = (0, 0, 0)  # rounded down to EYE_STEP
        self._low_quality, self._view = True, "normal"
        self._highlighted: set[TileKey] = set()
        self._fades: deque[tuple[float, Piece]] = deque()  # by when they end

    def upload(self, tile: TileKey, mesh: Mesh) -> Piece:
        return Piece(tile, MeshData(mesh))

    def show(self, piece: Piece, octants: int, fade: bool) -> None:
        if fade:
            piece.fade.fade_to(octants, self.now)
            self._fades.append((piece.fade.ends, piece))
        else:
            piece.fade.jump_to(octants)
        self._refresh(piece)

    def replace(self, old: Piece, new: Piece) -> None:
        new.fade = old.fade
        self.discard(old)
        self.show(new, new.fade.shown, fade=bool(new.fade.fading))

    def discard(self, piece: Piece) -> None:
        piece.fade = Fade()
        self._refresh(piece)

    def tidy(self) -> Iterator[None]:
        """End the fades that are over, then refill the Entity pool. Yields after each step."""
        while self._fades and self._fades[0][0] <= self.now:
            _, piece = self._fades.popleft()
            if piece.fade.fading and piece.fade.ends <= self.now:
                self._end_fade(piece)
                yield
        if self.pieces and not self._fades:
            yield from itertools.takewhile(lambda _: not self._fades, self._entities.stock_up())

    def end_fades(self) -> None:
        self._fades.clear()
        for piece in [piece for piece in self.pieces.values() if piece.fade.fading]:
            self._end_fade(piece)

    def set_origin(self, origin: Int3) -> None:
        self._origin = origin
        for piece in self.pieces.values():
            self._place(piece)

    def set_style(self, low_quality: bool, view: str) -> None:
        """At low quality terrain is lit at its vertices and casts no shadow: see low_quality.py."""
        if (low_quality, view) != (self._low_quality, self._view):
            self._low_quality, self._view = low_quality, view
            for piece in list(self.pieces.values()):
                self._refresh(piece)

    def set_eye(self, eye: Float3) -> None:
        before, self._eye = self._eye, int3(p // EYE_STEP * EYE_STEP for p in eye)
        if self._low_quality and self._eye != before:
            for piece in list(self.pieces.values()):
                if piece.built_for[2] != eye_box(piece.key, self._eye):
                    self._refresh(piece)

    def highlight(self, lo: Int3, hi: Int3) -> None:
        """Say where a tool tints the terrain. Tiles elsewhere may use a shader that cannot."""
        if not self._low_quality:
            return
        highlighted: set[TileKey] = set()
        for level in range(FAR_LEVEL if lo != hi else 0):
            x, y, z = (
                range((a >> level) // TILE, (b >> level) // TILE + 1)
                for a, b in zip(lo, hi, strict=True)
            )
            if len(x) * len(y) * len(z) < len(self.pieces):
                highlighted.update(tiles_of_level(level, x, y, z))
            else:
                highlighted.update(key for key in self.pieces if key[0] == level)
        changed, self._highlighted = highlighted ^ self._highlighted, highlighted
        for key in changed & self.pieces.keys():
            self._assign_shaders(self.pieces[key])

    def entities(self) -> list[TileEntity]:
        return [piece.drawn_by for piece in self.pieces.values() if piece.drawn_by]

    def close(self) -> None:
        for piece in list(self.pieces.values()):
            self.discard(piece)
        self._entities.close()

    def _end_fade(self, piece: Piece) -> None:
        piece.fade.fading = 0
        self._refresh(piece)

    def _refresh(self, piece: Piece) -> None:
        """Make what is drawn agree with a piece's fade, the eye and the style."""
        if drawn := piece.fade.drawn:
            self.pieces[piece.key] = piece
        elif self.pieces.get(piece.key) is piece:
            del self.pieces[piece.key]
        seen_from = eye_box(piece.key, self._eye) if self._low_quality and drawn else None
        if (wanted := (drawn, piece.fade.steady, seen_from)) != piece.built_for:
            piece.built_for = wanted
            self._build(piece)
        self._assign_shaders(piece)

    def _build(self, piece: Piece) -> None:
        (octants, steady, seen_from), mesh = piece.built_for, piece.mesh
        made: Iterable[tuple[int, Any]] = ()
        if seen_from:
            made = low_quality_geoms(mesh, piece.key[0], octants, steady, seen_from)
        elif octants:
            made = ((draw_pass, mesh.geom(draw_pass, octants, steady)) for draw_pass in mesh.passes)
        geoms = [(draw_pass, geom) for draw_pass, geom in made if geom is not None]
        piece.passes = [draw_pass for draw_pass, _ in geoms]
        if not geoms:
            if piece.drawn_by:
                self._entities.give_back(piece.drawn_by)
            piece.drawn_by = None
            return
        if not piece.drawn_by:
            piece.drawn_by = self._entities.take()
            self._place(piece)
        node = piece.drawn_by.node
        node.remove_all_geoms()
        for _, geom in geoms:
            node.add_geom(geom)
        node.set_bounds(mesh.bounds(octants))

    def _assign_shaders(self, piece: Piece) -> None:
        """Give each of a piece's Geoms the shader for its pass, its fade and the quality."""
        if not piece.drawn_by:
            return
        node, fading = piece.drawn_by.node, bool(piece.fade.fading)
        lighting = vertex_lighting(piece.key) if self._low_quality else PIXEL_LIT
        highlighted = piece.key in self._highlighted
        for n, draw_pass in enumerate(piece.passes):
            node.set_geom_state(n, pass_state(draw_pass, self._view, lighting, fading, highlighted))
        if fading:
            times = LMatrix4f(*piece.fade.times)
            node.set_attrib(ShaderAttrib.make().set_shader_input("fade_times", times))
        else:
            node.clear_attrib(ShaderAttrib)

    def _place(self, piece: Piece) -> None:
        if piece.drawn_by:
            (level, x, y, z), (east, up, north) = piece.key, self._origin
            width, cell = TILE << level, 1 << level
            position = (x * width - east, y * width - up, z * width - north)
            piece.drawn_by.entity.set_pos_hpr_scale(position, (0, 0, 0), (cell, cell, cell))
