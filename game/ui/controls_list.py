"""The lists of controls in the pause menu and in the corner of the screen, made from ACTIONS."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from game.input.actions import ACTIONS, Topic
from game.ui import theme
from game.ui.canvas import Canvas, Rect

LINE = 21  # the height of one
OVERHANG = 6  # how far a line may reach beyond each side of its area
_KEYS_WIDTH, _WORDS_AT = 92, 102


class Line(NamedTuple):
    words: str
    actions: tuple[str, ...] = ()  # whose keys are shown beside the words
    fixed_keys: str = ""  # shown if there are no actions


class _Fixed(NamedTuple):
    """A control that cannot be rebound. It has the words that each list shows, or none."""

    topic: Topic
    keys: str
    line: str = ""
    corner_line: str = ""
    builder: bool = True
    visitor: bool = False


_FIXED = (
    _Fixed(Topic.LOOKING, "Wheel", "Flying speed", "Flying speed", builder=False, visitor=True),
    _Fixed(Topic.LOOKING, "Arrows", "Look, like the mouse", visitor=True),
    _Fixed(Topic.BUILDING, "Left click", "Dig", "Dig"),
    _Fixed(Topic.BUILDING, "Right click", "Place", "Place"),
    _Fixed(Topic.BUILDING, "Middle click", "Pick a material"),
    _Fixed(Topic.BUILDING, "Wheel", "Size", "Size"),
    _Fixed(Topic.BUILDING, "1–9", "Hotbar", "Hotbar"),
    _Fixed(Topic.GENERAL, "Esc", corner_line="Menu and all controls", visitor=True),
)


def control_lines(visitor: bool, corner: bool = False) -> tuple[Line, ...]:
    """Topic by topic: the fixed controls, and then the actions."""
    lines = []
    for topic in Topic:
        for fixed in _FIXED:
            words = fixed.corner_line if corner else fixed.line
            if fixed.topic is topic and words and (fixed.visitor if visitor else fixed.builder):
                lines.append(Line(words, fixed_keys=fixed.keys))
        sharing: dict[str, list[str]] = {}  # words: the actions that have them
        for action in ACTIONS.values():
            words = action.corner_line if corner else action.line or action.help
            if action.topic is topic and words and (action.visitor or not visitor):
                words = (visitor and action.visitor_line) or words
                sharing.setdefault(words, []).append(action.id)
        lines += [Line(words, tuple(actions)) for words, actions in sharing.items()]
    return tuple(lines)


ESSENTIALS = control_lines(visitor=False, corner=True)
VISITING = control_lines(visitor=True, corner=True)


def draw_controls(
    canvas: Canvas, area: Rect, lines: Sequence[Line], cap: Callable[[str], str]
) -> None:
    """`cap` gives the label of an action's key."""
    labels = ("  ".join(map(cap, line.actions)) or line.fixed_keys for line in lines)
    keys = "\n".join(
        canvas.shortened(label, _KEYS_WIDTH + OVERHANG, theme.SMALL) for label in labels
    )
    room = area.width - _WORDS_AT + OVERHANG
    words = "\n".join(canvas.shortened(line.words, room, theme.SMALL) for line in lines)
    y = area.y + LINE / 2
    canvas.text(area.x + _KEYS_WIDTH, y, keys, theme.SMALL, theme.ACCENT, "right", pitch=LINE)
    canvas.text(area.x + _WORDS_AT, y, words, theme.SMALL, pitch=LINE)
