"""Reads Wavefront OBJ, and the materials in its .mtl files."""

import io
import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from mapbox_earcut import triangulate_float64
from trimesh.exchange.obj import load_obj

from engine.core.errors import Refusal
from engine.formats.mesh.materials import PLAIN, WHITE, Material, Texture, srgb
from engine.formats.mesh.sidecars import Sidecars
from engine.formats.mesh.triangles import MOST_TRIANGLES, Part, check_triangles
from engine.formats.reading import not_a, quoted, recognised, refusing_nonsense

_MOST_MATERIALS, _MOST_LIBRARIES, _MOST_CORNERS = 4096, 64, 20_000
_NO_COLOR = (-1.0, -1.0, -1.0)
_COMMENT = re.compile(r"#(?<=\s#)(?!\S)")  # not any #: 3ds Max names a material "Material #25"
_OPTIONS = re.compile(r"(?:-\w+(?:\s+(?:[-+.\d]+|on|off|[rgbmlz])(?=\s))+\s+)*")  # of a texture


def read_obj(data: bytes, files: Sidecars) -> list[Part]:
    if recognised(data) or not re.search(rb"(?m)^\W*v\s|\rv\s", data):
        raise not_a("an OBJ model", data)
    with refusing_nonsense("OBJ"):
        obj = _Obj(data)
        text = obj.for_trimesh()
        library = "".join(f"newmtl {n}\n" for n in range(len(obj.faces)))
        loaded = load_obj(io.StringIO(text), {"library": library}) if obj.faces else {}
        materials, names = _read_materials(obj.libraries, files), list(obj.faces)
        linear = data.startswith(b"# Blender")
        return [
            _part(mesh, materials.get(names[int(mesh["visual"].material.name)], {}), files, linear)
            for mesh in reversed(loaded.get("geometry", {}).values())
        ]


def _statements(data: bytes) -> Iterator[tuple[str, str]]:
    """Each line's first word, and the rest of it, less any comment."""
    joined = re.sub(rb"\\\r?\n", b" ", data)
    for line in io.TextIOWrapper(io.BytesIO(joined), "utf-8-sig", "replace"):
        if len(words := line.split(maxsplit=1)) == 2:
            yield words[0].lower(), _COMMENT.split(words[1], maxsplit=1)[0].strip()


