"""A region's surface as the game's own greedy quads, and as triangles with no T-junctions."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from engine.content.table import block_table
from engine.core.coords import TILE
from engine.core.errors import Refusal
from engine.core.voxel import Array
from engine.formats.region import Region
from engine.meshing.blocky.meshers import GreedyMesher


def quads_of(region: Region, most: int) -> tuple[Array, Array]:
    """Every quad's corners in voxels, int32 [quad, 4, 3], and its vertices, uint8 [quad, 4, 8].

    engine/meshing/blocky/vertices.py says what each byte of a vertex holds.
    """
    mesher, corners, packed = GreedyMesher(block_table()), [], []
    count = 0
    for place, padded in region.sections(TILE, mesher.padding):
        flat = np.frombuffer(mesher.mesh_block(padded).vertices, np.uint8)
        vertices = flat.reshape(-1, 4, mesher.layout.vertex_bytes)
        corners.append(
            (vertices[..., :3] & mesher.layout.position_mask) + np.array(place, np.int32)
        )
        packed.append(vertices)
        if (count := count + len(vertices)) > most:
            raise Refusal(f"this region has more than the limit of {most:,} quads")
    if not packed:
        raise Refusal("there is nothing but air to export, or only what this format leaves out")
    return np.concatenate(corners), np.concatenate(packed)


class Points:
    """Points with whole coordinates from 0, sorted along each axis to find those on an edge."""

    def __init__(self, points: Array) -> None:
        self._sides = points.max(axis=0).astype(np.int64) + 1
        self._sorted = [np.unique(self.keys(points, axis)) for axis in range(3)]

    def keys(self, points: Array, axis: int = 2) -> Array:
        """One int64 for each, which a step along `axis` changes by 1."""
        a, b = (axis + 1) % 3, (axis + 2) % 3
        return (points[:, a] * self._sides[b] + points[:, b]) * self._sides[axis] + points[:, axis]

    def between(self, starts: Array, ends: Array) -> tuple[Array, Array]:
        """For each point inside an edge that runs along an axis: which edge, and how far along."""
        edges, shares, differs = [], [], starts != ends
        for axis, keys in enumerate(self._sorted):
            along = np.flatnonzero(differs[:, axis] & (differs.sum(axis=1) == 1))
            a, b = self.keys(starts[along], axis), self.keys(ends[along], axis)
            first = keys.searchsorted(np.minimum(a, b), "right")
            counts = keys.searchsorted(np.maximum(a, b)) - first
            edge = np.arange(len(along)).repeat(counts)
            found = keys[np.arange(len(edge)) + (first - (counts.cumsum() - counts))[edge]]
            edges.append(along[edge])
            shares.append((found - a[edge]) / (b - a)[edge])
        return np.concatenate(edges), np.concatenate(shares)


class Triangulation(NamedTuple):
    faces: Array  # [triangle, 3]
    quads: Array  # [vertex]: which it belongs to
    at_vertices: Callable[[Array], Array]  # interpolates values [quad, 4, n] to [vertex, n]


def triangulate(corners: Array, points: Points) -> Triangulation:
    """A quad becomes a fan through its corners and the points inside its edges.

    The hub is a corner that has no such point on either side, or else a new vertex in the middle.
    """
    count = len(corners)
    edges, shares = points.between(corners.reshape(-1, 3), np.roll(corners, -1, 1).reshape(-1, 3))
    split = np.bincount(edges, minlength=4 * count).reshape(-1, 4) > 0
    free = ~(split | np.roll(split, 1, axis=1))
    # The vertices are every quad's corners, then those points, and then the middles.
    centred, hubs = np.flatnonzero(~free.any(axis=1)), 4 * np.arange(count) + free.argmax(axis=1)
    hubs[centred] = 4 * count + len(edges) + np.arange(len(centred))
    quads = np.r_[np.arange(count).repeat(4), edges // 4, centred]
    rim = np.r_[np.arange(4 * count), edges + shares].argsort(kind="stable")
    goes_on = np.diff(quads[rim], append=-1) == 0
    faces = np.c_[hubs[quads[rim]], rim, np.where(goes_on, np.roll(rim, -1), 4 * quads[rim])]
    faces = faces[(faces[:, 1:] != faces[:, :1]).all(axis=1)]

    def at_vertices(values: Array) -> Array:
        flat = values.reshape(4 * count, -1)
        starts, ends = flat[edges], flat[edges // 4 * 4 + (edges + 1) % 4]
        between = starts + (ends - starts) * shares[:, None]
        return np.vstack([flat, between, values[centred].mean(axis=1)])

    return Triangulation(faces, quads, at_vertices)


def positions(triangles: Triangulation, corners: Array) -> Array:
    """Exact, so that neighbours agree: corners are whole, and middles are in quarters."""
    return np.rint(4 * triangles.at_vertices(corners)) / 4
