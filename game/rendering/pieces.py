"""Draws the pieces that are in motion: one Entity for each, with a node for each of its tiles."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from panda3d.core import GeomNode, LQuaternionf, LVector3d, NodePath
from ursina import Entity, destroy

from engine.core.coords import Float3, Int3, float3, shifted
from engine.jobs.messages import PieceResult
from engine.meshing.blocky.vertices import TRANSLUCENT
from engine.physics.rows import POSES, unpack_table
from engine.streaming.pieces import MovingPiece
from game.rendering.geometry import MeshData
from game.rendering.passes import draw_blended, piece_state
from game.rendering.shader_variants import Style

_SMOOTHING_S = 0.025  # ticks and frames do not keep step
_TILES_A_FRAME = 6  # of a finer mesh, which replaces the first once it is whole
_TEXTURE_PERIOD = 1024


@dataclass(eq=False)
class _Drawn:
    entity: Any
    pivot: tuple[float, ...]
    position: Any
    rotation: Any
    mesh: PieceResult | None = None
    uploading: Iterator[None] | None = None


class Pieces:
    def __init__(self, parent: Any) -> None:
        self._root = parent.attach_new_node("pieces")
        self._drawn: dict[MovingPiece, _Drawn] = {}
        self._style, self._now = Style(), 0.0
        self.version = 0  # grows in every frame in which one may have moved, come or gone
        self._row: bytes | None = None
        self._poses: dict[int, Any] = {}  # by number: the pivot, the position and the rotation

    def __len__(self) -> int:
        return len(self._drawn)

    @property
    def any_moved(self) -> bool:
        """Whether one is drawn a centimetre or more from where it stood."""
        return any(math.dist(each.position, each.pivot) > 0.5 for each in self._drawn.values())

    def lamps(self) -> Iterator[tuple[Float3, Any]]:
        """Each that a piece carries: where it is in the world, and its LAMP_ROW."""
        for drawn in self._drawn.values():
            for lamp in drawn.mesh.lamps if drawn.mesh else ():
                arm = drawn.rotation.xform(tuple(lamp["place"] - drawn.pivot))
                yield float3(a + b for a, b in zip(drawn.position, arm, strict=True)), lamp

    def set_style(self, style: Style) -> None:
        self._style = style
        for drawn in self._drawn.values():
            drawn.mesh = None

    def update(
        self, shown: list[MovingPiece], motion: Mapping[str, bytes], origin: Int3, now: float
    ) -> None:
        seconds, self._now = now - self._now, now
        if (row := motion.get(POSES)) is not self._row:
            self._read_poses(row)
        if not (shown or self._drawn):
            self._poses = self._poses if row else {}
            return
        self.version += 1
        for piece in self._drawn.keys() - set(shown):
            destroy(self._drawn.pop(piece).entity)
        share, shift = 1 - math.exp(-abs(seconds) / _SMOOTHING_S), LVector3d(*origin)
        for piece in shown:
            if pose := self._poses.get(piece.number):
                drawn = self._drawn.get(piece) or self._add(piece, pose)
                _approach(drawn, pose, share)
                drawn.entity.set_pos_quat(tuple(drawn.position - shift), drawn.rotation)
                self._keep_meshed(piece, drawn)

    def close(self) -> None:
        while self._drawn:
            destroy(self._drawn.popitem()[1].entity)

    def _read_poses(self, row: bytes | None) -> None:
        """A piece that has landed keeps its last pose until the terrain shows it."""
        self._row, table = row, unpack_table(POSES, {POSES: row or b""})
        columns = (table[name].tolist() for name in ("pivot", "position", "rotation"))
        self._poses.update(zip(table["id"].tolist(), zip(*columns, strict=True), strict=True))

    def _add(self, piece: MovingPiece, pose: Any) -> _Drawn:
        entity = Entity(add_to_scene_entities=False, parent=self._root)
        pivot, position, rotation = pose
        self._drawn[piece] = drawn = _Drawn(
            entity, pivot, LVector3d(*position), LQuaternionf(*rotation)
        )
        return drawn

    def _keep_meshed(self, piece: MovingPiece, drawn: _Drawn) -> None:
        if piece.mesh and piece.mesh is not drawn.mesh:
            at_once, drawn.mesh = drawn.mesh is None, piece.mesh
            drawn.uploading = self._upload(piece.mesh, drawn, at_once)
        if drawn.uploading and next(drawn.uploading, drawn) is drawn:
            drawn.uploading = None

    def _upload(self, result: PieceResult, drawn: _Drawn, at_once: bool) -> Iterator[None]:
        model, cell = NodePath("model"), 1 << result.level
        for n, (place, mesh) in enumerate(result.tiles.items(), start=1):
            tile, data = model.attach_new_node("tile"), MeshData(mesh)
            corner = shifted(result.corner, place, cell)
            for draw_pass in mesh.passes:
                part = tile.attach_new_node(GeomNode("pass"))
                part.node().add_geom(data.geom(draw_pass), piece_state(draw_pass, self._style))
                if draw_pass == TRANSLUCENT:
                    draw_blended(part)
            offset = tuple(a - b for a, b in zip(corner, drawn.pivot, strict=True))
            tile.set_pos_hpr_scale(offset, (0, 0, 0), (cell, cell, cell))
            tile.set_shader_input("piece_corner", (*(a % _TEXTURE_PERIOD for a in corner), cell))
            if n % _TILES_A_FRAME == 0 and not at_once:
                yield
        drawn.entity.node().remove_all_children()
        model.reparent_to(drawn.entity)


def _approach(drawn: _Drawn, pose: Any, share: float) -> None:
    _, position, rotation = pose
    wanted = LQuaternionf(*rotation)
    way = share if wanted.dot(drawn.rotation) >= 0 else -share
    drawn.position += (LVector3d(*position) - drawn.position) * share
    drawn.rotation = LQuaternionf(drawn.rotation * (1 - share) + wanted * way)
    drawn.rotation.normalize()
