"""Reads settings.toml in any usual encoding, and rewrites it without losing a player's comments."""

import codecs
import difflib
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from engine.core.fields import check_type, rule_of
from engine.core.files import write_whole
from game.errors import GameError
from game.input.actions import ACTIONS
from game.settings.home import home
from game.settings.schema import Settings

_MOST_BYTES = 1 << 20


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
        encoding = "utf-8-sig"  # also fine for Windows code pages: only comments are not ASCII
    text = data.decode(encoding, errors="replace").rstrip("\x1a")
    text = text.translate(str.maketrans("“”\xa0", '"" '))  # undo a word processor's typography
    text = re.sub(r"\r\n?", "\n", text)
    return re.sub(r"(?im)(=\s*)(true|false)\b", lambda match: match[0].lower(), text)


def _normalized(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _known(name: str, names: Iterable[str], what: str) -> str:
    """The one of `names` that a name stands for, or a ValueError that suggests one."""
    if _normalized(name) in names:
        return _normalized(name)
    close = difflib.get_close_matches(_normalized(name), list(names), 1)
    hint = f"did you mean '{close[0]}'?" if close else f"there are {', '.join(names)}"
    raise ValueError(f"unknown {what} '{name}': {hint}")


def _coerced(value: Any, default: Any, name: str) -> Any:
    """A value as its setting's type, allowing for 2 as a float, 2.0 as an int, and letter case."""
    kind = type(default)
    if kind is str and type(value) is str:
        return value.lower().replace(" ", "")
    if kind is float and type(value) is int and abs(value) < 2**53:
        return float(value)
    if kind is int and type(value) is float and value.is_integer():
        return int(value)
    check_type(name, value, default)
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
            values[name] = _coerced(value, defaults[section][name], name)
        settings = settings.changed(section, **values)
    return settings


def load_settings(path: Path) -> Settings:
    try:
        return _parse(_read_text(path))
    except ValueError as error:
        raise GameError(f"{path}: {error}") from None


def _about(settings: Settings, section: str, name: str) -> str:
    if section == "keys":
        return ACTIONS[name].help
    return rule_of(getattr(settings, section), name).describe()


def save_settings(path: Path, settings: Settings, changed_from: Settings | None = None) -> None:
    """Write what differs from `changed_from` and what the file lacks. The rest stays as it is."""
    import tomlkit  # slow to import, and seldom needed

    load_settings(path)  # raises if the file has a mistake, so that it is never overwritten
    document = tomlkit.parse(
        _read_text(path) or "# Smidgen's settings. Delete a line to reset it.\n"
    )
    defaults, before = Settings().values(), (changed_from or Settings()).values()
    for section, values in settings.values().items():
        title = next((title for title in document if _normalized(title) == section), section)
        table = document.setdefault(title, tomlkit.table())
        written = {_normalized(name): name for name in table}
        for name, value in values.items():
            changed = value != before[section][name]
            if name not in written:
                item = tomlkit.item(value if changed else defaults[section][name])
                table[name] = item.comment(_about(settings, section, name))
            elif changed:
                table[written[name]] = value
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, tomlkit.dumps(document).encode())
