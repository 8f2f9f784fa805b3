"""The row of materials, as the HUD and the palette both draw it."""

from typing import Any

from game.input.keyboard import Keyboard
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.icons import material_icon

SLOT = 46  # its width and height


def draw_slots(
    canvas: Canvas, x: float, y: float, hotbar: tuple[str, ...], slot: int, keyboard: Keyboard
) -> list[tuple[Rect, Any]]:
    """The hotbar, centred on x. Returns each slot's place and panel."""
    width, slots = len(hotbar) * (SLOT + 4) - 4, []
    for n, rect in enumerate(Rect(x - width / 2, y, width, SLOT).columns(len(hotbar), 4)):
        if n == slot:
            canvas.panel(rect.inset(-2), theme.ACCENT, 9)
        slots.append((rect, canvas.panel(rect, theme.BUTTON if n == slot else theme.GLASS, 7)))
        canvas.panel(rect.inset(5), theme.UNTINTED, 0, material_icon(hotbar[n]))
        if keyboard.bindings[action := f"slot_{n + 1}"]:
            canvas.text(rect.x + 4, rect.y + 9, keyboard.cap(action), 10, theme.FAINT, fit=SLOT - 6)
    return slots
