"""`valleys` as it is drawn and played."""

import numpy as np
import pytest

from engine import World
from engine.core.viewpoint import Viewpoint
from engine.meshing.registry import SURFACES
from tests.game.test_light import BLACK, middle
from tests.game.test_pictures import magenta
from tests.game.test_surfaces import see
from tests.support.valleys import sites, spots, voxel
from tests.support.window import Window


@pytest.fixture
def valleys(tmp_path):
    return World.create(tmp_path, seed=1, terrain="valleys")


def above(spot, metres, pitch=-89.9):
    return Viewpoint(voxel(spot.x, max(spot.height, spot.water) + metres, spot.z), 0, pitch)


@pytest.mark.parametrize(
    ("quality", "places"),
    [
        ("low", ["fall"]),
        pytest.param("low", ["forest", "canyon wall", "marsh", "crag"], marks=pytest.mark.slow),
        pytest.param("high", ["sea cliff", "lake", "highland"], marks=pytest.mark.slow),
    ],
)
def test_the_holes_view_finds_nothing_with_any_surface(valleys, camera_on, quality, places):
    video = {"view_distance_m": 400, "field_of_view": 60, "detail": 1.5, "quality": quality}
    with camera_on(valleys, **video) as camera:
        for place in places:
            for surface in SURFACES:
                picture = see(camera, surface, above(spots(place, 1)[0], 6, -65), view="holes")
                assert not magenta(picture).any(), (place, surface)


@pytest.mark.parametrize("quality", ["low", pytest.param("high", marks=pytest.mark.slow)])
def test_a_fall_is_white_and_moves_and_a_lake_is_neither(valleys, camera_on, quality):
    with camera_on(valleys, quality=quality, detail=1.5, field_of_view=60) as camera:

        def whiteness_and_motion(spot):
            camera.see(view := above(spot, 1))
            frames = []
            for seconds in (10.0, 10.3):
                camera.world_view.scene.prepare_sample(view, seconds)
                frames.append(np.asarray(camera.world_view.scene.capture(), int)[70:170, 150:250])
            return frames[0].min(axis=2).mean(), abs(frames[1] - frames[0]).mean()

        fall, lake = (whiteness_and_motion(spots(place, 1)[0]) for place in ("fall", "lake"))
    assert fall[0] > lake[0] + 30 and fall[1] > 3 * lake[1] + 3


@pytest.mark.slow
def test_crystals_light_their_cave(valleys, camera_on):
    site = next(site for site in sites() if site.chambers)
    room = site.chambers[0][0]
    crystal = min((light for light, _ in site.lights), key=lambda light: (light - room).length)
    beside = crystal + (crystal - room).leftward * 1.2
    view = Viewpoint.towards(*(voxel(point.x, point.y, point.z) for point in (room, beside)))
    with camera_on(valleys, detail=1.5) as camera:
        red, green, blue = middle(camera.see(view), 12)
    assert blue > BLACK and blue > 1.3 * min(red, green)


@pytest.mark.slow
@pytest.mark.parametrize(("flags", "terrain"), [((), "valleys"), (("--seed", 1), "hills")])
def test_a_new_world_is_valleys_unless_play_is_given_a_seed(display, home, flags, terrain):
    with Window(display, home, "w", *flags) as window:
        assert window.ask("session.state.terrain.generator") == terrain
        window.keys("Escape")
        for name in ("Worlds", "New world"):
            window.choose(name)
        window.enter("Second")
        window.wait("session.state.folder.name == 'Second'")
        assert window.ask("session.state.terrain.generator") == "valleys"


@pytest.mark.slow
def test_a_lake_has_no_step_between_levels(valleys, camera_on):
    """Each coarse level would round its surface to another height, and the bed would show."""
    lake = next(spot for spot in spots("open water", 12) if round(spot.water / 0.08) % 4 == 2)
    with camera_on(valleys, detail=1.0, field_of_view=60, view_distance_m=100) as camera:
        for yaw in (0, 180):
            picture = camera.see(Viewpoint(above(lake, 1).eye, yaw))[136:, 150:250]
            assert (picture[..., 2] > picture[..., 0] + 25).all()
