"""The names of the keys and mouse buttons that an action can be bound to.

A plain key is named for its position on a US keyboard, so WASD is the same four keys everywhere.
A "ctrl+" shortcut is named for the letter on the key cap. A mouse button counts as a key.
"""

import string

WHEEL = ("wheel_down", "wheel_up")
BUTTONS = ("mouse1", "mouse2", "mouse3", "mouse4", "mouse5")  # left, middle, right, and two more
ARROWS = ("arrow_left", "arrow_right", "arrow_up", "arrow_down")
DIGITS = tuple("123456789")
_PLAIN_KEYS = {
    *(*WHEEL, *BUTTONS, *ARROWS, *DIGITS),
    *string.ascii_lowercase,
    *"0-=[];',./\\`",
    *(f"f{n}" for n in range(1, 13)),
    *("space", "shift", "alt", "ctrl", "tab", "enter", "backspace", "caps_lock"),
    *("insert", "delete", "home", "end", "page_up", "page_down"),
}
# These work while Ctrl is held too, unless Ctrl with them is bound to something.
WORK_WITH_CTRL = {*WHEEL, *BUTTONS, *ARROWS, *DIGITS}


def without_ctrl(key: str) -> str:
    return key.removeprefix("ctrl+")


def is_key(key: str) -> bool:
    return without_ctrl(key) in _PLAIN_KEYS
