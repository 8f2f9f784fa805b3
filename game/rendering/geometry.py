"""Hands vertices to Panda3D without touching them one by one."""

from functools import cache
from typing import Any

import numpy as np
from panda3d.core import (
    BoundingBox,
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayData,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    OmniBoundingVolume,
)

from engine.core.coords import CHUNK, OCTANTS, Float3, Int3
from engine.core.voxel import Array, frozen
from engine.meshing.blocky.indices import (
    WHOLE_PLANTS,
    CellMask,
    depths_behind,
    keep_facing,
    keep_outside,
    write_indices,
)
from engine.meshing.blocky.quads import MOST_QUADS
from engine.meshing.layouts import PACKED, SMOOTH, VertexLayout
from engine.meshing.mesh import Mesh
from engine.meshing.smooth import indices as smooth_indices

_MOST_SHORT_QUADS = 2**16 // 4 - 1  # with 16-bit indices; Panda3D reserves the index 0xFFFF


@cache
def _format(layout: VertexLayout) -> Any:
    """No attribute of integers may be named "vertex": Panda3D would draw nothing."""
    array = GeomVertexArrayFormat()
    for name, dtype, components in layout.attributes:
        array.add_column(name, components, getattr(Geom, f"NT_{dtype}"), Geom.C_other)
    return GeomVertexFormat.register_format(array)


@cache
def _scratch() -> tuple[Array, Array]:
    """Room for the indices of the largest mesh, and for short ones. Every Geom reuses it."""
    return np.empty(6 * 8 * MOST_QUADS, np.uint32), np.empty(6 * _MOST_SHORT_QUADS, np.uint16)


@cache
def _no_indices() -> Any:
    return GeomVertexArrayData(GeomVertexFormat.get_v3().get_array(0), Geom.UH_static)


def _set_index_range(triangles: Any, vertices: int) -> None:
    """Panda3D would read every index to find their range. The last two arguments are for strips."""
    triangles.set_minmax(0, vertices - 1, _no_indices(), _no_indices())


@cache
def _octant_box(octants: int) -> tuple[list[int], list[int]]:
    """The low and high corners, in cells, of the box around the octants whose bits are set."""
    corners = np.array([OCTANTS[n] for n in range(8) if (octants >> n) & 1]) * CHUNK
    return corners.min(axis=0).tolist(), (corners.max(axis=0) + CHUNK).tolist()


class MeshData:
    """A mesh as Panda3D holds it. Any number of Geoms can draw parts of it."""

    __slots__ = ("_data", "counts", "heights", "layout", "left_out", "passes", "quads")

    def __init__(self, mesh: Mesh) -> None:
        self.counts, self.heights = mesh.counts, mesh.heights
        self.passes, self.quads, self.layout = mesh.passes, mesh.quads, mesh.layout
        self.left_out: list[CellMask] = []
        self._data = GeomVertexData("tile", _format(mesh.layout), Geom.UH_static)
        self._data.modify_array_handle(0).copy_data_from(mesh.vertices)

    def geom(
        self,
        draw_pass: int,
        octants: int = 0xFF,
        steady: int = 0,
        plants: int = WHOLE_PLANTS,
        seen_from: tuple[Int3, Int3] | None = None,
        sorted_for: Float3 | None = None,
    ) -> Any:
        """A Geom of the quads that `write_indices` chooses, or None if there are none.

        Given an eye to be `sorted_for`, in the mesh's cells, the farthest come first.
        """
        (indices, shorter), short = _scratch(), self.quads <= _MOST_SHORT_QUADS
        quads = write_indices(self.counts, draw_pass, octants, steady, plants, indices)
        if quads and seen_from and self.layout == SMOOTH:
            words = np.frombuffer(self._data.get_array(0), np.int16)
            quads = smooth_indices.keep_facing(words, *seen_from, quads, indices)
        elif quads and seen_from:
            quads = keep_facing(self._vertices, *seen_from, quads, indices)
        for mask in self.left_out:
            quads = keep_outside(self._vertices, mask, quads, indices)
        if not quads:
            return None
        if sorted_for:
            depths, chosen = np.empty(quads), indices[: 6 * quads].reshape(-1, 6)
            depths_behind(self._vertices, sorted_for, indices, depths)
            chosen[:] = chosen[(-depths).argsort(kind="stable")]
        if short:
            shorter[: 6 * quads], indices = indices[: 6 * quads], shorter
        triangles = GeomTriangles(Geom.UH_static)
        triangles.set_index_type(Geom.NT_uint16 if short else Geom.NT_uint32)
        triangles.modify_vertices().modify_handle().copy_data_from(indices[: 6 * quads])
        _set_index_range(triangles, 4 * self.quads)
        geom = Geom(self._data)
        geom.add_primitive(triangles)
        geom.set_bounds(self.bounds(octants))
        return geom

    @property
    def _vertices(self) -> Array:
        """The bytes of the PACKED layout, with which every vertex begins."""
        whole = np.frombuffer(self._data.get_array(0), np.uint8)
        return frozen(whole.reshape(-1, self.layout.vertex_bytes)[:, : PACKED.vertex_bytes].ravel())

    def bounds(self, octants: int) -> Any:
        (x0, y0, z0), (x1, y1, z1) = _octant_box(octants)
        y0, y1 = sorted((max(y0, self.heights[0]), min(y1, self.heights[1])))
        spare = 0.1 + self.layout.reach
        return BoundingBox(
            (x0 - spare, y0 - spare, z0 - spare), (x1 + spare, y1 + spare, z1 + spare)
        )


