"""Holding, snapping, selections, repeats, hinges and the undo steps, in the real game."""

import itertools
import threading

import numpy as np
import pytest

from engine import Box
from engine.content.atlas import ASSETS
from engine.editing.modes import is_solid
from game.tools import clips
from game.tools.handles import place_of
from tests.support.builder import BRICK, PLANKS, STONE, X, Y, Z, inside
from tests.support.window import wait_for


def built(builder):
    return (builder.voxels() != 0) & (Y >= 0)


def set_down(builder, size, *target):
    builder.take("Box").type_size(size)
    builder.drag("mouse3", target)


def drag_handle(builder, box, handle, by):
    start = np.add(place_of(handle, box), 1e-6)
    builder.drag("mouse1", start.tolist(), (start + by).tolist())


def test_a_held_shape_changes_nothing_until_it_is_nudged_turned_and_built(builder):
    builder.take("Box").type_size([10, 6, 4])
    builder.point(-1, 0, -1)
    keys = "ctrl+g", "ctrl+arrow_right", "ctrl+arrow_up", "ctrl+arrow_up", "g", "page_up", "r"
    builder.press(*keys)
    assert not built(builder).any()
    builder.point(60, 0, 60)
    builder.press("mouse3")
    assert np.array_equal(built(builder), inside((-1, 5, -3), (3, 11, 7)))
    assert builder.toolbox.tool.name == "Box"


def test_a_held_shape_is_resized_by_numbers_and_handles_and_slid_by_its_top(builder):
    builder.take("Box").type_size([2, 2, 2])
    builder.point(-1, 0, -1)
    builder.press("ctrl+g")
    builder.type("160 x 40 x 160")
    drag_handle(builder, ((-40, 0, -40), (40, 20, 40)), (0, True), (12, 0, 0))
    builder.drag("mouse1", (-25, 20, 20), (-28, 20, 27))
    builder.press("mouse3")
    assert np.array_equal(built(builder), inside((-43, 0, -33), (49, 20, 47)))


def test_the_last_thing_built_is_picked_up_and_moved_or_put_back(builder):
    set_down(builder, [4, 4, 4], -1, 0, -1)
    builder.press("3", "backspace")
    assert not built(builder).any() and builder.context.material == "brick"
    builder.press("escape")
    assert np.array_equal(built(builder), inside((-2, 0, -2), (2, 4, 2)))
    builder.press("backspace", "ctrl+arrow_left", "mouse3")
    assert np.array_equal(built(builder), inside((-3, 0, -2), (1, 4, 2)))
    builder.press("ctrl+z")
    assert np.array_equal(built(builder), inside((-2, 0, -2), (2, 4, 2)))
    builder.press("ctrl+z")
    assert not built(builder).any()
    builder.press("backspace")
    assert "can be picked up" in builder.notice and not builder.toolbox.holding


@pytest.mark.parametrize(
    ("aim", "corner"),
    [((-38, -27), (-40, -30)), ((3, 28), (-5, 20)), ((33, 2), (30, -5)), ((18, 12), (14, 8))],
)
def test_a_shape_snaps_to_corners_edges_and_middles_and_not_between(builder, aim, corner):
    builder.fill((-40, 0, -30), (40, 10, 30), STONE)
    builder.take("Box").type_size([10, 5, 10])
    builder.point(aim[0], 10, aim[1], eye=(0.5, 150, -60))
    x, z = corner
    placed = builder.changed(lambda: builder.press("mouse3"))
    assert np.array_equal(placed, inside((x, 10, z), (x + 10, 15, z + 10)))


def test_a_drag_snaps_to_corners_unless_that_is_turned_off(builder):
    def dragged():
        return builder.changed(lambda: builder.drag("mouse3", (-37, 10, -28), (42, 10, 26)))

    builder.fill((-40, 0, -30), (40, 10, 30), STONE)
    builder.take("Box")
    assert np.array_equal(dragged(), inside((-40, 10, -30), (40, 20, 30)))
    builder.press("ctrl+z", "ctrl+u")
    assert np.array_equal(dragged(), inside((-37, 10, -28), (43, 20, 27)))


