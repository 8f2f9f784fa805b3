"""The sun's place and the sky's colors at each hour."""

import math
from typing import NamedTuple

import numpy as np

from engine.core.coords import Float3, float3

# By the sine of the sun's height: its light and the sky's, which are linear; the colors of the
# zenith, the horizon and the glow around the sun; and the strength of that glow.
_SKIES = {
    -0.30: ((0.085, 0.12, 0.21), (0.022, 0.034, 0.07), "050817", "0f172b", "1a2133", 0.3),
    -0.10: ((0.0, 0.0, 0.0), (0.06, 0.07, 0.13), "121a3d", "453d5c", "4d405c", 0.0),
    -0.02: ((0.25, 0.08, 0.03), (0.15, 0.15, 0.23), "293870", "9e7880", "ff7a3d", 0.9),
    0.08: ((1.7, 0.78, 0.3), (0.21, 0.235, 0.33), "36569e", "cca89e", "ffa857", 0.9),
    0.28: ((1.3, 1.0, 0.66), (0.27, 0.32, 0.43), "457ad1", "c2cfde", "ffe6bd", 0.55),
    0.60: ((0.98, 0.91, 0.76), (0.29, 0.35, 0.46), "4280de", "b8d4f0", "f0f2f5", 0.35),
}
_MISTS = {3: 0.1, 6: 1.0, 7: 0.8, 9: 0.0, 16.5: 0.0, 18: 0.3, 20: 0.1}  # by the hour
_HEIGHTS = np.array(list(_SKIES))
_COLORS = np.array(
    [
        [*sun, *sky, *(byte / 255 for byte in bytes.fromhex(zenith + horizon + glow)), strength]
        for sun, sky, zenith, horizon, glow, strength in _SKIES.values()
    ]
)
COLOR_NAMES = ("sun_light", "sky_light", "zenith", "horizon", "glow", "thin_cloud", "thick_cloud")
_MOONRISE = -0.10  # where the sun gives no light, so the moon can take its place unseen


class Daylight(NamedTuple):
    toward_light: Float3  # the sun, or by night the moon
    day: float  # 0 to 1
    colors: dict[str, list[float]]  # by the name of their uniform


def daylight(hour: float) -> Daylight:
    """The sun rises in the east (+x) at 6, stands in the south at 12, and sets at 18."""
    angle = (hour - 6) / 12 * math.pi
    sun = np.array((math.cos(angle), 0.85 * math.sin(angle), -0.527 * math.sin(angle)))
    height = float(sun[1])
    blended = np.array([np.interp(height, _HEIGHTS, column) for column in _COLORS.T])
    sun_light, sky_light, zenith, horizon, glow = np.split(blended, (3, 6, 9, 12))
    cloud = np.sqrt(np.minimum(0.55 * sun_light + 0.9 * sky_light, 1))
    mist = np.interp(hour, list(_MISTS), list(_MISTS.values()))
    colors = (
        sun_light,
        np.append(sky_light, mist),
        zenith,
        horizon,
        glow,
        cloud,
        0.4 * cloud + 0.54 * horizon,
    )
    return Daylight(
        float3(sun if height > _MOONRISE else -sun),
        min(max((height + 0.2) / 0.3, 0.0), 1.0),
        {name: color.tolist() for name, color in zip(COLOR_NAMES, colors, strict=True)},
    )
