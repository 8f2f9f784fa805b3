"""Darkness, lamps, glass and water, in pixels, at the lowest quality and at a high one."""

import numpy as np
import pytest

from engine import Box, Sphere, World
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Edit, Fill

BLACK = 34  # of 255: no pixel of a place that no light reaches is brighter


def room(world, lo, hi, wall, material="plaster"):
    """From six slabs, since a large one would be past the limit of one edit."""
    for axis in range(3):
        for start in (lo[axis], hi[axis] - wall):
            a, b = list(lo), list(hi)
            a[axis], b[axis] = start, start + wall
            world.fill(Box(a, b), material)


def middle(picture, half=6):
    return picture[120 - half : 120 + half, 200 - half : 200 + half].mean(axis=(0, 1))


@pytest.mark.parametrize("hall_m", [12, pytest.param(30, marks=pytest.mark.slow)])
def test_a_sealed_room_is_black_whatever_its_size_place_and_walls(world, cameras, hall_m):
    rooms = [
        ((4000, 0, 0), (4250, 130, 200), 5),
        ((-1003, 7, 511), (-900, 120, 640), 1),
        ((37, 900, -2011), (100, 1010, -200), 1),  # a corridor in the sky
        ((1000, -1, 1000), (1000 + 50 * hall_m, 23 * hall_m, 1000 + 47 * hall_m), 2),
    ]
    for each in rooms:
        room(world, *each)
    x, y, z = np.ogrid[-100:100, -100:100, -100:100]
    world.stamp((-2000, 300, 0), abs(np.sqrt(x**2 + y**2 + z**2) - 97) < 1, "plaster")
    world.fill(
        Box((-600, -13 * hall_m, -3000), (40 * hall_m - 600, -30, 33 * hall_m - 3000)), "air"
    )
    views = [Viewpoint.towards(np.add(lo, 22).tolist(), hi) for lo, hi, _ in rooms]
    views += [Viewpoint((-1900, 400, 100), 30, 20), Viewpoint((-500, -100, -2900), 45, 0)]
    for seen in cameras(world):
        brightest = [seen.see(view, hour=8 + n).max() for n, view in enumerate(views)]
        assert max(brightest) <= BLACK, brightest
        assert middle(seen.see(Viewpoint((4125, 65, -150)), hour=12)).min() > 160


def test_daylight_comes_in_at_a_window_and_fades(world, cameras):
    room(world, (0, 0, 0), (200, 130, 500), 4)
    world.fill(Box((70, 45, 496), (130, 105, 500)), "air")  # to the north, away from the sun
    for seen in cameras(world):
        picture = seen.see(Viewpoint((190, 70, 250), -90, 0), hour=12)
        wall = picture[100:130].mean(axis=(0, 2))
        assert wall[380] > 1.2 * wall[200] > 1.2 * 1.15 * wall[20] and wall[380] > 60


@pytest.mark.parametrize(
    "axis", [0, pytest.param(1, marks=pytest.mark.slow), pytest.param(2, marks=pytest.mark.slow)]
)
def test_a_lamp_lights_in_its_own_color_and_not_through_a_thin_wall(world, cameras, axis):
    lo, hi = np.array((-100, 3, -100)), np.array((100, 203, 100))
    room(world, lo, hi, 1)
    centre, way = (lo + hi) // 2 + 3, np.eye(3, dtype=int)[axis]
    world.fill(Box(np.where(way, centre, lo), np.where(way, centre + 1, hi)), "plaster")
    world.fill(Box(centre + np.where(way, 1, -3), centre + np.where(way, 7, 3)), "#2060ff:glowing")
    for seen in cameras(world):
        lit, dark = (
            seen.see(Viewpoint.towards((centre + side * 80 * way + 5).tolist(), centre.tolist()))
            for side in (1, -1)
        )
        red, _, blue = lit.mean(axis=(0, 1))
        assert blue > 60 and blue > 2.5 * red and dark.max() <= BLACK


