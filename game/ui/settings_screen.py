"""The settings. Every change applies at once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from game.input.keyboard import Keyboard
from game.settings.preferences import Preferences
from game.settings.quality import QUALITIES
from game.settings.schema import preset
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.keys_screen import KeysScreen
from game.ui.layout import Choice, Row, button_rows
from game.ui.screen import ListScreen, Menus


class _Setting(NamedTuple):
    """A slider over some steps; or, with none, an off and on switch."""

    section: str
    name: str
    steps: Sequence[float] = ()
    shown: str = ""  # a format for its value


_LABEL_WIDTH, _ROW_GAP = 170, 8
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
    size = (640, 490)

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
        rows = [
            _labelled(canvas, "" if n else "Quality", row.draw)
            for n, row in enumerate(button_rows(canvas, qualities, width - _LABEL_WIDTH))
        ]
        for label, setting in _SETTINGS.items():
            value = values[setting.section][setting.name]
            draw = partial(self._draw_setting, canvas, label, setting, value)
            rows.append(_labelled(canvas, label, draw))
        return [*rows, _labelled(canvas, "Keys", partial(self._draw_keys_button, canvas))]

    def _draw_setting(
        self, canvas: Canvas, label: str, setting: _Setting, value: float, rect: Rect
    ) -> None:
        def change(value: float) -> None:
            self._preferences.change(setting.section, **{setting.name: value})

        if setting.steps:
            _draw_slider(canvas, rect, label, setting, value, change)
        else:
            for place, on in zip(rect.columns(4), (False, True), strict=False):
                canvas.button(place, "On" if on else "Off", partial(change, on), value == on)

    def _draw_keys_button(self, canvas: Canvas, rect: Rect) -> None:
        keys = KeysScreen(self.menus, self._preferences, self._keyboard)
        canvas.button(rect.columns(2)[0], "Change keys", partial(self.menus.open, keys))


def _labelled(canvas: Canvas, label: str, draw_control: Callable[[Rect], object]) -> Row:
    def draw(rect: Rect) -> None:
        canvas.text(rect.x, rect.middle[1], label, fit=_LABEL_WIDTH - 8)
        draw_control(rect.right_end(rect.width - _LABEL_WIDTH))

    return Row(theme.ROW, draw, _ROW_GAP)


def _draw_slider(
    canvas: Canvas,
    rect: Rect,
    label: str,
    setting: _Setting,
    value: float,
    change: Callable[[float], None],
) -> None:
    last = len(setting.steps) - 1
    nearest = min(range(last + 1), key=lambda n: abs(setting.steps[n] - value))
    track = rect._replace(x=rect.x + 8, width=rect.width - 96)
    canvas.slider(track, label, nearest / last, lambda s: change(setting.steps[round(s * last)]))
    shown = setting.shown.format(value)
    canvas.text(rect.right, rect.middle[1], shown, color=theme.FAINT, align="right")
