"""Panels, text and widgets. A canvas is cleared and drawn again whenever what it shows changes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from panda3d.core import CardMaker, NodePath, ScissorAttrib, TextNode

from game.rendering.shaders import load_shader
from game.text import printable
from game.ui import theme
from game.ui.surface import Surface
from game.ui.theme import Color

_ALIGNS = {"left": TextNode.A_left, "center": TextNode.A_center, "right": TextNode.A_right}


class Rect(NamedTuple):
    x: float
    y: float  # down from the top
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def middle(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def inset(self, by: float) -> "Rect":
        return Rect(self.x + by, self.y + by, self.width - 2 * by, self.height - 2 * by)

    def right_end(self, width: float) -> "Rect":
        return self._replace(x=self.right - width, width=width)

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.right and self.y <= y < self.bottom

    def columns(self, count: int, gap: float = 6) -> list["Rect"]:
        width = (self.width - gap * (count - 1)) / count
        return [self._replace(x=self.x + n * (width + gap), width=width) for n in range(count)]

    def row(self, n: int, height: float = theme.ROW, gap: float = 6) -> "Rect":
        return self._replace(y=self.y + n * (height + gap), height=height)


@dataclass(frozen=True)
class Target:
    """A rectangle that can be clicked or dragged. Its `node` lights up under the pointer."""

    name: str
    rect: Rect
    node: Any
    on_click: Callable[[], object] | None = None
    on_drag: Callable[[float, float], object] | None = None  # given x and y, from 0 to 1


@cache
def _unit_card() -> Any:
    card = CardMaker("card")
    card.set_frame((0, -1, 0), (1, -1, 0), (1, 0, 0), (0, 0, 0))
    card.set_uv_range((0, 0), (1, 1))
    card.set_color(1, 1, 1, 1)
    return NodePath(card.generate())


class Canvas:
    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.root = surface.root.attach_new_node("canvas")
        self.targets: list[Target] = []
        # Each list that scrolls: its place, and a function that moves it by some rows.
        self.scrolling: list[tuple[Rect, Callable[[int], None]]] = []

    @property
    def whole(self) -> Rect:
        return Rect(0, 0, *self.surface.size)

    def centred(self, width: float, height: float) -> Rect:
        x, y = self.whole.middle
        return Rect(x - width / 2, y - height / 2, width, height)

    def clear(self) -> None:
        self.root.node().remove_all_children()
        self.targets, self.scrolling = [], []

    def clipped(self, rect: Rect) -> Any:
        """A new node, whose children show only inside a rectangle."""
        node, (width, height) = self.root.attach_new_node("clipped"), self.surface.size
        sides = rect.x / width, rect.right / width, 1 - rect.bottom / height, 1 - rect.y / height
        node.set_attrib(ScissorAttrib.make(*(min(max(side, 0), 1) for side in sides)))
        return node

    def panel(self, rect: Rect, color: Color, radius: float = 6, texture: Any = None) -> Any:
        scale, node = self.surface.scale, _unit_card().copy_to(self.root)
        x, y = round(rect.x * scale), round(rect.y * scale)
        width = max(round(rect.right * scale) - x, 1)
        height = max(round(rect.bottom * scale) - y, 1)
        node.set_pos_hpr_scale((x, -y, 0), (0, 0, 0), (width, height, 1))
        node.set_color_scale(*color)
        if texture:
            node.set_texture(texture)
        else:
            node.set_shader(load_shader("panel"))
            corner = max(min(radius * scale, width / 2, height / 2), 0.5)
            node.set_shader_input("rounding", width, height, corner, 0)
        return node

    def width_of(self, words: str, size: float = theme.BODY) -> float:
        text, pixels = self._text_node(words, size)
        return text.calc_width(text.text) * pixels / self.surface.scale

    def shortened(self, words: str, fit: float, size: float = theme.BODY) -> str:
        """Text that is no wider than `fit`, ending in an ellipsis if it had to be cut."""
        while len(words) > 1 and (width := self.width_of(words, size)) > fit:
            words = words[: min(len(words) - 2, int(len(words) * fit / width))] + "…"
        return words

    def text(
        self,
        x: float,
        y: float,
        words: str,
        size: float = theme.BODY,
        color: Color = theme.INK,
        align: str = "left",
        fit: float = 0,
        wrap: float = 0,
        pitch: float = 0,
    ) -> None:
        """Plain text whose first line is centred on y.

        It is cut short to `fit` a width, or broken into lines to `wrap` at one. `pitch` is the
        distance between lines.
        """
        if not words:
            return  # Panda3D leaves the width of an empty text undefined
        words = self.shortened(words, fit, size) if fit else words
        (text, pixels), scale = self._text_node(words, size), self.surface.scale
        text.text_color, text.align = color, _ALIGNS[align]
        if wrap:
            text.wordwrap = wrap * scale / pixels
        usual_pitch = text.font.line_height
        text.font.line_height = round(pitch * scale) / pixels or usual_pitch
        node = self.root.attach_new_node(text.generate())
        text.font.line_height = usual_pitch
        # Panda3D's glyphs are half a texel off their quads, which would blur them on whole pixels.
        left = round(x * scale) + 0.5 + (text.get_width() * pixels / 2 % 1) * (align == "center")
        baseline = round(y * scale + 0.36 * pixels) - 0.5
        node.set_pos_hpr_scale((left, -baseline, 0), (0, 0, 0), (pixels,) * 3)

    def height_of(self, words: str, wrap: float, size: float = theme.BODY) -> float:
        text, pixels = self._text_node(words, size)
        text.wordwrap = wrap * self.surface.scale / pixels
        return text.get_num_rows() * text.font.line_height * pixels / self.surface.scale

    def pill(
        self,
        x: float,
        y: float,
        words: str,
        size: float = theme.BODY,
        color: Color = theme.INK,
        margin: float = 0,
    ) -> float:
        """Centred text on a backing that keeps it readable over the world. Returns its height.

        It wraps so as to leave `margin` free at each side, if `x` is the middle of the window.
        """
        room = min(self.whole.width * 0.7, self.whole.width - 2 * margin - 20)
        width = min(self.width_of(words, size) + 1, room)
        height = self.height_of(words, width, size) + 8
        self.panel(Rect(x - width / 2 - 10, y, width + 20, height), theme.GLASS, 8)
        self.text(x, y + 4 + 0.68 * size, words, size, color, "center", wrap=width)
        return height

    def bar(self, rect: Rect, share: float) -> None:
        self.panel(rect, theme.BUTTON, rect.height / 2)
        filled = rect._replace(width=max(rect.height, rect.width * share))
        self.panel(filled, theme.ACCENT, rect.height / 2)

    def button(
        self,
        rect: Rect,
        label: str,
        on_click: Callable[[], object],
        chosen: bool = False,
        color: Color = theme.BUTTON,
    ) -> None:
        node = self.panel(rect, theme.ACCENT if chosen else color)
        ink = theme.DARK_INK if chosen else theme.INK
        self.text(*rect.middle, label, color=ink, align="center", fit=rect.width - 10)
        self.targets.append(Target(label, rect, node, on_click))

    def slider(
        self, rect: Rect, name: str, share: float, on_change: Callable[[float], object]
    ) -> None:
        _, y = rect.middle
        self.bar(Rect(rect.x, y - 3, rect.width, 6), share)
        knob = self.panel(Rect(rect.x + rect.width * share - 8, y - 8, 16, 16), theme.INK, 8)
        self.targets.append(Target(name, rect, knob, on_drag=lambda across, _: on_change(across)))

    def _text_node(self, words: str, size: float) -> tuple[Any, int]:
        """Not Ursina's Text, which would read `<red>` in a player's words as markup."""
        text, pixels = TextNode("text"), max(round(size * self.surface.scale), 6)
        text.font = self.surface.font(pixels)
        text.text = "\n".join(map(printable, words.split("\n")))
        return text, pixels
