"""Writes a region as binary glTF: the game's own greedy quads and textures, in metres."""

from typing import Any

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual import TextureVisuals
from trimesh.visual.material import PBRMaterial

from engine.content.atlas import TEXTURE_SIZE
from engine.content.blocks import FINISHES, NAMED_MATERIALS
from engine.content.table import FINISH, block_table
from engine.core.coords import VOXEL_M
from engine.core.rotations import NORMALS, texture_coordinates
from engine.core.voxel import Array
from engine.formats.quads import Points, positions, quads_of, triangulate
from engine.formats.region import Region
from engine.meshing.blocky.vertices import SLOPE, SPRITE

MOST_QUADS = 8_000_000  # about a gigabyte of file
_BATCH = 250_000  # quads to a mesh, which bounds the temporaries
_NEAREST, _MIPMAPPED = 9728, 9986  # glTF's numbers for these texture filters
# Vertex colors go under this name at first: trimesh would round them to bytes, ruining dark ones.
_COLORS = "_LINEAR"
_TO_GLTF = np.array((1, 1, -1))  # the game's axes are left-handed


def _linear(srgb: Array) -> Array:
    share = srgb / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def _normals(packed: Array) -> Array:
    face, code = packed[:, 0, 3] & 7, packed[:, 0, 6].astype(int)
    sloped = code[:, None] // (9, 3, 1) % 3 - 1
    normals = np.where((face == SLOPE)[:, None], sloped, NORMALS[np.where(face < SLOPE, face, 2)])
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def _texture_places(in_world: Array, packed: Array) -> Array:
    """[quad, corner, u or v], where 1 is the width of a texture."""
    face, turn = packed[..., 3] & 7, packed[..., 5]
    textured_as = np.where(face == SLOPE, packed[..., 7], np.where(face == SPRITE, 0, face))
    u, v = (texels / TEXTURE_SIZE for texels in texture_coordinates(in_world, textured_as, turn))
    u = np.where(face == SPRITE, (0, 1, 1, 0), u)
    v = np.where(face == SPRITE, packed[..., 7] / 255, v)
    return np.dstack([u, v])


def _material(name: str, finish: str, texels: Array | None = None) -> PBRMaterial:
    image = None if texels is None else Image.fromarray(texels)
    clear = finish in ("glass", "water")
    gaps = not clear and texels is not None and texels[..., 3].min() < 255
    return PBRMaterial(
        name,
        baseColorTexture=image,
        baseColorFactor=(255, 255, 255, 128 if clear and image is None else 255),
        metallicFactor=0.0,
        roughnessFactor=0.1 if clear else 0.9,
        alphaMode="BLEND" if clear else "MASK" if gaps else "OPAQUE",
        doubleSided=bool(gaps),
    )


def _part(region: Region, corners: Array, packed: Array, every_corner: Points) -> Any:
    """A mesh of quads that share a material."""
    first, second = int(packed[0, 0, 4]), int(packed[0, 0, 5])
    table, custom = block_table(), second >= NAMED_MATERIALS
    finish = FINISHES[table.traits[FINISH, second] if custom else second >> 3]
    faces, quads, at_vertices = triangles = triangulate(corners, every_corner)
    points = positions(triangles, corners) * _TO_GLTF + (0, 0, region.size[2])
    a, b, c = np.moveaxis(points[faces], 1, 0)
    mesh = trimesh.Trimesh(
        points * VOXEL_M,
        faces[np.cross(b - a, c - a).any(axis=1)],  # a wedge's side is a quad with a corner twice
        vertex_normals=(_normals(packed) * _TO_GLTF)[quads],
        process=False,
    )
    if custom:
        looks = packed[quads, 0, 5] | (packed[quads, 0, 4].astype(int) << 8)
        linear = _linear(region.palette.rgb[looks])
        mesh.visual = TextureVisuals(material=(material := _material(f"{finish} colors", finish)))
        mesh.vertex_attributes[_COLORS] = np.c_[linear, np.ones(len(looks))].astype(np.float32)
        material.emissiveFactor = linear[0] if finish == "glowing" else None
    else:
        material = _material(table.texture_names[first], finish, table.textures[first])
        if finish == "glowing":
            material.emissiveTexture, material.emissiveFactor = material.baseColorTexture, (1, 1, 1)
        in_world = corners + np.array(region.lo) % TEXTURE_SIZE
        mesh.visual = TextureVisuals(at_vertices(_texture_places(in_world, packed)), material)
    return mesh


def _finish_tree(tree: dict[str, Any]) -> None:
    """Patch the JSON where trimesh cannot: name the colors COLOR_0, and filter textures sharply."""
    for attributes in (
        part["attributes"] for mesh in tree["meshes"] for part in mesh["primitives"]
    ):
        if _COLORS in attributes:
            attributes["COLOR_0"] = attributes.pop(_COLORS)
    for texture in tree.get("textures", ()):
        tree["samplers"], texture["sampler"] = [{"magFilter": _NEAREST, "minFilter": _MIPMAPPED}], 0


def encode_glb(region: Region) -> bytes:
    corners, packed = quads_of(region, MOST_QUADS)
    first, second = packed[:, 0, 4].astype(int), packed[:, 0, 5].astype(int)
    finish = block_table().traits[FINISH, second].astype(int)
    # Custom colors share a material for each finish, except that each glow needs its own.
    custom = np.where(
        finish == FINISHES.index("glowing"), first | (second << 8), finish + (1 << 16)
    )
    groups = np.where(second >= NAMED_MATERIALS, custom, first | ((second & ~7) << 8))
    order = groups.argsort(kind="stable")
    scene, every_corner = trimesh.Scene(), Points(corners.reshape(-1, 3))
    for chosen in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
        for batch in np.array_split(chosen, len(chosen) // _BATCH + 1):
            part = _part(region, corners[batch], packed[batch], every_corner)
            scene.add_geometry(part, geom_name=part.visual.material.name)
    del corners, packed, first, second, finish, custom, groups, order, every_corner
    return trimesh.exchange.gltf.export_glb(
        scene, include_normals=True, tree_postprocessor=_finish_tree
    )
