"""The voxels of each part of a building, set down in the real game."""

import numpy as np
import pytest

from engine.collision.character import Character, Intent
from engine.content.table import block_table
from engine.editing.modes import is_solid
from tests.support.builder import BRICK, STONE, X, Y, Z, inside

GLASS, WOOD = (block_table()[name].id for name in ("glass", "dark_planks"))
LOW_EYE = (0.5, 60, -60)


def wall(builder, top=85):
    """Its near side is at z = 30."""
    builder.fill((-70, 0, 30), (70, top, 35), STONE)


def click(builder, *target, eye=None, button="mouse3"):
    builder.point(*target, eye=eye)
    return builder.changed(lambda: builder.press(button))


def bounds(mask):
    places = np.argwhere(mask) - (80, 70, 80)
    return places.min(axis=0).tolist(), (places.max(axis=0) + 1).tolist()


def walk(builder, feet, heading, steps):
    """`heading` is given the feet."""
    state, character = builder.session.state, Character(feet)
    for _ in range(steps):
        east, north = heading(character.feet)
        character.step(state.cells.chunk, Intent(east, north, False, False, False, 0), 1 / 30)
    return character.feet


def test_stairs_reach_the_next_floor_cut_their_own_way_and_can_be_walked_up(builder):
    builder.fill((-100, 120, -100), (100, 125, 200), STONE)
    builder.take("Stairs")
    click(builder, 0, 0, 0, eye=(0.5, 90, -150))
    heights = is_solid(builder.voxels((0, 0, -78), (1, 125, 79)))[0].sum(axis=0)
    assert heights[0] == 8 and heights[-1] == 125 and len(set(heights)) == 14
    ceiling = builder.voxels((-40, 120, -90), (40, 125, 90)).all(axis=1)
    assert np.flatnonzero(~ceiling.all(axis=1)).tolist() == list(range(18, 63))
    assert walk(builder, (0.5, 0, -110), lambda _: (0, 1), 75)[1] == 125


def test_spiral_stairs_can_be_walked_up(builder):
    def round_the_newel(feet):
        outward = np.array(feet[::2]) / (radius := np.hypot(*feet[::2]))
        way = np.array((-outward[1], outward[0])) + outward * (30 - radius) / 10
        return (0, 0) if feet[1] == 125 else (way / np.hypot(*way)).tolist()

    builder.fill((-100, 120, -100), (100, 125, 100), STONE)
    builder.take("Spiral stairs")
    click(builder, 0, 0, 0, eye=(0.5, 90, -150))
    assert walk(builder, (-18, 0, -30), round_the_newel, 150)[1] == 125


def test_stairs_that_could_not_be_climbed_are_refused(builder):
    builder.take("Stairs")
    builder.type("90 x 160 x 60")
    assert not click(builder, 0, 0, 0).any()
    assert builder.notice.startswith("Too steep")


def test_an_arch_goes_through_a_wall_and_down_to_the_floor(builder):
    wall(builder)
    builder.take("Arch")
    builder.type("128 x 160")
    assert bounds(click(builder, 1, 40.5, 29.999, eye=LOW_EYE)) == ([-32, 0, 29], [32, 80, 36])
    opening = (
        (abs(X + 0.5) < 24) & (Y >= 0) & ((Y < 48) | ((X + 0.5) ** 2 + (Y - 47.5) ** 2 <= 24**2))
    )
    in_wall = inside((-70, 0, 30), (70, 85, 35))
    assert np.array_equal((builder.voxels() == 0) & in_wall, opening & in_wall)


def test_a_window_has_a_frame_and_is_sealed_with_glass(builder):
    wall(builder)
    builder.take("Window")
    assert bounds(click(builder, 0, 20.5, 29.999, eye=LOW_EYE)) == ([-26, 20, 27], [26, 75, 36])
    voxels = builder.voxels()
    assert ((voxels == GLASS) == inside((-22, 23, 32), (22, 72, 33)))[:, 98:115, 112][60:75].all()
    assert is_solid(voxels).any(axis=2)[10:150, 70:155].all()
    assert (voxels[inside((-25, 20, 29), (-22, 75, 36))] & 0xFF == BRICK).all()


@pytest.mark.parametrize("name", ["Door", "Arched door"])
def test_a_door_opens_shuts_and_is_undone_with_its_hinge(builder, name):
    def is_blocked():
        return is_solid(builder.voxels((-15, 0, 20), (15, 90, 45))).any()

    doors = builder.session.state.doors
    wall(builder, 125)
    builder.take(name)
    click(builder, 0, 40.5, 29.999, eye=LOW_EYE)
    shut = builder.voxels()
    assert is_blocked() and len(doors.rows) == 1
    builder.press("z")
    assert not is_blocked() and builder.voxels()[inside((-30, 0, 36), (-15, 80, 80))].any()
    builder.point(0, 40.5, 70, eye=(0.5, 60, 0))  # at nothing, but near it
    builder.press("z")
    assert np.array_equal(builder.voxels(), shut)
    builder.press("z", "ctrl+z")
    assert np.array_equal(builder.voxels(), shut)
    builder.press("ctrl+z")
    assert not doors.rows


