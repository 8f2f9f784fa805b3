"""The quiet life around the player: what is heard of it, and its birds and fireflies."""

import math
import random

from engine.core.coords import Float3
from engine.streaming.overview import SurroundingsFollower
from game.rendering.wildlife import Wildlife
from game.session.sounds import Sounds
from game.session.soundscape import LOOPS, flying_share, night_share, soundscape
from game.session.world_view import WorldView

_MIX_EVERY_S = 0.1
_FADE_S = 0.8  # a loop goes most of the way to a new loudness in this time


class Nature:
    def __init__(self, world_view: WorldView, sounds: Sounds) -> None:
        self._world_view, self._sounds = world_view, sounds
        self.surroundings = SurroundingsFollower(world_view.state, world_view.streamer.queue)
        self.wildlife = Wildlife(world_view.scene.blended)
        self._loudness = dict.fromkeys(LOOPS, 0.0)
        self._mixed_at = 0.0

    def update(self, eye: Float3) -> None:
        """Call after the scene's own update."""
        scene, now = self._world_view.scene, self._world_view.now
        hour, level = scene.ambience.hour, scene.ambience.water_level
        under_water = level is not None and eye[1] < level
        seen = "wildlife" in scene.quality.effects and scene.view == "normal"
        self.surroundings.follow(eye, now, wanted=seen or self._sounds.volume > 0)
        around, out = self.surroundings.latest, seen and not under_water
        self.wildlife.show(around, scene.origin, out * flying_share(hour), out * night_share(hour))
        if (seconds := min(now - self._mixed_at, 1)) >= _MIX_EVERY_S:
            self._mixed_at = now
            loops, calls = soundscape(around, hour, scene.sky_boxes.at_eye, under_water, now)
            for name, wanted in loops.items():
                step = (wanted - self._loudness[name]) * (1 - math.exp(-seconds / _FADE_S))
                self._loudness[name] += step
                self._sounds.loop(name, self._loudness[name])
            for name, (rate, loudest) in calls.items():
                if random.random() < rate * seconds and not self._sounds.is_playing(name):
                    self._sounds.play(name, loudest * random.uniform(0.25, 1))

    def close(self) -> None:
        for name in LOOPS:
            self._sounds.loop(name, 0)
