"""How keys are named, and which of them an action can be bound to.

A plain key is named for its position on a US keyboard, so WASD is the same four keys everywhere.
A "ctrl+" shortcut is named for the letter on the key cap.
"""

import string

HOTBAR_KEYS = tuple("123456789")
LOOK_KEYS = {
    "arrow_left": (-1, 0),
    "arrow_right": (1, 0),
    "arrow_up": (0, 1),
    "arrow_down": (0, -1),
}
_PLAIN_KEYS = {
    *string.ascii_lowercase,
    *"0-=[];',./\\`",
    *(f"f{n}" for n in range(1, 13)),
    *("space", "shift", "alt", "ctrl", "tab", "enter", "backspace", "caps_lock"),
    *("insert", "delete", "home", "end", "page_up", "page_down"),
}


def check_keys(keys: dict[str, str]) -> None:
    """Raises a ValueError that names an action whose key is unknown or taken."""
    owners: dict[str, str] = {}
    for action, key in keys.items():
        if key in (*HOTBAR_KEYS, *LOOK_KEYS, "escape"):
            raise ValueError(f"{action}: '{key}' is kept for the hotbar, looking or the menu")
        if key.removeprefix("ctrl+") not in _PLAIN_KEYS:
            raise ValueError(f"{action}: '{key}' is not a key like 'w', 'f5', 'space' or 'ctrl+z'")
        if key in owners:
            raise ValueError(f"'{key}' is bound twice: to {owners[key]} and to {action}")
        owners[key] = action
