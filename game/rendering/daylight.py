"""The sun's place and the sky's colors at each hour."""

import math
from typing import NamedTuple

import numpy as np

from engine.voxels.coords import Float3, float3

# By the sine of the sun's height: sunlight, sky light, zenith, horizon, glow and its strength.
_SKIES = {
    -0.30: (0.045, 0.06, 0.11, 0.022, 0.032, 0.065, 0.02, 0.03, 0.09, 0.06, 0.09, 0.17, 0.1, 0.13, 0.2, 0.3),
    -0.10: (0.0, 0.0, 0.0, 0.06, 0.07, 0.13, 0.07, 0.10, 0.24, 0.27, 0.24, 0.36, 0.3, 0.25, 0.36, 0.0),
    -0.02: (0.25, 0.08, 0.03, 0.15, 0.15, 0.23, 0.16, 0.22, 0.44, 0.62, 0.47, 0.50, 1.0, 0.48, 0.24, 0.9),
    0.08: (1.25, 0.55, 0.22, 0.21, 0.22, 0.31, 0.24, 0.36, 0.62, 0.80, 0.66, 0.62, 1.0, 0.66, 0.34, 0.9),
    0.28: (1.12, 0.88, 0.60, 0.27, 0.32, 0.43, 0.27, 0.48, 0.82, 0.76, 0.81, 0.87, 1.0, 0.90, 0.74, 0.55),
    0.60: (0.98, 0.91, 0.76, 0.29, 0.35, 0.46, 0.26, 0.50, 0.87, 0.72, 0.83, 0.94, 0.94, 0.95, 0.96, 0.35),
}  # fmt: skip
_HEIGHTS, _COLORS = np.array(list(_SKIES)), np.array(list(_SKIES.values()))
_MOONRISE = -0.10  # where the sun gives no light, so the moon can take its place unseen


class Daylight(NamedTuple):
    toward_light: Float3  # the sun, or by night the moon
    day: float  # 0 to 1
    colors: list[float]  # a row of _SKIES


def daylight(hour: float) -> Daylight:
    """The sun rises in the east (+x) at 6, stands in the south at 12, and sets at 18."""
    angle = (hour - 6) / 12 * math.pi
    sun = np.array((math.cos(angle), 0.85 * math.sin(angle), -0.527 * math.sin(angle)))
    height = sun[1]
    row = np.interp(height, _HEIGHTS, range(len(_HEIGHTS)))
    below, share = min(int(row), len(_HEIGHTS) - 2), row - min(int(row), len(_HEIGHTS) - 2)
    colors = _COLORS[below] * (1 - share) + _COLORS[below + 1] * share
    day = min(max((height + 0.2) / 0.3, 0.0), 1.0)
    return Daylight(float3(sun if height > _MOONRISE else -sun), day, colors.tolist())