def test_the_tape_measures_from_corner_to_corner(builder):
    builder.fill((-40, 0, -30), (40, 10, 30), STONE)
    builder.press("ctrl+m")
    builder.drag("mouse1", (-38, 10, -28))
    builder.drag("mouse1", (38, 10, 27))
    assert builder.status.endswith("2 m")


def select(builder, lo, hi):
    builder.context.select(Box(lo, hi))
    builder.take("Select")
    builder.point(0, 0, 0)


def test_a_selection_is_resized_nudged_filled_hollowed_and_emptied(builder):
    select(builder, (-20, 0, -20), (20, 40, 20))
    drag_handle(builder, builder.context.selection.bounds(), (0, False), (-10, 0, 0))
    builder.press("ctrl+arrow_up", "1", "ctrl+l")
    whole = inside((-30, 0, -19), (20, 40, 21))
    assert np.array_equal(built(builder), whole) and (builder.voxels()[whole] == STONE).all()
    builder.press("ctrl+o")
    assert np.array_equal(built(builder), whole & ~inside((-25, 0, -14), (15, 35, 16)))
    builder.press("delete")
    assert not built(builder).any()


def test_a_selection_that_is_not_on_show_is_shown_before_it_is_changed(builder):
    select(builder, (-9, -9, -9), (9, 9, 9))
    builder.take("Box")
    assert not builder.changed(lambda: builder.press("delete")).any()
    assert builder.toolbox.tool.name == "Select"


def test_one_material_is_replaced_in_a_selection(builder):
    builder.fill((-40, 0, -9), (40, 5, 9), STONE)
    builder.fill((-40, 5, 5), (40, 9, 9), PLANKS)
    select(builder, (-20, -5, -20), (20, 40, 20))
    builder.point(5, 5, -5)
    replaced = builder.changed(lambda: builder.press("ctrl+k"))
    assert np.array_equal(replaced, inside((-20, 0, -9), (20, 5, 9)))
    assert (builder.voxels()[replaced] == BRICK).all()


def test_what_is_selected_is_moved_as_one_step(builder):
    builder.fill((0, 0, 0), (8, 4, 2), STONE)
    select(builder, (-20, 0, -20), (20, 40, 20))
    builder.press("ctrl+g", "ctrl+arrow_right", "page_up", "mouse3")
    assert np.array_equal(built(builder), inside((1, 1, 0), (9, 5, 2)))
    assert builder.context.selection == Box((1, 1, 0), (9, 5, 2))
    builder.press("ctrl+z")
    assert np.array_equal(built(builder), inside((0, 0, 0), (8, 4, 2)))


def test_twenty_posts_are_straight_follow_the_ground_and_are_one_step(builder):
    builder.fill((0, -4, -20), (80, 0, 20), 0)
    set_down(builder, [2, 30, 2], -57, 0, 0)
    first = built(builder)
    builder.press("ctrl+r")
    builder.type("20")
    builder.point(57, -4, 6)
    posts = builder.changed(lambda: builder.press("mouse3"))
    feet = [(x, -4 * (x >= 0)) for x in range(-51, 58, 6)]
    assert np.array_equal(
        posts, np.any([inside((x, y, 0), (x + 2, y + 30, 2)) for x, y in feet], axis=0)
    )
    builder.press("ctrl+z")
    assert np.array_equal(built(builder), first) and builder.notice.startswith("Undid: Repeat")


def test_a_selection_is_repeated_by_a_typed_offset(builder):
    builder.fill((0, 0, 0), (8, 4, 2), STONE)
    select(builder, (-20, 0, -20), (20, 40, 20))
    builder.take("Repeat by an offset")
    builder.type("3 x -20 x 8 x 0")
    builder.press("ctrl+arrow_up", "mouse3")
    copies = [inside((-10 * n, 4 * n, n), (8 - 10 * n, 4 + 4 * n, 2 + n)) for n in range(3)]
    assert np.array_equal(built(builder), np.any(copies, axis=0))


