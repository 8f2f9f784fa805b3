"""The sounds and debris of the player's edits, of things that hit, and of running water."""

import math
import random
import time

import numpy as np

from engine.building.forms import Action
from engine.content.palette import Palette
from engine.content.table import block_table
from engine.core.coords import VOXELS_PER_M, Float3, float3
from engine.core.voxel import Array
from engine.physics.simulation import Impact
from engine.physics.water.flow import GRAVITY
from engine.streaming.water import WaterMesh
from game.rendering.particles import Burst, Particles
from game.session.sounds import Sounds
from game.tools.aim import Aim

M = VOXELS_PER_M
_WIDEST_BURST = 70  # voxels
_LEAST_DUSTY_JOULES = 25
_FULL_VOLUME_WITHIN_M = 4
_SPLASH_EVERY_S = 0.2
_LEAST_SPRAYING = 5  # the loudness, at the ear, from which falling water throws up spray
_SPRAY_COLOR = 0.86, 0.94, 1.0
_SAMPLED_SHEETS = 256


def _noise_sources(water: WaterMesh) -> tuple[Array, Array]:
    """Their places, [n, 3], and powers, [n]: first the foot of each stream, then the rapids."""
    streams = water.streams
    seconds = np.sqrt(2 * streams["fall"] / GRAVITY)
    x, z = streams["x"] + seconds * streams["east"], streams["z"] + seconds * streams["north"]
    feet = np.column_stack([x, streams["y"] - streams["fall"], z])
    speeds = np.hypot(streams["east"], streams["north"])
    falling = streams["width"] * streams["depth"] * speeds * streams["fall"]

    stride = 1 + len(water.sheets) // _SAMPLED_SHEETS
    sheets = water.sheets[::stride]
    rapids = np.column_stack([sheets["x"], sheets["floor"] + sheets["depth"], sheets["z"]])
    rushing = np.hypot(sheets["east"], sheets["north"]) * np.minimum(sheets["depth"], 4) * stride
    return np.concatenate([feet, rapids]), np.concatenate([falling, rushing])


class Feedback:
    def __init__(self, particles: Particles, sounds: Sounds, palette: Palette) -> None:
        self._particles, self._sounds, self._palette = particles, sounds, palette
        self._splashed_at = 0.0

    def edit(self, action: Action, aim: Aim | None, width: int) -> None:
        """`width` is in voxels."""
        if aim and action in ("dig", "blast"):
            self._dig(aim, min(width, _WIDEST_BURST), blast=action == "blast")
        else:
            self._sounds.play(action if action in ("dig", "ignite") else "place")

    def impact(self, impact: Impact, ear: Float3) -> None:
        """The larger a thing is, the deeper and louder it sounds."""
        sound = block_table().by_material[impact.look & 0xFF].sound
        joules = impact.kilograms * impact.speed_m_s**2 / 2
        distance_m = math.dist(impact.point, ear) / M
        nearness = _FULL_VOLUME_WITHIN_M / max(distance_m, _FULL_VOLUME_WITHIN_M)
        loudness = min(0.16 * joules**0.25, 3) * nearness
        pitch = min(max((8 / impact.kilograms) ** 0.15, 0.42), 1.9)
        self._sounds.play(f"hit_{sound}", min(loudness, 1), pitch)
        if joules > _LEAST_DUSTY_JOULES:
            radius, speed = min(2.2 * joules**0.27, 45), min(0.4 * impact.speed_m_s, 3) * M
            chip, share = min(0.8 + radius / 20, 2.5), min(radius / 25, 1)
            color = _SPRAY_COLOR if sound == "water" else self._color(impact.look)
            self._particles.throw(
                Burst(impact.point, color, (0, 0.8, 0), speed, radius, impact.point[1], chip, share)
            )

    def splash(self, water: WaterMesh, ear: Float3) -> None:
        """Call in each frame. Running water is heard, and throws up spray where it lands."""
        if (now := time.perf_counter()) < self._splashed_at + _SPLASH_EVERY_S:
            return
        self._splashed_at = now
        places, powers = _noise_sources(water)
        heard = powers / np.maximum(((places - ear) ** 2).sum(axis=1) / M**2, 1)
        self._sounds.loop("water", min(0.012 * float(heard.sum()) ** 0.35, 1))
        if (falls := heard[: len(water.streams)]).sum() > _LEAST_SPRAYING:
            n = random.choices(range(len(falls)), falls.tolist())[0]
            stream, place = water.streams[n], float3(places[n])
            speed = min(0.45 * math.sqrt(2 * GRAVITY * stream["fall"]), 2.2 * M)
            radius, share = 1 + float(stream["width"]) / 2, min(0.25 + powers[n] / 40_000, 1)
            self._particles.throw(
                Burst(place, _SPRAY_COLOR, (0, 0.9, 0), speed, radius, place[1] - 4, 0.5, share)
            )

    def _dig(self, aim: Aim, width: int, blast: bool) -> None:
        self._sounds.play("blast" if blast else "dig")
        if aim.value is None:
            return
        outward = [aim.face.outward * (axis == aim.face.axis) for axis in range(3)]
        place = float3(n + 0.5 for n in aim.in_front)
        way = float3(0.7 * n + up for n, up in zip(outward, (0, 0.45, 0), strict=True))
        floor = place[1] - (width / 3 if outward[1] > 0 else 2 * M)
        speed = (5 if blast else 1.1 + width / 40) * M
        chip = 2.6 if blast else min(0.5 + width / 16, 1.8)
        share = min(0.15 + width / 24, 1)
        for n in range(3 if blast else 1):
            color, radius = self._color(aim.value), width / 2 * (1 + 0.3 * n)
            self._particles.throw(
                Burst(place, color, way, speed / (1 + n), radius, floor, chip, share)
            )

    def _color(self, voxel: int) -> tuple[float, ...]:
        return tuple((self._palette.rgb[voxel & 0xFFFF] / 255).tolist())
