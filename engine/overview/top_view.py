"""What a column of chunks shows from straight above."""

from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from engine.content.blocks import NAMED_MATERIALS
from engine.content.table import LEAVES, LIQUID, SOLID, TEXTURE, block_table
from engine.core.coords import CHUNK, PADDED, VOXELS_PER_M, WORLD_LO, Key, chunk_origin, shifted
from engine.core.marks import CHANGED
from engine.core.rotations import FACES as FACE_NAMES
from engine.core.voxel import Array, materials
from engine.state.overlay import lay_edits
from engine.state.pyramid import FACES
from engine.terrain.generator import Generator

_DEEPEST_SHAFT = 200 * VOXELS_PER_M  # how far under the ground a floor is looked for
_ROUNDING = 1.5  # cells by which the top of untouched ground may differ from its relief
_X, _Z = np.indices((PADDED, PADDED))


class Edits(NamedTuple):
    """Some edited chunks of one level."""

    keys: Collection[Key] = ()
    words: Callable[[Key], Array | None] = lambda _: None  # None for one that is pristine


class TopView(NamedTuple):
    """Each array is [x, z]. Heights are in cells."""

    looks: Array  # of the topmost solid cell, or air if there is none
    heights: Array  # of its top
    ground: Array  # the height of the generated ground, without trees, caves or edits
    east_slopes: Array  # of that ground
    north_slopes: Array
    water: Array  # the height of the water over the topmost solid cell, or −inf
    currents: Array  # its speed, in metres a second
    changed: Array  # whether that cell was built or laid bare by an edit

    @property
    def depths(self) -> Array:
        return np.maximum(self.water - self.heights, 0)

    @property
    def is_wood(self) -> Array:
        return block_table().roles[materials(self.looks)] == LEAVES


def top_view(generator: Generator, level: int, x: int, z: int, edits: Edits) -> TopView:
    """Of a column, with one cell of each neighbour."""
    roles, (ground, east, north) = block_table().roles, generator.relief(level, x, z)
    looks, changed = np.zeros(ground.shape, np.uint16), np.zeros(ground.shape, bool)
    heights, water = ground.copy(), np.full(ground.shape, -np.inf)
    edited_ys = {j for _, i, j, k in edits.keys if abs(i - x) <= 1 and abs(k - z) <= 1}
    for key in _chunks_downwards(generator, (level, x, z), edited_ys, ground.min()):
        cells, lo = generator.cells(key), shifted(chunk_origin(key), (-1, -1, -1))
        hi = shifted(lo, (PADDED,) * 3)
        laid = lay_edits(level, lo, hi, cells, edits.words, faces=True) if edited_ys else None
        kinds, unknown = roles[materials(cells)], looks == 0
        wet, y = _topmost(kinds == LIQUID)
        water = np.where(wet & unknown, np.maximum(water, lo[1] + y + 1), water)
        found, y = _topmost((kinds & SOLID) != 0)
        found &= unknown
        top = cells[_X, y, _Z]
        if laid:
            marks, summary = laid
            is_changed = (marks & CHANGED) != 0
            built, above = is_changed[_X, y, _Z], np.minimum(y + 1, PADDED - 1)
            changed |= found & (built | is_changed[_X, above, _Z])
            if level and len(summary) > FACES + 1:  # its top may not have its main look
                top ^= summary[FACES + 1][_X, y, _Z].astype(np.uint16) * built
        looks[found], heights[found] = top[found], lo[1] + y[found] + 1
        if looks.all():
            break
    water[water <= heights] = -np.inf
    view = TopView(looks, heights, ground, east, north, water, np.zeros(ground.shape), changed)
    _undo_rounding(view, generator.water(level, x, z), generator.has_sea)
    return view


def joined(rows: list[list[TopView]], padding: int = 0) -> TopView:
    """One view of some columns, listed [x][z]. It keeps a `padding` of 0 or 1 cells all round."""

    def span(n: int, count: int) -> slice:
        return slice(1 - padding * (n == 0), CHUNK + 1 + padding * (n == count - 1))

    def whole(plane: int) -> Array:
        return np.block(
            [
                [view[plane][span(i, len(rows)), span(k, len(row))] for k, view in enumerate(row)]
                for i, row in enumerate(rows)
            ]
        )

    return TopView(*map(whole, range(len(TopView._fields))))


def top_colors(looks: Array, palette_rgb: Array | None = None) -> Array:
    """float32 RGB from 0 to 1. Custom colors need the `rgb` of their palette."""
    colors = _top_face_colors()[materials(looks)]
    if palette_rgb is not None:
        custom = materials(looks) >= NAMED_MATERIALS
        colors[custom] = palette_rgb[looks[custom]] / 255
    return colors


@cache
def _top_face_colors() -> Array:
    """The average for each material."""
    table = block_table()
    texels = table.textures[:, ::2, ::2].reshape(len(table.textures), -1, 4).astype(np.float32)
    weights = texels[..., 3:]
    averages = (texels[..., :3] * weights).sum(axis=1) / np.maximum(weights.sum(axis=1), 1) / 255
    return averages[table.traits[TEXTURE + FACE_NAMES.index("top")]]


def _chunks_downwards(
    generator: Generator, column: tuple[int, int, int], edited_ys: set[int], lowest_ground: float
) -> Iterator[Key]:
    """Those that may hold the top of something."""
    level, x, z = column
    bottom = max(int(lowest_ground) - (_DEEPEST_SHAFT >> level), WORLD_LO[1] >> level) // CHUNK
    for y in sorted({*range(bottom, generator.ceiling(level, x, z)), *edited_ys}, reverse=True):
        if y in edited_ys or generator.has_surface((level, x, y, z)):
            yield level, x, y, z


def _topmost(mask: Array) -> tuple[Array, Array]:
    """For each x and z of a padded chunk: whether any cell is set, and the y of the highest."""
    y = PADDED - 1 - mask[:, ::-1].argmax(axis=1)
    return mask[_X, y, _Z], y


def _undo_rounding(view: TopView, rivers: Array | None, has_sea: bool) -> None:
    """Give untouched ground and its water their exact heights.

    A coarse cell is far deeper than a river, so the cells alone would lose it.
    """
    untouched = (view.looks != 0) & ~view.changed
    bare = untouched & (abs(view.heights - view.ground) <= _ROUNDING)
    view.heights[bare] = view.ground[bare]
    if rivers is None:
        levels = np.full(bare.shape, 0.0 if has_sea else -np.inf)
    else:
        levels = rivers[0]
        view.currents[:] = np.hypot(rivers[1], rivers[2]) * (levels > view.ground)
    flooded = bare & (levels > view.ground)
    view.water[flooded] = levels[flooded]
