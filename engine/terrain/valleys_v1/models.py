"""The models that are scattered on the land: a few variants of each kind, alike in every world."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from engine.core.voxel import Array
from engine.terrain import materials as m
from engine.terrain.valleys_v1 import features as f
from engine.terrain.valleys_v1 import trees, undergrowth
from engine.terrain.valleys_v1.sketch import Sketch

VARIANTS = 5
FIRST_ROW, END_ROW, REACH, TOP = range(4)  # columns of `extents`. Lengths are in metres.

_DRAWINGS: list[Callable[[Sketch], None]] = []


def _kind(drawing: Callable[..., None], **how: object) -> int:
    _DRAWINGS.append(partial(drawing, **how))
    return len(_DRAWINGS) - 1


NOTHING = -1
OAK, BEECH, MAPLE, BIRCH, ASPEN, CHERRY, WILLOW, PINE, JUNIPER, SNAG = (
    _kind(trees.broadleaf, kind=kind)
    for kind in (
        *(trees.OAK, trees.BEECH, trees.MAPLE, trees.BIRCH, trees.ASPEN),
        *(trees.CHERRY, trees.WILLOW, trees.PINE, trees.JUNIPER, trees.SNAG),
    )
)
SPRUCE = _kind(trees.spruce, needles=m.NEEDLES)
SNOWY_SPRUCE = _kind(trees.spruce, needles=m.SNOWY_NEEDLES)
BOULDER = _kind(undergrowth.boulder, rock=m.STONE)
MOSSY_BOULDER = _kind(undergrowth.boulder, rock=m.STONE, mossy=True)
RED_BOULDER = _kind(undergrowth.boulder, rock=m.RED_ROCK)
FALLEN_LOG = _kind(undergrowth.fallen_log)
BUSH = _kind(undergrowth.bush, leaves=m.LEAVES)
SALLOW = _kind(undergrowth.bush, leaves=m.WILLOW_LEAVES)
FERN = _kind(undergrowth.fern)
ROCKS = _kind(undergrowth.stones, radius=0.24, count=3, rocks=(m.STONE, m.STONE, m.LIMESTONE))
RED_ROCKS = _kind(undergrowth.stones, radius=0.2, count=3, rocks=(m.RED_ROCK, m.OCHRE_ROCK))
PEBBLES = _kind(undergrowth.stones, radius=0.06, count=3, rocks=(m.STONE, m.LIMESTONE, m.SLATE))
RED_PEBBLES = _kind(undergrowth.stones, radius=0.06, count=3, rocks=(m.RED_ROCK, m.OCHRE_ROCK))
TOADSTOOLS = _kind(undergrowth.mushrooms, cap=m.TOADSTOOL)
MUSHROOMS = _kind(undergrowth.mushrooms, cap=m.OCHRE_ROCK)
STICK = _kind(undergrowth.stick)

# By the kinds of tree, which come first.
LEAVES_OF = np.array(
    [*(each.keywords["kind"].leaves for each in _DRAWINGS[:SPRUCE]), m.NEEDLES, m.SNOWY_NEEDLES]  # type: ignore[attr-defined]
)


def draw(kind: int, sketch: Sketch) -> Array:
    """The features of one more variant."""
    _DRAWINGS[kind](sketch)
    return sketch.features()


class Models(NamedTuple):
    extents: Array  # float64 [kind × VARIANTS + variant, column]
    features: Array


@cache
def models() -> Models:
    drawn, index, first = [], [], 0
    for number in range(len(_DRAWINGS) * VARIANTS):
        drawn.append(rows := draw(number // VARIANTS, Sketch(f"model {number}")))
        x, y, z, radius = (rows[:, [f.AX + n, f.BX + n]] for n in range(4))
        radius = radius + 2 * rows[:, f.ROUGH, None]
        reach, top = np.sqrt(x * x + z * z) + radius, y + radius * rows[:, f.SQUASH, None]
        index.append((first, first := first + len(rows), reach.max(), top.max()))
    return Models(np.array(index), np.concatenate(drawn))
