"""Physics in the real game."""

import pytest

from engine import Box, World
from tests.support.release_1 import builds_state, copy_of
from tests.support.window import Window


def status(window):
    return window.ask(
        "from game.ui.status import status_of; status_of(session, game.keyboard).modifiers"
    )


def test_a_blast_brings_a_tower_down_and_undo_and_the_switch_show(play, home):
    with World.create(home / "w", terrain="flat") as world:
        world.fill(Box((-8, 0, 150), (8, 220, 166)), "brick")
        world.physics = True
    top = "int(session.state.surface(0, 158))"
    with play("--at", "0,1.62,0") as window:
        window.settle()
        window.do("key", "n")
        window.do("click", "1")
        window.wait("len(session.scene.pieces) > 0")
        window.do("key", "Escape")  # time stands still in a menu
        revision = window.ask("session.state.feed.revision")
        window.frames(10)
        assert window.ask("session.state.feed.revision") == revision
        window.do("key", "Escape")
        window.wait(f"session.physics.physics.at_rest and not session.scene.pieces and {top} < 90")
        assert window.ask("session.scene.particles._thrown") > 2 and status(window) == ""
        window.do("key", "ctrl+z")
        window.wait(f"{top} == 220")
        window.do("key", "Escape")
        window.ask("dict(game.menus.stack[-1]._physics_buttons())['Physics is on'](); 0")
        window.do("key", "Escape")
        assert status(window) == "Physics off"


@pytest.mark.slow
def test_a_flight_through_a_release_1_world_with_physics_on_changes_nothing(display, home):
    with World.open(copy_of("world-1-builds", home / "old")) as world:
        before, world.physics = builds_state(world), True
    with Window(display, home, "old", "--at", "1610.4,13,-1403") as window:
        for z in range(-1403, -1391, 2):
            window.ask(
                f"player.character.flying = True; player.character.put_eye_at((80_520, 850, {50 * z}))"
            )
            window.frames()
        assert window.ask("[session.physics.on, session.state.feed.revision]") == [True, 0]
    with World.open(home / "old") as world:
        assert builds_state(world) == before and world.redo()
