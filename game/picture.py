"""Draws a fully loaded view with the game's renderer, without a window."""

from collections.abc import Callable

from PIL import Image

from engine.physics.body import EYE_BELOW_TOP, STANDING
from engine.physics.ray import is_water
from engine.voxels.coords import Float3
from game.memory import Habits, Place
from game.opening import OpenWorld
from game.rendering.scene import Ambience
from game.rendering.shaders import check_shaders
from game.rendering.viewpoint import Viewpoint
from game.settings import Settings
from game.stage import Stage
from game.window import is_software_renderer


def usual_viewpoint(world: OpenWorld, at: Float3 | None, look_at: Float3 | None) -> Viewpoint:
    """What is not given is as the player left off, or as a new one would start."""
    if at and look_at:
        return Viewpoint.towards(at, look_at)
    place = Place.load(world.document.meta.get("player")).or_spawn(world.document.generator)
    x, y, z = place.feet
    eye = at or (x, y + STANDING - EYE_BELOW_TOP, z)
    return Viewpoint.towards(eye, look_at) if look_at else Viewpoint(eye, place.yaw, place.pitch)


class Photographer:
    def __init__(self, app: object, world: OpenWorld, settings: Settings) -> None:
        self._app, self._world, self._settings = app, world, settings
        self.stage = Stage(app, world, settings.streaming)
        self._habits = Habits.load(world.document.meta.get("habits"))

    def shoot(
        self,
        viewpoint: Viewpoint,
        view: str = "normal",
        hour: float | None = None,
        headlamp: bool = False,
        progress: Callable[[str, float], None] = lambda *_: None,
    ) -> Image.Image:
        stage, video = self.stage, self._settings.video
        stage.configure(video.chosen_quality(is_software_renderer(self._app)), video.field_of_view)
        stage.scene.set_view(view)
        stage.load_everything(viewpoint, progress)
        hour = self._habits.hour if hour is None else hour
        under_water = is_water(self._world.document.cells.chunk, viewpoint.eye)
        stage.scene.ambience = Ambience(hour, headlamp, under_water)
        stage.scene.update(viewpoint, -1.0, redraw_shadows=True)
        picture = stage.scene.capture()
        check_shaders()
        return picture
