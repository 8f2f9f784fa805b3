"""What all text that a player reads has in common: its font, and how it is tidied."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def font_file() -> Path:
    """The Open Sans that comes with Ursina. It is found without importing that, which is slow."""
    ursina = find_spec("ursina")
    assert ursina and ursina.origin
    return Path(ursina.origin).parent / "fonts" / "OpenSans-Regular.ttf"


def printable(text: str) -> str:
    """One line, with "?" for each character that cannot be shown.

    Pass a file's name through this before it is drawn or saved: it may hold bytes that are not
    UTF-8, which a world cannot store.
    """
    return "".join(each if each.isprintable() else "?" for each in text)


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the later letters as they are."""
    return text[:1].upper() + text[1:]


def clock(hour: float) -> str:
    """Like "09:30"."""
    return f"{int(hour):02}:{int(hour % 1 * 60):02}"
