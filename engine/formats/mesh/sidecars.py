"""The files that a model names: its buffers, materials and textures."""

import base64
import binascii
import re
from pathlib import Path, PurePosixPath

from engine.core.errors import Refusal, describe_error
from engine.formats.reading import MOST_FILE_BYTES, quoted, read_limited

_MOST_BYTES = 4 * MOST_FILE_BYTES  # of them all
_URL = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+://", re.IGNORECASE)


class Sidecars:
    """It reads only in the model's folder and below, wherever links lead."""

    def __init__(self, model: Path) -> None:
        self.warnings: dict[str, None] = {}  # a set that keeps its order
        self._folder, self._bytes = model.absolute().parent.resolve(), 0

    def read(self, name: str) -> bytes:
        """Raises a Refusal that starts with the name."""
        try:
            data = _embedded(name) if name.startswith("data:") else read_limited(self._find(name))
            self._bytes += len(data)
            if self._bytes > _MOST_BYTES:
                raise Refusal(f"the model's files are past the limit of {_MOST_BYTES >> 20} MB")
        except (ValueError, OSError, RuntimeError) as error:  # the last is a loop of links
            raise Refusal(f"{quoted(name)} cannot be read: {describe_error(error)}") from None
        return data

    def warn(self, text: str) -> None:
        self.warnings[text] = None

    def _find(self, name: str) -> Path:
        """Exporters often write the path that a file had on its author's machine, in any case."""
        if _URL.match(name):
            raise Refusal("a model may not read from the network")
        path = PurePosixPath(name.replace("\\", "/"))
        outside = path.is_absolute() or ":" in name
        places = [(path.name,), ("textures", path.name)]
        for parts in places if outside else [path.parts, *places]:
            found = self._follow(parts)
            if found and found.is_file():
                return found
        if outside or ".." in path.parts or (self._folder / path).exists():
            raise Refusal("a model may read only files beside or below itself")
        raise Refusal("there is no such file")

    def _follow(self, parts: tuple[str, ...]) -> Path | None:
        place = self._folder
        for part in parts:
            if not place.is_dir():
                return None
            exact = place / part
            alike = (each for each in place.iterdir() if each.name.casefold() == part.casefold())
            place = (exact if exact.exists() else next(alike, exact)).resolve()
            if not place.is_relative_to(self._folder):
                return None
        return place


def _embedded(uri: str) -> bytes:
    try:
        return base64.b64decode(uri.partition(",")[2])
    except binascii.Error:
        raise Refusal("it is cut short") from None
