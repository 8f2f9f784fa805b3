"""Where worlds, settings, stamps and screenshots live, and what they may be called."""

import os
import re
import time
import unicodedata
from pathlib import Path

import platformdirs

from engine.storage.folder import is_world, last_saved
from game.errors import GameError

LONGEST_NAME = 60
_OWN_FILES = ("stamps", "screenshots", "exports", "logs", "settings.toml")
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³]) *(\..*)?", re.IGNORECASE)


def expanded(path: str) -> Path:
    """With a leading ~ replaced by the user's folder."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise GameError(f"{path!r} begins with ~, but names no user's folder") from None


def home() -> Path:
    if chosen := os.environ.get("SMIDGEN_HOME"):
        return expanded(chosen)
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "main.py").is_file() and (checkout / "saves").is_dir():
        return checkout / "saves"
    return platformdirs.user_data_path("smidgen", appauthor=False)


def worlds() -> list[Path]:
    """The most recently saved first."""
    return sorted(filter(is_world, home().glob("*")), key=last_saved, reverse=True)


def checked_name(name: str) -> str:
    """A name that a file can have on every platform, so that saves can move between them."""
    name = unicodedata.normalize("NFC", name)
    forbidden = [c for c in name if c in '<>:"/\\|?*' or unicodedata.category(c) in ("Cc", "Cs")]
    if not name.strip():
        why = "it is empty"
    elif len(name) > LONGEST_NAME:
        why = f"it is longer than {LONGEST_NAME} characters"
    elif forbidden:
        why = f"a file's name cannot hold {forbidden[0]!r}"
    elif name != name.strip(" ."):
        why = "it begins or ends with a dot or a space"
    elif _WINDOWS_DEVICES.fullmatch(name):
        why = "Windows keeps that name for a device"
    else:
        return name
    raise GameError(f"{name[: LONGEST_NAME + 1]!r} cannot be a name: {why}")


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def namesake(folder: Path, name: str) -> Path | None:
    """The entry of a folder that has this name, in any letter case."""
    return next((path for path in folder.glob("*") if _folded(path.name) == _folded(name)), None)


def is_path(world: str) -> bool:
    return os.sep in world or "/" in world


def locate(world: str) -> Path:
    """The folder that a name or a path stands for, whether or not a world is there yet."""
    if is_path(world):
        return expanded(world)
    name = checked_name(world)
    if _folded(name) in _OWN_FILES:
        raise GameError(f"{name!r} cannot be a world's name: Smidgen keeps its own files there")
    other = namesake(home(), name)
    if other and unicodedata.normalize("NFC", other.name) != name:
        raise GameError(f"{name!r} differs from the existing {other.name!r} only in letter case")
    return other or home() / name


def existing_world(world: str) -> Path:
    folder = locate(world)
    if is_world(folder):
        return folder
    if is_path(world):
        raise GameError(f"there is no world at {folder}")
    known = ", ".join(path.name for path in worlds()[:8])
    raise GameError(f"there is no world named {world!r}" + (f"; there is {known}" if known else ""))


def unused_name(folder: Path, stem: str, suffix: str = "") -> Path:
    """`stem`, or the first of "stem 2", "stem 3" and so on that is free."""
    name, number = stem, 1
    while namesake(folder, name + suffix):
        number += 1
        name = f"{stem} {number}"
    return folder / (name + suffix)


def backup_folder(world: Path) -> Path:
    """A free place for a copy of a world, beside it."""
    world = world.resolve()
    stem = f"{world.name[: LONGEST_NAME - 22]} backup {time.strftime('%Y-%m-%d')}"
    return unused_name(world.parent, stem)


def rescue_folder(world: Path, parent: Path) -> Path:
    """A free place for a copy of a world that cannot be saved where it is."""
    return unused_name(parent, f"{world.name} rescued")
