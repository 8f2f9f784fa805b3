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
    """With physics on. It also takes the plants that the edits undermine out of the trial."""
    seeds = rows.unpack_table(rows.CUT_OFF, motion)
    seeds = after_losses(trial, list(trial.changes), seeds, most_chunks)
    awake = disturbed_by(trial, unpack_awake(rows.unpack_table(rows.SAND, motion)))
    craters = (np.array(edit.shape.bounds()) for edit in edits if isinstance(edit.mode, Blast))
    blasts = [(box.mean(axis=0), np.ptp(box, axis=0).max() / 2) for box in craters]
    return {
        rows.CUT_OFF: rows.pack_table(seeds),
        rows.SAND: pack_awake(awake),
        **rows.extended(motion, rows.BLASTS, np.array(blasts, rows.BLAST)),
        **_disturbed_water(trial, motion, stir=not all(map(_leaves_water_still, edits))),
    }


def without_waking(edits: Sequence[Edit], trial: Trial, motion: Mapping[str, bytes]) -> Motion:
    """With physics off, nothing new is set in motion.

    But a seed whose voxel has gone is dropped, or whatever is later built there would fall.
    """
    if any(isinstance(edit.mode, Dig | DigTurf) for edit in edits):  # a script's fill is neither
        clear_litter(trial)
    seeds = rows.unpack_table(rows.CUT_OFF, motion)
    return {rows.CUT_OFF: rows.pack_table(still_waiting(trial, seeds))}


def after_landscaping(trial: Trial, motion: Mapping[str, bytes], wakes: bool) -> Motion:
    """A new dune stays as it was shaped. Water runs into a new hollow, and off a new island."""
    changed = without_waking((), trial, motion)
    return changed | _disturbed_water(trial, motion) if wakes else changed


def _leaves_water_still(edit: Edit) -> bool:
    """The Fill tool leaves its water level, so it need wake only over a spring or a grate."""
    return isinstance(edit.shape, Hollow) and isinstance(edit.mode, Place) and not edit.shape.flows


def _disturbed_water(trial: Trial, motion: Mapping[str, bytes], stir: bool = True) -> Motion:
    stirs = stirred_by(trial) if stir else np.zeros(0, rows.STIR)
    return {
        **rows.extended(motion, rows.STIRS, stirs),
        **rows.extended(motion, rows.DROPS, displaced_by(trial)),
    }
