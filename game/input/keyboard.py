"""Turns the window's key and button events into one ordered list a frame."""

from typing import Any, NamedTuple

from panda3d.core import ModifierButtons

from game.input.actions import default_keys

_SAME_KEY = {
    **dict.fromkeys(("lshift", "rshift"), "shift"),
    **dict.fromkeys(("lcontrol", "rcontrol", "lmeta", "rmeta"), "ctrl"),  # Command, on a Mac
    **dict.fromkeys(("lalt", "ralt"), "alt"),
}
_BUTTONS = ("mouse1", "mouse2", "mouse3", "wheel_up", "wheel_down")
_LABELS = {"escape": "Esc", "page_up": "PgUp", "page_down": "PgDn", "caps_lock": "Caps Lock"}


class Event(NamedTuple):
    kind: str  # "down", "up", "shortcut" for down with Ctrl held, or "text" for a character
    key: str  # as in game/input/bindings.py, or one of _BUTTONS
    at: tuple[float, float] = (0, 0)  # the pointer, in pixels


class Keyboard:
    def __init__(self, app: Any) -> None:
        self.held: set[str] = set()
        self.bindings = default_keys()  # action: key
        self._app = app
        self._events: list[Event] = []
        self.caps: dict[str, str] = {}  # a key's position: what this layout prints on it
        if not app.buttonThrowers:
            return  # offscreen
        thrower = app.buttonThrowers[0].node()
        for node in (thrower, app.mouseWatcherNode):  # or names would get "shift-" and the like
            node.set_modifier_buttons(ModifierButtons())
        thrower.raw_button_down_event, thrower.raw_button_up_event = "key-down", "key-up"
        thrower.specific_flag = False
        app.accept("key-down", self._key_down)
        app.accept("key-up", self.release)
        app.accept("buttonDown", lambda name: self.press(name) if name in _BUTTONS else None)
        app.accept("buttonUp", lambda name: self.release(name) if name in _BUTTONS else None)
        app.accept("buttonHold", lambda name: self.press(name) if name == "backspace" else None)
        app.accept("keystroke", self._typed)
        self.read_layout()

    def read_layout(self) -> None:
        layout = self._app.win.get_keyboard_map()
        self.caps = {
            layout.get_raw_button(n).name: layout.get_mapped_button(n).name.replace("none", "")
            or layout.get_mapped_button_label(n)
            for n in range(layout.get_num_buttons())
        }

    def action_of(self, key: str) -> str | None:
        return next((action for action, bound in self.bindings.items() if bound == key), None)

    def held_actions(self) -> set[str]:
        """The actions whose keys are down. None is during a shortcut, or Ctrl+S would walk."""
        if "ctrl" in self.held and not self.action_of("ctrl"):
            return set()
        return {action for action, key in self.bindings.items() if key in self.held}

    def cap(self, action: str) -> str:
        """What is printed on an action's key."""
        key = self.bindings[action]
        if key.startswith("ctrl+"):
            return f"Ctrl+{key[5:].title()}"
        cap = self.caps.get(key, "") if len(key) == 1 else ""
        return _LABELS.get(key) or (cap if len(cap) == 1 else key).title()

    def press(self, key: str) -> None:
        pointer = self._app.win.get_pointer(0) if self._app.buttonThrowers else None
        self._events.append(Event("down", key, (pointer.x, pointer.y) if pointer else (0, 0)))
        self.held.add(key)

    def release(self, name: str) -> None:
        key = _SAME_KEY.get(name, name)
        if key in self.held:
            self.held.remove(key)
            self._events.append(Event("up", key))

    def release_all(self) -> None:
        """Call on losing the focus: the window will get no event when the held keys come up."""
        self._events.clear()
        self.held.clear()

    def take_events(self) -> list[Event]:
        events, self._events = self._events, []
        return events

    def shortcut(self, key: str) -> str:
        """The binding for Ctrl with a key. It uses the letter on the cap, if that is Latin."""
        cap = self.caps.get(key, key).lower()
        return f"ctrl+{cap if cap.isascii() and cap.isalpha() and len(cap) == 1 else key}"

    def _key_down(self, name: str) -> None:
        key = _SAME_KEY.get(name, name)
        if key not in self.held and key not in _BUTTONS:
            if "ctrl" in self.held and key not in _SAME_KEY.values():
                self._events.append(Event("shortcut", key))
                self.held.add(key)
            else:
                self.press(key)

    def _typed(self, character: str) -> None:
        if character.isprintable():
            self._events.append(Event("text", character))