def test_a_lamp_casts_a_shadow_which_follows_an_edit(world, cameras):
    world.fill(Box((-200, 0, -200), (200, 1, 200)), "plaster")
    world.fill(Box((-84, 30, -4), (-76, 38, 4)), "lamp")
    above = Viewpoint((0, 150, 0), 0, -89.9)
    for seen in cameras(world):
        before = middle(seen.see(above, hour=18.9)).sum()
        seen.world_view.state.apply(Edit(Box((-40, 1, -10), (-38, 60, 10)), Fill(3)))
        assert middle(seen.see(above, hour=18.9)).sum() < 0.7 * before
        seen.world_view.state.undo()


@pytest.mark.slow
def test_lit_walls_and_windows_show_from_afar_and_points_of_light_from_a_kilometre(world, cameras):
    for x in (-400, 100):
        room(world, (x, 0, 0), (x + 300, 140, 250), 5)
        world.fill(Box((x + 70, 30, 0), (x + 230, 120, 5)), "glass")
    world.fill(Box((-255, 100, 150), (-245, 110, 160)), "#ff2000:glowing")
    world.fill(Box((125, 90, -12), (135, 100, -2)), "#00ff20:glowing")
    for seen in cameras(world, view_distance_m=1500, field_of_view=40):
        for metres, least in (12, 500), (25, 200), (60, 30), (200, 6), (1000, 1):
            view = Viewpoint.towards((0, 80 + metres, -50 * metres), (0, 70, 0))
            red, green, _ = seen.see(view, hour=0).transpose(2, 0, 1)
            assert np.count_nonzero(green > red + 50) >= least, metres
            assert np.count_nonzero(red > green + 30) >= least * (metres < 1000), metres


@pytest.mark.slow
def test_a_thousand_lamps_all_shine(world, camera_on):
    lamps = np.zeros((32 * 100, 4, 32 * 100), bool)
    for x in range(4):
        for z in range(4):
            lamps[x::100, :, z::100] = True
    world.stamp((-1600, 40, -1600), lamps, "#ff0000:glowing")
    with camera_on(world, view_distance_m=128) as seen:
        picture = seen.see(Viewpoint((-50, 3000, -50), 0, -89.9), hour=0)
        assert np.count_nonzero(seen.world_view.scene.lights.size) == 1024
    blocks = picture[20:220, 100:300].reshape(10, 20, 10, 20, 3).mean(axis=(1, 3))
    assert (blocks[..., 0] > 1.5 * blocks[..., 2]).all()


def test_the_nearer_of_two_panes_dominates_from_either_side(world, cameras):
    for z, apart in (5, 10), (1060, 10), (2000, 130):  # in one tile, across two, and far apart
        world.fill(Box((-50, 100, z), (50, 200, z + 1)), "#ff0000:glass")
        world.fill(Box((-20, 130, z + apart), (90, 260, z + apart + 1)), "#0000ff:glass")
    for seen in cameras(world):
        for z, apart in (5, 10), (1060, 10), (2000, 130):
            red, _, blue = middle(seen.see(Viewpoint((10, 150, z - 60), 0, 3)))
            assert red > blue + 20, z
            red, _, blue = middle(seen.see(Viewpoint((10, 150, z + apart + 60), 180, 3)))
            assert blue > red + 20, z


def test_an_aquarium_has_no_seams(world, cameras):
    world.fill(Box((-400, 0, 200), (400, 300, 201)), "#e0e0e0")
    world.fill(Box((-110, 20, 10), (110, 150, 70)), "glass")
    world.fill(Box((-109, 21, 11), (109, 150, 69)), "water")
    for seen in cameras(world):
        picture = seen.see(Viewpoint((3, 85, -90)), hour=12)[85:155, 100:300].mean(axis=2)
        columns, rows = picture.mean(axis=0), picture.mean(axis=1)
        assert abs(np.diff(columns)).max() < 3 and abs(np.diff(rows)).max() < 3


def test_just_under_the_sea_the_sky_the_surface_and_the_bed_all_show(tmp_path, cameras):
    for seen in cameras(World.create(tmp_path, seed=1)):
        for yaw, depth in (60, 1), (200, 1.5):
            picture = seen.see(Viewpoint((76_500, -depth, -68_232), yaw, 10))
            sky, surface, bed = picture[:10], picture[110:145], picture[215:]
            assert sky[..., 2].mean() > 200 and bed[..., 0].mean() > surface[..., 0].mean() + 30
            assert surface[..., 1].std() > 6 and picture.sum(axis=2).mean(axis=1).min() > 200


