"""Applies a terrain brush, a patch of 4 × 4 columns of chunks at a time.

Each patch is surveyed for its ground, planned as fields of heights and materials, and rewritten.
"""

import threading
from collections import defaultdict

import numpy as np

from engine.content.table import block_table
from engine.core.boxes import check_inside
from engine.core.coords import CHUNK, VOXELS_PER_M
from engine.core.errors import Refusal
from engine.core.progress import Progress, no_progress
from engine.core.voxel import CHUNK_SHAPE, Array, frozen
from engine.landscaping.brushes import Brush
from engine.landscaping.columns import (
    HIGHEST,
    NEW_SKIN,
    NEW_TOP,
    NO_GROUND,
    SOIL_DEPTH,
    SOWN_HEIGHT,
    TOP,
    UNDERGROWTH,
    WATER_TOP,
    Stack,
    kinds_by_material,
    reshape_stack,
)
from engine.landscaping.cover import Cover, Patch
from engine.landscaping.fields import blurred
from engine.landscaping.land import Column, Land, Square
from engine.state.change import WHOLE_CHUNK, Change, ChangeKind, ChunkChange, Label, Stroke
from engine.state.draft import Changes
from engine.state.halves import UNTOUCHED, half_of
from engine.state.world_state import WorldState
from engine.storage.chunk import Chunk
from engine.storage.codec import encode
from engine.terrain.generator import PADDED_SHAPE

MOST_MOVE_M = 40  # up or down, at any one place
_PATCH = 4  # columns of chunks a side
_BLUR = 4
_WIDEST_MARGIN = 75  # voxels round a build, over which the ground is let go


class _Scratch(threading.local):
    """Each thread's own stack, for all but the tallest columns."""

    def __init__(self, chunks: int = 12) -> None:
        self.voxels = np.empty((chunks, *CHUNK_SHAPE), np.uint32)
        self.generated = np.empty((chunks, *PADDED_SHAPE), np.uint16)


_scratch = _Scratch()


def reshape(
    state: WorldState,
    brush: Brush,
    stroke: Stroke | None = None,
    label: Label | None = None,
    progress: Progress = no_progress,
) -> Change | None:
    """As `WorldState.apply`."""
    brush.check()
    with state.lock:
        draft, land = state.draft(progress), Land(state)
        state.catch_up()
        brush = brush.prepared(land)
        patches: dict[Square, list[Square]] = defaultdict(list)
        for x, z in brush.squares():
            check_inside((x * CHUNK, 0, z * CHUNK), ((x + 1) * CHUNK, 1, (z + 1) * CHUNK), "this")
            patches[x // _PATCH, z // _PATCH].append((x, z))
        cover, wet = Cover(state, brush), {}

        def rewrite(squares: list[Square]) -> Changes:
            columns = land.columns(squares)
            changes = _reshape_patch(land, brush, cover, columns)
            if any(column.survey[WATER_TOP].max() > NO_GROUND for column in columns):
                wet.update(changes)
            return changes

        chunks = draft.of_groups(list(patches.values()), rewrite)
        return state.landscape(chunks, wet, stroke, label) if chunks else None


def _reshape_patch(land: Land, brush: Brush, cover: Cover, columns: list[Column]) -> Changes:
    first, last = (pick([column.square for column in columns], axis=0) for pick in (np.min, np.max))
    places = {
        column: tuple(slice(n * CHUNK, (n + 1) * CHUNK) for n in column.square - first)
        for column in columns
    }
    survey = np.full((4, *(last + 1 - first) * CHUNK), NO_GROUND, np.int32)
    for column, place in places.items():
        survey[:, *place] = column.survey
    if not (known := survey[TOP] != NO_GROUND).any():
        return {}
    x, z = (np.arange(a * CHUNK, (b + 1) * CHUNK) + 0.5 for a, b in zip(first, last, strict=True))
    x, old = x[:, None], _with_fractions(survey[TOP], known)
    strength, target = brush.apply(x, z, old)
    free = land.freedom(x, z, brush.height, min(brush.width // 6, _WIDEST_MARGIN))
    moved = (target - old) * strength * free * known
    if abs(moved).max() > MOST_MOVE_M * VOXELS_PER_M:
        raise Refusal(f"this would move the ground by more than the limit of {MOST_MOVE_M} m")
    patch = Patch(x, z, survey, old, old + moved, strength * known, free, places)
    plan = cover.plan(patch)
    plan[NEW_TOP] = np.where(known, np.floor(patch.new + 0.5), NO_GROUND)
    changes: Changes = {}
    for column, place in places.items():
        changes |= _rewrite(column, np.ascontiguousarray(plan[:, *place]))
    return changes


def _with_fractions(tops: Array, known: Array) -> Array:
    """Heights that round to these, but slope evenly. Without them each dab would add steps."""
    whole = np.where(known, tops, tops[known].min())
    base = whole.min()
    blur = blurred((whole - base).astype(np.float32), _BLUR)
    return whole + (blur - (whole - base)).clip(-0.49, 0.49)


def _rewrite(column: Column, plan: Array) -> Changes:
    survey, old, new = column.survey, column.survey[TOP], plan[NEW_TOP]
    if not (chosen := (new != old) | (plan[NEW_SKIN] | plan[SOWN_HEIGHT] != 0)).any():
        return {}
    grown = np.maximum(np.minimum(survey[HIGHEST] - old, UNDERGROWTH), plan[SOWN_HEIGHT])
    first = (int(np.minimum(old, new)[chosen].min()) - SOIL_DEPTH) // CHUNK
    count = int((np.maximum(old, new) + grown)[chosen].max()) // CHUNK + 1 - first
    space = _scratch if count <= len(_scratch.voxels) else _Scratch(count)
    voxels, generated = space.voxels[:count], space.generated[:count]
    changed = np.zeros(count, bool)
    for n in range(count):
        generated[n] = column.load(first + n, voxels[n])
    stack = Stack(voxels, generated, kinds_by_material(), changed, first * CHUNK)
    reshape_stack(stack, survey, plan, block_table().water, np.zeros(UNDERGROWTH, np.uint16))
    changes = {}
    for n in np.flatnonzero(changed).tolist():
        words, before = frozen(voxels[n]), column.chunk(first + n)
        half = half_of(words, frozen(generated[n]), *WHOLE_CHUNK)
        after = Chunk(encode(words), pristine=half is UNTOUCHED)
        if not (before.pristine and after.pristine):
            changed_chunk = ChunkChange(before, after, ChangeKind.SHAPE, *WHOLE_CHUNK, half)
            changes[column.key(first + n)] = changed_chunk
    return changes
