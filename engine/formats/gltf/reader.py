"""Reads a glTF scene in its rest pose.

trimesh decodes the geometry, from a copy of the JSON that has been checked and cut down to that.
Materials and nodes are followed here, since trimesh drops texture transforms, second sets of
texture coordinates and the children of cameras, and decodes pictures of any size.
"""

import io
import json
import struct
from collections import defaultdict
from functools import partial
from typing import Any
from urllib.parse import unquote

import numpy as np
from trimesh import transformations
from trimesh.exchange.gltf import load_gltf

from engine.core.errors import Refusal
from engine.core.voxel import Array
from engine.formats.mesh.materials import CLAMP, MIRROR, REPEAT, Material, Texture, srgb
from engine.formats.mesh.sidecars import Sidecars
from engine.formats.mesh.triangles import MOST_TRIANGLES, Part, check_triangles
from engine.formats.reading import not_a, quoted, refusing_nonsense

MOST_NODES, MOST_PRIMITIVES = 2**17, 2**14
_MOST_JSON_VALUES = 1 << 22
_TRIANGLES, _FAN = 4, 6  # a primitive's mode. 5 is a strip, and the lower ones have no area
_NO_FACES = {"count": 0, "type": "SCALAR", "componentType": 5125}
_WRAPS = {33071: CLAMP, 33648: MIRROR}
_INSTANCING = "EXT_mesh_gpu_instancing"
_LACKING = {
    "KHR_draco_mesh_compression": "Draco compression",
    "EXT_meshopt_compression": "meshopt compression",
    "KHR_meshopt_compression": "meshopt compression",
}
# A file may require these. They are either followed, or change nothing that a voxel could show.
_HARMLESS = ("KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_", "KHR_mesh_quantiz")

Json = dict[str, Any]


def read_gltf(data: bytes, files: Sidecars) -> list[Part]:
    """Text or binary, whichever it is."""
    text, binary = _split(data) if data.startswith(b"glTF") else (data, b"")
    if not text.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        raise not_a("glTF", data)
    if text.count(b",") + text.count(b"[") > _MOST_JSON_VALUES:
        raise Refusal(f"its JSON has more than the limit of {_MOST_JSON_VALUES:,} values")
    try:
        tree = json.loads(text.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"its JSON is damaged or cut short: {error}") from None
    with refusing_nonsense("glTF"), np.errstate(all="ignore"):
        return _Scene(tree, binary, files).parts()


def _split(data: bytes) -> tuple[bytes, memoryview | bytes]:
    """The JSON and the buffer of a binary file."""
    _, version, length, json_length = struct.unpack("<4I", data[:16].ljust(16, b"\xff"))
    if version == 1:
        raise Refusal("it is glTF 1; convert it to glTF 2")
    if max(length, 20 + json_length) > len(data):
        raise Refusal(f"it is cut short, at {len(data):,} bytes")
    return data[20 : 20 + json_length], memoryview(data)[28 + json_length : length]


