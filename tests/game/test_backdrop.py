"""The land beyond the view distance at `low`."""

import numpy as np
import pytest

from engine import Box, World
from engine.core.viewpoint import Viewpoint


@pytest.mark.slow
def test_far_land_stands_on_the_horizon_at_low_but_not_in_the_holes_view(camera_on, tmp_path):
    def far_land(viewpoint, **style):
        pictures = []
        for on in (False, True):
            camera._settings = camera._settings.changed("effects", far_land=on)
            pictures.append(camera.see(viewpoint, **style))
        return np.abs(pictures[1] - pictures[0]).max(axis=-1) > 4

    with camera_on(World.create(tmp_path / "w", seed=1, terrain="hills"), detail=1.0) as camera:
        over_the_spawn = Viewpoint((80_500, 2000, -70_000), 315)
        changed = far_land(over_the_spawn)
        assert changed[:118].any() and changed[125:150].mean() > 0.5 and not changed[:40].any()
        assert not far_land(over_the_spawn, view="holes").any()


@pytest.mark.slow
def test_far_land_is_not_drawn_under_ground_or_water_and_follows_the_eye(camera_on, world):
    world.fill(Box((-60, -900, -60), (60, -780, 60)), "air")
    world.fill(Box((900, -100, -100), (1100, 0, 100)), "water")
    with camera_on(world) as camera:
        eyes = {(0, -840, 0): False, (1000, -50, 0): False, (900_000, 80, 0): True}
        for eye, shown in eyes.items():
            camera.see(Viewpoint(eye))
            assert camera.world_view.scene.backdrop.is_shown == shown
