"""Reads Wavefront OBJ, and the materials in its .mtl files."""

import io
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from trimesh.exchange.obj import load_obj

from engine.core.errors import Refusal
from engine.formats.mesh.materials import PLAIN, Material, Texture
from engine.formats.mesh.sidecars import Sidecars
from engine.formats.mesh.triangles import MOST_TRIANGLES, Part, check_triangles
from engine.formats.reading import not_a, quoted, recognised, refusing_nonsense

_MOST_MATERIALS, _MOST_LIBRARIES = 4096, 64
_WHITE = (1.0, 1.0, 1.0)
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
        return [
            _part(mesh, materials.get(names[int(mesh["visual"].material.name)], {}), files)
            for mesh in reversed(loaded.get("geometry", {}).values())
        ]


def _statements(data: bytes) -> Iterator[tuple[str, str]]:
    """Each line's first word, and the rest of it."""
    joined = re.sub(rb"\\\r?\n", b" ", data)
    for line in io.TextIOWrapper(io.BytesIO(joined), "utf-8-sig", "replace"):
        if len(words := line.split(maxsplit=1)) == 2:
            yield words[0].lower(), words[1].strip()


class _Obj:
    """The statements that matter, in the one layout that trimesh reads without fail.

    It does not follow tabs, comments at the ends of lines, or indices that count backwards.
    """

    def __init__(self, data: bytes) -> None:
        self.libraries: list[str] = []
        self.faces: dict[str, io.StringIO] = {}  # by material
        self._vertices = io.StringIO()
        counts, triangles, material = {"v": 0, "vt": 0}, 0, ""
        check_triangles(data.count(b"\nf "))
        for keyword, rest in _statements(data):
            if keyword in counts:
                numbers = rest.partition("#")[0].split()
                numbers = numbers if keyword == "v" else [*numbers, "0"][:2]
                self._vertices.write(f"{keyword} {' '.join(numbers)}\n")
                counts[keyword] += 1
            elif keyword == "f":
                corners = [_corner(each, **counts) for each in rest.partition("#")[0].split()]
                if len(corners) < 3:
                    raise Refusal("it is damaged or cut short: a face has under three corners")
                check_triangles(triangles := triangles + len(corners) - 2)
                out = self.faces.get(material) or self.faces.setdefault(material, io.StringIO())
                for n in range(2, len(corners)):
                    out.write(f"f {corners[0]} {corners[n - 1]} {corners[n]}\n")
            elif keyword == "usemtl":
                material = rest
            elif keyword == "mtllib":
                self.libraries += re.split(r"(?i)(?<=\.mtl)\s+", rest)
            if len(self.faces) > _MOST_MATERIALS or counts["v"] + counts["vt"] > 6 * MOST_TRIANGLES:
                raise Refusal(
                    f"it is past the limit of {_MOST_MATERIALS:,} materials,"
                    f" or has more vertices than {MOST_TRIANGLES:,} triangles need"
                )

    def for_trimesh(self) -> str:
        groups = (f"usemtl {n}\n{each.getvalue()}" for n, each in enumerate(self.faces.values()))
        return "".join(["mtllib library\n", self._vertices.getvalue(), "vt 0 0\n", *groups])


def _corner(text: str, v: int, vt: int) -> str:
    """Its vertex and its place in the texture, given how many of each have been listed so far."""
    vertex, place, *_ = f"{text}/".split("/")
    if "-" in text:
        vertex, place = (
            str(max(count + 1 + int(n), 0) or 2**40) if n.startswith("-") else n
            for n, count in ((vertex, v), (place, vt))
        )
    return f"{vertex}/{place or 1}"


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
    try:
        return tuple(np.broadcast_to(np.array((text or "").split()[:3], float), len(default)))
    except ValueError:
        return default


def _texture(text: str | None, files: Sidecars) -> Texture | None:
    name = _OPTIONS.sub("", (text or "")[:1000], count=1).strip('"')
    return Texture(quoted(name), partial(files.read, name)) if name else None


def _part(mesh: dict[str, Any], statements: dict[str, str], files: Sidecars) -> Part:
    uv, colors = mesh["visual"].uv, mesh.get("vertex_colors")
    texture, glow = (_texture(statements.get(key), files) for key in ("map_kd", "map_ke"))
    # Exporters write any Kd beside a texture or vertex colors, even black.
    color = _WHITE if texture or colors is not None else _numbers(statements.get("kd"), PLAIN)
    (opacity,) = _numbers(statements.get("d"), (1.0,))
    material = Material(
        color,
        texture,
        opacity or 1.0,
        cutoff=0.5 * ("map_d" in statements),
        glow=_WHITE if glow else _numbers(statements.get("ke"), (0.0, 0.0, 0.0)),
        glow_texture=glow,
    )
    if colors is not None and colors.max() > 1.5:
        colors = colors / 255
    uv = None if uv is None else uv * (1, -1) + (0, 1)
    return Part(mesh["vertices"].reshape(-1, 3), mesh["faces"], material, uv, colors)
