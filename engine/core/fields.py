"""Dataclass fields that declare which values they accept: settings, budgets and saved state."""

from collections.abc import Callable, Collection
from dataclasses import MISSING, Field, dataclass, field, fields
from typing import Any

from engine.core.errors import Refusal

_TYPE_NAMES = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    list: "a list",
}


@dataclass(frozen=True)
class Rule:
    """What a field accepts. Its default is always accepted, so 0 can stand for "automatic"."""

    about: str = ""  # what the field means, for the player
    within: tuple[float, float] | None = None  # the least and the most, both included
    why_least: str = ""  # added to the error for a value that is too small
    choices: Collection[str] = ()
    test: Callable[[Any], bool] | None = None  # for what a range or a list cannot say

    def describe(self) -> str:
        """What the field means, then in brackets what it may be."""
        allowed = " to ".join(map(str, self.within or ())) or ", ".join(self.choices)
        return f"{self.about} ({allowed})" if allowed else self.about

    def check(self, name: str, value: Any) -> None:
        if self.choices and value not in self.choices:
            raise Refusal(f"{name} must be one of {', '.join(self.choices)}, not '{value}'")
        if self.within and not self.within[0] <= value <= self.within[1]:
            least, most = self.within
            reason = f": {self.why_least}" if self.why_least and value < least else ""
            raise Refusal(f"{name} must be from {least} to {most}, not {value}{reason}")
        if self.test and not self.test(value):
            raise Refusal(f"{name} cannot be {value!r}")


def checked(
    default: Any,
    about: str = "",
    *,
    within: tuple[float, float] | None = None,
    why_least: str = "",
    choices: Collection[str] = (),
    test: Callable[[Any], bool] | None = None,
) -> Any:
    """A dataclass field with a `Rule`. Its values must also have the type of its default."""
    metadata = {Rule: Rule(about, within, why_least, choices, test)}
    if isinstance(default, list):
        return field(default_factory=default.copy, metadata=metadata)
    return field(default=default, metadata=metadata)


def rule_of(owner: Any, name: str) -> Rule:
    """The rule of a field of a dataclass, or of an instance of one."""
    return next(each.metadata[Rule] for each in fields(owner) if each.name == name)


def check_type(name: str, value: Any, default: Any) -> None:
    """Raises a ValueError unless a value has its default's type. An int will do for a float."""
    wanted = type(default)
    if type(value) is not wanted and (type(value), wanted) != (int, float):
        raise Refusal(f"{name} must be {_TYPE_NAMES[wanted]}, not {value!r}")


def _check(declared: Field[Any], value: Any) -> None:
    default = (
        declared.default if declared.default_factory is MISSING else declared.default_factory()
    )
    check_type(declared.name, value, default)
    if value != default:
        declared.metadata[Rule].check(declared.name, value)


@dataclass(frozen=True)
class Validated:
    """A base for frozen dataclasses of `checked` fields. A wrong value raises a ValueError."""

    def __post_init__(self) -> None:
        for declared in fields(self):
            _check(declared, getattr(self, declared.name))


def valid_entries(kind: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The entries that a dataclass of `checked` fields accepts. The rest are left out."""
    valid = {}
    for declared in fields(kind):
        if declared.name in given:
            try:
                _check(declared, given[declared.name])
            except ValueError:
                continue
            valid[declared.name] = given[declared.name]
    return valid