@cache
def vec4_format(*names: str) -> Any:
    """The format of vertices whose attributes are each four float32s."""
    array = GeomVertexArrayFormat()
    for name in names:
        array.add_column(name, 4, Geom.NT_float32, Geom.C_other)
    return GeomVertexFormat.register_format(array)


def triangle_geom(
    layout: Any, vertices: Array | bytes, indices: Array | None = None, usage: int = Geom.UH_static
) -> Any:
    """A Geom that is never culled. `indices` are uint16 or uint32, or None to go in order."""
    data, triangles = GeomVertexData("triangles", layout, usage), GeomTriangles(usage)
    data.modify_array_handle(0).copy_data_from(vertices)
    if indices is None:
        triangles.add_next_vertices(data.get_num_rows())
    else:
        triangles.set_index_type(getattr(Geom, f"NT_{indices.dtype.name}"))
        triangles.modify_vertices().modify_handle().copy_data_from(indices)
        _set_index_range(triangles, data.get_num_rows())
    geom = Geom(data)
    geom.add_primitive(triangles)
    geom.set_bounds(OmniBoundingVolume())
    return geom


def unculled_node(name: str) -> Any:
    """A GeomNode for vertices whose place only their shader knows."""
    node = GeomNode(name)
    node.set_bounds(OmniBoundingVolume())
    node.set_final(True)
    return node


def set_shown(path: Any, shown: object) -> None:
    if shown:
        path.show()
    else:
        path.hide()


_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])


def screen_cover(parent: Any, columns: int = 1, rows: int = 1) -> Any:
    """A grid of triangles that covers x and y from −1 to 1."""
    squares = np.array(list(np.ndindex(columns, rows)))
    places = 2 * (squares[:, None] + _SQUARE).reshape(-1, 2) / (columns, rows) - 1
    return _always_in_view(parent, np.pad(places, ((0, 0), (0, 1))))


def numbered_squares(parent: Any, count: int) -> Any:
    """Each from −1 to 1 in x and y, with its number as its z."""
    corners = np.tile(2 * _SQUARE - 1, (count, 1))
    return _always_in_view(parent, np.column_stack([corners, np.arange(count).repeat(6)]))


def _always_in_view(parent: Any, vertices: Array) -> Any:
    node = unculled_node("squares")
    node.add_geom(triangle_geom(GeomVertexFormat.get_v3(), vertices.astype(np.float32)))
    path = parent.attach_new_node(node)
    path.set_two_sided(True)
    return path
