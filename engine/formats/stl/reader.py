"""Reads STL, as text or binary. It has no colors and no units."""

import io
import re

from trimesh.exchange.stl import load_stl_ascii, load_stl_binary

from engine.core.errors import Refusal
from engine.formats.mesh.sidecars import Sidecars
from engine.formats.mesh.triangles import Part, check_triangles
from engine.formats.reading import not_a, recognised, refusing_nonsense

_HEADER, _TRIANGLE = 84, 50  # bytes


def read_stl(data: bytes, files: Sidecars) -> list[Part]:
    start, count = data[:1024].lower(), int.from_bytes(data[80:_HEADER], "little")
    if count == 0 and len(data) % _TRIANGLE == _HEADER % _TRIANGLE:  # some writers leave it out
        count = max(len(data) - _HEADER, 0) // _TRIANGLE
    length = _HEADER + count * _TRIANGLE
    # Some binary files begin with "solid" too, and some have padding at the end.
    is_binary = length == len(data) or (count and length < len(data) < length + 1024)
    with refusing_nonsense("STL"):
        if is_binary:
            check_triangles(count)
            loaded = load_stl_binary(
                io.BytesIO(bytes(80) + count.to_bytes(4, "little") + data[_HEADER:length])
            )
        elif b"solid" in start[:16] and b"\0" not in start:
            text = data.decode("ascii", "replace").lower()
            check_triangles(text.count("endfacet"))
            _, closed, rest = text[text.rfind("endfacet") + 1 :].rpartition("endsolid")
            if not closed or re.search(r"[\r\n][ \t]*solid", rest):
                raise Refusal("it is cut short: it does not end with 'endsolid'")
            # Normals are not needed, and trimesh logs a traceback for one like -1.#IND.
            loaded = load_stl_ascii(io.StringIO(text.replace("normal", "")))
        elif recognised(data) or len(data) < _HEADER or not 0 < count < 1 << 26:
            raise not_a("STL", data)
        else:
            raise Refusal(f"it is cut short or damaged: it has {len(data):,} of {length:,} bytes")
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    return [Part(solid["vertices"], solid["faces"]) for solid in solids]
