"""Which keys each action has, and the rules for choosing others."""

from collections.abc import Mapping, Sequence

from engine.core.errors import Refusal
from game.input.actions import ACTIONS
from game.input.keys import ARROWS, BUTTONS, DIGITS, WHEEL, is_key, without_ctrl

Bindings = dict[str, tuple[str, ...]]  # an action's id: its keys, the main one first
MOST_KEYS = 2  # for one action

# The default keys of release 1. To bind one without moving its action is refused as a mistake.
# Any later default gives way instead, as an older settings file may have that key for another use.
_FIRST_DEFAULTS = {
    *(*WHEEL, *BUTTONS[:3], *ARROWS, *DIGITS),
    *"abcdefghklmopqrstuvwx-=[]",
    *("space", "shift", "tab", "enter", "f1", "f2", "f3", "f4", "f11"),
    *(f"ctrl+{letter}" for letter in "zycxvse"),
}


def default_bindings() -> Bindings:
    return {action.id: action.keys for action in ACTIONS.values()}


def check_bindings(bindings: Bindings) -> None:
    """Raises a Refusal that names an action whose key is unknown, unsuitable or taken."""
    owners: dict[str, list[str]] = {}
    for action, keys in bindings.items():
        if len(keys) > MOST_KEYS:
            raise Refusal(f"{action}: an action can have {MOST_KEYS} keys, not {len(keys)}")
        for key in keys:
            _check_key(action, key)
            for other in owners.setdefault(key, []):
                if not _may_share(action, other):
                    raise Refusal(f"'{key}' is bound twice: to {other} and to {action}")
            owners[key].append(action)


def with_choices(bindings: Bindings, choices: Mapping[str, str | Sequence[str]]) -> Bindings:
    """Bindings with what a player chose: for each action its main key, or a list of all its keys.

    A key that was chosen is taken from whatever has it only as a newer default.
    """
    chosen = {a: (keys,) if isinstance(keys, str) else tuple(keys) for a, keys in choices.items()}

    def is_free(key: str, action: str) -> bool:
        owners = [other for other, keys in chosen.items() if key in keys]
        return all(_may_share(action, other) for other in owners)

    result = {}
    for action, keys in bindings.items():
        if action not in choices:
            result[action] = tuple(k for k in keys if k in _FIRST_DEFAULTS or is_free(k, action))
        elif isinstance(choices[action], str):
            result[action] = (*chosen[action], *(k for k in keys[1:] if is_free(k, action)))
        else:
            result[action] = chosen[action]
    return result


def rebound(bindings: Bindings, action: str, slot: int, key: str | None) -> Bindings:
    """A copy with one of an action's keys replaced, or removed if `key` is None.

    An action that had the new key gets the old one in exchange, if it can use it.
    """
    keys = bindings[action]
    old = keys[slot] if slot < len(keys) else None
    if key is not None:
        _check_key(action, key)
    own = [old if each == key else each for each in keys]
    own[slot : slot + 1] = [key]
    result = bindings | {action: tuple(filter(None, own))}
    for other, its_keys in bindings.items():
        if other != action and key in its_keys and not _may_share(action, other):
            exchanged = old if old and _can_take(result, other, old) else None
            result[other] = tuple(filter(None, (exchanged if k == key else k for k in its_keys)))
    return result


def _check_key(action: str, key: str) -> None:
    if key == "escape":
        raise Refusal(f"{action}: 'escape' is kept for the menu")
    if not is_key(key):
        raise Refusal(
            f"{action}: '{key}' is not a key like 'w', 'f5', 'space', 'mouse1' or 'ctrl+z'"
        )
    if not _suits(action, key):
        raise Refusal(f"{action}: this needs a key that can be held, and the wheel cannot be")


def _suits(action: str, key: str) -> bool:
    return not (ACTIONS[action].held and without_ctrl(key) in WHEEL)


def _may_share(action: str, other: str) -> bool:
    return ACTIONS[action].shares_with == other or ACTIONS[other].shares_with == action


def _can_take(bindings: Bindings, action: str, key: str) -> bool:
    owners = [other for other, keys in bindings.items() if key in keys]
    return _suits(action, key) and all(_may_share(action, other) for other in owners)
