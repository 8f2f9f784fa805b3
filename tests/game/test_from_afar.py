"""What is outermost on a build is what the renderer draws of it from afar."""

import pytest

from engine import Box
from engine.core.viewpoint import Viewpoint
from tests.support.release_1 import copy_of


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_red_wall_is_white_from_the_side_that_is_painted(world, camera_on, quality):
    def redness(z):
        picture = camera.see(Viewpoint.towards((75, 75, z), (75, 75, 3)))
        red, green, blue = picture[116:124, 196:204, :3].mean(axis=(0, 1))
        return red / max(green, blue, 1)

    world.fill(Box((0, 0, 1), (150, 150, 6)), "#ff0000")
    world.fill(Box((0, 0, 5), (150, 150, 6)), "#ffffff")
    with camera_on(world, quality=quality) as camera:
        assert 0.6 < redness(750) < 1.3 and redness(-750) > 1.8  # from 15 m


def test_the_game_shows_a_bar_while_it_upgrades_a_world(game, home, monkeypatch):
    from game.ui import loading

    shown, draw, playing = [], loading.draw_loading, game.session.state.folder
    monkeypatch.setattr(
        loading, "draw_loading", lambda *given: (shown.append(given[1]), draw(*given))
    )
    game.switch_to(copy_of("world-1", home / "old"))
    assert game.session.state.backup_of_old_format and shown[0][0].startswith("Upgrading")
    shown.clear()
    game.switch_to(playing)
    assert not shown
