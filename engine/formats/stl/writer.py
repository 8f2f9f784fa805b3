"""Writes what is solid in a region as binary STL, in millimetres with z up.

A slicer wants each edge to have two triangles, and each vertex one fan of them. Voxels that touch
only along an edge or at a corner break that. There the surface is taken apart into its sheets,
which are drawn a hair apart, so that the two voxels are joined by a thin neck.
"""

from dataclasses import replace

import numpy as np
import trimesh

from engine.content.table import block_table
from engine.core.coords import VOXEL_M
from engine.core.voxel import Array
from engine.editing.modes import is_solid
from engine.formats.mesh.topology import components, edge_numbers, ranks
from engine.formats.quads import Points, positions, quads_of, triangulate
from engine.formats.region import Region

MOST_QUADS = 500_000  # about 100 MB of file
_HAIR_MM = 0.1
_FINE = 4  # steps to a voxel, so that the middles of edges and of quads are whole


def encode_stl(region: Region) -> bytes:
    stone = np.uint16(block_table()["stone"].id)
    solid = replace(region, read=lambda lo, hi: is_solid(region.read(lo, hi)) * stone)
    # Exchanging y and z makes the axes right-handed, as the quads' winding expects.
    corners = quads_of(solid, MOST_QUADS)[0][..., [0, 2, 1]] * _FINE
    points = corners.reshape(-1, 3)
    triangles, edges = _welded(corners, points)
    shared = (np.bincount(edges) > 2)[edges].reshape(-1, 3)
    if shared.any():  # each gets a vertex in its middle, as its two ends may have one sheet each
        middles = (triangles[shared] + np.roll(triangles, -1, axis=1)[shared]) // 2
        triangles, edges = _welded(corners, np.vstack([points, middles]))
    millimetres = triangles * (1000 * VOXEL_M / _FINE) + _HAIR_MM * _partings(triangles, edges)
    faces = np.arange(3 * len(triangles)).reshape(-1, 3)
    mesh = trimesh.Trimesh(millimetres.reshape(-1, 3), faces, process=False)
    return trimesh.exchange.stl.export_stl(mesh)


def _vertex_numbers(triangles: Array) -> Array:
    points = triangles.reshape(-1, 3)
    keys = np.ravel_multi_index(tuple(points.T), points.max(axis=0) + 1)
    return ranks(np.asarray(keys)).reshape(-1, 3)


def _welded(corners: Array, points: Array) -> tuple[Array, Array]:
    """Triangles [n, 3, 3] that meet at all the points, and a number for each one's three edges."""
    triangulation = triangulate(corners, Points(points))
    triangles = positions(triangulation, corners).astype(np.int32)[triangulation.faces]
    return triangles, edge_numbers(_vertex_numbers(triangles))


def _partings(triangles: Array, edges: Array) -> Array:
    """Which way each corner moves: not at all, unless several sheets meet at its vertex."""
    sides = (np.roll(triangles, -1, axis=1) - triangles).astype(np.float32)
    sides /= np.linalg.norm(sides, axis=2, keepdims=True)
    normals = np.cross(sides[:, 0], sides[:, 1])
    normals = np.rint(normals / np.linalg.norm(normals, axis=1, keepdims=True)).repeat(3, axis=0)
    # Of the four triangles on a shared edge, the two that face the same quarter of air are a pair.
    air = np.rint(normals + np.cross(normals, sides.reshape(-1, 3))).astype(np.int64) + 1
    quarter = (air @ (9, 3, 1)) * (np.bincount(edges) > 2)[edges]
    one, other = (27 * edges.astype(np.int64) + quarter).argsort().reshape(-1, 2).T
    # A pair runs opposite ways, so each starts at the vertex where the other ends.
    one_end, other_end = (n - n % 3 + (n + 1) % 3 for n in (one, other))
    sheets = components(len(edges), np.r_[one, other], np.r_[other_end, one_end])

    vertices = _vertex_numbers(triangles).ravel()
    roots = sheets == np.arange(len(sheets))
    parted = np.flatnonzero((np.bincount(vertices[roots]) > 1)[vertices])
    # A sheet moves into its own cone, which takes it away from the others.
    out, back = sides.reshape(-1, 3)[parted], -np.roll(sides, 1, axis=1).reshape(-1, 3)[parted]
    weight = np.tan(np.arccos(np.clip((out * back).sum(axis=1), -1, 1)) / 2)
    ways = np.zeros((len(edges), 3), np.float32)
    np.add.at(ways, sheets[parted], (out + back) * weight[:, None])
    ways /= np.maximum(np.linalg.norm(ways, axis=1, keepdims=True), 0.5)
    return ways[sheets].reshape(-1, 3, 3)
