"""What the renderer really draws."""

import numpy as np
import pytest

from engine import Box, Sphere, World
from engine.content.table import block_table
from engine.core.viewpoint import Viewpoint
from engine.editing.modes import Edit, Fill

FRONT = Viewpoint((64, 64, -100))  # sees voxels 0 to 128 of a wall at z = 0 across 280 pixels


def edit(camera, shape, look):
    camera.world_view.state.apply(Edit(shape, Fill(look)))
    camera.world_view.state.catch_up()


def magenta(picture):
    return (np.asarray(picture)[..., :3] == (255, 0, 255)).all(axis=-1)


def wall_texels(picture):
    """The pixel in the middle of each voxel of a 64 × 64 patch of the wall, top row first."""
    offsets = (np.arange(32, 96) + 0.5 - 64) * 200 / np.tan(np.radians(42.5)) / 100
    return picture[np.ix_((120 + offsets).astype(int), (200 + offsets).astype(int))].sum(axis=-1)


def likeness(picture, texture, turned=lambda texels: texels):
    table = block_table()
    texels = turned(table.textures[table.texture_names.index(texture), ..., :3].sum(axis=-1))[
        32:96, 32:96
    ]
    return np.corrcoef(wall_texels(picture).ravel(), texels.ravel())[0, 1]


def test_each_face_has_its_texture_and_rotation_turns_it(world, camera_on):
    wall = Box((0, 0, 0), (128, 128, 4))
    with camera_on(world) as camera:
        cases = [
            (22, "brick", np.array),
            (11, "bark", np.array),
            (11 | 20 << 8, "rings", np.array),
            (20, "planks", np.array),
            (20 | 8 << 8, "planks", lambda t: np.rot90(t, -1)),
        ]
        for look, texture, turned in cases:
            edit(camera, wall, look)
            picture = camera.see(FRONT)
            assert likeness(picture, texture, turned) > 0.85, (look, texture)
        assert likeness(picture, "planks") < 0.3


def test_rotation_turns_a_wedges_shape(world, camera_on):
    with camera_on(world) as camera:
        open_sides = []
        for rotation in (1, 3, 5):
            edit(camera, Box((0, 500, 0), (1, 501, 1)), 27 | rotation << 8)
            gaps = magenta(camera.see(Viewpoint((0.5, 500.5, -3.5)), view="holes"))
            sides = {"top": (95, 200), "bottom": (145, 200), "west": (120, 175), "east": (120, 225)}
            open_sides.append([side for side, pixel in sides.items() if gaps[pixel]])
    assert open_sides == [["top", "west"], ["top", "east"], ["bottom", "east"]]


def test_glass_shows_and_tints_what_is_behind_it(world, camera_on):
    world.fill(Box((0, 0, 60), (128, 128, 62)), "#ff0000")
    world.fill(Box((0, 0, 0), (50, 128, 3)), "#0000ff:glass")
    world.fill(Box((78, 0, 0), (128, 128, 3)), "glass")
    with camera_on(world) as camera:
        tinted, bare, clear = camera.see(FRONT)[120, [150, 200, 250]]
    assert bare[0] > 200 and bare[2] < 10
    assert tinted[0] > 40 and tinted[2] > 80
    assert clear[0] > 150 and 20 < clear[2] < 110


@pytest.mark.parametrize(("quality", "shaded"), [("low", False), ("medium", True)])
def test_the_sun_casts_shadows_from_medium_up(world, camera_on, quality, shaded):
    world.fill(Box((-200, -1, -200), (200, 0, 200)), "#c0c0c0")
    world.fill(Box((-6, 0, 0), (6, 200, 3)), "stone")
    with camera_on(world, quality=quality) as camera:
        picture = camera.see(Viewpoint((0, 150, 90), 0, -89.9), hour=12)
    assert (picture[120, 200].sum() < 0.75 * picture[120, 300].sum()) == shaded


@pytest.mark.parametrize("quality", ["low", "medium"])
@pytest.mark.slow
def test_rooms_and_tunnels_are_dark_until_they_are_lit(world, camera_on, quality):
    world.fill(Box((-101, 0, -101), (101, 131, 101)), "plaster")
    world.fill(Box((-100, 1, -100), (100, 130, 100)), "air")
    world.fill(Box((300, -200, -250), (350, -100, 250)), "air")
    indoors = Viewpoint((0, 80, 0))
    with camera_on(world, quality=quality) as camera:
        outdoors = camera.see(Viewpoint((0, 65, -190))).mean()
        dark, tunnel = camera.see(indoors).mean(), camera.see(Viewpoint((325, -130, 0))).mean()
        headlamp = camera.see(indoors, headlamp=True).mean()
        edit(camera, Box((0, 100, -30), (3, 103, -27)), block_table()["lamp"].id)
        lamp = camera.see(indoors).mean()
        night = camera.see(Viewpoint((0, 65, -190)), hour=0).mean()
    assert (
        max(dark, tunnel) < 0.25 * outdoors
        and min(headlamp, lamp) > 3 * dark
        and night < 0.5 * outdoors
    )


