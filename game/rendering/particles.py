"""Bursts of chips and dust. The shader moves them, so a burst costs the frame almost nothing."""

from collections import deque
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from panda3d.core import GeomNode

from engine.core.coords import Float3, Int3
from engine.core.rotations import NORMALS
from game.rendering.geometry import triangle_geom, vec4_format
from game.rendering.shaders import load_shader

_MOST_BURSTS, _LIFE_S = 14, 1.7
_CHIPS, _PUFFS = 40, 7
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)])


@dataclass(frozen=True)
class Burst:
    """Lengths are in voxels."""

    place: Float3
    color: tuple[float, ...]
    way: Float3
    speed: float
    radius: float
    floor: float  # the height at which chips stop
    chip_width: float = 1.0
    share: float = 1.0  # of the most particles that a burst can have


@cache
def _geom(dust: bool, variety: int) -> Any:
    if dust:
        corners, facings = np.pad(_SQUARE, ((0, 0), (0, 1))), np.zeros((6, 3))
    else:
        sides = [(n, np.roll(abs(n), 1), np.cross(np.roll(abs(n), 1), n)) for n in NORMALS]
        corners = np.concatenate([n + _SQUARE @ (u, v) for n, u, v in sides])
        facings = NORMALS.repeat(6, axis=0)
    count = _PUFFS if dust else _CHIPS
    vertices = np.zeros((count, len(corners), 3, 4), np.float32)
    vertices[..., 0, :3], vertices[..., 0, 3], vertices[..., 1, :3] = corners, dust, facings
    vertices[..., 1, 3] = np.arange(count)[:, None] / count
    vertices[..., 2, :] = np.random.default_rng([variety, dust]).uniform(-1, 1, (count, 1, 4))
    return triangle_geom(vec4_format("corner", "facing", "seed"), vertices)


class Particles:
    def __init__(self, parent: Any) -> None:
        self._root = parent.attach_new_node("particles")
        self._root.set_shader(load_shader("particles"))
        self._root.set_two_sided(True)
        self._bursts: deque[tuple[Burst, float, Any]] = deque()  # with its start, and its node
        self._origin: Int3 = (0, 0, 0)
        self._now, self._thrown = 0.0, 0

    def __len__(self) -> int:
        return len(self._bursts)

    def throw(self, burst: Burst) -> None:
        if len(self._bursts) == _MOST_BURSTS:
            self._bursts.popleft()[2].remove_node()
        self._thrown += 1
        root = self._root.attach_new_node("burst")
        for dust in (False, True):
            (node := GeomNode("particles")).add_geom(_geom(dust, self._thrown % 5))
            part = root.attach_new_node(node)
            if dust:
                part.set_transparency(True)
                part.set_depth_write(False)
                part.set_bin("fixed", 3)
        root.set_shader_inputs(
            burst_color=(*burst.color, burst.share), burst_throw=(*burst.way, burst.speed)
        )
        self._bursts.append((burst, self._now, root))
        self._place(*self._bursts[-1])

    def update(self, origin: Int3, now: float) -> None:
        self._origin, self._now = origin, now
        while self._bursts and now > self._bursts[0][1] + _LIFE_S:
            self._bursts.popleft()[2].remove_node()
        for each in self._bursts:
            self._place(*each)

    def _place(self, burst: Burst, began: float, node: Any) -> None:
        place = (a - b for a, b in zip(burst.place, self._origin, strict=True))
        size = burst.radius, burst.chip_width, burst.floor - self._origin[1], 0
        node.set_shader_inputs(burst_place=(*place, self._now - began), burst_size=size)
