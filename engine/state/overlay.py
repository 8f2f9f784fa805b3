"""Lays edited chunks over generated cells."""

from collections.abc import Callable

import numpy as np

from engine.core.coords import Int3, Key, split_box
from engine.core.marks import CHANGED
from engine.core.voxel import FEWEST_PLANES, Array
from engine.state.pyramid import lay_over


def apply_summary(summary: Array, looks: Array) -> Array:
    """Change contiguous `looks` in place, and return their marks."""
    marks = np.zeros(looks.shape, np.uint8)
    lay_over(summary.reshape(len(summary), -1), looks.reshape(-1), marks.reshape(-1))
    return marks


def lay_edits(
    level: int,
    lo: Int3,
    hi: Int3,
    looks: Array,
    edited: Callable[[Key], Array | None],
    faces: bool = False,
) -> tuple[Array, Array] | None:
    """Bring a box of pristine looks up to date, given the words of each edited chunk.

    Returns the cells' marks, and their summary or voxels. None means that no edit touches the box.
    A summary has only the planes of matter and cover, unless it is wanted for `face_looks`.
    """
    parts = [
        (words, inside, outside)
        for key, inside, outside in split_box(lo, hi, level)
        if (words := edited(key)) is not None
    ]
    if not parts:
        return None
    if level == 0:
        now = looks.copy()
        for voxels, inside, outside in parts:
            now[outside] = voxels[inside]
        changed = now != looks
        looks[:] = now
        return (changed * np.uint8(CHANGED), now) if changed.any() else None
    planes = max(len(words) for words, _, _ in parts) if faces else FEWEST_PLANES
    summary = np.zeros((planes, *looks.shape), np.uint32)
    for words, inside, outside in parts:
        summary[: len(words), *outside] = words[: len(summary), *inside]
    return (apply_summary(summary, looks), summary) if summary[0].any() else None
