"""Small screens that ask one thing."""

from collections.abc import Callable, Mapping

from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.screen import Field, Menus, Screen


class Prompt(Screen):
    """Asks for a line of text. It stays open, with the reason, if `accept` raises."""

    size = (500, 164)

    def __init__(
        self, menus: Menus, title: str, field: Field, accept: Callable[[str], object]
    ) -> None:
        super().__init__(menus)
        self.title, self.fields, self._accept = title, [field], accept

    def draw(self, canvas: Canvas, area: Rect) -> None:
        self.field(canvas, area.row(0, 36), self.fields[0])
        canvas.button(area.row(1, 32, 14).columns(3)[2], "OK", self.submit, chosen=True)

    def submit(self) -> None:
        self._accept(self.fields[0].text.strip())
        if self.menus.stack[-1:] == [self]:
            self.menus.back()


class Question(Screen):
    """Offers a few answers. The last is the destructive one, and is drawn in red."""

    size = (560, 220)

    def __init__(
        self, menus: Menus, title: str, words: str, answers: Mapping[str, Callable[[], object]]
    ) -> None:
        super().__init__(menus)
        self.title, self._words, self._answers = title, words, answers

    def draw(self, canvas: Canvas, area: Rect) -> None:
        canvas.text(area.x, area.y + 8, self._words, wrap=area.width)
        row = Rect(area.x, area.bottom - theme.ROW, area.width, theme.ROW)
        places = row.columns(len(self._answers))
        for rect, (label, answer) in zip(places, self._answers.items(), strict=True):
            color = theme.DANGER if rect is places[-1] else theme.BUTTON
            canvas.button(rect, label, answer, color=color)
