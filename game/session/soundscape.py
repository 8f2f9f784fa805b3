"""How loud each of nature's sounds is, and how often each call comes, by the place and the hour."""

import math
from typing import NamedTuple

import numpy as np

from engine.overview.surroundings import Surroundings

LOOPS = ("wind", "stream", "waterfall", "surf", "crickets")
ByHour = dict[float, float]  # the sun rises at 6 and sets at 18
_BIRDSONG: ByHour = {4.3: 0, 5.3: 1, 6.8: 1, 9: 0.35, 13: 0.2, 17: 0.4, 18.3: 0.3, 19: 0}
_NIGHT: ByHour = {4.3: 1, 5.4: 0, 18.2: 0, 19.3: 1}
_FLYING: ByHour = {5.5: 0, 6.3: 1, 17.8: 1, 18.6: 0}
_BREEZE: ByHour = {4: 0.6, 13: 1, 17: 1, 22: 0.6}
_SKY_LIGHTS = 0.03, 0.6  # at the eye: from where nothing outside is heard, to where all of it is
_CAVE_DEPTHS_M = 1, 4


class Soundscape(NamedTuple):
    loops: dict[str, float]  # the loudness of each, from 0 to 1
    calls: dict[str, tuple[float, float]]  # how many come in a second, and how loud they can be


def night_share(hour: float) -> float:
    return _at(hour, _NIGHT)


def flying_share(hour: float) -> float:
    """The share of the birds that are in the air."""
    return _at(hour, _FLYING)


def soundscape(
    around: Surroundings, hour: float, sky_light: float, under_water: bool, now: float
) -> Soundscape:
    """`sky_light` is as in SkyBoxes.at_eye, and `now` is in seconds."""
    openness = float(np.interp(sky_light, _SKY_LIGHTS, (0, 1)))
    buried = float(np.interp(around.buried_m, _CAVE_DEPTHS_M, (0, 1)))
    # A roof muffles what is outside, rock shuts it out, and a wood's shade does neither.
    heard = max(openness, (0.2 + 0.6 * around.woods) * (1 - buried)) * (0.1 if under_water else 1)
    gust = 0.7 + 0.2 * math.sin(0.41 * now) + 0.1 * math.sin(1.07 * now + 2)
    exposure = 0.3 + 0.35 * min(max(around.height_m, 0) / 60, 1)
    exposure += 0.35 * min(max(around.altitude_m, 0) / 600, 1)
    night, song = night_share(hour), _at(hour, _BIRDSONG) * (not under_water)
    loops = {
        "wind": exposure * gust * _at(hour, _BREEZE) * openness * (not under_water),
        "stream": around.stream * heard,
        "waterfall": around.fall * heard,
        "surf": around.surf * heard,
        "crickets": around.greenery * night * heard,
    }
    meadow = max(around.greenery - around.woods, 0)
    anywhere = 0.4 * around.greenery + 0.6 * around.woods
    calls = {
        "bird_whistle": (0.2 * song * anywhere, heard),
        "bird_chirp": (0.3 * song * anywhere, heard),
        "bird_trill": (0.2 * song * around.woods, heard),
        "bird_coo": (0.08 * song * around.woods, heard),
        "bird_warble": (0.15 * song * meadow, heard),
        "owl": (0.03 * night * around.woods * (not under_water), heard),
        "drip": (0.5 * buried * (1 - openness) * (not under_water), 1.0),
    }
    return Soundscape(loops, calls)


def _at(hour: float, by_hour: ByHour) -> float:
    return float(np.interp(hour, list(by_hour), list(by_hour.values())))
