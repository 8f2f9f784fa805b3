"""The lists of controls in the pause menu and in the corner of the screen, made from ACTIONS."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from game.input.actions import ACTIONS, Action, Topic
from game.input.keyboard import Keyboard
from game.input.layout import NO_KEY
from game.ui import theme
from game.ui.canvas import Canvas, Rect

LINE = 21  # the height of a line
OVERHANG = 6  # how far a line may reach beyond each side of its area
_MOST_KEYS_WIDTH, _MOST_BRIEF_KEYS_WIDTH, _GAP = 160, 140, 10


class Line(NamedTuple):
    keys: str
    words: str


def control_lines(
    canvas: Canvas, keyboard: Keyboard, visitor: bool, corner: bool = False
) -> list[Line]:
    """Topic by topic, with the keys as they are bound."""
    lines: list[Line] = []
    for topic in Topic:
        sharing: dict[str, list[Action]] = {}  # words: the actions that have them
        for action in ACTIONS.values():
            words = action.corner_line if corner else action.line or action.help
            if action.topic is topic and words and (action.visitor or not visitor):
                sharing.setdefault((visitor and action.visitor_line) or words, []).append(action)
        for words, actions in sharing.items():
            # A visitor builds nothing, so a building action's own help would mislead.
            own_words = not (visitor and topic is Topic.BUILDING)
            lines += _lines_of(canvas, keyboard, words, actions, corner, own_words)
    return [*lines, Line("Esc", "Menu and all controls")] if corner else lines


def _lines_of(
    canvas: Canvas,
    keyboard: Keyboard,
    words: str,
    actions: Sequence[Action],
    brief: bool,
    own_words: bool,
) -> Iterator[Line]:
    """Actions share a line if their keys fit on it and pair up. If not, each key has its own."""

    def fits(keys: str) -> bool:
        return canvas.width_of(keys, theme.SMALL) <= (
            _MOST_BRIEF_KEYS_WIDTH if brief else _MOST_KEYS_WIDTH
        )

    bound = [keyboard.bindings[action.id] for action in actions]
    if len(set(map(len, bound))) == 1:
        together = keyboard.all_caps(*(action.id for action in actions))
        apart = [keyboard.layout.group_label(keys) for keys in zip(*bound, strict=True)]
        for labels in ([together], apart[:1] if brief else apart):
            if all(map(fits, labels)):
                yield from (Line(label, words) for label in labels)
                return
    for action, keys in zip(actions, bound, strict=True):
        for label in [*map(keyboard.layout.label, keys)] or [NO_KEY]:
            yield Line(label, action.help if own_words else words)


def keys_width(canvas: Canvas, lines: Sequence[Line]) -> float:
    """The width of the column that holds the keys of these lines."""
    return max(canvas.width_of(line.keys, theme.SMALL) for line in lines)


def draw_controls(canvas: Canvas, area: Rect, lines: Sequence[Line], keys_width: float) -> None:
    room = area.width - keys_width - _GAP + OVERHANG
    keys = "\n".join(line.keys for line in lines)
    words = "\n".join(canvas.shortened(line.words, room, theme.SMALL) for line in lines)
    x, y = area.x + keys_width, area.y + LINE / 2
    canvas.text(x, y, keys, theme.SMALL, theme.ACCENT, "right", pitch=LINE)
    canvas.text(x + _GAP, y, words, theme.SMALL, pitch=LINE)
