"""The settings. Every change applies at once."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from engine.meshing.registry import SURFACES
from game.input.keyboard import Keyboard
from game.settings.preferences import Preferences
from game.settings.quality import QUALITIES
from game.settings.schema import preset
from game.ui.canvas import Canvas, Rect
from game.ui.keys_screen import KeysScreen
from game.ui.layout import (
    LABEL_WIDTH,
    Choice,
    Row,
    button_rows,
    labelled,
    off_and_on,
    stepped_slider,
)
from game.ui.screen import ListScreen, Menus


class _Setting(NamedTuple):
    """A slider over some steps; or, with none, an off and on switch."""

    section: str
    name: str
    steps: Sequence[float] = ()
    shown: str = ""  # a format for its value


_SENSITIVITIES = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0)
_DISTANCES_M = (64, 128, 256, 500, 1000, 2000, 4000, 8000)
_SETTINGS = {
    "View distance": _Setting("video", "view_distance_m", _DISTANCES_M, "{:g} m"),
    "Detail": _Setting("video", "detail", [n / 2 for n in range(2, 21)], "{:g}"),
    "Automatic detail": _Setting("video", "automatic_detail"),
    "Field of view": _Setting("video", "field_of_view", range(40, 121, 5), "{}°"),
    "Full screen": _Setting("video", "fullscreen"),
    "Mouse sensitivity": _Setting("controls", "sensitivity", _SENSITIVITIES, "{:g}"),
    "Inverted look": _Setting("controls", "invert_look"),
    "Volume": _Setting("sound", "volume", [n / 20 for n in range(21)], "{:.0%}"),
}


class SettingsScreen(ListScreen):
    title = "Settings"
    size = (640, 530)

    def __init__(self, menus: Menus, preferences: Preferences, keyboard: Keyboard) -> None:
        super().__init__(menus)
        self._preferences, self._keyboard = preferences, keyboard

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        quality, values = self._preferences.quality, self._preferences.settings.values()
        values["video"] |= {"view_distance_m": quality.view_m, "detail": quality.detail}
        change_video = partial(self._preferences.change, "video")
        qualities = [
            Choice(name.title(), partial(change_video, **preset(name)), name == quality.name)
            for name in QUALITIES
        ]
        surfaces = [
            Choice(name.title(), partial(change_video, surface=name), name == quality.surface)
            for name in SURFACES
        ]
        rows = [
            labelled(canvas, "" if n else label, row.draw)
            for label, choices in (("Quality", qualities), ("Surface", surfaces))
            for n, row in enumerate(button_rows(canvas, choices, width - LABEL_WIDTH))
        ]
        for label, setting in _SETTINGS.items():
            value = values[setting.section][setting.name]
            change = partial(_change, self._preferences, setting.section, setting.name)
            slider = label, setting.steps, value, setting.shown.format(value), change
            draw = partial(stepped_slider, canvas, *slider)
            switch = partial(off_and_on, canvas, value, change)
            rows.append(labelled(canvas, label, draw if setting.steps else switch))
        return [*rows, labelled(canvas, "More", partial(self._draw_buttons, canvas))]

    def _draw_buttons(self, canvas: Canvas, rect: Rect) -> None:
        screens = {
            "Change keys": KeysScreen(self.menus, self._preferences, self._keyboard),
            "Effects": EffectsScreen(self.menus, self._preferences),
        }
        for place, (label, screen) in zip(rect.columns(2), screens.items(), strict=True):
            canvas.button(place, label, partial(self.menus.open, screen))


class EffectsScreen(ListScreen):
    """A switch for each effect."""

    title = "Effects"
    size = (640, 200)

    def __init__(self, menus: Menus, preferences: Preferences) -> None:
        super().__init__(menus)
        self._preferences = preferences

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        rows, quality = [], QUALITIES[self._preferences.quality.name]
        for name, on in vars(self._preferences.settings.effects).items():
            label = name.replace("_", " ").capitalize()
            label += "" if name in quality.effects else f"  (not at {quality.name})"
            change = partial(_change, self._preferences, "effects", name)
            rows.append(labelled(canvas, label, partial(off_and_on, canvas, on, change), 290))
        return rows


def _change(preferences: Preferences, section: str, name: str, value: float) -> None:
    preferences.change(section, **{name: value})
