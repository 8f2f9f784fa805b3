"""Nothing is lost or doubled by picking up, moving or cutting, whatever is pressed meanwhile."""

import threading
from contextlib import contextmanager

import numpy as np
import pytest

from tests.game.test_adjusting import built, select, set_down
from tests.support.builder import STONE, inside


@contextmanager
def slow_writer(builder):
    """Gives a way to press keys that the writer has not yet caught up with."""
    gate, keyboard = threading.Event(), builder.game.keyboard

    def tap(*keys):
        for key in keys:
            for act in (keyboard.press, keyboard.release):
                for each in key.split("+"):
                    act(each)
            builder.game.frame()

    builder.session.editor.run(lambda: gate.wait(20))
    yield tap
    gate.set()
    builder.settle()


@pytest.fixture
def two_boxes(builder):
    set_down(builder, [4, 4, 4], -21, 0, -1)
    set_down(builder, [6, 6, 6], 21, 0, -1)
    return builder.voxels()


@pytest.fixture
def door_in_a_wall(builder):
    builder.fill((-70, 0, 30), (70, 60, 35), STONE)
    builder.take("Door").type_size([30, 50])
    builder.drag("mouse3", (20, 20.5, 29.999))
    assert len(builder.session.state.doors.rows) == 1


@pytest.mark.parametrize(
    "keys",
    [
        "escape",
        "delete ctrl+z",
        "page_up mouse3 ctrl+z",
        "page_up mouse3 backspace page_up mouse3 ctrl+z ctrl+z",
        "ctrl+y z ctrl+z ctrl+y",
    ],
)
def test_what_was_picked_up_comes_back_to_where_it_stood(builder, two_boxes, keys):
    builder.press("backspace", *keys.split())
    assert np.array_equal(builder.voxels(), two_boxes)
    builder.press("ctrl+z")
    assert built(builder).sum() == 4**3


def test_picking_up_again_and_again_leaves_one(builder, two_boxes):
    builder.press(*["backspace", "page_up", "mouse3"] * 3)
    assert built(builder).sum() == 4**3 + 6**3 and built(builder)[:, 70 + 8].sum() == 36


def test_keys_that_come_before_the_writer_act_in_their_order(builder, two_boxes):
    with slow_writer(builder) as tap:
        tap("backspace", "backspace")
    builder.press("escape")
    select(builder, (-30, 0, -9), (0, 9, 9))
    with slow_writer(builder) as tap:
        tap("ctrl+x", "ctrl+z")
    assert np.array_equal(builder.voxels(), two_boxes) and builder.context.clipboard


def test_saving_puts_back_what_is_held(builder, two_boxes):
    builder.press("backspace")
    builder.session.save()
    assert np.array_equal(builder.voxels(), two_boxes)


def test_undo_in_a_drag_ends_only_the_drag(builder, two_boxes):
    builder.take("Ramp")
    builder.game.keyboard.press("mouse3")
    builder.point(50, 0, 50)
    builder.press("ctrl+z")
    builder.game.keyboard.release("mouse3")
    builder.settle()
    assert np.array_equal(builder.voxels(), two_boxes)


def test_a_pick_up_keeps_its_mirror_image_and_a_move_makes_none(builder):
    builder.point(0, 0, 0)
    builder.press("m")
    set_down(builder, [4, 4, 4], 30, 0, 0)
    builder.press("m", "backspace", "page_up", "mouse3")
    assert built(builder).sum() == 128
    builder.point(0, 0, 0)
    builder.press("m")
    select(builder, (20, 0, -9), (40, 9, 9))
    builder.press("ctrl+g", "g", "page_up", "mouse3")
    assert built(builder).sum() == 128


def test_a_move_onto_the_player_or_past_a_limit_is_refused_and_stays_in_hand(builder):
    builder.fill((-60, 0, 20), (60, 80, 24), STONE)
    select(builder, (-60, 0, 20), (60, 80, 24))
    builder.point(0, 40.5, 20, eye=(0.5, 82, 0))
    builder.press("ctrl+g", "g", *["ctrl+arrow_down"] * 4, "3", "mouse3")
    assert "standing in its way" in builder.notice and "2^27" in builder.type("12 x 12 x 12 m")
    assert builder.toolbox.holding
    assert np.array_equal(built(builder), inside((-60, 0, 20), (60, 80, 24)))


def test_no_hinge_is_left_in_a_solid_wall(builder, door_in_a_wall):
    doors = builder.session.state.doors
    select(builder, (-70, 0, 20), (70, 60, 40))
    builder.press("ctrl+g", "z", "g", "g", "ctrl+arrow_right", "g", "mouse3")
    assert len(doors.rows) == 1 and doors.at((45, 20, 32)) and not doors.at((20, 20, 32))
    builder.press("1", "ctrl+l")
    assert not doors.rows


def test_a_door_that_is_brought_along_its_wall_cuts_it_and_stands(builder, door_in_a_wall):
    before = builder.voxels((0, 0, 25), (40, 60, 40))
    builder.press("backspace")
    builder.drag("mouse1", (-40, 20.5, 29.999))
    builder.press("mouse3")
    assert np.array_equal(builder.voxels((-60, 0, 25), (-20, 60, 40)), before)
    assert (builder.voxels((0, 0, 30), (40, 60, 35)) == STONE).all()


def test_a_door_warns_before_it_costs_many_undone_steps(builder, door_in_a_wall):
    for x in range(4):
        builder.fill((x, 0, -50), (x + 1, 1, -49), STONE)
    builder.press(*["ctrl+z"] * 4)
    builder.point(20, 20.5, 31)
    assert not builder.changed(lambda: builder.press("z")).any() and "4 undone" in builder.notice
    assert builder.changed(lambda: builder.press("z")).any()


def test_repeating_keeps_in_hand_a_ghost_that_cannot_be_built(builder, two_boxes):
    builder.take("Stairs").type_size([30, 40, 50])
    builder.point(0, 0, 0, eye=(0.5, 90, -9))
    builder.press("ctrl+g", "ctrl+r")
    assert builder.toolbox.holding and builder.notice == "You are standing in its way"
