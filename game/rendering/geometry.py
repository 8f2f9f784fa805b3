"""Hands packed vertices to Panda3D without touching them one by one."""

from functools import cache
from typing import Any

import numpy as np
from panda3d.core import (
    Geom,
    GeomTriangles,
    GeomVertexArrayData,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
)

from engine.meshing.mesh import Mesh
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
def _indices(quads: int) -> Array:
    """The two triangles of each quad, as one element a quad."""
    kind = np.uint16 if quads <= _MOST_SHORT_QUADS else np.uint32
    return (np.arange(quads)[:, None] * 4 + (0, 1, 2, 0, 2, 3)).astype(kind)


@cache
def _no_indices() -> Any:
    return GeomVertexArrayData(_format().get_array(0), Geom.UH_static)


def vertex_data(mesh: Mesh) -> Any:
    data = GeomVertexData("tile", _format(), Geom.UH_static)
    data.modify_array_handle(0).copy_data_from(mesh.vertices)
    return data


def geom_of(data: Any, chosen: Array, bounds: Any) -> Any:
    """A Geom that draws the quads of `data` for which `chosen` is true."""
    short = len(chosen) <= _MOST_SHORT_QUADS
    indices = _indices(_MOST_SHORT_QUADS if short else 1 << len(chosen).bit_length())
    triangles = GeomTriangles(Geom.UH_static)
    triangles.set_index_type(Geom.NT_uint16 if short else Geom.NT_uint32)
    triangles.modify_vertices().modify_handle().copy_data_from(indices.compress(chosen, axis=0))
    # Unless it is told their range, Panda3D reads every index. Only strips use the two arrays.
    triangles.set_minmax(0, 4 * len(chosen) - 1, _no_indices(), _no_indices())
    geom = Geom(data)
    geom.add_primitive(triangles)
    geom.set_bounds(bounds)
    return geom