class _Obj:
    """The statements that matter, as triangles, in the one layout that trimesh reads without fail.

    By itself, trimesh does not follow tabs, comments at the ends of lines, indices that count
    backwards, concave faces, or colors on only some vertices.
    """

    def __init__(self, data: bytes) -> None:
        self.libraries: list[str] = []
        self.faces: dict[str, io.StringIO] = {}  # by material
        self._points, self._colors, self._places = array("d"), array("d"), array("d")
        triangles, material = 0, ""
        check_triangles(data.count(b"\nf "))
        for keyword, rest in _statements(data):
            words = rest.partition("#")[0].split()
            if keyword == "v":
                x, y, z, *more = map(float, words)
                self._points.extend((x, y, z))
                self._colors.extend(more[:3] if len(more) >= 3 else _NO_COLOR)
            elif keyword == "vt":
                self._places.extend(map(float, [*words, "0", "0"][:2]))
            elif keyword == "f":
                check_triangles(triangles := triangles + max(len(words) - 2, 0))
                out = self.faces.get(material) or self.faces.setdefault(material, io.StringIO())
                out.writelines(f"f {a} {b} {c}\n" for a, b, c in self._triangles(words))
            elif keyword == "usemtl":
                material = rest
            elif keyword == "mtllib":
                self.libraries += re.split(r"(?i)(?<=\.mtl)\s+", rest.replace('"', ""))
            if len(self.faces) > _MOST_MATERIALS:
                raise Refusal(f"it has more than the limit of {_MOST_MATERIALS:,} materials")
            if max(len(self._points), len(self._places)) > 9 * MOST_TRIANGLES:
                raise Refusal(
                    f"it has more vertices than the limit of {MOST_TRIANGLES:,} triangles"
                )

    def for_trimesh(self) -> str:
        points, colors = (np.reshape(each, (-1, 3)) for each in (self._points, self._colors))
        vertices, text = np.c_[points, colors] if (colors >= 0).any() else points, io.StringIO()
        text.write("mtllib library\n")
        np.savetxt(text, vertices, "v" + " %.15g" * vertices.shape[1])
        np.savetxt(text, np.reshape([*self._places, 0, 0], (-1, 2)), "vt %.8g %.8g")
        text.writelines(
            f"usemtl {n}\n{each.getvalue()}" for n, each in enumerate(self.faces.values())
        )
        return text.getvalue()

    def _triangles(self, words: list[str]) -> Iterable[Sequence[str]]:
        if len(words) < 3:
            raise Refusal("it is damaged or cut short: a face has under three corners")
        vertices, corners = [], []
        for word in words:
            vertex, place, *_ = f"{word}/".split("/")
            vertices.append(_index(vertex, len(self._points) // 3))
            corners.append(
                f"{vertices[-1]}/{_index(place, len(self._places) // 2) if place else 1}"
            )
        if len(words) == 3:
            return [corners]
        points = [self._points[3 * n - 3 : 3 * n] for n in vertices]
        return [
            [corners[n] for n in each] for each in _split(points, vertices.index(min(vertices)))
        ]


def _index(word: str, count: int) -> int:
    """From 1. A negative one counts back from the `count` that have been listed so far."""
    if (index := int(word) + (count + 1) * word.startswith("-")) < 1:
        raise IndexError
    return index


def _split(points: Sequence[Sequence[float]], hub: int) -> Iterable[Sequence[int]]:
    """A polygon's triangles. A fan is about `hub`, so that a face's two sides match."""
    count = len(points)
    fan = [(hub, (hub + n - 1) % count, (hub + n) % count) for n in range(2, count)]
    if not all(points) or count > _MOST_CORNERS:  # its vertices are yet to come
        return fan
    x, y, z = points[hub]
    spokes = [(p[0] - x, p[1] - y, p[2] - z) for p in points]
    normals = [
        (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])
        for a, b in ((spokes[one], spokes[other]) for _, one, other in fan)
    ]
    normal = [sum(axis) for axis in zip(*normals, strict=True)]
    if not any(n[0] * normal[0] + n[1] * normal[1] + n[2] * normal[2] < 0 for n in normals):
        return fan
    w = int(np.abs(normal).argmax())
    flat = np.nan_to_num(spokes)[:, [(w + 1) % 3, (w + 2) % 3]].copy()
    ears = triangulate_float64(flat, np.array([count], np.uint32)).reshape(-1, 3)
    return (ears if normal[w] > 0 else ears[:, ::-1]).tolist()  # earcut's are anticlockwise


def _read_materials(libraries: list[str], files: Sidecars) -> dict[str, dict[str, str]]:
    """Each one's statements."""
    materials: dict[str, dict[str, str]] = {}
    for library in list(dict.fromkeys(libraries))[:_MOST_LIBRARIES]:
        try:
            current: dict[str, str] = {}
            for keyword, rest in _statements(files.read(library)):
                if keyword == "newmtl":
                    current = materials[rest] = {}
                current[keyword] = rest
        except Refusal as refusal:
            files.warn(f"the material file {refusal}; a plain color stands in")
    return materials


def _numbers(text: str | None, default: tuple[float, ...]) -> tuple[float, ...]:
    words = (text or "").partition("#")[0].split()
    try:
        return tuple(np.broadcast_to(np.array(words[:3], float), len(default)))
    except ValueError:
        return default


def _texture(text: str | None, files: Sidecars) -> Texture | None:
    name = _OPTIONS.sub("", (text or "")[:1000], count=1).strip('"')
    return Texture(name, quoted(name), partial(files.read, name)) if name else None


def _part(mesh: dict[str, Any], statements: dict[str, str], files: Sidecars, linear: bool) -> Part:
    """`linear` tells whether a material's colors are linear, as Blender's are."""
    uv, colors = mesh["visual"].uv, mesh.get("vertex_colors")
    texture, mask, glow = (
        _texture(statements.get(f"map_{key}"), files) for key in ("kd", "d", "ke")
    )
    color, light = _numbers(statements.get("kd"), PLAIN), _numbers(statements.get("ke"), (0, 0, 0))
    if linear and statements:
        color, light = tuple(srgb(np.array(color))), tuple(srgb(np.array(light)))
    # Exporters write any Kd beside a texture or vertex colors, even black.
    color = WHITE if texture else color
    if colors is not None:
        colors, color = (
            np.where(colors < 0, color, colors / (255 if colors.max() > 1.5 else 1)),
            WHITE,
        )
    (transparency,) = _numbers(statements.get("tr"), (0.0,))
    (opacity,) = _numbers(statements.get("d"), (1 - transparency,))
    material = Material(
        color,
        texture,
        opacity or 1.0,  # some write the two the wrong way round
        cutoff=0.5 if mask else 0.1,
        mask=mask,
        glow=WHITE if glow else light,
        glow_texture=glow,
    )
    if uv is None and (texture or mask or glow):
        files.warn("some faces use texture coordinates that are missing; a plain color stands in")
    uv = None if uv is None else uv * (1, -1) + (0, 1)
    return Part(mesh["vertices"].reshape(-1, 3), mesh["faces"], material, uv, colors)
