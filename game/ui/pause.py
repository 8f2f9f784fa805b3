"""The pause menu, with every control."""

from typing import TYPE_CHECKING

from game.ui import controls_list, theme
from game.ui.bookmarks import BookmarksScreen
from game.ui.canvas import Canvas, Rect
from game.ui.screen import Screen
from game.ui.settings_screen import SettingsScreen
from game.ui.worlds import WorldsScreen

if TYPE_CHECKING:
    from game.app import Game


class PauseScreen(Screen):
    size = (800, 470)

    def __init__(self, game: "Game") -> None:
        super().__init__(game.menus)
        self._game, self.title = game, game.session.document.folder.name

    def submit(self) -> None:
        self.menus.close()

    def draw(self, canvas: Canvas, area: Rect) -> None:
        game, session, menus = self._game, self._game.session, self.menus
        column = area._replace(width=200)
        buttons = {
            "Resume": menus.close,
            "Settings": lambda: menus.open(SettingsScreen(game)),
            "Places": lambda: menus.open(BookmarksScreen(menus, session)),
            "Worlds": lambda: menus.open(WorldsScreen(game)),
            "Back up this world": session.back_up,
            "Save and quit": game.quit,
        }
        for n, (label, action) in enumerate(buttons.items()):
            canvas.button(column.row(n, 38), label, action, chosen=n == 0)

        hour, y = session.scene.hour, area.bottom - 90
        canvas.text(
            column.x,
            y,
            f"Time of day   {int(hour):02}:{int(hour % 1 * 60):02}",
            theme.SMALL,
            theme.FAINT,
        )
        track = Rect(column.x + 6, y + 14, column.width - 12, 26)
        canvas.slider(
            track,
            "Time of day",
            hour / 24,
            lambda share: setattr(session.scene, "hour", share * 23.99),
        )
        clock = "Time runs" if session.time_runs else "Time stands still"
        canvas.button(
            Rect(column.x, area.bottom - 32, column.width, 32),
            clock,
            lambda: setattr(session, "time_runs", not session.time_runs),
        )

        well = Rect(area.x + 220, area.y, area.width - 220, area.height)
        canvas.panel(well, theme.WELL, 8)
        for rect, lines in zip(
            well.inset(14).columns(2),
            (controls_list.EVERYTHING[:15], controls_list.EVERYTHING[15:]),
            strict=True,
        ):
            controls_list.draw_controls(canvas, rect._replace(y=rect.y + 18), lines, game.cap)
