"""What a player is asked when they quit while saving fails."""

from collections.abc import Callable
from pathlib import Path

from engine.core.errors import WorldError
from game.errors import GameError
from game.session.session import Session
from game.settings.home import expanded, rescue_folder
from game.ui.dialogs import Prompt, Question
from game.ui.screen import Field, Menus


def offer_rescue(
    menus: Menus,
    session: Session,
    error: WorldError,
    retry: Callable[[], None],
    leave: Callable[[], None],
) -> None:
    """Ask whether to try again, save a copy elsewhere, or `leave`, which quits without saving."""

    def save_to(text: str) -> None:
        if not text:
            raise GameError("type the folder to save to")
        session.save_copy(folder := expanded(text))
        print(f"The world is saved in {folder.resolve()}")
        leave()

    def ask_where() -> None:
        folder = session.state.folder
        free = rescue_folder(folder, Path.home()) if folder.exists() else folder
        field = Field("Folder", str(free), 400)
        menus.open(Prompt(menus, "Save a copy in this folder", field, save_to))

    words, lost = f"Your latest edits are not on disk: {error}", "them"
    if not session.state.database.is_in_place:
        words, lost = f"This world is no longer on disk: {error}", "all of it"
    answers = {"Try again": retry, "Save elsewhere": ask_where, f"Quit and lose {lost}": leave}
    menus.close()
    menus.open(Question(menus, "Saving failed", words, answers))
