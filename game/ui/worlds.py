"""The list of worlds: open, create, rename and delete."""

import shutil
import time
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from engine.storage.folder import create_folder, last_saved, lock_folder
from engine.terrain import GENERATORS
from engine.world import new_origin
from game import home
from game.errors import GameError
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.dialogs import Prompt, Question
from game.ui.screen import Field, Screen

if TYPE_CHECKING:
    from game.app import Game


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

    def __init__(self, game: "Game") -> None:
        super().__init__(game.menus)
        self._game = game

    def draw(self, canvas: Canvas, area: Rect) -> None:
        game = self._game
        canvas.button(
            area.row(0)._replace(width=160),
            "New world",
            lambda: self.menus.open(NewWorldScreen(game)),
            True,
        )
        shelf = Rect(area.x, area.y + 48, area.width, 8 * 38)
        for n, folder in enumerate(self.page(canvas, shelf, home.worlds(), 8)):
            row, playing = shelf.row(n), game.is_playing(folder)
            play, rename, delete = Rect(row.right - 252, row.y, 252, row.height).columns(3)
            canvas.text(
                row.x,
                row.middle[1],
                folder.name,
                color=theme.ACCENT if playing else theme.INK,
                fit=250,
            )
            saved = time.strftime("%Y-%m-%d %H:%M", time.localtime(last_saved(folder)))
            canvas.text(
                play.x - 12,
                row.middle[1],
                "playing" if playing else saved,
                theme.SMALL,
                theme.FAINT,
                "right",
            )
            canvas.button(play, "Open", partial(game.switch_to, folder))
            canvas.button(rename, "Rename", partial(self._ask_name, folder))
            canvas.button(delete, "Delete", partial(self._ask_to_delete, folder))

    def _ask_name(self, folder: Path) -> None:
        field = Field("The new name", folder.name)
        self.menus.open(
            Prompt(self.menus, "Rename the world", field, partial(self._rename, folder))
        )

    def _rename(self, folder: Path, name: str) -> None:
        target = _free_folder(name, folder)
        if self._game.is_playing(folder):
            self._game.reopen_after(lambda: folder.rename(target))
        else:
            lock_folder(folder).release()  # refuses a world that is open elsewhere
            folder.rename(target)

    def _ask_to_delete(self, folder: Path) -> None:
        if self._game.is_playing(folder):
            raise GameError("open another world before you delete this one")
        words = f"“{folder.name}” and everything built in it will be gone for good."
        answers: dict[str, Callable[[], object]] = {
            "Keep it": self.menus.back,
            "Delete for good": partial(self._delete, folder),
        }
        self.menus.open(Question(self.menus, "Delete the world?", words, answers))

    def _delete(self, folder: Path) -> None:
        lock_folder(folder).release()
        if folder.is_symlink():
            folder.unlink()
        else:
            shutil.rmtree(folder)
        self.menus.back()


class NewWorldScreen(Screen):
    title = "New world"
    size = (500, 256)

    def __init__(self, game: "Game") -> None:
        super().__init__(game.menus)
        self._game, self._terrain = game, "hills"
        self.fields = [
            Field("Name"),
            Field("Seed: a number or a word, or nothing for a surprise", longest=19),
        ]

    def draw(self, canvas: Canvas, area: Rect) -> None:
        for n, field in enumerate(self.fields):
            self.field(canvas, area.row(n, 36), field)
        for rect, terrain in zip(area.row(2, 36).columns(3), GENERATORS, strict=True):
            canvas.button(
                rect,
                terrain.title(),
                partial(setattr, self, "_terrain", terrain),
                terrain == self._terrain,
            )
        canvas.button(
            Rect(area.x, area.bottom - 36, area.width, 36), "Create and play", self.submit
        )

    def submit(self) -> None:
        name, seed = (field.text.strip() for field in self.fields)
        folder = _free_folder(name) if name else home.unused_name(home.home(), "World")
        try:
            number = int(seed) if seed else None
        except ValueError:
            number = zlib.crc32(seed.encode())
        create_folder(folder, new_origin(number, self._terrain))
        self._game.switch_to(folder)
