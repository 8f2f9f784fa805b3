"""Every tool, mode, aid and stamp, for those who would rather click than learn keys."""

from collections.abc import Callable
from functools import partial

from game.tools import clips, modifiers
from game.tools.context import MODES, SNAPS
from game.tools.select import SelectTool
from game.tools.sizes import describe
from game.tools.stamps import stamp_files
from game.tools.tool import Tool
from game.tools.toolbox import BRUSHES, SHAPES, Toolbox
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.screen import Menus, Screen


class ToolsScreen(Screen):
    title = "Tools"
    size = (820, 430)

    def __init__(self, menus: Menus, toolbox: Toolbox, cap: Callable[[str], str]) -> None:
        super().__init__(menus)
        self._toolbox, self._cap, self._stamps = toolbox, cap, stamp_files()

    def key(self, key: str) -> bool:
        if key == "tab":
            self.menus.close()
        return key == "tab"

    def draw(self, canvas: Canvas, area: Rect) -> None:
        box, context, cap = self._toolbox, self._toolbox.context, self._cap
        left, right = area._replace(width=570), area.right_end(180)

        def section(n: int, heading: str, count: int) -> list[Rect]:
            rect = left.row(n, 58, 12)
            canvas.text(rect.x, rect.y + 10, heading, theme.SMALL, theme.FAINT)
            return Rect(rect.x, rect.y + 24, rect.width, theme.ROW + 2).columns(count)

        groups: dict[str, tuple[type[Tool], ...]] = {
            f"Brushes ({cap('brush')}), and selecting ({cap('select')})": (*BRUSHES, SelectTool),
            f"Shapes to drag out ({cap('shape')})": SHAPES,
        }
        for n, (heading, kinds) in enumerate(groups.items()):
            for rect, kind in zip(section(n, heading, len(kinds)), kinds, strict=True):
                take = self._closing(partial(box.take, kind))
                canvas.button(rect, kind.name, take, type(box.tool) is kind)
        modes = section(2, f"The right button ({cap('mode')}); the left one digs", len(MODES))
        for rect, mode in zip(modes, MODES, strict=True):
            choose = partial(setattr, context, "mode", mode)
            canvas.button(rect, mode.title(), choose, context.mode == mode)
        snaps = section(3, f"Snapping ({cap('snap')})", len(SNAPS))
        for rect, snap in zip(snaps, SNAPS, strict=True):
            choose = partial(setattr, context, "snap", snap)
            canvas.button(rect, describe(snap), choose, context.snap == snap)
        toggles = (
            (f"Plane lock ({cap('plane_lock')})", modifiers.toggle_plane, context.plane),
            (f"Mirror ({cap('mirror')})", modifiers.toggle_symmetry, context.symmetry),
            (f"Mask ({cap('mask')})", modifiers.toggle_mask, context.mask),
        )
        places = section(4, "Aids, set by what you are pointing at", len(toggles))
        for rect, (label, toggle, state) in zip(places, toggles, strict=True):
            canvas.button(rect, label, partial(toggle, box.tool), state is not None)

        canvas.text(right.x, right.y + 10, "Stamps", theme.SMALL, theme.FAINT)
        shelf = Rect(right.x, right.y + 24, right.width, 8 * 40 - 6)
        for n, path in enumerate(self.page(canvas, shelf, self._stamps, 8)):
            take = self._closing(partial(clips.take_stamp, box, path))
            canvas.button(shelf.row(n, 34), path.stem, take)

    def _closing(self, action: Callable[[], None]) -> Callable[[], None]:
        def act() -> None:
            action()
            self.menus.close()

        return act