def test_copies_round_a_circle_face_its_centre(builder):
    set_down(builder, [11, 4, 3], 0, 0, 40)
    builder.press("ctrl+r", "ctrl+r")
    builder.type("4")
    builder.drag("mouse3", (0, 0, 0))
    across, out = np.minimum(abs(X), abs(Z)), np.maximum(abs(X), abs(Z))
    assert np.array_equal(built(builder), (across <= 5) & (abs(out - 40) <= 1) & (Y >= 0) & (Y < 4))


def test_a_repeat_past_the_limits_is_refused_by_name(builder):
    set_down(builder, [4, 4, 4], 0, 0, 0)
    builder.press("ctrl+r")
    assert "from 2 to 1,000" in builder.type("1001")
    assert "whole number" in builder.type("many")
    builder.take("Box").type_size([110, 110, 110])
    builder.drag("mouse3", (0, 0, 300))
    builder.press("ctrl+r")
    builder.type("1000")
    assert not builder.changed(lambda: builder.drag("mouse3", (0, 0, 0))).any()
    assert "limit is 2^30" in builder.notice


def test_a_hinge_is_copied_with_its_door_and_undone(builder):
    doors = builder.session.state.doors
    builder.fill((-60, 0, 30), (-30, 50, 32), PLANKS)
    select(builder, (-70, 0, 20), (-20, 60, 40))
    builder.point(-58, 20.5, 29.999)
    builder.press("ctrl+j", "ctrl+c", "z")
    assert np.array_equal(built(builder), inside((-60, 0, 30), (-58, 50, 60)))
    builder.press("ctrl+v")
    builder.drag("mouse3", (30, 0, 0))
    builder.press("0")
    builder.drag("mouse1", (30, 20.5, -0.001))
    assert np.array_equal(built(builder) & (X > 0), inside((16, 0, 0), (18, 50, 30)))
    builder.press(*["ctrl+z"] * 4)
    assert not doors.rows and np.array_equal(built(builder), inside((-60, 0, 30), (-30, 50, 32)))


def test_the_door_stamp_opens(builder):
    builder.point(0, 0, 0)
    clips.take_stamp(builder.toolbox, ASSETS / "stamps" / "Door.stamp")
    builder.settle()
    builder.press("mouse3")
    builder.point(0, 20.5, -1)
    builder.press("z")
    assert built(builder).any(axis=(0, 1)).sum() == 40


def test_pasted_plants_and_water_never_replace_what_is_solid(builder):
    table = builder.context.palette
    builder.context.snaps_to_builds = False
    builder.fill((-60, 0, 0), (-50, 5, 9), table.look("tuft"))
    builder.fill((-50, 0, 0), (-40, 5, 9), table.look("water"))
    builder.fill((-40, 0, 20), (40, 30, 30), BRICK)
    select(builder, (-70, 0, -9), (-40, 9, 15))
    builder.press("ctrl+c", "ctrl+v")
    builder.point(0, 0, 15)
    builder.press("ctrl+g", *["ctrl+arrow_up"] * 7)
    pasted = builder.changed(lambda: builder.press("mouse3"))
    assert np.array_equal(pasted, inside((-9, 0, 18), (11, 5, 20)))


def test_undo_says_what_it_undid_and_where(builder):
    set_down(builder, [4, 4, 4], 0, 0, 0)
    builder.point(0, 0, 900, eye=(0, 50, 600))
    builder.press("ctrl+z")
    assert builder.notice == "Undid: Box, 12 m behind you"


