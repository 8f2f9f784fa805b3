"""Menus: a stack of screens, of which the top one is drawn and gets the keys and the pointer."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from engine.core.errors import Refusal, WorldError, describe_error
from game.errors import GameError
from game.input.keyboard import Event
from game.text import capitalized
from game.ui import theme
from game.ui.canvas import Canvas, Rect, Target
from game.ui.layout import Row, Scroller, height_of
from game.ui.surface import Surface

_SIDE, _TOP, _BOTTOM = 22, 62, 22  # between a panel's edges and its contents
_MARGIN = 40  # the least space above and below a panel


@dataclass(eq=False)
class Field:
    """A line of typed text."""

    placeholder: str
    text: str = ""
    longest: int = 60


class Screen:
    title = ""
    size = (620.0, 440.0)  # of its panel, which grows if `content_height` needs more
    stands_aside = False  # at the right edge, with no veil over the world

    def __init__(self, menus: "Menus") -> None:
        self.menus = menus
        self.fields: list[Field] = []
        self.focus = 0
        self.message = ""  # why the last thing tried was refused
        self.scroller = Scroller()

    def content_height(self, canvas: Canvas, width: float) -> float:
        """The height that `draw` needs to show everything. It gets less in a window too low."""
        return 0

    def draw(self, canvas: Canvas, area: Rect) -> None:
        raise NotImplementedError

    def panel(self, canvas: Canvas) -> Rect:
        width, least = self.size
        wanted = self.content_height(canvas, width - 2 * _SIDE) + _TOP + _BOTTOM
        panel = canvas.centred(width, max(least, min(wanted, canvas.whole.height - 2 * _MARGIN)))
        return panel._replace(x=canvas.whole.right - width - 12) if self.stands_aside else panel

    def update(self, pointer: tuple[float, float]) -> None:
        """Called in each frame while it is on top, after any `draw`."""

    def closed(self) -> None:
        """It has left the stack."""

    def released(self, event: Event) -> None:
        """A key or a button came up."""

    def submit(self) -> None:
        """Enter was pressed."""

    def edited(self) -> None:
        """The text of a field was changed."""

    def key(self, event: Event) -> bool:
        """Offered each press before the menus handle it. Returns whether it was used."""
        return False

    def field(self, canvas: Canvas, rect: Rect, field: Field) -> None:
        focused = field is self.fields[self.focus]
        node = canvas.panel(rect, theme.ACCENT if focused else theme.BUTTON)
        canvas.panel(rect.inset(1.5), theme.WELL, 5)
        shown, (_, y) = field.text, rect.middle
        while canvas.width_of(shown) > rect.width - 24:
            shown = shown[1:]
        ink = theme.INK if shown else theme.FAINT
        canvas.text(rect.x + 10, y, shown or field.placeholder, color=ink, fit=rect.width - 20)
        if focused:
            caret = Rect(rect.x + 9 + canvas.width_of(shown) + 2 * bool(shown), y - 9, 1.5, 18)
            canvas.panel(caret, theme.ACCENT, 0)
        focus = partial(setattr, self, "focus", self.fields.index(field))
        canvas.targets.append(Target(field.placeholder, rect, node, focus))


class ListScreen(Screen):
    """A screen that is one list of rows. It grows to hold them, and then scrolls."""

    grows = True  # or else it keeps its `size`, and only scrolls

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        raise NotImplementedError

    def content_height(self, canvas: Canvas, width: float) -> float:
        return height_of(self.rows(canvas, width)) if self.grows else 0

    def draw(self, canvas: Canvas, area: Rect) -> None:
        self.scroller.draw(canvas, area, self.rows(canvas, area.width))


class Menus:
    def __init__(self, surface: Surface) -> None:
        self.stack: list[Screen] = []
        self.surface, self.canvas = surface, Canvas(surface)
        self.frame = Rect(0, 0, 0, 0)  # the panel of the screen that was drawn last
        self._dirty = False
        self._hovered: Target | None = None
        self._hovered_color = (1, 1, 1, 1)
        self._dragged: Target | None = None
        self._dragged_to: tuple[float, float] | None = None

    @property
    def dragging(self) -> bool:
        return bool(self._dragged and self.stack)

    def end_drag(self) -> None:
        self._dragged = None

    def open(self, screen: Screen) -> None:
        self.stack.append(screen)
        self.end_drag()
        self.redraw()

    def back(self) -> None:
        self.stack.pop().closed()
        self.redraw()

    def close(self) -> None:
        while self.stack:
            self.stack.pop().closed()
        self.redraw()

    def redraw(self) -> None:
        self._dirty = True

    def handle(self, event: Event) -> None:
        screen = self.stack[-1]
        if event.kind == "up":
            self._dragged = None if event.key == "mouse1" else self._dragged
            self._attempt(lambda: screen.released(event))
        elif event.kind == "text":
            if screen.fields and len((field := screen.fields[screen.focus]).text) < field.longest:
                field.text += event.key
                screen.message = ""
                self._attempt(screen.edited)
        else:
            screen.message = ""
            self._attempt(lambda: self._press(screen, event))

    def update(self, pointer: tuple[float, float]) -> None:
        if self._dragged and self.stack and pointer != self._dragged_to:
            self._drag(self._dragged, pointer)
        self._draw_if_changed()
        if self.stack:
            self.stack[-1].update(pointer)
        target = self._target_at(pointer)
        if target is not self._hovered:
            if self._hovered:
                self._hovered.node.set_color_scale(self._hovered_color)
            if target:
                self._hovered_color = color = tuple(target.node.get_color_scale())
                target.node.set_color_scale(*(min(c + 0.09, 1) for c in color[:3]), color[3])
            self._hovered = target

    def _press(self, screen: Screen, event: Event) -> None:
        key = event.key
        if screen.key(event):
            return
        if key == "mouse1":
            self._draw_if_changed()
            if (target := self._target_at(event.at)) and target.on_click:
                target.on_click()
            elif target:
                self._dragged = target
                self._drag(target, event.at)
        elif key in ("wheel_up", "wheel_down"):
            self._scroll(event.at, 1 if key == "wheel_down" else -1)
        elif key == "escape":
            self.back()
        elif key == "enter":
            screen.submit()
        elif key == "tab" and screen.fields:
            screen.focus = (screen.focus + 1) % len(screen.fields)
        elif key == "backspace" and screen.fields:
            field = screen.fields[screen.focus]
            field.text = "" if event.kind == "shortcut" else field.text[:-1]
            screen.edited()

    def _scroll(self, pointer: tuple[float, float], rows: int) -> None:
        """Scroll the list under the pointer, or else the first that can scroll."""
        self._draw_if_changed()
        x, y = (value / self.surface.scale for value in pointer)
        if lists := self.canvas.scrolling:
            next((scroll for area, scroll in lists if area.holds(x, y)), lists[0][1])(rows)

    def _drag(self, target: Target, pointer: tuple[float, float]) -> None:
        rect, scale, self._dragged_to = target.rect, self.surface.scale, pointer
        across = (pointer[0] / scale - rect.x) / rect.width
        down = (pointer[1] / scale - rect.y) / rect.height
        if on_drag := target.on_drag:
            self._attempt(lambda: on_drag(min(max(across, 0), 1), min(max(down, 0), 1)))

    def _attempt(self, action: Callable[[], object]) -> None:
        """Run what the player asked for. If it is refused, show why under the top screen."""
        try:
            action()
        except (GameError, WorldError, Refusal, OSError) as error:
            if not self.stack:
                raise
            self.stack[-1].message = capitalized(describe_error(error))
        self.redraw()

    def _target_at(self, pointer: tuple[float, float]) -> Target | None:
        x, y = (value / self.surface.scale for value in pointer)
        return next((t for t in reversed(self.canvas.targets) if t.rect.holds(x, y)), None)

    def _draw_if_changed(self) -> None:
        if self._dirty:
            self._dirty, self._hovered = False, None
            self.canvas.clear()
            if self.stack:
                self._draw(self.stack[-1], self.canvas)

    def _draw(self, screen: Screen, canvas: Canvas) -> None:
        self.frame = frame = screen.panel(canvas)
        fills_window = frame == canvas.whole
        if fills_window:
            canvas.panel(frame, theme.BACKDROP, 0)
        else:
            if not screen.stands_aside:
                canvas.panel(canvas.whole, theme.VEIL, 0)
            canvas.panel(frame, theme.PANEL, 12)
        width, height = frame.width - 2 * _SIDE, frame.height - _TOP - _BOTTOM
        area = Rect(frame.x + _SIDE, frame.y + _TOP, width, height)
        canvas.text(area.x, frame.y + 32, screen.title, theme.HEADING, fit=frame.width - 120)
        canvas.button(Rect(frame.right - 72, frame.y + 18, 50, 26), "Esc", self.back)
        screen.draw(canvas, area)
        if screen.message:  # beside the title, or else under the panel
            y = 18 if fills_window else min(frame.bottom + 6, canvas.whole.bottom - 52)
            canvas.pill(frame.middle[0], y, screen.message, color=theme.ALARM)
