"""The stamps, as pictures."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from engine.core.voxel import Array
from game.rendering.textures import fill_texture, new_texture
from game.tools import clips
from game.tools.stamps import stamp_files
from game.ui import theme
from game.ui.canvas import Canvas, Rect, Target
from game.ui.layout import Row
from game.ui.stamp_pictures import picture_of
from game.ui.tools_screen import ToolsPage

_COLUMNS, _HEIGHT, _NAME_HEIGHT = 8, 104, 22


class StampsScreen(ToolsPage):
    """Pictures are made on another thread, and only for the stamps that are in view."""

    title = "Stamps"
    grows = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._stamps = stamp_files()
        self._textures: dict[Path, Any] = {}  # None until its picture is made, or if it has none

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        firsts = range(0, len(self._stamps), _COLUMNS)
        return [
            Row(_HEIGHT, partial(self._draw_shelf, canvas, self._stamps[n : n + _COLUMNS]))
            for n in firsts
        ]

    def _draw_shelf(self, canvas: Canvas, paths: Sequence[Path], area: Rect) -> None:
        for rect, path in zip(area.columns(_COLUMNS), paths, strict=False):
            node = canvas.panel(rect, theme.BUTTON)
            x, side = rect.middle[0], _HEIGHT - _NAME_HEIGHT
            if path not in self._textures:
                self._textures[path] = None
                self.toolbox.context.editor.run_aside(
                    partial(picture_of, path), partial(self._take, path)
                )
            elif texture := self._textures[path]:
                canvas.panel(Rect(x - side / 2, rect.y + 3, side, side), theme.UNTINTED, 0, texture)
            canvas.text(
                x, rect.bottom - 11, path.stem, theme.SMALL, align="center", fit=rect.width - 6
            )
            take = self.closing(partial(clips.take_stamp, self.toolbox, path))
            canvas.targets.append(Target(path.stem, rect, node, take))

    def _take(self, path: Path, picture: Array | None) -> None:
        if picture is not None:
            texture = self._textures[path] = new_texture(smooth=True)
            fill_texture(texture, picture[::-1]).minfilter = texture.FT_linear_mipmap_linear
            self.menus.redraw()
