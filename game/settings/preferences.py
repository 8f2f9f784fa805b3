"""The settings in force. A change applies at once, and is saved soon after."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from engine.core.errors import Refusal, describe_error
from game.errors import GameError
from game.settings.file import save_settings, settings_path
from game.settings.quality import Quality
from game.settings.schema import Settings

_TARGET_FPS, _SOFTWARE_TARGET_FPS = 50, 12


class Preferences:
    def __init__(self, settings: Settings, software: bool, apply: Callable[[], None]) -> None:
        self.settings = self._saved = settings
        self._software, self._apply = software, apply
        self._only_low = False

    @property
    def quality(self) -> Quality:
        video = self.settings.video
        video = replace(video, quality="low") if self._only_low else video
        return video.chosen_quality(self._software)

    @property
    def target_fps(self) -> int:
        usual = _SOFTWARE_TARGET_FPS if self._software else _TARGET_FPS
        return self.settings.video.target_fps or usual

    def change(self, section: str, **values: Any) -> None:
        if self._only_low and values.get("quality", "low") != "low":
            raise GameError("the graphics driver rejects the shaders of that quality")
        self.settings = self.settings.changed(section, **values)
        self._apply()

    def keep_to_low_quality(self) -> None:
        """For the rest of this run. It is not saved, as the next driver may do better."""
        self._only_low = True
        self._apply()

    def unsaved(self) -> Callable[[], None] | None:
        """A function that saves the changes since the last call, on any thread; or None."""
        before, self._saved = self._saved, self.settings
        return None if before is self.settings else partial(_save, self.settings, before)


def _save(settings: Settings, before: Settings) -> None:
    try:
        save_settings(settings_path(), settings, before)
    except (GameError, OSError) as error:
        raise Refusal(f"the settings were not saved: {describe_error(error)}") from None
