"""What the readers of other programs' files share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.core.errors import Refusal

MOST_FILE_BYTES = 256 << 20
_MOST_QUOTED = 80

# How some files begin, to tell someone what a mislabelled one is.
_SIGNATURES = {
    b"glTF": "binary glTF, whose name ends in .glb",
    b"VOX ": "MagicaVoxel, whose name ends in .vox",
    b"\x1f\x8b": "gzip, as a .schem or a .litematic is",
    b"PK\x03\x04": "a zip archive, which must be unpacked first",
    b"\x89PNG": "a PNG picture",
    b"\xff\xd8\xff": "a JPEG picture",
    b"Kaydara FBX": "FBX, which Blender can convert to .glb",
    b"BLENDER": "a Blender file, which Blender can export as .glb",
    b"<!DOCTYPE": "a web page, so the download may have failed",
    b"<!doctype": "a web page, so the download may have failed",
    b"<html": "a web page, so the download may have failed",
    b"version https://git-lfs": "a Git LFS pointer, and not the file that it points to",
}


def read_limited(path: Path) -> bytes:
    if path.stat().st_size > MOST_FILE_BYTES:
        raise Refusal(f"it is larger than the limit of {MOST_FILE_BYTES >> 20} MB")
    if not path.is_file():
        raise Refusal("it is not a file")
    return path.read_bytes()


@contextmanager
def refusing_to_import(path: Path) -> Iterator[None]:
    """Has a Refusal name the file."""
    try:
        yield
    except Refusal as error:
        raise type(error)(f"cannot import {path.name}: {error}") from None


@contextmanager
def refusing_nonsense(what: str) -> Iterator[None]:
    """For following a file's own structure, which may be wrong in any way."""
    try:
        yield
    except Refusal:
        raise
    except KeyError as error:
        raise Refusal(f"it is damaged {what}: {quoted(error.args[0])} is missing") from None
    except IndexError:
        raise Refusal(f"it is damaged {what}: it refers to a part that it lacks") from None
    except (ValueError, TypeError, AttributeError, ArithmeticError, AssertionError, RecursionError):
        raise Refusal(f"it is damaged {what}: a value has the wrong kind or length") from None


def recognised(data: bytes) -> str | None:
    start = data[:64].lstrip()
    return next((name for mark, name in _SIGNATURES.items() if start.startswith(mark)), None)


def not_a(kind: str, data: bytes) -> Refusal:
    if not data:
        return Refusal("it is empty")
    actual = recognised(data)
    return Refusal(f"it is not {kind}" + (f": it looks like {actual}" if actual else ""))


def quoted(text: object) -> str:
    """A name from a file, made safe to show in a terminal or in one line of the game."""
    shown = "".join(each if each.isprintable() else "?" for each in str(text)[:_MOST_QUOTED])
    return f"'{shown}'"
