"""Parts and stamps suit the walls, floors and plants where they are set down."""

import numpy as np
import pytest

from engine.content.atlas import ASSETS
from engine.content.table import block_table
from engine.editing.clipboard import Clip
from engine.formats.stamp import write_stamp
from game.tools import clips
from game.ui.stamp_pictures import picture_of
from tests.game.test_adjusting import built, select, set_down
from tests.support.builder import BRICK, STONE, Y


def take_stamp(builder, name):
    clips.take_stamp(builder.toolbox, ASSETS / "stamps" / f"{name}.stamp")
    builder.settle()
    assert builder.status.startswith(name)


def planned(builder):
    return builder.toolbox.tool.plan().placement


@pytest.fixture
def two_storeys(builder):
    """A south wall at z = 0, and behind it a floor whose top is at y = 125."""
    builder.fill((-150, 0, 0), (150, 250, 5), BRICK)
    builder.fill((-150, 115, 0), (150, 125, 200), BRICK)


def test_a_window_keeps_under_the_ceiling(builder, two_storeys):
    builder.take("Window")
    builder.point(60, 85.5, -0.001, eye=(60.5, 85, -200))
    assert planned(builder).hi[1] == 105


@pytest.mark.parametrize("y", [112, 120, 130])
def test_a_balcony_is_level_with_the_floor_inside(builder, two_storeys, y):
    builder.take("Box").type_size([120, 5, 60])
    builder.point(60, y + 0.5, -0.001, eye=(60.5, 85, -200))
    assert planned(builder).hi[1] == 125


def test_furniture_stops_at_a_wall_and_a_picture_lies_flat_on_one(builder):
    builder.fill((-100, 0, 30), (100, 100, 35), BRICK)
    builder.fill((100, 0, -100), (105, 100, 35), BRICK)
    take_stamp(builder, "Sofa")
    builder.point(0, 0, 20)
    assert planned(builder).hi[2] == 30
    take_stamp(builder, "Picture")
    builder.point(99.999, 60.5, 0)
    assert planned(builder).size == (2, 26, 36)


def test_a_door_against_a_solid_wall_does_not_swing_through_it(builder):
    builder.fill((-70, 0, 30), (70, 120, 35), BRICK)
    take_stamp(builder, "Door")
    builder.drag("mouse3", (0, 0.5, 29.999))
    builder.point(0, 50.5, 26)
    assert builder.changed(lambda: builder.press("z")).any()
    assert not built(builder)[:, :, 80 + 35 :].any()


def test_no_plant_is_left_standing_on_a_deck(builder):
    builder.fill((5, 0, 5), (6, 20, 6), block_table()["tuft"].id)
    set_down(builder, [40, 5, 40], 0, 0, 0)
    assert built(builder).any() and not (built(builder) & (Y >= 5)).any()


def test_a_typed_size_resizes_the_selection_and_a_refusal_shows_before_the_click(builder):
    select(builder, (0, 0, 0), (10, 10, 10))
    builder.point(5, 0, 5)
    builder.type("40 x 60")
    assert builder.context.selection.bounds() == ((-5, 0, 0), (15, 30, 10))
    builder.take("Stairs")
    builder.type("90 x 300 x 50")
    assert "at least" in builder.game.hud._status._shown[0].modifiers


def test_a_stamp_that_is_nearly_all_air_has_no_picture(tmp_path):
    voxels = np.zeros((500, 50, 2), np.uint32)
    voxels[[0, -1]] = STONE
    write_stamp(path := tmp_path / "Goal.stamp", Clip(voxels, {}))
    assert picture_of(path) is None
