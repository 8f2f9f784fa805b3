"""Reads a MagicaVoxel scene as one model, in the game's axes."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from engine.core.boxes import size_of
from engine.core.coords import Int3, int3
from engine.core.errors import Refusal
from engine.core.progress import Progress, no_progress
from engine.core.voxel import Array
from engine.editing.clipboard import MOST_CLIP_VOXELS, Clip
from engine.editing.models import Model, Volume
from engine.editing.sparse import SparseModel, SparseVolume
from engine.formats.reading import read_limited, refusing_to_import
from engine.formats.vox.chunks import Node, VoxFile, read_chunks

MOST_VOXELS = 2**27
MOST_NESTING = 256
MOST_NODES = 2**18  # after instancing
_SLICE = 1 << 20  # voxels placed at a time, which bounds the temporaries


class VoxScene(Model):
    def __init__(self, model: SparseModel, materials: dict[int, str], scale: int, voxels: int):
        """`materials` is by color number, such as "#ff8800:glass". `voxels` is before scaling."""
        self.model, self.materials, self._voxels = model, materials, voxels
        self.blocks: Int3 = size_of(*model.bounds())
        self.size = int3(side * scale for side in self.blocks)

    def check(self, size: Int3) -> None:
        _check_count(self._voxels * math.prod(size) // math.prod(self.blocks))

    def volume(self, size: Int3, progress: Progress = no_progress) -> Volume:
        return SparseVolume(self.model, *self.model.bounds(), size, self.materials)

    def as_clip(self) -> Clip:
        if math.prod(self.blocks) > MOST_CLIP_VOXELS:
            raise Refusal(
                f"this scene spans more than a stamp's {MOST_CLIP_VOXELS:,} voxels; use `import`"
            )
        return self.volume(self.blocks).as_clip()


def _check_count(voxels: int) -> None:
    if voxels > MOST_VOXELS:
        raise Refusal(f"it would be {voxels:,} voxels; the limit is 2^27 ({MOST_VOXELS:,})")


def read_vox(path: Path, scale: int = 1) -> VoxScene:
    """Raises a ValueError that says what is wrong with the file."""
    with refusing_to_import(path):
        return parse_vox(read_limited(path), scale)


def parse_vox(data: bytes, scale: int = 1) -> VoxScene:
    vox = read_chunks(data)
    if not vox.nodes:  # an old file: its models are the frames of an animation, or lie together
        shapes = range(min(1, len(vox.models)) if vox.animated else len(vox.models))
        vox.nodes = {n + 1: Node(False, model=n) for n in shapes}
        vox.nodes[0] = Node(False, list(vox.nodes))
    root, tallies = min(vox.nodes), _Tallies(vox)
    total = tallies.of(root, ())
    _check_count(total.voxels * scale**3)
    if total.nodes > MOST_NODES:
        raise Refusal(f"it has {total.nodes:,} nodes after instancing; the limit is {MOST_NODES:,}")
    unmoved = np.eye(3, dtype=np.int64), np.zeros(3, np.int64)
    instances = list(_instances(vox, tallies, root, *unmoved))
    model = SparseModel()
    # Where instances overlap, the later one wins in version 150 and the earlier from 200 on.
    for instance in reversed(instances) if vox.version >= 200 else instances:
        _place(model, *instance)
    if not model:
        raise Refusal("it has no visible voxels")
    materials = {
        n: f"#{vox.rgb[n].tobytes().hex()}:{vox.finishes.get(n, 'matte')}"
        for n in np.flatnonzero(model.colors_used).tolist()
    }
    return VoxScene(model, materials, scale, total.voxels)


class _Tally(NamedTuple):
    voxels: int
    nodes: int
    depth: int


class _Tallies:
    """The voxels, nodes and depth under each node, counted without expanding its instances."""

    def __init__(self, vox: VoxFile) -> None:
        self._vox = vox
        self.known: dict[int, _Tally] = {}

    def of(self, number: int, ancestors: tuple[int, ...]) -> _Tally:
        if number in ancestors:
            raise Refusal("its scene graph has a cycle")
        if number not in self.known and len(ancestors) < MOST_NESTING:
            self.known[number] = self._count(number, (*ancestors, number))
        if number not in self.known or len(ancestors) + self.known[number].depth > MOST_NESTING:
            raise Refusal(f"its scene is nested deeper than the limit of {MOST_NESTING} levels")
        return self.known[number]

    def _count(self, number: int, path: tuple[int, ...]) -> _Tally:
        vox, node = self._vox, self._vox.nodes.get(number)
        if node is None:
            raise Refusal(f"its scene names a node, {number}, that is missing")
        if node.model is not None and not 0 <= node.model < len(vox.models):
            raise Refusal(f"its scene names a model, {node.model}, that is missing")
        voxels, nodes, depth = 0 if node.model is None else len(vox.models[node.model][1]), 1, 0
        for child in node.children:
            below = self.of(child, path)
            voxels += below.voxels
            nodes += max(below.nodes, 1)
            depth = max(depth, below.depth)
        shown = voxels > 0 and not node.hidden and node.layer not in vox.hidden_layers
        return _Tally(voxels * shown, nodes * shown, depth + 1)


def _transform(node: Node) -> tuple[Array, Array]:
    try:
        code = int(node.frame.get(b"_r", b"4"))
        x, y, z = shift = [int(value) for value in node.frame.get(b"_t", b"0 0 0").split()]
        columns = [code & 3, (code >> 2) & 3, 3 - (code & 3) - ((code >> 2) & 3)]
        if sorted(columns) != [0, 1, 2] or max(map(abs, shift)) >= 2**31:
            raise ValueError
    except ValueError:
        raise Refusal("a node's rotation or translation makes no sense") from None
    signs = [1 - 2 * ((code >> bit) & 1) for bit in (4, 5, 6)]
    return np.eye(3, dtype=np.int64)[columns] * np.array(signs)[:, None], np.array((x, y, z))


def _instances(
    vox: VoxFile, tallies: _Tallies, number: int, rotation: Array, shift: Array
) -> Iterator[tuple[Int3, Array, Array, Array]]:
    node = vox.nodes[number]
    if not tallies.known[number].voxels:
        return
    if node.frame:
        own_rotation, own_shift = _transform(node)
        rotation, shift = rotation @ own_rotation, shift + rotation @ own_shift
    if node.model is not None:
        yield (*vox.models[node.model], rotation, shift)
    for child in node.children:
        yield from _instances(vox, tallies, child, rotation, shift)


def _place(model: SparseModel, size: Int3, rows: Array, rotation: Array, shift: Array) -> None:
    """A voxel lands at floor(R · (v + 0.5 − floor(size / 2)) + t). Its z is the game's y."""
    rotation, shift = rotation[[0, 2, 1]], shift[[0, 2, 1]]
    sources, signs = np.abs(rotation).argmax(axis=1), rotation.sum(axis=1)
    offsets = shift - signs * (np.array(size) // 2)[sources] - (signs < 0)
    for start in range(0, len(rows), _SLICE):
        part = rows[start : start + _SLICE]
        part = part if part[:, 3].all() else part[part[:, 3] != 0]
        model.add(part.T[sources] * signs[:, None] + offsets[:, None], part[:, 3])
