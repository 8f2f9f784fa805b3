"""The actions that keys can be bound to.

A plain key is named for its position on a US keyboard, so WASD is the same four keys everywhere.
A "ctrl+" shortcut is named for the letter on the key cap.
"""

import string

ACTIONS = {
    # action: (default key, description)
    "forward": ("w", "Forward"),
    "left": ("a", "Left"),
    "back": ("s", "Back"),
    "right": ("d", "Right"),
    "jump": ("space", "Jump, or rise"),
    "crouch": ("c", "Crouch, or sink"),
    "run": ("shift", "Run"),
    "fly": ("f", "Fly or walk"),
    "slower": ("-", "Fly slower, or zoom out"),
    "faster": ("=", "Fly faster, or zoom in"),
    "orbit": ("o", "Orbit camera"),
    "unstick": ("u", "Get unstuck"),
    "palette": ("e", "Materials"),
    "tools": ("tab", "Tools and stamps"),
    "brush": ("b", "Next brush"),
    "shape": ("t", "Next shape to drag"),
    "select": ("v", "Select"),
    "mode": ("q", "Place, paint or smooth"),
    "type_size": ("enter", "Type a size"),
    "turn": ("r", "Turn a block or a paste"),
    "flip": ("x", "Tilt a block, flip a paste"),
    "snap": ("g", "Snapping"),
    "plane_lock": ("l", "Plane lock"),
    "mirror": ("m", "Mirror symmetry"),
    "mask": ("k", "Mask to one material"),
    "undo": ("ctrl+z", "Undo"),
    "redo": ("ctrl+y", "Redo"),
    "copy": ("ctrl+c", "Copy"),
    "cut": ("ctrl+x", "Cut"),
    "paste": ("ctrl+v", "Paste"),
    "save_stamp": ("ctrl+s", "Save as a stamp"),
    "export": ("ctrl+e", "Export the selection"),
    "headlamp": ("h", "Headlamp"),
    "earlier": ("[", "An hour earlier"),
    "later": ("]", "An hour later"),
    "bookmarks": ("p", "Bookmarked places"),
    "help": ("f1", "Show or hide the help"),
    "screenshot": ("f2", "Screenshot"),
    "statistics": ("f3", "Statistics"),
    "view": ("f4", "Levels and holes views"),
    "fullscreen": ("f11", "Full screen"),
}
DEFAULT_KEYS = {action: key for action, (key, _) in ACTIONS.items()}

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
