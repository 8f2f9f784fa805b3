"""The game: it puts the window's parts and a session together, and runs them a frame at a time."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from engine.core.coords import Float3
from engine.core.errors import WorldError
from game.app import garbage
from game.app.auto_detail import AutoDetail
from game.app.commands import Commands
from game.app.controls import Controls
from game.app.photography import Photography
from game.app.view_config import ViewConfig
from game.input.keyboard import Keyboard
from game.input.pointer import Pointer
from game.rendering.placement import FullScreen
from game.rendering.software import overlap_pixels_with_next_frame
from game.rendering.window import is_software_renderer
from game.session.opening import OpenWorld, open_world
from game.session.session import Session
from game.session.sounds import Sounds
from game.settings.preferences import Preferences
from game.settings.schema import Settings
from game.ui.guide import Guide
from game.ui.hud import Hud
from game.ui.loading import upgrade_screen
from game.ui.pause import PauseScreen
from game.ui.rescue import offer_rescue
from game.ui.screen import Menus
from game.ui.settings_screen import SettingsScreen
from game.ui.surface import Surface
from game.ui.worlds import WorldsScreen


class Game:
    def __init__(
        self, app: Any, world: OpenWorld, settings: Settings, at: Float3 | None = None
    ) -> None:
        self.app = app
        self.running = self.must_save = True
        self.preferences = Preferences(settings, is_software_renderer(app), self._apply_settings)
        self.keyboard, self.pointer, self.sounds = Keyboard(app), Pointer(app.win), Sounds(app)
        self.surface = Surface()
        overlap_pixels_with_next_frame(app, self.surface.root)
        self.hud = Hud(self.surface, self.keyboard, Guide(self.preferences))
        self.menus = Menus(self.surface)
        self.controls = Controls(self.keyboard, self.pointer, self.menus, self.preferences)
        self._full_screen = FullScreen(app)
        self._frame_began = time.perf_counter()
        if app.buttonThrowers:
            app.win.close_request_event = "close-request"
            app.accept("close-request", self.quit)
        self._begin(world, at)

    def frame(self) -> None:
        """Read the controls, move everything on, and draw."""
        now, was_arriving = time.perf_counter(), self.session.arriving
        seconds, self._frame_began = now - self._frame_began, now
        if self._window_was_resized:
            self._apply_settings()
        if not was_arriving:
            garbage.collect_young()

        self.controls.update(seconds)  # a click in a menu may replace the session
        session, in_menu = self.session, bool(self.menus.stack)
        if session.photo:
            session.photo.step()
        self._view_config.update()
        session.update(seconds, now)
        if not (was_arriving or in_menu or session.photo):
            self._adjust_detail(seconds)

        self.hud.update(session, seconds, in_menu)
        self.menus.update(self.pointer.position)
        if not self.menus.dragging and (save := self.preferences.unsaved()):
            session.editor.run_aside(save)

        self.app.step()
        if problem := session.world_view.avoid_rejected_shaders(self.preferences.do_without):
            self.hud.say(problem)
        if was_arriving and not session.arriving:
            garbage.freeze_all()

    def is_playing(self, folder: Path) -> bool:
        return folder.resolve() == self.session.state.folder.resolve()

    def switch_to(self, folder: Path) -> None:
        """Play another world. If this one cannot be saved, or that one opened, nothing changes."""
        if not self.is_playing(folder):
            self.session.save()
            settings, visitor = self.preferences.settings, self.session.visitor
            with upgrade_screen(self.app, self.surface) as show:
                world = open_world(folder, settings, visitor, upgrading=show)
            self.session.close()
            self._begin(world)
            garbage.collect_after_loading()
        self.menus.close()

    def reopen_after(self, move: Callable[[], Path]) -> None:
        """Close the world, move its folder, and open it again wherever it then is."""
        folder, visitor = self.session.state.folder, self.session.visitor
        self.session.save()
        self.session.close()
        try:
            folder = move()
        finally:
            self._begin(open_world(folder, self.preferences.settings, visitor))
            self.menus.stack[0] = self._pause_screen()  # the old one would act on a closed world
            garbage.collect_after_loading()

    def quit(self) -> None:
        """Save and stop; or, if saving fails, ask what to do."""
        try:
            self.session.save()
            self.running = False
        except WorldError as error:
            offer_rescue(self.menus, self.session, error, retry=self.quit, leave=self._abandon)

    @property
    def _window_was_resized(self) -> bool:
        return tuple(self.app.win.size) != self.surface.pixels

    def _abandon(self) -> None:
        self.running = self.must_save = False

    def _begin(self, world: OpenWorld, at: Float3 | None = None) -> None:
        preferences, hud, menus = self.preferences, self.hud, self.menus
        session = Session(self.app, world, preferences.settings, self.sounds, hud.say, at)
        self.session = session
        self._view_config = ViewConfig(session, preferences)
        self._photography = Photography(session, preferences, self._view_config, menus, hud.say)
        commands = Commands(session, preferences, hud, menus, self.keyboard, self._photography)
        self.controls.attach(session, commands, lambda: menus.open(self._pause_screen()))
        self._apply_settings()

    def _pause_screen(self) -> PauseScreen:
        menus = self.menus
        settings = partial(SettingsScreen, menus, self.preferences, self.keyboard)
        worlds = partial(WorldsScreen, menus, self)
        photo = self._photography.enter
        return PauseScreen(menus, self.session, self.keyboard, settings, worlds, photo, self.quit)

    def _apply_settings(self) -> None:
        settings = self.preferences.settings
        if self._full_screen.set(settings.video.fullscreen):
            self.pointer.expect_window_to_move()
        if self._window_was_resized:
            self.surface.resize(*self.app.win.size)
            self.menus.redraw()
        self._auto_detail = AutoDetail(self.preferences.quality.detail)
        self.keyboard.bindings, self.sounds.volume = settings.keys, settings.sound.volume
        self._view_config.apply()
        garbage.trim_soon()

    def _adjust_detail(self, frame_s: float) -> None:
        if self.preferences.settings.video.automatic_detail:
            self._auto_detail.observe(frame_s, self.preferences.target_fps)
            self.session.world_view.camera.detail = self._auto_detail.detail
