"""Makes meshes and schematics byte by byte, with none of the code that reads them."""

import base64
import csv
import gzip
import io
import json
import re
import struct

import nbtlib as nbt
import numpy as np
from PIL import Image

from tests.support.window import ROOT

PUBLIC = ROOT.parent / "shared" / "models"
_TABLE = (PUBLIC / "expected.tsv").read_text() if PUBLIC.is_dir() else ""
FACTS = {row["file"]: row["facts"] for row in csv.DictReader(_TABLE.splitlines(), delimiter="\t")}

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)  # it faces +z
SQUARE_FACES, SQUARE_UV = [(0, 1, 2), (0, 2, 3)], [(0, 1), (1, 1), (1, 0), (0, 0)]
RED, GREEN, BLUE, WHITE = (200, 30, 20), (10, 180, 60), (20, 40, 220), (255, 255, 255)
QUARTERS = np.array([(RED, GREEN), (BLUE, WHITE)], np.uint8)  # a picture, its top row first


def fact(file, name):
    found = re.search(rf"{name} ([^;( ]+)", FACTS[file])
    return found and [float(n) for n in found[1].split(",")]


def png(pixels):
    Image.fromarray(np.asarray(pixels, np.uint8)).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def data_uri(data):
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


class Gltf:
    def __init__(self):
        lists = ("nodes", "meshes", "materials", "accessors", "bufferViews", "textures", "images")
        self.tree = {"asset": {"version": "2.0"}, "scenes": [{"nodes": []}]}
        self.tree |= {name: [] for name in lists}
        self.buffer = b""

    def add(self, name, entry):
        self.tree.setdefault(name, []).append(entry)
        return len(self.tree[name]) - 1

    def view(self, data):
        view = {"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)}
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)

    def accessor(self, values, dtype="<f4", **more):
        values = np.asarray(values, dtype)
        kind = {"<f4": 5126, "<u4": 5125, "<u2": 5123, "u1": 5121}[dtype]
        shape = "SCALAR" if values.ndim == 1 else f"VEC{values.shape[1]}"
        entry = {"componentType": kind, "type": shape, "count": len(values), **more}
        return self.add("accessors", entry | {"bufferView": self.view(values.tobytes())})

    def texture(self, picture, **more):
        """Of pixels, or of a URI."""
        is_uri = isinstance(picture, str)
        image = {"uri": picture} if is_uri else {"bufferView": self.view(png(picture))}
        return {"index": self.add("textures", {"source": self.add("images", image), **more})}

    def mesh(self, vertices=SQUARE, faces=SQUARE_FACES, material=None, node=(), mode=4, **more):
        """`more` are attributes, as values or as the numbers of accessors."""
        attributes = {"POSITION": vertices, **more}
        numbers = {k: v if isinstance(v, int) else self.accessor(v) for k, v in attributes.items()}
        indices = self.accessor(np.ravel(faces), "<u4")
        primitive = {"attributes": numbers, "indices": indices, "mode": mode}
        primitive |= {"material": self.add("materials", material)} if material else {}
        mesh = self.add("meshes", {"primitives": [primitive]})
        if node is not None:
            self.root(mesh=mesh, **dict(node))
        return mesh

    def picture(self, texture, **material):
        base = {"pbrMetallicRoughness": {"baseColorTexture": texture}}
        self.mesh(material=base | material, TEXCOORD_0=SQUARE_UV)
        return self

    def root(self, **node):
        self.tree["scenes"][0]["nodes"].append(self.add("nodes", node))

    def text(self, uri=None):
        buffer = {"byteLength": len(self.buffer), "uri": uri or data_uri(self.buffer)}
        return json.dumps(self.tree | {"buffers": [buffer]}).encode()

    def binary(self):
        text = json.dumps(self.tree | {"buffers": [{"byteLength": len(self.buffer)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.buffer), b"BIN") + self.buffer
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def tagged(value):
    if isinstance(value, nbt.Base):
        return value
    if isinstance(value, dict):
        return nbt.Compound({key: tagged(each) for key, each in value.items()})
    if isinstance(value, list):
        return nbt.List([tagged(each) for each in value])
    if isinstance(value, bytes):
        return nbt.ByteArray(np.frombuffer(value, np.int8))
    return nbt.String(value) if isinstance(value, str) else nbt.Int(value)


def packed(root):
    nbt.File(tagged(root)).write(out := io.BytesIO())
    return gzip.compress(out.getvalue(), mtime=0)


def _grid(blocks, empty):
    """The size along x, y and z, and the blocks in the order in which every format lists them."""
    size = [int(n) + 1 for n in np.max(list(blocks), axis=0)]
    return size, [blocks.get((x, y, z), empty) for y, z, x in np.ndindex(size[1], size[2], size[0])]


def _sides(size):
    return {key: nbt.Short(n) for key, n in zip(("Width", "Height", "Length"), size, strict=True)}


def _full(name):
    return name if ":" in name else f"minecraft:{name}"


def sponge(blocks, version=2, first=0):
    """`blocks` are names by Minecraft's x, y and z. `first` is the palette's lowest number."""
    size, listed = _grid(blocks, "air")
    palette = {name: first + n for n, name in enumerate(dict.fromkeys(listed))}
    numbers = map(palette.get, listed)
    data = b"".join(bytes([n] if n < 128 else [n & 127 | 128, n >> 7]) for n in numbers)
    root, palette = {"Version": version, **_sides(size)}, {_full(k): n for k, n in palette.items()}
    if version == 3:
        return {"Schematic": root | {"Blocks": {"Palette": palette, "Data": data}}}
    return root | {"Palette": palette, "BlockData": data}


def region(blocks, position=(0, 0, 0), backwards=False):
    """Of a .litematic. `position` is its low corner, whichever way it is saved."""
    size, listed = _grid(blocks, "air")
    names = list(dict.fromkeys(["air", *listed]))
    bits = max((len(names) - 1).bit_length(), 2)
    number = sum(names.index(name) << (bits * n) for n, name in enumerate(listed))
    longs = np.frombuffer(number.to_bytes(-(-bits * len(listed) // 64) * 8, "little"), "<i8")
    if backwards:
        position, size = np.add(position, size) - 1, np.negative(size)
    palette = [
        {"Name": _full(name.split("[")[0]), "Properties": dict(re.findall(r"(\w+)=(\w+)", name))}
        for name in names
    ]
    return {
        "Position": dict(zip("xyz", position, strict=True)),
        "Size": dict(zip("xyz", size, strict=True)),
        "BlockStatePalette": palette,
        "BlockStates": nbt.LongArray(longs),
    }


def litematic(*regions):
    return {"Version": 6, "Regions": {str(n): each for n, each in enumerate(regions)}}


def mcedit(blocks):
    """`blocks` are pairs of an id and its data."""
    size, listed = _grid(blocks, (0, 0))
    ids, data = map(bytes, zip(*listed, strict=True))
    return {**_sides(size), "Materials": "Alpha", "Blocks": ids, "Data": data}


def spread(mask, seeds, diagonally=False):
    """The part of a mask that is connected to some of its cells."""
    reached = np.pad(seeds & mask, 1)
    while True:
        grown = reached.copy()
        for axis in range(3):
            source = grown if diagonally else reached
            grown = grown | np.roll(source, 1, axis) | np.roll(source, -1, axis)
        grown &= np.pad(mask, 1)
        if (grown == reached).all():
            return reached[1:-1, 1:-1, 1:-1]
        reached = grown


def is_one_piece(mask):
    seed = np.zeros_like(mask)
    seed[tuple(np.argwhere(mask)[0])] = True
    return np.array_equal(spread(mask, seed), mask)
