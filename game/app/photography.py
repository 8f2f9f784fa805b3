"""Screenshots, and what the keys do in photo mode."""

import time
from collections.abc import Callable

from PIL import Image

from engine.collision.ray import cast_ray
from engine.core.coords import VOXELS_PER_M
from game.app.view_config import ViewConfig
from game.errors import GameError
from game.rendering.capture import save_png
from game.session.photo import FARTHEST_FOCUS_M, PhotoMode
from game.session.session import Session
from game.settings import home
from game.settings.preferences import Preferences
from game.ui.photo_screen import PhotoScreen
from game.ui.screen import Menus

_ALSO_IN_PHOTO_MODE = {"slower", "faster", "headlamp", "fullscreen"}  # other actions do nothing


class Photography:
    def __init__(
        self,
        session: Session,
        preferences: Preferences,
        view_config: ViewConfig,
        menus: Menus,
        say: Callable[[str], None],
    ) -> None:
        self._session, self._preferences, self._view_config = session, preferences, view_config
        self._menus, self._say = menus, say

    def screenshot(self) -> None:
        """Of the view as it is, without the interface or the tool's preview."""
        session, interface = self._session, self._menus.surface.root
        interface.hide()
        session.previews.show(session.toolbox, visible=False)
        picture = session.scene.capture()
        interface.show()
        self._save(picture)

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

    def intercept(self, photo: PhotoMode, action_id: str) -> bool:
        """Do what an action means in photo mode. Returns False if it should run as usual."""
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
                return action_id not in _ALSO_IN_PHOTO_MODE
        return True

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
            photo.take(session.world_view, quality, self._save)
        except GameError as error:
            self._say(str(error))
            self._view_config.apply()

    def _save(self, picture: Image.Image) -> None:
        folder, stem = home.home() / "screenshots", time.strftime("%Y-%m-%d %H.%M.%S")

        def write() -> str:
            folder.mkdir(parents=True, exist_ok=True)
            save_png(picture, path := home.unused_name(folder, stem, ".png"))
            return f"Saved {path}"

        self._session.editor.run_aside(write, self._say)
