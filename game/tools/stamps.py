"""The stamps that a player can use: their own, then those that come with the game."""

from pathlib import Path

from engine.content.atlas import ASSETS
from engine.core.errors import Refusal
from engine.editing.clipboard import Clip
from engine.formats import stamp
from engine.formats.registry import reader_for
from game.errors import GameError
from game.settings.home import checked_name, home, namesake


def stamp_files() -> list[Path]:
    folders = (home() / "stamps", ASSETS / "stamps")
    listed = (sorted(folder.glob("*"), key=lambda path: path.name.casefold()) for folder in folders)
    return [path for paths in listed for path in paths if reader_for(path)]


def read_stamp_file(path: Path) -> Clip:
    if (read := reader_for(path)) is None:
        raise Refusal(f"{path.name} is not in a format that can be used as a stamp")
    return read(path)


def new_stamp_file(name: str) -> Path:
    folder, file_name = home() / "stamps", checked_name(name) + stamp.SUFFIX
    if namesake(folder, file_name):
        raise GameError(f"there is already a stamp named {name!r}")
    folder.mkdir(parents=True, exist_ok=True)
    return folder / file_name
