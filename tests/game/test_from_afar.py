"""What is outermost on a build is what the renderer draws of it from afar."""

import itertools

import numpy as np
import pytest

from engine import Box, World
from engine.core.viewpoint import Viewpoint
from tests.support.release_1 import copy_of


@pytest.mark.slow
def test_a_red_wall_is_white_from_the_side_that_is_painted(world, cameras):
    def redness(camera, z):
        picture = camera.see(Viewpoint.towards((75, 75, z), (75, 75, 3)))
        red, green, blue = picture[116:124, 196:204, :3].mean(axis=(0, 1))
        return red / max(green, blue, 1)

    world.fill(Box((0, 0, 1), (150, 150, 6)), "#ff0000")
    world.fill(Box((0, 0, 5), (150, 150, 6)), "#ffffff")
    for camera in cameras(world):
        assert 0.6 < redness(camera, 750) < 1.3 and redness(camera, -750) > 1.8  # from 15 m


@pytest.mark.slow
def test_a_coat_of_paint_shows_from_every_side_at_every_distance(world, cameras):
    lo, hi = np.array((-253, 2003, -247)), np.array((250, 2501, 259))
    world.fill(Box(lo, hi), "#0000ff")
    world.fill(Box(lo + 1, hi - 1), "#ff0000")
    sides = itertools.cycle(
        [(1, 0, 0), (0.01, 1, 0), (0, 0, -1), (0.01, -1, 0), (-1, 0, 0), (0, 0, 1)]
    )
    for camera in cameras(world, view_distance_m=1000, detail=1):
        for distance, side in zip((900, 1300, 1700, 2100, 4000, 8000), sides, strict=False):
            eye = (0, 2250, 0) + distance * np.array(side)
            picture = camera.see(Viewpoint.towards(eye.tolist(), (0, 2250, 0)), hour=12)
            assert (picture[117:123, 197:203] @ (-1, 0, 1)).min() > 30, (distance, side)


@pytest.mark.slow
def test_a_cliff_has_its_strata_at_any_detail(tmp_path, cameras):
    def cliff(camera, detail):
        """Its color, and how much each row of it differs from the rows round it."""
        camera._settings = camera._settings.changed("video", detail=detail)
        rock = camera.see(Viewpoint((112_640, 18_300, -143_000), 0, -5), hour=12)[50:170, 60:150]
        rows = rock.mean(axis=(1, 2))
        return rock.mean(axis=(0, 1)), np.std(rows[4:-4] - np.convolve(rows, [1 / 9] * 9, "valid"))

    world = World.create(tmp_path / "w", seed=1)
    for camera in cameras(world, view_distance_m=800, field_of_view=40):
        (color, bands), (fine_color, fine_bands) = cliff(camera, 4), cliff(camera, 10)
        assert abs(color - fine_color).max() < 8 and 0.5 < bands / fine_bands < 2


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
