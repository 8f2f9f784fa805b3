"""Fire in the real game, and in a picture of a saved world."""

import numpy as np
import pytest
from PIL import Image

from engine import Box, World

WALL = Box((-30, 0, 100), (30, 120, 104))


def test_the_torch_lights_a_wall_once_physics_is_on_and_undo_puts_it_out(play, home):
    with World.create(home / "w", terrain="flat") as world:
        world.fill(WALL, "planks")
    wall = f"int((session.state.read({WALL.lo}, {WALL.hi}) == 20).sum())"
    with play("--at", "0,1.62,0") as window:
        window.keys("Tab")
        window.choose("Torch")
        window.wait("game.pointer.captured")
        window.look(0, 0)
        window.click(1)
        assert "physics off" in window.ask("game.hud.notices[-1][0]")
        window.ask("session.physics.switch(True)")
        window.do("click", 1)
        window.wait("len(session.scene.fires) > 20 and game.sounds._looping['fire'] > 0")
        assert window.ask(wall) < 28_800
        window.do("key", "ctrl+z")
        window.wait(f"{wall} == 28_800 and not game.sounds._looping['fire']")


@pytest.mark.slow
def test_a_picture_shows_flames_above_a_saved_fire_and_their_light(home, smidgen, opengl):
    with World.create(home / "w", terrain="flat") as world:
        world.fill(Box((-60, 0, 0), (60, 2, 160)), "plaster")
        world.fill(Box((-8, 2, 92), (8, 6, 108)), "planks")
        world.physics = True
        world.ignite((0, 5, 100))
        world.simulate(4)
    view = "--at", "0,0.2,1", "--look-at", "0,0.2,2", "--size", "160x120", "--hour", "0"
    assert smidgen("render", "w", home / "fire.png", *view, "--quality", "low").returncode == 0
    red, _, blue = np.array(Image.open(home / "fire.png").convert("RGB"), int).transpose(2, 0, 1)
    assert np.count_nonzero((red - blue)[:60] > 120) > 20  # against the sky
    assert (red - blue)[72:80, 50:110].mean() > 40  # on the floor
