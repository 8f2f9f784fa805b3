"""Reads from a summary which faces of the drawn cells show something other than the cell's look."""

import numpy as np

from engine.content.table import FILLED, FLAGS, block_table
from engine.core.coords import PADDED
from engine.core.faces import FaceLooks
from engine.core.marks import CHANGED
from engine.core.rotations import NORMALS
from engine.core.voxel import AIR, Array, materials
from engine.state.pyramid import COVER, FACES, MATTER, PLANES, SILHOUETTE

_STEPS = NORMALS @ (PADDED**2, PADDED, 1)  # [face]: to the cell in front of it


def face_looks(looks: Array, marks: Array, summary: Array) -> FaceLooks | None:
    """Given what `lay_edits` made of a padded coarse chunk. None if no face differs.

    Glass and water are alike all round. Their cells hold other looks only to pass them up a level.
    """
    planes, looks = summary.reshape(len(summary), -1), looks.reshape(-1)
    built = np.flatnonzero(planes[COVER] != 0)
    main = planes[MATTER].take(built).astype(np.uint16)
    if len(planes) <= FACES and (main == main[:1]).all():
        return None
    words = np.zeros((len(built), PLANES), "<u4")
    words[:, : len(planes)] = planes.take(built, axis=1).T
    faces = words[:, FACES:].view("<u2") ^ main[:, None]
    _lend_faces(built, looks.take(built) == AIR, words, faces)
    filled = (block_table().traits[FLAGS] & FILLED) != 0
    drawn = ((marks.take(built) & CHANGED) != 0) & filled[materials(looks.take(built))]
    faces = np.where(filled[materials(faces)], faces, main[:, None])
    differs = drawn & (faces != main[:, None]).any(axis=1)
    return FaceLooks(built[differs], faces[differs]) if differs.any() else None


def _lend_faces(built: Array, undrawn: Array, words: Array, faces: Array) -> None:
    """A cell with too little in it to be drawn gives its looks to the faces that it would hide.

    The very corner of a house is often such a cell, and the cut ends of two walls lie behind it.
    `built` is the sorted flat indices of n cells. `words` is [n, plane], and `faces` is [n, 6].
    """
    silhouettes = (words[:, COVER] ^ words[:, SILHOUETTE]).view(np.uint8).reshape(-1, 4)
    front, face = np.flatnonzero(undrawn).repeat(6), np.tile(np.arange(6), undrawn.sum())
    cells = built[front] - _STEPS[face]
    behind = np.searchsorted(built, cells).clip(max=len(built) - 1)
    hides_much = silhouettes[front, face >> 1] > silhouettes[behind, face >> 1] // 3
    lent = (built[behind] == cells) & hides_much
    faces[behind[lent], face[lent]] = faces[front[lent], face[lent]]
