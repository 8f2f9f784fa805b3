"""Every tool, mode and modifier, for those who would rather click than learn keys."""

from collections.abc import Callable, Iterator
from functools import partial

from game.input.keyboard import Event, Keyboard
from game.input.keys import WHEEL
from game.tools import modifiers
from game.tools.context import MODES, SNAPS
from game.tools.registry import Group, tools_in
from game.tools.sizes import describe
from game.tools.toolbox import Toolbox
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.layout import Choice, Row, button_rows
from game.ui.screen import ListScreen, Menus

_PAGES = "Tools", "Stamps", "Import", "Steps"
_TYPING_KEYS = "space", "backspace", "enter"  # besides those that print a character
_HEADING_WIDTH, _COLUMNS, _BUTTON_HEIGHT = 130, 6, 27


class ToolsPage(ListScreen):
    """One of the screens that share a row of tabs. `open_page` is given the name of another."""

    size = (920, 548)

    def __init__(
        self, menus: Menus, toolbox: Toolbox, keyboard: Keyboard, open_page: Callable[[str], None]
    ) -> None:
        super().__init__(menus)
        self.toolbox, self.keyboard, self._open_page = toolbox, keyboard, open_page

    def key(self, event: Event) -> bool:
        """A key that opens a page also closes it, unless it is needed to click, scroll or type."""
        opens = {"tools", "steps", "import"} & set(self.keyboard.actions_of(event))
        types = event.kind == "down" and (len(event.key) == 1 or event.key in _TYPING_KEYS)
        needed = event.key in ("mouse1", *WHEEL) or (types and self.fields)
        closes = bool(opens) and not needed
        if closes:
            self.menus.close()
        return closes

    def draw(self, canvas: Canvas, area: Rect) -> None:
        tabs = Rect(area.middle[0] - 220, self.menus.frame.y + 16, 440, 30)
        for rect, page in zip(tabs.columns(len(_PAGES)), _PAGES, strict=True):
            canvas.button(rect, page, partial(self._open_page, page), page == self.title)
        super().draw(canvas, area)

    def closing(self, action: Callable[[], None]) -> Callable[[], None]:
        def act() -> None:
            action()
            self.menus.close()

        return act


class ToolsScreen(ToolsPage):
    title = "Tools"

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        rows = []
        for heading, action, choices in self._sections():
            cap = self.keyboard.cap(action) if action else ""
            buttons = button_rows(canvas, choices, width - _HEADING_WIDTH, _BUTTON_HEIGHT, _COLUMNS)
            for n, row in enumerate(buttons):
                words = (heading, cap) if n == 0 else ("", "")
                draw = partial(_draw_row, canvas, *words, row)
                rows.append(Row(row.height, draw, 9 if row is buttons[-1] else 3))
        return rows

    def _sections(self) -> Iterator[tuple[str, str, list[Choice]]]:
        """For each: its heading, the action that cycles through its buttons, and the buttons."""
        toolbox, cap = self.toolbox, self.keyboard.cap
        tool, context = toolbox.tool, toolbox.context
        for group in Group:
            tools = [
                Choice(kind.name, self.closing(partial(toolbox.take, kind)), type(tool) is kind)
                for kind in tools_in(group)
            ]
            if group is not Group.HIDDEN:
                yield group.heading, group.action, tools
        modes = [
            Choice(mode.title(), partial(setattr, context, "mode", mode), context.mode == mode)
            for mode in MODES
        ]
        yield cap("place"), "mode", modes
        snaps = [
            Choice(describe(snap), partial(setattr, context, "snap", snap), context.snap == snap)
            for snap in SNAPS
        ]
        on = context.snaps_to_builds
        to_builds = Choice("To builds", partial(setattr, context, "snaps_to_builds", not on), on)
        yield "Snapping", "snap", [*snaps, to_builds]
        at_the_aim = [
            Choice(label, partial(toggle, tool), state is not None)
            for label, toggle, state in (
                (f"Plane lock ({cap('plane_lock')})", modifiers.toggle_plane, context.plane),
                (f"Mirror ({cap('mirror')})", modifiers.toggle_symmetry, context.symmetry),
                (f"Mask ({cap('mask')})", modifiers.toggle_mask, context.mask),
            )
        ]
        yield "At your aim", "", at_the_aim


def _draw_row(canvas: Canvas, heading: str, cap: str, buttons: Row, rect: Rect) -> None:
    _, y = rect.middle
    canvas.text(rect.x, y, heading, theme.SMALL, fit=_HEADING_WIDTH - 50)
    canvas.text(rect.x + _HEADING_WIDTH - 10, y, cap, theme.SMALL, theme.ACCENT, "right", fit=56)
    buttons.draw(rect.right_end(rect.width - _HEADING_WIDTH))
