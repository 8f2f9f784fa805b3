"""Settings and key bindings. Every change applies at once."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from game.input.bindings import ACTIONS, DEFAULT_KEYS
from game.input.keyboard import Keyboard
from game.settings.preferences import Preferences
from game.settings.quality import QUALITIES
from game.settings.schema import preset
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.screen import Menus, Screen


class _Row(NamedTuple):
    """A slider over some steps; or, with none, an off and on switch."""

    section: str
    name: str
    steps: Sequence[float] = ()
    shown: str = ""  # a format for its value


_SENSITIVITIES = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0)
_DISTANCES_M = (64, 128, 256, 500, 1000, 2000, 4000, 8000)
_ROWS = {
    "View distance": _Row("video", "view_distance_m", _DISTANCES_M, "{:g} m"),
    "Detail": _Row("video", "detail", [n / 2 for n in range(2, 21)], "{:g}"),
    "Automatic detail": _Row("video", "automatic_detail"),
    "Field of view": _Row("video", "field_of_view", range(40, 121, 5), "{}°"),
    "Full screen": _Row("video", "fullscreen"),
    "Mouse sensitivity": _Row("controls", "sensitivity", _SENSITIVITIES, "{:g}"),
    "Inverted look": _Row("controls", "invert_look"),
    "Volume": _Row("sound", "volume", [n / 20 for n in range(21)], "{:.0%}"),
}


class SettingsScreen(Screen):
    title = "Settings"
    size = (640, 490)

    def __init__(self, menus: Menus, preferences: Preferences, keyboard: Keyboard) -> None:
        super().__init__(menus)
        self._preferences, self._keyboard = preferences, keyboard

    def draw(self, canvas: Canvas, area: Rect) -> None:
        places = {}
        for n, label in enumerate(("Quality", *_ROWS, "Keys")):
            rect = area.row(n, 32, 8)
            canvas.text(rect.x, rect.middle[1], label)
            places[label] = rect._replace(x=rect.x + 170, width=rect.width - 170)
        quality, values = self._preferences.quality, self._preferences.settings.values()
        values["video"] |= {"view_distance_m": quality.view_m, "detail": quality.detail}
        for rect, name in zip(places["Quality"].columns(len(QUALITIES)), QUALITIES, strict=True):
            choose = partial(self._preferences.change, "video", **preset(name))
            canvas.button(rect, name.title(), choose, quality.name == name)
        for label, row in _ROWS.items():
            value, change = values[row.section][row.name], partial(self._change, row)
            if row.steps:
                _draw_slider(canvas, places[label], label, row, value, change)
            else:
                for rect, on in zip(places[label].columns(4), (False, True), strict=False):
                    canvas.button(rect, "On" if on else "Off", partial(change, on), value == on)
        keys = KeysScreen(self.menus, self._preferences, self._keyboard)
        canvas.button(places["Keys"].columns(2)[0], "Change keys", partial(self.menus.open, keys))

    def _change(self, row: _Row, value: float) -> None:
        self._preferences.change(row.section, **{row.name: value})


def _draw_slider(
    canvas: Canvas, rect: Rect, label: str, row: _Row, value: float, change: Callable[[float], None]
) -> None:
    last = len(row.steps) - 1
    nearest = min(range(last + 1), key=lambda n: abs(row.steps[n] - value))
    track = rect._replace(x=rect.x + 8, width=rect.width - 96)
    canvas.slider(track, label, nearest / last, lambda s: change(row.steps[round(s * last)]))
    shown = row.shown.format(value)
    canvas.text(rect.right, rect.middle[1], shown, color=theme.FAINT, align="right")


class KeysScreen(Screen):
    title = "Keys"
    size = (900, 520)

    def __init__(self, menus: Menus, preferences: Preferences, keyboard: Keyboard) -> None:
        super().__init__(menus)
        self._rebind, self._keyboard = partial(preferences.change, "keys"), keyboard
        self._waiting: str | None = None  # the action that the next key goes to

    def key(self, key: str) -> bool:
        action, keyboard = self._waiting, self._keyboard
        if action is None or key == "ctrl":
            return action is not None
        self._waiting = None
        if key != "escape" and not key.startswith(("mouse", "wheel")):
            self._bind(action, keyboard.shortcut(key) if "ctrl" in keyboard.held else key)
        return True

    def draw(self, canvas: Canvas, area: Rect) -> None:
        columns = area.columns(3, 20)
        for n, (action, (_, meaning)) in enumerate(ACTIONS.items()):
            rect, waiting = columns[n // 14].row(n % 14, 27, 4), action == self._waiting
            canvas.text(rect.x, rect.middle[1], meaning, theme.SMALL, fit=rect.width - 96)
            label = "Press a key" if waiting else self._keyboard.cap(action)
            canvas.button(rect.right_end(92), label, partial(self._wait_for, action), waiting)
        canvas.button(columns[2].row(13, 27, 4), "Reset all", partial(self._rebind, **DEFAULT_KEYS))

    def _bind(self, action: str, key: str) -> None:
        """An action that had the key gets this one's old key in return."""
        other = self._keyboard.action_of(key) or action
        self._rebind(**{other: self._keyboard.bindings[action]} | {action: key})
        if other != action:
            self.message = f"“{ACTIONS[other][1]}” is now {self._keyboard.cap(other)}"

    def _wait_for(self, action: str) -> None:
        self._waiting = action
