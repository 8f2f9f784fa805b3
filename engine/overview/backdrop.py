"""The land beyond the view distance, as rings of vertices round the eye."""

import math
from collections.abc import Callable

import numpy as np

from engine.core.coords import CHUNK, TOP_LEVEL, VOXEL_M, VOXELS_PER_M
from engine.core.voxel import Array
from engine.overview.top_view import TopView, top_colors

REACH = 7000 * VOXELS_PER_M
RINGS, SPOKES = 22, 128
VERTEX = np.dtype(
    [
        ("place", "f4", 4),  # x and z count from the middle; w is 1 if there is land or water
        ("facing", "f4", 4),  # the normal; w is the depth of the water, in metres
        ("paint", "f4", 4),  # w is the share of woods
    ]
)
_INNERMOST = 0.75  # of the view distance: it starts under the terrain, so that no gap shows
_SKIRT = 0.1  # of the view distance: how far the first ring hangs below the second
# Each vertex stands on the highest of these places, so that few ridges fall between two rings.
_TRIES = np.array([-0.33, 0, 0.33])
_AROUND = np.indices((3, 3)).reshape(2, -1, 1) - 1  # the cells whose colors a vertex mixes


def backdrop_vertices(
    pristine_view: Callable[[int, int, int], TopView], middle: tuple[int, int], view: float
) -> Array:
    """VERTEX [ring, spoke]. `view` is the view distance, in voxels."""
    radii = np.geomspace(_INNERMOST * view, REACH, RINGS - 1)
    tries = (radii[1] / radii[0]) ** _TRIES
    angles = np.arange(SPOKES) * math.tau / SPOKES
    vertices = np.zeros((RINGS, SPOKES), VERTEX)
    for ring, radius in zip(vertices[1:], radii, strict=True):
        level = min(max(int(math.log2(radius * math.tau / SPOKES)), 0), TOP_LEVEL)
        distances = radius * (tries if radius > 2 * view else np.ones(1))[:, None]
        # They stand on the world's own cells, so the land keeps its shape as the middle moves.
        x = (middle[0] + distances * np.sin(angles)).astype(np.int64) >> level
        z = (middle[1] + distances * np.cos(angles)).astype(np.int64) >> level
        cells = _sampled(pristine_view, level, x, z)
        tops = np.maximum(cells.heights, cells.water)
        best = tops.argmax(axis=0), np.arange(SPOKES)
        cells, width = TopView(*(plane[best] for plane in cells)), 1 << level
        east, north = (x[best] + 0.5) * width - middle[0], (z[best] + 0.5) * width - middle[1]
        ring["place"] = np.column_stack([east, tops[best] * width, north, cells.looks != 0])
        normals = np.column_stack([-cells.east_slopes, np.ones(SPOKES), -cells.north_slopes])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        ring["facing"] = np.column_stack([normals, cells.depths * width * VOXEL_M])
        around = _sampled(pristine_view, level, x[best] + _AROUND[0], z[best] + _AROUND[1])
        ring["paint"] = np.dstack([top_colors(around.looks), around.is_wood]).mean(axis=0)
    vertices[0] = vertices[1]
    vertices["place"][0, :, 1] -= _SKIRT * view
    return vertices


def _sampled(
    pristine_view: Callable[[int, int, int], TopView], level: int, x: Array, z: Array
) -> TopView:
    """Of some scattered cells."""
    places = np.column_stack([x.ravel(), z.ravel()]) // CHUNK
    columns, which = np.unique(places, axis=0, return_inverse=True)
    views = [pristine_view(level, i, k) for i, k in columns.tolist()]
    cells = which.reshape(x.shape), x % CHUNK + 1, z % CHUNK + 1
    return TopView(*(np.stack(planes)[cells] for planes in zip(*views, strict=True)))
