"""Bookmarked places, and teleporting to them."""

from dataclasses import replace
from functools import partial

from engine.core.coords import to_metres
from engine.core.errors import Refusal
from game.session.session import Session
from game.settings.player_state import MOST_BOOKMARKS, Pose
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.screen import Field, Menus, Screen


class BookmarksScreen(Screen):
    title = "Places"

    def __init__(self, menus: Menus, session: Session) -> None:
        super().__init__(menus)
        self._session = session
        self.fields = [Field("A name for where you are now")]

    def submit(self) -> None:
        bookmarks, field = self._session.bookmarks, self.fields[0]
        if len(bookmarks) >= MOST_BOOKMARKS:
            raise Refusal(f"a world keeps at most {MOST_BOOKMARKS} places")
        name = field.text.strip() or f"Place {len(bookmarks) + 1}"
        bookmarks.insert(0, replace(self._session.player.pose, name=name))
        field.text = ""

    def draw(self, canvas: Canvas, area: Rect) -> None:
        top = area.row(0)
        self.field(canvas, top._replace(width=top.width - 126), self.fields[0])
        canvas.button(top.right_end(120), "Bookmark", self.submit, chosen=True)
        shelf = Rect(area.x, area.y + 48, area.width, 8 * 38)
        if not self._session.bookmarks:
            words = "Bookmark a place to come back to it in an instant"
            canvas.text(*shelf.middle, words, color=theme.FAINT, align="center")
        for n, pose in enumerate(self.scroller.page(canvas, shelf, self._session.bookmarks, 8)):
            row = shelf.row(n)
            go, forget = row.right_end(166).columns(2)
            canvas.text(row.x, row.middle[1], pose.name, fit=220)
            position = "{:.0f}, {:.0f}, {:.0f} m".format(*to_metres(pose.feet))
            canvas.text(go.x - 12, row.middle[1], position, theme.SMALL, theme.FAINT, "right")
            canvas.button(go, "Go", partial(self._go, pose))
            canvas.button(forget, "Forget", partial(self._session.bookmarks.remove, pose))

    def _go(self, pose: Pose) -> None:
        self._session.travel.to_bookmark(pose)
        self.menus.close()
