"""The rows of motion as an edit leaves them. They are saved in the same change as the edit."""

from collections.abc import Mapping, Sequence

import numpy as np

from engine.editing.modes import Blast, Dig, DigTurf, Edit, Place
from engine.physics import rows
from engine.physics.sand import disturbed_by, pack_awake, unpack_awake
from engine.physics.surveys import Trial
from engine.physics.waking import after_losses, clear_litter, still_waiting
from engine.physics.water.disturbance import displaced_by, stirred_by
from engine.physics.water.hollows import Hollow
from engine.storage.records import Motion


def with_waking(
    edits: Sequence[Edit], trial: Trial, motion: Mapping[str, bytes], most_chunks: int
) -> Motion:
    """The plants that the edit undermines are taken out of its trial too."""
    seeds = rows.unpack_table(rows.CUT_OFF, motion)
    seeds = after_losses(trial, list(trial.changes), seeds, most_chunks)
    awake = disturbed_by(trial, unpack_awake(rows.unpack_table(rows.SAND, motion)))
    craters = (np.array(edit.shape.bounds()) for edit in edits if isinstance(edit.mode, Blast))
    blasts = [(box.mean(axis=0), np.ptp(box, axis=0).max() / 2) for box in craters]
    level = all(isinstance(e.shape, Hollow) and isinstance(e.mode, Place) for e in edits)
    return {
        rows.CUT_OFF: rows.pack_table(seeds),
        rows.SAND: pack_awake(awake),
        **rows.extended(motion, rows.BLASTS, np.array(blasts, rows.BLAST)),
        **rows.extended(motion, rows.STIRS, np.zeros(0, rows.STIR) if level else stirred_by(trial)),
        **rows.extended(motion, rows.DROPS, displaced_by(trial)),
    }


def without_waking(edits: Sequence[Edit], trial: Trial, motion: Mapping[str, bytes]) -> Motion:
    """Whatever later takes the place of something that was cut off must not fall in its stead."""
    if any(isinstance(edit.mode, Dig | DigTurf) for edit in edits):  # a script's fill is neither
        clear_litter(trial)
    seeds = rows.unpack_table(rows.CUT_OFF, motion)
    return {rows.CUT_OFF: rows.pack_table(still_waiting(trial, seeds))}


def after_landscaping(trial: Trial, motion: Mapping[str, bytes], wakes: bool) -> Motion:
    """A new dune stays as it was shaped. Water runs into a new hollow, and off a new island."""
    changed = without_waking((), trial, motion)
    if wakes:
        changed |= rows.extended(motion, rows.STIRS, stirred_by(trial))
        changed |= rows.extended(motion, rows.DROPS, displaced_by(trial))
    return changed
