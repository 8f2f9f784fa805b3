"""The recent undo steps by name. A click goes back or on to one."""

from functools import partial

from engine.state.change import Label
from game.ui import theme
from game.ui.canvas import Canvas, Rect, Target
from game.ui.layout import Row
from game.ui.tools_screen import ToolsPage

_START = Label("Before all of these")


class StepsScreen(ToolsPage):
    title = "Steps"
    _steps: list[tuple[int, Label]] | None = None  # see `History.recent`

    def content_height(self, canvas: Canvas, width: float) -> float:
        return 0

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        if self._steps is None:
            self._steps, editor = [], self.toolbox.context.editor
            editor.run(editor.state.history.recent, self._take)
        if not self._steps:
            return [Row(30, lambda rect: canvas.text(rect.x, rect.y, "Nothing has been done yet"))]
        steps = [*self._steps, (self._steps[-1][0] - 1, _START)]
        return [Row(28, partial(self._draw_step, canvas, *step), 3) for step in steps]

    def _take(self, steps: list[tuple[int, Label]]) -> None:
        self._steps = steps
        self.scroller.show(
            next((n for n, (redos, _) in enumerate(steps) if redos <= 0), len(steps)) - 6
        )
        self.menus.redraw()

    def _draw_step(self, canvas: Canvas, redos: int, label: Label, rect: Rect) -> None:
        node = canvas.panel(
            rect, theme.WELL if redos > 0 else theme.BUTTON if redos else theme.ACCENT
        )
        ink, (_, y) = (
            theme.FAINT if redos > 0 else theme.INK if redos else theme.DARK_INK,
            rect.middle,
        )
        canvas.text(rect.x + 12, y, label.name, color=ink, fit=200)
        canvas.text(rect.x + 220, y, label.detail, theme.SMALL, ink, fit=rect.width - 340)
        state = "undone" if redos > 0 else "" if redos else "you are here"
        canvas.text(rect.right - 12, y, state, theme.SMALL, ink, "right")
        canvas.targets.append(
            Target(
                label.name, rect, node, self.closing(partial(self.toolbox.move_in_history, redos))
            )
        )
