"""Reads settings.toml in any usual encoding, and rewrites it without losing a player's comments."""

import difflib
import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from engine.core.errors import Refusal
from engine.core.fields import check_type, rule_of
from engine.core.files import write_whole
from game.errors import GameError
from game.input.actions import ACTIONS
from game.settings.home import home
from game.settings.schema import Settings

_MOST_BYTES = 1 << 20
_KEEP_BYTES = "surrogateescape"  # bytes that are not UTF-8 are written back as they were read


def settings_path() -> Path:
    return home() / "settings.toml"


def _read_text(path: Path, errors: str) -> str:
    """`errors` is the codec's handler for a comment that was typed in a Windows code page."""
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise GameError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > _MOST_BYTES:
        raise GameError(f"{path} is over 1 MB, too large to be settings")
    text = data.decode(json.detect_encoding(data), errors)  # UTF-8, 16 or 32, marked or not
    text = re.sub(r"\r\n?", "\n", text.rstrip("\x1a"))
    # No name or value holds a "#", so the first on a line begins its comment.
    return re.sub(r"(?m)^[^#\n]+", lambda code: _as_toml(code[0]), text)


def _as_toml(code: str) -> str:
    """Undo a word processor's quotes and spaces, and the capitals of TRUE and FALSE."""
    code = code.translate(str.maketrans("“”\xa0", '"" '))
    return re.sub(r"(?i)=\s*(true|false)\b", lambda match: match[0].lower(), code)


def _normalized(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def _known(name: str, names: Iterable[str], what: str) -> str:
    """The one of `names` that a name stands for, or a Refusal that suggests one."""
    if _normalized(name) in names:
        return _normalized(name)
    close = difflib.get_close_matches(_normalized(name), list(names), 1)
    hint = f"did you mean '{close[0]}'?" if close else f"there are {', '.join(names)}"
    raise Refusal(f"unknown {what} '{name}': {hint}")


def _coerced(value: Any, default: Any, name: str) -> Any:
    """A value as its setting's type, allowing for 2 as a float, 2.0 as an int, and letter case."""
    kind = type(default)
    if kind in (str, tuple) and type(value) is str:
        return value.lower().replace(" ", "")
    if kind is tuple:  # an action's keys
        if type(value) is not list or any(type(key) is not str for key in value):
            raise Refusal(f"{name} must be text in quotes, or a list of such, not {value!r}")
        return tuple(_coerced(key, "", name) for key in value)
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
        quoted = text.split("\n")[int(line[1]) - 1] if line else text.rstrip().split("\n")[-1]
        raise Refusal(f"{error}: {quoted.strip()[:80]}") from None
    settings = Settings()
    defaults = settings.values()
    given: dict[str, dict[str, Any]] = {}
    for title, table in tables.items():
        if not isinstance(table, dict):
            raise Refusal(f"'{title}' must come after the heading of its section, like [video]")
        section = _known(title, defaults, "section")
        values = given.setdefault(section, {})
        for written, value in table.items():
            name = _known(written, defaults[section], f"[{section}] setting")
            if name in values:
                raise Refusal(f"{name} is given twice")
            values[name] = _coerced(value, defaults[section][name], name)
    for section, values in given.items():
        settings = settings.changed(section, **values)
    return settings


def load_settings(path: Path) -> Settings:
    try:
        return _parse(_read_text(path, "replace"))
    except ValueError as error:
        raise GameError(f"{path}: {error}") from None


def _about(settings: Settings, section: str, name: str) -> str:
    if section == "keys":
        return ACTIONS[name].help
    return rule_of(getattr(settings, section), name).describe()


def _as_written(name: str, value: Any) -> Any:
    """One key is written as a plain string, unless that would be read as keeping the second."""
    if not isinstance(value, tuple):
        return value
    return value[0] if len(value) == 1 and not ACTIONS[name].second_key else list(value)


def save_settings(path: Path, settings: Settings, changed_from: Settings | None = None) -> None:
    """Write what differs from `changed_from` and what the file lacks. The rest stays as it is."""
    import tomlkit  # slow to import, and seldom needed

    in_file = load_settings(path).values()  # raises at a mistake, so that it is never overwritten
    document = tomlkit.parse(
        _read_text(path, _KEEP_BYTES) or "# Smidgen's settings. Delete a line to reset it.\n"
    )
    before = (changed_from or Settings()).values()
    for section, values in settings.values().items():
        title = next((title for title in document if _normalized(title) == section), section)
        table = document.setdefault(title, tomlkit.table())
        written = {_normalized(name): name for name in table}
        for name, value in values.items():
            changed = value != before[section][name]
            item = tomlkit.item(_as_written(name, value if changed else in_file[section][name]))
            if name not in written:
                table[name] = item.comment(_about(settings, section, name))
            elif changed:
                table[written[name]] = item
    text = tomlkit.dumps(document)
    try:
        _parse(text)  # a key may meanwhile have been given to something else in the file
    except ValueError as error:
        raise GameError(f"{path}: {error}") from None
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path.resolve(), text.encode("utf-8", _KEEP_BYTES))
