"""What each choice of `surface` draws."""

import numpy as np
import pytest

from engine import Box, Sphere, World
from engine.core.viewpoint import Viewpoint
from engine.meshing.layouts import PACKED, SMOOTH
from engine.meshing.registry import SURFACES
from engine.streaming.vacated import Vacated
from game.rendering.low_quality import EYE_STEP, eye_box, eye_step
from tests.game.test_pictures import magenta

# Each sees no sky. They have a dig beside a build, a cliff, and a wood, each across several levels.
DOWNWARDS = (
    Viewpoint((79_900, 560, -71_290), 20, -58),
    Viewpoint((90_500, 9100, -99_300), 70, -60),
    Viewpoint((-19_456, 1750, -60_416), 80, -58),
)
LOW_AND_HIGH = pytest.mark.parametrize(
    "quality", ["low", pytest.param("high", marks=pytest.mark.slow)]
)


def see(camera, surface, viewpoint, **style):
    camera._settings = camera._settings.changed("video", surface=surface)
    return camera.see(viewpoint, **style)


@pytest.fixture
def hills(tmp_path):
    world = World.create(tmp_path, seed=1)
    world.fill(Sphere((79_872, 460, -71_232), 40), "air")
    world.fill(Sphere((79_936, 450, -71_200), 30), "sand")
    world.fill(Box((79_890, 430, -71_240), (79_960, 500, -71_230)), "brick")
    return world


def quads_drawn(camera):
    nodes = [each.node for each in camera.world_view.scene.terrain.entities()]
    return (
        sum(geom.get_primitive(0).get_num_faces() for node in nodes for geom in node.get_geoms())
        // 2
    )


@pytest.mark.slow
def test_the_holes_view_finds_nothing_with_any_surface_and_auto_draws_less(hills, camera_on):
    with camera_on(hills, view_distance_m=128, field_of_view=60, detail=1.0) as camera:
        for view in DOWNWARDS[:2]:
            quads = {}
            for surface in SURFACES:
                assert not magenta(see(camera, surface, view, view="holes")).any(), (surface, view)
                quads[surface] = quads_drawn(camera)
            assert quads["auto"] < quads["cubes"]


@pytest.mark.slow
@pytest.mark.parametrize("quality", ["low", "high"])
def test_the_holes_view_finds_nothing_from_many_places(hills, camera_on, quality):
    rng, views = np.random.default_rng(5), list(DOWNWARDS)
    for x, z in rng.integers((76_000, -102_000), (94_000, -66_000), (9, 2)).tolist():
        y = max(hills.surface(x, z), 0) + int(rng.choice([50, 300, 1500]))
        views.append(Viewpoint((x, y, z), rng.uniform(0, 360), -62))
    video = {"view_distance_m": 500, "field_of_view": 60, "detail": 2.0, "quality": quality}
    with camera_on(hills, **video) as camera:
        for view in views:
            for surface in SURFACES:
                assert not magenta(see(camera, surface, view, view="holes")).any(), (surface, view)


@LOW_AND_HIGH
def test_a_heap_loses_its_steps_and_a_build_keeps_them(world, camera_on, quality):
    world.fill(Sphere((-14, 500, 0), 10), "sand")
    world.fill(Sphere((14, 500, 0), 10), "stone")
    with camera_on(world, quality=quality) as camera:
        cubes, smooth, auto = (
            magenta(see(camera, surface, Viewpoint((0, 500, -36)), view="holes"))[:120]
            for surface in SURFACES
        )
        assert (auto == cubes).all() and (smooth[:, 200:] == cubes[:, 200:]).all()
        # The outline of cubes runs level, and then jumps by several pixels.
        rough, even = (np.diff(sky[:, 80:140].sum(axis=0), 2) for sky in (cubes, smooth))
        assert np.abs(even).max() <= 2 < np.abs(rough).max()


@LOW_AND_HIGH
@pytest.mark.slow
def test_smooth_ground_is_highlighted_and_can_be_left_out(world, camera_on, quality):
    world.fill(Sphere((16, 496, 16), 10), "sand")
    view, gone = (
        Viewpoint((16, 496, -30)),
        Vacated((0, 480, 0), (16, 512, 32), np.ones((2, 4, 4), bool)),
    )
    with camera_on(world, quality=quality, surface="smooth") as camera:
        plain, scene = camera.see(view), camera.world_view.scene
        scene.set_highlight_shape(np.ones((1, 1, 1), bool))
        scene.place_highlight((16, 480, 0), (16, 32, 32), (0, 0, 1, 0.8))
        blue = camera.see(view)[100:140, :, 0] < plain[100:140, :, 0] - 50
        assert blue[:, 205:235].all() and not blue[:, :195].any()
        scene.place_highlight((0, 0, 0), (1, 1, 1), (0, 0, 0, 0))
        camera.see(view, view="holes")
        scene.terrain.leave_out([gone])
        sky = magenta(scene.capture())[100:120]
        assert sky[:, :195].all() and not sky[:, 205:235].any()


def test_the_box_that_culls_smooth_quads_holds_the_eye():
    rng = np.random.default_rng(3)
    for level in rng.integers(0, 9, 400).tolist():
        eye = rng.integers(-300 << level, 300 << level, 3)
        lo, hi = eye_box((level, 1, 0, -1), tuple((eye // EYE_STEP * EYE_STEP).tolist()), SMOOTH)
        cells = eye / (1 << level) - (64, 0, -64)
        assert (lo <= cells).all() and (cells <= hi).all()


@pytest.mark.parametrize("layout", [SMOOTH, PACKED])
def test_a_fast_eye_gets_wide_boxes_that_still_hold_it(layout):
    random, step = np.random.default_rng(0), EYE_STEP
    for travel in (10, 40, 200, 900):
        step = eye_step(step, travel)
        assert step >= min(8 * travel, 32 * EYE_STEP)
        for level in random.integers(0, 8, 300).tolist():
            eye = random.uniform(-20, 20, 3) * (64 << level)
            rounded = tuple((eye // step * step).astype(int).tolist())
            lo, hi = eye_box((level, 1, -3, 6), rounded, layout, step)
            cells = eye / (1 << level) - (64, -192, 384)
            cells = cells if layout == SMOOTH else cells.clip(-0.5, 64.5)
            assert (lo <= cells).all() and (cells <= hi).all()
    for _ in range(5):
        step = eye_step(step, 0)
    assert step == EYE_STEP
