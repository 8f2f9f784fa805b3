"""Plays the real game, and times its frames."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from game.rendering.window import open_window

# isort: split
from engine.core.coords import CHUNK, TOP_LEVEL, Float3, Key, int3, octant_of, tile_of, to_metres
from game.app.game import Game
from game.bench import route
from game.bench.clock import work_clock
from game.bench.options import Options
from game.session.live_physics import LivePhysics
from game.session.opening import open_world
from game.session.player import FLIGHT_BOOST, FLIGHT_SPEEDS_M_S
from game.settings.schema import Settings, Video, Workers

FRAME_S = 1 / 60


class Pilot:
    """Without a window it plays at `high` and 60 frames a second, and draws nothing.

    With one it plays as players do: default settings, every frame drawn, and no pause between.
    """

    def __init__(self, folder: Path, options: Options, window: bool, eye: Float3 | None) -> None:
        sys.setswitchinterval(0.001)
        if window:
            settings = Settings(video=Video(automatic_detail=options.automatic_detail))
        else:
            video = Video(quality="high", automatic_detail=False)
            settings = Settings(video=video, workers=Workers(count=1))
        settings = settings.changed("video", **options.video)
        world = open_world(folder, settings)
        app = open_window(options.window, offscreen=not window)
        self.game = Game(app, world, settings, eye)
        self.session, self._paced = self.game.session, not window
        if not window:
            app.taskMgr.remove("igLoop")  # drawing is left out; `draw` does it on request
        self.cpu_ms: list[float] = []
        self._work_clock = work_clock()
        self._next_frame = self.frame_began = self.frame_ended = time.perf_counter()
        assert self.physics.on, "players' worlds have physics on, so a measured one must too"
        self.until(lambda: not self.session.arriving)
        self.player = self.session.player
        self.start_m = to_metres(self.player.character.feet)

    @property
    def physics(self) -> LivePhysics:
        assert self.session.physics, "only a visitor has none"
        return self.session.physics

    def frame(self, before: Callable[[], object] = lambda: None) -> None:
        if self._paced:
            time.sleep(max(0.0, self._next_frame - time.perf_counter()))
            self._next_frame = max(self._next_frame, time.perf_counter() - FRAME_S / 2) + FRAME_S
        before()
        self.frame_began, began = time.perf_counter(), self._work_clock()
        self.game.frame()
        self.cpu_ms.append(1000 * (self._work_clock() - began))
        self.frame_ended = time.perf_counter()

    def draw(self) -> None:
        self.game.app.graphicsEngine.render_frame()

    def draw_and_wait(self) -> None:
        """Reading pixels back waits for the graphics card to finish."""
        self.draw()
        corner = self.game.app.win.make_display_region(0, 0.005, 0, 0.01)
        corner.get_screenshot()
        self.game.app.win.remove_display_region(corner)

    def until(
        self,
        done: Callable[[], bool],
        each_frame: Callable[[], object] = lambda: None,
        patience_s: float = 60,
    ) -> float:
        """Run frames until something is so. Returns how long that took."""
        began = self._next_frame = time.perf_counter()
        while True:
            self.frame(each_frame)
            if done():
                return time.perf_counter() - began
            if time.perf_counter() > began + patience_s:
                raise TimeoutError("the game did not get there")

    def run(self, seconds: float, each_frame: Callable[[], object] = lambda: None) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end, each_frame, math.inf)

    def settle(self, each_frame: Callable[[], object] = lambda: None) -> None:
        session = self.session
        self.until(lambda: session.streamer.idle and session.context.caught_up, each_frame)

    def hold_flight_keys(self, speed_m_s: float) -> None:
        self.player.gear = FLIGHT_SPEEDS_M_S.index(speed_m_s / FLIGHT_BOOST)
        self.game.keyboard.held |= {"w", "shift"}

    def hover_at_start(self) -> None:
        self.player.character.flying = True
        self.player.character.put_eye_at(route.along(self.start_m, 0, route.FLIGHT_HEIGHT_M))

    def fly(
        self, seconds: float, speed_m_s: float, watch: Callable[[], object] = lambda: None
    ) -> list[float]:
        """Follow the route with the keys held. Returns each frame's CPU time.

        The character collides as usual, and is then put back on the route, so no tree can stop it.
        """
        character, began, self.cpu_ms = self.player.character, time.perf_counter(), []
        character.flying, self.player.yaw = True, route.HEADING
        self.hold_flight_keys(speed_m_s)

        def steer() -> None:
            watch()
            ahead, here = (speed_m_s * (time.perf_counter() - began + s) for s in (1, 0))
            character.put_eye_at(eye := route.along(self.start_m, here, route.FLIGHT_HEIGHT_M))
            target = route.along(self.start_m, ahead, route.FLIGHT_HEIGHT_M)
            character.velocity = [to - at for to, at in zip(target, eye, strict=True)]

        self.run(seconds, steer)
        self.game.keyboard.held.clear()
        return self.cpu_ms

    def entities_in_view(self) -> int:
        terrain, camera = self.session.scene.terrain, self.game.app.cam
        frustum = camera.node().get_lens().make_bounds()
        frustum.xform(camera.get_mat(terrain.root))
        bounds = (drawn.entity.get_bounds() for drawn in terrain.entities())
        return sum(bool(frustum.contains(box)) for box in bounds)

    def ground_is_drawn(self) -> bool:
        """Whether an Entity draws quads at the ground under 55 points all over the view."""
        drawn, here = self.session.scene.terrain.drawn, to_metres(self.player.character.feet)

        def is_drawn(chunk: Key) -> bool:
            tile, octant = drawn.get(tile_of(chunk)), octant_of(chunk)
            if tile is None or tile.drawn_by is None:
                return False
            return bool(tile.fade.shown >> octant & 1 and tile.mesh.counts[octant].any())

        def covered(point: Float3) -> bool:
            x, y, z = int3(point)
            return any(
                is_drawn((level, *int3(n // CHUNK for n in (x >> level, up, z >> level))))
                for level in range(TOP_LEVEL + 1)
                # A coarse surface is a few cells from the true one.
                for up in (y >> level, (y >> level) - 4, (y >> level) + 4)
            )

        distances = (3.8 * 2**n for n in range(11))
        return all(
            covered(route.along(here, distance, 0, self.player.yaw + bearing))
            for distance in distances
            for bearing in (-42, -21, 0, 21, 42)
        )


@contextmanager
def piloting(
    folder: Path, options: Options, window: bool = False, eye: Float3 | None = None
) -> Iterator[Pilot]:
    pilot = Pilot(folder, options, window, eye)
    try:
        yield pilot
        pilot.session.save()
    finally:
        pilot.session.close()
