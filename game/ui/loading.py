"""The loading screen."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from engine.core.progress import Progress
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.surface import Surface

_REDRAW_S = 0.2


def draw_loading(canvas: Canvas, progress: tuple[str, float]) -> None:
    x, y = canvas.whole.middle
    canvas.panel(canvas.whole, theme.BACKDROP, 0)
    canvas.text(x, y - 50, "Smidgen", theme.TITLE, align="center")
    canvas.bar(Rect(x - 160, y + 6, 320, 7), progress[1])
    canvas.text(x, y + 38, progress[0], color=theme.FAINT, align="center")


@contextmanager
def upgrade_screen(app: Any, surface: Surface) -> Iterator[Progress]:
    """An upgrade holds up the main thread, so the function that this yields draws frames itself."""
    canvas, redraw_at = Canvas(surface), 0.0
    canvas.root.reparent_to(surface.root, sort=2)  # over the menus and the notices

    def show(share: float) -> None:
        nonlocal redraw_at
        if time.monotonic() >= redraw_at:
            surface.resize(*app.win.size)
            canvas.clear()
            draw_loading(canvas, ("Upgrading this world, just this once", share))
            for _ in range(2):  # a frame reaches the screen as the next one starts
                app.graphicsEngine.render_frame()
            redraw_at = time.monotonic() + _REDRAW_S

    try:
        yield show
    finally:
        canvas.clear()
        canvas.root.remove_node()
