"""Settings and key bindings. Every change applies at once."""

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from game.input.bindings import ACTIONS, DEFAULT_KEYS
from game.quality import QUALITIES
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.screen import Screen

if TYPE_CHECKING:
    from game.app import Game

_DISTANCES_M = (64, 128, 256, 500, 1000, 2000, 4000, 8000)


class SettingsScreen(Screen):
    title = "Settings"
    size = (640, 490)

    def __init__(self, game: "Game") -> None:
        super().__init__(game.menus)
        self._game = game

    def draw(self, canvas: Canvas, area: Rect) -> None:
        game, rows = self._game, iter(range(20))
        video, controls, volume = (
            game.settings.video,
            game.settings.controls,
            game.settings.sound.volume,
        )
        change = game.change_settings

        def row(label: str) -> Rect:
            rect = area.row(next(rows), 32, 8)
            canvas.text(rect.x, rect.middle[1], label)
            return Rect(rect.x + 170, rect.y, rect.width - 170, rect.height)

        def slider(
            label: str, shown: str, share: float, on_change: Callable[[float], None]
        ) -> None:
            rect = row(label)
            canvas.slider(
                Rect(rect.x + 8, rect.y, rect.width - 96, rect.height), label, share, on_change
            )
            canvas.text(rect.right, rect.middle[1], shown, color=theme.FAINT, align="right")

        def switch(label: str, section: str, name: str) -> None:
            value = getattr(getattr(game.settings, section), name)
            for rect, on in zip(row(label).columns(4), (False, True), strict=False):
                canvas.button(
                    rect, "On" if on else "Off", partial(change, section, **{name: on}), value == on
                )

        quality = game.quality
        for rect, name in zip(row("Quality").columns(len(QUALITIES)), QUALITIES, strict=True):
            choose = partial(change, "video", quality=name, view_distance_m=0, detail=0.0)
            canvas.button(rect, name.title(), choose, quality.name == name)
        last = len(_DISTANCES_M) - 1
        share = min(math.log2(quality.view_m / _DISTANCES_M[0]) / last, 1)
        slider(
            "View distance",
            f"{quality.view_m:g} m",
            share,
            lambda s: change("video", view_distance_m=_DISTANCES_M[round(s * last)]),
        )
        slider(
            "Detail",
            f"{quality.detail:g}",
            (quality.detail - 1) / 9,
            lambda s: change("video", detail=1 + round(18 * s) / 2),
        )
        switch("Automatic detail", "video", "automatic_detail")
        degrees = video.field_of_view
        slider(
            "Field of view",
            f"{degrees}°",
            (degrees - 40) / 80,
            lambda s: change("video", field_of_view=40 + 5 * round(16 * s)),
        )
        switch("Full screen", "video", "fullscreen")
        speed = controls.sensitivity
        slider(
            "Mouse sensitivity",
            f"{speed:.2f}",
            math.log(10 * speed, 50),
            lambda s: change("controls", sensitivity=round(50**s / 10, 2)),
        )
        switch("Inverted look", "controls", "invert_look")
        slider(
            "Volume", f"{volume:.0%}", volume, lambda s: change("sound", volume=round(20 * s) / 20)
        )
        canvas.button(
            row("Keys").columns(2)[0], "Change keys", lambda: self.menus.open(KeysScreen(game))
        )


class KeysScreen(Screen):
    title = "Keys"
    size = (900, 520)

    def __init__(self, game: "Game") -> None:
        super().__init__(game.menus)
        self._game = game
        self._waiting: str | None = None  # the action that the next key goes to

    def key(self, key: str) -> bool:
        action, keyboard = self._waiting, self._game.keyboard
        if action is None or key == "ctrl":
            return action is not None
        self._waiting = None
        if key != "escape" and not key.startswith(("mouse", "wheel")):
            self._game.change_settings(
                "keys", **{action: keyboard.shortcut(key) if "ctrl" in keyboard.held else key}
            )
        return True

    def draw(self, canvas: Canvas, area: Rect) -> None:
        columns = area.columns(3, 20)
        for n, (action, (_, meaning)) in enumerate(ACTIONS.items()):
            rect, waiting = columns[n // 14].row(n % 14, 27, 4), action == self._waiting
            canvas.text(rect.x, rect.middle[1], meaning, theme.SMALL, fit=rect.width - 96)
            label = "Press a key" if waiting else self._game.cap(action)
            canvas.button(
                Rect(rect.right - 92, rect.y, 92, rect.height),
                label,
                partial(setattr, self, "_waiting", action),
                waiting,
            )
        canvas.button(
            columns[2].row(13, 27, 4),
            "Reset all",
            partial(self._game.change_settings, "keys", **DEFAULT_KEYS),
        )
