"""The settings in force. A change applies at once, and is saved soon after."""

from collections.abc import Callable
from functools import partial
from typing import Any

from engine.core.errors import Refusal, describe_error
from game.errors import GameError
from game.settings.file import save_settings, settings_path
from game.settings.quality import QUALITIES, Quality
from game.settings.schema import Settings

_TARGET_FPS, _SOFTWARE_TARGET_FPS = 50, 12


class Preferences:
    def __init__(self, settings: Settings, software: bool, apply: Callable[[], None]) -> None:
        self.settings = self._saved = settings
        self._software, self._apply = software, apply
        self._refused: set[str | None] = set()  # effects; None stands for all qualities but `low`

    @property
    def quality(self) -> Quality:
        return self._as_allowed(self.settings)

    def at_least(self, name: str) -> Quality:
        """The quality in force, or a preset if that is better. A chosen view distance stays."""
        order, quality = list(QUALITIES), self.quality
        better = order.index(name) > order.index(quality.name)
        raised = self.settings.changed("video", quality=name, detail=0.0)
        return self._as_allowed(raised) if better else quality

    def _as_allowed(self, settings: Settings) -> Quality:
        for effect in self._refused:
            settings = settings.without(effect)
        return settings.chosen_quality(self._software)

    @property
    def target_fps(self) -> int:
        usual = _SOFTWARE_TARGET_FPS if self._software else _TARGET_FPS
        return self.settings.video.target_fps or usual

    def change(self, section: str, **values: Any) -> None:
        if None in self._refused and values.get("quality", "low") != "low":
            raise GameError("the graphics driver rejects the shaders of that quality")
        if any(values.get(effect) for effect in self._refused if effect):
            raise GameError("the graphics driver rejects the shaders of that effect")
        self.settings = self.settings.changed(section, **values)
        self._apply()

    def do_without(self, effect: str | None) -> None:
        """Give up an effect that the driver rejects; or for None, every quality but `low`.

        It is not saved, as the next driver may do better.
        """
        self._refused.add(effect)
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
