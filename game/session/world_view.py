"""A world on show: its streaming manager, its light and its scene, kept in step."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from engine.collision.ray import ChunkSource, water_level
from engine.core.coords import Float3
from engine.core.jit import share_compiled
from engine.core.viewpoint import Viewpoint
from engine.jobs.messages import Failure
from engine.jobs.pool import KEEPS_DYING
from engine.jobs.queue import MOST_FAILURES
from engine.physics.rows import FIRE
from engine.physics.water.currents import moving_surface
from engine.streaming.budgets import Budgets
from engine.streaming.lamp_shadows import LampShadows
from engine.streaming.manager import Streamer
from engine.streaming.overview import BackdropFollower
from engine.streaming.presence import Presence, zoomed_in
from engine.streaming.skylight import Skylight
from engine.streaming.water import MovingWater
from game.errors import GameError
from game.rendering.scene import Scene
from game.rendering.shaders import rejected_shaders, rejection_error
from game.rendering.targets import RefusedTarget
from game.session.opening import OpenWorld
from game.settings.quality import QUALITIES, Quality

_MOST_DEATHS = 6
_DIPPING = 5  # voxels
_PIECE_CHUNKS = 40  # that a moving piece is drawn with, at a detail of 1


class WorldView:
    def __init__(self, app: Any, world: OpenWorld, budgets: Budgets) -> None:
        self.state, self.pool, self._kernels = world.state, world.pool, world.kernels
        state = world.state
        self.scene = Scene(app, state.palette, state.generator)
        self.streamer = Streamer(state, self.pool, self.scene.terrain, budgets)
        self.water = MovingWater(state)
        self._skylight = Skylight(state, self.streamer.queue, self.scene.sky_boxes.show)
        self.scene.lights = self._lights = LampShadows(state, self.streamer.queue)
        self._backdrop = BackdropFollower(self.streamer.queue, self.scene.backdrop.show)
        self._refusal: str | None = None
        self._surface, self._smooth_allowed = "cubes", True
        self.camera = Presence((0, 0, 0), loads_voxels=False, core_m=4)
        self.streamer.presences.append(self.camera)
        self._zoomed: list[Presence] = []
        self._started, self.now = time.perf_counter(), 0.0
        self.begin_loading()

    def configure(
        self, quality: Quality, field_of_view: float, still_size: tuple[int, int] | None = None
    ) -> None:
        self.camera.far_m, self.camera.detail = quality.view_m, quality.detail
        self.zoom_in((0, 0, 1), 1)
        self._surface = quality.surface
        self.allow_smooth(self._smooth_allowed)
        self.streamer.pieces.most_chunks = round(_PIECE_CHUNKS * quality.detail**2)
        self._lights.sharp = "sharp_lamp_shadows" in quality.effects
        try:
            self.scene.configure(quality, field_of_view, still_size)
        except RefusedTarget as refused:
            if still_size:
                raise GameError(f"the graphics driver refuses {refused}") from None
            self._refusal = f"The graphics driver refuses {refused}, so quality is now low"
            self.scene.configure(QUALITIES["low"], field_of_view)

    def zoom_in(self, direction: Float3, zoom: float) -> None:
        """Load more detail where the camera looks, until the view is next configured."""
        others = [each for each in self.streamer.presences if each not in self._zoomed]
        self._zoomed = zoomed_in(self.camera, direction, zoom)
        self.streamer.presences[:] = others + self._zoomed

    def allow_smooth(self, allowed: bool) -> None:
        """While it is not allowed, terrain is drawn as cubes whatever the settings say."""
        self._smooth_allowed = allowed
        self.streamer.tiles.set_surface(self._surface if allowed else "cubes")

    def avoid_rejected_shaders(self, do_without: Callable[[str | None], None]) -> str | None:
        """Call after drawing. Gives up a view, effect or quality that the graphics driver rejects.

        Returns what to tell the player if it did, and raises a GameError if nothing would help.
        """
        scene, refusal, self._refusal = self.scene, self._refusal, None
        if refusal:
            do_without(None)
            return refusal
        for variant in rejected_shaders():
            rejects = f"The graphics driver rejects the shader '{variant}'"
            if variant.view != "normal":
                if variant.view == scene.view:
                    scene.set_view("normal")
                    return f"The graphics driver rejects a shader of the {variant.view} view"
            elif variant.used_at_low_quality:
                raise rejection_error(variant)
            elif variant.effect in scene.quality.effects:
                do_without(variant.effect)
                return f"{rejects}, so the effect {variant.effect} is now off"
            elif not (variant.effect or scene.quality.is_low):
                do_without(None)
                return f"{rejects}, so quality is now low"
        return None

    def follow(self, viewpoint: Viewpoint) -> None:
        """Move the camera, both in the scene and for streaming."""
        self._before_streaming(viewpoint)
        self.scene.update(viewpoint, self.now)
        if self.pool.deaths >= MOST_FAILURES:  # no one job need have failed that often
            self.streamer.queue.report_failure(Failure(KEEPS_DYING))

    def place_pieces(self) -> None:
        """Call after streaming, so that they come and go in the same frame as their voxels."""
        pieces = self.streamer.pieces
        self.scene.terrain.leave_out(pieces.vacated)
        self.scene.pieces.update(pieces.shown, self.state.motion, self.scene.origin, self.now)
        self.water.update(self.streamer.shown_revision, self.scene.origin)
        self.scene.water.show(self.water.mesh, self.scene.origin)

    def wait(self, viewpoint: Viewpoint, done: Callable[[], bool], seconds: float) -> bool:
        """Load as fast as the workers can, until something is so or the time is up."""
        give_up = time.perf_counter() + seconds
        while True:
            self._check_workers()
            self._before_streaming(viewpoint)
            self.streamer.catch_up()
            if (finished := done()) or time.perf_counter() > give_up:
                self.scene.update(viewpoint, self.now)
                self.place_pieces()
                return finished
            time.sleep(0.004 if self.streamer.tiles.uploads.nbytes else 0.02)

    def loading_progress(self) -> tuple[str, float]:
        """What a loading screen should say, and how full its bar should be."""
        if self._cold and not self.streamer.tiles.uploads.nbytes:
            return "Compiling for this computer, just this once", round(0.85 * share_compiled(), 2)
        start, made = 0.85 * self._cold, self.streamer.queue.counters.total() - self._counted
        return "Loading the landscape", round(start + (1 - start) * made / (made + 400), 2)

    def begin_loading(self) -> None:
        # In play the compilers say so. For a picture there are none, and the workers compile.
        self._cold = not self._kernels.has(*self._kernels.standing) or share_compiled() < 0.5
        self._counted = self.streamer.queue.counters.total()
        self.scene.set_visible(False)

    def end_loading(self) -> None:
        self._kernels.go_on()
        self.scene.terrain.end_fades()
        self.scene.set_visible(True)

    def load_everything(self, viewpoint: Viewpoint, progress: Callable[[str, float], None]) -> None:
        """Wait until the whole view is there, with nothing half faded."""
        for _ in self.loading_everything(viewpoint):
            progress(*self.loading_progress())

    def loading_everything(self, viewpoint: Viewpoint) -> Iterator[None]:
        """The same, pausing ten times a second."""
        self.begin_loading()
        self.state.catch_up()
        self._skylight.start_afresh()
        self.camera.finest = 0
        for _ in range(3):  # pieces come with the first round, and their lights with the second
            while not self.wait(viewpoint, self._is_complete, 0.1):
                yield
        self.water.finish()
        self.place_pieces()
        self.end_loading()

    def water_level(self, chunk_at: ChunkSource, eye: Float3) -> float | None:
        """Of the water that an eye is in, or so near over that the picture may dip into it."""
        moving = moving_surface(self.water.mesh.sheets, eye, _DIPPING)
        return moving.level if moving else water_level(chunk_at, eye, _DIPPING)

    def _is_complete(self) -> bool:
        return self.streamer.idle and self._lights.idle and not self._skylight.outdated

    def _before_streaming(self, viewpoint: Viewpoint) -> None:
        self.now = time.perf_counter() - self._started
        self.camera.position = viewpoint.eye
        self.scene.terrain.now = self.now
        self.scene.fires.row = self.state.motion.get(FIRE)
        self._skylight.follow(self.camera, self.now, self.streamer.showing_edit)
        if self.scene.backdrop.wanted:
            self._backdrop.follow(viewpoint.eye, self.camera.far_m)
        moving = {slot: light[:2] for slot, light in self.scene.moving_lights.items()}
        if self._kernels.has(self._kernels.lamps):  # or a worker would stop to compile them
            self._lights.follow(self.camera, self.now, moving)

    def _check_workers(self) -> None:
        if self.pool.deaths >= _MOST_DEATHS:
            raise GameError("the worker processes that make the terrain keep dying")