def test_a_dug_ball_has_no_contour_rings(world, cameras):
    world.fill(Sphere((0, 10, 0), 70), "air")
    for seen in cameras(world):
        picture = seen.see(Viewpoint((0, 110, 0), 0, -89.9), hour=12).mean(axis=2)
        y, x = np.indices(picture.shape)
        radius = np.hypot(x - 199.5, y - 119.5).astype(int)
        rings = (np.bincount(radius.ravel(), picture.ravel()) / np.bincount(radius.ravel()))[12:70]
        assert (
            abs(rings[2:-2] - np.convolve(rings, np.ones(5) / 5, "valid")).max()
            < 0.03 * rings.mean()
        )


def test_a_custom_color_in_daylight_looks_like_itself(world, cameras):
    colors = [
        (200, 40, 40),
        (40, 140, 70),
        (60, 90, 200),
        (128, 128, 128),
        (240, 200, 60),
        (30, 30, 35),
    ]
    for n, color in enumerate(colors):
        world.fill(Box((60 * n - 180, 0, -60), (60 * n - 120, 1, 60)), f"#{bytes(color).hex()}")
    for seen in cameras(world):
        picture = seen.see(Viewpoint((0, 200, 0), 0, -89.9), hour=12)
        shown = picture[120, [200 + round(1.097 * (60 * n - 150)) for n in range(len(colors))]]
        assert abs(shown - colors).max() <= 22, shown


@pytest.mark.slow
def test_a_fire_does_not_shine_through_a_wall(world, cameras):
    room(world, (-100, 0, -100), (100, 120, 100), 1, "brick")
    world.fill(Box((-100, 0, 0), (100, 120, 1)), "brick")
    world.fill(Box((-8, 1, 20), (8, 6, 36)), "planks")
    world.physics = True
    world.ignite((0, 5, 28))
    world.simulate(4)
    for seen in cameras(world):
        beside, behind = (
            seen.see(Viewpoint((0, 60, z), yaw, -25)) for z, yaw in ((90, 180), (-80, 0))
        )
        assert beside[..., 0].mean() > 50 and behind.max() <= BLACK


def test_a_falling_lamp_carries_its_light(world, cameras):
    room(world, (-100, 0, -100), (100, 200, 100), 2)
    world.fill(Box((-2, 120, -2), (2, 198, 2)), "planks")
    world.fill(Box((-8, 104, -8), (8, 120, 8)), "#2040ff:glowing")
    world.physics = True
    world.fill(Box((-2, 130, -2), (2, 198, 2)), "air")
    world.simulate(0.2)
    for seen in cameras(world):
        red, _, blue = middle(seen.see(Viewpoint((0, 60, -60), 0, -45)))
        assert len(seen.world_view.scene.pieces) == 1 and blue > 60 + red


def effect_of(seen, effect, view, **style):
    """The pictures without it and with it."""
    with_it, settings = seen.see(view, **style), seen._settings
    seen._settings = settings.without(effect)
    without = seen.see(view, **style)
    seen._settings = settings
    return without, with_it


@pytest.mark.slow
def test_each_effect_does_what_its_name_says(world, camera_on):
    world.fill(Box((-300, 0, -300), (300, 1, 300)), "#c0c0c0")
    world.fill(Box((-20, 1, 0), (20, 41, 40)), "#ff0000")
    world.fill(Box((100, 1, -100), (200, 2, 0)), "water")
    world.fill(Box((120, 1, 0), (180, 60, 4)), "#ff0000")
    world.fill(Box((-200, 60, 0), (-190, 70, 10)), "lamp")
    with camera_on(world, quality="high") as seen:
        plain, shaded = effect_of(
            seen, "ambient_occlusion", Viewpoint((0, 30, 110), 180, -22), hour=12
        )
        assert (shaded - plain)[120:130, 180:220].mean() < -4 and abs(shaded - plain)[
            220:
        ].max() < 4
        plain, mirrored = effect_of(seen, "reflections", Viewpoint((150, 14, -100), 0, -15))
        assert (middle(mirrored) - middle(plain)) @ (1, 0, -1) > 20
        plain, bloomed = effect_of(seen, "bloom", Viewpoint((-195, 65, -60)), hour=0)
        assert (bloomed - plain)[85:95, 190:210].mean() > 10
        jagged, smooth = effect_of(seen, "anti_aliasing", Viewpoint((-70, 60, -90), 35, -20))
        pink = [
            ((each[..., 0] > 200) & (abs(each[..., 1] - 110) < 50)).sum()
            for each in (jagged, smooth)
        ]
        assert pink[0] < 5 and pink[1] > 30
        plain, edged = effect_of(seen, "voxel_edges", Viewpoint((0, 20, -20)), hour=10)
        assert edged[60:180, 100:300, 0].std() > 1.5 + plain[60:180, 100:300, 0].std()


