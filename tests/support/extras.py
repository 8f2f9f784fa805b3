"""Registers more terrains, actions and tools than the game has. `put` is `monkeypatch.setitem`."""

from engine.terrain.registry import GENERATORS
from game.input.actions import ACTIONS, Action, Topic
from game.tools.registry import TOOLS, Group
from game.tools.shapes import BoxTool

WORDS = ("Ox", "Spiral staircase", "Dome", "Archipelago")
FREE_KEYS = [
    f"ctrl+{key}"
    for key in (
        *"abcdefghijklmnopqrstuvwxyz0123456789-=[];',./",
        *(f"f{n}" for n in range(1, 13)),
        "space",
        "enter",
        "tab",
        "home",
        "end",
        "insert",
        "delete",
        "page_up",
        "page_down",
        *("caps_lock", "mouse2", "mouse4", "mouse5", "shift", "alt", "\\", "`"),
    )
]
FREE_KEYS += ["mouse4", "mouse5", "insert", "caps_lock", "\\", "`"]
FREE_KEYS = [key for key in FREE_KEYS if not any(key in each.keys for each in ACTIONS.values())]


def names(count):
    return [f"{WORDS[n % len(WORDS)]} {n}" for n in range(count)]


def add_terrains(put, count):
    for name in names(count):
        put(GENERATORS, name.lower(), GENERATORS["flat"])
    return [name.lower() for name in names(count)]


def add_actions(put, count, run=None):
    keys = zip(names(count), FREE_KEYS[:count], strict=True)
    actions = [
        Action(f"extra_{n}", key, name, list(Topic)[n % len(Topic)], run)
        for n, (name, key) in enumerate(keys)
    ]
    for action in actions:
        put(ACTIONS, action.id, action)
    return actions


def add_tools(put, count):
    kinds = [type("Extra", (BoxTool,), {"name": name}) for name in names(count)]
    for n, kind in enumerate(kinds):
        put(TOOLS, kind, (Group.BRUSH, Group.SHAPE, Group.OTHER)[n % 3])
    return kinds
