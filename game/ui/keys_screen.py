"""Every action with its keys, and the question that changes one."""

from collections.abc import Callable, Sequence
from functools import partial

from game.input.actions import ACTIONS, Action, Topic
from game.input.bindings import MOST_KEYS, default_bindings, rebound
from game.input.keyboard import Event, Keyboard
from game.settings.preferences import Preferences
from game.ui import theme
from game.ui.canvas import Canvas, Rect
from game.ui.dialogs import Question
from game.ui.layout import Row, in_columns
from game.ui.screen import ListScreen, Menus, Screen

_COLUMNS, _KEY_WIDTH, _ROW_HEIGHT = 2, 136, 26
_EMPTY = "…"  # on the button for a key that an action does not have


class KeysScreen(ListScreen):
    title = "Keys"
    size = (920, 520)

    def __init__(self, menus: Menus, preferences: Preferences, keyboard: Keyboard) -> None:
        super().__init__(menus)
        self._preferences, self._keyboard = preferences, keyboard

    def rows(self, canvas: Canvas, width: float) -> list[Row]:
        rows = []
        for topic in Topic:
            rows.append(Row(20, partial(_draw_heading, canvas, topic.name.title()), gap=2))
            actions = [action for action in ACTIONS.values() if action.topic is topic]
            for line in in_columns(actions, _COLUMNS):
                rows.append(Row(_ROW_HEIGHT, partial(self._draw_line, canvas, line), gap=4))
        return [*rows, Row(theme.ROW, partial(self._draw_reset, canvas))]

    def _draw_line(self, canvas: Canvas, line: Sequence[Action], area: Rect) -> None:
        for rect, action in zip(area.columns(_COLUMNS, 20), line, strict=False):
            keys, buttons = self._keyboard.bindings[action.id], rect.right_end(2 * _KEY_WIDTH)
            ink, room = theme.INK if keys else theme.ALARM, buttons.x - rect.x - 4
            canvas.text(rect.x, rect.middle[1], action.help, theme.SMALL, ink, fit=room)
            for slot, place in enumerate(buttons.columns(MOST_KEYS, 4)):
                label = self._keyboard.layout.label(keys[slot]) if keys[slot:] else _EMPTY
                color = theme.BUTTON if keys[slot:] else theme.WELL
                canvas.button(place, label, partial(self._ask, action, slot), color=color)

    def _draw_reset(self, canvas: Canvas, area: Rect) -> None:
        canvas.button(area.right_end(2 * _KEY_WIDTH), "Reset all", self._ask_to_reset)

    def _ask_to_reset(self) -> None:
        answers = {"Keep mine": self.menus.back, "Reset them": self._reset}
        words = "Every action gets its usual keys back."
        self.menus.open(Question(self.menus, "Reset all the keys?", words, answers))

    def _reset(self) -> None:
        self._preferences.change("keys", **default_bindings())
        self.menus.back()

    def _ask(self, action: Action, slot: int) -> None:
        bind = partial(self._bind, action.id, slot)
        self.menus.open(KeyPrompt(self.menus, action.help, self._keyboard, bind))

    def _bind(self, action: str, slot: int, key: str | None) -> None:
        before = self._keyboard.bindings
        after = rebound(before, action, slot, key)
        self._preferences.change("keys", **after)
        self.message = ". ".join(
            f"“{ACTIONS[other].help}” "
            + (f"is now {self._keyboard.all_caps(other)}" if keys else "now has no key")
            for other, keys in after.items()
            if other != action and keys != before[other]
        )


def _draw_heading(canvas: Canvas, heading: str, rect: Rect) -> None:
    canvas.text(rect.x, rect.middle[1], heading, theme.SMALL, theme.ACCENT)


class KeyPrompt(Screen):
    """Takes the next press as a key. It stays open, with the reason, if `accept` raises.

    The left button works the menus, and Ctrl begins a shortcut, so those two are buttons.
    """

    size = (500, 170)

    def __init__(
        self, menus: Menus, title: str, keyboard: Keyboard, accept: Callable[[str | None], None]
    ) -> None:
        super().__init__(menus)
        self.title, self._keyboard, self._accept = title, keyboard, accept

    def key(self, event: Event) -> bool:
        if event.key in ("escape", "mouse1", "ctrl"):
            return False
        self._choose(self._keyboard.key_of(event))
        return True

    def draw(self, canvas: Canvas, area: Rect) -> None:
        canvas.text(area.x, area.y + 12, "Press a key or a mouse button, or turn the wheel.")
        answers = {"Left click": "mouse1", "Ctrl": "ctrl", "No key": None}
        row = Rect(area.x, area.bottom - theme.ROW, area.width, theme.ROW)
        for rect, (label, key) in zip(row.columns(len(answers)), answers.items(), strict=True):
            canvas.button(rect, label, partial(self._choose, key))

    def _choose(self, key: str | None) -> None:
        with_ctrl = key == "mouse1" and "ctrl" in self._keyboard.held
        self._accept("ctrl+mouse1" if with_ctrl else key)
        self.menus.back()
