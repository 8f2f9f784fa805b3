"""Decides which cells are drawn smooth, and takes them away from the blocky mesher."""

import math

import numpy as np

from engine.content.table import BlockTable
from engine.core.coords import PADDED
from engine.core.jit import at, helper, kernel, lowest_bit, signed
from engine.core.marks import CHANGED
from engine.core.voxel import LANDSCAPED, Array
from engine.meshing.blocky.greedy import (
    CUBES,
    FILLERS,
    OCCLUDERS,
    PARTIALS,
    SHAPES,
    ends_of_runs,
    if_set,
)
from engine.meshing.blocky.quads import LoadedChunk
from engine.meshing.smooth.net import (
    ABOVE_HEIGHT,
    BELOW_HEIGHT,
    CRISP,
    EDITED,
    FOLIAGE,
    GROUND,
    LIQUID,
    OFF_RELIEF,
    SOLID,
    TRUNK,
)

_EARTH = 1  # smooth where it was generated
_SOIL = 2  # smooth also where it was placed
_LEAVES, _WOOD, _LIQUID = 4, 8, 16
_WHOLE_ROW = (1 << PADDED) - 1


def material_classes(table: BlockTable) -> Array:
    """uint8 [material]: what each is to the smooth mesher. Trunks are too thin to be smoothed."""
    classes = np.zeros(256, np.uint8)
    for block in table.named.values():
        if block.liquid:
            classes[block.id] = _LIQUID
        elif block.natural and block.drawn and block.shape == "cube":
            if block.draw_pass == "cutout":
                classes[block.id] = _LEAVES
            elif block.holds_leaves:
                classes[block.id] = _WOOD
            elif block.draw_pass == "opaque":
                classes[block.id] = _EARTH | (_SOIL if block.loose or block.sound == "soil" else 0)
    return classes


@helper
def _mask_heights(heights: Array, y0: int, masks: Array) -> None:
    """Fill in BELOW_HEIGHT and ABOVE_HEIGHT: mark where each column's run ends, then spread it."""
    for row in range(len(masks)):
        masks[row, BELOW_HEIGHT] = masks[row, ABOVE_HEIGHT] = 0
    for x in range(PADDED):
        first = x * PADDED
        for z in range(PADDED):
            height = heights[x, z]
            highest, lowest = math.ceil(height) - y0, math.floor(height) - y0 + 1
            if highest >= 0:
                masks[at(first + min(highest, PADDED - 1)), BELOW_HEIGHT] |= 1 << z
            if lowest < PADDED:
                masks[at(first + max(lowest, 0)), ABOVE_HEIGHT] |= 1 << z
        for y in range(1, PADDED):
            up, down = first + y, first + PADDED - 1 - y
            masks[at(up), ABOVE_HEIGHT] |= masks[at(up - 1), ABOVE_HEIGHT]
            masks[at(down), BELOW_HEIGHT] |= masks[at(down + 1), BELOW_HEIGHT]


@kernel
def classify_cells(chunk: LoadedChunk, classes: Array, masks: Array) -> tuple[bool, bool]:
    """Fill in `masks`, and clear the smooth cells from `chunk.rows`, which must be classified.

    Returns whether there is any foliage, and any liquid.
    """
    cells, rows, marks, heights = chunk.cells, chunk.rows, chunk.marks, chunk.relief[0]
    _mask_heights(heights, chunk.y0, masks)
    any_foliage = any_liquid = 0
    for row in range(PADDED * PADDED):
        first, y = row * PADDED, chunk.y0 + row % PADDED - 1
        earth = soil = leaves = wood = liquid = edited = done = 0
        run_ends = ends_of_runs(cells, first) if rows[row, CUBES] else 0
        while run_ends:
            kind = signed(classes[at(cells[at(first + lowest_bit(run_ends))] & 0xFF)])
            through = run_ends ^ (run_ends - 1)
            run, done = through ^ done, through
            run_ends &= run_ends - 1
            earth, soil = earth | if_set(kind, _EARTH, run), soil | if_set(kind, _SOIL, run)
            leaves, liquid = (
                leaves | if_set(kind, _LEAVES, run),
                liquid | if_set(kind, _LIQUID, run),
            )
            wood |= if_set(kind, _WOOD, run)
        if chunk.edited:
            for z in range(PADDED):
                built = signed(cells[at(first + z)]) >> 8 != LANDSCAPED
                edited |= signed(built & ((marks[at(first + z)] & CHANGED) != 0)) << z
        of_far_trees = 0 if chunk.cutouts else ~edited
        leaves, wood = leaves & of_far_trees, wood & of_far_trees
        below, above = masks[row, BELOW_HEIGHT], masks[row, ABOVE_HEIGHT]
        # Where generated ground ends in the very cell that holds its height, it may round either
        # way. Edits and trees get no such benefit of the doubt.
        under, over, doubtful = below & ~above, ~below, below & above & (edited | leaves | wood)
        while doubtful:
            is_under = y + 0.5 <= heights[at(row // PADDED), at(lowest_bit(doubtful))]
            under |= (doubtful & -doubtful) if is_under else 0
            over |= 0 if is_under else (doubtful & -doubtful)
            doubtful &= doubtful - 1
        # From very far off, a wood is just the color of the ground. Under an arch it is not.
        skin, buried = 0, leaves & under
        while buried:
            if heights[at(row // PADDED), at(lowest_bit(buried))] - y < 2.5:
                skin |= buried & -buried
            buried &= buried - 1
        ground, foliage = (earth & ~edited) | soil | skin | (wood & under), leaves & ~skin
        masks[row, GROUND], masks[row, FOLIAGE] = ground, foliage
        masks[row, LIQUID], masks[row, EDITED], masks[row, TRUNK] = liquid, edited, wood
        masks[row, OFF_RELIEF] = ((ground & over) | (~ground & under)) & _WHOLE_ROW
        rows[row, CUBES] &= ~(ground | foliage) | wood
        rows[row, OCCLUDERS] |= ground
        rows[row, PARTIALS] &= ~leaves
        rows[row, FILLERS] &= ~foliage
        masks[row, SOLID] = (rows[row, OCCLUDERS] & ~wood) | ground
        masks[row, CRISP] = (rows[row, CUBES] & ~(liquid | wood)) | (
            rows[row, SHAPES] & rows[row, PARTIALS]
        )
        any_foliage, any_liquid = any_foliage | foliage, any_liquid | liquid
    return any_foliage != 0, any_liquid != 0