def test_a_balcony_is_railed_on_its_open_sides(builder):
    wall(builder)
    builder.fill((-40, 20, -20), (40, 25, 30), STONE)
    builder.take("Railing")
    railed = click(builder, 9, 25, 9)
    assert bounds(railed) == ([-40, 25, -20], [40, 73, 30])
    handrail = inside((-40, 72, -20), (40, 73, 30)) & ~inside((-36, 72, -16), (36, 73, 30))
    assert np.array_equal(railed & (Y == 72), handrail)


def test_a_railing_that_is_dragged_a_little_crooked_is_straight(builder):
    builder.take("Railing")
    railed = builder.changed(lambda: builder.drag("mouse3", (-60, 0, 0), (59, 0, 7)))
    assert bounds(railed) == ([-60, 0, 2], [60, 48, 6])


@pytest.mark.parametrize(("name", "ridge"), [("Gable roof", 140), ("Hip roof", 62)])
def test_a_roof_fits_its_building_and_is_closed_with_the_same_walls(builder, name, ridge):
    builder.fill((-60, 0, -30), (60, 20, 30), STONE)
    builder.take(name)
    roof = click(builder, 30, 20, -9)
    assert bounds(roof) == ([-70, 20, -40], [70, 54, 40])
    assert roof[:, 70 + 53].any(axis=1).sum() == ridge
    voxels = builder.voxels()
    assert not voxels[inside((-20, 20, -9), (20, 40, 9))].any()
    assert voxels[80 - 60, 70 + 20, 80] == STONE
    assert roof[:, :, 60:100].any(axis=0)[90:105].all()  # no gap to see in by


def test_a_dome_is_a_shell_and_a_cone_comes_to_a_point(builder):
    builder.take("Dome")
    dome, radius = (
        click(builder, -1, 0, -1),
        np.sqrt((X + 0.5) ** 2 + (Y + 0.5) ** 2 + (Z + 0.5) ** 2),
    )
    assert np.array_equal(dome, (radius <= 50) & (radius > 45) & (Y >= 0))
    builder.press("ctrl+z")
    builder.take("Cone").type_size([40, 60, 40])
    areas = click(builder, -1, 0, -1).sum(axis=(0, 2))[70:130]
    assert areas == pytest.approx(np.pi * (20 * (1 - np.arange(60) / 60)) ** 2, abs=25)
    assert areas.all()


def test_the_turn_and_flip_keys_move_a_ramp_and_leave_the_material_alone(builder):
    builder.take("Ramp").type_size([20, 20, 40])
    builder.press("r")
    ramp, box = click(builder, -1, 0, -1), inside((-20, 0, -10), (20, 20, 10))
    assert np.array_equal(ramp, box & (2 * Y < X + 20.5))
    builder.press("ctrl+z", "x")
    assert np.array_equal(click(builder, -1, 0, -1), box & (2 * (19 - Y) < X + 20.5))
    assert builder.context.rotation == 0
    assert builder.status.endswith("turned 90°, flipped   ·   brick")
    builder.take("Box")
    builder.press("r")
    assert builder.status.endswith("brick, turned 90°")


@pytest.mark.parametrize("letter", ["L", "Γ", "Г"])
def test_letters_read_from_left_to_right_raised_or_engraved(builder, letter):
    wall(builder)
    builder.take("Text")
    assert not builder.type(letter)
    raised = click(builder, 20, 20.5, 29.999, eye=LOW_EYE)
    (left, foot, near), (right, top, far) = bounds(raised)
    assert (foot, top, near, far) == (20, 32, 29, 30)
    ink = raised[80 + left : 80 + right, 90:102, 109]
    assert ink[0].all() and ink[:-1, 0 if letter == "L" else -1].all() and not ink[-1, 3:9].any()
    builder.press("ctrl+z")
    engraved = click(builder, 20, 20.5, 29.999, eye=LOW_EYE, button="mouse1")
    assert np.array_equal(engraved, np.roll(raised, 1, axis=2))


def test_a_sign_stands_on_two_posts_with_its_letters_in_front(builder):
    builder.take("Sign")
    builder.type("Café")
    sign, voxels = click(builder, 0, 0, 0), builder.voxels() & 0xFF
    near = bounds(sign)[0][2]
    assert sign[:, 70].sum() == 2 * 4 * 4
    assert set(voxels[sign & (near == Z)]) == {BRICK} and set(voxels[sign & (near < Z)]) == {WOOD}


@pytest.mark.parametrize(
    ("text", "why"), [("x" * 61, "at most 60 letters"), ("家", "font lacks"), (" ", "some letters")]
)
def test_a_text_that_cannot_be_written_is_refused_by_name(builder, text, why):
    builder.take("Text")
    assert why in builder.type(text)
    assert not click(builder, 0, 0, 0).any()


def test_stairs_keep_a_landing_and_are_not_built_round_the_player(builder):
    builder.fill((-100, 0, 70), (100, 90, 75), STONE)
    builder.take("Stairs").type_size([30, 40, 50])
    assert bounds(click(builder, 0, 0, 65, eye=(0.5, 90, -150))) == ([-14, 0, -20], [16, 40, 30])
    builder.press("ctrl+z")
    assert not click(builder, 0, 0, 0, eye=(0.5, 90, -9)).any()
    assert builder.notice == "You are standing in its way"