def test_the_list_of_steps_names_them_and_jumps_to_one(builder):
    def jump(name):
        builder.press("ctrl+h")
        targets = builder.game.menus.canvas.targets
        names = [target.name for target in targets[5:]]
        next(target for target in targets if target.name == name).on_click()
        builder.settle()
        return names

    states = []
    for x, name in ((-30, "Box"), (0, "Cone"), (30, "Ramp")):
        builder.take(name).type_size([9, 9, 9])
        builder.drag("mouse3", (x, 0, 0))
        states.append(built(builder))
    assert jump("Box")[:3] == ["Ramp", "Cone", "Box"]
    assert np.array_equal(built(builder), states[0])
    jump("Ramp")
    assert np.array_equal(built(builder), states[2])


def test_escape_calls_off_a_slow_edit(builder):
    go_on, game = threading.Event(), builder.game
    builder.session.editor.run(go_on.wait)
    builder.context.apply_shape(Box((0, 0, 0), (9, 9, 9)), "place")
    try:
        wait_for(lambda: game.frame() or game.hud.shows_progress)
        game.keyboard.press("escape")
        game.keyboard.release("escape")
        game.frame()
    finally:
        go_on.set()
    builder.settle()
    assert not built(builder).any() and builder.notice == "Cancelled" and not game.menus.stack


def test_an_empty_hand_does_nothing_and_a_ghost_does_not_hide_what_was_just_built(builder):
    def ghosts():
        return builder.session.previews.ghosts[0].ghost._shown[0]

    set_down(builder, [4, 4, 4], 0, 0, 0)
    assert not ghosts()
    builder.point(30, 0, 0)
    assert ghosts()
    assert not builder.changed(lambda: builder.press("0", "mouse1", "mouse3")).any()
    assert not ghosts()


def test_holding_dig_keeps_digging_a_bite_at_a_time_until_it_is_let_go(builder):
    def depth_after(frames):
        for _ in range(frames):
            builder.now += 0.11
            builder.settle()
        return int((~is_solid(builder.voxels()[80, :70, 80])).sum())

    builder.take("Cube brush").type_size([10])
    builder.point(0, 0, 0, eye=(0.5, 200, 0.4))
    builder.game.keyboard.press("mouse1")
    builder.settle()
    assert [depth_after(3), depth_after(2), depth_after(4)] == [10, 20, 30]
    builder.game.keyboard.release("mouse1")
    assert depth_after(6) == 30
    builder.press("ctrl+z")
    assert depth_after(0) == 0


def test_the_orbit_camera_stays_in_open_space(builder):
    builder.fill((-60, 0, -60), (60, 110, 60), STONE)
    builder.fill((-55, 0, -55), (55, 105, 55), 0)
    builder.point(0, 0, 40, eye=(0, 82, -35))
    builder.press("o")
    player = builder.session.player
    try:
        for player.yaw, player.pitch in itertools.product((0, 90, 180), (30, -85)):
            builder.settle()
            x, y, z = player.viewpoint.eye
            assert max(abs(x), abs(z)) < 55 and 0 < y < 105
            assert builder.toolbox.tool.ray_length < 200
    finally:
        builder.press("o")


def test_the_guide_moves_on_as_its_steps_are_done_and_can_be_skipped(builder):
    def lesson():
        return builder.game.hud._guide._shown[0]

    builder.point(0, 0, 0)
    builder.press("f5")
    assert "W  A  S  D" in lesson()[1]
    builder.point(0, 0, 0, eye=(150, 260, -150))
    builder.press("mouse1")
    assert lesson()[0] == 1
    builder.press("mouse3", "t")
    assert lesson()[0] == 2
    builder.press("mouse3", "backspace", "mouse3")
    assert lesson()[0] == 5
    builder.press("ctrl+b")
    builder.drag("mouse3", (300, 0, 300), (330, 0, 300))
    builder.settle()
    assert lesson()[0] == 6
    builder.take("Stairs")
    builder.point(-200, 0, 0)
    builder.press("mouse3")
    assert not lesson() and "whole guide" in builder.notice
    builder.press("f5")
    assert lesson()[0] == 0
    builder.press("f5")
    assert not lesson() and not builder.game.preferences.settings.controls.guide
