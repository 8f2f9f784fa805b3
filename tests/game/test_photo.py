"""Photo mode, through the game's own keys."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from tests.support.window import wait_for


@pytest.fixture
def photo(builder, app):
    builder.fill((-40, 0, 0), (40, 80, 10), 22)
    builder.point(0, 40, 0, eye=(0.5, 40, -100))
    app.win.active = True
    builder.press("f6")
    yield builder.session.photo
    builder.session.photo, app.win.active = None, False
    builder.settle()


def take(builder, home):
    def saved():
        builder.game.frame()
        return not builder.session.photo.progress and sorted(home.glob("screenshots/*.png"))

    builder.game.keyboard.press("mouse3")
    builder.game.keyboard.release("mouse3")
    return np.asarray(Image.open(wait_for(saved)[-1]), int)


def test_the_camera_is_free_and_nothing_that_it_does_lasts(builder, photo):
    session, keyboard = builder.session, builder.game.keyboard
    before = session.player.viewpoint, session.world_preferences.hour, session.state.feed.revision
    keyboard.press("s")
    wait_for(lambda: builder.game.frame() or photo.viewpoint.eye[2] < -120)
    keyboard.release("s")
    builder.press("]", "wheel_up", "mouse1", "n", "ctrl+z")
    assert photo.hour == before[1] + 0.25 and photo.field_of_view < 85
    assert photo.blur and photo.focus_m == pytest.approx(-photo.viewpoint.eye[2] / 50, abs=0.03)
    builder.press("f6")
    after = session.player.viewpoint, session.world_preferences.hour, session.state.feed.revision
    assert session.photo is None and after == before and session.scene.quality.name == "low"


def test_a_still_has_its_own_size_and_hour_and_the_game_goes_back_to_low(builder, photo, home):
    photo.size, photo.samples, photo.hour = (150, 333), 2, 0
    still = take(builder, home)
    assert still.shape == (333, 150, 3) and 5 < still.mean() < 70
    builder.settle()
    assert builder.session.scene.quality.name == "low"


def test_a_long_lens_gets_the_detail_of_standing_nearer(builder, photo, home):
    def finest_at_80_m():
        scene, (x, _, z) = builder.session.scene, photo.viewpoint.eye
        keys = ((level, int(x) >> level + 6, -1, int(z + 4000) >> level + 6) for level in range(9))
        return min(key[0] for key in keys if key in scene.terrain.drawn)

    levels, photo.size, photo.samples = [], (64, 64), 1
    for photo.field_of_view in (85, 10):
        quality = replace(builder.game.preferences.at_least("high"), view_m=100)
        photo.take(builder.session.world_view, quality, lambda _: levels.append(finest_at_80_m()))
        wait_for(lambda: builder.game.frame() or not photo.progress)
    assert levels[1] <= levels[0] - 2
    builder.settle()
    assert len([each for each in builder.session.world_view.streamer.presences if each.far_m]) == 1


def test_a_still_can_be_cancelled(builder, photo, home):
    photo.samples = 128
    builder.game.keyboard.press("mouse3")
    builder.game.keyboard.release("mouse3")
    builder.game.frame()
    assert photo.progress
    builder.press("escape")
    assert builder.session.photo is photo and not photo.progress
    assert not list(home.glob("screenshots/*"))
