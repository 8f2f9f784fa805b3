"""Turns the window's key and button events into one ordered list a frame."""

import time
from typing import Any, NamedTuple

from panda3d.core import ModifierButtons

from game.input.actions import ACTIONS
from game.input.bindings import MOST_KEYS, default_bindings
from game.input.keys import ARROWS, BUTTONS, WHEEL, WORK_WITH_CTRL
from game.input.layout import NO_KEY, Layout
from game.input.wheel import Wheel

_REPEATING = ("backspace", "page_up", "page_down")  # while they are held
_SAME_KEY = {
    **dict.fromkeys(("lshift", "rshift"), "shift"),
    **dict.fromkeys(("lcontrol", "rcontrol", "lmeta", "rmeta"), "ctrl"),  # Command, on a Mac
    **dict.fromkeys(("lalt", "ralt"), "alt"),
}


class Event(NamedTuple):
    kind: str  # "down", "up", "shortcut" for down with Ctrl held, or "text" for a character
    key: str  # as in game/input/keys.py, without "ctrl+"
    at: tuple[float, float] = (0, 0)  # the pointer, in pixels


class Keyboard:
    def __init__(self, app: Any) -> None:
        self.held: set[str] = set()
        self.bindings, self.layout = default_bindings(), Layout()
        self.wheel: Wheel[Event] = Wheel()
        self._app = app
        self._events: list[Event] = []
        self._scrolls: list[tuple[str, Event]] = []  # not yet through `wheel`
        if not app.buttonThrowers:
            return  # offscreen
        thrower = app.buttonThrowers[0].node()
        for node in (thrower, app.mouseWatcherNode):  # or names would get "shift-" and the like
            node.set_modifier_buttons(ModifierButtons())
        thrower.raw_button_down_event, thrower.raw_button_up_event = "key-down", "key-up"
        thrower.specific_flag = False
        app.accept("key-down", self._key_down)
        app.accept("key-up", self.release)
        app.accept("buttonDown", self._button_down)
        app.accept("buttonUp", lambda name: self.release(name) if name in BUTTONS else None)
        app.accept("buttonHold", self._repeat)
        app.accept("keystroke", self._typed)
        self.read_layout()

    def read_layout(self) -> None:
        self.layout = Layout.read(self._app.win.get_keyboard_map())

    def key_of(self, event: Event) -> str:
        """The name that a binding would have for a press."""
        return self.layout.shortcut(event.key) if event.kind == "shortcut" else event.key

    def actions_of(self, event: Event) -> list[str]:
        """The actions that a press is bound to: at most one, unless two may share a key."""
        actions = self._bound_to(self.key_of(event))
        return actions or (self._bound_to(event.key) if event.key in WORK_WITH_CTRL else [])

    def held_actions(self, nudging: bool = False) -> set[str]:
        """The held actions whose keys are down. Ctrl+S does not walk, unless Ctrl is bound.

        Ctrl with an arrow still looks, unless there is something for it to nudge.
        """
        kind, actions = "shortcut" if "ctrl" in self.held else "down", set()
        for key in self.held:
            actions.update(self.actions_of(Event(kind, key)))
            ignores_ctrl = not nudging if key in ARROWS else bool(self._bound_to("ctrl"))
            if kind == "shortcut" and ignores_ctrl:
                actions.update(self._bound_to(key))
        return {action for action in actions if ACTIONS[action].held}

    def cap(self, *actions: str) -> str:
        """The label of an action's main key, like "F1"; or of a group's, like "W  A  S  D"."""
        return self._caps(actions, 0) or NO_KEY

    def all_caps(self, *actions: str) -> str:
        """The same with the other keys too, like "F1 or /"."""
        caps = (self._caps(actions, slot) for slot in range(MOST_KEYS))
        return " or ".join(filter(None, caps)) or NO_KEY

    def press(self, key: str) -> None:
        self._events.append(self._press_of(key))
        self.held.add(key)

    def release(self, name: str) -> None:
        key = _SAME_KEY.get(name, name)
        if key in self.held:
            self.held.remove(key)
            self._events.append(self._press_of(key)._replace(kind="up"))

    def release_all(self) -> None:
        """Call on losing the focus: the window will get no event when the held keys come up."""
        self._events.clear()
        self.held.clear()

    def take_events(self) -> list[Event]:
        events, scrolls, self._events, self._scrolls = self._events, self._scrolls, [], []
        for step in self.wheel.steps(scrolls, time.perf_counter()):
            events += [step, Event("up", step.key)]
        return events

    def _bound_to(self, key: str) -> list[str]:
        return [action for action, keys in self.bindings.items() if key in keys]

    def _caps(self, actions: tuple[str, ...], slot: int) -> str:
        keys = [key for action in actions for key in self.bindings[action][slot : slot + 1]]
        return self.layout.group_label(keys)

    def _press_of(self, key: str) -> Event:
        pointer = self._app.win.get_pointer(0) if self._app.buttonThrowers else None
        kind = "shortcut" if "ctrl" in self.held and key not in _SAME_KEY.values() else "down"
        return Event(kind, key, (pointer.x, pointer.y) if pointer else (0, 0))

    def _key_down(self, name: str) -> None:
        key = _SAME_KEY.get(name, name)
        if key not in self.held and key not in (*BUTTONS, *WHEEL):
            self.press(key)

    def _button_down(self, name: str) -> None:
        if name in WHEEL:
            self._scrolls.append((name, self._press_of(name)))
        elif name in BUTTONS:
            self.press(name)

    def _repeat(self, name: str) -> None:
        if name in _REPEATING or (name in ARROWS and "ctrl" in self.held):
            self.press(name)

    def _typed(self, character: str) -> None:
        if character.isprintable():
            self._events.append(Event("text", character))