class _Scene:
    def __init__(self, tree: Json, binary: memoryview | bytes, files: Sidecars) -> None:
        self._tree, self._binary, self._files = tree, binary, files
        self._buffers: dict[int, memoryview] = {}
        self._textures: dict[int, Texture] = {}

    def parts(self) -> list[Part]:
        if str(self._tree["asset"].get("version", "2")).startswith("1"):
            raise Refusal("it is glTF 1; convert it to glTF 2")
        for name in self._tree.get("extensionsRequired", ()):
            if not name.startswith(_HARMLESS):
                raise _lacking(name)
        used = [
            (primitive, transforms)
            for mesh, transforms in self._instances().items()
            for primitive in self._tree["meshes"][mesh]["primitives"]
            if primitive.get("mode", _TRIANGLES) >= _TRIANGLES
            and "POSITION" in primitive["attributes"]
        ]
        if len(used) > MOST_PRIMITIVES:
            raise Refusal(f"it has more than the limit of {MOST_PRIMITIVES:,} separate meshes")
        check_triangles(sum(self._triangle_count(each) * len(places) for each, places in used))
        decoded = self._decode([primitive for primitive, _ in used]) if used else []
        return [
            self._part(primitive, arrays, np.array(transforms))
            for (primitive, transforms), arrays in zip(used, decoded, strict=True)
        ]

    def _instances(self) -> dict[int, list[Array]]:
        """Each mesh's transforms. A file with no scene shows all of its meshes once."""
        tree, found = self._tree, defaultdict(list)
        if not tree.get("scenes"):
            return {n: [np.eye(4)] for n in range(len(tree.get("meshes", ())))}
        if len(tree.get("nodes", ())) > MOST_NODES:
            raise Refusal(f"it has more than the limit of {MOST_NODES:,} nodes")
        waiting = [(n, np.eye(4)) for n in tree["scenes"][tree.get("scene", 0)].get("nodes", ())]
        seen: dict[int, Array] = {}  # each node's transform
        while waiting:
            number, above = waiting.pop()
            if number in seen:
                raise Refusal("its scene has a cycle, or uses a node twice")
            node = tree["nodes"][number]
            children, transform = node.get("children", ()), above @ _transform(node)
            seen[number] = transform
            waiting += [(child, transform) for child in children]
        for number, transform in reversed(seen.items()):
            if "mesh" in (node := tree["nodes"][number]):
                skin = tree["skins"][node["skin"]] if "skin" in node else None
                found[node["mesh"]].append(self._bound(skin, seen) if skin else transform)
            if _INSTANCING in node.get("extensions", ()):
                self._files.warn(f"it uses {_INSTANCING}, so only one of some copies is placed")
        return found

    def _bound(self, skin: Json, transforms: dict[int, Array]) -> Array:
        """A skinned mesh follows its skeleton and not its node. At rest, any one joint will do."""
        joint = transforms.get(skin["joints"][0], np.eye(4))
        if "inverseBindMatrices" not in skin:
            return joint
        accessor = self._tree["accessors"][skin["inverseBindMatrices"]]
        view = self._view(self._tree["bufferViews"][accessor["bufferView"]])
        return joint @ np.frombuffer(view, "<f4", 16, accessor.get("byteOffset", 0)).reshape(4, 4).T

    def _triangle_count(self, primitive: Json) -> int:
        corners = primitive.get("indices", primitive["attributes"]["POSITION"])
        count = max(self._tree["accessors"][corners]["count"], 0)
        return count // 3 if primitive.get("mode", _TRIANGLES) == _TRIANGLES else count

    def _wanted(self, primitive: Json) -> dict[str, int]:
        """The numbers of its accessors."""
        attributes, place = primitive["attributes"], self._texture_place(primitive)
        wanted = {
            "position": attributes["POSITION"],
            "indices": primitive.get("indices"),
            "color": attributes.get("COLOR_0"),
            "uv": attributes.get(f"TEXCOORD_{place.get('texCoord', 0)}") if place else None,
        }
        return {name: number for name, number in wanted.items() if number is not None}

    def _decode(self, primitives: list[Json]) -> list[dict[str, Array]]:
        wanted = [self._wanted(primitive) for primitive in primitives]
        numbers = list(dict.fromkeys(number for each in wanted for number in each.values()))
        accessors = [self._tree["accessors"][number] for number in numbers]
        if any("sparse" in each or "bufferView" not in each for each in accessors):
            names = (name for each in primitives for name in each.get("extensions", ()))
            raise _lacking(next((name for name in names if name in _LACKING), "sparse accessors"))
        if sum(abs(each["count"]) for each in accessors) > 12 * MOST_TRIANGLES or any(
            each["type"] not in ("SCALAR", "VEC2", "VEC3", "VEC4") for each in accessors
        ):
            raise Refusal(f"it has more vertices than the limit of {MOST_TRIANGLES:,} triangles")
        views = [self._tree["bufferViews"][each["bufferView"]] for each in accessors]
        # trimesh returns attributes with names like these as they are stored.
        attributes = {"POSITION": 0, **{f"_{n}": n for n in range(len(accessors))}}
        tree = {
            "buffers": [{"uri": str(n)} for n in range(len(views))],
            "bufferViews": [view | {"buffer": n, "byteOffset": 0} for n, view in enumerate(views)],
            "accessors": [each | {"bufferView": n} for n, each in enumerate(accessors)]
            + [_NO_FACES],
            "meshes": [{"primitives": [{"attributes": attributes, "indices": len(accessors)}]}],
        }
        buffers = {str(n): self._view(view) for n, view in enumerate(views)}
        loaded = load_gltf(io.StringIO(json.dumps(tree)), buffers, skip_materials=True)
        (geometry,) = loaded["geometry"].values()
        arrays = {
            number: _normalised(geometry["vertex_attributes"][f"_{n}"], accessors[n])
            for n, number in enumerate(numbers)
        }
        return [{name: arrays[number] for name, number in each.items()} for each in wanted]

    def _part(self, primitive: Json, arrays: dict[str, Array], transforms: Array) -> Part:
        vertices = arrays["position"]
        indices = arrays["indices"].ravel() if "indices" in arrays else np.arange(len(vertices))
        faces = _faces(indices.astype(np.int64), primitive.get("mode", _TRIANGLES))
        used, faces = np.unique(faces, return_inverse=True)  # primitives may share their vertices
        uv = colors = None
        if "uv" in arrays:
            place = self._texture_place(primitive)
            angle, scaled = place.get("rotation", 0), arrays["uv"][used] * place.get("scale", 1)
            turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
            uv = scaled @ turn + np.reshape(place.get("offset", (0, 0)), 2)
        if "color" in arrays:
            colors = srgb(arrays["color"][used][:, [0, 1, 2]])
        plain = colors is None and "material" not in primitive
        material = Material() if plain else self._material(self._material_of(primitive))
        vertices = vertices[used].reshape(len(used), 3)
        return Part(vertices, faces.reshape(-1, 3), material, uv, colors, transforms)

    def _material_of(self, primitive: Json) -> Json:
        return self._tree["materials"][primitive["material"]] if "material" in primitive else {}

    def _texture_place(self, primitive: Json) -> Json:
        """Its main texture's set of coordinates, and their transform."""
        material = self._material_of(primitive)
        info = _base_of(material)[1] or material.get("emissiveTexture", {})
        return info | info.get("extensions", {}).get("KHR_texture_transform", {})

    def _material(self, material: Json) -> Material:
        factor, texture = _base_of(material)
        *linear, alpha = np.reshape(factor or (1, 1, 1, 1), 4).astype(float)
        mode = material.get("alphaMode")
        extensions = material.get("extensions", {})
        transmission = extensions.get("KHR_materials_transmission", {})
        strength = extensions.get("KHR_materials_emissive_strength", {}).get("emissiveStrength", 1)
        glow = np.reshape(material.get("emissiveFactor", (0, 0, 0)), 3).astype(float) * float(
            strength
        )
        return Material(
            tuple(srgb(np.array(linear))),
            self._texture(texture),
            min(alpha if mode == "BLEND" else 1, 1 - transmission.get("transmissionFactor", 0)),
            mode == "BLEND",
            float(material.get("alphaCutoff", 0.5)) if mode == "MASK" else 0,
            glow=tuple(srgb(glow / max(glow.max(), 1))),
            glow_texture=self._texture(material.get("emissiveTexture")),
        )

    def _texture(self, info: Json | None) -> Texture | None:
        if not info:
            return None
        if (number := info["index"]) not in self._textures:
            texture = self._tree["textures"][number]
            holders = texture, *texture.get("extensions", {}).values()
            source = next((each["source"] for each in holders if "source" in each), None)
            if source is None:
                return None
            image = self._tree["images"][source]
            sampler = self._tree["samplers"][texture["sampler"]] if "sampler" in texture else {}
            across, down = (_WRAPS.get(sampler.get(key, 0), REPEAT) for key in ("wrapS", "wrapT"))
            name = quoted(image.get("name", f"image {source}"))
            if "uri" not in image:
                read = partial(bytes, self._view(self._tree["bufferViews"][image["bufferView"]]))
            else:
                read = partial(self._files.read, uri := unquote(image["uri"]))
                name = name if uri.startswith("data:") else quoted(uri)
            self._textures[number] = Texture(int(source), name, read, (across, down))
        return self._textures[number]

    def _view(self, view: Json) -> memoryview:
        if (number := view["buffer"]) not in self._buffers:
            uri = self._tree["buffers"][number].get("uri")
            data = self._files.read(unquote(uri)) if uri else self._binary
            self._buffers[number] = memoryview(data)
        start = view.get("byteOffset", 0)
        if start + view["byteLength"] > len(self._buffers[number]):
            raise Refusal("its buffer is cut short")
        return self._buffers[number][start : start + view["byteLength"]]


def _lacking(name: str) -> Refusal:
    return Refusal(
        f"it uses {_LACKING.get(name) or quoted(name)}, which Smidgen cannot read."
        " Export it again without that, as from Blender"
    )


def _base_of(material: Json) -> tuple[Any, Any]:
    """Its color and its texture, either of which may be None."""
    if old := material.get("extensions", {}).get("KHR_materials_pbrSpecularGlossiness"):
        return old.get("diffuseFactor"), old.get("diffuseTexture")
    new = material.get("pbrMetallicRoughness", {})
    return new.get("baseColorFactor"), new.get("baseColorTexture")


def _transform(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    matrix = transformations.quaternion_matrix((w, x, y, z))
    matrix[:3, :3] *= node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return matrix


def _normalised(values: Array, accessor: Json) -> Array:
    if accessor.get("normalized") and values.dtype.kind != "f":
        return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
    return values


def _faces(indices: Array, mode: int) -> Array:
    if mode == _TRIANGLES:
        return indices[: len(indices) // 3 * 3]
    n = np.arange(len(indices) - 2)
    if mode == _FAN:
        return indices[np.c_[0 * n, n + 1, n + 2]]
    return indices[np.c_[n, n + 1 + n % 2, n + 2 - n % 2]]
