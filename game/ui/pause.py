"""The pause menu, with every control."""

from collections.abc import Callable, Sequence
from functools import partial

from game.input.keyboard import Keyboard
from game.session.session import Session
from game.text import clock
from game.ui import theme
from game.ui.bookmarks import BookmarksScreen
from game.ui.canvas import Canvas, Rect
from game.ui.controls_list import LINE, OVERHANG, Line, control_lines, draw_controls, keys_width
from game.ui.layout import Row, Scroller, height_of, in_columns
from game.ui.map_screen import MapScreen
from game.ui.screen import Menus, Screen

_CLOCK_HEIGHT, _CLOCK_GAP, _WELL_MARGIN = 90, 16, 18
_BUTTONS_HEIGHT = 266


class PauseScreen(Screen):
    size = (920, 470)

    def __init__(
        self,
        menus: Menus,
        session: Session,
        keyboard: Keyboard,
        settings: Callable[[], Screen],
        worlds: Callable[[], Screen],
        photo: Callable[[], None],
        quit_: Callable[[], None],
    ) -> None:
        super().__init__(menus)
        self.title = session.state.folder.name
        self._world_preferences = session.world_preferences
        self._buttons: dict[str, Callable[[], None]] = {
            "Resume": menus.close,
            "Settings": lambda: menus.open(settings()),
            "Places": lambda: menus.open(BookmarksScreen(menus, session)),
            "Map": lambda: menus.open(MapScreen(menus, session, keyboard)),
            "Photo mode": photo,
            "Worlds": lambda: menus.open(worlds()),
            "Back up this world": session.back_up,
            "Quit" if session.visitor else "Save and quit": quit_,
        }
        self._physics = session.physics
        self._buttons_scroller = Scroller()
        self._lines = partial(control_lines, keyboard=keyboard, visitor=session.visitor)

    def submit(self) -> None:
        self.menus.close()

    def content_height(self, canvas: Canvas, width: float) -> float:
        buttons = height_of(self._button_rows(canvas)) + _CLOCK_HEIGHT + _CLOCK_GAP
        return max(buttons, len(in_columns(self._lines(canvas), 2)) * LINE + 2 * _WELL_MARGIN)

    def draw(self, canvas: Canvas, area: Rect) -> None:
        column = area._replace(width=200, height=area.height - _CLOCK_HEIGHT - _CLOCK_GAP)
        self._buttons_scroller.draw(canvas, column, self._button_rows(canvas))
        self._draw_clock(
            canvas, column._replace(y=area.bottom - _CLOCK_HEIGHT, height=_CLOCK_HEIGHT)
        )
        well = area.right_end(area.width - 220)
        canvas.panel(well, theme.WELL, 8)
        inside = well.inset(_WELL_MARGIN)
        lines = self._lines(canvas)
        draw_pair = partial(_draw_lines, canvas, keys_width(canvas, lines))
        rows = [Row(LINE, partial(draw_pair, pair), gap=0) for pair in in_columns(lines, 2)]
        spare = max(inside.height - height_of(rows), 0)
        self.scroller.draw(
            canvas, inside._replace(y=inside.y + spare / 2, height=inside.height - spare), rows
        )

    def _button_rows(self, canvas: Canvas) -> list[Row]:
        *buttons, last = self._buttons.items()
        listed = [*buttons, *self._physics_buttons(), last]
        height = min(38, _BUTTONS_HEIGHT // len(listed))  # so that the last is never out of sight
        return [
            Row(height, partial(canvas.button, label=label, on_click=action, chosen=n == 0), gap=6)
            for n, (label, action) in enumerate(listed)
        ]

    def _physics_buttons(self) -> list[tuple[str, Callable[[], None]]]:
        if (physics := self._physics) is None:
            return []
        words = "Physics is on" if physics.on else "Physics is off"
        resume = [("Resume physics", physics.resume)] * physics.paused
        return [(words, partial(physics.switch, not physics.on)), *resume]

    def _draw_clock(self, canvas: Canvas, area: Rect) -> None:
        hour, runs = self._world_preferences.hour, self._world_preferences.time_runs
        canvas.text(area.x, area.y, f"Time of day   {clock(hour)}", theme.SMALL, theme.FAINT)
        track = Rect(area.x + 6, area.y + 14, area.width - 12, 26)
        canvas.slider(track, "Time of day", hour / 24, self._set_time)
        switch = area._replace(y=area.bottom - 32, height=32)
        canvas.button(switch, "Time runs" if runs else "Time stands still", self._toggle_time)

    def _set_time(self, share_of_day: float) -> None:
        self._world_preferences.hour = 23.99 * share_of_day

    def _toggle_time(self) -> None:
        self._world_preferences.time_runs = not self._world_preferences.time_runs


def _draw_lines(canvas: Canvas, keys_width: float, pair: Sequence[Line], area: Rect) -> None:
    for rect, line in zip(area.columns(2, 2 * OVERHANG), pair, strict=False):
        draw_controls(canvas, rect, [line], keys_width)
