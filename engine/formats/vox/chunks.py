"""Parses a MagicaVoxel file into its models, scene nodes and colors, checking every length."""

import itertools
import struct
from dataclasses import dataclass, field

import numpy as np

from engine.core.coords import Int3
from engine.core.errors import Refusal
from engine.core.voxel import Array

_MOST_CHUNKS, _MOST_ENTRIES = 1 << 19, 1 << 21
_OLD_FINISHES = {2: "glass", 3: "glowing"}

Attributes = dict[bytes, bytes]


@dataclass
class Node:
    hidden: bool
    children: list[int] = field(default_factory=list)
    layer: int = -1
    frame: Attributes = field(default_factory=dict)  # the first frame, if it is a transform
    model: int | None = None  # the first frame's model, if it is a shape


@dataclass
class VoxFile:
    version: int
    models: list[tuple[Int3, Array]] = field(default_factory=list)  # size, and rows of x y z color
    nodes: dict[int, Node] = field(default_factory=dict)
    hidden_layers: set[int] = field(default_factory=set)
    finishes: dict[int, str] = field(default_factory=dict)
    rgb: Array = field(default_factory=lambda: default_palette())  # by color number
    animated: bool = False


def default_palette() -> Array:
    """A color cube without its black, then ramps of red, green, blue and gray."""
    cube = list(itertools.product(range(0xFF, -1, -0x33), repeat=3))[:-1]
    steps = [level for level in range(0xEE, 0, -0x11) if level % 0x33]
    tints = ((1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1))
    ramps = [np.multiply(tint, level) for tint in tints for level in steps]
    return np.array([(0, 0, 0), *cube, *ramps], np.uint8)


class _Cursor:
    """Reads bytes in order. `entries_left` is one count, shared by all the cursors of a file."""

    def __init__(self, data: memoryview, what: str, entries_left: list[int]) -> None:
        self._data, self._what, self._entries_left = data, what, entries_left

    def __len__(self) -> int:
        return len(self._data)

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self._data):
            raise Refusal(
                f"it is cut short or has a false length: {self._what} needs {size:,} bytes"
                f" where {len(self._data):,} are left"
            )
        taken, self._data = self._data[:size], self._data[size:]
        return taken

    def part(self, size: int, what: str) -> "_Cursor":
        self._what, outer = what, self._what
        data, self._what = self.take(size), outer
        return _Cursor(data, what, self._entries_left)

    def integer(self) -> int:
        return struct.unpack("<i", self.take(4))[0]

    def count(self) -> range:
        count = self.integer()
        if not 0 <= 4 * count <= len(self._data):
            raise Refusal(f"{self._what} has a false length: it cannot hold {count:,} entries")
        self._entries_left[0] -= count
        if self._entries_left[0] < 0:
            raise Refusal(f"its scene has more than the limit of {_MOST_ENTRIES:,} entries")
        return range(count)

    def attributes(self) -> Attributes:
        return {self._string(): self._string() for _ in self.count()}

    def _string(self) -> bytes:
        return bytes(self.take(self.integer())[:64])


def _frame_number(attributes: Attributes) -> int:
    number = attributes.get(b"_f", b"0")
    return int(number) if number.isdigit() else 0


def _is_hidden(attributes: Attributes) -> bool:
    return attributes.get(b"_hidden", b"0").strip() == b"1"


def _finish(material: Attributes) -> str | None:
    kind = material.get(b"_type")
    if kind == b"_blend":  # a mixture, which is glass if any of it is
        transparency = material.get(b"_trans", material.get(b"_alpha", b""))
        return "glass" if transparency.strip(b"0.") else None
    if kind == b"_emit":  # older files give the strength as a weight
        strength = material.get(b"_emit", material.get(b"_weight", b""))
        return "glowing" if strength.strip(b"0.") else None
    return "glass" if kind == b"_glass" else None


def _read_node(name: bytes, chunk: _Cursor) -> Node:
    node = Node(_is_hidden(chunk.attributes()))
    if name == b"nTRN":
        child, _, node.layer = chunk.integer(), chunk.integer(), chunk.integer()
        node.children = [child]
        node.frame = min((chunk.attributes() for _ in chunk.count()), key=_frame_number, default={})
    elif name == b"nGRP":
        node.children = [chunk.integer() for _ in chunk.count()]
    elif frames := [(chunk.integer(), chunk.attributes()) for _ in chunk.count()]:
        node.model = min(frames, key=lambda frame: _frame_number(frame[1]))[0]
    return node


def read_chunks(data: bytes) -> VoxFile:
    if data[:4] != b"VOX ":
        raise Refusal("it is not a MagicaVoxel file" if data else "it is empty")
    file = _Cursor(memoryview(data)[4:], "the header", [_MOST_ENTRIES])
    vox = VoxFile(file.integer())
    if bytes(file.take(4)) != b"MAIN":
        raise Refusal("it has no MAIN chunk")
    own, children = file.integer(), file.integer()
    file.part(own, "the MAIN chunk")
    main, size = file.part(children, "the MAIN chunk"), None
    for _ in range(_MOST_CHUNKS):
        if not main:
            return vox
        name, own, children = bytes(main.take(4)), main.integer(), main.integer()
        chunk = main.part(own, what := f"the {repr(name)[2:-1]} chunk")
        main.part(children, what)
        if name == b"SIZE":
            size = chunk.integer(), chunk.integer(), chunk.integer()
        elif name == b"XYZI":
            if size is None:
                raise Refusal("a model has no SIZE chunk")
            rows = np.frombuffer(chunk.take(4 * chunk.integer()), np.uint8).reshape(-1, 4)
            if len(rows) and not all(1 <= side <= 256 for side in size):
                raise Refusal(f"a model's size is {size}, and a side must be from 1 to 256")
            vox.models.append((size, rows))
        else:
            _read_other(name, chunk, vox)
    raise Refusal(f"it has more than the limit of {_MOST_CHUNKS:,} chunks")


def _read_other(name: bytes, chunk: _Cursor, vox: VoxFile) -> None:
    if name in (b"nTRN", b"nGRP", b"nSHP"):
        number = chunk.integer()
        vox.nodes[number] = _read_node(name, chunk)
    elif name == b"RGBA":
        vox.rgb[1:] = np.frombuffer(chunk.take(4 * 255), np.uint8).reshape(-1, 4)[:, :3]
    elif name == b"LAYR":
        number = chunk.integer()
        vox.hidden_layers |= {number} if _is_hidden(chunk.attributes()) else set()
    elif name in (b"MATL", b"MATT"):
        number, old = chunk.integer(), name == b"MATT"
        finish = _OLD_FINISHES.get(chunk.integer()) if old else _finish(chunk.attributes())
        vox.finishes[number] = finish or "matte"
    elif name == b"PACK":
        vox.animated = True
    elif name == b"TDCZ":
        raise Refusal("it is in Teardown's compressed form (TDCZ); save it again in MagicaVoxel")
