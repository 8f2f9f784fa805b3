"""The game: a window, the session in it, and the loop that runs them."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from panda3d.core import WindowProperties

from engine.errors import WorldError, describe_error
from engine.voxels.coords import Float3
from game import garbage, home
from game.auto_detail import AutoDetail
from game.controls import Controls
from game.errors import GameError
from game.input.keyboard import Keyboard
from game.input.pointer import Pointer
from game.opening import OpenWorld, open_world
from game.quality import Quality
from game.rendering.shaders import check_shaders
from game.session import Session
from game.settings import Settings
from game.settings_file import save_settings
from game.sounds import Sounds
from game.ui.dialogs import Prompt, Question
from game.ui.hud import Hud
from game.ui.screen import Field, Menus
from game.ui.surface import Surface
from game.window import is_software_renderer

_TARGET_FPS, _SOFTWARE_TARGET_FPS = 50, 12


class Game:
    def __init__(
        self, app: Any, world: OpenWorld, settings: Settings, at: Float3 | None = None
    ) -> None:
        self.app, self.settings, self.view = app, settings, "normal"
        self.running = True
        self.software = is_software_renderer(app)
        self.keyboard, self.pointer, self.sounds = Keyboard(app), Pointer(app.win), Sounds(app)
        self.surface = Surface()
        self.hud, self.menus = Hud(self.surface, self.cap), Menus(self.surface)
        self.controls = Controls(self)
        self._saved_settings, self._windowed_size = settings, tuple(app.win.size)
        self._fullscreen = False
        self._frame_began = time.perf_counter()
        if app.buttonThrowers:
            app.win.close_request_event = "close-request"
            app.accept("close-request", self.quit)
        self._begin(world, at)

    @property
    def quality(self) -> Quality:
        return self.settings.video.chosen_quality(self.software)

    def cap(self, action: str) -> str:
        """What is printed on an action's key."""
        return self.keyboard.label(self.settings.keys[action])

    def frame(self) -> None:
        """Read the controls, move everything on, and draw."""
        now, session = time.perf_counter(), self.session
        seconds, self._frame_began, arriving = now - self._frame_began, now, session.arriving
        if tuple(self.app.win.size) != self.surface.pixels:
            self.apply_settings()
        self.controls.look(seconds)
        session.steer(seconds, self.controls.steering(), self.controls.glance())
        self.controls.handle_events()  # after aiming, so that a click acts on where it was made
        self.session.update(seconds, now)
        self.hud.frames_s.append(seconds)
        if self.settings.video.automatic_detail and not arriving and not self.menus.stack:
            self._adjust_detail(seconds)
        self.hud.update(
            self.session, bool(self.menus.stack), (self.settings.keys, self.keyboard.caps)
        )
        self.menus.update(self.pointer.position)
        if self.settings is not self._saved_settings and "mouse1" not in self.keyboard.held:
            self._save_settings()
        self.app.step()
        if arriving and not session.arriving:
            check_shaders()
            garbage.collect_only_the_young()

    def change_settings(self, section: str, **values: Any) -> None:
        self.settings = self.settings.changed(section, **values)
        self.apply_settings()

    def apply_settings(self) -> None:
        video, window = self.settings.video, self.app.win
        if video.fullscreen != self._fullscreen and self.app.buttonThrowers:
            self._fullscreen, pipe = video.fullscreen, self.app.pipe
            if video.fullscreen:
                self._windowed_size = tuple(window.size)
            size = (
                (pipe.get_display_width(), pipe.get_display_height())
                if video.fullscreen
                else self._windowed_size
            )
            window.request_properties(WindowProperties(fullscreen=video.fullscreen, size=size))
        if tuple(window.size) != self.surface.pixels:
            self.surface.resize(*window.size)
            self.menus.redraw()
        self._auto_detail, self._chosen_detail = AutoDetail(), self.quality.detail
        self.sounds.volume = self.settings.sound.volume
        self.session.stage.configure(self.quality, self.view, video.field_of_view)

    def is_playing(self, folder: Path) -> bool:
        return folder.resolve() == self.session.document.folder.resolve()

    def switch_to(self, folder: Path) -> None:
        """Play another world. If this one cannot be saved, or that one opened, nothing changes."""
        if not self.is_playing(folder):
            self.session.save()
            world = open_world(folder, self.settings, self.session.visitor)
            self.session.close()
            self._begin(world)
            garbage.collect_everything()
        self.menus.close()

    def reopen_after(self, move: Callable[[], Path]) -> None:
        """Close the world, move its folder, and open it again wherever it then is."""
        folder, visitor = self.session.document.folder, self.session.visitor
        self.session.save()
        self.session.close()
        try:
            folder = move()
        finally:
            self._begin(open_world(folder, self.settings, visitor))

    def quit(self) -> None:
        """Save and stop; or, if saving fails, ask what to do."""
        try:
            self.session.save()
            self.running = False
        except WorldError as error:
            self.menus.close()
            answers = {
                "Try again": self.quit,
                "Save elsewhere": self._ask_where,
                "Quit and lose them": self._abandon,
            }
            words = f"Your latest edits are not on disk: {error}"
            self.menus.open(Question(self.menus, "Saving failed", words, answers))

    def _adjust_detail(self, frame_s: float) -> None:
        usual_fps = _SOFTWARE_TARGET_FPS if self.software else _TARGET_FPS
        self._auto_detail.observe(frame_s, self.settings.video.target_fps or usual_fps)
        self.session.stage.camera.detail = self._auto_detail.detail(self._chosen_detail)

    def _ask_where(self) -> None:
        def save_to(text: str) -> None:
            if not text:
                raise GameError("type the folder to save to")
            self.session.save_copy(folder := Path(text).expanduser())
            print(f"The world is saved in {folder.resolve()}")
            self._abandon()

        usual = home.unused_name(Path.home(), f"{self.session.document.folder.name} rescued")
        self.menus.open(
            Prompt(
                self.menus, "Save a copy in this folder", Field("Folder", str(usual), 400), save_to
            )
        )

    def _abandon(self) -> None:
        self.running = self.session.must_save = False

    def _begin(self, world: OpenWorld, at: Float3 | None = None) -> None:
        self.session = Session(self.app, world, self.settings, self.sounds, self.hud.say, at)
        self.apply_settings()

    def _save_settings(self) -> None:
        try:
            save_settings(home.home() / "settings.toml", self.settings, self._saved_settings)
        except (GameError, OSError) as error:
            self.hud.say(f"The settings were not saved: {describe_error(error)}")
        self._saved_settings = self.settings
