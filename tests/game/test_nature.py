"""The birds and fireflies, and what is heard by place and hour."""

import wave

import numpy as np
import pytest

from engine.content.atlas import ASSETS
from engine.overview.surroundings import Surroundings
from game.session.soundscape import LOOPS, soundscape
from tests.support.window import wait_for

WOOD = Surroundings(woods=1, greenery=1, stream=0.5)


def heard(around, hour, sky_light=1.0, under_water=False):
    loops, calls = soundscape(around, hour, sky_light, under_water, 0)
    found = loops | {name: rate * loudest for name, (rate, loudest) in calls.items()}
    return {name: value for name, value in found.items() if value}


def song(sounds):
    return sum(value for name, value in sounds.items() if name.startswith("bird"))


def test_what_is_heard_follows_the_hour_and_the_place():
    dawn, noon, night = (heard(WOOD, hour) for hour in (6, 12, 23))
    assert song(dawn) > 3 * song(noon) > 0 and "crickets" not in noon
    assert night.keys() == {"wind", "stream", "crickets", "owl"}
    peak = heard(Surroundings(altitude_m=900, height_m=20), 12)
    assert peak.keys() == {"wind"} and peak["wind"] > 2 * noon["wind"]
    assert heard(WOOD._replace(buried_m=20), 12, sky_light=0).keys() == {"drip"}
    assert heard(WOOD, 12, under_water=True).keys() == {"stream"}
    indoors = heard(WOOD._replace(woods=0), 12, sky_light=0)
    assert 0 < indoors["stream"] < noon["stream"] / 2 and not {"drip", "wind"} & indoors.keys()


@pytest.mark.parametrize("name", [*LOOPS, *soundscape(WOOD, 0, 1, False, 0).calls])
def test_each_sound_is_quiet_and_has_no_click_at_its_ends(name):
    with wave.open(str(ASSETS / "sounds" / f"{name}.wav")) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    assert 0.005 < samples.std() < 0.2
    assert abs(samples[0] - samples[-1]) < 3 * np.diff(samples).std()


@pytest.mark.slow
def test_birds_and_fireflies_show_by_the_hour_unless_hidden_or_turned_off(
    builder, app, monkeypatch
):
    game, session = builder.game, builder.session
    wildlife, scene = session.nature.wildlife, session.scene

    def pixels_of(node, hour):
        """How many it changes, at the moment when that is the most."""
        monkeypatch.setattr(session.world_preferences, "hour", hour)
        game.frame()
        if node.is_hidden():
            return 0
        app.win.active, counts = True, []
        for now in (1.0, 3.0):
            scene.prepare_sample(session.player.viewpoint, now)
            shown = np.asarray(scene.capture())
            node.hide()
            counts.append((np.asarray(scene.capture()) != shown).any(axis=-1).sum())
            node.show()
        app.win.active = False
        return max(counts)

    builder.point(0, 60, 500, eye=(0, 80, 0))
    wait_for(lambda: game.frame() or session.nature.surroundings.latest.height_m < 2)
    assert pixels_of(wildlife.fireflies, 23) > 10 and pixels_of(wildlife.fireflies, 12) == 0
    wait_for(lambda: pixels_of(wildlife.birds, 23) or game.sounds._looping["crickets"])
    builder.fill((-150, 0, 12), (150, 200, 14), builder.context.palette.look("brick"))
    assert pixels_of(wildlife.fireflies, 23) == 0

    x, y, z, _ = session.nature.surroundings.latest.flocks[0]
    builder.point(x, y, z, eye=(x - 1500, y + 2300, z - 1500))
    assert pixels_of(wildlife.birds, 12) > 0 == pixels_of(wildlife.birds, 23)
    scene.set_view("levels")
    assert pixels_of(wildlife.birds, 12) == 0
    scene.set_view("normal")
    game.preferences.change("effects", wildlife=False)
    assert pixels_of(wildlife.birds, 12) == 0
    game.preferences.change("effects", wildlife=True)
