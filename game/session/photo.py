"""Photo mode: a free camera, and a clean still at high quality."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from PIL import Image

from engine.core.coords import VOXELS_PER_M, WORLD_HI, float3
from engine.core.viewpoint import Viewpoint
from game.rendering.capture import Samples
from game.session.player import Steering
from game.session.world_view import WorldView
from game.settings.quality import Quality

FIELDS_OF_VIEW = (10, 15, 20, 25, 30, *range(40, 121, 5))
FARTHEST_FOCUS_M = 200.0
_WIDEST_BLUR = 0.02  # of the picture's height
_USUAL_BLUR = 0.4
_WIDEST_ZOOMED = math.tan(math.radians(60 / 2))  # a longer lens than this gets more detail


class PhotoMode:
    """What it changes lasts only until it is left. The player stays where they stand."""

    def __init__(
        self, viewpoint: Viewpoint, hour: float, field_of_view: int, size: tuple[int, int]
    ) -> None:
        self.viewpoint, self.hour = viewpoint, hour
        self.field_of_view, self.size = field_of_view, size
        self.focus_m, self.blur, self.samples = 3.0, 0.0, 16
        self.progress: tuple[str, float] | None = None  # of the still that is being taken
        self._steps: Iterator[tuple[str, float]] = iter(())

    @property
    def focus(self) -> tuple[float, float] | None:
        """The distance in voxels and the widest blur, for `Ambience`. None with no blur."""
        return (self.focus_m * VOXELS_PER_M, self.blur * _WIDEST_BLUR) if self.blur else None

    def focus_on(self, distance: float | None) -> None:
        """`distance` is in voxels. None focuses on the horizon."""
        self.focus_m = FARTHEST_FOCUS_M if distance is None else max(distance / VOXELS_PER_M, 0.1)
        self.blur = self.blur or _USUAL_BLUR

    def zoom(self, by: int) -> None:
        nearest = min(FIELDS_OF_VIEW, key=lambda degrees: abs(degrees - self.field_of_view))
        step = FIELDS_OF_VIEW.index(nearest) - by
        self.field_of_view = FIELDS_OF_VIEW[min(max(step, 0), len(FIELDS_OF_VIEW) - 1)]

    def turn(self, right_degrees: float, up_degrees: float) -> None:
        """A longer lens turns more slowly."""
        if self.progress:
            return
        view, share = self.viewpoint, min(self.field_of_view / 70, 1)
        pitch = min(max(view.pitch + up_degrees * share, -89.9), 89.9)
        self.viewpoint = replace(view, yaw=(view.yaw + right_degrees * share) % 360, pitch=pitch)

    def move(self, steering: Steering, distance: float) -> None:
        if self.progress:
            return
        view, heading = self.viewpoint, math.radians(self.viewpoint.yaw)
        east = steering.forward * math.sin(heading) + steering.right * math.cos(heading)
        north = steering.forward * math.cos(heading) - steering.right * math.sin(heading)
        ways = zip(view.eye, (east, steering.up - steering.down, north), WORLD_HI, strict=True)
        eye = float3(min(max(p + distance * way, -most), most) for p, way, most in ways)
        self.viewpoint = replace(view, eye=eye)

    def take(self, view: WorldView, quality: Quality, then: Callable[[Image.Image], None]) -> None:
        """Begin a still. The caller configures the view again once `progress` is None."""
        view.configure(quality, self.field_of_view, self.size)
        view.camera.position = self.viewpoint.eye
        zoom = _WIDEST_ZOOMED / math.tan(math.radians(self.field_of_view / 2))
        view.zoom_in(self.viewpoint.direction, zoom)
        self._steps, self.progress = self._taking(view, then), ("Loading the view", 0.0)

    def step(self) -> None:
        """Call in each frame, to go on with any still that is being taken."""
        self.progress = next(self._steps, None)

    def cancel(self) -> None:
        self._steps = iter(())

    def _taking(
        self, view: WorldView, then: Callable[[Image.Image], None]
    ) -> Iterator[tuple[str, float]]:
        for _ in view.loading_everything(self.viewpoint):
            yield "Loading the view. Esc cancels", view.loading_progress()[1] / 4
        taken, now = Samples(), view.now
        for sample in range(self.samples):
            view.scene.set_visible(True)
            view.scene.prepare_sample(self.viewpoint, now, sample, self.samples)
            taken.add(view.scene.capture())
            view.scene.set_visible(False)  # or the window's own frame would draw it all again
            yield "Taking the photo. Esc cancels", 0.25 + 0.75 * taken.count / self.samples
        then(taken.average())
