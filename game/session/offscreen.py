"""Draws a fully loaded view with the game's renderer, without a window."""

from collections.abc import Callable

from PIL import Image

from engine.collision.character import EYE_BELOW_TOP, STANDING
from engine.core.coords import Float3
from engine.core.viewpoint import Viewpoint
from game.errors import GameError
from game.rendering.capture import Samples
from game.rendering.scene import Ambience
from game.rendering.window import is_software_renderer
from game.session.opening import OpenWorld
from game.session.world_view import WorldView
from game.settings.player_state import Pose, WorldPreferences
from game.settings.schema import Settings


def usual_viewpoint(world: OpenWorld, at: Float3 | None, look_at: Float3 | None) -> Viewpoint:
    """What is not given is as the player left off, or as a new one would start."""
    if at and look_at:
        return Viewpoint.towards(at, look_at)
    pose = Pose.load(world.state.meta.get("player")).or_spawn(world.state.generator)
    x, y, z = pose.feet
    eye = at or (x, y + STANDING - EYE_BELOW_TOP, z)
    return Viewpoint.towards(eye, look_at) if look_at else Viewpoint(eye, pose.yaw, pose.pitch)


class OffscreenRenderer:
    def __init__(self, app: object, world: OpenWorld, settings: Settings) -> None:
        self._app, self._world, self._settings = app, world, settings
        self.world_view = WorldView(app, world, settings.streaming)
        self._world_preferences = WorldPreferences.load(world.state.meta.get("habits"))

    def shoot(
        self,
        viewpoint: Viewpoint,
        view: str = "normal",
        hour: float | None = None,
        headlamp: bool = False,
        progress: Callable[[str, float], None] = lambda *_: None,
        samples: int = 1,
    ) -> Image.Image:
        world_view, video = self.world_view, self._settings.video
        world_view.configure(
            self._settings.chosen_quality(is_software_renderer(self._app)), video.field_of_view
        )
        world_view.scene.set_view(view)
        world_view.load_everything(viewpoint, progress)
        if (state := self._world.state).read_only:  # somebody may be building there meanwhile
            state.palette.extend(state.database.meta().get("palette", {}))
        hour = self._world_preferences.hour if hour is None else hour
        water_level = world_view.water_level(self._world.state.cells.chunk, viewpoint.eye)
        world_view.scene.ambience, taken = Ambience(hour, headlamp, water_level), Samples()
        for sample in range(samples):
            world_view.scene.prepare_sample(viewpoint, -1.0, sample, samples)
            taken.add(world_view.scene.capture())
            if problem := world_view.avoid_rejected_shaders(self._do_without):
                if world_view.scene.view != view:  # a picture of another view would mislead
                    raise GameError(problem)
                world_view.streamer.queue.report(problem)
                return self.shoot(viewpoint, view, hour, headlamp, progress, samples)
            progress("Drawing", taken.count / samples)
        return taken.average()

    def _do_without(self, effect: str | None) -> None:
        self._settings = self._settings.without(effect)
