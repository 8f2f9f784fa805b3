"""What the keys do in photo mode, and how the view follows its settings."""

import time
from collections.abc import Callable
from dataclasses import replace

from PIL import Image

from engine.collision.ray import cast_ray
from engine.core.coords import VOXELS_PER_M
from game.errors import GameError
from game.rendering.capture import save_png
from game.session.photo import FARTHEST_FOCUS_M, PhotoMode
from game.session.session import Session
from game.settings import home
from game.settings.preferences import Preferences
from game.ui.photo_screen import PhotoScreen
from game.ui.screen import Menus

_AS_USUAL = {"slower", "faster", "headlamp", "fullscreen"}


def save_screenshot(session: Session, picture: Image.Image, say: Callable[[str], None]) -> None:
    folder, stem = home.home() / "screenshots", time.strftime("%Y-%m-%d %H.%M.%S")

    def write() -> str:
        folder.mkdir(parents=True, exist_ok=True)
        save_png(picture, path := home.unused_name(folder, stem, ".png"))
        return f"Saved {path}"

    session.editor.run_aside(write, say)


class Photography:
    def __init__(
        self, session: Session, preferences: Preferences, menus: Menus, say: Callable[[str], None]
    ) -> None:
        self._session, self._preferences, self._menus, self._say = session, preferences, menus, say
        self._configured_for: object = None

    def enter(self) -> None:
        session, degrees = self._session, self._preferences.settings.video.field_of_view
        session.toolbox.cancel()
        self._menus.close()
        hour, size = session.world_preferences.hour, self._menus.surface.pixels
        session.photo = PhotoMode(session.player.viewpoint, hour, degrees, size)

    def escape(self) -> None:
        if (photo := self._session.photo) and photo.progress:
            photo.cancel()
        else:
            self._session.photo = None

    def run(self, photo: PhotoMode, action_id: str) -> bool:
        """Do what an action does in photo mode. False if that is what it always does."""
        match action_id:
            case "photo":
                self.escape()
            case _ if photo.progress:
                pass
            case "dig":
                self._focus(photo)
            case "place" | "screenshot":
                self._take(photo)
            case "bigger" | "smaller":
                photo.zoom(1 if action_id == "bigger" else -1)
            case "earlier" | "later":
                photo.hour = (photo.hour + (0.25 if action_id == "later" else -0.25)) % 24
            case "tools":
                self._menus.open(PhotoScreen(self._menus, photo, lambda: self._take(photo)))
            case _:
                return action_id not in _AS_USUAL
        return True

    def keep_view_configured(self, again: bool = False) -> None:
        """Call in each frame, and `again` when the settings or the window have changed."""
        photo, preferences = self._session.photo, self._preferences
        if photo and photo.progress:
            self._configured_for = "a still"
            return
        wanted = photo and (photo.field_of_view, bool(photo.blur))
        if again or wanted != self._configured_for:
            if self._configured_for == "a still":
                self._session.world_view.end_loading()
            self._configured_for = wanted
            quality = played = preferences.quality
            if photo and photo.blur:  # which `low` cannot show
                quality = preferences.at_least("medium")
                quality = replace(quality, view_m=played.view_m, detail=played.detail)
            degrees = photo.field_of_view if photo else preferences.settings.video.field_of_view
            self._session.world_view.configure(quality, degrees)

    def _focus(self, photo: PhotoMode) -> None:
        chunk_at, view = self._session.state.cells.chunk, photo.viewpoint
        self._session.editor.run(
            lambda: cast_ray(chunk_at, view.eye, view.direction, FARTHEST_FOCUS_M * VOXELS_PER_M),
            lambda hit: photo.focus_on(hit.distance if hit else None),
        )

    def _take(self, photo: PhotoMode) -> None:
        session, quality = self._session, self._preferences.at_least("high")
        self._menus.close()
        try:
            if quality.is_low:
                raise GameError("the graphics driver rejects the shaders that a photo needs")
            photo.take(
                session.world_view,
                quality,
                lambda still: save_screenshot(session, still, self._say),
            )
        except GameError as error:
            self._say(str(error))
            self.keep_view_configured(again=True)
