"""A list of folders and of the files in them that can be imported."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import platformdirs
from rich.filesize import decimal

from engine.core.errors import Refusal, describe_error
from engine.formats.registry import import_suffixes
from game.settings import home
from game.text import printable
from game.tools import clips
from game.tools.importer import ImportTool
from game.ui import theme
from game.ui.canvas import Canvas, Rect, Target
from game.ui.layout import Row
from game.ui.screen import Field
from game.ui.tools_screen import ToolsPage

_MOST_ENTRIES, _HEADER = 2000, 76


class _Entry(NamedTuple):
    path: Path
    size: int | None  # None for a folder


def _listing(folder: Path) -> list[_Entry] | str:
    """Files before folders; or why it cannot be read."""
    found, suffixes = [], tuple(import_suffixes())
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                with suppress(OSError):
                    wanted = entry.is_dir() or entry.name.lower().endswith(suffixes)
                    if wanted and not entry.name.startswith("."):
                        size = None if entry.is_dir() else entry.stat().st_size
                        found.append(_Entry(Path(entry), size))
    except OSError as error:
        return describe_error(error)
    return sorted(found, key=lambda each: (each.size is None, each.path.name.casefold()))


class ImportScreen(ToolsPage):
    title = "Import"
    grows = False

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.fields = [Field("Type to search this folder, or type a path and press Enter", "", 400)]
        self._tool = cast(ImportTool, self.toolbox.tools[ImportTool])
        self._places = {
            "Downloads": platformdirs.user_downloads_path(),
            "Desktop": platformdirs.user_desktop_path(),
            "Home": Path.home(),
            "Exports": home.home() / "exports",
        }
        self._entries: list[_Entry] | str = ""
        downloads = self._places["Downloads"]
        self._go(self._tool.folder or (downloads if downloads.is_dir() else Path.home()))

    def edited(self) -> None:
        self.scroller.show(0)

    def submit(self) -> None:
        text = self.fields[0].text.strip().strip('"')
        path = self._folder / home.expanded(text)
        if text and os.path.exists(path):  # noqa: PTH110, as Path.exists raises for long names
            self._choose(_Entry(path, None if path.is_dir() else 0))
        elif len(matches := self._matches()) == 1:
            self._choose(matches[0])
        elif not matches:
            raise Refusal("there is no such file or folder")

    def draw(self, canvas: Canvas, area: Rect) -> None:
        top = area.row(0, 30)
        buttons = {"Up": self._folder.parent, **self._places}
        for rect, (name, folder) in zip(
            top._replace(width=480).columns(5), buttons.items(), strict=True
        ):
            canvas.button(
                rect, name, partial(self._go, folder), name != "Up" and folder == self._folder
            )
        where = printable(str(self._folder))
        where = where if len(where) < 52 else f"…{where[-50:]}"
        canvas.text(
            top.x + 496, top.middle[1], where, theme.SMALL, theme.FAINT, fit=top.width - 496
        )
        self.field(canvas, area.row(1, 30), self.fields[0])
        super().draw(canvas, area._replace(y=area.y + _HEADER, height=area.height - _HEADER))

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        if matches := self._matches():
            return [Row(28, partial(self._draw_entry, canvas, each), 3) for each in matches]
        words = f"No folders here, and no files that end in {', '.join(import_suffixes())}"
        words = "Nothing here matches" if self.fields[0].text else words
        words = printable(self._entries) if isinstance(self._entries, str) else words
        return [Row(30, lambda rect: canvas.text(rect.x, rect.y + 14, words, wrap=rect.width))]

    def _matches(self) -> list[_Entry]:
        text = self.fields[0].text.strip().casefold()
        entries = () if isinstance(self._entries, str) else self._entries
        return [each for each in entries if text in each.path.name.casefold()][:_MOST_ENTRIES]

    def _go(self, folder: Path) -> None:
        def listed(entries: list[_Entry] | str) -> None:
            if self._folder == folder:
                self._entries = entries
                self.menus.redraw()

        self._folder = self._tool.folder = folder = Path(os.path.normpath(folder.absolute()))
        self._entries, self.fields[0].text = "Looking…", ""
        self.scroller.show(0)
        self.toolbox.context.editor.run_aside(partial(_listing, folder), listed)

    def _choose(self, entry: _Entry) -> None:
        if entry.size is None:
            self._go(entry.path)
        else:
            self._tool.folder = entry.path.parent
            clips.take_model(self.toolbox, entry.path)
            self.menus.close()

    def _draw_entry(self, canvas: Canvas, entry: _Entry, rect: Rect) -> None:
        node = canvas.panel(rect, theme.WELL if entry.size is None else theme.BUTTON)
        name, (_, y) = printable(entry.path.name), rect.middle
        canvas.text(rect.x + 12, y, name, fit=rect.width - 130)
        detail = "folder" if entry.size is None else decimal(entry.size)
        canvas.text(rect.right - 12, y, detail, theme.SMALL, theme.FAINT, "right")
        canvas.targets.append(Target(name, rect, node, partial(self._choose, entry)))
