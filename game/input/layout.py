"""What the player's keyboard layout prints on each key, and how keys are written on screen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from game.input.keys import ARROWS, DIGITS, WHEEL, without_ctrl

NO_KEY = "(no key)"
_NAMES = {
    "page_up": "PgUp",
    "page_down": "PgDn",
    "caps_lock": "Caps Lock",
    "mouse1": "Left click",
    "mouse2": "Middle click",
    "mouse3": "Right click",
    "mouse4": "Mouse 4",
    "mouse5": "Mouse 5",
}
_TOO_SMALL_TO_READ = {",": "Comma", ".": "Period", "`": "Backtick"}
_GROUP_NAMES = {
    WHEEL: "Wheel",
    tuple(f"ctrl+{key}" for key in WHEEL): "Ctrl+Wheel",
    ARROWS: "Arrows",
    tuple(f"ctrl+{key}" for key in ARROWS): "Ctrl+Arrows",
    DIGITS: "1–9",
}


@dataclass(frozen=True)
class Layout:
    """Both tables go by a key's position. A key that is not in them is as on a US keyboard."""

    caps: dict[str, str] = field(default_factory=dict)  # the character printed on it
    letters: dict[str, str] = field(default_factory=dict)  # the Latin letter of its Ctrl shortcut

    @classmethod
    def read(cls, button_map: Any) -> "Layout":
        """From Panda3D's map, which gives each position a label and a virtual key.

        The label is what is printed. But macOS gives none, and on Windows a dead key's is a word.
        The virtual key is what shortcuts go by: on Windows it is Latin whatever is printed.
        """
        layout = cls()
        for n in range(button_map.get_num_buttons()):
            position = button_map.get_raw_button(n).name
            label, virtual = button_map.get_mapped_button_label(n), button_map.get_mapped_button(n)
            characters = [each for each in (label, virtual.name) if len(each) == 1]
            if characters and len(position) == 1 and not position.isdigit():
                layout.caps[position] = characters[0]  # every layout also prints the digits
            if latin := [each for each in characters if each.isascii() and each.isalpha()]:
                layout.letters[position] = latin[-1].lower()
        return layout

    def shortcut(self, key: str) -> str:
        """The name of Ctrl with the key at this position."""
        return f"ctrl+{self.letters.get(key, key)}"

    def label(self, key: str) -> str:
        if (plain := without_ctrl(key)) != key:
            is_letter = len(plain) == 1 and plain.isalpha()
            return f"Ctrl+{plain.upper() if is_letter else self.label(plain)}"
        if len(key) > 1:
            return _NAMES.get(key) or key.replace("_", " ").capitalize()
        cap = self.caps.get(key, key)
        capital = cap.upper() if len(cap.upper()) == 1 else cap  # ß would become SS
        return _TOO_SMALL_TO_READ.get(cap, capital)

    def group_label(self, keys: Sequence[str]) -> str:
        """The keys of actions that belong together, such as the four that move."""
        return _GROUP_NAMES.get(tuple(keys)) or "  ".join(map(self.label, keys))
