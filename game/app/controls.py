"""Routes keys and the pointer to the menus, the player, the tools and the commands."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from game.app.commands import Commands
from game.input.keyboard import Event, Keyboard
from game.input.keys import BUTTONS
from game.input.pointer import Pointer
from game.input.wheel import IN_MENUS, IN_PLAY
from game.session.player import Steering
from game.session.session import Session
from game.settings.preferences import Preferences
from game.tools.tool import NUDGE
from game.ui.screen import Menus

_DEGREES_PER_PIXEL = 0.12
_KEY_TURN_DEGREES_S = 100
_ORBIT_GAIN = 3  # a drag turns the orbit this many times faster than the mouse turns the view
_CLICK_PX = 4  # a drag that is shorter than this is a click


@dataclass
class _OrbitDrag:
    key: str
    if_clicked: list[str]  # the actions of its key, which run only if it turns out not to drag
    at: tuple[float, float]
    moved_px: float = 0.0


class Controls:
    def __init__(
        self, keyboard: Keyboard, pointer: Pointer, menus: Menus, preferences: Preferences
    ) -> None:
        self._keyboard, self._pointer, self._menus = keyboard, pointer, menus
        self._preferences = preferences
        self._focused = True
        self._asked_for_click = self._click_awaited = False
        self._orbit_drag: _OrbitDrag | None = None
        self._pressed: dict[str, list[str]] = {}  # a key that is down: the actions that it ran

    def attach(self, session: Session, commands: Commands, pause: Callable[[], None]) -> None:
        """Control this session from now on."""
        self._session, self._commands, self._pause = session, commands, pause

    def update(self, seconds: float) -> None:
        self._watch_focus()
        nudging = NUDGE in self._session.toolbox.tool.key_help()
        held = set() if self._menus.stack else self._keyboard.held_actions(nudging)
        self._look(seconds, held)
        self._session.steer(seconds, _steering(held), self._cursor())
        self._handle_events()  # after aiming, so that a click acts on where it was made

    @property
    def _playing(self) -> bool:
        return not self._menus.stack and not self._session.arriving

    def _watch_focus(self) -> None:
        """Never play without the focus, so that the click which brings it back does not dig."""
        focused = self._pointer.window_has_focus
        if self._focused and not focused:
            self._keyboard.release_all()
            self._menus.end_drag()
        elif focused and not self._focused:
            self._keyboard.read_layout()
        self._focused = focused
        if self._playing and not focused:
            self._pause()

    def _look(self, seconds: float, held: set[str]) -> None:
        player, settings = self._session.player, self._preferences.settings.controls
        camera, orbiting = self._session.photo or player, player.orbit and not self._session.photo
        self._pointer.capture(self._playing and not orbiting)
        x, y = self._pointer.movement(seconds)
        self._ask_for_click()
        if not orbiting:
            self._orbit_drag = None
        elif drag := self._orbit_drag:
            now = self._pointer.position
            x, y = _ORBIT_GAIN * (now[0] - drag.at[0]), _ORBIT_GAIN * (now[1] - drag.at[1])
            drag.at, drag.moved_px = now, drag.moved_px + math.dist(now, drag.at)
        degrees = _DEGREES_PER_PIXEL * settings.sensitivity
        camera.turn(x * degrees, y * degrees * (1 if settings.invert_look else -1))
        if self._playing:
            right, up = _axis(held, "look_right", "look_left"), _axis(held, "look_up", "look_down")
            camera.turn(right * _KEY_TURN_DEGREES_S * seconds, up * _KEY_TURN_DEGREES_S * seconds)

    def _ask_for_click(self) -> None:
        """Some Wayland desktops hold the pointer only after a click. That click must not dig."""
        if not self._pointer.captured:
            self._asked_for_click = False
        elif self._pointer.escaped and not self._asked_for_click:
            self._asked_for_click = self._click_awaited = True
            self._commands.hud.say("Click in the window to keep the pointer inside it")

    def _cursor(self) -> tuple[float, float] | None:
        """Where the tools point: the middle of the picture, the free cursor, or nowhere."""
        if self._menus.stack or self._session.photo:
            return None
        if not self._session.player.orbit:
            return 0, 0
        (x, y), (width, height) = self._pointer.position, self._menus.surface.pixels
        degrees = self._preferences.settings.video.field_of_view
        per_pixel = 2 * math.tan(math.radians(degrees / 2)) / width
        return (x + 0.5 - width / 2) * per_pixel, (height / 2 - y - 0.5) * per_pixel

    def _handle_events(self) -> None:
        just_opened = False
        self._keyboard.wheel.pace = IN_MENUS if self._menus.stack else IN_PLAY
        for event in self._keyboard.take_events():
            awaited = self._click_awaited and event.key in BUTTONS  # see `_ask_for_click`
            if awaited:
                self._click_awaited = False
            if self._menus.stack:
                if not (just_opened and event.kind == "text"):  # the key that opened the menu
                    self._menus.handle(event)
                just_opened = False
            elif not awaited:
                self._handle_in_play(event)
                just_opened = bool(self._menus.stack)
        if self._menus.stack:
            self._session.toolbox.cancel()
            self._orbit_drag = None
            self._pressed.clear()

    def _handle_in_play(self, event: Event) -> None:
        if event.kind == "up":
            self._release(event.key)
        elif event.key == "escape":
            self._escape()
        elif event.kind != "text" and not self._session.arriving:
            self._press(event)

    def _press(self, event: Event) -> None:
        actions = self._keyboard.actions_of(event)
        if "orbit_drag" in actions and self._session.player.orbit:
            self._orbit_drag = _OrbitDrag(event.key, actions, event.at)
        else:
            self._pressed[event.key] = actions
            for action in actions:
                self._commands.run(action)

    def _release(self, key: str) -> None:
        for action in self._pressed.pop(key, ()):
            self._commands.release(action)
        if (drag := self._orbit_drag) and drag.key == key:
            self._orbit_drag = None
            if drag.moved_px < _CLICK_PX:
                for action in drag.if_clicked:
                    self._commands.run(action)

    def _escape(self) -> None:
        toolbox = self._session.toolbox
        if self._session.photo:
            self._commands.photography.escape()
        elif self._commands.hud.shows_progress and self._session.editor.writing:
            toolbox.cancel()
            self._session.editor.cancel()
        elif not toolbox.escape():
            self._pause()


def _axis(held: set[str], positive: str, negative: str) -> int:
    return (positive in held) - (negative in held)


def _steering(held: set[str]) -> Steering:
    forward, right = _axis(held, "forward", "back"), _axis(held, "right", "left")
    return Steering(forward, right, "jump" in held, "crouch" in held, "run" in held)
