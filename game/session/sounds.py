"""Plays the sounds in assets/sounds. With no audio device, Panda3D gives silent ones."""

import random
import time
from typing import Any

from panda3d.core import AudioSound, Filename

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
        self._loudness = dict.fromkeys(self._sounds, 0.0)
        self._looping: dict[str, float] = {}  # the volume that each loop was last given

    def play(self, name: str, loudness: float = 1.0, pitch: float = 1.0) -> None:
        now = time.perf_counter()
        # A sound is cut off when it is played again, so a crash must not give way to a tick.
        fading = self._loudness[name] * 0.02 ** (now - self._played[name])
        if self.volume and now > self._played[name] + _LEAST_GAP_S and loudness >= fading:
            self._loudness[name] = loudness
            self._played[name], sound = now, self._sounds[name]
            sound.set_volume(self.volume * loudness)
            sound.set_play_rate(pitch * random.uniform(0.88, 1.12))
            sound.play()

    def is_playing(self, name: str) -> bool:
        return self._sounds[name].status() == AudioSound.PLAYING

    def loop(self, name: str, loudness: float) -> None:
        """Keep a sound going, or with no loudness stop it."""
        volume, sound = round(self.volume * loudness, 2), self._sounds[name]
        before, self._looping[name] = self._looping.get(name, 0), volume
        if volume != before:
            sound.set_volume(volume)
            if not before:
                sound.set_loop(True)
                sound.play()
            elif not volume:
                sound.stop()
