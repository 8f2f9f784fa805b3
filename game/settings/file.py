"""settings.toml: read however it was saved, and rewritten without losing a player's comments."""

import codecs
import difflib
import re
import tomllib
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path
from typing import Any

from engine.core.files import write_whole
from game.errors import GameError
from game.input.bindings import ACTIONS
from game.settings.home import home
from game.settings.schema import Settings

_MOST_BYTES = 1 << 20
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def settings_path() -> Path:
    return home() / "settings.toml"


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise GameError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > _MOST_BYTES:
        raise GameError(f"{path} is over 1 MB, too large to be settings")
    if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        encoding = "utf-16"
    elif b"\0" in data[:2]:
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    else:
        encoding = "utf-8-sig"  # only a comment can hold a letter that another code page changes
    text = data.decode(encoding, errors="replace").rstrip("\x1a")
    text = text.translate(str.maketrans("“”\xa0", '"" '))  # as word processors leave them
    text = re.sub(r"\r\n?", "\n", text)
    return re.sub(r"(?im)(=\s*)(true|false)\b", lambda match: match[0].lower(), text)


def _plain(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _known(name: str, names: Iterable[str], what: str) -> str:
    if _plain(name) in names:
        return _plain(name)
    close = difflib.get_close_matches(_plain(name), list(names), 1)
    hint = f"did you mean '{close[0]}'?" if close else f"there are {', '.join(names)}"
    raise ValueError(f"unknown {what} '{name}': {hint}")


def _like(default: Any, value: Any, name: str) -> Any:
    kind = type(default)
    if kind is str and type(value) is str:
        return value.lower().replace(" ", "")
    if kind is float and type(value) is int and abs(value) < 2**53:
        return float(value)
    if kind is int and type(value) is float and value.is_integer():
        return int(value)
    if type(value) is not kind:
        raise ValueError(f"{name} must be {_KINDS[kind]}, not {value!r}")
    return value


def _parse(text: str) -> Settings:
    try:
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        quoted = (
            text.rstrip().split("\n")[-1] if line is None else text.split("\n")[int(line[1]) - 1]
        )
        raise ValueError(f"{error}: {quoted.strip()[:80]}") from None
    settings, seen = Settings(), set()
    defaults = settings.values()
    for title, table in tables.items():
        if not isinstance(table, dict):
            raise ValueError(f"'{title}' must come after the heading of its section, like [video]")
        section, values = _known(title, defaults, "section"), {}
        for written, value in table.items():
            name = _known(written, defaults[section], f"[{section}] setting")
            if (section, name) in seen:
                raise ValueError(f"{name} is given twice")
            seen.add((section, name))
            values[name] = _like(defaults[section][name], value, name)
        settings = settings.changed(section, **values)
    return settings


def load_settings(path: Path) -> Settings:
    try:
        return _parse(_read_text(path))
    except ValueError as error:
        raise GameError(f"{path}: {error}") from None


def _about(settings: Settings, section: str, name: str) -> str:
    if section == "keys":
        return ACTIONS[name][1]
    limits = next(f.metadata for f in fields(getattr(settings, section)) if f.name == name)
    allowed = " to ".join(map(str, limits.get("range", ()))) or ", ".join(limits.get("choices", ()))
    return limits["about"] + (f" ({allowed})" if allowed else "")


def save_settings(path: Path, settings: Settings, changed_from: Settings | None = None) -> None:
    """Write what differs from `changed_from` and what the file lacks. The rest stays as it is."""
    import tomlkit  # slow to import, and seldom needed

    load_settings(path)  # a file with a mistake in it is the player's to mend, not ours to replace
    document = tomlkit.parse(
        _read_text(path) or "# Smidgen's settings. Delete a line to reset it.\n"
    )
    defaults, before = Settings().values(), (changed_from or Settings()).values()
    for section, values in settings.values().items():
        title = next((title for title in document if _plain(title) == section), section)
        table = document.setdefault(title, tomlkit.table())
        written = {_plain(name): name for name in table}
        for name, value in values.items():
            changed = value != before[section][name]
            if name not in written:
                item = tomlkit.item(value if changed else defaults[section][name])
                table[name] = item.comment(_about(settings, section, name))
            elif changed:
                table[written[name]] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, tomlkit.dumps(document).encode())
