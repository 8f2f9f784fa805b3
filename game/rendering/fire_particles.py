"""Flames, sparks or smoke. They are born in batches, and from then on the shader moves them."""

from typing import Any, NamedTuple

import numpy as np
from panda3d.core import ColorBlendAttrib, Geom

from engine.core.voxel import Array
from game.rendering.geometry import triangle_geom, unculled_node, vec4_format
from game.rendering.shader_variants import FLAMES, SMOKE, SPARKS, Switches, fire_variant
from game.rendering.shaders import load_shader

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_CORNER, _BIRTH, _EXTENT = range(3)  # the columns of a vertex: see fire.vert
_MOST_GROWTH = 1.7
_LOW_QUALITY_COUNT, _LOW_QUALITY_OVERDRAW = 0.25, 0.1  # shares of a kind's
_USUAL_HEIGHT = 30  # voxels, of flames
_SCATTER = 3.0  # voxels from its ember


class ParticleKind(NamedTuple):
    switches: Switches
    most: int
    life_s: float
    density: float  # how many there are for a sample of flame that stands for 100 embers
    crowding: float  # 1 if flames half as high need twice as many; 0 if no more
    size: float  # over the height of the flames
    overdraw: float  # the most that their squared sizes over their squared distances add up to


# In the order that they are drawn.
PARTICLE_KINDS = (
    ParticleKind(SMOKE, most=200, life_s=4.0, density=1.3, crowding=0, size=0.9, overdraw=1.6),
    ParticleKind(FLAMES, most=1400, life_s=0.75, density=5.0, crowding=1, size=1.0, overdraw=16.0),
    ParticleKind(SPARKS, most=320, life_s=1.8, density=1.0, crowding=0, size=1.0, overdraw=np.inf),
)


class Sources(NamedTuple):
    """Where particles are born. Lengths are in voxels."""

    places: Array  # [n, 3], in the scene
    strengths: Array  # 1 for 100 embers
    heights: Array  # of the flames
    distances: Array  # from the eye


class FireParticles:
    def __init__(self, parent: Any, kind: ParticleKind) -> None:
        self._kind, self._random = kind, np.random.default_rng(kind.most)
        self._vertices = np.zeros((kind.most, len(_SQUARE), 3, 4), np.float32)
        self._vertices[:, :, _CORNER, :2] = _SQUARE
        self._vertices[:, :, _CORNER, 2:] = self._random.uniform(-1, 1, (kind.most, 1, 2))
        self._deaths = np.zeros(kind.most)
        self.clear()
        self._node = unculled_node("fire")
        self._node.add_geom(_quads(self._vertices))
        self._path = path = parent.attach_new_node(self._node)
        self.set_quality(low=True)
        path.set_two_sided(True)
        path.set_depth_write(False)
        path.set_bin("fixed", 4 + PARTICLE_KINDS.index(kind))
        blend = ColorBlendAttrib
        path.set_attrib(blend.make(blend.M_add, blend.O_one, blend.O_one_minus_incoming_alpha))

    def set_quality(self, low: bool) -> None:
        self._low_quality = low
        self._path.set_shader(load_shader(*fire_variant(self._kind.switches, low)))

    def alive(self, now: float) -> int:
        return int(np.count_nonzero(self._deaths > now))

    def clear(self) -> None:
        self._deaths[:] = -np.inf
        self._vertices[:, :, _EXTENT] = 0, 1, 0, 0

    def emit(self, sources: Sources, start: float, end: float, at_once: bool) -> None:
        """Those that are born in a span of time; or `at_once`, a whole generation before it."""
        kind, random = self._kind, self._random
        most, overdraw = float(kind.most), kind.overdraw
        if self._low_quality:
            most, overdraw = most * _LOW_QUALITY_COUNT, overdraw * _LOW_QUALITY_OVERDRAW
        numbers = sources.strengths * (_USUAL_HEIGHT / sources.heights) ** kind.crowding
        chances = numbers / np.maximum(sources.distances, 100)  # the near get more
        chances /= chances.sum()
        wanted = kind.density * numbers.sum()
        sizes = sources.heights * kind.size
        cover = chances @ np.minimum(sizes / sources.distances, 0.5) ** 2
        alive = min(wanted, most, overdraw / cover)
        # If there are too few, each is larger, as far as the overdraw allows.
        sizes *= min((wanted / alive) ** (1 / 3), (overdraw / cover / alive) ** 0.5, _MOST_GROWTH)

        count = int(alive * (1 if at_once else (end - start) / kind.life_s) + random.random())
        slots = np.flatnonzero(self._deaths <= start)[:count]
        chosen = random.choice(len(chances), len(slots), p=chances)
        delays, lives, scales, seeds = random.random((4, len(slots)))
        lives = kind.life_s * (0.7 + 0.6 * lives)
        births = start + delays * (-lives if at_once else end - start)
        places = sources.places[chosen] + random.uniform(-_SCATTER, _SCATTER, (len(slots), 3))
        extents = sizes[chosen] * (0.6 + 0.7 * scales), lives, seeds, seeds
        self._vertices[slots, :, _BIRTH] = np.column_stack([places, births])[:, None]
        self._vertices[slots, :, _EXTENT] = np.column_stack(extents)[:, None]
        self._deaths[slots] = births + lives
        data = self._node.modify_geom(0).modify_vertex_data()
        data.modify_array_handle(0).copy_data_from(self._vertices)


def _quads(vertices: Array) -> Any:
    indices = np.arange(len(vertices))[:, None] * len(_SQUARE) + (0, 1, 2, 0, 2, 3)
    layout = vec4_format("corner", "birth", "extent")
    return triangle_geom(layout, vertices, indices.astype(np.uint16), Geom.UH_dynamic)
