"""Hands packed vertices to Panda3D without touching them one by one."""

from functools import cache
from typing import Any

import numpy as np
from panda3d.core import (
    Geom,
    GeomNode,
    GeomTriangles,
    GeomVertexArrayData,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
)

from engine.meshing.mesh import COUNTS_SHAPE, Mesh, write_indices
from engine.meshing.quads import MOST_QUADS
from engine.voxels.voxel import Array

_MOST_SHORT_QUADS = 2**16 // 4 - 1  # index 0xFFFF would cut a strip


@cache
def _format() -> Any:
    # A uint8 column that is named "vertex" would draw nothing.
    array = GeomVertexArrayFormat()
    array.add_column("corner", 4, Geom.NT_uint8, Geom.C_other)
    array.add_column("surface", 4, Geom.NT_uint8, Geom.C_other)
    return GeomVertexFormat.register_format(array)


@cache
def _scratch(short: bool) -> Array:
    return np.empty(
        6 * (_MOST_SHORT_QUADS if short else 8 * MOST_QUADS), np.uint16 if short else np.uint32
    )


@cache
def _no_indices() -> Any:
    return GeomVertexArrayData(_format().get_array(0), Geom.UH_static)


def vertex_data(mesh: Mesh) -> Any:
    data = GeomVertexData("tile", _format(), Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(mesh.vertices)
    return data


def geom_of(data: Any, counts: Array, bounds: Any, draw_pass: int, *masks: int) -> tuple[Any, int]:
    """A Geom for one pass of a mesh, or None, and its number of quads. See `write_indices`."""
    rows = data.get_num_rows()
    indices = _scratch(short := rows <= 4 * _MOST_SHORT_QUADS)
    if not (quads := write_indices(counts, draw_pass, *masks, indices)):
        return None, 0
    triangles = GeomTriangles(Geom.UH_static)
    triangles.set_index_type(Geom.NT_uint16 if short else Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(indices[: 6 * quads])
    # Unless it is told their range, Panda3D reads every index. Only strips use the two arrays.
    triangles.set_minmax(0, rows - 1, _no_indices(), _no_indices())
    geom = Geom(data)
    geom.add_primitive(triangles)
    geom.set_bounds(bounds)
    return geom, quads


def screen_grid(columns: int, rows: int) -> Any:
    """A GeomNode of triangles that cover x and y from −1 to 1."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)])
    places = (np.array(list(np.ndindex(columns, rows)))[:, None] + corners) / (
        columns,
        rows,
    ) * 2 - 1
    data = GeomVertexData("grid", GeomVertexFormat.get_v3(), Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(
        np.pad(places.reshape(-1, 2), ((0, 0), (0, 1))).astype(np.float32)
    )
    triangles, geom, node = GeomTriangles(Geom.UH_static), Geom(data), GeomNode("grid")
    triangles.add_next_vertices(data.get_num_rows())
    geom.add_primitive(triangles)
    node.add_geom(geom)
    return node


def warm_up() -> None:
    """Load the kernel, on any thread, before a frame needs it."""
    for kind in (np.uint16, np.uint32):
        write_indices(np.zeros(COUNTS_SHAPE, np.int32), 0, 0, 0, 0, np.empty(0, kind))