def test_the_day_brightens_until_noon_and_darkens_after(world, camera_on):
    with camera_on(world) as camera:
        day = [
            camera.see(Viewpoint((0, 80, 0)), hour=hour).mean()
            for hour in (0, 5.7, 6.3, 12, 17.7, 18.3, 24)
        ]
    assert day[:4] == sorted(day[:4]) and day[3:] == sorted(day[3:], reverse=True)


def test_the_picture_is_the_same_a_thousand_kilometres_out(world, camera_on):
    far = 16_384 * 3000
    for x in (0, far):
        world.fill(Sphere((x + 60, 10, 60), 40), "brick")
    with camera_on(world) as camera:
        here, there = (camera.see(Viewpoint((x + 0.37, 60.2, 0.11), 45, -30)) for x in (0, far))
    assert here.std() > 20 and np.abs(here - there).max(axis=-1).mean() < 0.05


def test_a_house_keeps_its_door_and_windows_at_a_hundred_metres(world, camera_on):
    world.fill(Box((-151, 0, 3), (151, 131, 4)), "#ff0000")
    for lo, hi in (
        ((-21, 0, 3), (21, 101, 4)),
        ((-111, 45, 3), (-59, 101, 4)),
        ((59, 45, 3), (111, 101, 4)),
    ):
        world.fill(Box(lo, hi), "air")
    with camera_on(world, view_distance_m=256, field_of_view=40) as camera:
        picture = camera.see(Viewpoint((0, 72, -5000)))
    wall = picture[120, 170:230, 0] > picture[120, 170:230, 2] + 60
    assert np.abs(np.diff(wall.astype(int))).sum() == 8


def test_the_levels_view_and_a_change_of_detail(world, camera_on):
    def colors():
        return len(
            np.unique(
                camera.see(Viewpoint((0, 40, 0), 0, -20), view="levels")[47:, 200] // 24, axis=0
            )
        )

    with camera_on(world) as camera:
        coarse = colors()
        camera._settings = camera._settings.changed("video", detail=10.0)
        assert coarse >= 4 and colors() < coarse


def test_the_sea_keeps_its_color_where_its_bed_is_beyond_the_view(tmp_path, camera_on):
    with camera_on(World.create(tmp_path, seed=1)) as camera:
        seas = []
        for view_m in (256, 1000):
            camera._settings = camera._settings.changed("video", view_distance_m=view_m)
            seas.append(camera.see(Viewpoint((78_000, 2000, -67_500), 290, -20))[99:110, 150:250])
    assert np.abs(seas[0] - seas[1]).max() < 20  # the shorter view has a little more haze


@pytest.mark.slow
def test_low_draws_the_same_ground_as_medium_from_anywhere(tmp_path, camera_on):
    """It leaves out the faces that point away, and must take them back as the eye moves."""
    with camera_on(World.create(tmp_path, seed=1), detail=2.0) as camera:
        for n in range(5):
            view, skies = Viewpoint((83_000 + 170 * n, 1900 - 90 * n, -69_000), 72 * n, -10), []
            for quality in ("low", "medium")[:: 1 if n % 2 else -1]:
                camera._settings = camera._settings.changed("video", quality=quality)
                skies.append(magenta(camera.see(view, view="holes")))
            assert 0.05 < skies[0].mean() < 0.95 and (skies[0] != skies[1]).mean() < 0.0002


@pytest.mark.slow
def test_no_holes_in_flight_past_cliffs_caves_and_edits(tmp_path, camera_on, app):
    from game.rendering.capture import capture

    world = World.create(tmp_path, seed=1)
    cave = next(
        cave for i in range(8, 40) if len(cave := world._state.generator.caves.in_square(i, -7))
    )
    x, y, z = (int(50 * metres) for metres in cave[0, 2:5])
    world.fill(Box((x + 300, y - 99, z), (x + 450, y + 200, z + 150)), "brick")
    with camera_on(world, view_distance_m=256, field_of_view=60) as camera:
        camera.see(Viewpoint((x - 900, y + 1300, z), 90, -62), view="holes")
        fading = 0
        for n in range(36):
            view = Viewpoint((x - 900 + 45 * n, y + 1300 - 22 * n, z + 9 * n), 90 + 5 * n, -62)
            if n % 6 == 0:
                edit(
                    camera,
                    Sphere(((x + 64 * n) // 64 * 64, y // 64 * 64 - 64, z // 64 * 64), 70),
                    0,
                )
            camera.world_view.follow(view)
            camera.world_view.streamer.update(-1000)  # with a second to spare
            fading += any(
                tile.fade.fading for tile in camera.world_view.scene.terrain.drawn.values()
            )
            assert not magenta(capture(app)).any(), f"frame {n}"
    assert fading > 5
