"""Makes the fixtures of format 2: python -m tests.support.format_2

Once that format is released they are never made again, as they stand for what players have saved.

`world-2` is on `valleys`. It has a pillar set in the sea bed, and on that a platform with an open door,
custom colors, and one step that can be redone. A block and some sand are in mid-fall there, a dam
has just broken, and a board is burning. Its .json file has the hashes of the platform and of that
ground at several levels: as they were saved, and after each undo.
"""

import json
import shutil
import tempfile
from pathlib import Path

import numpy as np

from engine import Box, World
from engine.editing.clipboard import Clip
from engine.editing.modes import is_solid
from engine.editing.swinging import hang, swing
from engine.formats.stamp import write_stamp
from engine.state.change import Label
from game.settings.file import save_settings
from game.settings.schema import Settings
from tests.support.release_1 import FIXTURES, digest

Y = 100  # over the sea
PLATFORM, DOORWAY = Box((0, Y - 4, 0), (192, Y + 160, 128)), Box((10, Y, 100), (40, Y + 70, 103))
FAR_OFF = Box((900, Y, 900), (901, Y + 1, 901))  # where a player would be in nobody's way
LEVELS = (0, 1, 3, 6)
WATER_VOXELS, SAND_VOXELS = 16 * 30 * 24, 8**3


def state_of(world, ground):
    boxes = PLATFORM, Box((-64, ground - 64, -64), (64, ground + 96, 64))
    return [
        digest(world, np.right_shift(box.lo, level), np.right_shift(box.hi, level) + 1, level)
        for box in boxes
        for level in LEVELS
    ]


def _sea_bed(world):
    return int(is_solid(world._state.read((40, -5000, 40), (41, 0, 41))).ravel().argmin()) - 5000


def _build(world):
    def fill(material, x0, y0, z0, x1, y1, z1):
        world.fill(Box((x0, Y + y0, z0), (x1, Y + y1, z1)), material)

    state = world._state
    world.fill(Box((-9, _sea_bed(world) - 20, -9), (9, Y, 9)), "#8040c0")
    fill("masonry", 0, -4, 0, 192, 0, 128)
    fill("#ffcc66:glowing", 0, 0, 100, 10, 80, 103)
    fill("planks", *np.subtract([*DOORWAY.lo, *DOORWAY.hi], (0, Y, 0) * 2))
    state.apply(hang(state.cells, DOORWAY, (0, Y, 0)), label=Label("Hinge"))
    lo, hi = DOORWAY.bounds()
    stamp = Clip.of(state.read(lo, hi), state.palette, [state.doors.at(lo).moved(lo, -1)])
    state.apply(*swing(state.cells, state.doors.at(lo), FAR_OFF))
    fill("metal", 5, 0, 5, 55, 40, 31)
    fill("air", 6, 1, 6, 54, 40, 30)
    fill("water", 6, 1, 6, 22, 31, 30)
    fill("#66ccff:glass", 22, 1, 6, 23, 40, 30)
    fill("dark_planks", 170, 0, 20, 182, 16, 21)
    fill("metal", 100, 0, 60, 101, 140, 61)
    fill("brick", 96, 140, 56, 104, 148, 64)
    world.physics = True
    fill("sand", 130, 140, 60, 138, 148, 68)
    fill("air", 100, 0, 60, 101, 140, 61)
    fill("air", 22, 1, 14, 23, 40, 22)
    world.ignite((176, Y + 2, 20))
    world.simulate(0.3)
    fill("tile", 60, 0, 110, 70, 10, 120)
    world.undo()
    return stamp


def main():
    with tempfile.TemporaryDirectory() as scratch:
        with World.create(folder := Path(scratch, "w"), seed=2, terrain="valleys") as world:
            ground, stamp = _sea_bed(world), _build(world)
            moving = sorted(world._state.motion)
        shutil.rmtree(FIXTURES / "world-2", ignore_errors=True)
        (FIXTURES / "world-2").mkdir()
        shutil.copy(folder / "world.db", FIXTURES / "world-2")
        with World.open(folder) as world:
            states = [state_of(world, ground)]
            while world.undo():
                states.append(state_of(world, ground))
    facts = {"ground": ground, "moving": moving, "states": states}
    (FIXTURES / "world-2.json").write_text(json.dumps(facts) + "\n", "utf-8")
    write_stamp(FIXTURES / "stamp-2.stamp", stamp)
    (FIXTURES / "settings-2.toml").unlink(missing_ok=True)
    settings = Settings().changed("video", quality="high", surface="cubes")
    save_settings(FIXTURES / "settings-2.toml", settings)


if __name__ == "__main__":
    main()
