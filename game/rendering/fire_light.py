"""The flickering light of fires: a few point lights, each amid the flames nearest to it."""

import math
from typing import Any

import numpy as np
from panda3d.core import LVecBase4f

from engine.core.voxel import Array
from game.rendering.fire_particles import Sources
from game.rendering.shader_variants import FIRE_LIGHTS
from game.rendering.shaders import Uniforms, zero_vectors

_POWER = 9.0  # for each voxel of the height of a source of strength 1
_FAINTEST = 5.0
_EASING = 0.4  # the share of the way that a light changes at each `follow`


class FireLight:
    def __init__(self, root: Any) -> None:
        self._lights = zero_vectors(FIRE_LIGHTS)
        root.set_shader_input("fire_lights", self._lights)
        self._uniforms = Uniforms(root, "fires_lit")
        self._places, self._powers = np.zeros((FIRE_LIGHTS, 3)), np.zeros(FIRE_LIGHTS)

    def follow(self, sources: Sources | None, at_once: bool) -> None:
        """One round of k-means, so that lights drift with the fire and never jump."""
        easing, wanted = 1 if at_once else _EASING, np.zeros(FIRE_LIGHTS)
        self._powers *= not at_once
        if sources:
            powers = _POWER * sources.strengths * sources.heights
            places = sources.places + np.outer(sources.heights, (0, 0.5, 0))
            weights = powers / np.maximum(sources.distances, 200) ** 2
            for n in np.flatnonzero(self._powers < _FAINTEST).tolist():
                unlit = self._squared_distances(places).min(axis=1)
                self._places[n] = places[(weights * unlit).argmax()]
            nearest = self._squared_distances(places).argmin(axis=1)
            for n in np.unique(nearest).tolist():
                own = nearest == n
                middle = weights[own] @ places[own] / weights[own].sum()
                self._places[n] += (middle - self._places[n]) * easing
                # A far fire that shares a light with a near one must not brighten that.
                apart = ((places[own] - middle) ** 2).sum(axis=1)
                wanted[n] = (powers[own] / (1 + apart / 200**2)).sum()
        self._powers += (wanted - self._powers) * easing

    def flicker(self, now: float) -> None:
        lit = np.flatnonzero(self._powers >= _FAINTEST).tolist()
        for slot, n in enumerate(lit):
            slow, quick, quickest = (math.sin(now * hz * (1 + n / 9) + n) for hz in (4.3, 11, 23))
            x, y, z = self._places[n].tolist()
            power = self._powers[n] * (1 + 0.2 * slow + 0.2 * quick + 0.12 * quickest)
            self._lights.set_element(
                slot, LVecBase4f(x + 2 * quick, y + 3 * slow, z + 2 * quickest, power)
            )
        self._uniforms.set("fires_lit", len(lit))

    def _squared_distances(self, places: Array) -> Array:
        """[place, light]."""
        return ((places[:, None] - self._places) ** 2).sum(axis=2)
