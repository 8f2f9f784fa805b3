"""Every tool, mode, modifier and stamp, for those who would rather click than learn keys."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from game.input.keyboard import Event, Keyboard
from game.input.keys import WHEEL
from game.tools import clips, modifiers
from game.tools.blast import BlastTool
from game.tools.context import MODES, SNAPS
from game.tools.registry import Group, tools_in
from game.tools.select import SelectTool
from game.tools.sizes import describe
from game.tools.stamps import stamp_files
from game.tools.tool import Tool
from game.tools.toolbox import Toolbox
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.layout import Choice, Row, Scroller, button_rows, height_of
from game.ui.screen import Menus, Screen

_SECTIONS_WIDTH, _HEADING_HEIGHT, _BUTTON_HEIGHT = 570, 24, 34


class ToolsScreen(Screen):
    title = "Tools"
    size = (820, 430)

    def __init__(self, menus: Menus, toolbox: Toolbox, keyboard: Keyboard) -> None:
        super().__init__(menus)
        self._toolbox, self._keyboard, self._stamps = toolbox, keyboard, stamp_files()
        self._stamps_scroller = Scroller()

    def key(self, event: Event) -> bool:
        """The key that opens it closes it, unless the menus need that."""
        closes = "tools" in self._keyboard.actions_of(event) and event.key not in ("mouse1", *WHEEL)
        if closes:
            self.menus.close()
        return closes

    def content_height(self, canvas: Canvas, width: float) -> float:
        return height_of(self._rows(canvas))

    def draw(self, canvas: Canvas, area: Rect) -> None:
        self.scroller.draw(canvas, area._replace(width=_SECTIONS_WIDTH), self._rows(canvas))
        right = area.right_end(180)
        _draw_heading(canvas, "Stamps", right)
        shelf = right._replace(y=right.y + _HEADING_HEIGHT, height=right.height - _HEADING_HEIGHT)
        stamps = [
            Row(_BUTTON_HEIGHT, partial(self._draw_stamp, canvas, path)) for path in self._stamps
        ]
        self._stamps_scroller.draw(canvas, shelf, stamps)

    def _sections(self) -> dict[str, list[Choice]]:
        """The buttons under each heading."""
        tool, context, cap = self._toolbox.tool, self._toolbox.context, self._keyboard.cap
        brushes = self._tools((*tools_in(Group.BRUSH), SelectTool))
        shapes = self._tools(tools_in(Group.SHAPE))
        elements = self._tools((*tools_in(Group.ELEMENT), BlastTool))
        others = self._tools(k for k in tools_in(Group.OTHER) if k not in (SelectTool, BlastTool))
        modes = [
            Choice(mode.title(), partial(setattr, context, "mode", mode), context.mode == mode)
            for mode in MODES
        ]
        snaps = [
            Choice(describe(snap), partial(setattr, context, "snap", snap), context.snap == snap)
            for snap in SNAPS
        ]
        toggles = [
            Choice(label, partial(toggle, tool), state is not None)
            for label, toggle, state in (
                (f"Plane lock ({cap('plane_lock')})", modifiers.toggle_plane, context.plane),
                (f"Mirror ({cap('mirror')})", modifiers.toggle_symmetry, context.symmetry),
                (f"Mask ({cap('mask')})", modifiers.toggle_mask, context.mask),
            )
        ]
        return {
            f"Brushes ({cap('brush')}), and selecting ({cap('select')})": brushes,
            f"Shapes to drag out ({cap('shape')})": shapes,
            f"Water and fire ({cap('elements')}), and blasting ({cap('blast')})": elements,
            "Other tools": others,
            f"What {cap('place')} does ({cap('mode')}); {cap('dig')} digs": modes,
            f"Snapping ({cap('snap')})": snaps,
            "Aids, set by what you are pointing at": toggles,
        }

    def _tools(self, kinds: Iterable[type[Tool]]) -> list[Choice]:
        toolbox = self._toolbox
        return [
            Choice(
                kind.name, self._closing(partial(toolbox.take, kind)), type(toolbox.tool) is kind
            )
            for kind in kinds
        ]

    def _rows(self, canvas: Canvas) -> list[Row]:
        rows = []
        for heading, choices in self._sections().items():
            if buttons := button_rows(canvas, choices, _SECTIONS_WIDTH, _BUTTON_HEIGHT):
                buttons[0] = _under_heading(canvas, heading, buttons[0])
                buttons[-1] = buttons[-1]._replace(gap=12)
                rows += buttons
        return rows

    def _draw_stamp(self, canvas: Canvas, path: Path, rect: Rect) -> None:
        canvas.button(
            rect, path.stem, self._closing(partial(clips.take_stamp, self._toolbox, path))
        )

    def _closing(self, action: Callable[[], None]) -> Callable[[], None]:
        def act() -> None:
            action()
            self.menus.close()

        return act


def _draw_heading(canvas: Canvas, heading: str, rect: Rect) -> None:
    canvas.text(rect.x, rect.y + 10, heading, theme.SMALL, theme.FAINT)


def _under_heading(canvas: Canvas, heading: str, row: Row) -> Row:
    """One row for both, so that scrolling never parts a heading from its buttons."""

    def draw(rect: Rect) -> None:
        _draw_heading(canvas, heading, rect)
        row.draw(rect._replace(y=rect.y + _HEADING_HEIGHT, height=row.height))

    return Row(_HEADING_HEIGHT + row.height, draw)
