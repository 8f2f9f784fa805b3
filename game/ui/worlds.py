"""The list of worlds: open, create, rename and delete."""

import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Protocol

from engine.core.files import delete_folder, move
from engine.physics.simulation import SWITCH
from engine.storage.folder import create_folder, last_saved, lock_folder
from engine.terrain.registry import GENERATORS, new_terrain
from game.errors import GameError
from game.settings import home
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.dialogs import Prompt, Question
from game.ui.layout import Choice, Row, button_rows, height_of
from game.ui.screen import Field, Menus, Screen

_FIELDS_HEIGHT, _BUTTON_HEIGHT = 84, 52  # above and below the terrains, with their gaps


class Host(Protocol):
    """What these screens need of the game."""

    def is_playing(self, folder: Path) -> bool: ...

    def switch_to(self, folder: Path) -> None: ...

    def reopen_after(self, move: Callable[[], Path]) -> None: ...


def _free_folder(name: str, renaming: Path | None = None) -> Path:
    if renaming and home.namesake(home.home(), home.checked_name(name)) == renaming:
        return renaming.with_name(home.checked_name(name))  # only its letter case changes
    folder = home.locate(home.checked_name(name))
    if folder.exists():
        raise GameError(f"there is already a world named {name!r}")
    return folder


class WorldsScreen(Screen):
    title = "Worlds"
    size = (700, 440)

    def __init__(self, menus: Menus, host: Host) -> None:
        super().__init__(menus)
        self._host = host

    def draw(self, canvas: Canvas, area: Rect) -> None:
        new = NewWorldScreen(self.menus, self._host)
        top = area.row(0)._replace(width=160)
        canvas.button(top, "New world", partial(self.menus.open, new), chosen=True)
        shelf = Rect(area.x, area.y + 48, area.width, 8 * 38)
        for n, folder in enumerate(self.scroller.page(canvas, shelf, home.worlds(), 8)):
            row, playing = shelf.row(n), self._host.is_playing(folder)
            (play, rename, delete), (_, y) = row.right_end(252).columns(3), row.middle
            ink = theme.ACCENT if playing else theme.INK
            canvas.text(row.x, y, folder.name, color=ink, fit=250)
            saved = time.strftime("%Y-%m-%d %H:%M", time.localtime(last_saved(folder)))
            when = "playing" if playing else saved
            canvas.text(play.x - 12, y, when, theme.SMALL, theme.FAINT, "right")
            canvas.button(play, "Open", partial(self._host.switch_to, folder))
            canvas.button(rename, "Rename", partial(self._ask_name, folder))
            canvas.button(delete, "Delete", partial(self._ask_to_delete, folder))

    def _ask_name(self, folder: Path) -> None:
        field, rename = Field("The new name", folder.name), partial(self._rename, folder)
        self.menus.open(Prompt(self.menus, "Rename the world", field, rename))

    def _rename(self, folder: Path, name: str) -> None:
        target = _free_folder(name, folder)
        if self._host.is_playing(folder):
            self._host.reopen_after(lambda: move(folder, target))
        else:
            lock_folder(folder).release()  # refuses a world that is open elsewhere
            move(folder, target)

    def _ask_to_delete(self, folder: Path) -> None:
        if self._host.is_playing(folder):
            raise GameError("open another world before you delete this one")
        words = f"“{folder.name}” and everything built in it will be gone for good."
        answers: dict[str, Callable[[], object]] = {
            "Keep it": self.menus.back,
            "Delete for good": partial(self._delete, folder),
        }
        self.menus.open(Question(self.menus, "Delete the world?", words, answers))

    def _delete(self, folder: Path) -> None:
        lock_folder(folder).release()
        delete_folder(folder)
        self.menus.back()


class NewWorldScreen(Screen):
    title = "New world"
    size = (500, 256)

    def __init__(self, menus: Menus, host: Host) -> None:
        super().__init__(menus)
        self._host, self._terrain, self._physics = host, "valleys", True
        self.fields = [
            Field("Name"),
            Field("Seed: a number or a word, or nothing for a surprise", longest=19),
        ]

    def content_height(self, canvas: Canvas, width: float) -> float:
        return _FIELDS_HEIGHT + height_of(self._terrain_rows(canvas, width)) + _BUTTON_HEIGHT

    def draw(self, canvas: Canvas, area: Rect) -> None:
        for n, field in enumerate(self.fields):
            self.field(canvas, area.row(n, 36), field)
        height = area.height - _FIELDS_HEIGHT - _BUTTON_HEIGHT
        terrains = area._replace(y=area.y + _FIELDS_HEIGHT, height=height)
        self.scroller.draw(canvas, terrains, self._terrain_rows(canvas, area.width))
        bottom = Rect(area.x, area.bottom - 36, area.width, 36)
        canvas.button(bottom, "Create and play", self.submit)

    def submit(self) -> None:
        name, seed = (field.text.strip() for field in self.fields)
        folder = _free_folder(name) if name else home.unused_name(home.home(), "World")
        try:
            number = int(seed) if seed else None
        except ValueError:
            number = zlib.crc32(seed.encode())
        create_folder(folder, new_terrain(number, self._terrain), {SWITCH: self._physics})
        self._host.switch_to(folder)

    def _terrain_rows(self, canvas: Canvas, width: float) -> list[Row]:
        choose = partial(setattr, self, "_terrain")
        choices = [
            Choice(name.title(), partial(choose, name), name == self._terrain)
            for name in GENERATORS
        ]
        words = "Physics on: things fall" if self._physics else "Physics off: nothing falls"
        switch = Choice(words, partial(setattr, self, "_physics", not self._physics), False)
        return [
            *button_rows(canvas, choices, width, 36),
            Row(18, partial(_draw_summary, canvas, GENERATORS[self._terrain].summary)),
            *button_rows(canvas, [switch], width, 36),
        ]


def _draw_summary(canvas: Canvas, words: str, rect: Rect) -> None:
    canvas.text(*rect.middle, words, theme.SMALL, theme.FAINT, "center", fit=rect.width)
