"""The frames from a click until the picture shows its edit, in a real window.

Each click digs through the gray skin of a wall into its magenta core. Nothing else in the game is
magenta, so the tool's preview, the HUD and moving scenery cannot be mistaken for the edit.
"""

import itertools
import math
from pathlib import Path
from typing import Any

import numpy as np

from engine import Box, World
from engine.core.coords import Float3, Int3, shifted
from game.bench import route
from game.bench.figures import Figure
from game.bench.options import Options
from game.bench.pilot import Pilot, piloting
from game.bench.processes import in_window
from game.errors import GameError

# isort: split
from panda3d.core import GraphicsOutput, Texture

# In voxels from the eye, which is at the spawn and faces north, where the wall is.
_WALL_LO, _WALL_HI, _SKIN = (-120, -70, 125), (120, 70, 165), 2
_TARGETS = list(itertools.product(range(-91, 92, 26), range(-52, 53, 26)))  # x and y on the wall
_EYE_HEIGHT = 81
_FOOTING = 50  # voxels of stone under the wall, which reach into the ground
_WATCHED_SHARE = 0.012  # of the window's width, to each side of the crosshair
_LEAST_MAGENTA = 20  # by which a pixel's red and blue both exceed its green, out of 255
_IDLE_FRAMES = 3  # between turning to a target and clicking


def _build_wall(folder: Path) -> Int3:
    """Returns the eye's position."""
    with World.open(route.new_world(folder)) as world:
        x, z = route.SPAWN
        eye = x, world.surface(x, z) + _EYE_HEIGHT, z
        lo, hi = shifted(eye, _WALL_LO), shifted(eye, _WALL_HI)
        world.fill(Box(shifted(lo, (0, -_FOOTING, 0)), hi), "stone")
        world.fill(Box(shifted(lo, (_SKIN,) * 3), shifted(hi, (-_SKIN,) * 3)), "#ff00ff")
    return eye


class _Picture:
    """The last frame that the game drew. Reading it draws no frame of its own."""

    def __init__(self, window: Any) -> None:
        self._window, self._texture = window, Texture()
        window.add_render_texture(
            self._texture, GraphicsOutput.RTM_copy_ram, GraphicsOutput.RTP_color
        )

    def has_magenta_at_crosshair(self) -> bool:
        texture, (width, height) = self._texture, self._window.size
        pixels = np.frombuffer(texture.get_ram_image(), np.uint8)
        rows = pixels.reshape(texture.y_size, texture.x_size, -1)
        x, y, half = width // 2, height // 2, math.ceil(_WATCHED_SHARE * width)
        blue, green, red = rows[y - half : y + half, x - half : x + half, :3].astype(int).T
        return bool((np.minimum(red, blue) - green > _LEAST_MAGENTA).any())


def _frames_until_shown(pilot: Pilot, picture: _Picture, target: Float3) -> int:
    """The frame that reads the click counts as the first. `target` is relative to the eye."""
    (east, up, north), frames = target, 0

    def aim() -> None:
        nonlocal frames
        frames += 1
        pilot.player.yaw = math.degrees(math.atan2(east, north)) % 360
        pilot.player.pitch = math.degrees(math.atan2(up, math.hypot(east, north)))

    pilot.until(lambda: frames >= _IDLE_FRAMES and pilot.session.context.caught_up, aim)
    if picture.has_magenta_at_crosshair():
        raise GameError("the wall's core shows before the click, so the click cannot be timed")
    before = frames
    pilot.game.keyboard.press("mouse1")
    pilot.game.keyboard.release("mouse1")
    pilot.until(picture.has_magenta_at_crosshair, aim)
    return frames - before


def click(options: Options) -> list[int]:
    eye = _build_wall(folder := options.scratch / "clicking")
    with piloting(folder, options, window=True, eye=eye) as pilot:
        pilot.settle()
        picture, targets = _Picture(pilot.game.app.win), _TARGETS[: options.count(len(_TARGETS))]
        return [_frames_until_shown(pilot, picture, (x, y, _WALL_LO[2])) for x, y in targets]


def measure(options: Options) -> list[Figure]:
    frames = in_window("clicking.click", options)
    p95 = float(np.percentile(frames, 95)) if frames else None
    return [Figure("Click to changed pixels, p95", p95, "frames", at_most=3)]
