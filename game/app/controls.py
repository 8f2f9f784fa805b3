"""Routes keys and the pointer to the menus, the player, the tools and the commands."""

import math
from collections.abc import Callable

from game.app.commands import Commands
from game.input.bindings import HOTBAR_KEYS, LOOK_KEYS
from game.input.keyboard import Event, Keyboard
from game.input.pointer import Pointer
from game.session.player import Steering
from game.session.session import Session
from game.settings.preferences import Preferences
from game.tools import modifiers
from game.tools.paste import PasteTool
from game.ui.screen import Menus

DEGREES_PER_PIXEL = 0.12
_KEY_TURN_DEGREES_S = 100
_CLICK_PX = 4  # a middle button that moves less than this picks, and does not orbit


class Controls:
    def __init__(
        self, keyboard: Keyboard, pointer: Pointer, menus: Menus, preferences: Preferences
    ) -> None:
        self._keyboard, self._pointer, self._menus = keyboard, pointer, menus
        self._preferences = preferences
        self._focused = False
        self._asked_for_click = self._click_awaited = False
        # While the middle button turns the orbit: the pointer's place, and pixels moved so far.
        self._orbit_drag: tuple[tuple[float, float], float] | None = None

    def attach(self, session: Session, commands: Commands, pause: Callable[[], None]) -> None:
        """Control this session from now on."""
        self._session, self._commands, self._pause = session, commands, pause

    def update(self, seconds: float) -> None:
        self._watch_focus()
        self._look(seconds)
        self._session.steer(seconds, self._steering(), self._glance())
        self._handle_events()  # after aiming, so that a click acts on where it was made

    @property
    def _playing(self) -> bool:
        return not self._menus.stack and not self._session.arriving

    def _watch_focus(self) -> None:
        """Pause on losing the focus, so that the click which brings it back does not dig."""
        focused = self._pointer.window_has_focus
        if self._focused and not focused:
            self._keyboard.release_all()
            if self._playing:
                self._pause()
        elif focused and not self._focused:
            self._keyboard.read_layout()
        self._focused = focused

    def _look(self, seconds: float) -> None:
        player, settings = self._session.player, self._preferences.settings.controls
        self._pointer.capture(self._playing and not player.orbit)
        x, y = self._pointer.movement(seconds)
        self._ask_for_click()
        if self._orbit_drag:
            (before, moved), now = self._orbit_drag, self._pointer.position
            x, y = 3 * (now[0] - before[0]), 3 * (now[1] - before[1])
            self._orbit_drag = now, moved + math.dist(now, before)
        degrees = DEGREES_PER_PIXEL * settings.sensitivity
        player.turn(x * degrees, y * degrees * (1 if settings.invert_look else -1))
        for key in LOOK_KEYS.keys() & self._keyboard.held if self._playing else ():
            player.turn(*(way * _KEY_TURN_DEGREES_S * seconds for way in LOOK_KEYS[key]))

    def _ask_for_click(self) -> None:
        """Some Wayland desktops hold the pointer only after a click. That click must not dig."""
        if not self._pointer.captured:
            self._asked_for_click = self._click_awaited = False
        elif self._pointer.escaped and not self._asked_for_click:
            self._asked_for_click = self._click_awaited = True
            self._commands.hud.say("Click in the window to keep the pointer inside it")

    def _steering(self) -> Steering:
        held = set() if self._menus.stack else self._keyboard.held_actions()
        forward = ("forward" in held) - ("back" in held)
        right = ("right" in held) - ("left" in held)
        return Steering(forward, right, "jump" in held, "crouch" in held, "run" in held)

    def _glance(self) -> tuple[float, float] | None:
        """Where the tools point: the middle of the picture, the free cursor, or nowhere."""
        if self._menus.stack:
            return None
        if not self._session.player.orbit:
            return 0, 0
        (x, y), (width, height) = self._pointer.position, self._menus.surface.pixels
        degrees = self._preferences.settings.video.field_of_view
        per_pixel = 2 * math.tan(math.radians(degrees / 2)) / width
        return (x + 0.5 - width / 2) * per_pixel, (height / 2 - y - 0.5) * per_pixel

    def _handle_events(self) -> None:
        just_opened = False
        for event in self._keyboard.take_events():
            if self._menus.stack:
                if not (just_opened and event.kind == "text"):  # the key that opened the menu
                    self._menus.handle(event)
                just_opened = False
            else:
                self._handle_in_play(event)
                just_opened = bool(self._menus.stack)
        if self._menus.stack:
            self._session.toolbox.cancel()
            self._orbit_drag = None

    def _handle_in_play(self, event: Event) -> None:
        session, key = self._session, event.key
        if event.kind == "text" or (session.arriving and key != "escape"):
            return
        if event.kind == "up":
            self._release(key)
        elif key == "escape":
            self._escape()
        elif key.startswith("wheel"):
            self._scroll(1 if key == "wheel_up" else -1)
        elif key.startswith("mouse") and self._click_awaited:
            self._click_awaited = False
        elif key.startswith("mouse"):
            self._click(event)
        elif key in HOTBAR_KEYS:
            session.context.slot = HOTBAR_KEYS.index(key)
            session.toolbox.take_builder()
        else:
            key = self._keyboard.shortcut(key) if event.kind == "shortcut" else key
            self._commands.run(self._keyboard.action_of(key))

    def _escape(self) -> None:
        toolbox = self._session.toolbox
        if toolbox.tool.action:
            toolbox.cancel()
        elif isinstance(toolbox.tool, PasteTool):
            toolbox.take_builder()
        else:
            self._pause()

    def _scroll(self, by: int) -> None:
        if "ctrl" in self._keyboard.held or self._session.visitor:
            self._commands.run("faster" if by > 0 else "slower")
        else:
            self._session.toolbox.tool.scroll(by)

    def _click(self, event: Event) -> None:
        session = self._session
        if not self._commands.may_build():
            return
        if event.key != "mouse2":
            session.toolbox.press("dig" if event.key == "mouse1" else session.context.mode)
        elif session.player.orbit:
            self._orbit_drag = event.at, 0.0
        else:
            modifiers.pick(session.toolbox)

    def _release(self, key: str) -> None:
        toolbox = self._session.toolbox
        if key in ("mouse1", "mouse3"):
            toolbox.release()
        elif key == "mouse2" and self._orbit_drag:
            if self._orbit_drag[1] < _CLICK_PX:
                modifiers.pick(toolbox)
            self._orbit_drag = None
