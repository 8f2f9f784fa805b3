"""What `low` quality leaves out of a tile: in software OpenGL even a hidden quad takes time."""

from collections.abc import Iterator
from typing import Any

from engine.core.coords import TILE, Int3, TileKey, int3, shifted
from engine.meshing.blocky.indices import NO_PLANTS, THIN_PLANTS
from engine.meshing.blocky.vertices import CUTOUT, OPAQUE
from engine.meshing.layouts import SMOOTH, VertexLayout
from game.rendering.geometry import MeshData

EYE_STEP = TILE  # voxels; an eye box changes only when the eye crosses a multiple of this
_FRAMES_IN_A_BOX, _WIDEST_STEP = 8, 32 * EYE_STEP
_LEAST_EYE_BOX = 4  # cells
_BARE_LEVEL = 2  # plants are left out from here up
_COLUMNS = (0x05, 0x0A, 0x50, 0xA0)  # masks of the pairs of octants that are one above the other
_WORTH_SPLITTING = 1200  # quads; below this, three more draw calls cost more than they save


def eye_box(
    tile: TileKey, eye: Int3, layout: VertexLayout, step: int = EYE_STEP
) -> tuple[Int3, Int3]:
    """A box around the eye, in the tile's cells, against which back faces are culled.

    For cubes it is clamped to just outside the tile, so it does not change as a distant eye moves.
    Slanted quads need a box that holds the eye. That one grows with the distance instead.
    """
    level, x, y, z = tile
    size = max(step >> level, _LEAST_EYE_BOX)
    cells = shifted((eye[0] >> level, eye[1] >> level, eye[2] >> level), (x, y, z), -TILE)
    if layout == SMOOTH:
        (x0, x1), (y0, y1), (z0, z1) = (_span_around(cell, size) for cell in cells)
        return (x0, y0, z0), (x1, y1, z1)
    grid = min(size, TILE)  # a wider box is aligned to the world, as the eye already is
    lo = int3(min(max(cell // grid * grid, -size), TILE) for cell in cells)
    return lo, shifted(lo, (size, size, size))


def eye_step(step: int, travel: float) -> int:
    """The least width of eye boxes, given the last one and the voxels moved in this frame.

    Tight boxes hide the most, but a fast eye would leave them all in every frame.
    """
    wanted = min(_FRAMES_IN_A_BOX * travel, _WIDEST_STEP)
    while step < wanted:
        step *= 2
    return max(step // 2, EYE_STEP) if wanted < step / 8 else step


def _span_around(cell: int, least: int) -> tuple[int, int]:
    outside = max(-1 - cell, cell - TILE, 0)
    size = max(least, 1 << outside.bit_length() >> 3)
    shift = TILE * (cell > 0)  # so that boxes end at the tile's far side too
    start = (cell - shift) // size * size + shift
    return start, max(start + size, cell + least * (least > TILE))


def low_quality_geoms(
    mesh: MeshData, level: int, octants: int, steady: int, seen_from: tuple[Int3, Int3]
) -> Iterator[tuple[int, Any]]:
    """Yields (pass, Geom). A large opaque pass is split, so that parts out of view are culled."""
    plants = THIN_PLANTS if level < _BARE_LEVEL else NO_PLANTS
    for draw_pass in mesh.passes:
        if draw_pass == CUTOUT:  # two-sided
            yield draw_pass, mesh.geom(draw_pass, octants, steady, plants)
        elif draw_pass == OPAQUE:
            for part in _COLUMNS if mesh.quads > _WORTH_SPLITTING else (0xFF,):
                yield OPAQUE, mesh.geom(OPAQUE, octants & part, steady, plants, seen_from)