@pytest.mark.slow
def test_anti_aliasing_settles_when_still_and_leaves_no_trail_in_motion(world, camera_on):
    world.fill(Box((-400, 0, 200), (400, 400, 201)), "#e0e0e0")
    world.fill(Box((-6, 0, 0), (6, 200, 2)), "#0000c0")
    with camera_on(world, quality="medium") as seen:
        scene, frames = seen.world_view.scene, []
        seen.see(Viewpoint((0, 100, -100)), hour=12)
        for x in [0] * 14 + [-6 * n for n in range(1, 7)]:
            scene.update(view := Viewpoint((x, 100, -100), 7), 0)
            frames.append(np.asarray(scene.capture(), int)[60:170])
        still = seen.see(view, hour=12, samples=8)[60:170]
    assert abs(frames[13] - frames[12]).max() < 30
    assert np.count_nonzero(abs(frames[-1] - still).max(axis=(0, 2)) > 40) <= 4


def test_samples_smooth_a_still_even_at_low(world, camera_on):
    world.fill(Box((-30, 90, 0), (30, 110, 2)), "#000000")
    with camera_on(world) as seen:
        one, many = (
            seen.see(Viewpoint((-40, 70, -90), 25, 15), samples=n)[:140, :, 2] for n in (1, 12)
        )
    assert ((one > 30) & (one < 170)).sum() == 0 and ((many > 30) & (many < 170)).sum() > 100


@pytest.mark.parametrize("away_m", [150, 1000])
def test_what_is_beyond_the_near_shadow_maps_still_casts_and_takes_a_shadow(
    world, camera_on, away_m
):
    z, width = 50 * away_m, 2048
    world.fill(Box((0, 0, z), (256, width // 2, z + width)), "stone")
    with camera_on(world, quality="high", view_distance_m=2 * away_m, detail=2) as seen:
        view = Viewpoint.towards((0, z, 0), (-width / 2, 0, z + width / 2))
        plain, shaded = effect_of(seen, "shadows", view, hour=7.5)
    assert middle(shaded, 2)[1] < 0.92 * middle(plain, 2)[1]  # haze fills it in


@pytest.mark.slow
def test_the_suns_shadows_are_drawn_again_only_when_something_has_changed(world, camera_on, app):
    with camera_on(world, quality="medium") as seen:
        view, scene = seen.world_view, seen.world_view.scene
        seen.see(above := Viewpoint((0, 150, 0), 0, -89.9), hour=8)
        maps = [each for each in app.graphicsEngine.windows if "sun shadows" in each.name]

        def play(viewpoint=above, frames=5):
            """The middle of the last picture, and the maps that were drawn."""
            drawn = set()
            for _ in range(frames):
                view.follow(viewpoint)
                drawn |= {each.name[-1] for each in maps if each.active}
                app.graphicsEngine.render_frame()
            return middle(np.asarray(scene.capture()))[1], drawn

        play(frames=32)
        sunny, drawn = play()
        assert not drawn
        view.state.apply(Edit(Box((30, 0, -60), (34, 80, 60)), Fill(3)))
        view.state.catch_up()
        assert view.wait(above, lambda: view.streamer.idle, 60)
        scene.terrain.end_fades()
        assert play(frames=32)[0] < 0.8 * sunny
        assert play(Viewpoint((0, 150, 60), 0, -89.9))[1] == {"1"}
        scene.ambience = scene.ambience._replace(hour=16)
        assert play(frames=1)[1] == set("1234")  # or there would be two suns for a while
        assert play()[0] > 0.9 * sunny
