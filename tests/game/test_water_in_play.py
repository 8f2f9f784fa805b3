"""Water in the real game, and in a picture of a saved world."""

import numpy as np
from PIL import Image

from engine import Box, World
from engine.editing.profiles import Primitive, Round
from engine.editing.shapes import mask_anywhere
from tests.support.water import amounts, tank

LO, HI = (-40, 1, 60), (40, 50, 140)


def dammed(folder):
    """A white tank, with water in its northern quarter."""
    with World.create(folder, terrain="flat") as world:
        tank(world, LO, HI, "plaster")
        world.fill(Box((-40, 1, 118), (40, 50, 120)), "plaster")
        world.fill(Box((-40, 1, 120), (40, 41, 140)), "water")
        world.physics = True


def test_a_dug_dam_lets_its_water_out_with_a_sound_and_all_of_it_is_saved(play, home):
    dammed(home / "w")
    with play("--at", "0,1.62,1.5") as window:
        window.ask("player.character.flying, context.brush_size = True, 25; 0")
        window.look(0, -58)
        dug = Primitive(
            *map(tuple, window.ask("session.toolbox.tool.preview().alters.bounds()")), Round()
        )
        window.do("click", 1)
        window.wait("game.sounds._looping['water'] > 0")
        window.process.terminate()
        assert window.ended() == (0, "")
    with World.open(home / "w") as world:
        assert world.simulate(120)
        water = amounts(world, (-100, -30, 0), (100, 50, 200))
        dug_out = mask_anywhere(dug, (-40, 1, 120), (40, 41, 140)).sum()
        assert water.sum() == 80 * 40 * 20 - dug_out and water[:, :, :100].any()


def test_a_picture_shows_water_that_was_saved_in_motion(home, smidgen, opengl):
    dammed(home / "w")
    with World.open(home / "w") as world:
        world.physics = True
        world.fill(Box((-40, 1, 118), (40, 50, 120)), "air")
        assert not world.simulate(1) and not amounts(world, LO, HI).any()
    view = "--at", "0,1.5,1.9", "--look-at", "0,0,2", "--size", "96x96", "--hour", "12"
    assert smidgen("render", "w", home / "water.png", *view, "--quality", "low").returncode == 0
    red, _, blue = np.array(Image.open(home / "water.png").convert("RGB"), int)[32:64, 32:64].T
    assert np.median(blue - red) > 15
