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
    grows = False
    _steps: list[tuple[int, Label]] | None = None  # see `History.recent`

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
        undone = sum(redos > 0 for redos, _ in steps)
        self.scroller.show(undone - 6)  # so that the current step is in view
        self.menus.redraw()

    def _draw_step(self, canvas: Canvas, redos: int, label: Label, rect: Rect) -> None:
        """`redos` is how many it takes to reach the step; negative for undos."""
        if redos > 0:
            color, ink, state = theme.WELL, theme.FAINT, "undone"
        elif redos == 0:
            color, ink, state = theme.ACCENT, theme.DARK_INK, "you are here"
        else:
            color, ink, state = theme.BUTTON, theme.INK, ""
        node, y = canvas.panel(rect, color), rect.middle[1]
        canvas.text(rect.x + 12, y, label.name, color=ink, fit=200)
        canvas.text(rect.x + 220, y, label.detail, theme.SMALL, ink, fit=rect.width - 340)
        canvas.text(rect.right - 12, y, state, theme.SMALL, ink, "right")
        go_there = self.closing(partial(self.toolbox.move_in_history, redos))
        canvas.targets.append(Target(label.name, rect, node, go_there))
