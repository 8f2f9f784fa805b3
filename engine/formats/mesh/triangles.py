"""What a reader finds in a file, and the one list of triangles that it all becomes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.core.errors import Refusal
from engine.core.voxel import Array
from engine.formats.mesh.materials import Material

MOST_TRIANGLES = 2**21
# From a file's right-handed axes to the game's, by which is up. Each also reverses the winding.
_TO_GAME = {"y": np.diag([1, 1, -1]), "z": np.eye(3)[[0, 2, 1]]}


class Part(NamedTuple):
    vertices: Array  # [vertex, 3]
    faces: Array  # [triangle, 3], anticlockwise from outside
    material: Material = Material()
    uv: Array | None = None  # [vertex, 2], from the texture's top left
    colors: Array | None = None  # [vertex, RGB] from 0 to 1, which multiply the material's
    transforms: Array = np.eye(4)[None]  # [instance, 4, 4]


class Triangles(NamedTuple):
    """In the game's axes. The cross product of a triangle's first two edges points out."""

    corners: Array  # float32 [triangle, 3, 3], from 0 to 1 across the whole mesh
    uv: Array  # float32 [triangle, 3, 2]
    colors: Array  # uint8 [triangle, 3, RGB]: of its vertices, times its material's
    materials: Array  # int32 [triangle]


def check_triangles(count: int) -> None:
    if count > MOST_TRIANGLES:
        raise Refusal(
            f"it has {count:,} triangles; the limit is {MOST_TRIANGLES:,}."
            " Blender's Decimate modifier can make fewer"
        )


def gather(parts: Sequence[Part], up: str) -> tuple[Triangles, list[Material], Array]:
    """The triangles, their materials, and the mesh's size in the file's units."""
    parts = [part for part in parts if len(part.faces) and len(part.transforms)]
    if not parts:
        raise Refusal("it has no triangles")
    check_triangles(sum(len(part.faces) * len(part.transforms) for part in parts))
    numbers = {each: n for n, each in enumerate(dict.fromkeys(part.material for part in parts))}
    with np.errstate(all="ignore"):
        placed = [_placed(part, _TO_GAME[up], numbers[part.material]) for part in parts]
        corners, *others = (np.concatenate(column) for column in zip(*placed, strict=True))
        del placed
        corners -= corners.min(axis=(0, 1))
    if not np.isfinite(extents := corners.max(axis=(0, 1))).all():
        raise Refusal("some of its vertices are NaN or infinite")
    if not extents.any():
        raise Refusal("all of its vertices are at one point")
    corners /= np.where(extents > 0, extents, 1)
    return Triangles(corners.astype(np.float32), *others), list(numbers), extents


def _placed(part: Part, axes: Array, material: int) -> Triangles:
    if part.faces.min() < 0 or part.faces.max() >= len(part.vertices):
        raise Refusal("it is damaged or cut short: a face names a vertex that is missing")
    matrices, count = axes @ part.transforms[:, :3], len(part.vertices)
    mirrored = np.linalg.det(matrices[..., :3]) < 0
    faces = np.where(mirrored[:, None, None], part.faces[:, ::-1], part.faces)
    corners = part.vertices[faces].reshape(len(faces), -1, 3) @ matrices[..., :3].mT
    corners += matrices[:, None, :, 3]
    faces = faces.reshape(-1, 3)
    uv = np.zeros((count, 2)) if part.uv is None else np.nan_to_num(part.uv).clip(-1e6, 1e6)
    colors = np.ones((count, 3)) if part.colors is None else part.colors
    colors = np.nan_to_num(colors * part.material.color).clip(0, 1)
    return Triangles(
        corners.reshape(-1, 3, 3),
        uv.astype(np.float32)[faces],
        (255 * colors + 0.5).astype(np.uint8)[faces],
        np.full(len(faces), material, np.int32),
    )
