"""The stamps that a player can use: their own, then those that come with the game."""

from pathlib import Path

from engine.editing.clipboard import Clip
from engine.formats import stamp
from engine.voxels.atlas import ASSETS
from game.errors import GameError
from game.home import checked_name, home, namesake

_READERS = {stamp.SUFFIX: stamp.read_stamp}


def stamp_files() -> list[Path]:
    folders = (home() / "stamps", ASSETS / "stamps")
    listed = (sorted(folder.glob("*"), key=lambda path: path.name.casefold()) for folder in folders)
    return [path for paths in listed for path in paths if path.suffix.lower() in _READERS]


def read_stamp_file(path: Path) -> Clip:
    return _READERS[path.suffix.lower()](path)


def new_stamp_file(name: str) -> Path:
    folder, file_name = home() / "stamps", checked_name(name) + stamp.SUFFIX
    if namesake(folder, file_name):
        raise GameError(f"there is already a stamp named {name!r}")
    folder.mkdir(parents=True, exist_ok=True)
    return folder / file_name
