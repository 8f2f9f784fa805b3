"""Routes keys and the pointer to the menus, the player and the tools."""

import math
from typing import TYPE_CHECKING

from game.commands import building_commands, looking_commands
from game.input.bindings import HOTBAR_KEYS, LOOK_KEYS
from game.input.keyboard import Event
from game.player import Steering
from game.ui.pause import PauseScreen

if TYPE_CHECKING:
    from game.app import Game

DEGREES_PER_PIXEL = 0.12
_KEY_TURN_DEGREES_S = 100
_CLICK_PX = 4  # a middle button that moves less than this picks, and does not orbit


class Controls:
    def __init__(self, game: "Game") -> None:
        self._game = game
        self._focused = False
        self._orbit_drag: tuple[tuple[float, float], float] | None = None  # last place; way gone

    def steering(self) -> Steering:
        game = self._game
        held = game.keyboard.held
        if game.menus.stack or ("ctrl" in held and "ctrl" not in game.settings.keys.values()):
            return Steering()
        down = {action for action, key in game.settings.keys.items() if key in held}
        forward, right = (
            ("forward" in down) - ("back" in down),
            ("right" in down) - ("left" in down),
        )
        return Steering(forward, right, "jump" in down, "crouch" in down, "run" in down)

    def glance(self) -> tuple[float, float] | None:
        """Where the tools point: the middle of the picture, the free cursor, or nowhere."""
        game = self._game
        if game.menus.stack:
            return None
        if not game.session.player.orbit:
            return 0, 0
        (x, y), (width, height) = game.pointer.position, game.surface.pixels
        per_pixel = 2 * math.tan(math.radians(game.settings.video.field_of_view / 2)) / width
        return (x + 0.5 - width / 2) * per_pixel, (height / 2 - y - 0.5) * per_pixel

    def look(self, seconds: float) -> None:
        game, player = self._game, self._game.session.player
        self._watch_focus()
        playing = not game.menus.stack and not game.session.arriving
        game.pointer.capture(playing and not player.orbit)
        x, y = game.pointer.movement(seconds)
        if self._orbit_drag:
            (before, gone), now = self._orbit_drag, game.pointer.position
            x, y = 3 * (now[0] - before[0]), 3 * (now[1] - before[1])
            self._orbit_drag = now, gone + math.dist(now, before)
        settings = game.settings.controls
        degrees = DEGREES_PER_PIXEL * settings.sensitivity
        player.turn(x * degrees, y * degrees * (1 if settings.invert_look else -1))
        for key in LOOK_KEYS.keys() & game.keyboard.held if playing else ():
            player.turn(*(way * _KEY_TURN_DEGREES_S * seconds for way in LOOK_KEYS[key]))

    def handle_events(self) -> None:
        game, opener = self._game, False
        for event in game.keyboard.take_events():
            if game.menus.stack:
                if not (opener and event.kind == "text"):  # the letter of the key that opened it
                    game.menus.handle(event)
                opener = False
            else:
                self._handle_in_play(event)
                opener = bool(game.menus.stack)
        if game.menus.stack:
            game.session.toolbox.cancel()
            self._orbit_drag = None

    def _watch_focus(self) -> None:
        """Pause on losing the focus, so that the click which brings it back does not dig."""
        game, focused = self._game, self._game.pointer.window_has_focus
        if self._focused and not focused:
            game.keyboard.release_all()
            if not game.menus.stack and not game.session.arriving:
                game.menus.open(PauseScreen(game))
        elif focused and not self._focused:
            game.keyboard.read_layout()
        self._focused = focused

    def _handle_in_play(self, event: Event) -> None:
        game, session, key = self._game, self._game.session, event.key
        if event.kind == "text" or (session.arriving and key != "escape"):
            return
        if event.kind == "up":
            self._release(key)
        elif key == "escape":
            if session.toolbox.tool.action:
                session.toolbox.cancel()
            else:
                game.menus.open(PauseScreen(game))
        elif key.startswith(("mouse", "wheel")):
            self._click(event)
        elif key in HOTBAR_KEYS:
            session.bench.slot = HOTBAR_KEYS.index(key)
        else:
            self._command(game.keyboard.shortcut(key) if event.kind == "shortcut" else key)

    def _command(self, key: str) -> None:
        game = self._game
        action = next((action for action, bound in game.settings.keys.items() if bound == key), "")
        building = building_commands(game)
        command = looking_commands(game).get(action) or building.get(action)
        if command and not (action in building and self._is_visitor()):
            command()

    def _click(self, event: Event) -> None:
        session, key = self._game.session, event.key
        if self._is_visitor():
            return
        if key.startswith("wheel"):
            by = 1 if key == "wheel_up" else -1
            if "ctrl" in self._game.keyboard.held:
                session.player.shift_gear(by)
            else:
                session.toolbox.tool.scroll(by)
        elif key != "mouse2":
            session.toolbox.press("dig" if key == "mouse1" else session.bench.mode)
        elif session.player.orbit:
            self._orbit_drag = event.at, 0.0
        else:
            session.toolbox.pick()

    def _release(self, key: str) -> None:
        toolbox = self._game.session.toolbox
        if key in ("mouse1", "mouse3"):
            toolbox.release()
        elif key == "mouse2" and self._orbit_drag:
            if self._orbit_drag[1] < _CLICK_PX:
                toolbox.pick()
            self._orbit_drag = None

    def _is_visitor(self) -> bool:
        if visitor := self._game.session.visitor:
            self._game.hud.say("A visitor can only look around")
        return visitor
