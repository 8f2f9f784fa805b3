"""The pause menu, with every control."""

from collections.abc import Callable

from game.session.session import Session
from game.ui import theme
from game.ui.bookmarks import BookmarksScreen
from game.ui.canvas import Canvas, Rect
from game.ui.controls_list import EVERYTHING, EVERYTHING_VISITING, draw_controls
from game.ui.screen import Menus, Screen


class PauseScreen(Screen):
    size = (800, 470)

    def __init__(
        self,
        menus: Menus,
        session: Session,
        cap: Callable[[str], str],
        settings: Callable[[], Screen],
        worlds: Callable[[], Screen],
        quit_: Callable[[], None],
    ) -> None:
        super().__init__(menus)
        self.title, self._world_preferences, self._cap = (
            session.state.folder.name,
            session.world_preferences,
            cap,
        )
        self._buttons: dict[str, Callable[[], None]] = {
            "Resume": menus.close,
            "Settings": lambda: menus.open(settings()),
            "Places": lambda: menus.open(BookmarksScreen(menus, session)),
            "Worlds": lambda: menus.open(worlds()),
            "Back up this world": session.back_up,
            "Quit" if session.visitor else "Save and quit": quit_,
        }
        self._lines = EVERYTHING_VISITING if session.visitor else EVERYTHING

    def submit(self) -> None:
        self.menus.close()

    def draw(self, canvas: Canvas, area: Rect) -> None:
        column = area._replace(width=200)
        for n, (label, action) in enumerate(self._buttons.items()):
            canvas.button(column.row(n, 38), label, action, chosen=n == 0)
        self._draw_clock(canvas, column._replace(y=area.bottom - 90, height=90))
        well = Rect(area.x + 220, area.y, area.width - 220, area.height)
        canvas.panel(well, theme.WELL, 8)
        halves = self._lines[:15], self._lines[15:]
        for rect, lines in zip(well.inset(14).columns(2), halves, strict=True):
            draw_controls(canvas, rect._replace(y=rect.y + 18), lines, self._cap)

    def _draw_clock(self, canvas: Canvas, area: Rect) -> None:
        hour, runs = self._world_preferences.hour, self._world_preferences.time_runs
        clock = f"Time of day   {int(hour):02}:{int(hour % 1 * 60):02}"
        canvas.text(area.x, area.y, clock, theme.SMALL, theme.FAINT)
        track = Rect(area.x + 6, area.y + 14, area.width - 12, 26)
        canvas.slider(track, "Time of day", hour / 24, self._set_time)
        switch = area._replace(y=area.bottom - 32, height=32)
        canvas.button(switch, "Time runs" if runs else "Time stands still", self._toggle_time)

    def _set_time(self, share_of_day: float) -> None:
        self._world_preferences.hour = 23.99 * share_of_day

    def _toggle_time(self) -> None:
        self._world_preferences.time_runs = not self._world_preferences.time_runs
