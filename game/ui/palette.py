"""The palette: every block with its picture, a search, and a picker for exact colors."""

import colorsys
from functools import cache, partial
from typing import Any

import numpy as np

from engine.content.palette import COLOR_NAME
from engine.content.table import CUSTOM_MATERIALS, block_table
from engine.core.errors import Refusal
from game.input.keyboard import Keyboard
from game.rendering.textures import fill_texture, new_texture
from game.tools.context import ToolContext
from game.ui import theme
from game.ui.canvas import Canvas, Rect, Target
from game.ui.hotbar import draw_slots
from game.ui.icons import material_icon, material_label
from game.ui.screen import Field, Menus, Screen

_COLUMNS, _ROWS = 8, 4


def _picture(hsv: list[list[tuple[float, float, float]]]) -> Any:
    rgb = np.array([[colorsys.hsv_to_rgb(*color) for color in row] for row in hsv])
    return fill_texture(new_texture(smooth=True), (255 * rgb).round().astype(np.uint8))


def _hsv_of(digits: str) -> tuple[float, float, float]:
    return colorsys.rgb_to_hsv(*(channel / 255 for channel in bytes.fromhex(digits)))


@cache
def _hues() -> Any:
    return _picture([[(n / 63, 1, 1) for n in range(64)]])


class PaletteScreen(Screen):
    title = "Materials"
    size = (860, 500)

    def __init__(self, menus: Menus, context: ToolContext, keyboard: Keyboard) -> None:
        super().__init__(menus)
        self._context, self._keyboard = context, keyboard
        self.fields = [Field("Search, or type a color like #e07a30", longest=30)]
        color = COLOR_NAME.fullmatch(context.material)
        self._hsv = _hsv_of(color[1] if color else "e07a30")
        self._finish = (color and color[2]) or "matte"

    @property
    def _typed(self) -> str:
        return self.fields[0].text.strip().lower()

    def edited(self) -> None:
        """A typed color is taken as soon as it is whole, as one from the picker is."""
        if color := COLOR_NAME.fullmatch(self._typed):
            self._hsv, self._finish = _hsv_of(color[1]), color[2] or self._finish
            self._choose(self._in_finish(self._code()))

    def matches(self) -> list[str]:
        wanted = self._typed
        if COLOR_NAME.fullmatch(wanted):
            return [self._in_finish(wanted[:7])]
        names = [name for name, block in block_table().named.items() if block.drawn]
        found = [name for name in names if wanted in material_label(name)]
        return sorted(found, key=lambda name: material_label(name) != wanted)

    def submit(self) -> None:
        if self._typed:
            if not self.matches():
                raise Refusal("no material has that name, and it is not a color like #e07a30")
            self._choose(self.matches()[0])
        self.menus.close()

    def draw(self, canvas: Canvas, area: Rect) -> None:
        left = area._replace(width=592)
        self.field(canvas, left.row(0), self.fields[0])
        grid = Rect(left.x, left.y + 42, left.width, _ROWS * 74)
        names = self.matches()
        lines = [names[n : n + _COLUMNS] for n in range(0, len(names), _COLUMNS)]
        for row, line in enumerate(self.scroller.page(canvas, grid, lines, _ROWS)):
            for rect, name in zip(grid.row(row, 70, 4).columns(_COLUMNS, 4), line, strict=False):
                node = canvas.panel(rect, theme.BUTTON)
                x, _ = rect.middle
                canvas.panel(
                    Rect(x - 22, rect.y + 5, 44, 44), theme.UNTINTED, 0, material_icon(name)
                )
                ink = theme.ACCENT if name == self._context.material else theme.INK
                label = material_label(name)
                canvas.text(x, rect.bottom - 11, label, 10.5, ink, "center", rect.width)
                canvas.targets.append(Target(name, rect, node, partial(self._choose, name)))
        x, y = left.middle[0], area.bottom - 48
        hint = "Choose a slot, then what goes in it"
        canvas.text(x, y - 16, hint, theme.SMALL, theme.FAINT, "center")
        hotbar = tuple(self._context.hotbar)
        slots = draw_slots(canvas, x, y, hotbar, self._context.slot, self._keyboard)
        for n, (rect, node) in enumerate(slots):
            choose = partial(setattr, self._context, "slot", n)
            canvas.targets.append(Target(f"slot {n + 1}", rect, node, choose))
        self._draw_picker(canvas, area.right_end(200))

    def _draw_picker(self, canvas: Canvas, area: Rect) -> None:
        hue, saturation, value = self._hsv
        square, strip = area._replace(height=190), Rect(area.x, area.y + 200, area.width, 22)
        shades = [[(hue, s / 15, v / 15) for s in range(16)] for v in range(16)]
        canvas.panel(square, theme.UNTINTED, 6, _picture(shades))
        canvas.panel(strip, theme.UNTINTED, 6, _hues())
        x, y = square.x + saturation * square.width, square.bottom - value * square.height
        spot = Rect(x - 6, y - 6, 12, 12)
        dot = canvas.panel(spot, theme.INK)
        canvas.panel(spot.inset(2), (*colorsys.hsv_to_rgb(*self._hsv), 1))
        tick = canvas.panel(Rect(strip.x + hue * strip.width - 2, strip.y - 2, 4, 26), theme.INK, 2)
        canvas.targets += [
            Target(
                "shade", square, dot, on_drag=lambda s, down: self._pick(self._hsv[0], s, 1 - down)
            ),
            Target("hue", strip, tick, on_drag=lambda h, _: self._pick(h, *self._hsv[1:])),
        ]
        for n, finish in enumerate(CUSTOM_MATERIALS):
            rect = area._replace(y=strip.bottom + 12).row(n)
            choose = partial(self._set_finish, finish)
            canvas.button(rect, finish.title(), choose, finish == self._finish)
        x, y = area.middle[0], area.bottom - 50
        canvas.text(x, y, self._code(), color=theme.FAINT, align="center")

    def _code(self) -> str:
        rgb = colorsys.hsv_to_rgb(*self._hsv)
        return "#" + bytes(round(255 * channel) for channel in rgb).hex()

    def _in_finish(self, code: str) -> str:
        return code if self._finish == "matte" else f"{code}:{self._finish}"

    def _pick(self, hue: float, saturation: float, value: float) -> None:
        self._hsv = hue, saturation, value
        if COLOR_NAME.fullmatch(self._typed):  # or Enter would go back to what was typed
            self.fields[0].text = self._code()
        self._choose(self._in_finish(self._code()))

    def _set_finish(self, finish: str) -> None:
        self._finish = finish
        self._pick(*self._hsv)

    def _choose(self, material: str) -> None:
        self._context.hotbar[self._context.slot] = material
