"""Draws a stamp as a small picture, from above and in front."""

from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from engine.content.palette import parse_color
from engine.content.table import block_table
from engine.core.coords import int3
from engine.core.errors import Refusal, WorldError
from engine.core.voxel import AIR, Array, materials
from engine.editing.clipboard import Clip
from game.tools.stamps import read_stamp_file

_CELLS, _PIXELS = 110, 128  # along its longest side, and across the picture
# From x, y and z to the picture's right, its bottom, and the distance into it.
_VIEW = np.array([(0.82, 0, 0.57), (0.27, -0.88, -0.39), (-0.5, -0.47, 0.72)])
_SIDES = ((0, 1, 0.72), (2, -1, 0.95), (1, 1, 1.2))  # an axis, the way that it faces, and its light


def picture_of(path: Path) -> Array | None:
    """uint8 RGBA. None for a file that cannot be read: taking it says why. It may wait."""
    try:
        return _picture_of(path, path.stat().st_mtime_ns)
    except (Refusal, WorldError, OSError):
        return None


@lru_cache(maxsize=200)
def _picture_of(path: Path, _version: int) -> Array:
    clip = read_stamp_file(path)
    clip = clip.resized(int3(max(n * _CELLS / max(clip.size), 1) for n in clip.size))
    places, colors = _faces(clip)
    if not len(places):
        raise Refusal("it is too sparse to show at this size")
    x, y, depth = _VIEW @ places.T * ((2,), (2,), (1,))
    side = int(max(np.ptp(x), np.ptp(y))) + 12
    x, y = ((n + (side - n.max() - n.min()) / 2).astype(int) for n in (x, y))
    picture, far_first = np.zeros((side, side, 4), np.uint8), np.argsort(-depth, kind="stable")
    down, across = np.mgrid[-1:2, -1:2].reshape(2, -1)
    picture[y[far_first, None] + down, x[far_first, None] + across] = colors[far_first, None]
    return np.asarray(Image.fromarray(picture).resize((_PIXELS, _PIXELS), Image.Resampling.LANCZOS))


def _faces(clip: Clip) -> tuple[Array, Array]:
    """The middle and the color of each face that looks towards the eye."""
    palette = np.full((1 << 16, 4), 255.0)
    palette[:, :3] = block_table().colors[materials(np.arange(1 << 16))]
    for look, name in clip.colors.items():
        palette[look, :3] = tuple(parse_color(name)[0])
    filled = np.pad(materials(clip.voxels) != AIR, 1)
    places, colors = [], []
    for axis, way, light in _SIDES:
        cells = np.argwhere(filled & ~np.roll(filled, -way, axis)) - 1
        places.append(cells + np.eye(3)[axis] * way / 2)
        colors.append(palette[clip.voxels[*cells.T] & 0xFFFF] * (light, light, light, 1) + 14)
    return np.concatenate(places), np.concatenate(colors).clip(0, 255)
