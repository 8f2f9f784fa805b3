"""Plays the sounds in assets/sounds. With no audio device, Panda3D gives silent ones."""

import random
import time
from typing import Any

from panda3d.core import Filename

from engine.content.atlas import ASSETS

_LEAST_GAP_S = 0.11  # a held brush would otherwise buzz


class Sounds:
    def __init__(self, app: Any) -> None:
        self.volume = 1.0
        manager = app.sfxManagerList[0]
        self._sounds = {
            path.stem: manager.get_sound(Filename.from_os_specific(str(path)))
            for path in (ASSETS / "sounds").glob("*.wav")
        }
        self._played = dict.fromkeys(self._sounds, 0.0)

    def play(self, name: str) -> None:
        now = time.perf_counter()
        if self.volume and now > self._played[name] + _LEAST_GAP_S:
            self._played[name], sound = now, self._sounds[name]
            sound.set_volume(self.volume)
            sound.set_play_rate(random.uniform(0.88, 1.12))
            sound.play()
