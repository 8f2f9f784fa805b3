"""Films the README's animation with the game's renderer: python scripts/make_animation.py"""

import sys
import tempfile
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(ROOT := Path(__file__).resolve().parents[1]))

from game.rendering.window import open_window

# isort: split
from PIL import Image

from engine import Box, World
from engine.core.coords import Int3, shifted
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Blast, Dig, Edit
from engine.editing.profiles import Primitive, Ragged
from engine.physics.budgets import PhysicsBudgets
from engine.physics.simulation import Physics
from game.session.opening import OpenWorld, open_world
from game.session.world_view import WorldView
from game.settings.schema import Settings

SIZE, FRAMES_A_SECOND, SECONDS = (720, 405), 15, 5.6
OAK = (80_110, 526, -71_890)  # the foot of one in the hills of seed 1


def at(x: int, y: int, z: int) -> Int3:
    return shifted(OAK, (x, y, z))


TOWER, HOPPER = at(-250, 0, -130), at(170, -10, -400)
VIEW = Viewpoint.towards(at(-40, 170, -820), at(-10, 120, 0))


def box(origin: Int3, lo: Int3, hi: Int3) -> Box:
    return Box(shifted(origin, lo), shifted(origin, hi))


EDITS = {  # by frame
    3: Edit(box(OAK, (-25, 35, -25), (25, 45, 25)), Dig()),
    8: Edit(box(HOPPER, (-7, 70, -7), (7, 74, 7)), Dig()),
    30: Edit(
        Primitive(shifted(TOWER, (-18, -25, -42)), shifted(TOWER, (58, 51, 34)), Ragged(1)), Blast()
    ),
}


def build(world: World) -> None:
    world.fill(box(TOWER, (-22, -60, -22), (22, 230, 22)), "brick")
    world.fill(box(TOWER, (-27, 230, -27), (27, 240, 27)), "cobble")
    world.fill(box(TOWER, (-14, 0, -14), (14, 240, 14)), "air")
    for x, z in ((-24, -24), (-24, 20), (20, -24), (20, 20)):
        world.fill(box(HOPPER, (x, -60, z), (x + 4, 112, z + 4)), "dark_planks")
    world.fill(box(HOPPER, (-22, 70, -22), (22, 110, 22)), "glass")
    world.fill(box(HOPPER, (-21, 72, -21), (21, 110, 21)), "sand")
    world.physics = True


def film(world: OpenWorld, settings: Settings) -> list[Image.Image]:
    view = WorldView(open_window(SIZE, offscreen=True), world, settings.streaming)
    view.configure(settings.chosen_quality(False), 75)
    physics, frames = Physics(world.state, PhysicsBudgets()), []
    physics.wakes, physics.focus = True, at(-300, 80, -200)  # things fall away from here
    for frame in range(round(SECONDS * FRAMES_A_SECOND)):
        if frame in EDITS:
            world.state.apply(EDITS[frame])
        with world.state.lock:
            physics.simulate(1 / FRAMES_A_SECOND)
        view.load_everything(VIEW, lambda *_: None)
        view.scene.prepare_sample(VIEW, frame / FRAMES_A_SECOND)
        frames.append(view.scene.capture().convert("RGB"))
    return frames


if __name__ == "__main__":
    settings = Settings().changed("video", quality="high", view_distance_m=1000)
    with tempfile.TemporaryDirectory() as scratch:
        with World.create(folder := Path(scratch, "world"), seed=1) as made:
            build(made)
        with closing(open_world(folder, settings)) as opened:
            first, *rest = film(opened, settings)
    durations = [1000 // FRAMES_A_SECOND] * len(rest) + [1500]
    path = ROOT / "docs/pictures/falling.webp"
    first.save(path, save_all=True, append_images=rest, duration=durations, quality=62, method=5)
